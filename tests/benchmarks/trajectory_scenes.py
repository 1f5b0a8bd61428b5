"""Short clips with known cameras, for fitting the estimator's weights.

A clip shows a rendered set, or a real still or fixed shot draped over a relief. Real people, drifting water and titles
are laid over it, and it is spoiled as lenses, video generators and codecs spoil a picture.
"""

from functools import cache
from itertools import islice

import av
import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from cinetechbench_hf.geometry.path import CameraPath
from cinetechbench_hf.media.video import read_frames
from tests.benchmarks.trajectory_clips import DATA, films, fixed_shots, is_set_aside, labelled
from tests.camera.staged import EXAMPLES, PHOTOGRAPHS, build_set, damaged, draw_card, texture

SIZES = ((256, 256), (320, 320), (384, 384), (400, 224), (480, 270), (480, 270), (512, 320), (640, 272), (640, 360))
TILT, PAN, ROLL, TRUCK, CRANE, DOLLY, ZOOM = range(7)
LARGEST = np.array([22, 36, 60, 0.35, 0.25, 0.45, 0.6])  # degrees, scene depths, and a log
SET_DEPTH = 7.0  # metres, roughly
KINDS = {"fixed": 0.11, "single": 0.45, "together": 0.19, "in turn": 0.08, "arc": 0.09, "dolly zoom": 0.08}
GRID_STEP = 8  # pixels between the points at which a warp is worked out


def _gray(video, count):
    return [frame.pixels for frame in islice(read_frames(video, max_side=960, gray=True), count)]


@cache
def _stills():
    files = [*sorted((DATA / "stills").glob("*.jpg")), *(EXAMPLES / f"{name}.jpg" for name in PHOTOGRAPHS)]
    frames = [_gray(video, 1)[0] for video in [*labelled(), *films()] if not is_set_aside(video)]
    return [*(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in files), *frames]


@cache
def _shots():
    videos = [video for video in fixed_shots() if not is_set_aside(video)]
    return [_gray(video, 100) for video in [*videos, *DATA.glob("fixed_camera/seated.mp4"), EXAMPLES / "vtest.avi"]]


def _pick(rng, choices):
    return choices[rng.integers(len(choices))]


def _log_uniform(rng, low, high):
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def _wander(rng, count, shape, knots=4):
    """Give a smooth random course that starts at zero."""
    points = np.cumsum(rng.normal(size=(knots, int(np.prod(shape)))), axis=0) / knots**0.5
    course = cv2.resize(points, (points.shape[1], count), interpolation=cv2.INTER_CUBIC)
    return (course - course[0]).reshape(count, *shape)


def _excerpt(rng, count):
    shot = _pick(rng, _shots())
    length = rng.integers(min(count, len(shot)), len(shot) + 1)
    first = rng.integers(len(shot) - length + 1)
    return [shot[index] for index in np.linspace(first, first + length - 1, count).round().astype(int)]


