"""What a video generator is given and what it gives back. Each kind has a module here, and a line in `GENERATORS`."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...media.video.types import ASSUMED_FPS
from ..messages import Model


@dataclass(frozen=True)
class Brief:
    """All that a generator sees. It has no place for an id, a label or the rest of the clip."""

    prompt: str
    first_frame: Image.Image
    last_frame: Image.Image | None
    seed: int
    poses: NDArray[np.float64] | None = None  # the original's camera path, for a generator that takes it


@dataclass(frozen=True)
class Frames:
    frames: object  # in any form that `rgb_frames` takes
    fps: float = ASSUMED_FPS


Video = Frames | str | bytes  # text is the path of a video, or of a folder of frames


@dataclass(frozen=True)
class Order:
    """A request that a provider has queued. It names no host, so a saved one cannot send the token elsewhere."""

    provider: str
    path: str  # of its result, with the request's id


class OrderFailedError(Exception):
    """The provider has ended the request without a video, so there is nothing left to collect."""


class HopelessError(Exception):
    """Every further clip would fail in the same way."""


class Generator(Model, Protocol):
    takes_last_frame: bool = False
    needs_last_frame: bool = False
    takes_poses: bool = False

    def generate(self, brief: Brief) -> Video | Order:
        """An exception fails this clip alone, unless it is a `HopelessError`."""

    def collect(self, order: Order) -> Video:
        """Wait for the video of an order that `generate` gave, in this run or an earlier one."""
        raise HopelessError(f"{self.settings['model']} takes no orders")
