"""How well a clip makes a wanted movement, from 0 to 1. The reward is smooth, so training has a slope to follow."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import cv2
import numpy as np

from ..errors import InputError
from ..formats.poses import PoseFormatError, path_from_array, read_poses
from ..geometry.path import LEAST_TRACKED, CameraPath
from ..media.video import Frame, fitting, is_dataset_cell, read_frames
from ..media.video.memory import FrameArray
from .cuts import mark_shots
from .diagnosis import TOGETHER, Diagnosis, Move
from .estimators.builtin.run import WORKING_SIDE, run
from .motion import CHANNELS, TRAVEL, Floats, measure_motion, smooth
from .movements import diagnose, plain_sizes

# Sizes are measured in strengths: 1 is a move that a viewer plainly sees.
_HALF_MOVE = 0.25  # a wanted move of this size earns half
_HALF_DRIFT = 0.3  # a camera that should be fixed loses half if it moves this much
_HALF_UNWANTED = 1.8  # a move that was not asked for loses half if it is this many times the wanted one
_SIZE_SPREAD = 0.9  # the standard deviation allowed in the logarithm of a move's size over the wanted size
_FULLY_TRACKED = 0.95  # with this share of the frames tracked, nothing is deducted
_AFTER_CUT = 0.05  # what is left of the reward if the clip has a cut

_THUMBNAIL = (48, 27)  # coarse enough to average grain away
_HALF_SUBJECT_MOTION = 0.1  # the change, as a share of the picture's contrast, that earns a fixed camera half


def clip_reward(frames: Any, readings: Sequence[Diagnosis], sized: frozenset[str] = frozenset()) -> float:
    """Give a clip's reward for the reading of the target that suits it best."""
    thumbnails: list[Floats] = []
    cuts: set[int] = set()  # the estimator alone misses those in fast motion

    def watched(grays: Iterator[Frame]) -> Iterator[Frame]:
        for frame, begins in mark_shots(grays):
            if begins:
                cuts.add(frame.index)
            thumbnails.append(cv2.resize(frame.pixels, _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float64))
            yield frame

    if isinstance(frames, str | os.PathLike) or is_dataset_cell(frames):
        path = run(watched(read_frames(frames, max_side=WORKING_SIDE, gray=True)), 1)
    else:
        path = run(watched(FrameArray(frames, "frames").read(fitting(WORKING_SIDE), True)), 1)
    path = replace(path, cuts=tuple(sorted({*path.cuts, *cuts})))
    return max(
        movement_reward(path, reading, sized) * (1 if reading.moves else _subject_motion(np.array(thumbnails)))
        for reading in readings
    )


def target_of_poses(target: Any) -> tuple[Diagnosis, frozenset[str]]:
    """Give the movement in poses or a pose file, and the channels on which it sets a size."""
    if isinstance(target, str | os.PathLike):
        try:
            target = read_poses(target)
        except PoseFormatError as error:
            raise InputError(error.finding, "Give read_poses(file, pose_format=...) as the target.") from None
    path = target if isinstance(target, CameraPath) else path_from_array(target, "target")
    wanted = diagnose(path)
    if not wanted.reliable:
        raise InputError(f"The target's poses show no movement to aim for ({wanted.summary}).")
    without_unit = () if path.in_scene_depths else CHANNELS[TRAVEL]
    return wanted, frozenset(CHANNELS).difference(without_unit)


def _subject_motion(thumbnails: Floats) -> float:
    """Give near 0 for a frozen picture, even with grain or flicker on it, and near 1 where something in it moves."""
    cells = thumbnails.reshape(len(thumbnails), -1)
    cells = (cells - cells.mean(axis=1, keepdims=True)) / (cells.std(axis=1, keepdims=True) + 1)
    change = cells.std(axis=0)
    local = float(np.quantile(change, 0.99) - 2 * np.quantile(change, 0.1))  # grain is alike everywhere
    return max(local, 0) ** 2 / (local**2 + _HALF_SUBJECT_MOTION**2)


def movement_reward(path: CameraPath, wanted: Diagnosis, sized: frozenset[str] = frozenset()) -> float:
    """Give 0 to 1. On the `sized` channels a move should be as large as the wanted one; elsewhere more earns more."""
    if len(path) < 2:
        return 0.0
    units = dict(zip(CHANNELS, plain_sizes(path), strict=True))
    curves = dict(zip(CHANNELS, (smooth(measure_motion(path).values) / plain_sizes(path)).T, strict=True))
    trust = float(np.interp(path.tracked, (LEAST_TRACKED, _FULLY_TRACKED), (0, 1))) * (_AFTER_CUT if path.cuts else 1)
    if not wanted.moves:
        return trust * _falling(max(np.ptp(curve) for curve in curves.values()) / _HALF_DRIFT)

    made: dict[Move, tuple[float, float]] = {}
    unwanted, allowed = 0.0, {move.channel for move in wanted.lesser}
    for channel, curve in curves.items():
        if legs := sorted((move for move in wanted.moves if move.channel == channel), key=lambda move: move.start):
            made |= zip(legs, _legs_made(curve, [float(np.sign(leg.size)) for leg in legs]), strict=True)
            unwanted = max(unwanted, float(np.ptp(curve)) - sum(made[leg][0] for leg in legs))
        elif channel not in allowed:
            unwanted = max(unwanted, float(np.ptp(curve)))
    strongest = max(size for size, _ in made.values())
    if strongest <= 0:
        return 0.0
    earned = [
        _likeness(size * units[move.channel] / abs(move.size)) if move.channel in sized else _rising(size / _HALF_MOVE)
        for move, (size, _) in made.items()
    ]
    weights = np.array([move.strength for move in made]) ** 2
    together = float(np.prod(np.power(earned, weights / weights.sum())))
    return trust * together * _falling(unwanted / strongest / _HALF_UNWANTED) * _order_kept(made)


def _legs_made(curve: Floats, signs: list[float]) -> list[tuple[float, float]]:
    """Split the whole curve into legs that go furthest in these directions. Give each one's size and middle time."""
    gains = [signs[0] * (curve - curve[0])]  # by each time, with the legs so far
    for sign in signs[1:]:
        gains.append(np.maximum.accumulate(gains[-1] - sign * curve) + sign * curve)
    legs, end = [], len(curve) - 1
    for number, sign in reversed(list(enumerate(signs))):
        start = int(np.argmax((gains[number - 1] - sign * curve)[: end + 1])) if number else 0
        done = sign * (curve[start : end + 1] - curve[start])
        legs.append((max(float(done[-1]), 0.0), (start + int(np.sum(done < done[-1] / 2))) / len(curve)))
        end = start
    return legs[::-1]


def _likeness(ratio: float) -> float:
    return float(np.exp(-((np.log(ratio) / _SIZE_SPREAD) ** 2) / 2)) if ratio else 0.0


def _order_kept(made: dict[Move, tuple[float, float]]) -> float:
    """Moves that should follow each other earn half if made together, and almost nothing if swapped."""
    leads = [
        made[later][1] - made[first][1]
        for first, later in permutations(made, 2)
        if later.start - first.start > TOGETHER and later.end - first.end > TOGETHER
    ]
    return float(1 / (1 + np.exp(-2 * min(leads) / TOGETHER))) if leads else 1.0


def _rising(ratio: float) -> float:
    """Give 0 at 0, a half at 1, and nine tenths at 3."""
    return ratio**2 / (1 + ratio**2)


def _falling(ratio: float) -> float:
    """Give 1 at 0, a half at 1, and a ninth at 2."""
    return float(1 / (1 + ratio**3))
