"""What reconstruction tools save, and where: COLMAP's models, NumPy archives, and JSON."""

import hashlib
import io
import math
import re
import struct
import warnings
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np

from ... import limits
from ...errors import InputError, shorten, some
from ...geometry.path import CameraPath
from ...geometry.rotations import Floats
from ...geometry.transforms import inverted
from ...notices import Notice
from ..files import file_digest, natural_key
from ..text import json_values, read_bytes, read_text, unreadable
from . import convert
from .convert import MONST3R_FILE, PoseFormatError, Rows, path_from_array, usable_focal
from .text import LONGEST_ROW, Line, content_lines, is_comment, to_number

_VGGT_FILE = "predictions.npz"
_MEGASAM = re.compile(r"(.+)_(droid|sgd_cvd_hr)\.npz")

_COLMAP_FILES = ("images.txt", "images.bin")
_COUNT, _IMAGE, _POINT_BYTES = struct.Struct("<Q"), struct.Struct("<I7dI"), 24

_NERF_FILE = "transforms.json"
_NUMBER = rb"\s*[-+.\deE]+\s*"
STARTS_LIKE_POSES = re.compile(
    rb'"transform_matrix"|\A\W{0,3}\[\s*\[(?:(?:%b,){11}|\s*(?:\[(?:%b,){3}%b\]\s*,\s*){2})' % ((_NUMBER,) * 3)
)
_FROM_OPENGL = np.diag([1.0, -1.0, -1.0, 1.0])  # their cameras have y up and z back

NPY_MARK, ZIP_MARKS = b"\x93NUMPY", (b"PK\3\4", b"PK\5\6")
_HEADER_BYTES = 8192
_DAMAGED, _SAVE_AGAIN = "is damaged or truncated", "Save it again with NumPy."


# Result folders.


def poses_in(folder: Path) -> Path | None:
    """Give what `read_poses` should read, if a folder is one tool's result for one clip."""
    if (folder / MONST3R_FILE).is_file():
        return folder / MONST3R_FILE
    if models := _colmap_models(folder):
        return models[0] if len(models) == 1 else max(models, key=lambda file: len(_colmap_images(file)))
    if file := next((folder / name for name in (_NERF_FILE, _VGGT_FILE) if (folder / name).is_file()), None):
        return file
    return next((each for each in (folder / "camera", folder) if _cut3r_files(each)), None)


def vipe_files(folder: Path) -> list[Path]:
    """Give the poses in a folder that ViPE wrote, which may be those of many clips."""
    return sorted(folder.glob("pose/[!.]*.npz"))


def clip_name(file: Path) -> str:
    """Name the clip of a pose file, which its tool may have named otherwise."""
    if file.name in _COLMAP_FILES:
        return _colmap_project(file).name
    if file.name in (MONST3R_FILE, _NERF_FILE, _VGGT_FILE):
        return file.absolute().parent.name
    with suppress(InputError):
        if (named := _MEGASAM.fullmatch(file.name)) and "cam_c2w" in _npz_keys(file):
            return f"{named[1]}.npz"
    return file.name


def is_superseded(file: Path) -> bool:
    """MegaSaM saves each clip twice: once tracked, and again once its depths are refined."""
    named = _MEGASAM.fullmatch(file.name)
    return named is not None and named[2] == "droid" and file.with_name(f"{named[1]}_sgd_cvd_hr.npz").is_file()


def poses_digest(poses: Path) -> str:
    if not poses.is_dir():
        return file_digest(poses)
    return hashlib.sha256(" ".join(map(file_digest, _cut3r_files(poses))).encode()).hexdigest()


# COLMAP's models, as text or binary: world-to-camera, `qw` first, in the order of the images' names.


@dataclass(frozen=True)
class ColmapModel:
    file: Path
    poses: dict[str, tuple[float, ...]]  # by the image's name: qw qx qy qz tx ty tz
    lines: dict[str, int] | None = None  # for text
    declared: int | None = None  # the number of images that the file's header states


