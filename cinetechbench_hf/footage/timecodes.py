"""SMPTE timecodes of a video's frames, from its own start timecode and its exact rate."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..media.video.file import open_decoder
from ..media.video.types import ASSUMED_FPS, VideoError

_TIMECODE = re.compile(r"([0-9]{2}):([0-9]{2}):([0-9]{2})([:;])([0-9]{2,4})")
_FASTEST_USUAL_RATE = 60


# Not OpenTimelineIO's conversions: it is an extra, and refuses rates such as 16 and 120.
@dataclass(frozen=True)
class Clock:
    """Counts frames at a steady rate, as an editor does. A video of variable rate is placed on it by time."""

    fps: float
    start: int = 0  # in frames since 00:00:00:00
    is_drop_frame: bool = False

    @classmethod
    def of(cls, video: Path) -> Self:
        if video.is_dir():
            return cls(ASSUMED_FPS)
        with open_decoder(video, any_length=True) as decoder:
            found = [decoder.stream.metadata, decoder.container.metadata]
            found += [stream.metadata for stream in decoder.container.streams]
            tags = [text for each in found for key, text in each.items() if key.lower() == "timecode"]
            nominal, mean = float(decoder.nominal_fps), decoder.fps
        # The nominal rate is exact, but a variable one may state the finest step that fits all of its frames.
        is_plausible = 0 < nominal <= max(_FASTEST_USUAL_RATE, 1.01 * mean)
        return cls.starting_at(tags[0] if tags else "", nominal if is_plausible else float(max(round(mean), 1)))

    @classmethod
    def starting_at(cls, timecode: str, fps: float) -> Self:
        """Without a timecode, the clock starts at zero and drops no frame numbers."""
        if not (parts := _TIMECODE.fullmatch(timecode)):
            return cls(fps)
        clock = cls(fps, 0, parts[4] == ";" and round(fps) in (30, 60))
        minutes = 60 * int(parts[1]) + int(parts[2])
        counted = (60 * minutes + int(parts[3])) * clock.base + int(parts[5])
        return cls(fps, counted - clock._dropped * (minutes - minutes // 10), clock.is_drop_frame)

    @property
    def base(self) -> int:
        """How many frames a second of timecode has: 24 at 23.976."""
        return max(round(self.fps), 1)

    @property
    def _dropped(self) -> int:
        """How many frame numbers are skipped at the start of each minute, except every tenth."""
        return self.base // 15 if self.is_drop_frame else 0

    def frame_at(self, seconds: float) -> int:
        return self.start + round(seconds * self.fps)

    def timecode(self, seconds: float) -> str:
        """Give the timecode of the frame that begins this long after the first one."""
        frame = self.frame_at(seconds)
        short_minute = 60 * self.base - self._dropped
        tens, rest = divmod(frame, 10 * short_minute + self._dropped)
        frame += self._dropped * (9 * tens + max(rest - self._dropped, 0) // short_minute)
        whole, frames = divmod(frame, self.base)
        separator = ";" if self.is_drop_frame else ":"
        return f"{whole // 3600 % 24:02}:{whole // 60 % 60:02}:{whole % 60:02}{separator}{frames:02}"


def readable_clocks(videos: Iterable[Path]) -> Iterator[Clock]:
    for video in videos:
        with suppress(VideoError):  # it fails by name later, when its shots are looked for
            yield Clock.of(video)
