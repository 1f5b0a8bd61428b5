"""Recovering one video's camera path, and naming what the camera did."""

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ...camera.cache import cached_path
from ...camera.estimators import PoseFunction, open_estimator
from ...camera.movements import diagnose
from ...errors import InputError
from ...feedback import each_message_once, log
from ...formats.names import STILL_SUFFIXES
from ...formats.poses import MONST3R_FILE, write_tum
from ...geometry.path import CameraPath
from ...media.video import VIDEO_SUFFIXES, content_digest, name_of, on_disk, reading_notes
from ...records import StrPath

_OTHER_KINDS = (
    *(".csv", ".tsv", ".xls", ".xlsx", ".ods", ".parquet", ".json", ".jsonl", ".yaml", ".yml", ".xml", ".html", ".svg"),
    *(".kitti", ".npy", ".npz", ".pt", ".pth", ".pkl", ".mat", ".h5", ".bin", ".bag", ".ply", ".pdf", ".gz", ".zip"),
    *VIDEO_SUFFIXES,
    *STILL_SUFFIXES,
)


@dataclass(frozen=True)
class Trajectory:
    """A video's camera path, with its movements."""

    path: CameraPath
    movements: tuple[str, ...]  # single taxonomy labels, strongest first
    label: str  # one taxonomy label, combined if need be; empty if the path cannot tell
    summary: str  # in words, with sizes

    def save(self, file: StrPath) -> None:
        """Write the path in TUM form."""
        check_tum_name(Path(file))
        write_tum(file, self.path)

    def to_dict(self) -> dict[str, object]:
        """Give what `cinetechbench trajectory --json` prints."""
        path = self.path
        return {
            "estimator": path.source,
            "frames": len(path),
            "movements": list(self.movements),
            "label": self.label,
            "summary": self.summary,
            "cuts": list(path.cuts),
            "tracked": path.tracked,
            "uncertainty": asdict(path.uncertainty) if path.uncertainty else None,
            "warnings": list(path.notes),
            "focal": None if path.focal is None else path.focal.round(3).tolist(),
            "focal_assumed": path.assumed_lens,
        }


def check_tum_name(file: Path) -> None:
    """Refuse a name that would make other programs, or people, read TUM rows as something else."""
    if file.suffix.lower() in _OTHER_KINDS or file.name.lower() == MONST3R_FILE:
        raise InputError(f"A path is saved as TUM rows, which {file.name} is no name for. Give one that ends in .tum.")


def recover_trajectory(
    video: object,
    *,
    estimator: str | PoseFunction | None = None,
    monst3r: StrPath | None = None,
    monst3r_python: StrPath | None = None,
    monst3r_args: str | None = None,
) -> Trajectory:
    """Estimate the camera's path through a clip: a path, frames, or `{bytes, path}`. The options are the command's.

    Cuts, lost tracking and doubts are logged as warnings, and kept in `path.notes`. A second call on the same content
    is answered from the cache.
    """
    chosen = open_estimator(estimator, monst3r=monst3r, monst3r_python=monst3r_python, monst3r_args=monst3r_args)
    with on_disk(video) as file, each_message_once():  # the reader warns of damage too
        path = cached_path(file, chosen)
        path = replace(path, notes=(*path.notes, *reading_notes(file)), video_digest=content_digest(file)[:16])
        for note in path.notes:
            log.warning("%s: %s", file if isinstance(video, str | os.PathLike) else name_of(video) or "clip", note)
    if path.cuts:
        log.warning("Its shots get one label here. `cinetechbench shots` and find_shots give each its own.")
    diagnosis = diagnose(path)
    return Trajectory(path, diagnosis.movements, diagnosis.label, diagnosis.summary)