def _plan(rng, kind, count, focal, subject_depth):
    """Give the seven channels in each frame."""
    time, state = np.linspace(0, 1, count), np.zeros((count, 7))
    channels = rng.choice(7, 3, replace=False, p=(0.13, 0.19, 0.08, 0.15, 0.08, 0.21, 0.16))
    used = {"single": 1, "together": rng.choice((2, 2, 3)), "in turn": 2}.get(kind, 0)
    if kind == "live":  # a real fixed shot as it is, under a camera that does not travel
        channels, used = rng.permutation([TILT, PAN, ROLL, ZOOM, ZOOM]), rng.choice((0, 1, 1, 1, 2))
    if kind in ("arc", "dolly zoom"):
        channels, used = [DOLLY if kind == "dolly zoom" else rng.choice((TRUCK, TRUCK, TRUCK, CRANE))], 1
    if kind == "brief":  # a turn has most of the keyframes, so the other move must be told from a few
        channels, used = rng.permutation([rng.choice((PAN, PAN, TILT, ROLL)), rng.choice((DOLLY, ZOOM))]), 2
    amount = _log_uniform(rng, 0.6 if kind == "brief" else 0.22, 1)
    for number, channel in enumerate(channels[:used]):
        part = np.clip(2 * time - number, 0, 1) if kind in ("in turn", "brief") else time
        eased = part + rng.uniform() * (part**2 * (3 - 2 * part) - part)
        state[:, channel] = rng.choice((-1, 1)) * amount * rng.uniform(0.6, 1) * LARGEST[channel] * eased
    if kind == "brief":
        state[:, DOLLY:] *= rng.uniform(0.4, 0.9)
    if kind == "walk":  # forwards or backwards along a curve, looking about
        state[:, :ZOOM] = amount * _wander(rng, count, (6,), rng.integers(2, 6)) * (3, 9, 0.7, 0.1, 0.03, 0.05)
        state[:, DOLLY] += rng.choice((-1, 1, 1)) * amount * LARGEST[DOLLY] * time
    state[:, :ROLL] /= max(focal, 1)
    if kind == "arc":
        held = rng.uniform(0.6, 1.1) / rng.uniform(subject_depth, 1)
        state[:, [PAN, TILT]] = np.degrees(np.arctan(held * state[:, [TRUCK, CRANE]])) * (-1, 1)
    if kind == "dolly zoom":
        state[:, DOLLY] *= subject_depth * 1.5
        state[:, ZOOM] = rng.uniform(0.75, 1.2) * np.log(1 - state[:, DOLLY] / subject_depth)
    if rng.random() < 0.3:  # held by hand
        state[:, :ZOOM] += _wander(rng, count, (6,), 8) * rng.uniform(0.1, 1) * (0.7, 0.7, 0.5, 0, 0, 0) / focal
        state[:, TRUCK:ZOOM] += _wander(rng, count, (3,), 8) * 0.04 * abs(state[:, TRUCK:ZOOM]).max()
    if rng.random() < 0.08:
        state[:, :TRUCK] += rng.normal(size=(count, 3)) * rng.uniform(0.1, 0.5) / focal
    return state - state[0]


def _poses(state, pitch):
    poses = np.tile(np.eye(4), (len(state), 1, 1))
    poses[:, :3, :3] = Rotation.from_euler("YXZ", state[:, [PAN, TILT, ROLL]] + (0, pitch, 0), degrees=True).as_matrix()
    steps = np.diff(state[:, TRUCK:ZOOM], axis=0, prepend=0)
    heading = np.average(state[:, PAN], weights=abs(steps).sum(axis=1) + 1e-9)
    poses[:, :3, 3] = Rotation.from_euler("Y", heading, degrees=True).apply(state[:, TRUCK:ZOOM])
    return poses


def _lens(focal, size):
    return np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]])