def _colmap_models(project: Path) -> list[Path]:
    """Give the images file of each model. Where COLMAP loses the camera, it starts another in sparse/1, and so on."""
    sparse = project if project.name == "sparse" else project / "sparse"
    folders = [project, *sorted(sparse.glob("[0-9]*"), key=lambda folder: natural_key(folder.name)), sparse]
    files = (next((folder / name for name in _COLMAP_FILES if (folder / name).is_file()), None) for folder in folders)
    return list(dict.fromkeys(file for file in files if file))


def _colmap_project(file: Path) -> Path:
    folder = file.absolute().parent
    return next((each.parent for each in (folder, folder.parent) if each.name == "sparse"), folder)


def _colmap_images(file: Path) -> list[str]:
    """Give the names of a model's images, or none if it cannot be read."""
    try:
        if file.suffix == ".bin":
            return list(read_colmap_binary(file).poses)
        return list(read_colmap_text(file, content_lines(read_text(file), str(file))).poses)
    except InputError:
        return []


def path_from_colmap(model: ColmapModel) -> CameraPath:
    names, origin = sorted(model.poses, key=natural_key), str(model.file)
    rows = Rows(origin, None if model.lines is None else [model.lines[name] for name in names])
    numbers = np.array([model.poses[name] for name in names])
    rows.check_numbers(numbers)
    poses, notes = convert.from_quaternions(numbers[:, 4:], numbers[:, [1, 2, 3, 0]], rows)
    if model.declared not in (None, len(names)):
        text = f"{origin} declares {model.declared} images but holds {len(names)}. Check that it was not cut short."
        notes += (Notice("images_missing", text),)
    path = CameraPath(inverted(poses), source="colmap", notes=notes)
    if model.file.name not in _COLMAP_FILES:  # renamed, so it lies among other clips and not in its project
        return convert.place_by_names(path, names, origin)
    project = _colmap_project(model.file)
    others = [
        name for file in _colmap_models(project) if not file.samefile(model.file) for name in _colmap_images(file)
    ]
    if not set(others) <= set(names):
        text = "COLMAP split the clip into models that share no origin or scale, and only one of them could be scored."
        path = replace(path, notes=(*notes, Notice("several_models", text)))
    return convert.place_by_names(path, names, origin, others + convert.frames_in(project, names))


def read_colmap_binary(file: Path) -> ColmapModel:
    content, poses = read_bytes(file), {}
    with suppress(struct.error, ValueError, OverflowError):
        (count,), at = _COUNT.unpack_from(content), _COUNT.size
        for _ in range(count):
            end = content.index(b"\0", at + _IMAGE.size)
            name = content[at + _IMAGE.size : end].decode(errors="backslashreplace")
            poses[name] = _IMAGE.unpack_from(content, at)[1:8]
            at = end + 1 + _COUNT.size + _POINT_BYTES * _COUNT.unpack_from(content, end + 1)[0]
        if at == len(content) and len(poses) == count:
            return ColmapModel(file, poses)
    raise InputError(f"{file} is not a whole images.bin of COLMAP's: it is truncated, damaged or another file.")


def _image_fields(line: str) -> list[str] | None:
    """Split `IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME`. A line of 2D points ends in numbers, three by three."""
    fields = line.split(None, 9) if len(line) <= LONGEST_ROW else []
    if len(fields) < 10 or not (fields[0].isdecimal() and fields[8].isdecimal()):
        return None
    name = fields[9].split()
    return fields if len(name) == 1 or to_number(name[-1]) is None else None


def is_colmap(lines: list[Line]) -> bool:
    for _, line in lines:
        if is_comment(line):
            if "IMAGE_ID, QW" in line:
                return True
        elif line[0].isdigit():
            fields = _image_fields(line)
            return fields is not None and re.search(r"\.[A-Za-z]{3,4}$", fields[9].strip()) is not None
    return False


