"""Which way matrices map. The numbers never tell, and the wrong way turns a dolly in into a dolly out."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ...errors import OptionError
from ...geometry.path import CameraPath, Monst3rPath
from ...geometry.transforms import inverted
from ...notices import Notice

DIRECTIONS = ("c2w", "w2c")
NAMED_C2W = re.compile(r"(?i)(?<![a-z0-9])(c2w|cam(era)?[-_ ]?(2|to)[-_ ]?world)s?(?![a-z])")
NAMED_W2C = re.compile(r"(?i)w2c|world[-_ ]?(2|to)[-_ ]?cam")
_WORLD_TO_CAMERA = ("w2c", "colmap", "realestate10k", "depth-anything-3", "vggt")


def with_direction(path: CameraPath, name: str, pose_format: str | None, origin: str) -> CameraPath:
    """Settle which way bare matrices map: by the `name` of their file or array, or else by `pose_format`.

    A name can only confirm camera-to-world. Matrices are never inverted unless the user says so.
    """
    is_named_w2c = NAMED_W2C.search(name) is not None
    if NAMED_C2W.search(name) and not is_named_w2c:
        return replace(path, source="c2w")
    if pose_format not in DIRECTIONS:
        doubt = "its name suggests world-to-camera" if is_named_w2c else "tools save them in either direction"
        raise OptionError(
            f"{origin} holds bare matrices, and {doubt}.",
            "pose_format",
            "Say which way they map with --pose-format c2w or w2c (camera-to-world or back).",
        )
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
        return DIRECTIONS
    if path.source in _WORLD_TO_CAMERA:
        return ("w2c",)
    return "c2w", "monst3r" if isinstance(path, Monst3rPath) else "tum"
