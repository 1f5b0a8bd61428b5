"""Clips with known paths for testing the estimator: a second renderer, and the damage that real clips carry.

This renderer shares nothing with the sample's. Its sets are rooms and fields of flat cards, and its actor is a richly
textured card that slides rigidly, which is the hardest kind to tell from parallax.
"""

from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from cinetechbench_hf.geometry.path import CameraPath
from cinetechbench_hf.media.video import write_video
from cinetechbench_hf.taxonomy import movement_steps

# Each movement's place in (tilt, pan, roll, x, y, z, log zoom), and its range in degrees, metres or log units.
MOVES = {
    "Fixed Shot": (0, 0, 0),
    "Pan Left Shot": (1, -8, -40),
    "Pan Right Shot": (1, 8, 40),
    "Tilt Up Shot": (0, 8, 25),
    "Tilt Down Shot": (0, -8, -25),
    "Rolling Clockwise Shot": (2, 15, 120),
    "Rolling Counterclockwise Shot": (2, -15, -120),
    "Trucking Left Shot": (3, -0.6, -2),
    "Trucking Right Shot": (3, 0.6, 2),
    "Crane Shot": (4, -0.6, -1.6),
    "Dolly In Shot": (5, 0.8, 2.5),
    "Dolly Out Shot": (5, -0.8, -2.5),
    "Zoom In Shot": (6, 0.2, 0.7),
    "Zoom Out Shot": (6, -0.2, -0.45),
}
COMBINED = (
    "Dolly In Shot with Pan Left Shot",
    "Trucking Right Shot with Pan Left Shot",
    "Dolly In Shot with Rolling Clockwise Shot",
    "Crane Shot with Tilt Down Shot",
    "Pan Right Shot with Zoom In Shot",
    "Pan Left Shot, then Dolly In Shot",
    "Trucking Left Shot, then Tilt Up Shot",
)
EXAMPLES = Path("/usr/share/doc/opencv-doc/examples/data")
PHOTOGRAPHS = (
    "aero1", "aero3", "aloeL", "apple", "baboon", "blox", "board", "building", "butterfly", "fruits", "home",
    "leuvenA", "licenseplate_motion", "messi5", "orange", "squirrel_cls", "starry_night", "stuff",
)  # fmt: skip


def texture(rng, side=512):
    """Clouds of several sizes under scattered boxes, at a random contrast."""
    noise = sum(cv2.resize(rng.normal(size=(n, n)), (side, side), interpolation=cv2.INTER_CUBIC) for n in (6, 24, 96))
    picture = 14 * noise
    for _ in range(rng.choice((0, 25, 120))):
        (x, y), (width, height) = rng.integers(0, side, 2), rng.integers(6, 70, 2)
        picture[y : y + height, x : x + width] += rng.normal(0, 35)
    return np.clip(rng.uniform(70, 170) + rng.uniform(0.35, 1.2) * picture, 0, 255).astype(np.uint8)


def photograph(rng, side=512):
    """One of the real photographs in Debian's opencv-doc, with their blank skies, blur and repeated patterns."""
    picture = cv2.imread(str(EXAMPLES / f"{rng.choice(PHOTOGRAPHS)}.jpg"), cv2.IMREAD_GRAYSCALE)
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)