def read_colmap_text(file: Path, lines: list[Line]) -> ColmapModel:
    poses: dict[str, tuple[float, ...]] = {}
    places: dict[str, int] = {}
    declared, points_may_follow = None, False
    for number, line in lines:
        if is_comment(line):
            declared = re.search(r"Number of images: (\d{1,9})", line) or declared
        elif (fields := _image_fields(line)) and None not in map(to_number, fields[1:8]):
            name = fields[9].strip()
            if name in poses:
                raise InputError(f"{file}, line {number}: the image {shorten(name)} comes twice. Keep one.")
            poses[name], places[name] = tuple(map(float, fields[1:8])), number
            points_may_follow = True
        elif points_may_follow and (len(line) > LONGEST_ROW or _are_points(line.split())):
            points_may_follow = False
        elif poses or line[0].isdigit():
            raise InputError(
                f"{file}, line {number}: expected IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, or that image's 2D "
                "points. Write the file again with colmap model_converter --output_type TXT."
            )
    return ColmapModel(file, poses, places, int(declared[1]) if declared else None)


def _are_points(words: list[str]) -> bool:
    return len(words) % 3 == 0 and None not in map(to_number, words) and words[2].lstrip("-").isdecimal()


# JSON: the transforms.json of nerfstudio and instant-ngp, and lists of matrices such as MotionCtrl's.


def parse_json(text: str, file: Path, pose_format: str | None) -> CameraPath:
    values = [value for _, value in json_values(text, str(file))]
    document = values[0] if len(values) == 1 else values
    if isinstance(document, list):
        return convert.with_direction(path_from_array(document, str(file)), file.name, pose_format, str(file))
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
    # Only per-frame focal lengths are read: a single one for the whole clip cannot show a zoom.
    path = replace(path, poses=path.poses @ _FROM_OPENGL, focal=usable_focal(focal), source="nerfstudio")
    return convert.place_by_names(
        path, names, str(file), convert.frames_in(file.parent, names) if file.name == _NERF_FILE else ()
    )


# Learned estimators' NumPy files, each recognised by the names of its arrays.


_LAYOUTS = {  # the poses' array, then any that must lie beside it
    "megasam": ("cam_c2w",),
    "vipe": ("data", "inds"),
    "depth-anything-3": ("extrinsics",),
    "vggt": ("extrinsic", "pose_enc"),  # MapAnything's `extrinsic` maps the other way
    "pi3": ("camera_poses",),
}
_POSE_KEY = re.compile(r"(?i)c2w|w2c|extri|view[-_ ]?mat|(2|to)[-_ ]?(world|cam)|^(poses?|data)$")


def path_from_npz(file: Path, pose_format: str | None) -> CameraPath:
    keys = _npz_keys(file)
    known = {needed[0]: tool for tool, needed in _LAYOUTS.items() if set(needed) <= set(keys)}
    candidates = list(known) or [key for key in keys if len(keys) == 1 or _POSE_KEY.search(key)]
    if len(candidates) != 1:
        problem = "more than one array that may hold the poses" if candidates else "no array that is named like poses"
        found = some(candidates or keys) or "it is empty"
        raise PoseFormatError(f"{file} has {problem}: {found}. Save the poses alone with numpy.save.", "direction")
    key, tool = candidates[0], known.get(candidates[0])
    origin = f"{file}, array '{shorten(key)}'"
    path = path_from_array(load_array(file, key), origin, world_to_camera=tool in convert.WORLD_TO_CAMERA)
    # A single lens for the whole clip, as MegaSaM saves, cannot show a zoom.
    lens_key = next((each for each in ("intrinsics", "intrinsic") if each in keys), None)
    if lens_key and (lenses := load_array(file, lens_key).squeeze()).shape == (len(path), 3, 3):
        path = replace(path, focal=usable_focal(lenses[:, 0, 0]))
    if tool is None:
        return convert.with_direction(path, f"{file.name} {key}", pose_format, f"{origin},")
    path = replace(path, source=tool, estimated=True)
    return _vipe(path, file) if tool == "vipe" else path


