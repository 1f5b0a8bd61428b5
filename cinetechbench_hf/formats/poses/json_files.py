"""Poses in JSON: the transforms.json of nerfstudio and instant-ngp, and lists of matrices such as MotionCtrl's."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...geometry.path import CameraPath
from ..ordering import natural_key
from ..text import json_values
from .arrays import path_from_array
from .checks import usable_focal
from .direction import with_direction
from .frames import frames_in, placed_by_names

NERF_FILE = "transforms.json"
_NUMBER = rb"\s*[-+.\deE]+\s*"
STARTS_LIKE_POSES = re.compile(
    rb'"transform_matrix"|\A\W{0,3}\[\s*\[(?:(?:%b,){11}|\s*(?:\[(?:%b,){3}%b\]\s*,\s*){2})' % ((_NUMBER,) * 3)
)
_FROM_OPENGL = np.diag([1.0, -1.0, -1.0, 1.0])  # their cameras have y up and z back


def parse_json(text: str, file: Path, pose_format: str | None) -> CameraPath:
    values = [value for _, value in json_values(text, str(file))]
    document = values[0] if len(values) == 1 else values
    if isinstance(document, list):
        return with_direction(path_from_array(document, str(file)), file.name, pose_format, str(file))
    try:
        frames = sorted(document["frames"], key=lambda frame: natural_key(frame["file_path"]))
        names, matrices = ([frame[key] for frame in frames] for key in ("file_path", "transform_matrix"))
        focal = np.array([frame.get("fl_x", 0) for frame in frames], dtype=np.float64)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise InputError(
            f"{file} holds no poses. Give a list of matrices, or frames that each have a file_path and a "
            "transform_matrix, as nerfstudio writes them."
        ) from None
    if len(set(names)) < len(names):
        raise InputError(f"{file} has two frames with one file_path. Keep one.")
    path = path_from_array(matrices, f"{file}, in the order of the frames' names")
    # One focal length for all frames was assumed and not measured, so it says nothing of a zoom.
    path = replace(path, poses=path.poses @ _FROM_OPENGL, focal=usable_focal(focal), source="nerfstudio")
    return placed_by_names(path, names, str(file), frames_in(file.parent, names) if file.name == NERF_FILE else ())