def _rendered(rng, poses, focals, size):
    """Give the frames of a set of cards, and its median depth."""

    def paint(rng):
        return texture(rng, 320) if is_drawn else cv2.resize(_pick(rng, _stills()), (384, 384), interpolation=3)

    is_drawn = rng.random() < 0.3
    walls, cards = build_set(rng, paint)
    large, frames = (size[0] * 3 // 2, size[1] * 3 // 2), []
    inverse_depths = np.zeros(large[::-1], np.float32)
    for pose, focal in zip(poses, focals, strict=True):
        canvas, placed = np.full(large[::-1], 190, np.uint8), pose.copy()
        placed[:3, 3] *= SET_DEPTH
        for card in walls + cards:
            draw_card(canvas, card, placed, _lens(1.5 * focal, large), None if frames else inverse_depths)
        frames.append(cv2.resize(cv2.GaussianBlur(canvas, (3, 3), 0.7), size))
    return frames, 1 / np.median(inverse_depths[inverse_depths > 0]) / SET_DEPTH


def _relief(rng):
    """Give inverse depths over a picture: a ground or a corridor, with bumps, and a median of 1."""
    down, across = np.mgrid[-1:1:48j, -1:1:48j]
    ground = np.maximum(down - rng.uniform(-1.2, 0.4), 0) * rng.uniform(0, 2)
    walls = abs(across - rng.uniform(-1, 1)) * rng.uniform(0, 1.2) * (rng.random() < 0.5)
    bumps = cv2.resize(rng.normal(size=(5, 6)), (48, 48), interpolation=cv2.INTER_CUBIC)
    relief = (np.maximum(ground, walls) + _log_uniform(rng, 0.15, 1.5)) * np.exp(rng.uniform(0.05, 0.3) * bumps)
    return np.minimum(relief / np.median(relief), 2.2).astype(np.float32)


def _draped(rng, sources, poses, focals, size):
    """Film real pictures again. The middle frame's camera sees them head on, draped over a relief."""
    height, width = sources[0].shape
    middle, relief = len(poses) // 2, _relief(rng)
    scale = min(width / size[0], height / size[1]) * rng.uniform(0.5, 0.85)
    lens = _lens(focals.min() * scale, (width, height))
    rays, frames = _grid(size), []
    for source, pose, focal in zip(sources, np.linalg.inv(poses[middle]) @ poses, focals, strict=True):
        directions = np.dstack([rays / focal, np.ones(rays.shape[:2])]) @ pose[:3, :3].T
        slopes, centre = directions[..., :2] / np.maximum(directions[..., 2:], 0.1), pose[:3, 3]
        inverse_depth = np.ones((*slopes.shape[:2], 1))
        for _ in range(12 if centre.any() else 1):
            places = (slopes + inverse_depth * (centre[:2] - centre[2] * slopes)) * lens[0, 0] + lens[:2, 2]
            cells = (places / (width, height) * len(relief)).astype(np.float32)
            found = cv2.remap(relief, cells, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            inverse_depth += 0.7 * (found[..., None] - inverse_depth)
        frames.append(_remapped(cv2.GaussianBlur(source, (0, 0), 0.4 * scale), places, size))
    return frames


def _grid(size):
    """Give a coarse grid, in pixels from the centre, that reaches one step past the picture."""
    axes = [(np.arange(side // GRID_STEP + 3) - 0.5) * GRID_STEP - side / 2 for side in size]
    return np.dstack(np.meshgrid(*axes))


def _remapped(picture, places, size):
    dense = cv2.resize(places.astype(np.float32), None, fx=GRID_STEP, fy=GRID_STEP)
    dense = dense[GRID_STEP : GRID_STEP + size[1], GRID_STEP : GRID_STEP + size[0]]
    return cv2.remap(picture, dense, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _add_person(rng, frames, movers, poses, focals, depth, manner):
    """Lay a cut-out over the frames. It stands in the scene, walks through it, or goes along with the camera."""
    count, (height, width) = len(frames), frames[0].shape
    looks = _excerpt(rng, count) if rng.random() < 0.4 else [_pick(rng, _stills())] * count
    if rng.random() < 0.2:
        looks = [cv2.equalizeHist(texture(rng, 400))] * count
    outline = np.zeros((256, 160), np.uint8)
    if rng.random() < 0.3:
        outline[:] = 255
    cv2.ellipse(outline, (80, 48), (36, 46), 0, 0, 360, 255, -1)
    cv2.ellipse(outline, (80, 220), (78, 135), 0, 0, 360, 255, -1)
    tall = rng.uniform(0.5, 1.1) * height * depth / focals[0]
    wide = tall * rng.uniform(0.35, 0.9)
    view = width * depth / focals[0]
    start = np.array([rng.normal(0, 0.12) * view, rng.uniform(0, 0.2) * tall, depth])
    walk = np.zeros((count, 3))
    if manner == "walks":
        stride = (rng.uniform(-0.8, 0.8) * view, 0, rng.normal(0, 0.25) * depth * (rng.random() < 0.5))
        walk = np.linspace(-0.5, 0.5, count)[:, None] * stride
    sway = _wander(rng, count, (4,)) * _log_uniform(rng, 0.001, 0.012 if manner == "stands" else 0.04)
    limbs = _wander(rng, count, (4, 3, 2), 6) * _log_uniform(rng, 0.1, 2 if manner == "stands" else 7)
    is_carried = manner == "follows" or (manner == "walks" and rng.random() < 0.5)
    pixels = np.dstack(np.meshgrid(np.arange(160.0), np.arange(256.0)))
    for index, (pose, focal) in enumerate(zip(poses, focals, strict=True)):
        place = start + walk[index] + sway[index, :3] * depth
        axes = Rotation.from_euler("Z", 3 * sway[index, 3]).as_matrix()[:, :2] * (wide / 160, tall / 256)
        card = np.column_stack([axes, place - axes @ (80, 128)])
        if not is_carried:
            card = pose[:3, :3].T @ (poses[0, :3, :3] @ card - np.outer(pose[:3, 3], (0, 0, 1)))
        if card[2, 2] < 0.15 * depth:
            continue
        look = looks[index][:, looks[index].shape[1] // 4 : -looks[index].shape[1] // 4]
        bent = (pixels + cv2.resize(limbs[index], (160, 256), interpolation=cv2.INTER_CUBIC)).astype(np.float32)
        look = cv2.remap(cv2.resize(look, (160, 256), interpolation=cv2.INTER_AREA), bent, None, cv2.INTER_LINEAR)
        to_picture = _lens(focal, (width, height)) @ card
        drawn, cover = (cv2.warpPerspective(each, to_picture, (width, height)) for each in (look, outline))
        np.copyto(frames[index], drawn, where=cover > 200)
        if manner != "stands":
            movers[index] |= cover > 200


def _add_drift(rng, frames, movers):
    """Let the top or the bottom of the picture flow, as clouds and water do."""
    height, width = frames[0].shape
    reach = int(rng.uniform(0.25, 0.55) * height)
    rows = slice(0, reach) if rng.random() < 0.4 else slice(height - reach, height)
    speed = rng.normal(0, 0.04 * width, 2) * (1, 0.3) / len(frames)
    for index, frame in enumerate(frames):
        shift = np.column_stack([np.eye(2), index * speed])
        frame[rows] = cv2.warpAffine(frame, shift, (width, height), borderMode=cv2.BORDER_REFLECT)[rows]
        movers[index, rows] = True


def _add_credits(rng, frames, movers):
    """Roll lines of text over the frames, or over a blank ground."""
    height, width = frames[0].shape
    speed, spacing, scale = rng.uniform(0.003, 0.015) * height, rng.integers(18, 50), rng.uniform(0.4, 0.9)
    page = np.zeros((2 * height, width), np.uint8)
    for row in range(spacing, len(page), spacing):
        line = "".join(rng.choice(list("ABCDEGHKMRSTaeeiilnnoorstu    "), rng.integers(8, 34)))
        length = cv2.getTextSize(line, 0, scale, 1)[0][0]
        cv2.putText(page, line, ((width - length) // 2, row), 0, scale, 255, 1 + (scale > 0.7), cv2.LINE_AA)
    ground = rng.choice((0, 0, 16, 40, 235, -1, -1))
    for index, frame in enumerate(frames):
        ink = cv2.warpAffine(page, np.array([[1, 0, 0], [0, 1, -index * speed]]), (width, height)) / 255
        frame[:] = (1 - ink) * (frame if ground < 0 else ground) + ink * (0 if ground > 128 else 240)
        movers[index] |= cv2.dilate(ink, np.ones((7, 7))) > 0.2 if ground < 0 else True


def _spoiled(rng, frames, seed):
    """Give the frames as a lens, a generator and a sensor might, and how far their points swim, in pixels."""
    count, size = len(frames), frames[0].shape[::-1]
    grid, side = _grid(size), max(size)
    swim = _log_uniform(rng, 0.0005, 0.008) * side * (rng.random() < 0.4)
    ripples = _wander(rng, count, (*rng.integers(4, 12, 2), 2), rng.integers(3, 10)) * swim
    bend = rng.normal(0, 0.05) * (rng.random() < 0.25)
    jitter = rng.normal(0, rng.uniform(0.002, 0.007) * side, (count, 2)) * (rng.random() < 0.06)
    if swim or bend or jitter.any():
        straight = grid * (1 + bend * (grid**2).sum(axis=2, keepdims=True) / side**2) + (np.array(size) - 1) / 2
        ripples = [cv2.resize(each, grid.shape[1::-1], interpolation=cv2.INTER_CUBIC) for each in ripples]
        frames = [_remapped(frames[n], straight + ripples[n] + jitter[n], size) for n in range(count)]
    if rng.random() < 0.15:  # at night
        black = np.quantile(frames[0], rng.uniform(0.1, 0.75))
        frames = [cv2.convertScaleAbs(cv2.subtract(frame, float(black)), alpha=0.8) for frame in frames]
    if rng.random() < 0.25:
        frames = list(damaged(frames, seed, bars=rng.choice((0, 0.12)), noise=rng.uniform(0, 5)))
    return frames, swim + abs(jitter).max() + abs(bend) * side / 20


def scene(seed, kind=None):
    """Give a clip's frames, its true path, the pixels of things that move, and how far the scenery may stray."""
    rng = np.random.default_rng([seed, 81])
    size, count = _pick(rng, SIZES), int(rng.choice((12, 16, 16, 20, 24, 32)))
    drawn, subject_depth = rng.choice(list(KINDS), p=list(KINDS.values())), rng.uniform(0.25, 0.6)
    kind = kind or drawn
    count += 16 * (kind == "brief")
    focal = float(np.clip(np.exp(rng.normal(0.05, 0.42)), 0.5, 3))
    if kind == "walk":
        focal = max(0.7 * focal, 0.45)
    state = _plan(rng, kind, count, focal, subject_depth)
    travels, is_rendered = state[:, TRUCK:ZOOM].any(), rng.random() < {"live": 0, "brief": 0.7}.get(kind, 0.4)
    poses = _poses(state, rng.normal(-2, 6) if is_rendered else 0)
    focals, depth = focal * max(size) * np.exp(state[:, ZOOM]), 1.0
    is_live = not is_rendered and (rng.random() < (0.3 if travels else 0.65) or kind == "live")
    if is_rendered:
        frames, depth = _rendered(rng, poses, focals, size)
    else:
        frames = _draped(rng, _excerpt(rng, count) if is_live else [_pick(rng, _stills())] * count, poses, focals, size)
    movers = np.zeros((count, *size[::-1]), bool)
    if rng.random() < 0.07:
        _add_drift(rng, frames, movers)
    manners = list(rng.choice(("stands", "walks", "walks", "follows"), rng.choice((0, 0, 1, 1, 1, 2))))
    if kind == "dolly zoom" or (kind == "arc" and rng.random() < 0.7):
        manners = ["stands"]
    if kind == "live" or (is_live and not travels and rng.random() < 0.7):
        manners = []
    if manners and rng.random() < 0.25:  # a shallow depth of field
        blur = rng.uniform(1, 3)
        frames = [cv2.GaussianBlur(frame, (0, 0), blur) for frame in frames]
    for manner in manners:
        _add_person(rng, frames, movers, poses, focals, subject_depth, manner)
    if kind == "fixed" and rng.random() < 0.25:
        _add_credits(rng, frames, movers)
    frames, slack = _spoiled(rng, frames, seed)
    poses = np.linalg.inv(poses[0]) @ poses
    poses[:, :3, 3] /= depth
    times = np.arange(count) / rng.choice((8, 12, 16, 24))
    truth = CameraPath(poses, times, focals, "rendered", in_scene_depths=True, frame_side=max(size))
    return frames, truth, movers[:, ::4, ::4], slack


def encode(target, frames, rate, seed):
    """Write a clip with a codec and a quality that the seed picks."""
    rng = np.random.default_rng([seed, 82])
    codec, options = "libx264", {"crf": str(rng.integers(17, 34)), "preset": "veryfast"}
    if rng.random() < 0.15:
        codec, options = "mpeg4", {"qmin": str(quality := rng.integers(2, 9)), "qmax": str(quality)}
    with av.open(str(target), "w") as container:
        stream = container.add_stream(codec, round(rate), options=options)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape
        stream.codec_context.thread_count = 1
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), "gray")))
        container.mux(stream.encode(None))
