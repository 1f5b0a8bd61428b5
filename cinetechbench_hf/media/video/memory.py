"""Reading frames in memory, in the forms that generators and data loaders give them."""

import hashlib
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ... import limits
from ...errors import InputError
from .types import ASSUMED_FPS, Frame, Pixels, Reader, Resize, scaled

_FORMS = "a NumPy array or torch tensor, T×H×W×3 or T×3×H×W, of uint8 or floats from 0 to 1, or a list of PIL images"
_LEAST_SIDE = 5  # anything smaller is a matrix of poses
# A decoder or bicubic scaling leaves floats a little past their range, and a few of them further. Floats of another
# range, such as -1 to 1 for 0 to 1, go further still.
_OVERSHOOT, _RARE_OVERSHOOT, _RARE_SHARE = 0.1, 0.5, 0.01


class FormError(InputError):
    """Frames are of the wrong layout, type or range."""


@dataclass(frozen=True, eq=False)
class FrameArray(Reader):
    """A clip in the caller's own memory, which stands wherever a video's path does.

    Frames are converted as they are read, so neither a GPU's tensor nor a batch of clips is ever copied whole.
    """

    frames: Any  # or the path of a .npy file that holds them
    name: str  # in messages
    value_range: tuple[float, float] = (0, 1)  # of floats

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        """Send a worker plain bytes, which need no torch."""
        return FrameArray, (self.frames if isinstance(self.frames, Path) else list(self.rgb()), self.name)

    def rgb(self) -> Iterator[Pixels]:
        return rgb_frames(self._opened(), self.name, self.value_range)

    @property
    def count(self) -> int:
        return len(_one_clip(self._opened(), self.name))

    def _opened(self) -> Any:
        return np.load(self.frames, mmap_mode="r") if isinstance(self.frames, Path) else self.frames

    def format(self) -> tuple[int, int, float]:
        height, width, _ = next(self.rgb()).shape
        return width, height, ASSUMED_FPS

    def times(self) -> list[float]:
        return [index / ASSUMED_FPS for index in range(self.count)]

    def read(self, resize: Resize, gray: bool, only: Container[int] | None = None) -> Iterator[Frame]:
        from PIL import Image

        for index, pixels in enumerate(self.rgb()):
            if only is None or index in only:
                yield Frame(index, index / ASSUMED_FPS, scaled(Image.fromarray(pixels), resize, gray))

    def digest(self) -> str:
        content = hashlib.sha256(repr(self.format()[:2]).encode())
        for pixels in self.rgb():
            content.update(pixels.data)
        return content.hexdigest()


def are_frames(value: object) -> bool:
    """Tell one clip's frames from poses, and from a list of clips."""
    shape = getattr(value, "shape", None)
    if shape is None and isinstance(value, list | tuple) and value:
        if _is_image(value[0]):
            return True
        shape = (len(value), *getattr(value[0], "shape", ()))
    return shape is not None and len(shape) == 4 and sorted(shape[1:])[1] >= _LEAST_SIDE


def rgb_frames(frames: Any, where: str, value_range: tuple[float, float] = (0, 1)) -> Iterator[Pixels]:
    """Give each frame as H×W×3 of uint8."""
    shape = None
    for index, frame in enumerate(_one_clip(frames, where)):
        pixels = _rgb(frame, f"{where}[{index}]", value_range)
        shape = shape or pixels.shape
        if pixels.shape != shape:
            raise InputError(f"{where}[{index}] has another size than the first frame. Give every frame the same size.")
        yield pixels


def _one_clip(frames: Any, where: str) -> Any:
    """Give a clip with time as its first axis. It may be a batch of one, or 3×T×H×W."""
    is_batch = isinstance(frames, list | tuple) or getattr(frames, "ndim", 0) == 5
    if is_batch and len(frames) == 1 and are_frames(frames[0]):
        frames = frames[0]
    shape = tuple(getattr(frames, "shape", ()))
    if not are_frames(frames):
        given = f"of shape {shape}" if shape else f"a {type(frames).__name__}"
        raise FormError(f"{where} is {given}, not one clip's frames. Give {_FORMS}.")
    if shape and shape[0] == 3 and 3 not in shape[1:] and min(shape[2:]) >= _LEAST_SIDE:
        frames = frames.swapaxes(0, 1)
    if not 0 < len(frames) <= limits.MAX_FRAMES:
        raise FormError(f"{where} has {len(frames):,} frames. Give from 1 to {limits.MAX_FRAMES:,}.")
    return frames


def _is_image(value: object) -> bool:
    return hasattr(value, "getbands")  # without loading Pillow


def _rgb(frame: Any, where: str, value_range: tuple[float, float]) -> Pixels:
    if _is_image(frame):
        from ..transparency import opaque_rgb

        return np.asarray(opaque_rgb(frame))
    if hasattr(frame, "detach"):  # a tensor; NumPy has no bfloat16
        frame = frame.detach().cpu()
        frame = (frame.float() if frame.is_floating_point() else frame).numpy()
    pixels = np.asarray(frame)
    if pixels.ndim != 3 or 3 not in (pixels.shape[0], pixels.shape[2]):
        raise FormError(f"{where} has the shape {pixels.shape}, not H×W×3 or 3×H×W. Give {_FORMS}.")
    if pixels.size > 3 * limits.MAX_PIXELS:
        raise FormError(f"{where} is past the limit of {limits.MAX_PIXELS:,} pixels. Scale it down.")
    if pixels.dtype.kind == "f":
        pixels = _to_bytes(pixels.astype(np.float32, copy=False), where, *value_range)
    elif pixels.dtype != np.uint8:
        raise FormError(f"{where} is of {pixels.dtype}. Give uint8, or floats from 0 to 1.")
    return np.ascontiguousarray(pixels if pixels.shape[2] == 3 else np.dstack(list(pixels)))


def _to_bytes(values: Any, where: str, black: float, white: float) -> Pixels:
    low, high = float(values.min()), float(values.max())
    if not np.isfinite(low + high):
        raise InputError(f"{where} holds NaN or an infinity.")
    span = white - black
    if (overshoot := max(black - low, high - white) / span) > 0:
        strays = np.mean(abs(values - (black + white) / 2) > (0.5 + _OVERSHOOT) * span)
        if overshoot > _RARE_OVERSHOOT or strays > _RARE_SHARE:
            raise FormError(
                f"{where} runs from {low:.3g} to {high:.3g}, but floats must run from {black:g} to {white:g}. "
                "Scale them, or give uint8."
            )
        values = values.clip(black, white)
    levels: Pixels = (values * (255 / span) + (0.5 - 255 * black / span)).astype(np.uint8)
    return levels
