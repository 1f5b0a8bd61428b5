"""Drawing textured flat faces through a pinhole camera, fast enough for hundreds of clips.

A flat face reaches the screen by one homography, so OpenCV does all the work per pixel.
The world has z up; cameras have x right, y down and z forward.

The textures are made from a seed. None repeats, so image features match in one place only.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
Point = tuple[float, float, float]

NEAR = 0.05
BAND_RATIO = 1.5  # a face is cut into bands of this depth ratio, each with its own texture resolution
SKY_COLOUR = (176, 205, 232)
LEVEL_CAMERA = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # looks north, along +y
Colour = Sequence[float]
PLASTER = ((226, 190, 132), (205, 124, 96), (232, 216, 188), (146, 176, 164), (150, 168, 200), (214, 158, 150))
PAINT = ((44, 98, 110), (160, 52, 44), (58, 104, 62), (222, 168, 52), (52, 70, 128), (110, 72, 48), (236, 230, 214))


def turn(axis: int, angle: float) -> Array:
    """Give the right-handed rotation about x, y or z (0, 1 or 2)."""
    matrix = np.eye(3)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix[first, first] = matrix[second, second] = math.cos(angle)
    matrix[second, first], matrix[first, second] = math.sin(angle), -math.sin(angle)
    return matrix


class Texture:
    """An RGB picture, and its reductions along each axis, so that slanted faces neither shimmer nor smear."""

    def __init__(self, pixels: Array | Callable[[], Array]) -> None:
        self._pixels = pixels  # a function is called only if the face is ever seen
        self._levels: dict[tuple[int, int], Array] = {}

    @cached_property
    def full(self) -> Array:
        return self._pixels() if callable(self._pixels) else self._pixels

    def reduced(self, across: int, down: int) -> Array:
        if across == down == 0:
            return self.full
        if (across, down) not in self._levels:
            finer = self.reduced(max(across - (across >= down), 0), max(down - (down >= across), 0))
            size = max(self.full.shape[1] >> across, 2), max(self.full.shape[0] >> down, 2)
            self._levels[across, down] = cv2.resize(finer, size, interpolation=cv2.INTER_AREA)
        return self._levels[across, down]


@dataclass(frozen=True, eq=False)
class Face:
    """A parallelogram, seen only from the side on which its texture reads the right way round."""

    corner: Array  # where the texture's top left lies
    across: Array
    down: Array
    texture: Texture


def box_faces(centre: Array, axes: Array, textures: Sequence[Texture]) -> list[Face]:
    """Give the faces towards -y, +x, +y, -x, +z and -z, one for each texture. Rows of `axes` are half-edges."""
    x, y, z = axes
    sides = [(-y, x, -z), (x, y, -z), (y, -x, -z), (-x, -y, -z), (z, x, -y), (-z, x, y)]
    return [
        Face(centre + out - across - down, 2 * across, 2 * down, texture)
        for (out, across, down), texture in zip(sides, textures, strict=False)
    ]


def draw(faces: Sequence[Face], pose: Array, focal: float, size: tuple[int, int]) -> tuple[Array, Array]:
    """Give the picture and its inverse depths (0 where nothing is). The principal point is the picture's centre."""
    width, height = size
    picture = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(picture, (0, 0), size, SKY_COLOUR, -1)
    inverse_depth = np.zeros((height, width), np.float32)
    lens = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
    frames = np.array([(face.across, face.down, face.corner - pose[:3, 3]) for face in faces])
    to_screen = lens @ pose[:3, :3].T @ frames.transpose(0, 2, 1)  # (u, v, 1) to (x·depth, y·depth, depth)
    corners = (to_screen @ np.array([[0, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]])).transpose(0, 2, 1)
    frustum = np.array([[0, 0, 1, -NEAR], [1, 0, 1, 0], [-1, 0, width, 0], [0, 1, 1, 0], [0, -1, height, 0]])
    inside = corners @ frustum[:, :3].T + frustum[:, 3] > 0
    shown = (np.linalg.det(frames) > 1e-7) & inside.any(axis=1).all(axis=1)
    for index, from_screen in zip(np.flatnonzero(shown).tolist(), np.linalg.inv(to_screen[shown]), strict=True):
        outline = corners[index].tolist()
        for plane in frustum[~inside[index].all(axis=0)].tolist():
            outline = _clip(outline, plane)
        for band in _depth_bands(outline):
            _paint(picture, inverse_depth, band, from_screen, faces[index].texture)
    return picture, inverse_depth


