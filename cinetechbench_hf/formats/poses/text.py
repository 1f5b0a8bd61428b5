"""Telling the text formats apart, and reading those that are only a matrix a line: KITTI and RealEstate10K."""

from pathlib import Path

from ...errors import InputError
from ...geometry.path import CameraPath
from ...geometry.transforms import inverted
from .checks import from_matrices, usable_focal
from .colmap import is_colmap, path_of, text_model
from .direction import NAMED_W2C, with_direction
from .table import content_lines, read_table
from .times import checked_times
from .tum import read_tum, unnamed_columns


def parse_poses(text: str, file: Path, pose_format: str | None) -> CameraPath:
    origin = str(file)
    lines = content_lines(text, origin)
    if is_colmap(lines):
        return path_of(text_model(file, lines))
    table = read_table(lines, origin)
    table.rows.check_numbers(table.numbers)
    numbers, rows = table.numbers, table.rows
    width = numbers.shape[1]
    if table.columns or width == 8:
        return read_tum(table, table.columns or unnamed_columns(table, file.name, pose_format))
    if width in (12, 16):
        poses = from_matrices(numbers.reshape(len(numbers), -1, 4), rows)
        if width == 12 and _is_kitti(file, pose_format):
            return CameraPath(poses, source="kitti")
        return with_direction(CameraPath(poses), file.name, pose_format, origin)
    if width == 19:
        poses = inverted(from_matrices(numbers[:, 7:].reshape(-1, 3, 4), rows))
        times, notes = checked_times(numbers[:, 0] / 1e6, rows)
        # Its focal lengths are in image widths, which serves: scores use only their ratios.
        return CameraPath(poses, times, usable_focal(numbers[:, 1]), "realestate10k", notes=notes)
    raise InputError(
        f"{rows.name(0)}: no pose format has {width} numbers a line. "
        "TUM and MonST3R have 8, KITTI has 12 and RealEstate10K has 19. "
        "Other layouts need a header that names tx ty tz qx qy qz qw."
    )


def _is_kitti(file: Path, pose_format: str | None) -> bool:
    """The extension always means the format. Elsewhere in a name, the word may only mean the dataset."""
    if file.suffix.lower() == ".kitti":
        return True
    return "kitti" in file.name.lower() and pose_format != "w2c" and not NAMED_W2C.search(file.name)
