"""Reading footage of any length in spans, so that several workers can share one file."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Generator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from . import fitting, folder
from .file import index_packets, open_decoder, shown_stamps
from .types import Frame

_USUAL_FRAMES = 750  # in a span
_LEAST_FRAMES = 300  # in a video worth sharing
_MOST_WITHOUT_SEEKING = 4  # spans, each of which decodes all that comes before it


@dataclass(frozen=True)
class KeyFrame:
    index: int
    time: float
    stamp: int


@dataclass(frozen=True)
class Span:
    video: Path
    start: int = 0
    stop: int | None = None  # None is the video's end
    lead: int = 0  # frames before the start that are read too
    key: KeyFrame | None = None  # where decoding begins, if not at the first frame

    def __str__(self) -> str:
        return str(self.video)


def split(video: Path, lead: int) -> list[Span]:
    """Split a video evenly, without decoding it. The spans depend on nothing else, so finished ones can be kept."""
    if video.is_dir():
        return [Span(video)]
    packets, tick = index_packets(video, any_length=True)
    stamps = shown_stamps(packets)
    if not (frames := len(stamps)):
        with open_decoder(video, any_length=True) as decoder:
            frames = sum(1 for _ in decoder.packets())
    count = 1 if frames < _LEAST_FRAMES else 2 * math.ceil(frames / _USUAL_FRAMES / 2)
    count = count if stamps else min(count, _MOST_WITHOUT_SEEKING)
    keys = sorted(bisect_left(stamps, each.pts or 0) for each in packets if each.is_key and each.is_shown)
    starts = [frames * number // count for number in range(count)]
    spans = []
    for start, stop in zip(starts, [*starts[1:], None], strict=True):
        index = keys[found - 1] if (found := bisect_right(keys, start - lead)) else 0
        key = KeyFrame(index, (stamps[index] - stamps[0]) * tick, stamps[index]) if index else None
        spans.append(Span(video, start, stop, min(lead, start), key))
    return spans


def read_from(span: Span, max_side: int) -> Generator[Frame, None, None]:
    """Stream gray frames from a span's lead to the video's end, numbered and timed as in the whole video."""
    resize = fitting(max_side)
    if span.video.is_dir():
        yield from folder.read_frames(span.video, resize, True)
        return
    with open_decoder(span.video, any_length=True) as decoder:
        first, began = 0, 0.0
        if span.key:
            decoder.seek(span.key.stamp)
            first, began = span.key.index, span.key.time
        for index, each in islice(enumerate(decoder.frames(), first), span.start - span.lead - first, None):
            yield Frame(index, began + each.time, decoder.pixels(each.frame, resize, True), each.is_damaged)
