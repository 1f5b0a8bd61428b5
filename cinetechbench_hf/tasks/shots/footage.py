"""`find_shots`, and the videos in what a user names."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TypedDict, cast

from ...benchmark.media_folder import walk
from ...errors import InputError, WorkError, some
from ...feedback import log
from ...formats.names import STILL_SUFFIXES
from ...formats.ordering import natural_key
from ...media.video import VIDEO_SUFFIXES, name_of, on_disk
from ...media.video.file import is_video
from ...media.video.folder import frame_files
from ...media.video.types import DAMAGED
from ...workers.measuring import check_workers
from ...workers.schedule import Failure
from ...workers.shots import shots_of


class ShotRow(TypedDict):
    file_name: str
    shot: int  # from 0 in each file
    start_frame: int
    end_frame: int  # included
    start_s: float
    end_s: float  # when the last frame ends
    label: str  # empty if the frames cannot tell
    summary: str
    tracked: float
    warnings: list[str]  # the frames that they name count from the shot's start


def find_shots(video: object, *, workers: int | None = None, ray: str | None = None) -> list[ShotRow]:
    """Cut a video of any length into shots, and name each one's camera movement: the rows that `shots` writes.

    `video` is a path, frames, or `{bytes, path}`. A folder gives the rows of all its videos. One that cannot be read is
    an error, once the others are cached.
    """
    with on_disk(video) as path:
        names = named_videos([path]) if isinstance(video, str | os.PathLike) else {path: name_of(video) or "clip"}
        outcomes = dict(log_shots(names, workers, ray))
    rows = []
    for outcome in (outcomes[each] for each in names):
        if isinstance(outcome, Failure):
            raise (InputError if outcome.is_bad_input else WorkError)(outcome.message)
        rows += outcome
    return rows


def log_shots(
    names: Mapping[Path, str], workers: int | None, ray: str | None
) -> Iterator[tuple[Path, list[ShotRow] | Failure]]:
    check_workers(workers, ray)
    for video, shots in shots_of(list(names), workers, ray):
        if isinstance(shots, Failure):
            yield video, shots
            continue
        rows = []
        for number, shot in enumerate(shots):
            rows.append({"file_name": names[video], "shot": number, **asdict(shot)})
            for warning in shot.warnings:
                if warning.startswith(DAMAGED):
                    log.warning("%s, shot %d, from frame %d: %s", names[video], number, shot.start_frame, warning)
        yield video, cast(list[ShotRow], rows)


def named_videos(given: Sequence[Path]) -> dict[Path, str]:
    """Name each video by its place in the folder given, or by its whole path where two would share a name."""
    found: dict[Path, tuple[Path, str]] = {}
    for path in given:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
        videos = _videos_under(path) if path.is_dir() else []
        for video in videos or [path]:
            name = video.relative_to(path).as_posix() if videos else path.absolute().name
            found.setdefault(video.resolve(), (video, name))
    uses = Counter(name for _, name in found.values())
    return {video: name if uses[name] == 1 else video.as_posix() for video, name in found.values()}


def _videos_under(folder: Path) -> list[Path]:
    """Give the videos at any depth, or none if the folder is one clip's frames. Every other file is named."""
    files = sorted(walk(folder), key=lambda file: natural_key(file.as_posix()))
    videos = [file for file in files if _is_footage(file)]
    read = set(videos or frame_files(folder))
    if unread := [file.relative_to(folder).as_posix() for file in files if file not in read]:
        log.warning("In %s, these were not read as videos: %s.", folder, some(unread))
    if not read:
        raise InputError(f"{folder} holds no videos, nor a video's frames.")
    return videos


def _is_footage(file: Path) -> bool:
    """A file with a video's extension counts even if it is broken, so that it fails by name."""
    suffix = file.suffix.lower()
    return suffix in VIDEO_SUFFIXES or (suffix not in STILL_SUFFIXES and is_video(file))
