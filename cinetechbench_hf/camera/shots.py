"""The shots that begin in a span of footage, each with its camera movement."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from ..media.video import Frame
from ..media.video.spans import Span, read_from
from ..media.video.types import ASSUMED_FPS, damage_notes
from .cuts import mark_shots
from .estimators.builtin import open_builtin
from .estimators.builtin.run import WORKING_SIDE, run
from .movements import diagnose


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


@cache
def shots_version() -> str:
    """Name the code that shots rest on, so that kept ones are never those of an earlier version."""
    sources = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    return f"{open_builtin().version} {hashlib.sha256(sources).hexdigest()}"


def shots_in(span: Span) -> list[Shot]:
    """The last shot is followed to its end, past the span's if need be. No shot's frames are held."""
    ends: list[Frame] = []  # the latest two frames of the shot in hand
    damaged: list[tuple[int, float]] = []  # its damaged frames, counted from its start
    after: dict[int, float] = {}  # when each shot begins, by the last frame before it

    def owned(frames: Iterator[Frame]) -> Iterator[tuple[tuple[int, float], Frame]]:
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
                )
            )
    return shots
