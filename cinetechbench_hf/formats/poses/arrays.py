"""Poses as an array of matrices."""

import numpy as np

from ...errors import InputError, shorten
from ...geometry.path import CameraPath
from ...geometry.rotations import Floats
from ...geometry.transforms import inverted
from .checks import Rows, from_matrices


def path_from_array(poses: object, origin: str, *, world_to_camera: bool = False) -> CameraPath:
    """Check N×4×4 or N×3×4 poses: an array, nested lists or a tensor."""
    try:
        array = to_array(poses)
    except (ValueError, TypeError):
        raise InputError(f"{origin}: the poses differ in shape. Give an N×4×4 or N×3×4 array.") from None
    if array.dtype.kind not in "fiu":
        raise InputError(f"{origin}: expected an N×4×4 or N×3×4 array of numbers, but got {shorten(repr(poses), 60)}.")
    rows = Rows(origin)
    matrices = _as_matrices(array, rows)
    rows.check_numbers(matrices)
    checked = from_matrices(matrices, rows)
    return CameraPath(inverted(checked), source="w2c") if world_to_camera else CameraPath(checked)


def to_array(values: object) -> np.ndarray:
    return np.asarray(values.detach().cpu().double().numpy() if hasattr(values, "detach") else values)


def _as_matrices(array: np.ndarray, rows: Rows) -> Floats:
    shape = array.shape
    if shape in ((3, 4), (4, 4), (0,)):
        rows.check_count(len(shape) - 1)
    if len(shape) == 4 and shape[0] == 1:  # a batch of one
        shape = shape[1:]
    if shape[1:] not in ((3, 4), (4, 4), (12,), (16,)):
        found = "×".join(map(str, array.shape)) or "one number"
        raise InputError(f"{rows.origin}: the array is {found}. Give poses as N×4×4 or N×3×4.")
    rows.check_count(shape[0])
    with np.errstate(all="ignore"):
        return array.astype(np.float64).reshape(shape[0], -1, 4)
