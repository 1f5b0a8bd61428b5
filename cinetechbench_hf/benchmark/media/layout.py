"""Where each file goes in the folder that `media` writes, and which of the user's videos is a clip's source."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from ...errors import InputError, shorten, some
from ...formats.names import STILL_SUFFIXES, VIDEO_SUFFIXES, file_key, name_key
from ...records import Item

_UNFIT = re.compile(r'[\0-\x1f\ud800-\udfff<>:"|?*]' if os.name == "nt" else r"[\0-\x1f\ud800-\udfff]")
_LONGEST_NAME = 230  # bytes; room is left for "_first_frame.png"
_YOUTUBE_ID = re.compile(r"(?:[?&]v=|youtu\.be/|/shorts/|/embed/)([\w-]{11})(?![\w-])")
_HOLD_H264 = (".mp4", ".mov", ".m4v", ".mkv")


class Layout:
    """Sources and unfinished downloads are hidden, so that a search for clips never takes one for a clip."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.images, self.clips, self.frames = folder / "images", folder / "clips", folder / "frames"
        self.prompts, self.checklist = folder / "prompts.jsonl", folder / "missing_stills.html"
        self.sources, self.unfinished = folder / ".sources", folder / ".unfinished"
        self.checked = folder / ".checked.json"

    def target(self, item: Item) -> Path:
        return (self.clips if item.is_clip else self.images) / file_name(item)

    def cut_target(self, item: Item) -> Path:
        target = self.target(item)
        return target if target.suffix.lower() in _HOLD_H264 else target.with_suffix(".mp4")

    def end_frames(self, item: Item) -> tuple[Path, Path]:
        stem = self.target(item).stem
        return self.frames / f"{stem}_first_frame.png", self.frames / f"{stem}_last_frame.png"

    def downloaded_source(self, item: Item) -> Path:
        """Clips with one link share one download."""
        return self.sources / f"{hashlib.sha256(item.source_url.encode('utf-8', 'replace')).hexdigest()[:16]}.mp4"


def file_name(item: Item) -> str:
    """Only an id's last part is used, as in matching, so that no id leads out of the folder."""
    name = item.media_name.replace("\\", "/").rstrip("/").rpartition("/")[2].strip()
    if not name or name.startswith(".") or _UNFIT.search(name) or len(name.encode()) > _LONGEST_NAME:
        raise InputError(f"The id '{shorten(item.media_name)}' cannot be a file name. Mend it in the annotations.")
    if name.lower().endswith(VIDEO_SUFFIXES if item.is_clip else STILL_SUFFIXES):
        return name
    return name + (".mp4" if item.is_clip else ".jpg")


class SourceVideos:
    """The user's whole videos, found by a clip's name, its link's video id or file name, or its film's number."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._files = {file: _stem(file.name) for file in files if file.suffix.lower() in VIDEO_SUFFIXES}

    def find(self, item: Item) -> Path | None:
        named = [file for file, stem in self._files.items() if stem == name_key(item.media_name)]
        video_id = _YOUTUBE_ID.search(item.source_url)
        linked = file_key(unquote(re.split("[?#]", item.source_url)[0]))
        number = re.match(r"([0-9]{1,9})_", name_key(item.media_name))
        for found in (
            [file for file in named if file_key(file.name) == file_key(item.media_name)],
            named,
            [file for file in self._files if video_id and video_id[1] in file.stem],
            [file for file in self._files if file_key(file.name) == linked],
            [file for file, stem in self._files.items() if number and stem.lstrip("0") == number[1].lstrip("0")],
        ):
            if len(found) > 1:
                raise InputError(f"Its source could be any of {some(found)}. Keep one.")
            if found:
                return found[0]
        return None


def _stem(name: str) -> str:
    """yt-dlp adds its own extension to a name that has one: `clip.mp4.webm`."""
    return name_key(name.rpartition(".")[0])