def _vipe(path: CameraPath, file: Path) -> CameraPath:
    """ViPE numbers its frames in `inds`, and keeps fx, fy, cx and cy in a file of their own."""
    numbers, rows = load_array(file, "inds").ravel(), Rows(f"{file}, array 'inds'")
    if len(numbers) != len(path):
        raise InputError(f"{rows.origin} numbers {len(numbers)} frames, but there are {len(path)} poses.")
    rows.check_numbers(numbers)
    lenses = file.absolute().parent.parent / "intrinsics" / file.name
    if file.absolute().parent.name == "pose" and lenses.is_file():
        values = load_array(lenses, "data")
        if values.ndim != 2 or len(values) != len(path) or not values.size:
            raise InputError(f"{lenses} does not hold fx, fy, cx and cy for each of the {len(path)} poses in {file}.")
        path = replace(path, focal=usable_focal(values[:, 0]))
    return convert.place_by_numbers(path, numbers, rows.origin, np.union1d(0, numbers))


def _cut3r_files(folder: Path) -> list[Path]:
    """Give the archives that CUT3R wrote into a folder, one for each frame."""
    files = sorted(folder.glob("[0-9]" * 6 + ".npz"))
    with suppress(InputError):
        return files if files and "pose" in _npz_keys(files[0]) else []
    return []


def path_from_cut3r(folder: Path) -> CameraPath:
    files = _cut3r_files(folder)
    Rows(str(folder)).check_count(len(files))
    poses, lenses = ([load_array(file, key) for file in files] for key in ("pose", "intrinsics"))
    focal = usable_focal(np.array([lens.flat[0] if lens.size else 0 for lens in lenses], dtype=np.float64))
    path = replace(path_from_array(poses, str(folder)), focal=focal, source="cut3r", estimated=True)
    numbers = np.array([file.stem for file in files], dtype=np.float64)
    return convert.place_by_numbers(path, numbers, str(folder), np.union1d(0, numbers))


# Reading NumPy files within limits. Nothing is unpickled.


def _npz_keys(file: Path) -> list[str]:
    with unreadable(f"{file} {_DAMAGED}", _SAVE_AGAIN), zipfile.ZipFile(file) as archive:
        return [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]


def load_array(file: Path, key: str | None = None) -> Floats:
    """Read a .npy file, or one array of an archive: the same archives often hold gigabytes of depth maps."""
    origin = str(file) if key is None else f"{file}, array '{shorten(key)}'"
    with (
        unreadable(f"{file} {_DAMAGED}", _SAVE_AGAIN),
        warnings.catch_warnings(action="ignore"),
        file.open("rb") as npy,
    ):
        content = npy if key is None else _member(zipfile.ZipFile(npy), key, origin)
        # The header is checked first, since NumPy would allocate whatever it claims.
        head = io.BytesIO(content.read(_HEADER_BYTES))
        major, _ = np.lib.format.read_magic(head)
        read_header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
        shape, _, dtype = read_header(head)
        if dtype.kind not in "fiu":
            kind = "pickled objects, which are never loaded" if dtype.hasobject else f"values of type {shorten(dtype)}"
            raise InputError(f"{origin} holds {kind}. Save the poses as a plain array of floats.")
        if not 0 <= math.prod(shape) <= 16 * limits.MAX_FRAMES:
            raise InputError(f"{origin} has the shape {shorten(shape)}, past the limit of {limits.MAX_FRAMES:,} poses.")
        content.seek(0)
        return np.lib.format.read_array(content).astype(np.float64)


def _member(archive: zipfile.ZipFile, key: str, origin: str) -> IO[bytes]:
    if f"{key}.npy" not in archive.namelist():
        raise InputError(f"{archive.filename} has no array named {key}.")
    # Python would unpack a bzip2 or LZMA block whole, however large.
    if archive.getinfo(f"{key}.npy").compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{origin} is not compressed as NumPy does it. Save it with numpy.savez.")
    return archive.open(f"{key}.npy")
