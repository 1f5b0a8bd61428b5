"""Splitting a film into spans, so that several workers can share it, and finding the shots that begin in a span."""

import math
from bisect import bisect_left
from collections.abc import Container, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import msgspec

from ..camera.cuts import mark_shots
from ..camera.estimators.builtin.run import WORKING_SIDE, run
from ..camera.movements import diagnose
from ..camera.reading import read_camera
from ..media.video import Frame, VideoError, fitting, folder
from ..media.video.file import Decoded, Decoder, index_packets, open_decoder, shown_stamps
from ..media.video.types import ASSUMED_FPS, damage_notes

_USUAL_FRAMES = 750  # in a span
_LEAST_FRAMES = 300  # in a video worth sharing
_MOST_WITHOUT_SEEKING = 4  # spans, each of which decodes all that comes before it


@dataclass(frozen=True)
class FrameIndex:
    """The frames that a container lists. It is empty for containers without such a list, which cannot be sought in."""

    stamps: list[int]  # each frame's time stamp
    keys: list[int]  # the numbers of the key frames

    @classmethod
    def of(cls, video: Path) -> Self:
        packets, _ = index_packets(video, any_length=True)
        stamps = shown_stamps(packets)
        keys = [bisect_left(stamps, each.pts or 0) for each in packets if each.is_key and each.is_shown]
        return cls(stamps, sorted(keys))


@dataclass(frozen=True)
class Span:
    video: Path
    start: int = 0
    stop: int | None = None  # None is the video's end
    lead: int = 0  # frames before the start that are read too
    index: FrameIndex | None = field(default=None, compare=False, repr=False)  # saves reading the file through again

    def __str__(self) -> str:
        return str(self.video)

    def holds(self, frame: int) -> bool:
        return self.start <= frame and (self.stop is None or frame < self.stop)


def split(video: Path, lead: int) -> list[Span]:
    """Split a video evenly, without decoding it. The spans depend on nothing else, so finished ones can be kept."""
    if video.is_dir():
        return [Span(video)]
    index = FrameIndex.of(video)
    if not (frames := len(index.stamps)):
        with open_decoder(video, any_length=True) as decoder:
            frames = sum(1 for _ in decoder.packets())
    count = 1 if frames < _LEAST_FRAMES else 2 * math.ceil(frames / _USUAL_FRAMES / 2)
    count = count if index.stamps else min(count, _MOST_WITHOUT_SEEKING)
    starts = [frames * number // count for number in range(count)]
    stops = [*starts[1:], None]
    return [Span(video, start, stop, min(lead, start), index) for start, stop in zip(starts, stops, strict=True)]


def read_from(
    span: Span, max_side: int | None, *, gray: bool = True, only: Container[int] | None = None
) -> Generator[Frame, None, None]:
    """Stream frames from a span's lead to the video's end, numbered and timed as in the whole video."""
    resize = fitting(max_side)
    if span.video.is_dir():
        yield from (each for each in folder.read_frames(span.video, resize, gray) if only is None or each.index in only)
        return
    index, wanted = span.index or FrameIndex.of(span.video), span.start - span.lead
    earlier_keys = reversed([key for key in index.keys if 0 < key <= wanted])
    first = next((key for key in earlier_keys if _is_intact(span.video, index.stamps[key])), 0)
    with open_decoder(span.video, any_length=True) as decoder:
        if first:
            decoder.seek(index.stamps[first])
        frames = _as_listed(decoder, index.stamps, first) if index.stamps else decoder.frames()
        for number, each in islice(enumerate(frames, first), wanted - first, None):
            if only is None or number in only:
                yield Frame(number, each.time, decoder.pixels(each.frame, resize, gray), each.is_damaged)


def _is_intact(video: Path, key_stamp: int) -> bool:
    """Say whether decoding can begin at a key frame."""
    with suppress(VideoError), open_decoder(video, any_length=True) as decoder:
        decoder.seek(key_stamp)
        decoded = next(decoder.frames())
        return decoded.frame.pts == key_stamp and not decoded.is_damaged
    return False


def _as_listed(decoder: Decoder, stamps: list[int], first: int) -> Iterator[Decoded]:
    """Give one frame for each that the container lists, from `first` on, so that all spans number them alike.

    After damage a decoder drops frames, such as all that depend on a lost key frame. From then on each frame is placed
    by its time stamp, and the last picture is held in place of those that are missing.
    """

    def placed(picture: Decoded, number: int, is_damaged: bool) -> Decoded:
        return Decoded((stamps[number] - stamps[0]) * decoder.tick, picture.frame, is_damaged)

    began = (stamps[first] - stamps[0]) * decoder.tick
    due, has_damage, last = first, False, None
    for each in decoder.frames():
        has_damage |= each.is_damaged
        if not has_damage:
            yield each._replace(time=began + each.time)
            due, last = due + 1, each
        elif due <= (number := bisect_left(stamps, each.frame.pts or 0)) < len(stamps):
            yield from (placed(last or each, missing, True) for missing in range(due, number))
            yield placed(each, number, each.is_damaged)
            due, last = number + 1, each
    if has_damage and last:
        yield from (placed(last, missing, True) for missing in range(due, len(stamps)))


@dataclass(frozen=True)
class Shot:
    start_frame: int
    end_frame: int  # included
    start_s: float
    end_s: float  # when its last frame ends
    label: str
    summary: str
    tracked: float
    warnings: list[str]
    camera: dict[str, Any]  # the fields of `Reading`


def shots_in(span: Span) -> list[Shot]:
    """Find the shots that begin in a span. The last may end after it. Frames are streamed, and never held."""
    ends: list[Frame] = []  # the latest two frames of the current shot
    damaged: list[tuple[int, float]] = []  # its damaged frames, counted from its start
    after: dict[int, float] = {}  # when each shot begins, by the last frame before it

    def owned(frames: Iterator[Frame]) -> Iterator[tuple[tuple[int, float], Frame]]:
        """Yield the frames of this span's shots, each with the index and time at which its shot begins."""
        start = None
        for frame, begins in mark_shots(frames):
            is_past = span.stop is not None and frame.index >= span.stop
            if (begins or not frame.index) and frame.index >= span.start:
                after[frame.index - 1] = frame.time
                start = None if is_past else (frame.index, frame.time)
            if start:
                yield start, frame
            elif is_past:
                return

    def noted(frames: Iterator[Frame], first: int) -> Iterator[Frame]:
        for frame in frames:
            ends[:] = [*ends[-1:], frame]
            if frame.is_damaged:
                damaged.append((frame.index - first, frame.time))
            yield frame

    shots = []
    with closing(read_from(span, WORKING_SIDE)) as frames:
        for (first, began), group in groupby(owned(frames), itemgetter(0)):
            damaged.clear()
            path = run(noted((frame for _, frame in group), first), 1)
            found, last = diagnose(path), ends[-1]
            ended = after.get(last.index, last.time + (last.time - ends[0].time or 1 / ASSUMED_FPS))
            times = round(began, 3), round(ended, 3)
            shots.append(
                Shot(
                    first,
                    last.index,
                    *times,
                    found.label,
                    found.summary,
                    round(path.tracked, 3),
                    [str(note) for note in (*damage_notes(damaged), *path.notes)],
                    msgspec.to_builtins(read_camera(path).to_dict(), enc_hook=float),  # some are NumPy's floats
                )
            )
    return shots
