"""Frames in memory, in the forms that generators and data loaders give them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from ... import limits
from ...errors import InputError
from ..transparency import opaque_rgb
from .types import ASSUMED_FPS, Frame, Pixels

_FORMS = "a NumPy array or torch tensor, T×H×W×3 or T×3×H×W, of uint8 or floats from 0 to 1, or a list of PIL images"
_LEAST_SIDE = 5  # anything smaller is a matrix of poses
# A decoder or bicubic scaling leaves floats a little past 0 and 1, and a few of them further. Those that run from
# -1 to 1, or up to 255, go further still.
_OVERSHOOT, _RARE_OVERSHOOT, _RARE_SHARE = 0.1, 0.5, 0.01


def are_frames(value: object) -> bool:
    """Tell one clip's frames from poses, and from a list of clips."""
    shape = getattr(value, "shape", None)
    if shape is None and isinstance(value, list | tuple) and value:
        if isinstance(value[0], Image.Image):
            return True
        shape = (len(value), *getattr(value[0], "shape", ()))
    return shape is not None and len(shape) == 4 and sorted(shape[1:])[1] >= _LEAST_SIDE


def rgb_frames(frames: Any, where: str) -> Iterator[Pixels]:
    """Give each frame as H×W×3 of uint8. One is converted at a time, so a GPU's tensor is never copied whole."""
    if _is_batch_of_one(frames):
        frames = frames[0]
    if not are_frames(frames):
        given = f"of shape {tuple(frames.shape)}" if hasattr(frames, "shape") else f"a {type(frames).__name__}"
        raise InputError(f"{where} is {given}, not one clip's frames. Give {_FORMS}.")
    if not 0 < len(frames) <= limits.MAX_FRAMES:
        raise InputError(f"{where} has {len(frames):,} frames. Give from 1 to {limits.MAX_FRAMES:,}.")
    shape = None
    for index, frame in enumerate(frames):
        pixels = _rgb(frame, f"{where}[{index}]")
        shape = shape or pixels.shape
        if pixels.shape != shape:
            raise InputError(f"{where}[{index}] has another size than the first frame. Give every frame the same size.")
        yield pixels


def gray_frames(frames: Sequence[object], where: str, max_side: int) -> Iterator[Frame]:
    """Give what `read_frames` gives for a file."""
    import cv2

    for index, pixels in enumerate(rgb_frames(frames, where)):
        gray: Any = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        if (scale := max_side / max(gray.shape)) < 1:
            size = [max(1, round(side * scale)) for side in gray.shape[::-1]]
            gray = cv2.resize(gray, size, interpolation=cv2.INTER_AREA)
        yield Frame(index, index / ASSUMED_FPS, gray)


def _is_batch_of_one(value: Any) -> bool:
    is_batch = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 5
    return is_batch and len(value) == 1 and are_frames(value[0])


def _rgb(frame: Any, where: str) -> Pixels:
    if isinstance(frame, Image.Image):
        return np.asarray(opaque_rgb(frame))
    if hasattr(frame, "detach"):  # a tensor; NumPy has no bfloat16
        frame = frame.detach().cpu()
        frame = (frame.float() if frame.is_floating_point() else frame).numpy()
    pixels = np.asarray(frame)
    if pixels.ndim != 3 or 3 not in (pixels.shape[0], pixels.shape[2]):
        raise InputError(f"{where} has the shape {pixels.shape}, not H×W×3 or 3×H×W. Give {_FORMS}.")
    if pixels.shape[0] * pixels.shape[1] * pixels.shape[2] > 3 * limits.MAX_PIXELS:
        raise InputError(f"{where} is past the limit of {limits.MAX_PIXELS:,} pixels. Scale it down.")
    if pixels.dtype.kind == "f":
        low, high = float(pixels.min()), float(pixels.max())
        strays = np.count_nonzero((pixels < -_OVERSHOOT) | (pixels > 1 + _OVERSHOOT))
        if not -_RARE_OVERSHOOT <= low <= high <= 1 + _RARE_OVERSHOOT or strays > _RARE_SHARE * pixels.size:
            found = "holds NaN" if np.isnan(low) else f"runs from {low:.3g} to {high:.3g}"
            raise InputError(f"{where} {found}, but floats must run from 0 to 1. Scale them, or give uint8.")
        pixels = (pixels.astype(np.float32, copy=False).clip(0, 1) * 255 + 0.5).astype(np.uint8)
    elif pixels.dtype != np.uint8:
        raise InputError(f"{where} is of {pixels.dtype}. Give uint8, or floats from 0 to 1.")
    return np.ascontiguousarray(pixels if pixels.shape[2] == 3 else pixels.transpose(1, 2, 0))
