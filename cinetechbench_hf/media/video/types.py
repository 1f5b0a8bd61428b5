"""What the video readers give and raise, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...errors import InputError, some
from ...notices import Notice

if TYPE_CHECKING:
    from PIL import Image

Pixels = NDArray[np.uint8]
Size = tuple[int, int]
Resize = Callable[[int, int], Size]  # the displayed width and height, to the wanted ones

ASSUMED_FPS = 24.0  # for folders of frames, and streams that state no rate
DAMAGED = "The video is damaged, or joined from parts,"  # how that warning begins


class VideoError(InputError):
    """A video cannot be read. The message names it."""


@dataclass(frozen=True)
class VideoInfo:
    """A video as a player shows it: upright, with square pixels."""

    width: int
    height: int
    fps: float  # the mean rate
    duration: float  # seconds, to the end of the last frame
    frame_count: int


@dataclass(frozen=True, eq=False)
class Frame:
    index: int
    time: float  # seconds since the first frame
    pixels: Pixels  # H×W×3 RGB, or H×W gray
    is_damaged: bool = False  # data was lost, and the decoder patched the picture or repeated the last one


class Reader(ABC):
    """One clip: a video file, a folder of frames, or frames in memory."""

    @abstractmethod
    def format(self) -> tuple[int, int, float]:
        """Give the displayed width and height, and the rate that the clip states."""

    @abstractmethod
    def times(self) -> list[float]: ...

    @abstractmethod
    def read(self, resize: Resize, gray: bool, only: Container[int] | None = None) -> Iterator[Frame]: ...

    def notes(self) -> tuple[Notice, ...]:
        return ()

    def sample(self, count: int, resize: Resize) -> list[Frame]:
        chosen = nearest_to_even_times(self.times(), count)
        found = {frame.index: frame for frame in self.read(resize, False, set(chosen))}
        return [found[index] for index in chosen]


def scaled(picture: "Image.Image", resize: Resize, gray: bool) -> Pixels:
    """Scale an RGB picture. Frames in a folder and in memory both come through here, so they get the same scores."""
    return np.array((picture.convert("L") if gray else picture).resize(resize(*picture.size)))  # bicubic


def damage_notes(damaged: Sequence[tuple[int, float]]) -> list[Notice]:
    """Give a warning if there are damaged frames. Each is given by its index and time."""
    if not damaged:
        return []
    runs: list[list[tuple[int, float]]] = []
    for index, time in damaged:
        if not runs or runs[-1][-1][0] != index - 1:
            runs.append([])
        runs[-1].append((index, time))
    places = some(f"{run[0][0]} to {run[-1][0]} (at {run[0][1]:.2f} s)" for run in runs)
    text = f"{DAMAGED} in frames {places}. What could not be decoded was skipped or patched, as a player does."
    return [Notice("damaged_video", text)]


def nearest_to_even_times(times: Sequence[float], count: int) -> list[int]:
    """Give the frames nearest to `count` evenly spaced times. Of two that are as near, take the earlier."""
    stamps = np.asarray(times, dtype=np.float64)
    # Matroska rounds times to milliseconds, which must not settle a tie another way than MP4 does.
    slack = min(0.001, 0.05 * float(np.diff(stamps).min(initial=1.0)))
    borders = (stamps[:-1] + stamps[1:]) / 2 + slack
    return [int(index) for index in np.searchsorted(borders, np.linspace(stamps[0], stamps[-1], count))]


def check_frame_count(count: int, path: Path) -> None:
    if count > limits.MAX_FRAMES:
        raise VideoError(f"{path} has more than the limit of {limits.MAX_FRAMES:,} frames. Cut it into clips.")


def check_pixels(width: int, height: int, path: Path) -> None:
    if width * height > limits.MAX_PIXELS:
        raise VideoError(f"{path} is {width}×{height}, past the limit of {limits.MAX_PIXELS:,} pixels. Scale it down.")
