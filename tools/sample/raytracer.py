"""A small ray tracer for the stills: solids, lenses, light with hard or soft shadows, and depth of field.

Batches of points and directions are 3×N arrays of float32.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from cinetechbench_hf.sample.raster import Array

Vector = Sequence[float] | Array
# From points in the world, the same points in the solid's own frame, and the metres that a pixel covers, to linear RGB.
Paint = Callable[[Array, Array, Array], Array]

_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float32).T
SENSOR_WIDTH = 36.0  # millimetres
FISHEYE_VIEW = math.radians(165)  # across the picture's width
FAR = 5000.0
_TILE = 8
# Each pixel of a 4×4 block tries its own direction for shadows, and the block's mean is their softness.
_SPIRAL = np.array([0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5]).reshape(4, 4)


def column(vector: Vector) -> Array:
    return np.array(vector, np.float32).reshape(3, 1)


def linear(colour: Vector) -> Array:
    """Turn a 0–255 screen colour into a column of linear light."""
    return (column(colour) / 255) ** 2.2


def dot(a: Array, b: Array) -> Array:
    product: Array = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


def unit(vectors: Array) -> Array:
    result: Array = vectors / np.sqrt(dot(vectors, vectors) + 1e-20)
    return result


@dataclass(frozen=True, eq=False)
class Solid:
    """A ball, block or cone that fills the cube from -1 to 1, stretched by the columns of `axes`."""

    shape: Literal["ball", "block", "cone"]
    centre: Array
    axes: Array
    paint: Paint | Vector
    taper: float = 1.0  # a cone's radius at +z, over that at -z; at most 1
    gloss: float = 0.0
    glow: float = 0.0
    is_figure: bool = False

    @cached_property
    def inverse(self) -> Array:
        return np.linalg.inv(self.axes).astype(np.float32)

    @cached_property
    def corners(self) -> Array:
        points: Array = (self.centre + self.axes @ _CORNERS).astype(np.float32)
        return points

    def moved(self, rotation: Array, shift: Vector = (0, 0, 0)) -> "Solid":
        return replace(self, centre=column(rotation @ self.centre + column(shift)), axes=rotation @ self.axes)

    def local(self, points: Array) -> Array:
        inside: Array = self.inverse @ (points - self.centre)
        return inside

    def distances(self, origins: Array, directions: Array) -> Array:
        """Give the distance along each ray to the solid, or infinity."""
        start, step = self.local(origins), self.inverse @ directions
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.shape == "ball":
                entry = _enter_ball(start, step)
            elif self.shape == "block":
                entry = enter_box(start, step, np.float32(1))
            else:
                entry = _enter_cone(start, step, self.taper)
            return np.where(entry > 0, entry, np.float32(np.inf))

    def normals(self, local: Array) -> Array:
        if self.shape == "ball":
            outward = local
        elif self.shape == "block":
            outward = np.sign(local) * (abs(local) == abs(local).max(axis=0))
        else:
            slope = (1 - self.taper) / 2
            side = np.stack([local[0], local[1], slope * np.hypot(local[0], local[1])])
            outward = np.where(abs(local[2]) > 0.9995, local * column((0, 0, 1)), side)
        return unit(self.inverse.T @ outward)


def _enter_ball(start: Array, step: Array) -> Array:
    speed = dot(step, step)
    middle = -dot(start, step) / speed
    nearest = start + middle * step  # the textbook quadratic loses a small, far ball to rounding
    entry: Array = middle - np.sqrt((1 - dot(nearest, nearest)) / speed)
    return entry


def enter_box(start: Array, step: Array, half: Array | np.float32, *, or_inside: bool = False) -> Array:
    middle, spread = -start / step, half / abs(step)
    entry, leave = (middle - spread).max(axis=0), (middle + spread).min(axis=0)
    return np.where(entry <= leave, leave if or_inside else entry, np.float32(-1))


def _enter_cone(start: Array, step: Array, taper: float) -> Array:
    skipped = -dot(start, step) / dot(step, step)
    start = start + skipped * step
    slope = (1 - taper) / 2
    radius, growth = 1 - slope * (start[2] + 1), -slope * step[2]
    a = step[0] ** 2 + step[1] ** 2 - growth**2
    b = start[0] * step[0] + start[1] * step[1] - radius * growth
    side = (-b - np.sqrt(b * b - a * (start[0] ** 2 + start[1] ** 2 - radius**2))) / a
    side = np.where(abs(start[2] + side * step[2]) <= 1, side, np.float32(np.inf))
    cap = (-np.sign(step[2]) - start[2]) / step[2]
    on_cap = (start[0] + cap * step[0]) ** 2 + (start[1] + cap * step[1]) ** 2 <= (radius + cap * growth) ** 2
    entry: Array = np.where(on_cap, cap, side) + skipped
    return entry


def ball(centre: Vector, radii: float | Vector, paint: Paint | Vector, *, gloss: float = 0, glow: float = 0) -> Solid:
    return Solid("ball", column(centre), np.eye(3) * radii, paint, gloss=gloss, glow=glow)


def block(centre: Vector, half: Vector, paint: Paint | Vector, *, glow: float = 0) -> Solid:
    return Solid("block", column(centre), np.diag(half), paint, glow=glow)


def rod(base: Vector, tip: Vector, radius: float, paint: Paint | Vector, *, taper: float = 1, flat: float = 1) -> Solid:
    """A cylinder or cone. `flat` squeezes an upright one from front to back."""
    half = (np.array(tip) - np.array(base)) / 2
    across = unit(np.cross((1e-4, 1, 0), half))
    axes = np.column_stack([radius * across, radius * flat * unit(np.cross(half, across)), half])
    return Solid("cone", column(np.array(base) + half), axes, paint, taper)


@dataclass(frozen=True, eq=False)
class Camera:
    pose: Array  # camera-to-world
    millimetres: float | None  # None is a fisheye
    focus: float  # metres
    blur: float = 0.0  # the radius of the farthest things' blur, in picture widths

    def rays(self, width: int, height: int) -> Array:
        x, y = np.meshgrid((np.arange(width) + 0.5) / width - 0.5, (np.arange(height) + 0.5 - height / 2) / width)
        if self.millimetres is None:
            off_axis = np.hypot(x, y) + 1e-9
            ahead = off_axis / np.tan(off_axis * FISHEYE_VIEW)
        else:
            ahead = np.full_like(x, self.millimetres / SENSOR_WIDTH)
        return unit((self.pose[:3, :3] @ np.stack([x, y, ahead]).reshape(3, -1)).astype(np.float32))


@dataclass(frozen=True)
class Light:
    """One key light, and fill from the sky."""

    bearing: float = 40.0  # degrees round the subject from the camera's side; 180 is behind the subject
    elevation: float = 42.0
    strength: float = 0.95
    fill: float = 0.55
    spread: float = 0.06  # the source's radius in radians: small is hard
    colour: Vector = (255, 244, 226)
    pool: tuple[float, float] | None = None  # a spotlight's aim, as a height above the origin, and its radius
    sky: tuple[Vector, Vector] = ((222, 234, 242), (96, 156, 224))  # horizon, then zenith
    lamps: float = 0.3

    @property
    def direction(self) -> Array:
        """The way from the subject to the light, for a camera that looks along +y."""
        bearing, elevation = math.radians(self.bearing), math.radians(self.elevation)
        flat = math.cos(elevation)
        return column((flat * math.sin(bearing), -flat * math.cos(bearing), math.sin(elevation)))


def first_hits(solids: Sequence[Solid], camera: Camera, size: tuple[int, int]) -> tuple[Array, Array, Array]:
    """Give the rays, and for each pixel the distance to the first solid and its index (-1 for the sky)."""
    width, height = size
    rays, origin = camera.rays(width, height), column(camera.pose[:3, 3])
    grid = rays.reshape(3, height, width)
    coarse = grid[:, ::_TILE, ::_TILE]
    probes = coarse.reshape(3, -1)
    gap = _TILE * float(np.linalg.norm(grid[:, height // 2, width // 2] - grid[:, height // 2, width // 2 - 1]))
    distance, owner = np.full((height, width), FAR, np.float32), np.full((height, width), -1, np.int16)
    for index, solid in enumerate(solids):
        # Find the part of the picture to try, with few rays against a box swollen by the gaps between them.
        margin = 1.5 * gap * np.linalg.norm(solid.corners - origin, axis=0).max()
        half = 1 + margin * np.linalg.norm(solid.inverse, axis=1, keepdims=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            touched = enter_box(solid.local(origin), solid.inverse @ probes, half, or_inside=True) > 0
        x, y, columns, rows = cv2.boundingRect(touched.reshape(coarse.shape[1:]).astype(np.uint8))
        if columns:
            part = np.s_[y * _TILE : (y + rows) * _TILE, x * _TILE : (x + columns) * _TILE]
            found = solid.distances(origin, grid[:, *part].reshape(3, -1)).reshape(distance[part].shape)
            owner[part][found < distance[part]] = index
            np.minimum(distance[part], found, out=distance[part])
    return rays, distance, owner


def photograph(solids: Sequence[Solid], camera: Camera, light: Light, size: tuple[int, int]) -> Array:
    """Give a picture in linear light, as height × width × RGB."""
    width, height = size[0] * 3 // 2, size[1] * 3 // 2
    rays, distance, owner = first_hits(solids, camera, (width, height))
    reach = distance.ravel()
    points = column(camera.pose[:3, 3]) + reach * rays
    pixel = (FISHEYE_VIEW if camera.millimetres is None else SENSOR_WIDTH / camera.millimetres) / width
    normals, albedo, gloss, glow = _surfaces(solids, owner.ravel(), points, rays, reach * pixel)

    key = light.direction
    lifted = points + normals * (0.0004 * np.minimum(reach, 30))
    lit, open_sky = _visibility(solids, lifted, normals, light, owner)
    wrap = min(1.2 * light.spread, 0.6)  # a broad source reaches round a curved surface
    beam = light.strength * linear(light.colour) * lit
    if light.pool:
        offset = points - column((0, 0, light.pool[0]))
        aside = np.sqrt(np.maximum(dot(offset, offset) - dot(offset, key) ** 2, 0)) / light.pool[1]
        beam = beam * np.clip(2.5 - 2.5 * aside, 0, 1) ** 2
    direct = np.clip((dot(normals, key) + wrap) / (1 + wrap), 0, 1)
    sky_tint = 0.7 + 0.3 * linear(light.sky[0]) / linear(light.sky[0]).max()
    fill = light.fill * sky_tint * (0.8 + 0.25 * normals[2] - 0.15 * dot(normals, rays)) * (0.3 + 0.7 * open_sky)
    shine = gloss * np.clip(dot(normals, unit(key - rays)), 0, 1) ** 90
    colour = albedo * (beam * direct + fill + glow * light.lamps) + beam * shine
    # Light from behind grazes the figure's outline.
    figure = _figure_mask(solids, owner)
    outline = (figure * (1 - cv2.GaussianBlur(figure.astype(np.float32), (0, 0), width / 380))).ravel()
    colour += 3 * light.strength * linear(light.colour) * outline**2 * np.clip(dot(rays, key), 0, 1) ** 4

    haze = np.where(owner.ravel() < 0, np.float32(1), 1 - np.exp(-np.maximum(reach - camera.focus, 0) / 330))
    colour += haze * (_sky(rays, light) - colour)
    picture = cv2.merge(list(colour.astype(np.float32).reshape(3, height, width)))
    picture = cv2.resize(cv2.GaussianBlur(picture, (3, 3), 0.75), size)
    blur = camera.blur * size[0] * np.minimum(abs(1 - camera.focus / distance), 1)
    picture = _defocus(picture, cv2.resize(cv2.erode(blur, np.ones((2, 2))), size))
    bloom: Array = cv2.GaussianBlur(np.clip(picture - 1, 0, 6), (0, 0), size[0] / 70)
    return picture + 0.5 * bloom


def _surfaces(
    solids: Sequence[Solid], owner: Array, points: Array, rays: Array, footprint: Array
) -> tuple[Array, Array, Array, Array]:
    normals, albedo = -rays, np.zeros_like(points)
    order = np.argsort(owner, kind="stable")
    bounds = np.searchsorted(owner[order], np.arange(len(solids) + 1))
    for solid, first, end in zip(solids, bounds, bounds[1:], strict=False):
        if first < end:
            own = order[first:end]
            here = points.take(own, axis=1)
            local = solid.local(here)
            normals[:, own] = facing = solid.normals(local)
            slanted = footprint[own] / (abs(dot(facing, rays.take(own, axis=1))) + 0.02) ** 0.7
            albedo[:, own] = solid.paint(here, local, slanted) if callable(solid.paint) else linear(solid.paint)
    gloss, glow = np.array([*((solid.gloss, solid.glow) for solid in solids), (0, 0)], np.float32).T
    return normals, albedo, gloss[owner], glow[owner]


def _visibility(
    solids: Sequence[Solid], points: Array, normals: Array, light: Light, owner: Array
) -> tuple[Array, Array]:
    """Give the share of the key light, and of the sky nearby, that each point sees."""
    height, width = owner.shape
    turn = np.tile(_SPIRAL, (height // 4 + 1, width // 4 + 1))[:height, :width].ravel()
    steps = np.arange(16)
    rise, round_about = 1 - (steps + 0.5) / 8, np.array([np.cos(2.4 * steps), np.sin(2.4 * steps)])
    scatter = np.vstack([round_about * np.sqrt(1 - rise**2), rise]).astype(np.float32).take(turn, axis=1)
    key = light.direction
    to_light, to_sky = unit(key + light.spread * scatter), unit(normals + 0.95 * scatter)
    across = unit(np.cross(key[:, 0], (0.01, 1, 0.02)))
    frame = np.array([across, np.cross(key[:, 0], across), key[:, 0]], np.float32)
    seen_from_light = frame @ points
    lit, open_sky = np.ones(owner.size, np.float32), np.ones(owner.size, np.float32)
    owners = owner.ravel()
    near = (owners >= 0) & (dot(points, points) < 90**2)

    for index, solid in enumerate(solids):
        if solid.glow or solid.corners[2].max() <= 1e-3 or abs(solid.centre).max() > 90:
            continue
        others = near & (owners != index)
        corners = frame @ solid.corners
        longest_shadow = float(solid.corners[2].max() / max(key[2, 0], 0.2))
        margin = 1.1 * light.spread * min(longest_shadow, 8.0)
        low, high = corners.min(axis=1) - (margin, margin, FAR), np.add(corners.max(axis=1), (margin, margin, 0))
        tried = _within(seen_from_light, low, high, others)
        lit[tried[solid.distances(points.take(tried, axis=1), to_light.take(tried, axis=1)) < FAR]] = 0

        reach = min(3 * float(np.sort(np.linalg.norm(solid.axes, axis=0))[1]), 0.9)
        tried = _within(points, solid.corners.min(axis=1) - reach, solid.corners.max(axis=1) + reach, others)
        found = solid.distances(points.take(tried, axis=1), to_sky.take(tried, axis=1))
        open_sky[tried] = np.minimum(open_sky[tried], found / reach)
    return _even_out(lit, owner, solids, 0.04 * width * light.spread), _even_out(open_sky, owner, solids, 0)


def _even_out(seen: Array, owner: Array, solids: Sequence[Solid], radius: float) -> Array:
    """Average each block's directions. Behind the figure, blur further, or a broad source would cast 16 shadows."""
    seen = cv2.blur(cv2.blur(seen.reshape(owner.shape), (4, 4)), (2, 2), anchor=(0, 0))
    if radius > 5:
        behind = (~_figure_mask(solids, owner)).astype(np.float32)
        spread, weight = (cv2.GaussianBlur(each, (0, 0), radius) for each in (seen * behind, behind))
        seen = np.where(behind, spread / (weight + 1e-6), seen)
    return seen.ravel()


