"""The forms in which ids, file names and column names are matched."""

import re
import unicodedata
from collections.abc import Sequence

from .ordering import natural_key

STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".avif")
VIDEO_SUFFIXES = (
    *(".mp4", ".mov", ".m4v", ".webm", ".mkv", ".gif", ".avi", ".mpg", ".mpeg", ".ts", ".ogv", ".wmv"),
    *(".mts", ".m2ts", ".3gp", ".flv", ".mxf", ".y4m", ".ivf", ".apng", ".h264", ".hevc"),
    *(".vob", ".m2v", ".m2t", ".dv", ".qt", ".f4v", ".asf", ".3g2", ".divx", ".264", ".265", ".h265"),
)

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad"))
_PLAIN = str.maketrans("‘’‐‑–", "''---")


def file_key(name: str) -> str:
    """Fold a name's folder, case, spacing and Unicode form away. The extension stays."""
    plain = name if name.isascii() else unicodedata.normalize("NFKC", name).translate(_INVISIBLE).translate(_PLAIN)
    return " ".join(plain.replace("\\", "/").rstrip("/").rpartition("/")[2].casefold().split())


def name_key(name: str) -> str:
    """Fold a name as `file_key` does, and drop its media extension. Upstream doubles some: `.jpg.jpg`."""
    key = file_key(name)
    for _ in range(2):
        if key.endswith(STILL_SUFFIXES + VIDEO_SUFFIXES):
            key = key.rpartition(".")[0]
    return key


def varying_numbers(stems: Sequence[str]) -> dict[int, list[int]] | None:
    """Give each number that differs between the names, by its place in `natural_key`; or None if their text differs."""
    parts = [natural_key(stem)[0] for stem in stems]
    if len({part[::2] for part in parts}) > 1:
        return None
    columns = {place: [int(part[place]) for part in parts] for place in range(1, len(parts[0]), 2)}
    return {place: numbers for place, numbers in columns.items() if len(set(numbers)) > 1}


def unlisted(name: str) -> str:
    """Give the one path in a list that was saved as text, as ShotBench's are: `['image/a.jpg']`."""
    listed = re.fullmatch(r"""\s*\[\s*(?:'([^']*)'|"([^"]*)")\s*\]\s*""", name)
    return (listed[1] or listed[2] or name) if listed else name


def column_key(name: object) -> str:
    """Fold a column or JSON key: `Image_name`, `image name` and `ImageName` are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())
