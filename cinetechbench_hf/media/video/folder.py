"""Reading a folder of numbered images as a video. The numbers in their names give the order and the spacing."""

import hashlib
import re
from collections.abc import Container, Iterator
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from statistics import median_low

import numpy as np
from PIL import Image, ImageOps

from ...errors import some
from ...formats.files import STILL_SUFFIXES, entries_of, file_digest, natural_key, varying_numbers
from ...notices import Notice
from ..transparency import TRANSPARENT, is_transparent, opaque_rgb
from .headers import is_animation
from .types import ASSUMED_FPS, Frame, Reader, Resize, VideoError, check_frame_count, check_pixels, scaled

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "AVIF")
_DECIMAL = re.compile(r"[0-9]{1,30}(?:\.[0-9]{1,30})?")
_RENAME = "Keep only one clip's frames there, named alike: 0001.png, 0002.png and so on."
_LEAST_GAP = 1.75  # times the usual step; times that were only rounded differ by less


class FrameFolder(Reader):
    def __init__(self, path: Path) -> None:
        if not (files := frame_files(path)):
            raise VideoError(
                f"{path} holds no frames. Give one video file, or a folder of numbered PNG or JPEG images."
            )
        check_frame_count(len(files), path)
        # A place counts usual steps from the first frame: 0, 1, 2 and so on, unless the numbers are uneven.
        self._files, self._places = _ordered(files) if len(files) > 1 else (files, [0.0])

    def format(self) -> tuple[int, int, float]:
        return *_open(self._files[0]).size, ASSUMED_FPS

    def times(self) -> list[float]:
        return [place / ASSUMED_FPS for place in self._places]

    def read(self, resize: Resize, gray: bool, only: Container[int] | None = None) -> Iterator[Frame]:
        first = _open(self._files[0])
        for index, (file, time) in enumerate(zip(self._files, self.times(), strict=True)):
            if only is None or index in only:
                image = _open(file) if index else first
                if image.size != first.size:
                    raise VideoError(
                        f"{file} is {image.width}×{image.height}, but {self._files[0].name} is "
                        f"{first.width}×{first.height}. Give every frame the same size."
                    )
                yield Frame(index, time, scaled(opaque_rgb(image), resize, gray))

    def digest(self) -> str:
        spacing = "" if self._places == list(range(len(self._places))) else repr(self._places)
        return hashlib.sha256(("".join(map(file_digest, self._files)) + spacing).encode()).hexdigest()

    def notes(self) -> tuple[Notice, ...]:
        found = [TRANSPARENT] if is_transparent(_open(self._files[0])) else []
        steps = zip(self._files[1:], np.diff(self._places), strict=True)
        if after_gaps := [file.name for file, step in steps if step >= _LEAST_GAP]:
            text = f"Frames are missing before {some(after_gaps, 3)}, so the camera's motion there is not seen."
            found.append(Notice("missing_frames", text))
        return tuple(found)


def frame_files(folder: Path) -> list[Path]:
    return [entry for entry in entries_of(folder) if entry.suffix.lower() in STILL_SUFFIXES]


def _open(file: Path) -> Image.Image:
    if is_animation(file):
        raise VideoError(f"{file} is a whole animation, not one frame. Give it by itself, or move it out.")
    try:
        with Image.open(file, formats=_FORMATS) as stored:
            check_pixels(*stored.size, file)
            return ImageOps.exif_transpose(stored)
    except VideoError:
        raise
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise VideoError(f"{file} cannot be read as an image: {error}. Export it again.") from None


def _ordered(files: list[Path]) -> tuple[list[Path], list[float]]:
    """Order one folder's images, and give their places. Whatever leaves the order in doubt is refused."""
    folder = files[0].parent
    numbers, ordered = zip(*sorted(zip(_numbers(files), files, strict=True)), strict=True)
    steps = [after - before for before, after in pairwise(numbers)]
    if 0 in steps:
        first, second = ordered[steps.index(0) :][:2]
        raise VideoError(f"{folder} holds two images of one number: {first.name} and {second.name}. {_RENAME}")
    usual, widest = median_low(steps), max(steps)
    if widest > 10 * usual and 2 * widest > sum(steps):
        first, second = ordered[steps.index(widest) :][:2]
        raise VideoError(
            f"In {folder}, the numbers jump from {first.name} to {second.name}, over most of the clip. {_RENAME}"
        )
    return list(ordered), [float((number - numbers[0]) / usual) for number in numbers]


def _numbers(files: list[Path]) -> list[Decimal]:
    """Give the number that counts the frames, or their time. Other numbers in a name may be a seed or a size."""
    stems = [file.stem for file in files]
    if all(map(_DECIMAL.fullmatch, stems)):
        return list(map(Decimal, stems))
    varying = varying_numbers(stems)
    if varying is None:
        series = {natural_key(file.stem)[0][::2]: file.name for file in reversed(files)}
        first, second = sorted(series.values())[:2]
        raise VideoError(
            f"{files[0].parent} holds images that are not one numbered series, such as {first} and {second}. {_RENAME}"
        )
    if not varying:
        return [Decimal(0)] * len(files)
    if len(varying) == 2 and natural_key(stems[0])[0][min(varying) + 1 : max(varying)] == (".",):
        # Seconds with a fraction, in which .25 comes before .5.
        digits = [re.findall(r"[0-9]{1,30}", stem)[min(varying) // 2 :] for stem in stems]
        return [Decimal(f"{whole}.{fraction}") for whole, fraction, *_ in digits]
    for numbers in varying.values():
        if len(varying) == 1 or all(before < after for before, after in pairwise(numbers)):
            return list(map(Decimal, numbers))
    raise VideoError(
        f"In {files[0].parent}, no one number counts the frames from {files[0].name} to {files[-1].name}, so they may "
        f"be several clips. {_RENAME}"
    )
