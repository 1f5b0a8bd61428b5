"""What is taken from each shot's frames: a strip of thumbnails, its middle frame, or a clip.

The shots are shared among workers in the same parts as when they were found, and finished work is never repeated.
"""

import io
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, groupby, islice, tee
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..cache import Store
from ..feedback import log, progress
from ..formats.files import write_bytes
from ..media.video import Frame, VideoError, write_video
from ..workers.measuring import Measurer
from ..workers.pools import Failure, Step, distribute
from .shot_log import LoggedShot, ShotRow
from .spans import Span, read_from, split

_STORE = Store("shot_pictures")
_STRIP_SHARES = (0.1, 0.5, 0.9)  # of a shot; its very ends may lie in a dissolve
_THUMBNAIL_SIDE, _GAP = 240, 4  # pixels
_MOST_STRIP_BYTES = 9000  # so that a page of 2,000 shots stays under 30 MB


@dataclass(frozen=True)
class _Part(Span):
    shots: Mapping[str, ShotRow] = field(default_factory=dict, compare=False)  # by name, in order


@dataclass(frozen=True)
class _Pictures:
    is_strip: bool

    def run(self, videos: Sequence[_Part]) -> list[list[bytes] | Failure]:
        return [list(self._pictures(part)) for part in videos]

    def _pictures(self, part: _Part) -> Iterator[bytes]:
        shares, side = (_STRIP_SHARES, _THUMBNAIL_SIDE) if self.is_strip else ((0.5,), None)
        shown = [[_frame_at(row, share) for share in shares] for row in part.shots.values()]
        with closing(read_from(part, side, gray=False, only=set(chain(*shown)))) as frames:
            for numbers in shown:
                found = {frame.index: frame.pixels for frame in _next(frames, len(set(numbers)), part)}
                spaced = [np.pad(found[number], ((0, 0), (_GAP, 0), (0, 0))) for number in numbers]
                picture = Image.fromarray(np.hstack(spaced)[:, _GAP:])
                yield _small_webp(picture) if self.is_strip else _encoded(picture, "JPEG", 95)


def _frame_at(row: ShotRow, share: float) -> int:
    return row["start_frame"] + int(share * (row["end_frame"] + 1 - row["start_frame"]))


def _encoded(picture: Image.Image, kind: str, quality: int) -> bytes:
    content = io.BytesIO()
    picture.save(content, kind, quality=quality)
    return content.getvalue()


def _small_webp(picture: Image.Image) -> bytes:
    while len(content := _encoded(picture, "WEBP", 60)) > _MOST_STRIP_BYTES:
        picture = picture.resize((round(0.9 * picture.width), round(0.9 * picture.height)))
    return content


@dataclass(frozen=True)
class _Clips:
    folder: Path | None  # None on a Ray node, which sends the clips back

    def run(self, videos: Sequence[_Part]) -> list[list[bytes] | Failure]:
        return [list(self._clips(part)) for part in videos]

    def _clips(self, part: _Part) -> Iterator[bytes]:
        numbers = [range(row["start_frame"], row["end_frame"] + 1) for row in part.shots.values()]
        with (
            tempfile.TemporaryDirectory(prefix="cinetechbench-") as scratch,
            closing(read_from(part, None, gray=False, only=set(chain(*numbers)))) as frames,
        ):
            for (name, row), own in zip(part.shots.items(), numbers, strict=True):
                clip = (self.folder or Path(scratch)) / f"{name}.mp4"
                pictures, timed = tee(_next(frames, len(own), part))
                times = chain((frame.time for frame in timed), [row["end_s"]])
                write_video(clip, (frame.pixels for frame in pictures), row["fps"], crf=16, times=times)
                yield b"" if self.folder else clip.read_bytes()


def _next(frames: Iterator[Frame], count: int, part: _Part) -> Iterator[Frame]:
    for frame in islice(frames, count):
        count -= 1
        yield frame
    if count:
        raise VideoError(f"{part} has fewer frames than when its shots were found. Run the command again.")


@dataclass
class Extractor:
    """A part that fails is named in a warning and kept in `failures`, and its shots are left out."""

    workers: int | None = None
    ray: str | None = None
    failures: list[Failure] = field(default_factory=list)

    def strips(self, shots: Sequence[LoggedShot]) -> dict[str, bytes]:
        """Give three thumbnails of each shot side by side, as WebP, by the shot's name."""
        return {shot.name: strip for shot, strip in self._pictures("Thumbnails", _Pictures(is_strip=True), shots)}

    def save_middle_frames(self, shots: Sequence[LoggedShot], folder: Path) -> None:
        """Write NAME.jpg for each shot."""
        for shot, still in self._pictures("Middle frames", _Pictures(is_strip=False), shots):
            write_bytes(folder / f"{shot.name}.jpg", still)

    def save_clips(self, shots: Sequence[LoggedShot], folder: Path) -> None:
        """Write NAME.mp4 for each shot that has none yet."""
        lacking = [shot for shot in shots if not (folder / f"{shot.name}.mp4").exists()]
        for shot, clip in self._made("Clips", _Clips(None if self.ray else folder.absolute()), lacking):
            if clip:
                write_bytes(folder / f"{shot.name}.mp4", clip)

    def _pictures(self, title: str, step: _Pictures, shots: Iterable[LoggedShot]) -> Iterator[tuple[LoggedShot, bytes]]:
        def key(shot: LoggedShot) -> str:
            return f"{shot.digest} {shot.row['start_frame']} {shot.row['end_frame']} {step}"

        lacking = []
        for shot in shots:
            if picture := _STORE.find(key(shot)):
                yield shot, picture
            else:
                lacking.append(shot)
        for shot, picture in self._made(title, step, lacking):
            _STORE.keep(key(shot), picture)
            yield shot, picture

    def _made(self, title: str, step: Step[Any], shots: Sequence[LoggedShot]) -> Iterator[tuple[LoggedShot, bytes]]:
        if not shots:
            return
        parts, groups = zip(*_in_parts(shots), strict=True)
        with (
            Measurer(self.workers, self.ray) as measurer,
            progress(title, len(shots), "shot") as bar,
            closing(distribute(parts, measurer.pool_for(step, len(parts)))) as finished,
        ):
            for position, outcome in finished:
                bar.update(len(groups[position]))
                if isinstance(outcome, Failure):
                    log.warning("%s", outcome.message)
                    self.failures.append(outcome)
                else:
                    yield from zip(groups[position], outcome, strict=True)


def _in_parts(shots: Iterable[LoggedShot]) -> Iterator[tuple[_Part, list[LoggedShot]]]:
    for video, found in groupby(shots, attrgetter("video")):
        own = list(found)
        for span in split(video, 0):
            if group := [shot for shot in own if span.holds(shot.row["start_frame"])]:
                rows = {shot.name: shot.row for shot in group}
                yield _Part(video, group[0].row["start_frame"], index=span.index, shots=rows), group
