"""`find_shots`: the videos in what a user names, and a row for each of their shots.

Each span of a video is cached as it is finished, so that a stopped run carries on within a film.
"""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

import cv2
import msgspec

from .. import camera
from ..cache import Store
from ..camera.cuts import CONTEXT
from ..camera.estimators import open_estimator
from ..errors import InputError, some
from ..feedback import log, progress
from ..formats.files import STILL_SUFFIXES, VIDEO_SUFFIXES, natural_key, walk
from ..media.video import VideoError, content_digest, name_of, on_disk
from ..media.video.file import is_video
from ..media.video.folder import frame_files
from ..media.video.types import DAMAGED
from ..workers.measuring import Measurer, check_workers
from ..workers.pools import Failure, distribute
from .spans import Shot, Span, shots_in, split
from .timecodes import Clock

_STORE = Store("shots")
_SURE = 0.8  # the confidence from which a label is relied on

# The columns that a model fills, each with its dimension of the taxonomy.
MODEL_COLUMNS = {
    "scale": "Scale",
    "angle": "Angle",
    "composition": "Composition",
    "colour": "Colors",
    "lighting": "Lighting",
    "lens": "Focal Lengths",
}


class MoveRow(TypedDict):
    move: str
    start_s: float  # from the shot's start
    end_s: float
    size: float
    speed: str
    probability: float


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
    duration_s: float
    start_timecode: str
    end_timecode: str  # not included, as an editor's out point is not
    fps: float  # the rate of the timecodes
    moves: list[MoveRow]
    confidence: float | None
    shake: float | None
    pan_deg: float
    tilt_deg: float
    roll_deg: float
    dolly: float
    truck: float
    crane: float
    zoom: float | None
    caption: str
    # Only where a model was asked. A label is None if its reply named no option.
    scale: NotRequired[str | None]
    angle: NotRequired[str | None]
    composition: NotRequired[str | None]
    colour: NotRequired[str | None]
    lighting: NotRequired[str | None]
    lens: NotRequired[str | None]
    model: NotRequired[str]


def is_sure(row: Mapping[str, Any]) -> bool:
    return bool(row["label"]) and (row["confidence"] or 0) >= _SURE


@dataclass(frozen=True)
class LoggedShot:
    """A row, with the video that it comes from."""

    row: ShotRow
    video: Path
    digest: str
    clock: Clock

    @property
    def name(self) -> str:
        """A file name for its frames, without an extension. Other frames never get the same one."""
        # `load_dataset` would take a word such as "test" for the name of a split, but only in lower case.
        words = "_".join(re.findall(r"[^\W_]+", self.video.stem.title()))[:40] or "Shot"
        return f"{words}_{self.digest[:10]}_{self.row['start_frame']:06}-{self.row['end_frame']:06}"


def find_shots(video: object, *, workers: int | None = None, ray: str | None = None) -> list[ShotRow]:
    """Cut a video of any length into shots, and name each one's camera movement: the rows that `shots` writes.

    `video` is a path, frames, or `{bytes, path}`. A folder gives the rows of all its videos. One that cannot be read is
    an error, once the others are cached.
    """
    with on_disk(video) as path:
        names = named_videos([path]) if isinstance(video, str | os.PathLike) else {path: name_of(video) or "clip"}
        return [shot.row for shot in all_shots(names, workers, ray)]


def all_shots(names: Mapping[Path, str], workers: int | None, ray: str | None) -> list[LoggedShot]:
    """Give the shots of these videos in order, or raise the first video's failure."""
    outcomes, shots = dict(log_shots(names, workers, ray)), []
    for outcome in (outcomes[each] for each in names):
        if isinstance(outcome, Failure):
            raise outcome.error()
        shots += outcome
    return shots


def log_shots(
    names: Mapping[Path, str], workers: int | None, ray: str | None
) -> Iterator[tuple[Path, list[LoggedShot] | Failure]]:
    """Yield each video's outcome as soon as it is final."""
    check_workers(workers, ray)
    waiting: list[tuple[_Footage, Span]] = []
    for video in progress("Reading", len(names), "video", iterable=names):
        try:
            footage = _planned(video, names[video])
        except VideoError as error:
            yield video, Failure.of(error, video)
            continue
        waiting += (unfinished := [(footage, span) for span, shots in footage.spans.items() if shots is None])
        if not unfinished:
            yield video, footage.joined()
    if not waiting:
        return
    with (
        Measurer(workers, ray) as measurer,
        progress("Shots", len(waiting), "part") as bar,
        closing(distribute([span for _, span in waiting], measurer.pool_for(_FindShots(), len(waiting)))) as finished,
    ):
        for position, outcome in finished:
            footage, span = waiting[position]
            footage.spans[span] = outcome
            footage.keep(span, outcome)
            bar.update()
            if None not in footage.spans.values():
                yield footage.video, footage.joined()


