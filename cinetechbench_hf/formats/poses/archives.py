"""What learned estimators save with NumPy, each known by the names of its arrays."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...errors import InputError, OptionError, shorten, some
from ...geometry.path import CameraPath
from ...geometry.rotations import Floats
from .arrays import path_from_array
from .checks import Rows, usable_focal
from .direction import with_direction
from .frames import placed
from .numpy_files import npz_keys, read_npy, read_npz


@dataclass(frozen=True)
class Layout:
    tool: str
    keys: tuple[str, ...]  # the poses' array, then any that must lie beside it
    world_to_camera: bool = False


_LAYOUTS = (
    Layout("megasam", ("cam_c2w",)),
    Layout("vipe", ("data", "inds")),
    Layout("depth-anything-3", ("extrinsics",), world_to_camera=True),
    Layout("vggt", ("extrinsic", "pose_enc"), world_to_camera=True),  # MapAnything's `extrinsic` maps the other way
    Layout("pi3", ("camera_poses",)),
)
_POSE_KEY = re.compile(r"(?i)c2w|w2c|extri|view[-_ ]?mat|(2|to)[-_ ]?(world|cam)|^(poses?|data)$")


def path_from_npy(file: Path, pose_format: str | None) -> CameraPath:
    return with_direction(path_from_array(read_npy(file), str(file)), file.name, pose_format, str(file))


def path_from_npz(file: Path, pose_format: str | None) -> CameraPath:
    keys = npz_keys(file)
    layouts = [layout for layout in _LAYOUTS if set(layout.keys) <= set(keys)]
    key = _only([layout.keys[0] for layout in layouts] or _likely_poses(keys), file, keys)
    origin = f"{file}, array '{shorten(key)}'"
    path = path_from_array(read_npz(file, key), origin, world_to_camera=any(each.world_to_camera for each in layouts))
    path = replace(path, focal=_focal(file, keys, len(path)))
    if not layouts:
        return with_direction(path, f"{file.name} {key}", pose_format, f"{origin},")
    path = replace(path, source=layouts[0].tool, estimated=True)
    return _vipe(path, file) if path.source == "vipe" else path


def _likely_poses(keys: list[str]) -> list[str]:
    return keys if len(keys) == 1 else [key for key in keys if _POSE_KEY.search(key)]


def _only(candidates: list[str], file: Path, keys: list[str]) -> str:
    if len(candidates) == 1:
        return candidates[0]
    problem = "more than one array that may hold the poses" if candidates else "no array that is named like poses"
    raise OptionError(
        f"{file} has {problem}: {some(candidates or keys) or 'it is empty'}. Save the poses alone with numpy.save.",
        "pose_format",
        "Say which way they map with --pose-format c2w or w2c.",
    )


def _focal(file: Path, keys: list[str], count: int) -> Floats | None:
    """One lens for all frames, as MegaSaM has, was assumed and not measured, so it says nothing of a zoom."""
    key = next((key for key in ("intrinsics", "intrinsic") if key in keys), None)
    if key is None or (lenses := read_npz(file, key).squeeze()).shape != (count, 3, 3):
        return None
    return usable_focal(lenses[:, 0, 0].astype(np.float64))


def _vipe(path: CameraPath, file: Path) -> CameraPath:
    """ViPE numbers its frames in `inds`, and keeps fx, fy, cx and cy in a file of their own."""
    numbers, rows = read_npz(file, "inds").astype(np.float64).ravel(), Rows(f"{file}, array 'inds'")
    if len(numbers) != len(path):
        raise InputError(f"{rows.origin} numbers {len(numbers)} frames, but there are {len(path)} poses.")
    rows.check_numbers(numbers)
    lenses = file.absolute().parent.parent / "intrinsics" / file.name
    if file.absolute().parent.name == "pose" and lenses.is_file():
        values = read_npz(lenses, "data").astype(np.float64)
        if values.ndim != 2 or len(values) != len(path) or not values.size:
            raise InputError(f"{lenses} does not hold fx, fy, cx and cy for each of the {len(path)} poses in {file}.")
        path = replace(path, focal=usable_focal(values[:, 0]))
    return placed(path, numbers, rows.origin, np.union1d(0, numbers))


def cut3r_files(folder: Path) -> list[Path]:
    """Give the archives that CUT3R wrote into a folder, one for each frame."""
    files = sorted(folder.glob("[0-9]" * 6 + ".npz"))
    with suppress(InputError):
        return files if files and "pose" in npz_keys(files[0]) else []
    return []


def path_from_cut3r(folder: Path) -> CameraPath:
    files = cut3r_files(folder)
    Rows(str(folder)).check_count(len(files))
    poses, lenses = ([read_npz(file, key) for file in files] for key in ("pose", "intrinsics"))
    focal = usable_focal(np.array([lens.flat[0] if lens.size else 0 for lens in lenses], dtype=np.float64))
    path = replace(path_from_array(poses, str(folder)), focal=focal, source="cut3r", estimated=True)
    numbers = np.array([file.stem for file in files], dtype=np.float64)
    return placed(path, numbers, str(folder), np.union1d(0, numbers))
