"""Cutting a clip from its source video at mm:ss:ff timecodes, exact to the frame.

As in upstream's script, a timecode is 60 * mm + ss + ff / fps seconds on the clock, and not a SMPTE frame count,
which at 23.976 fps would lag by a frame every 42 seconds. A clip holds the frames from its start, up to but not
including its end.
"""

import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from ... import limits
from ...errors import InputError, shorten
from ...feedback import log
from . import write_video
from .types import Pixels, VideoError

_TIMECODE = re.compile(r"([0-9]{1,4}):([0-5]?[0-9]):([0-9]{1,3})")
_RUN_UP = 2  # seconds: frames just before a key frame may depend on the group before it
_FASTEST_USUAL_RATE = 60


@dataclass(frozen=True, order=True)
class Timecode:
    seconds: int
    frames: int

    @classmethod
    def parse(cls, text: str) -> "Timecode":
        parts = _TIMECODE.fullmatch(text.strip())
        if not parts:
            raise InputError(f"The timecode '{shorten(text)}' is not mm:ss:ff. Mend it in the annotations.")
        return cls(60 * int(parts[1]) + int(parts[2]), int(parts[3]))

    def at(self, fps: Fraction) -> Fraction:
        return self.seconds + self.frames / fps

    def __str__(self) -> str:
        return f"{self.seconds // 60:02}:{self.seconds % 60:02}:{self.frames:02}"


def check_source(source: Path) -> None:
    """Fail unless a file is a whole video. Unlike a clip, it may be as long as a film."""
    _rate_and_origin(source)


def cut_clip(source: Path, start: str, end: str, target: Path) -> None:
    """Write the frames from `start` up to `end` as H.264, without sound."""
    first, last = Timecode.parse(start), Timecode.parse(end)
    fps, origin = _rate_and_origin(source)
    for timecode in (first, last):
        if timecode.frames >= fps:
            doubt = f"{timecode} names frame {timecode.frames}, but {source} has {float(fps):.5g} frames a second."
            if timecode.frames >= _FASTEST_USUAL_RATE:
                raise InputError(f"{doubt} Mend the timecode.")
            log.warning("%s The rest runs into the next second. Check that this is the right copy.", doubt)
    if last.at(fps) <= first.at(fps):
        raise InputError(f"The clip ends at {last}, which is not after its start at {first}. Mend the timecodes.")
    if (last.at(fps) - first.at(fps)) * fps > limits.MAX_FRAMES:
        raise InputError(f"From {first} to {last} is more than the limit of {limits.MAX_FRAMES:,} frames.")
    with closing(_between(source, first, last, fps, origin)) as frames:
        write_video(target, frames, fps, crf=16)


def _rate_and_origin(source: Path) -> tuple[Fraction, int | None]:
    """The origin is the first frame's stamp, where the container's stamps can be trusted."""
    from .file import open_decoder

    with open_decoder(source, any_length=True) as decoder:
        origin = next(decoder.frames()).frame.pts
        # The mean rate is blurred by rounded stamps. The nominal one is exact, but may be anything if the rate varies.
        nominal = decoder.nominal_fps
        fps = nominal if nominal and abs(nominal / decoder.fps - 1) < 0.01 else Fraction(decoder.fps)
        return fps.limit_denominator(1001), origin if decoder.is_indexed else None


def _between(
    source: Path, first: Timecode, last: Timecode, fps: Fraction, origin: int | None
) -> Generator[Pixels, None, None]:
    from .file import open_decoder

    start, end = first.at(fps), last.at(fps)
    with open_decoder(source, threads=0, any_length=True) as decoder:
        if origin is not None and start > _RUN_UP:
            decoder.container.seek(origin + int((start - _RUN_UP) / decoder.time_base), stream=decoder.stream)
        time, is_first = Fraction(0), True
        for number, (seconds, frame, is_damaged) in enumerate(decoder.frames()):
            stated = Fraction(seconds) if origin is None else ((frame.pts or 0) - origin) * decoder.time_base
            if (origin is not None and frame.pts is None) or (number == 0 and stated > start):
                raise VideoError(f"{source} has a faulty index, so it cannot be cut exactly. Convert it to MP4.")
            # Matroska rounds times to milliseconds, which must not move a frame across a cut.
            on_grid = round(stated * fps) / fps
            time = on_grid if abs(on_grid - stated) <= Fraction(1, 1000) else stated
            if time >= end:
                return
            if time >= start:
                if is_damaged:
                    raise VideoError(f"{source} is damaged at {float(time):.2f} s. Download it again.")
                for note in decoder.colours.notes(frame) if is_first else ():
                    log.warning("%s: %s", source, note)
                is_first = False
                yield decoder.pixels(frame, lambda width, height: (width, height), False)
        if time + 1 / fps < end:
            raise VideoError(
                f"{source} ends after {float(time + 1 / fps):.2f} s, before the timecode {last}.",
                "If it is a clip that is already cut, give its folder as {clips}.",
            )
