"""Turning the numbers of any pose format into a checked `CameraPath`: its matrices, direction and times."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...errors import InputError, shorten, some
from ...geometry.path import CameraPath, Monst3rPath
from ...geometry.resampling import interpolated
from ...geometry.rotations import Floats, rotations_of
from ...geometry.transforms import inverted, join
from ...notices import Notice
from ..files import STILL_SUFFIXES, natural_key, varying_numbers

_LARGEST = 1e20  # above any time in nanoseconds, and far from overflow when squared
_ROUNDING = 0.03  # passes rotations that were written with two decimals

_DIRECTIONS = ("c2w", "w2c")
_NAMED_C2W = re.compile(r"(?i)(?<![a-z0-9])(c2w|cam(era)?[-_ ]?(2|to)[-_ ]?world)s?(?![a-z])")
NAMED_W2C = re.compile(r"(?i)w2c|world[-_ ]?(2|to)[-_ ]?cam")
WORLD_TO_CAMERA = ("w2c", "colmap", "realestate10k", "depth-anything-3", "vggt")

MONST3R_FILE = "pred_traj.txt"
NOMINAL_FPS = 24.0  # turns uneven frame numbers into times; scores depend only on their proportions
_MOST_REPEATS = 0.25  # real recordings repeat a time now and then


class PoseFormatError(InputError):
    """A file leaves open which way its matrices map, or the order of its columns. `option` can say."""

    def __init__(self, finding: str, doubt: Literal["direction", "columns"], option: str = "pose_format") -> None:
        remedies = {
            "direction": f"Say which way they map with {{{option}=c2w}} or w2c (camera-to-world or back).",
            "columns": f"Say which with {{{option}=tum}} or {{{option}=monst3r}}, or name the file NAME.tum or "
            f"NAME/{MONST3R_FILE}.",
        }
        super().__init__(finding, remedies[doubt])
        self.doubt, self.args = doubt, (finding, doubt, option)  # pickle calls the class with `args`


@dataclass(frozen=True)
class Rows:
    """Where each pose came from, for messages."""

    origin: str
    lines: Sequence[int] | None = None  # for text; an array's poses are named by index

    def name(self, row: int) -> str:
        return f"{self.origin}, index {row}" if self.lines is None else f"{self.origin}, line {self.lines[row]}"

    def refuse(self, bad: NDArray[np.bool_], problem: str) -> None:
        if bad.any():
            others = f" Poses with this fault: {bad.sum():,} of {len(bad):,}." if bad.sum() > 1 else ""
            raise InputError(f"{self.name(int(bad.argmax()))}: {problem}{others}")

    def check_count(self, count: int) -> None:
        if count < 2:
            where, amount = (self.name(0), "is only one pose") if count else (self.origin, "are no poses")
            raise InputError(f"{where}: there {amount}, and a path needs two or more. Give a pose for each frame.")
        if count > limits.MAX_FRAMES:
            raise InputError(f"{self.origin} has more than the limit of {limits.MAX_FRAMES:,} poses. Thin or split it.")

    def check_numbers(self, numbers: Floats) -> None:
        self.check_count(len(numbers))
        largest = np.abs(numbers).reshape(len(numbers), -1).max(axis=1)
        remedy = "Estimate the path again, or mend this pose."
        self.refuse(~np.isfinite(largest), f"a number is NaN or infinite. {remedy}")
        self.refuse(largest > _LARGEST, f"a number is larger than {_LARGEST:g}. {remedy}")


def from_quaternions(positions: Floats, quaternions: Floats, rows: Rows) -> tuple[Floats, tuple[str, ...]]:
    """Give matrices for quaternions in x y z w order, and a note if they had to be normalised."""
    lengths = np.linalg.norm(quaternions, axis=1)
    rows.refuse(lengths < 1e-6, "the quaternion is zero, which is no rotation. Estimate the path again, or mend it.")
    poses, stretched = join(rotations_of(quaternions), positions), np.flatnonzero(np.abs(lengths - 1) > _ROUNDING)
    if not stretched.size:
        return poses, ()
    found = f"{rows.name(stretched[0])}: the quaternion has length {lengths[stretched[0]]:.3g}, not 1"
    return poses, (Notice("quaternion_normalised", f"{found}, and was normalised. Check the order of the columns."),)


def from_matrices(matrices: Floats, rows: Rows) -> Floats:
    """Check N×3×4 or N×4×4 matrices, and take the rounding out of their rotations."""
    if matrices.shape[1] == 4:
        rows.refuse(
            np.abs(matrices[:, 3] - (0, 0, 0, 1)).max(axis=1) > 1e-3,
            "the matrix's last row is not 0 0 0 1. If it holds the position, transpose each matrix.",
        )
    left, stretch, right = np.linalg.svd(matrices[:, :3, :3])
    rotations = left @ right
    rows.refuse(
        np.abs(stretch - 1).max(axis=1) > _ROUNDING,
        "the matrix is no rotation: its 3×3 part scales or shears. Give poses without intrinsics or scale.",
    )
    rows.refuse(
        np.linalg.det(rotations) < 0,
        "the matrix is no rotation but a mirror image. Use axes with x right, y down and z forward.",
    )
    return join(rotations, matrices[:, :3, 3])


def usable_focal(focal: Floats) -> Floats | None:
    """Writers that do not know the focal length fill in 0 or NaN."""
    return focal if np.all((focal > 1 / _LARGEST) & (focal < _LARGEST)) else None


def path_from_array(poses: object, origin: str, *, world_to_camera: bool = False) -> CameraPath:
    """Check N×4×4 or N×3×4 poses: an array, nested lists or a tensor."""
    try:
        array = to_array(poses)
    except (ValueError, TypeError):
        raise InputError(f"{origin}: the poses differ in shape. Give an N×4×4 or N×3×4 array.") from None
    if array.dtype.kind not in "fiu":
        raise InputError(f"{origin}: expected an N×4×4 or N×3×4 array of numbers, but got {shorten(repr(poses), 60)}.")
    rows, shape = Rows(origin), array.shape
    if shape in ((3, 4), (4, 4), (0,)):
        rows.check_count(len(shape) - 1)
    if len(shape) == 4 and shape[0] == 1:  # a batch of one
        shape = shape[1:]
    if shape[1:] not in ((3, 4), (4, 4), (12,), (16,)):
        found = "×".join(map(str, array.shape)) or "one number"
        raise InputError(f"{origin}: the array is {found}. Give poses as N×4×4 or N×3×4.")
    rows.check_count(shape[0])
    with np.errstate(all="ignore"):
        matrices = array.astype(np.float64).reshape(shape[0], -1, 4)
    rows.check_numbers(matrices)
    checked = from_matrices(matrices, rows)
    return CameraPath(inverted(checked), source="w2c") if world_to_camera else CameraPath(checked)


def to_array(values: object) -> np.ndarray:
    return np.asarray(values.detach().cpu().double().numpy() if hasattr(values, "detach") else values)


# Direction. The numbers never show it, and the wrong one turns a dolly in into a dolly out.


def with_direction(path: CameraPath, name: str, pose_format: str | None, origin: str) -> CameraPath:
    """Settle which way bare matrices map: by the `name` of their file or array, or else by `pose_format`.

    A name can only confirm camera-to-world. Matrices are never inverted unless the user says so.
    """
    is_named_w2c = NAMED_W2C.search(name) is not None
    if _NAMED_C2W.search(name) and not is_named_w2c:
        return replace(path, source="c2w")
    if pose_format not in _DIRECTIONS:
        doubt = "its name suggests world-to-camera" if is_named_w2c else "tools save them in either direction"
        raise PoseFormatError(f"{origin} holds bare matrices, and {doubt}.", "direction")
    if pose_format == "w2c":
        return replace(path, poses=inverted(path.poses), source="w2c")
    if is_named_w2c:
        text = "The poses were read as camera-to-world, as the option says, though their name suggests world-to-camera."
        return replace(path, notes=(*path.notes, Notice("read_as_told", text)))
    return path


def signed_format(paths: Iterable[CameraPath]) -> str | None:
    """Give the `pose_format` for a signature: "w2c" if the option inverted any of the paths."""
    return "w2c" if any(path.source == "w2c" for path in paths) else None


def formats_of(path: CameraPath) -> tuple[str, ...]:
    """Give the values of `pose_format` that agree with how a path was read."""
    if path.source == "array":
        return _DIRECTIONS
    if path.source in WORLD_TO_CAMERA:
        return ("w2c",)
    return "c2w", "monst3r" if isinstance(path, Monst3rPath) else "tum"


# Times. Scores stretch a path over its duration, so one wrong time moves every pose.


def checked_times(times: Floats, rows: Rows) -> tuple[Floats | None, tuple[str, ...]]:
    """Give times from 0, or None if they cannot place the poses, and any doubt about them."""
    steps = np.diff(times)
    rows.refuse(
        np.append(False, steps < 0),
        "the time runs backwards. Mend it or the one before, or sort the rows, and keep one clip a file.",
    )
    if not steps.any():  # every time is the same, so the column is a placeholder
        return None, ()
    if np.mean(steps == 0) > _MOST_REPEATS:
        text = f"{rows.origin}: many poses share a time, as if it was rounded, so they were taken as evenly spaced."
        return None, (Notice("coarse_times", text),)
    return times - times[0], _about_longest_gap(steps, rows) if len(steps) > 1 else ()


def _about_longest_gap(steps: Floats, rows: Rows) -> tuple[str, ...]:
    at = int(steps.argmax())
    others = np.delete(steps, at)
    gap, usual, rest = steps[at], np.median(others[others > 0]), others.sum()
    where = f"{rows.name(0)}: the next time" if at == 0 else f"{rows.name(at + 1)}: the time"
    jump = f"{where} jumps by {gap:.6g}, where the usual step is {usual:.3g}"
    is_alone = at in (0, len(steps) - 1) and len(others) > 1
    if gap > 100 * rest or (is_alone and gap > max(rest, 10 * usual)):
        raise InputError(f"{jump}. That gap would be most of the path. Mend the time, or remove the stray rows.")
    if gap > max(rest / 9, 4.5 * usual):
        text = f"{jump}. The gap is {gap / (gap + rest):.0%} of the path, and was bridged by a steady move."
        return (Notice("gap_in_times", text),)
    return ()


def times_of_frames(numbers: Floats | None) -> Floats | None:
    """Frame numbers matter only where they have gaps."""
    return None if numbers is None or np.ptp(np.diff(numbers)) < 1e-6 else (numbers - numbers[0]) / NOMINAL_FPS


# Frame numbers. Estimators leave out the frames that they cannot solve, so poses are placed by number.


def place_by_numbers(path: CameraPath, numbers: Floats, origin: str, frames: Floats | None = None) -> CameraPath:
    """Give a pose for every frame: between its neighbours' in a gap, and the nearest one past either end.

    `numbers` are those of the poses' frames, and `frames` those of the whole clip, if more is known of it.
    """
    if np.diff(numbers).min() <= 0:
        raise InputError(f"{origin}: the frames' numbers must rise from each pose to the next. Keep one clip a file.")
    frames = _with_gaps_filled(numbers if frames is None else frames, origin)
    if len(frames) == len(path):
        return replace(path, times=times_of_frames(frames))
    lacking = np.setdiff1d(frames, numbers)
    text = (
        f"{len(lacking)} of {len(frames)} frames have no pose: {some(f'{number:.0f}' for number in lacking)}. "
        "The camera was taken to move steadily through gaps, and to stand still before its first pose and after "
        "its last."
    )
    poses, focal = interpolated(path.poses, path.focal, numbers, frames.clip(numbers[0], numbers[-1]))
    notes = (*path.notes, Notice("frames_without_pose", text))
    tracked = len(path) / len(frames)
    return replace(path, poses=poses, times=times_of_frames(frames), focal=focal, tracked=tracked, notes=notes)


def _with_gaps_filled(numbers: Floats, origin: str) -> Floats:
    """A clip sampled at every tenth frame lacks nothing, so gaps are counted in its own usual steps."""
    steps = np.diff(numbers)
    counts = np.maximum(np.floor(steps / np.quantile(steps, 0.5, method="lower") + 0.49), 1)
    if counts.sum() >= limits.MAX_FRAMES:
        before, after = numbers[steps.argmax() :][:2]
        raise InputError(
            f"{origin}: the frames' numbers jump from {before:.0f} to {after:.0f}, "
            f"which makes more than the limit of {limits.MAX_FRAMES:,} frames. Mend or remove the stray one."
        )
    places = np.append(0, np.cumsum(counts))
    return np.interp(np.arange(places[-1] + 1), places, numbers)


def place_by_names(path: CameraPath, names: Sequence[str], origin: str, others: Collection[str] = ()) -> CameraPath:
    """Place poses by the numbers in their images' `names`, given in natural order. `others` are unposed images."""
    stems = [_stem(name) for name in names]
    if len(set(stems)) < len(stems):  # as in 1/frame.png and 2/frame.png
        return path
    whole = sorted({*stems, *map(_stem, others)}, key=natural_key)
    varying = list((varying_numbers(whole) or {}).values())  # if it is not one number, a name's position serves
    frames = np.array(varying[0] if len(varying) == 1 else range(len(whole)), dtype=np.float64)
    number_of = dict(zip(whole, frames, strict=True))
    numbers = np.array([number_of[stem] for stem in stems])
    if np.diff(numbers).min() <= 0:  # folders set the order
        return path
    if not others and np.diff(numbers).min() < numbers[0] < limits.MAX_FRAMES:
        text = (
            f"The first pose is that of frame {numbers[0]:.0f}, and was taken for the clip's start. If the clip begins "
            "earlier, put all its frames in a folder named images, so that the poses can be placed."
        )
        path = replace(path, notes=(*path.notes, Notice("late_first_pose", text)))
    return place_by_numbers(path, numbers, origin, frames)


def frames_in(project: Path, names: Sequence[str]) -> list[str]:
    """Give the names of all the frames that an estimator was given, if they lie where COLMAP and nerfstudio look."""
    files = [file.name for file in project.glob("images/[!.]*") if file.suffix.lower() in STILL_SUFFIXES]
    return files if set(map(_stem, names)) <= set(map(_stem, files)) else []


def _stem(name: str) -> str:
    file = PureWindowsPath(name)  # which splits at either kind of slash
    return file.stem if file.suffix.lower() in STILL_SUFFIXES else file.name
