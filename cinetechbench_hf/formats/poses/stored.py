"""The forms in which this package saves a path: samples in a result, TUM rows with comments, and RealEstate10K rows."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ... import limits, migrations
from ...errors import InputError, shorten
from ...geometry.path import CameraPath, Findings, Rival, Uncertainty
from ...geometry.resampling import progress_of, resampled
from ...geometry.rotations import quaternions_of
from ...geometry.transforms import inverted
from ...notices import Notice, code_of
from ...records import StrPath
from ..files import write_text
from .convert import NOMINAL_FPS, Rows, from_quaternions, usable_focal

MOST_SAMPLES = 32

_COMMENT = re.compile(
    r"#\s*cinetechbench\s+(source|video|unit|tracked|cuts|focal|side|uncertainty|findings|rival|note|codes):(.*)"
)
_MEASURED = [each.name for each in fields(Findings) if each.name != "probabilities"]
_LARGEST_CHANGES = (*[1e12] * 6, 500)  # the last is the logarithm of a zoom, whose exponential must be finite
_SCENE_DEPTH = "median scene depth"


def to_json(path: CameraPath) -> dict[str, Any]:
    """Give enough even samples to plot, relative to the first camera. Each is `tx ty tz qx qy qz qw [focal]`."""
    count, progress = min(len(path), MOST_SAMPLES), progress_of(path)
    poses, focal = resampled(path, progress, count)
    quaternions = quaternions_of(poses[:, :3, :3]).round(5)
    rows = np.column_stack([poses[:, :3, 3].round(9), quaternions, *([] if focal is None else [focal])]) + 0.0
    cuts = {max(1, int(np.ceil(progress[cut] * (count - 1) - 1e-9))) for cut in path.cuts}
    layout = " ".join(["%.5g"] * rows.shape[1])
    return {
        "source": path.source,
        "frames": len(path),
        "seconds": None if path.times is None else round(float(path.times[-1] - path.times[0]), 6),
        "tracked": float(path.tracked),
        "in_scene_depths": bool(path.in_scene_depths),
        "cut_samples": sorted(cuts),
        "samples": [layout % tuple(row) for row in rows.tolist()],
    }


def from_json(stored: Mapping[str, Any]) -> CameraPath:
    """Give the stored samples as a path, whose cuts count samples and not frames."""
    rows = Rows("A path in the result")
    try:
        numbers = np.array([sample.split() for sample in stored["samples"]], dtype=np.float64)
        rows.check_numbers(numbers)
        cuts = tuple(int(cut) for cut in stored["cut_samples"])
        seconds, tracked = float(stored["seconds"] or 0), float(stored["tracked"])
        if not (0 <= seconds < 1e20 and 0 <= tracked <= 1 and all(0 < cut < len(numbers) for cut in cuts)):
            raise ValueError
        return CameraPath(
            poses=from_quaternions(numbers[:, :3], numbers[:, 3:7], rows)[0],
            times=np.linspace(0, seconds, len(numbers)) if seconds else None,
            focal=usable_focal(numbers[:, 7]) if numbers.shape[1] > 7 else None,
            source=str(stored["source"]),
            cuts=cuts,
            tracked=tracked,
            in_scene_depths=bool(stored["in_scene_depths"]),
        )
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise InputError("A camera path in the result is damaged. Score the clips again to write it anew.") from None


# TUM rows. Comments above them keep what the rows cannot hold, such as warnings and focal lengths.


def _comments(path: CameraPath) -> list[str]:
    is_coded, spread = any(map(code_of, path.notes)), path.uncertainty
    values = [
        ("source", path.estimator),
        ("video", path.video_digest),
        ("unit", _SCENE_DEPTH if path.in_scene_depths else ""),
        ("tracked", repr(float(path.tracked)) if path.tracked < 1 else ""),
        ("cuts", " ".join(map(str, path.cuts))),
        ("focal", "" if path.focal is None else " ".join(f"{focal:.9g}" for focal in path.focal)),
        ("side", str(path.frame_side or "")),
        ("uncertainty", " ".join(f"{name} {value!r}" for name, value in vars(spread).items()) if spread else ""),
        ("findings", _findings_in_words(path.findings) if path.findings else ""),
        *(("rival", " ".join(map(str, [r.name, r.chance, r.share, *r.changes]))) for r in path.rivals),
        *(("note", note) for note in path.notes),
        ("codes", " ".join(code_of(note) or "path_note" for note in path.notes) if is_coded else ""),
    ]
    return [f"# cinetechbench {key}: {' '.join(value.split())}" for key, value in values if value]


def with_comments(path: CameraPath, headings: list[str], origin: str) -> CameraPath:
    for heading in headings:
        if remark := _COMMENT.search(heading):
            try:
                path = _with_comment(path, remark[1], remark[2].strip().strip(' \t,;"'))
            except ValueError:
                raise InputError(
                    f"{origin}: the comment '{shorten(heading, 50)}' does not fit the file's {len(path)} poses. "
                    "Remove it if you edited the rows."
                ) from None
    return replace(path, notes=migrations.coded_notes(path))


def _with_comment(path: CameraPath, key: str, value: str) -> CameraPath:
    words = re.split(r"[\s,;]+", value, maxsplit=limits.MAX_FRAMES)
    if key == "source":
        return replace(path, source=shorten(value, 200), estimated=True)
    if key == "video":
        return replace(path, video_digest=value[:64])
    if key == "unit":
        return replace(path, in_scene_depths=value == _SCENE_DEPTH)
    if key == "note":
        return replace(path, notes=(*path.notes[:20], shorten(value, 500)))
    if key == "codes":  # they no longer fit if a note was edited out
        return replace(path, notes=tuple(map(Notice, words, path.notes))) if len(words) == len(path.notes) else path
    if key == "uncertainty" and words[::2] == [each.name for each in fields(Uncertainty)]:
        numbers = [float(word) for word in words[1::2]]
        if 2 * len(numbers) == len(words) and all(0 <= number < 1e6 for number in numbers):
            return replace(path, uncertainty=Uncertainty(*numbers))
    if key == "findings":
        return replace(path, findings=_read_findings(words))
    if key == "rival":
        chance, share, *changes = map(float, words[1:])
        sizes = {len(changes), *(len(rival.changes) for rival in path.rivals)}  # one size, of 7 numbers to a frame
        fits = len(sizes) == 1 and len(changes) in range(14, 7 * len(path) + 1, 7)
        fits = fits and bool((np.abs(np.reshape(changes, (-1, 7))) < _LARGEST_CHANGES).all())
        if fits and 0 <= chance <= 1 and 0 <= share <= 1:
            return replace(path, rivals=(*path.rivals, Rival(words[0], chance, share, changes)))
    if key == "side" and 0 < int(value) <= limits.MAX_PIXELS:
        return replace(path, frame_side=int(value))
    if key == "tracked" and 0 <= float(value) <= 1:
        return replace(path, tracked=float(value))
    if key == "cuts" and all(0 < int(word) < len(path) for word in words):
        return replace(path, cuts=tuple(sorted(set(map(int, words)))))
    focal = usable_focal(np.array(words, dtype=np.float64)) if key == "focal" and len(words) == len(path) else None
    if focal is None:
        raise ValueError(key)
    return replace(path, focal=focal)


def write_realestate10k(file: StrPath, path: CameraPath, width: int, height: int) -> None:
    """Write the rows that CameraCtrl and VideoX-Fun read: they skip one line, and split the rest at single spaces.

    A row is `microseconds fx fy cx cy 0 0` and a 3×4 world-to-camera matrix. The lens is in picture sizes.
    """
    if path.focal is None:
        raise InputError("RealEstate10K rows need focal lengths, which this estimator does not give. Write TUM rows.")
    times = np.arange(len(path)) / NOMINAL_FPS if path.times is None else path.times
    focals = path.focal * max(width, height) / (path.frame_side or max(width, height))
    lines = [f"# cinetechbench {path.source}"]
    for time, focal, pose in zip(times, focals, inverted(path.poses), strict=True):
        numbers = np.round([focal / width, focal / height, 0.5, 0.5, 0, 0, *pose[:3].ravel()], 9) + 0.0  # no "-0"
        lines.append(" ".join([str(round(time * 1e6)), *(f"{number:.9f}" for number in numbers)]))
    write_text(Path(file), "\n".join([*lines, ""]))


def _findings_in_words(findings: Findings) -> str:
    numbers = {name: getattr(findings, name) for name in _MEASURED} | findings.probabilities
    return " ".join(f"{name} {value!r}" for name, value in numbers.items())


def _read_findings(words: list[str]) -> Findings:
    numbers = dict(zip(words[::2], map(float, words[1::2]), strict=True))
    measured = {name: numbers.pop(name, np.nan) for name in _MEASURED}
    chances = [measured["confidence"], *numbers.values()]
    if not (np.isfinite(list(measured.values())).all() and all(0 <= chance <= 1 for chance in chances)):
        raise ValueError(words)
    return Findings(probabilities=numbers, **measured)


def write_tum(file: StrPath, path: CameraPath) -> None:
    """Write `time tx ty tz qx qy qz qw` for each pose. Comments above keep the focal lengths, cuts and tracking."""
    times = np.arange(len(path)) / NOMINAL_FPS if path.times is None else path.times
    quaternions = quaternions_of(path.poses[:, :3, :3])
    quaternions *= np.copysign(1, quaternions[:, 3:])
    rows = np.column_stack([times, path.poses[:, :3, 3], quaternions]).round(9) + 0.0  # no "-0"
    lines = [" ".join(f"{number:.9f}" for number in row) for row in rows]
    write_text(Path(file), "\n".join([*_comments(path), "# time tx ty tz qx qy qz qw", *lines, ""]))