def draw_smooth(faces: Sequence[Face], pose: Array, focal: float, size: tuple[int, int]) -> Array:
    """Draw larger, filter, and reduce."""
    factor = 2 if size[0] % 2 or size[1] % 2 else 1.5
    picture, _ = draw(faces, pose, factor * focal, (round(factor * size[0]), round(factor * size[1])))
    return cv2.resize(cv2.GaussianBlur(picture, (3, 3), 0), size)


def _clip(outline: list[Point], plane: Sequence[float]) -> list[Point]:
    a, b, c, d = plane
    kept = []
    for p, q in pairwise([*outline, *outline[:1]]):
        here, there = a * p[0] + b * p[1] + c * p[2] + d, a * q[0] + b * q[1] + c * q[2] + d
        if here >= 0:
            kept.append(p)
        if (here >= 0) != (there >= 0):
            t = here / (here - there)
            kept.append((p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1]), p[2] + t * (q[2] - p[2])))
    return kept


def _depth_bands(outline: list[Point]) -> list[list[Point]]:
    if len(outline) < 3:
        return []
    near, far = min(point[2] for point in outline), max(point[2] for point in outline)
    count = math.ceil(math.log(far / near, BAND_RATIO))
    bands = []
    for step in range(1, count):
        depth = near * (far / near) ** (step / count)
        bands.append(_clip(outline, (0, 0, -1, depth)))
        outline = _clip(outline, (0, 0, 1, -depth))
    return [band for band in (*bands, outline) if len(band) >= 3]