def _figure_mask(solids: Sequence[Solid], owner: Array) -> Array:
    mask: Array = np.array([*(solid.is_figure for solid in solids), False])[owner]
    return mask


def _within(points: Array, low: Array, high: Array, among: Array) -> Array:
    for values, least, most in zip(points, low.tolist(), high.tolist(), strict=True):
        among = among & (values > least) & (values < most)
    return np.flatnonzero(among)


def _sky(rays: Array, light: Light) -> Array:
    horizon, zenith = (linear(colour) for colour in light.sky)
    towards = np.clip(dot(rays, light.direction), 0, 1)
    sun = 0.45 * towards**60 + 0.8 * towards**900 + 9 * np.clip((towards - 0.9995) * 1e4, 0, 1)
    up = 1 - np.exp(-4.5 * np.maximum(rays[2], 0))
    sky: Array = horizon + up * (zenith - horizon) + sun * light.strength * linear(light.colour)
    return sky


def _defocus(picture: Array, radii: Array) -> Array:
    """Blur each pixel by its radius, without letting sharper things bleed into the blur behind them."""
    result, below = picture, 0.4
    for radius in (1.0, 2.0, 3.2, 5.0, 7.5, 11.0, 16.0):
        if radii.max() <= below:
            break
        span = np.arange(-math.ceil(radius), math.ceil(radius) + 1)
        disc = np.clip(radius + 0.5 - np.hypot(*np.meshgrid(span, span)), 0, 1).astype(np.float32)
        source = (radii > 0.7 * below).astype(np.float32)
        blurred: Array = cv2.filter2D(picture * source[..., None], -1, disc)
        blurred /= np.maximum(cv2.filter2D(source, -1, disc), 1e-3)[..., None]
        result = result + np.clip((radii - below) / (radius - below), 0, 1)[..., None] * (blurred - result)
        below = radius
    return result