def stage(movement, seed, *, frames=48, size=(640, 360), actor=0.0, amount=1.0, aspect=1.0, tele=1.0, paint=texture):
    """Give gray frames and their path.

    `actor` is the share of the frame that the sliding card fills, and `tele` multiplies the focal length.
    """
    rng = np.random.default_rng([seed, 77])
    width, height = size
    state = np.zeros((frames, 7))
    steps = movement_steps(movement)
    in_turn = "then" in movement
    for number, (_, label) in enumerate(steps):
        axis, least, most = MOVES[label]
        time = np.linspace(0, 1, frames)
        time = np.clip(time * len(steps) - number, 0, 1) if in_turn else time
        eased = time + rng.uniform(0, 1) * (time * time * (3 - 2 * time) - time)
        state[:, axis] += amount * rng.uniform(*sorted((least, most))) * eased
    rotations = Rotation.from_euler("YXZ", state[:, [1, 0, 2]], degrees=True).as_matrix()
    # A dolly goes where the camera points half way along it, or one that follows a pan would be half a truck.
    halfway = np.argmin(abs(abs(state[:, 3:6]).sum(axis=1) - abs(state[-1, 3:6]).sum() / 2))
    state[:, 3:6] = Rotation.from_euler("Y", state[halfway, 1], degrees=True).apply(state[:, 3:6])
    focal = tele * rng.uniform(0.7, 1.5) * width * np.exp(state[:, 6])
    walls, cards = build_set(rng, paint)
    coat, side = cv2.equalizeHist(paint(rng)), rng.choice((-1, 1))
    rise, distance = rng.uniform(-0.1, 0.1), rng.uniform(2.0, 3.0)
    pictures, poses = [], np.tile(np.eye(4), (frames, 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = rotations, state[:, 3:6]
    for index, (pose, length) in enumerate(zip(poses, focal, strict=True)):
        lens = np.array([[2 * length, 0, width - 0.5], [0, 2 * length * aspect, height - 0.5], [0, 0, 1]])
        canvas = np.full((2 * height, 2 * width), 190, np.uint8)
        inverse_depths = np.zeros(canvas.shape, np.float32) if index == 0 else None
        for card in walls + cards:
            draw_card(canvas, card, pose, lens, inverse_depths)
        if inverse_depths is not None:
            depth = 1 / np.median(inverse_depths[inverse_depths > 0])
        if actor:
            tall, wide = distance / length * 0.85 * height, distance / length * actor / 0.85 * width
            along = side * (index / (frames - 1) - 0.5) * distance / length * width * 0.7
            heading = Rotation.from_euler("YX", state[index, [1, 0]], degrees=True).as_matrix()
            corner = pose[:3, 3] + heading @ (along - wide / 2, rise * along - 0.42 * tall, distance)
            draw_card(canvas, (corner, heading[:, 0] * wide, heading[:, 1] * tall, coat, 1), pose, lens, None)
        pictures.append(cv2.resize(canvas, size, interpolation=cv2.INTER_AREA))
    poses[:, :3, 3] /= depth
    return pictures, CameraPath(poses, np.arange(frames) / 24, focal, "staged", in_scene_depths=True)


def dolly_zoom(seed, *, frames=36, size=(640, 360), paint=texture):
    """Give a dolly out that zooms in to keep a standing card's size, and its path. Play it backwards for the other."""
    rng = np.random.default_rng([seed, 80])
    width, height = size
    walls, cards = build_set(rng, paint)
    distances = np.linspace(2, rng.uniform(3, 4.5), frames)
    focal = rng.uniform(0.6, 0.9) * width * distances / 2
    wide, tall = 2 / focal[0] * np.array([rng.uniform(0.25, 0.5) * width, height])
    subject = (np.array([-wide / 2, -0.35 * tall, 2]), (wide, 0, 0), (0, tall, 0), cv2.equalizeHist(paint(rng)), 1)
    pictures, poses = [], np.tile(np.eye(4), (frames, 1, 1))
    poses[:, 2, 3] = 2 - distances
    for pose, length in zip(poses, focal, strict=True):
        lens = np.array([[2 * length, 0, width - 0.5], [0, 2 * length, height - 0.5], [0, 0, 1]])
        canvas = np.full((2 * height, 2 * width), 190, np.uint8)
        for card in [*walls, *cards, subject]:
            draw_card(canvas, card, pose, lens, None)
        pictures.append(cv2.resize(canvas, size, interpolation=cv2.INTER_AREA))
    return pictures, CameraPath(poses, np.arange(frames) / 24, focal, "staged")


def build_set(rng, paint):
    """Give walls and cards, each as a corner, two sides, a texture and its repeats."""
    indoors = rng.random() < 0.6
    half, far, top = (
        (rng.uniform(3.5, 7), rng.uniform(8, 16), -3) if indoors else (30, rng.uniform(12, 24), -rng.uniform(2, 12))
    )
    floor, x, y, z = 1.6, *np.eye(3)
    repeats = 2 if indoors else 5
    walls = [
        ((-half, floor, -6), 2 * half * x, (far + 6) * z, paint(rng), repeats),
        ((-half, top, far), 2 * half * x, (floor - top) * y, paint(rng), 1),
        ((-half, top, -6), (far + 6) * z, (floor - top) * y, paint(rng), 1),
        ((half, top, -6), (far + 6) * z, (floor - top) * y, paint(rng), 1),
    ]
    if indoors:
        walls.append(((-half, top, -6), 2 * half * x, (far + 6) * z, paint(rng), 1))
    cards = []
    for depth in sorted(rng.uniform(4.5, min(far - 1, 20), rng.integers(2, 8)), reverse=True):
        wide, tall, turn = rng.uniform(0.7, 2), rng.uniform(0.8, 3), rng.uniform(-0.5, 0.5)
        corner = (rng.uniform(-1, 0.7) * min(half, 0.7 * depth), floor - tall, depth)
        cards.append((corner, wide * (np.cos(turn) * x + np.sin(turn) * z), tall * y, paint(rng)[:200, :160], 1))
    return walls, cards


def draw_card(canvas, card, pose, lens, inverse_depths):
    corner, across, down, picture, repeats = card
    to_image = lens @ pose[:3, :3].T @ np.column_stack([across, down, corner - pose[:3, 3]])
    outline = [to_image @ point for point in ((0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1))]
    height, width = canvas.shape
    for plane in ((1, 0, 2), (-1, 0, width + 2), (0, 1, 2), (0, -1, height + 2)):  # clip to the view
        clipped = []
        for start, end in zip(outline, outline[1:] + outline[:1], strict=True):
            here, there = start @ plane, end @ plane
            clipped += [start] * int(here > 0)
            if here * there < 0:
                clipped.append(start + (end - start) * here / (here - there))
        outline = clipped
    if len(outline) < 3:
        return
    points = np.array([point[:2] / point[2] for point in outline])
    left, top = np.maximum(points.min(axis=0).astype(int), 0)
    right, bottom = np.minimum(points.max(axis=0).astype(int) + 2, (width, height))
    if right <= left or bottom <= top:
        return
    mask = np.zeros((bottom - top, right - left), np.uint8)
    cv2.fillConvexPoly(mask, np.round((points - (left, top)) * 16).astype(np.int32), 1, shift=4)
    to_card = np.linalg.inv(to_image) @ np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
    to_texture = np.diag([picture.shape[1] * repeats, picture.shape[0] * repeats, 1]) @ to_card
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    drawn = cv2.warpPerspective(picture, to_texture, mask.shape[::-1], flags=flags, borderMode=cv2.BORDER_REFLECT)
    np.copyto(canvas[top:bottom, left:right], drawn, where=mask > 0)
    if inverse_depths is not None:
        rows, columns = np.nonzero(mask)
        inverse_depths[rows + top, columns + left] = to_card[2] @ (columns, rows, np.ones_like(rows))


def damaged(frames, seed, *, bars=0.12, noise=4.0):
    """Add sensor noise, a letterbox, a watermark and, for part of the clip, a subtitle. Gives gray frames."""
    rng = np.random.default_rng([seed, 78])
    height, width = frames[0].shape[:2]
    bar, scale = round(bars * height), width / 640
    logo = (int(rng.choice((0.03, 0.74)) * width), int(rng.choice((0.22, 0.84, 0.96)) * height))
    spoken = range(*sorted(rng.integers(0, len(frames), 2)))
    for index, frame in enumerate(frames):
        gray = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if frame.ndim == 3 else frame
        gray = np.clip(gray + noise * rng.standard_normal(gray.shape, np.float32), 0, 255).astype(np.uint8)
        gray[:bar] = gray[height - bar :] = 0
        cv2.putText(gray, "FILMCLIPS HD", logo, cv2.FONT_HERSHEY_SIMPLEX, 0.65 * scale, 255, 2, cv2.LINE_AA)
        if index in spoken:
            place = (int(0.24 * width), int(0.78 * height))
            cv2.putText(gray, "We were never here, were we?", place, 0, 0.7 * scale, 255, 2, cv2.LINE_AA)
        yield gray


def film(path, frames, crf=23):
    write_video(path, frames, 24, crf=crf)
    return path