def _paint(picture: Array, inverse_depth: Array, outline: list[Point], from_screen: Array, texture: Texture) -> None:
    xs, ys = [x / z for x, _, z in outline], [y / z for _, y, z in outline]
    left, right = max(round(min(xs)), 0), min(round(max(xs)) + 1, picture.shape[1])
    top, bottom = max(round(min(ys)), 0), min(round(max(ys)) + 1, picture.shape[0])
    if left >= right or top >= bottom:
        return
    (ux, uy, u1), (vx, vy, v1), (wx, wy, w1) = from_screen.tolist()
    mask: Array = np.zeros((bottom - top, right - left), np.uint8)
    points = np.array([(round((x - left) * 16), round((y - top) * 16)) for x, y in zip(xs, ys, strict=True)], np.int32)
    cv2.fillConvexPoly(mask, points, (1,), shift=4)
    near = np.add.outer(
        np.arange(top, bottom, dtype=np.float32) * wy + w1, np.arange(left, right, dtype=np.float32) * wx
    )
    known = inverse_depth[top:bottom, left:right]
    # At a grazing angle, the plane just outside the outline lies far nearer than the face does.
    cv2.threshold(near, 1 / min(z for _, _, z in outline), 0, cv2.THRESH_TRUNC, near)
    mask &= (near > known).view(np.uint8)
    column, row, columns, rows = cv2.boundingRect(mask)
    if not columns:
        return
    cv2.copyTo(near, mask, known)
    mask, left, top = mask[row : row + rows, column : column + columns], left + column, top + row

    x, y = sum(xs) / len(xs), sum(ys) / len(ys)
    w = wx * x + wy * y + w1
    u, v = (ux * x + uy * y + u1) / w, (vx * x + vy * y + v1) / w
    source = texture.reduced(
        _level(texture.full.shape[1] * math.hypot(ux - u * wx, uy - u * wy) / w),
        _level(texture.full.shape[0] * math.hypot(vx - v * wx, vy - v * wy) / w),
    )
    to_texels = np.array([[source.shape[1], 0, -0.5], [0, source.shape[0], -0.5], [0, 0, 1]])
    warp = to_texels @ from_screen @ np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpPerspective(source, warp, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    cv2.copyTo(patch, mask, picture[top : top + rows, left : left + columns])


def _level(texels_per_pixel: float) -> int:
    return min(round(math.log2(max(texels_per_pixel, 1.0))), 10)


def pick(rng: Generator, colours: Sequence[Colour]) -> Array:
    colour: Array = np.clip(np.array(colours[int(rng.integers(len(colours)))]) + rng.normal(0, 7, 3), 0, 255)
    return colour


def shaded(picture: Array, light: float) -> Array:
    return cv2.convertScaleAbs(picture, alpha=light)


def plain(width: int, height: int, colour: Colour | Array) -> Array:
    picture = np.empty((height, width, 3), np.uint8)
    _block(picture, 0, 0, width, height, colour)
    return picture


def _block(picture: Array, x: float, y: float, width: float, height: float, colour: Colour | Array) -> None:
    cv2.rectangle(picture, (int(x), int(y)), (int(x + width), int(y + height)), [float(c) for c in colour], -1)


def _noise(rng: Generator, width: int, height: int, finest: int, octaves: int, gain: float) -> Array:
    total: Array = np.zeros((2, 2), np.float32)
    for octave in reversed(range(octaves)):
        shape = height // (finest << octave) + 2, width // (finest << octave) + 2
        total = gain * cv2.resize(total, shape[::-1], interpolation=cv2.INTER_CUBIC)
        total += rng.standard_normal(shape, np.float32)
    noise: Array = total / total.std()
    return noise


def weathered(rng: Generator, picture: Array, strength: float = 0.05) -> Array:
    """Mottle a picture at every scale, and soften its edges."""
    height, width = picture.shape[:2]
    stains = np.clip(200 * (1 + strength * _noise(rng, width, height, 3, 5, 1.1)), 0, 255).astype(np.uint8)
    full = cv2.cvtColor(cv2.resize(stains, (width, height)), cv2.COLOR_GRAY2RGB)
    return cv2.multiply(cv2.GaussianBlur(picture, (3, 3), 0.6), full, scale=1 / 200)


def _courses(rng: Generator, picture: Array, colour: Array, course: int, contrast: float, top: int = 0) -> None:
    """Lay rows of stones of uneven length and tone, from `top` down."""
    height, width = picture.shape[:2]
    for y in range(top, height, course):
        edges = np.cumsum(rng.uniform(1.0, 2.4, width // course + 3) * course) - 2.4 * course
        tones = colour * rng.normal(1, contrast, (len(edges), 1)) + rng.normal(0, 2.5, (len(edges), 3))
        for left, right, tone in zip(edges.tolist(), edges[1:].tolist(), tones.tolist(), strict=False):
            if left < width:
                cv2.rectangle(picture, (int(left), y), (int(right) - 3, y + course - 3), tone, -1)


def paving(rng: Generator, side: int) -> Array:
    colour = pick(rng, ((186, 172, 152), (168, 164, 160), (190, 160, 134)))
    picture = plain(side, side, colour * 0.62)
    _courses(rng, picture, colour, int(rng.integers(22, 36)), 0.09)
    return weathered(rng, picture)


def facade(rng: Generator, metres: tuple[float, float], scale: int = 56) -> Array:
    """A house front with a door, windows and shutters, at `scale` texels a metre."""
    width, height = int(metres[0] * scale), int(metres[1] * scale)
    wall, paint = pick(rng, PLASTER), pick(rng, PAINT)
    picture = plain(width, height, wall)
    plinth = int(height - rng.uniform(0.8, 3.0) * scale)
    _block(picture, 0, plinth - 4, width, height, wall * 0.58)
    _courses(rng, picture, wall * 0.55 + 60, int(rng.integers(12, 20)), 0.12, plinth)
    _block(picture, 0, 0, width, 0.3 * scale, wall * 0.5)
    bays = max(int(metres[0] / rng.uniform(1.5, 2.1)), 1)
    door, storey = rng.integers(bays), rng.uniform(2.5, 3.0)
    for level in range(int((metres[1] - 0.4) / storey)):
        for bay in range(bays):
            x, floor = (bay + rng.uniform(0.45, 0.55)) * width / bays, height - level * storey * scale
            if level == 0 and bay == door:
                _block(picture, x - 0.6 * scale, floor - 2.3 * scale, 1.2 * scale, 2.3 * scale, (228, 222, 208))
                picture_door = planks(rng, paint, scale, int(2.2 * scale))
                left = int(x - scale / 2)
                picture[-len(picture_door) :, left : left + scale] = picture_door
            else:
                _window(rng, picture, x, floor - 2.3 * scale, scale, paint)
    return weathered(rng, picture, 0.04)


def _window(rng: Generator, picture: Array, middle: float, top: float, scale: int, paint: Array) -> None:
    width, height = rng.uniform(0.65, 0.9) * scale, rng.uniform(1.1, 1.4) * scale
    left, white = middle - width / 2, (238, 234, 224)
    if rng.random() < 0.6:
        _block(picture, left - 0.3 * scale, top, width + 0.6 * scale, height, paint * rng.uniform(0.8, 1.1))
    _block(picture, left - 3, top - 3, width + 6, height + 9, white)
    _block(picture, left, top, width, height, np.array((48, 62, 80)) * rng.uniform(0.5, 1.6))
    _block(picture, left, top, width, height * rng.uniform(0, 0.6), pick(rng, PLASTER) * 0.8)
    _block(picture, middle - 1, top, 2, height, white)
    _block(picture, left, top + height * rng.uniform(0.3, 0.6), width, 2, white)
    for _ in range(int(rng.integers(2)) * 14):
        leaf = int(left + rng.uniform(0, width)), int(top + height + rng.normal(0, 4))
        cv2.circle(picture, leaf, int(rng.integers(2, 6)), (66, 120, 58) if rng.random() < 0.7 else (204, 62, 76), -1)


def planks(rng: Generator, colour: Array, width: int, height: int) -> Array:
    picture = plain(width, height, colour * 0.45)
    count = int(rng.integers(3, 7))
    for plank in range(count):
        _block(picture, plank * width / count + 1, 0, width / count - 3, height, colour * rng.uniform(0.8, 1.15))
    for y in (0.06, 0.84):
        _block(picture, 0, y * height, width, 0.1 * height, colour * 0.7)
    return picture


def crate_side(rng: Generator, colour: Array, metres: tuple[float, float]) -> Array:
    """Planks with a few posters on them."""
    width, height = (max(int(side * 130), 24) for side in metres)
    picture = planks(rng, colour, width, height)
    for _ in range(int(rng.integers(1, 3) + metres[1])):
        w, h = rng.uniform(18, 46, 2)
        x, y = rng.uniform(0, 1, 2) * (width - w, height - h)
        _block(picture, x, y, w, h, pick(rng, PLASTER))
        _block(picture, x + 4, y + 4, w * rng.uniform(0.3, 0.7), h * rng.uniform(0.2, 0.6), pick(rng, PAINT))
    return weathered(rng, picture, 0.07)


def clouds(rng: Generator, side: int) -> Array:
    """Clouds that fade into plain sky towards the edges."""
    density = cv2.resize(_noise(rng, side, side, 1, 5, 1.9), (side, side))
    distance = np.hypot(*np.meshgrid(*2 * [np.linspace(-1, 1, side)]))
    cover = (np.clip(density * 0.6, 0, 1) * np.clip(3 - 3 * distance, 0, 1))[..., None]
    picture: Array = (np.array(SKY_COLOUR) * (1 - cover) + 250 * cover).astype(np.uint8)
    return picture


def cloth(rng: Generator, colour: Array, contrast: float) -> Array:
    """A patchwork, which gives a feature tracker as much to hold on to as the set does."""
    picture = plain(128, 160, colour)
    for x, y, w, h, tone in rng.uniform((-8, -8, 6, 6, -1), (128, 160, 22, 22, 1), (90, 5)):
        _block(picture, x, y, w, h, colour * (1 + contrast * tone))
    return weathered(rng, picture)


def head(skin: Array, hair: Array) -> list[Array]:
    """A head's front, left, back, right, top and underside."""
    front, side = plain(96, 112, skin), plain(96, 112, skin)
    _block(front, 0, 0, 96, 26, hair)
    for x in (28, 68):
        cv2.ellipse(front, (x, 54), (11, 7), 0, 0, 360, (245, 245, 240), -1, cv2.LINE_AA)
        cv2.circle(front, (x, 54), 5, (40, 34, 30), -1, cv2.LINE_AA)
        _block(front, x - 11, 39, 22, 3, hair)
    _block(front, 44, 60, 8, 14, skin * 0.85)
    cv2.ellipse(front, (48, 84), (17, 9), 0, 10, 170, (140, 56, 52), 3, cv2.LINE_AA)
    _block(side, 0, 0, 96, 26, hair)
    _block(side, 54, 0, 42, 84, hair)
    _block(side, 42, 50, 12, 20, skin * 0.85)
    return [front, side, plain(8, 8, hair), side[:, ::-1].copy(), plain(8, 8, hair), plain(8, 8, skin)]