def _row(name: str, number: int, shot: Shot, clock: Clock) -> ShotRow:
    fields = asdict(shot)
    reading = fields.pop("camera")
    timing = {
        "duration_s": round(shot.end_s - shot.start_s, 3),
        "start_timecode": clock.timecode(shot.start_s),
        "end_timecode": clock.timecode(shot.end_s),
        "fps": clock.fps,
    }
    for warning in shot.warnings:
        if warning.startswith(DAMAGED):
            log.warning("%s, shot %d, from frame %d: %s", name, number, shot.start_frame, warning)
    return cast(ShotRow, {"file_name": name, "shot": number, **fields, **timing, **reading})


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
    """Give the videos at any depth, or none if the folder is one clip's frames. Every other file is named.

    A subfolder that cannot be read may hold videos, so it is listed among them, and then fails like a broken one.
    """
    unreadable: list[Path] = []
    files = _in_order(walk(folder, lambda error: unreadable.append(Path(error.filename))))
    videos = _in_order([*filter(_is_footage, files), *(each for each in unreadable if each != folder)])
    read = set(videos or frame_files(folder))
    if unread := [file.relative_to(folder).as_posix() for file in files if file not in read]:
        log.warning("In %s, these were not read as videos: %s.", folder, some(unread))
    if not read:
        raise InputError(f"{folder} holds no videos, nor a video's frames.")
    return videos


def _in_order(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: natural_key(path.as_posix()))


def _is_footage(file: Path) -> bool:
    """A file with a video's extension counts even if it is broken, so that it fails by name."""
    suffix = file.suffix.lower()
    return suffix in VIDEO_SUFFIXES or (suffix not in STILL_SUFFIXES and is_video(file))


# Sharing the spans among workers, and caching them.


@dataclass(frozen=True)
class _FindShots:
    def run(self, videos: Sequence[Span]) -> list[list[Shot] | Failure]:
        cv2.setNumThreads(1)
        return [shots_in(span) for span in videos]


@dataclass
class _Footage:
    video: Path
    name: str
    digest: str
    clock: Clock
    spans: dict[Span, list[Shot] | Failure | None]  # None until it is finished

    def key(self, span: Span) -> str:
        return f"{self.digest} {span.start} {span.stop} {_code_version()}"

    def find(self, span: Span) -> list[Shot] | None:
        kept = _STORE.find(self.key(span))
        return None if kept is None else msgspec.json.decode(kept, type=list[Shot])

    def keep(self, span: Span, outcome: list[Shot] | Failure) -> None:
        if not isinstance(outcome, Failure):
            _STORE.keep(self.key(span), msgspec.json.encode(outcome))

    def joined(self) -> list[LoggedShot] | Failure:
        shots: list[Shot] = []
        for outcome in self.spans.values():
            if isinstance(outcome, Failure):
                return outcome
            shots += outcome or []
        if any(later.start_frame != shot.end_frame + 1 for shot, later in pairwise(shots)):
            return Failure(f"{self.video} decodes to other frames than it lists. Convert it to H.264.", True)
        self.keep(Span(self.video), shots)
        rows = (_row(self.name, number, shot, self.clock) for number, shot in enumerate(shots))
        return [LoggedShot(row, self.video.absolute(), self.digest, self.clock) for row in rows]


def _planned(video: Path, name: str) -> _Footage:
    footage = _Footage(video, name, content_digest(video), Clock.of(video), {})
    spans = [Span(video)] if footage.find(Span(video)) else split(video, CONTEXT)
    footage.spans = {span: footage.find(span) for span in spans}
    return footage


@cache
def _code_version() -> str:
    """Identify the code that finds shots, so that the cache never gives those of an earlier version."""
    sources = [file for code in (camera.__file__, __file__) for file in sorted(Path(code).parent.glob("*.py"))]
    return f"{open_estimator().version} {hashlib.sha256(b''.join(map(Path.read_bytes, sources))).hexdigest()}"
