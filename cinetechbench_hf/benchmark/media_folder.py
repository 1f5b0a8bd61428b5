"""Finding the items' stills and clips among the user's files."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..errors import InputError, shorten
from ..formats.files import file_digest
from ..formats.names import STILL_SUFFIXES, VIDEO_SUFFIXES, file_key, name_key
from ..records import Item

_ORIGINALS = ("images", "clips", "original_clips")
_UNCUT = ("raw", "download_videos")  # upstream keeps whole source videos there, under their clips' names


def walk(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Yield the files under a folder in a fixed order, without hidden ones, following links once."""
    seen = set()
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in seen else sorted(n for n in folders if not n.startswith((".", "__MACOSX")))
        if real not in seen:
            yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        seen.add(real)


class MediaFolder:
    """Stills and clips, found by name anywhere under a folder."""

    def __init__(self, files: Iterable[Path], root: Path = Path()) -> None:
        self._root = root
        self._files: dict[tuple[bool, str], list[Path]] = {}
        for file in files:
            if file.suffix.lower() in STILL_SUFFIXES + VIDEO_SUFFIXES:
                self._files.setdefault((file.suffix.lower() in VIDEO_SUFFIXES, name_key(file.name)), []).append(file)

    @classmethod
    def under(cls, folder: Path) -> "MediaFolder":
        def is_uncut(file: Path) -> bool:
            parents = file.relative_to(folder).parts[:-1]
            return file.suffix.lower() in VIDEO_SUFFIXES and any(parent.lower() in _UNCUT for parent in parents)

        return cls((file for file in walk(folder) if not is_uncut(file)), folder)

    def find(self, item: Item) -> Path | None:
        found = self._files.get((item.is_clip, name_key(item.media_name)), [])
        if item.file_name and (stated := self._root / item.file_name.replace("\\", "/")) in found:
            return stated
        found = [file for file in found if file_key(file.name) == file_key(item.media_name)] or found
        # Generated clips share their originals' names, so the folder that upstream's layout names comes first.
        found = [file for file in found if file.parent.name.lower() in _ORIGINALS] or found
        if len(found) > 1 and len(set(map(file_digest, found))) > 1:
            raise InputError(
                f"Both {found[0]} and {found[1]} could be '{shorten(item.media_name)}'. Remove one, or name "
                "the right folder with --images or --clips."
            )
        return found[0] if found else None
