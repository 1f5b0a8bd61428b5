"""`camera_reward`: one number for a clip in memory, for training loops and best-of-N sampling."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ...camera.cuts import mark_shots
from ...camera.diagnosis import Diagnosis
from ...camera.estimators.builtin.run import WORKING_SIDE, run
from ...camera.motion import CHANNELS, TRAVEL, Floats
from ...camera.movements import diagnose
from ...camera.reward import movement_reward
from ...errors import InputError, OptionError
from ...formats.poses import POSE_SUFFIXES, path_from_array, read_poses
from ...geometry.path import CameraPath
from ...media.video import Frame, is_dataset_cell, read_frames
from ...media.video.memory import gray_frames
from .targets import read_target

_THUMBNAIL = (48, 27)  # coarse enough to average grain away
_HALF_LIFE = 0.1  # the change, as a share of the picture's contrast, that earns a fixed camera half


def camera_reward(frames: Any, target: Any) -> float:
    """Give 0 to 1 for how well a clip's camera makes the target movement. Frames in memory are never written to a file.

    `frames` is an array or tensor (T×H×W×3 or T×3×H×W, uint8 or floats from 0 to 1), a list of PIL images, a video's
    path, or the `{bytes, path}` of a dataset's row. `target` is a label, a sentence, N×4×4 or N×3×4 camera-to-world
    poses, a CameraPath, or a pose file.

    Noise, a cut, a reversed move and a frozen video earn almost nothing. That holds for a Fixed Shot too, in which
    something must move while the camera does not. Threads may call this at once, and take turns.
    """
    readings, sized = _wanted(target)
    thumbnails: list[Floats] = []
    cuts: set[int] = set()  # the estimator alone misses those in fast motion

    def watched(grays: Iterator[Frame]) -> Iterator[Frame]:
        for frame, begins in mark_shots(grays):
            cuts.update([frame.index] * begins)
            thumbnails.append(cv2.resize(frame.pixels, _THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float64))
            yield frame

    if isinstance(frames, str | os.PathLike) or is_dataset_cell(frames):
        path = run(watched(read_frames(frames, max_side=WORKING_SIDE, gray=True)), 1)
    else:
        path = run(watched(gray_frames(frames, "frames", WORKING_SIDE)), 1)
    path = replace(path, cuts=tuple(sorted({*path.cuts, *cuts})))
    return max(
        movement_reward(path, reading, sized) * (1 if reading.moves else _life(np.array(thumbnails)))
        for reading in readings
    )


def _wanted(target: Any) -> tuple[tuple[Diagnosis, ...], frozenset[str]]:
    """Give each way to meet the target, and the channels on which it sets a size."""
    if isinstance(target, str) and not target.lower().endswith(POSE_SUFFIXES):
        return read_target(target).readings, frozenset()
    if isinstance(target, str | os.PathLike):
        try:
            target = read_poses(Path(target))
        except OptionError as error:
            raise InputError(f"{error.finding} Give read_poses(file, pose_format=...) as the target.") from None
    path = target if isinstance(target, CameraPath) else path_from_array(target, "target")
    wanted = diagnose(path)
    if not wanted.reliable:
        raise InputError(f"The target's poses show no movement to aim for ({wanted.summary}).")
    return (wanted,), frozenset(CHANNELS) - frozenset(() if path.in_scene_depths else CHANNELS[TRAVEL])


def _life(thumbnails: Floats) -> float:
    """Give near 0 for a frozen picture, even with grain or flicker on it, and near 1 where something in it moves."""
    cells = thumbnails.reshape(len(thumbnails), -1)
    cells = (cells - cells.mean(axis=1, keepdims=True)) / (cells.std(axis=1, keepdims=True) + 1)
    change = cells.std(axis=0)
    local = float(np.quantile(change, 0.99) - 2 * np.quantile(change, 0.1))  # grain is alike everywhere
    return max(local, 0) ** 2 / (local**2 + _HALF_LIFE**2)
