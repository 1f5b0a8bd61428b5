"""Files on disk: matching their names, listing them, and writing them so that a failure never damages the old file."""

import hashlib
import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputError

STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".avif")
VIDEO_SUFFIXES = (
    *(".mp4", ".mov", ".m4v", ".webm", ".mkv", ".gif", ".avi", ".mpg", ".mpeg", ".ts", ".ogv", ".wmv"),
    *(".mts", ".m2ts", ".3gp", ".flv", ".mxf", ".y4m", ".ivf", ".apng", ".h264", ".hevc"),
    *(".vob", ".m2v", ".m2t", ".dv", ".qt", ".f4v", ".asf", ".3g2", ".divx", ".264", ".265", ".h265"),
)
MEDIA_SUFFIXES = STILL_SUFFIXES + VIDEO_SUFFIXES

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad"))
_PLAIN = str.maketrans("‘’‐‑–", "''---")


def file_key(name: str) -> str:
    """Normalise a file name for matching: ignore its folder, case, spacing and Unicode form. The extension stays."""
    plain = name if name.isascii() else unicodedata.normalize("NFKC", name).translate(_INVISIBLE).translate(_PLAIN)
    return " ".join(plain.replace("\\", "/").rstrip("/").rpartition("/")[2].casefold().split())


def name_key(name: str) -> str:
    """Normalise a name as `file_key` does, and drop its media extension. Upstream doubles some: `.jpg.jpg`."""
    key = file_key(name)
    for _ in range(2):
        if key.endswith(MEDIA_SUFFIXES):
            key = key.rpartition(".")[0]
    return key


def varying_numbers(stems: Sequence[str]) -> dict[int, list[int]] | None:
    """Give each number that differs between the names, by its place in `natural_key`; or None if their text differs."""
    parts = [natural_key(stem)[0] for stem in stems]
    if len({part[::2] for part in parts}) > 1:
        return None
    columns = {place: [int(part[place]) for part in parts] for place in range(1, len(parts[0]), 2)}
    return {place: numbers for place, numbers in columns.items() if len(set(numbers)) > 1}


def natural_key(name: str) -> tuple[tuple[str | int, ...], str]:
    """Sort frame_2 before frame_10. The first part alternates text and numbers, starting with text."""
    pieces = re.split(r"([0-9]{1,30})", name.casefold())
    return tuple(int(piece) if place % 2 else piece for place, piece in enumerate(pieces)), name


def walk(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Yield the files under a folder in a fixed order, without hidden ones, following links once."""
    seen = set()
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(n for n in folders if not n.startswith((".", "__MACOSX")))
        if real not in seen:
            yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        seen.add(real)


def entries_of(folder: Path) -> list[Path]:
    """List a folder with frame_2 before frame_10, and without what is hidden, such as macOS's `._` twins."""
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX"))]
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error
    return sorted(entries, key=lambda entry: natural_key(entry.name))


def file_head(file: Path, size: int = 2**16) -> bytes:
    """Give a file's first bytes. A pipe gives none, and so does an unreadable file, whose reader will report it."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as content:
                return content.read(size)
    return b""


def check_outside_hub_cache(path: Path) -> None:
    """Refuse a path in the Hub's cache, or a link into it. Its files are shared between revisions."""
    if any(map(_is_hub_cache, (*path.parent.resolve().joinpath(path.name).parents, *path.resolve().parents))):
        raise InputError(
            f"Cannot write {path}: it is in the Hub's cache, or is a link into it, and other downloads share those "
            "files. Work on a copy, such as `hf download REPO --local-dir FOLDER` makes."
        )


def _is_hub_cache(folder: Path) -> bool:
    """Recognise a cache by its layout, since it can be anywhere: `blobs` beside `snapshots`, or the shared blobs."""
    own = ("blobs", "snapshots")
    if folder.name in own and all(folder.with_name(name).is_dir() for name in own):
        return True
    return (folder / ".huggingface-shared-blobs").exists()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which takes the place of `path` once the block succeeds."""
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file. Give a file name.")
    check_outside_hub_cache(path)
    target = path.resolve()  # a link keeps pointing at the new content
    scratch = target.with_name(f".{os.urandom(6).hex()}.partial{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Nothing there was changed.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", "backslashreplace"))


def file_stamp(path: Path) -> str:
    """Give a file's size and time of change, which show without reading it that it is the same; or "" if it is gone."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def file_digest(path: Path) -> str:
    """Give the SHA-256 of a file's content, in hex."""
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
