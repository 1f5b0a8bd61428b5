"""Scoring clips that come as rows, paired by position: what the `cam_traj_error` and `clip_is` modules call."""

import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from ...errors import InputError, WorkError
from ...formats.poses import path_from_array
from ...geometry.path import CameraPath
from ...locations import cache_dir
from ...results import Result
from ..summaries import finished
from .clips import Clip, to_clip
from .pairs import Pair
from .score import checked_settings, kind_of
from .scoring import score_pairs
from .summary import summarise

_SPOOL_SECONDS = 3 * 24 * 3600


class StoredClip(TypedDict):
    name: str
    video: str | None
    poses: str | list[list[list[float]]] | None  # a file, or matrices


def check_clip(value: Any, where: str, *, needs_video: bool = False) -> StoredClip:
    """Give a clip in a form that JSON can hold. Videos that come as bytes wait in the cache, for any process."""
    if value is None:
        raise InputError(f"{where} is empty. If it is a dataset's video column, build the dataset with --clips DIR.")
    if isinstance(value, CameraPath):
        raise InputError(f"{where} is a CameraPath. Give its `poses`, or pass it to score_generation.")
    clip = to_clip(value, where, cache_dir("spool"))
    if needs_video and clip.video is None:
        raise InputError(f"{where} holds poses, but CLIP-IS needs a video: a path, {{bytes, path}}, or frames.")
    video, poses = (str(each.absolute()) if isinstance(each, Path) else None for each in (clip.video, clip.poses))
    matrices = clip.poses.poses.tolist() if isinstance(clip.poses, CameraPath) else None
    return {"name": clip.name, "video": video, "poses": matrices or poses}


def score_rows(predictions: list[StoredClip], references: list[StoredClip], **options: Any) -> Result:
    """Score rows from `check_clip`. A caller gets no exit status here, so a clip that fails is an error."""
    settings = checked_settings(**options)
    pairs = [
        Pair(
            f"row {row}",
            _restored(made, f"predictions[{row}]", settings.pose_format),
            _restored(original, f"references[{row}]", settings.reference_pose_format),
        )
        for row, (made, original) in enumerate(zip(predictions, references, strict=True))
    ]
    scoring = score_pairs(pairs, settings)
    _clear_old_spool()
    failures = [failure for row in scoring.rows for failure in row.failures]
    if failures and not settings.allow_missing:
        error = InputError if failures[0].is_bad_input else WorkError
        raise error(
            f"{failures[0].message}\nTo score the other clips without those that fail, pass allow_missing=True."
        )
    return finished(summarise(scoring, settings, model="model", data=None, data_kind=kind_of(pairs)))


def _restored(row: StoredClip, where: str, pose_format: str | None) -> Clip:
    w2c = pose_format == "w2c"
    poses = (
        path_from_array(row["poses"], where, world_to_camera=w2c) if isinstance(row["poses"], list) else row["poses"]
    )
    return Clip(
        row["name"], Path(row["video"]) if row["video"] else None, Path(poses) if isinstance(poses, str) else poses
    )


def _clear_old_spool() -> None:
    for folder in cache_dir("spool").iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _SPOOL_SECONDS:
                shutil.rmtree(folder)
