"""Clips of any camera movement, with the exact path that they were drawn from.

A move is planned from its label, and filmed in a town square with houses all round, crates at many depths and a
walking figure.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from ..errors import InputError, shorten
from ..geometry.path import CameraPath
from ..taxonomy import movement_steps
from . import raster
from .raster import LEVEL_CAMERA, PAINT, Array, Face, Texture, box_faces, draw, draw_smooth, pick, shaded, turn

# Label: (what changes, which way, least and greatest size in metres, degrees or log focal length).
MOVES = {
    "Dolly In Shot": ("forward", 1, 1.5, 3.2),
    "Dolly Out Shot": ("forward", -1, 1.5, 3.2),
    "Tracking Shot": ("forward", 1, 2.2, 3.2),
    "Trucking Right Shot": ("right", 1, 1.3, 2.6),
    "Trucking Left Shot": ("right", -1, 1.3, 2.6),
    "Crane Shot": ("up", 0, 1.3, 2.4),
    "Pan Right Shot": ("pan", 1, 15, 42),
    "Pan Left Shot": ("pan", -1, 15, 42),
    "Tilt Up Shot": ("tilt", 1, 13, 28),
    "Tilt Down Shot": ("tilt", -1, 13, 28),
    "Rolling Clockwise Shot": ("roll", 1, 18, 75),
    "Rolling Counterclockwise Shot": ("roll", -1, 18, 75),
    "Zoom In Shot": ("zoom", 1, 0.3, 0.65),
    "Zoom Out Shot": ("zoom", -1, 0.3, 0.65),
}
GROUND = 17.0  # half the paving's side, in metres
GROUND_TEXELS = 2048
Painter = Callable[[Generator], Array]
MOST_FIGURE_SHARE = 1 / 3
Cast = Callable[[int], list[Face]]  # the figure's faces in a frame


@dataclass(frozen=True, eq=False)
class Take:
    """A camera's state in each frame, in the set's metres."""

    poses: Array  # N×4×4, camera-to-world
    headings: Array  # radians clockwise from north
    focal: Array  # in picture widths


def _spans(steps: list[tuple[str, str]]) -> list[tuple[str, int, int]]:
    """Give each label with its first phase and the phase after its last."""
    spans: list[tuple[str, int, int]] = []
    phase = 0
    for joiner, label in steps:
        if joiner.startswith("then"):
            phase += 1
        if joiner == "then adds":
            spans = [(name, first, end + (end == phase)) for name, first, end in spans]
        spans.append((label, phase, phase + 1))
    return spans


def plan_take(movement: str, seed: int, times: Array, *, amount: float = 1.0, pitch: float | None = None) -> Take:
    """Plan a move over `times`, which run from 0 to 1. `amount` scales the move and leaves its start alone."""
    steps = movement_steps(movement)
    if steps is None:
        raise InputError(
            f"{shorten(movement)!r} is not a camera movement. Use labels such as 'Pan Left Shot', "
            "joined by 'with', ', then' or ', then adds'."
        )
    rng = np.random.default_rng([seed, 0])
    spans = _spans(steps)
    phases = spans[-1][2]
    view, height, drawn_pitch, easing, lead = rng.uniform((44, 1.3, -10, 0, -1), (70, 1.7, 3, 1, 1))
    kinds = {MOVES[label][0] for label, _, _ in spans if label in MOVES}
    # Poses carry no gravity: a dolly with a crane differs from a tilted camera's dolly only by its steep, even slope.
    diagonal = {"forward", "up"} <= kinds
    if pitch is None:
        pitch = 0.0 if diagonal else drawn_pitch

    clock = np.concatenate([times, np.linspace(0, 1, 33)])  # the tail places the move, whatever the frames
    state = {kind: np.zeros(len(clock)) for kind in ("pan", "tilt", "roll", "zoom")}
    travels = []
    for label, first, end in spans:
        if label not in MOVES:
            continue
        kind, sign, least, most = MOVES[label]
        size = (sign or rng.choice((-1, 1))) * rng.uniform(least, most)
        if kind in ("forward", "right", "up") and len(kinds & {"forward", "right", "up"}) > 1:
            size = math.copysign(1.9 + 0.3 * lead, size) * (end - first) / max(phases - 1, 1) ** 0.5
        linear = np.clip((clock * phases - first) / (end - first), 0, 1)
        change = size * (linear + easing * (linear**2 * (3 - 2 * linear) - linear))
        if kind in state:
            state[kind] += change
        else:
            travels.append((kind, change, int(np.argmin(abs(linear[len(times) :] - 0.5))) + len(times)))

    whole = slice(len(times), None)
    pan, tilt, zoom = (state[kind][whole] for kind in ("pan", "tilt", "zoom"))
    headings = np.radians(amount * state["pan"] - (pan.min() + pan.max()) / 2)
    pitches = np.radians(pitch + amount * state["tilt"] - 0.6 * tilt.min() - 0.4 * tilt.max())
    offsets = np.zeros((len(clock), 3))
    for kind, change, middle in travels:
        axes = turn(2, -math.radians(state["pan"][middle] - (pan.min() + pan.max()) / 2))
        offsets += np.outer(change, axes[:, ("right", "forward", "up").index(kind)])
    low, high = offsets[whole].min(axis=0), offsets[whole].max(axis=0)
    start = np.array([-(low[0] + high[0]) / 2, -2.5 - high[1], height - low[2]])
    start[1] = max(start[1], -7.5 - low[1])

    poses = np.tile(np.eye(4), (len(times), 1, 1))
    poses[:, :3, 3] = start + amount * offsets[: len(times)]
    for pose, heading, up, roll in zip(poses, headings, pitches, np.radians(amount * state["roll"]), strict=False):
        pose[:3, :3] = turn(2, -heading) @ LEVEL_CAMERA @ turn(0, up) @ turn(2, roll)
    focal = np.exp(amount * state["zoom"] - zoom.min()) / (2 * math.tan(math.radians(view) / 2))
    return Take(poses, headings[: len(times)], focal[: len(times)])


def build_square(rng: Generator, keep_clear: Array) -> list[Face]:
    """Lay out a square, nearest things first, with nothing standing near the ground points `keep_clear`."""
    bearing = rng.uniform(0, 2 * math.pi)
    sun = np.array([0.6 * math.cos(bearing), 0.6 * math.sin(bearing), 0.8])
    crates = _crates(rng, keep_clear)
    faces = []
    for centre, axes in crates:
        colour, (x, y, z) = pick(rng, (*PAINT, (176, 132, 84))), 2 * np.linalg.norm(axes, axis=1)
        sides = [partial(raster.crate_side, colour=colour, metres=side) for side in (*2 * [(x, z), (y, z)], (x, y))]
        faces += _lit_box(rng, centre, axes, sides, sun)
    faces += _houses(rng, sun)
    ground = raster.paving(rng, GROUND_TEXELS)
    for centre, axes in crates:
        _cast_shadow(ground, centre, axes, sun)
    east, north = np.array([2.0, 0, 0]), np.array([0, 2.0, 0])
    faces.append(Face(np.array([-GROUND, GROUND, 0]), GROUND * east, -GROUND * north, Texture(ground)))
    faces.append(Face(np.array([-900, -900, 300.0]), 900 * east, 900 * north, Texture(raster.clouds(rng, 256))))
    return faces


def _lit_box(rng: Generator, centre: Array, axes: Array, sides: Sequence[Painter], sun: Array) -> list[Face]:
    def paint(painter: Painter, light: float, seed: int) -> Array:
        return shaded(painter(np.random.default_rng(seed)), light)

    x, y, z = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    light = 0.86 + 0.26 * np.array([-y, x, y, -x, z]) @ sun
    jobs = zip(sides, light, rng.integers(2**32, size=5), strict=False)
    return box_faces(centre, axes, [Texture(partial(paint, *job)) for job in jobs])


def _crates(rng: Generator, keep_clear: Array) -> list[tuple[Array, Array]]:
    crates: list[tuple[Array, Array]] = []
    wanted = rng.integers(20, 30)
    for _ in range(400):
        spot = rng.uniform((-8.5, -7), 8.5)
        room = np.linalg.norm(keep_clear - spot, axis=1).min()
        if room < 1.9 or any(np.linalg.norm(centre[:2] - spot) < 1.6 for centre, _ in crates):
            continue
        pillar = room > 2.6 and rng.random() < 0.35
        half = rng.uniform((0.16, 0.16, 1.2), (0.3, 0.3, 2.2)) if pillar else rng.uniform(0.28, (0.6, 0.6, 0.65))
        crates.append((np.array([*spot, half[2]]), half[:, None] * turn(2, rng.uniform(0, math.pi))))
        if len(crates) == wanted:
            break
    return sorted(crates, key=lambda crate: float(np.linalg.norm(crate[0][:2] - keep_clear[0])))


def _houses(rng: Generator, sun: Array) -> list[Face]:
    faces = []
    skew = rng.uniform(-0.7, 0.7)
    for quarter in range(4):
        facing = turn(2, skew + quarter * math.pi / 2)
        left = -13.5
        while left < 12:
            width, height, front = rng.uniform((3.6, 6.0, 10.0), (6.0, 12.0, 12.2))
            wall = partial(raster.facade, metres=(width, height))
            flank = partial(raster.facade, metres=(3.0, height), scale=32)
            centre = facing @ (left + width / 2, front + 1.5, height / 2)
            axes = np.array([width / 2, 1.5, height / 2])[:, None] * facing.T
            faces += _lit_box(rng, centre, axes, [wall, flank, wall, flank], sun)
            left += width
    return faces


def _cast_shadow(ground: Array, centre: Array, axes: Array, sun: Array) -> None:
    corners = centre + np.array([(x, y, z) for x in (-1.1, 1.1) for y in (-1.1, 1.1) for z in (-1, 1)]) @ axes
    fallen = corners[:, :2] - corners[:, 2:] * sun[:2] / sun[2]
    hull = cv2.convexHull(((fallen * (1, -1) + GROUND) * GROUND_TEXELS / (2 * GROUND)).astype(np.int32))
    left, top, width, height = cv2.boundingRect(hull)
    patch = ground[top - 8 : top + height + 8, left - 8 : left + width + 8]
    light = np.full(patch.shape, 255, np.uint8)
    cv2.fillConvexPoly(light, hull - (left - 8, top - 8), (160, 165, 182))
    patch[:] = cv2.multiply(patch, cv2.blur(light, (5, 5)), scale=1 / 255)


class Walker:
    """A jointed figure of boxes, 1.8 m tall, in a patchwork coat."""

    def __init__(self, rng: Generator) -> None:
        skin = pick(rng, ((236, 190, 158), (198, 144, 106), (142, 98, 72)))
        hair = pick(rng, ((50, 36, 28), (110, 64, 34)))
        coat = pick(rng, ((196, 58, 48), (226, 160, 40), (40, 122, 170)))
        trousers = pick(rng, ((58, 66, 96), (74, 70, 66)))
        light = (1.0, 0.82, 0.92, 0.76, 1.1, 0.6)

        def sides(pictures: list[Array]) -> list[Texture]:
            return [Texture(shaded(*pair)) for pair in zip(pictures, light, strict=True)]

        self._head = sides(raster.head(skin, hair))
        self._skin = sides(6 * [raster.plain(4, 4, skin)])
        self._coat = sides([raster.cloth(rng, coat, 0.45) for _ in light])
        self._trousers = sides(6 * [raster.cloth(rng, trousers, 0.3)])

    def faces(self, spot: Array, heading: float, walked: float, scale: float = 1.0) -> list[Face]:
        """Stand at a ground point, facing `heading` clockwise from north, mid-stride after `walked` metres."""
        body = scale * turn(2, math.pi - heading)
        swing = 0.45 * math.sin(4.4 * walked / scale)
        # Each part hangs from a joint: (joint, angle, drop to its centre, half-edges, textures).
        parts = [
            ((0.0, 0, 1.8), 0.0, 0.14, (0.12, 0.12, 0.14), self._head),
            ((0.0, 0, 1.52), 0.0, 0.02, (0.05, 0.05, 0.02), self._skin),
            ((0.0, 0, 1.48), 0.0, 0.33, (0.22, 0.15, 0.33), self._coat),
        ]
        for side in (-1, 1):
            parts += [
                ((0.29 * side, 0, 1.44), side * swing, 0.26, (0.065, 0.075, 0.29), self._coat),
                ((0.29 * side, 0, 1.44), side * swing, 0.61, (0.045, 0.055, 0.06), self._skin),
                ((0.11 * side, 0, 0.86), -side * swing, 0.43, (0.09, 0.1, 0.43), self._trousers),
            ]
        faces = []
        for joint, angle, drop, half, sides in parts:
            limb = body @ turn(0, angle)
            centre = (*spot, 0) + body @ joint - drop * limb[:, 2]
            faces += box_faces(centre, np.array(half)[:, None] * limb.T, sides)
        return faces


def render_clip(
    movement: str,
    seed: int,
    *,
    frames: int = 48,
    size: tuple[int, int] = (640, 360),
    moving_figure: bool | float = False,
    fps: float = 24.0,
    amount: float = 1.0,
    pitch: float | None = None,
) -> tuple[list[Array], CameraPath]:
    """Render a single or combined movement, and give its RGB frames and its path.

    The seed decides the set, the lens, and the size and easing of the move. The path starts at the identity and is in
    units of the first frame's median depth. Pixels are square, and the principal point is the picture's centre.

    size: width and height.
    moving_figure: the greatest share of the frame, up to a third, that a figure crossing it fills; True leaves the
        share to the seed. Otherwise the figure stands still. In a Tracking Shot it always walks ahead of the camera.
    amount: multiplies the move and keeps the first frame: 0 freezes the camera, and -1 reverses it.
    pitch: degrees by which the camera looks up; by default the seed picks one between -10 and 3.
    """
    if frames < 2 or min(size) < 16:
        raise InputError(f"A clip needs at least 2 frames of 16×16 pixels, not {frames} of {size[0]}×{size[1]}.")
    if moving_figure is not True and not 0 <= moving_figure <= MOST_FIGURE_SHARE + 0.01:
        raise InputError(f"moving_figure is True, False or a share of the frame up to 1/3, not {moving_figure}.")

    def plan(times: Array, amount: float) -> Take:
        return plan_take(movement, seed, times, amount=amount, pitch=pitch)

    times = np.linspace(0, 1, frames)
    take, outline = plan(times, amount), plan(np.linspace(0, 1, 9), 1.0)
    rng = np.random.default_rng([seed, 1])
    walker = Walker(rng)
    track = outline.poses[:, :2, 3]
    if any(label == "Tracking Shot" for _, label in movement_steps(movement) or ()):
        cast, keep_clear = _lead(walker, plan(times, 1.0))
    elif moving_figure:
        share = rng.uniform(0.04, MOST_FIGURE_SHARE) if moving_figure is True else moving_figure
        cast, keep_clear = _cross(walker, take, share, size, rng)
    else:
        cast, keep_clear = _stand(walker, outline, rng)
    square = build_square(np.random.default_rng([seed, 2]), np.concatenate([track, 2 * track[0] - track, keep_clear]))

    focal = take.focal * size[0]
    pictures = [draw_smooth(cast(index) + square, take.poses[index], focal[index], size) for index in range(frames)]
    _, inverse_depth = draw(square, take.poses[0], focal[0], size)
    poses = np.linalg.inv(take.poses[0]) @ take.poses
    poses[:, :3, 3] *= np.median(inverse_depth[inverse_depth > 0.01])  # the sky has no depth
    poses[abs(poses) < 1e-12] = 0
    return pictures, CameraPath(poses, np.arange(frames) / fps, focal, "rendered", in_scene_depths=True)


def _axes(heading: float) -> tuple[Array, Array]:
    """Give the ground's forward and right for a heading."""
    return np.array([math.sin(heading), math.cos(heading)]), np.array([math.cos(heading), -math.sin(heading)])


