"""The stills' figure and sets. The figure is 1.8 m tall and stands at the origin. The camera looks along +y."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from cinetechbench_hf.sample.raster import Array, facade, paving, pick, plain, planks, turn, weathered

from .raytracer import Paint, Solid, Vector, ball, block, linear, rod

HEIGHT = 1.8
# Heights of the landmarks that shot scales are cut at.
EYES, CHEST, WAIST, KNEES = 1.66, 1.28, 1.04, 0.5
IRON, WOOD = (44, 48, 54), (128, 88, 58)
LADYBIRD = (0.1, -0.9, 1.2)  # where the macro set's subject sits


@dataclass(frozen=True)
class Costume:
    skin: Vector
    hair: Vector
    eyes: Vector
    coat: Vector
    scarf: Vector
    trousers: Vector
    bob: bool


COSTUMES = (  # a man, and a woman with bobbed hair
    Costume((238, 188, 154), (92, 58, 36), (62, 118, 150), (206, 84, 52), (240, 226, 196), (58, 70, 100), bob=False),
    Costume((190, 134, 98), (48, 36, 36), (104, 68, 38), (34, 132, 140), (240, 186, 62), (82, 68, 72), bob=True),
)


def blend(under: Array, over: Vector, where: Array) -> Array:
    """Lay a screen colour over linear colours, as far as `where` lies between 0 and 1."""
    mixed: Array = under + np.clip(where, 0, 1) * (linear(over) - under)
    return mixed


def _face(skin: Vector) -> Paint:
    def paint(_: Array, local: Array, __: Array) -> Array:
        x, y, z = local
        front = y < 0
        cheeks = 0.22 * front * np.exp(-((abs(x) - 0.56) ** 2 + (z + 0.27) ** 2) / 0.04)
        smile = np.hypot(z + 0.55 - 0.9 * x**2, np.maximum(abs(x) - 0.27, 0))
        return blend(blend(linear(skin), (226, 104, 92), cheeks), (128, 48, 46), front * (0.032 - smile) * 90)

    return paint


def _eye(iris: Vector) -> Paint:
    def paint(_: Array, local: Array, __: Array) -> Array:
        off = np.hypot(local[0], 0.8 * local[2])
        fibres = 1 + 0.22 * np.sin(23 * np.arctan2(local[0], local[2])) * np.sin(9 * np.arctan2(local[0], local[2]))
        colour = blend(linear(iris) * fibres, (14, 12, 14), np.maximum((0.29 - off) * 40, (off - 0.46) * 9))
        colour = blend(colour, (250, 248, 244), (off - 0.57) * 40)
        return blend(colour, (255, 255, 255), (0.1 - np.hypot(local[0] - 0.2, local[2] - 0.25)) * 40)

    return paint


def _ribbed(colour: Vector, ribs: int, depth: float) -> Paint:
    def paint(_: Array, local: Array, __: Array) -> Array:
        around = np.arctan2(local[0], local[1] + 0.3 * local[2])
        ribbed: Array = linear(colour) * (1 + depth * np.sin(ribs * around) * np.cos(0.37 * ribs * around))
        return ribbed

    return paint


def actor(costume: Costume, turned: float = 0.0) -> list[Solid]:
    """Give the figure, turned by so many degrees from facing the camera."""
    skin, coat, dark = costume.skin, costume.coat, (52, 40, 36)
    hair, scarf = _ribbed(costume.hair, 46, 0.2), _ribbed(costume.scarf, 40, 0.08)
    parts = [
        ball((0, 0, 1.65), (0.108, 0.112, 0.135), _face(skin), gloss=0.04),
        ball((0, -0.11, 1.627), (0.017, 0.024, 0.021), skin, gloss=0.06),
        ball((0, 0.024, 1.687), (0.118, 0.118, 0.113), hair, gloss=0.05),
        ball((0, 0.045, 1.63), (0.1, 0.088, 0.09), hair),
        ball((0, 0, 0), (0.085, 0.05, 0.036), hair, gloss=0.05).moved(turn(1, 0.22), (0.014, -0.056, 1.755)),
        rod((0, 0.005, 1.44), (0, 0.005, 1.58), 0.047, skin),
        ball((0, 0, 1.478), (0.094, 0.094, 0.042), scarf),
        ball((0.058, -0.108, 1.35), (0.034, 0.02, 0.135), scarf),
        ball((0, 0, 1.37), (0.2, 0.118, 0.105), coat),
        rod((0, 0, 1.37), (0, 0, WAIST), 0.19, coat, taper=0.84, flat=0.62),
        rod((0, 0, 0.76), (0, 0, WAIST), 0.205, coat, taper=0.78, flat=0.64),
        rod((0, 0, WAIST - 0.022), (0, 0, WAIST + 0.022), 0.169, dark, flat=0.65),
        ball((0, -0.109, WAIST), (0.028, 0.008, 0.026), (226, 186, 92), gloss=0.6),
        *(
            ball((0, y, z), (0.013, 0.007, 0.013), dark, gloss=0.4)
            for y, z in ((-0.116, 1.31), (-0.11, 1.22), (-0.105, 1.13))
        ),
    ]
    if costume.bob:
        parts.append(ball((0, 0.042, 1.64), (0.143, 0.112, 0.142), hair, gloss=0.05))
    for side in (-1, 1):
        shoulder, elbow, wrist = (0.185 * side, 0, 1.375), (0.245 * side, 0.015, 1.12), (0.262 * side, -0.04, 0.9)
        knee = 0.095 * side, -0.012, KNEES
        parts += [
            ball((0, 0, 0), (0.022, 0.011, 0.0175), _eye(costume.eyes), gloss=0.5).moved(
                turn(2, 0.3 * side), (0.042 * side, -0.0985, EYES + 0.003)
            ),
            ball((0, 0, 0), (0.024, 0.011, 0.0185), dark).moved(
                turn(2, 0.3 * side), (0.0424 * side, -0.0968, EYES + 0.005)
            ),
            ball((0, 0, 0), (0.026, 0.007, 0.005), costume.hair).moved(
                turn(2, 0.38 * side) @ turn(1, 0.12 * side), (0.044 * side, -0.096, 1.698)
            ),
            ball((0.108 * side, 0, 1.64), (0.014, 0.019, 0.029), skin),
            ball(shoulder, 0.062, coat),
            rod(shoulder, elbow, 0.062, coat, taper=0.84),
            ball(elbow, 0.052, coat),
            rod(elbow, wrist, 0.052, coat, taper=0.86),
            ball((0.264 * side, -0.05, 0.85), (0.03, 0.042, 0.066), skin),
            rod((0.088 * side, 0, 0.85), knee, 0.086, costume.trousers, taper=0.78),
            ball(knee, 0.068, costume.trousers),
            rod(knee, (0.105 * side, 0.01, 0.07), 0.067, costume.trousers, taper=0.8),
            ball((0.11 * side, -0.04, 0.04), (0.06, 0.125, 0.058), dark, gloss=0.3),
        ]
    return [replace(part.moved(turn(2, np.radians(turned))), is_figure=True) for part in parts]


def _look_up(picture: Array, u: Array, v: Array, texels_per_pixel: Array) -> Array:
    """Sample a picture, which repeats beyond 0 to 1, at the resolution that each pixel needs."""
    levels = np.clip(np.log2(texels_per_pixel + 1e-6) + 0.5, 0, 6).astype(int)
    found = np.empty((3, len(u)), np.float32)
    for level in range(levels.max() + 1):
        chosen = np.flatnonzero(levels == level)
        if len(chosen):
            shape = len(chosen) // 1024 + 1, 1024  # remap takes no long rows
            x, y = (
                np.resize(t[chosen] % 1 * side - 0.5, shape)
                for t, side in zip((u, v), picture.shape[1::-1], strict=True)
            )
            texels = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            found[:, chosen] = (texels.reshape(-1, 3)[: len(chosen)].T / np.float32(255)) ** 2.2
        picture = cv2.pyrDown(picture)
    return found


def _ground(paint: Paint | Vector) -> Solid:
    return block((0, 0, -1), (900, 900, 1), paint)


def _paving(rng: Generator) -> Solid:
    stones = paving(rng, 1024)
    return _ground(lambda world, _, pixel: _look_up(stones, world[0] / 9 + 0.5, world[1] / 9 + 0.5, pixel * 114))


def _house(rng: Generator, width: float, height: float) -> list[Solid]:
    """A house that faces -y, with the middle of its front at the origin."""
    front = facade(rng, (width, height))

    def paint(_: Array, local: Array, pixel: Array) -> Array:
        along = np.where(abs(local[1]) > abs(local[0]), local[0], local[1])
        return _look_up(front, 0.4999 * along + 0.5, 0.5 - 0.4999 * local[2], pixel * 56)

    roof = block((0, 2, height), (1, 1, 1), pick(rng, ((168, 84, 60), (96, 92, 104))))
    ridge = np.diag([width / 2 + 0.05, 1.6, 0.9]) @ turn(0, math.pi / 4)
    return [block((0, 2, height / 2), (width / 2, 2, height / 2), paint), replace(roof, axes=ridge)]


def _lamp(x: float, y: float) -> list[Solid]:
    return [
        rod((x, y, 0), (x, y, 3.1), 0.07, IRON, taper=0.5),
        ball((x, y, 3.25), 0.19, (255, 240, 205), glow=3),
    ]


def _tree(rng: Generator, x: float, y: float, size: float = 1.0) -> list[Solid]:
    leaves = pick(rng, ((84, 138, 66), (112, 152, 64), (62, 120, 76)))
    crown = [((0, 0, 3.1), 1.05), ((0.65, -0.2, 2.5), 0.75), ((-0.7, 0.1, 2.6), 0.8)]
    return [
        rod((x, y, 0), (x, y, 2.4 * size), 0.15 * size, WOOD, taper=0.6),
        *(ball(np.add((x, y, 0), np.multiply(at, size)), radius * size, leaves) for at, radius in crown),
    ]


def _hills(rng: Generator) -> list[Solid]:
    return [
        ball(
            (x + rng.uniform(-20, 20), rng.uniform(190, 330), 0), rng.uniform((60, 40, 9), (110, 60, 30)), (92, 134, 96)
        )
        for x in range(-240, 241, 80)
    ]


def _street_side(rng: Generator, side: int) -> list[Solid]:
    solids, y = [], -9.0
    while y < 38:
        width, height = rng.uniform((4.6, 5.6), (6.6, 8.8))
        place = side * rng.uniform(6.0, 6.4), y + width / 2, 0
        solids += [part.moved(turn(2, -side * math.pi / 2), place) for part in _house(rng, width, height)]
        y += width
    for y in (2.5, 10.5, 18.5, 26.5):
        solids += _lamp(3.3 * side, y) + _tree(rng, 4.5 * side, y + 4.5, 0.9)
    return solids


def _street_end(rng: Generator) -> list[Solid]:
    return [part.moved(np.eye(3), (x, 42, 0)) for x in (-6.5, 0, 6.5) for part in _house(rng, 6.5, rng.uniform(6, 9))]


def street(rng: Generator) -> list[Solid]:
    planters = [
        part
        for x, y in ((-2.1, 1.3), (2.3, -0.9), (1.9, 4.4))
        for part in (
            rod((x, y, 0.42), (x, y, 0), 0.3, (182, 104, 72), taper=0.7),
            ball((x, y, 0.66), 0.36, (78, 132, 68)),
        )
    ]
    return [_paving(rng), *_street_side(rng, -1), *_street_side(rng, 1), *_street_end(rng), *planters]


def avenue(rng: Generator) -> list[Solid]:
    """A street whose two sides mirror each other."""
    half = [*_street_side(rng, 1), *(part.moved(np.eye(3), (3.25, 42, 0)) for part in _house(rng, 6.5, 8))]
    stones = paving(rng, 1024)
    ground = _ground(lambda world, _, pixel: _look_up(stones, abs(world[0]) / 9, world[1] / 9 + 0.5, pixel * 114))
    return [ground, *half, *(solid.moved(np.diag([-1.0, 1, 1])) for solid in half)]


def _grass(rng: Generator) -> Paint:
    turf = weathered(rng, plain(512, 512, (134, 168, 84)), 0.045)
    return lambda world, _, pixel: _look_up(turf, world[0] / 23 + 0.5, world[1] / 23 + 0.5, pixel * 22)


def meadow(rng: Generator) -> list[Solid]:
    spots = [(side * rng.uniform(0.16, 0.7) * y, y) for side in (-1, 1) for y in rng.uniform(34, 85, 5)]
    return [_ground(_grass(rng)), *_hills(rng), *(part for x, y in spots for part in _tree(rng, x, y, 1.2))]


def lane(rng: Generator) -> list[Solid]:
    """A lane that winds through a meadow, past the origin."""
    grass, way = _grass(rng), rng.choice((-1, 1))

    def middle(y: Array) -> Array:
        x: Array = way * (4.5 + 0.09 * y) * np.sin(7.5 * np.log(np.maximum(y + 24, 1) / 24))
        return x

    def paint(world: Array, local: Array, pixel: Array) -> Array:
        slope = (middle(world[1] + 0.1) - middle(world[1] - 0.1)) / 0.2
        off = abs(world[0] - middle(world[1])) / np.sqrt(1 + slope**2)
        verge = blend(grass(world, local, pixel), (150, 124, 84), (1.35 - off) / (pixel + 0.02))
        return blend(verge, (236, 214, 170), (1.15 - off) / (pixel + 0.02))

    spots = [(side * rng.uniform(11 + 0.1 * y, 14 + 0.3 * y), y) for side in (-1, 1) for y in rng.uniform(6, 70, 6)]
    return [_ground(paint), *_hills(rng), *(part for x, y in spots for part in _tree(rng, x, y))]


def shore(rng: Generator) -> list[Solid]:
    """Sand, surf, sea and a long rail, in level bands."""
    ripples = weathered(rng, plain(256, 256, (240, 240, 240)), 0.035)
    bands = (
        (5, (196, 168, 126)),
        (7.5, (250, 250, 246)),
        (9, (96, 190, 190)),
        (17, (226, 240, 240)),
        (19, (44, 146, 176)),
        (48, (16, 88, 146)),
    )

    def paint(world: Array, _: Array, pixel: Array) -> Array:
        colour = linear((232, 206, 160))
        for y, band in bands:
            colour = blend(colour, band, (world[1] - y) / (0.3 + pixel))
        shaded: Array = colour * _look_up(ripples, world[0] / 90 + 0.5, world[1] / 14, pixel * 18)
        return shaded

    return [block((0, 0, -1), (400, 170, 1), paint), block((0, 1.2, 0.06), (60, 0.5, 0.06), WOOD)]


def doorway(rng: Generator) -> list[Solid]:
    """The street, seen through a door from a dark hall."""
    half, dark = rng.uniform(0.55, 0.65), (62, 48, 44)
    wall = [block((side * (half + 3), -2.2, 2), (3, 0.12, 2), dark) for side in (-1, 1)]
    posts = [block((side * half, -2.25, 1.1), (0.06, 0.16, 0.8), WOOD) for side in (-1, 1)]
    beams = [block((0, -2.25, z), (half + 0.1, 0.18, 0.05), WOOD) for z in (0.3, 1.88)]
    rest = [block((0, -2.2, z), (half, 0.12, height), dark) for z, height in ((2.9, 1.0), (0.14, 0.14))]
    return [*street(rng), *wall, *posts, *beams, *rest]


def room(rng: Generator) -> list[Solid]:
    """A pale wall close behind the figure, to catch its shadow."""
    boards = weathered(rng, planks(rng, np.array((214, 186, 150)), 128, 1024), 0.03)
    wall = pick(rng, ((232, 226, 216), (222, 228, 230)))
    side = rng.choice((-1, 1))
    return [
        _ground(lambda world, _, pixel: _look_up(boards, world[0], 0.2 + (world[1] / 9 + 0.5) % 1 * 0.6, pixel * 128)),
        block((0, 1.1, 1.7), (7, 0.1, 1.7), wall),
        block((0, 1, 0.07), (7, 0.025, 0.07), (246, 244, 240)),
        block((0, 1, 0.92), (7, 0.02, 0.018), (246, 244, 240)),
        block((1.05 * side, 1, 1.6), (0.24, 0.02, 0.3), (200, 170, 124)),
        block((1.05 * side, 0.99, 1.6), (0.21, 0.02, 0.27), (240, 238, 230)),
        ball((1.05 * side, 0.97, 1.62), (0.12, 0.004, 0.12), (226, 160, 124)),
        rod((-1.35 * side, 0.6, 0.5), (-1.35 * side, 0.6, 0), 0.2, (226, 216, 204), taper=0.7),
        rod((-1.35 * side, 0.6, 0.5), (-1.35 * side, 0.6, 1.1), 0.018, WOOD),
        ball((-1.35 * side, 0.6, 1.25), 0.25, (124, 164, 112)),
    ]


def leaf(rng: Generator) -> list[Solid]:
    """A ladybird and dew on a leaf."""

    def veins(_: Array, local: Array, __: Array) -> Array:
        x, y = local[0], abs(local[1])
        cells = 1 + 0.1 * np.sin(170 * x + 4 * np.sin(60 * y)) * np.sin(110 * y + 3 * np.sin(90 * x))
        ribs = np.minimum(y, abs((x - 0.7 * y) * 6 % 1 - 0.5) / 3.5)
        return blend(linear((84, 156, 52)) * cells, (178, 212, 112), (0.022 - ribs) * 70)

    def shell(_: Array, local: Array, __: Array) -> Array:
        x, y = local[0], abs(local[1])
        spots = np.min(
            [np.hypot(x - a, y - b) for a, b in ((0.5, 0.42), (-0.05, 0.3), (-0.55, 0.45), (0, 0.84))], axis=0
        )
        return blend(linear((224, 40, 26)), (16, 12, 12), np.maximum(0.17 - spots, 0.018 - y) * 70)

    black = (22, 20, 22)
    parts = [  # in millimetres
        ball((0, 0, -1), (26, 13, 1), veins, gloss=0.05),
        ball((-0.6, 0, 1.5), (3.4, 2.9, 2.3), shell, gloss=1.2),
        ball((2.3, 0, 1.3), (1.2, 1.8, 1.3), black, gloss=1),
        ball((3.3, 0, 1.0), (0.7, 1.0, 0.75), black, gloss=1),
    ]
    for side in (-1, 1):
        parts += [
            ball((2.8, 1.1 * side, 1.8), 0.48, (244, 240, 226)),
            rod((3.7, 0.4 * side, 1.3), (5.0, 1.3 * side, 2.1), 0.07, black),
        ]
        parts += [rod((x, 2 * side, 1), (1.5 * x, 3.9 * side, -0.1), 0.16, black, taper=0.6) for x in (-1.8, 0.1, 1.7)]
    for x, y, radius in ((-7, -3, 1.1), (8.5, 3, 1.4), (6.5, -5, 0.6), (-5, 6, 0.9)):
        parts.append(ball((x, y, 0.1), (radius, radius, 0.8 * radius), (170, 218, 160), gloss=2.5))
    shrink = 0.001 * turn(2, rng.uniform(math.pi, 2 * math.pi))
    return [_ground((70, 120, 56)), *(part.moved(shrink, LADYBIRD) for part in parts)]


SETS = {build.__name__: build for build in (street, avenue, meadow, lane, shore, doorway, room, leaf)}
