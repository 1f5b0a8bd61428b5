"""Reading a folder of numbered images as a video. The numbers in their names give the order and the spacing."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from statistics import median_low

import numpy as np
from PIL import Image, ImageOps

from ...errors import some
from ...formats.files import STILL_SUFFIXES, file_digest, natural_key, varying_numbers
from ...notices import Notice
from ..transparency import TRANSPARENT, is_transparent, opaque_rgb
from .headers import is_animation
from .types import (
    ASSUMED_FPS,
    Frame,
    Resize,
    Size,
    VideoError,
    VideoInfo,
    check_frame_count,
    check_pixels,
    nearest_to_even_times,
)

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "AVIF")
_DECIMAL = re.compile(r"[0-9]{1,30}(?:\.[0-9]{1,30})?")
_RENAME = "Keep only one clip's frames there, named alike: 0001.png, 0002.png and so on."
_LEAST_GAP = 1.75  # times the usual step; times that were only rounded differ by less


@dataclass(frozen=True)
class Series:
    files: list[Path]
    places: list[float]  # since the first frame, in usual steps: 0, 1, 2 and so on, unless the numbers are uneven

    @property
    def is_even(self) -> bool:
        return self.places == list(range(len(self.places)))

    @property
    def gaps(self) -> list[int]:
        """The frames that come after missing ones."""
        return [index for index, (a, b) in enumerate(pairwise(self.places), 1) if b - a >= _LEAST_GAP]


def frame_files(folder: Path) -> list[Path]:
    """List a folder's images with frame_2 before frame_10. Hidden files, such as macOS's `._` twins, are no frames."""
    try:
        files = [each for each in folder.iterdir() if each.suffix.lower() in STILL_SUFFIXES and each.name[0] != "."]
    except OSError as error:
        raise VideoError(f"Cannot read {folder}: {error.strerror}.") from error
    return sorted(files, key=lambda file: natural_key(file.name))


def probe(folder: Path) -> VideoInfo:
    series = _series(folder)
    count = len(series.files)
    fps = ASSUMED_FPS * (count - 1) / series.places[-1] if count > 1 else ASSUMED_FPS
    return VideoInfo(*_open(series.files[0]).size, fps, count / fps, count)


def displayed_size(folder: Path) -> Size:
    return _open(_series(folder).files[0]).size


def read_frames(folder: Path, resize: Resize, gray: bool, _threads: int = 1) -> Iterator[Frame]:
    series = _series(folder)
    return _frames(series, list(range(len(series.files))), resize, gray)


def sample_frames(folder: Path, count: int, resize: Resize, _threads: int) -> list[Frame]:
    series = _series(folder)
    chosen = nearest_to_even_times([place / ASSUMED_FPS for place in series.places], count)
    return list(_frames(series, chosen, resize, False))


def digest(folder: Path) -> str:
    series = _series(folder)
    spacing = "" if series.is_even else repr(series.places)
    return hashlib.sha256(("".join(map(file_digest, series.files)) + spacing).encode()).hexdigest()


def notes(folder: Path) -> tuple[Notice, ...]:
    series = _series(folder)
    found = [TRANSPARENT] if is_transparent(_open(series.files[0])) else []
    if series.gaps:
        names = some((series.files[index].name for index in series.gaps), 3)
        text = f"Frames are missing before {names}, so the camera's motion there is not seen."
        found.append(Notice("missing_frames", text))
    return tuple(found)


def _series(folder: Path) -> Series:
    files = frame_files(folder)
    if not files:
        raise VideoError(f"{folder} holds no frames. Give one video file, or a folder of numbered PNG or JPEG images.")
    check_frame_count(len(files), folder)
    return _ordered(files)


def _frames(series: Series, indices: list[int], resize: Resize, gray: bool) -> Iterator[Frame]:
    files = series.files
    size: Size | None = None
    for index in indices:
        image = _open(files[index])
        size = size or image.size
        if image.size != size:
            raise VideoError(
                f"{files[index]} is {image.width}×{image.height}, but {files[0].name} is {size[0]}×{size[1]}. "
                "Give every frame the same size."
            )
        scaled = opaque_rgb(image).convert("L" if gray else "RGB").resize(resize(*size), Image.Resampling.BICUBIC)
        yield Frame(index, series.places[index] / ASSUMED_FPS, np.array(scaled))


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


def _ordered(files: list[Path]) -> Series:
    """Order one folder's images. Whatever leaves the order in doubt is refused."""
    if len(files) == 1:
        return Series(files, [0.0])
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
    return Series(list(ordered), [float((number - numbers[0]) / usual) for number in numbers])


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