def _stand(walker: Walker, take: Take, rng: Generator) -> tuple[Cast, Array]:
    track = take.poses[:, :2, 3]
    spot = np.array([rng.uniform(-0.7, 0.7), track[:, 1].max() + rng.uniform(4.2, 5.4)])
    faces = walker.faces(spot, math.pi + rng.uniform(-0.5, 0.5), 0.0)
    return lambda _: faces, np.linspace(track.mean(axis=0), spot, 5)


def _lead(walker: Walker, take: Take) -> tuple[Cast, Array]:
    heading = float(np.median(take.headings))
    spots = take.poses[:, :2, 3] + 4.2 * take.focal[0] * _axes(heading)[0]
    walked = np.linalg.norm(spots - spots[0], axis=1)
    return lambda index: walker.faces(spots[index], heading, walked[index]), spots[[0, len(spots) // 2, -1]]


def _cross(walker: Walker, take: Take, share: float, size: tuple[int, int], rng: Generator) -> tuple[Cast, Array]:
    """Walk across the view, at the distance at which the figure fills `share` of the frame at most."""
    count = len(take.poses)
    heading, side, reach = float(np.median(take.headings)), rng.choice((-1, 1)), rng.uniform(0.25, 0.45)
    forward, right = _axes(heading)
    # A figure that is to fill much of the frame must have its chest, not its head, before the lens.
    scale = max(float(take.poses[:, 2, 3].mean()) / 1.2, 1.0) if share > 0.1 else 1.0
    across = side * reach * np.linspace(-1, 1, count) / take.focal.mean()

    def spots(distance: float) -> Array:
        places: Array = take.poses[:, :2, 3] + distance * (forward + np.outer(across, right))
        return places

    def cast(distance: float) -> Cast:
        places = spots(distance)
        walked = np.linalg.norm(places - places[0], axis=1)
        return lambda index: walker.faces(places[index], heading + side * 2.2, walked[index], scale)

    small = 96, max(round(96 * size[1] / size[0]), 1)
    probes = np.linspace(0, count - 1, 7).round().astype(int).tolist()
    near, far = 0.55 * scale, 11.0
    for _ in range(7):
        distance = math.sqrt(near * far)
        trial = cast(distance)
        filled = max(np.mean(draw(trial(i), take.poses[i], take.focal[i] * small[0], small)[1] > 0) for i in probes)
        near, far = (distance, far) if filled > share else (near, distance)
    return cast(far), spots(far)[probes]
