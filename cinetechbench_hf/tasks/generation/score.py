"""Scoring generated videos against their originals: trajectory errors, movements and CLIP-IS."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...benchmark.sources import Data, Source, open_source
from ...camera.estimators import PoseFunction, open_estimator
from ...errors import InputError, shorten
from ...formats.poses import check_pose_format
from ...locations import SAMPLE
from ...models.clip_choice import DEFAULT_CLIP_MODEL, check_clip_name
from ...records import StrPath, check_protocol
from ...results import Result
from ...scoring.trajectories import LEAST_SCALE, check_least_scale
from ...workers.measuring import check_workers
from ...workers.schedule import Failure
from ..summaries import finished
from .clips import gather
from .pairs import Pair, Paired, pair_up
from .run_record import read_record
from .scoring import Settings, score_pairs
from .summary import summarise
from .whereabouts import remember_videos


def score_generation(
    generated: Any,
    references: Any = None,
    *,
    data: Data = None,
    targets: StrPath | Mapping[str, str] | None = None,
    protocol: str = "standard",
    clip: bool = True,
    clip_model: str | None = None,
    estimator: str | PoseFunction | None = None,
    monst3r: StrPath | None = None,
    monst3r_python: StrPath | None = None,
    monst3r_args: str | None = None,
    pose_format: str | None = None,
    reference_pose_format: str | None = None,
    least_scale: float = LEAST_SCALE,
    conditioning: str | None = None,
    allow_missing: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    name: str | None = None,
) -> Result:
    """Score generated clips against their originals.

    `generated` and `references` are each a folder, a mapping from names to clips, a list of clips, or one clip.
    A clip is the path of a video, a pose file, a folder of frames or an estimator's result folder; `{bytes, path}`;
    N×4×4 or N×3×4 poses, camera-to-world unless `pose_format` is "w2c"; or frames, as `camera_reward` takes.
    `pose_format` covers both sides, unless `reference_pose_format` is given for the originals.

    `data` ("sample", a folder or a Hub id) says which clips are expected and how they are labelled, and supplies the
    originals unless `references` does. With neither, it is the real benchmark.

    `targets` takes the place of the originals: a CSV file of `file_name,movement`, or a mapping from names to labels or
    sentences. The clips then get only their movements' verdicts.

    `estimator` is a name, or a function from N×H×W×3 frames to N camera-to-world poses, which the signature then
    names. The other options are the command's.
    """
    name, conditioning = _as_recorded(generated, name, conditioning)
    settings = checked_settings(
        protocol=protocol,
        clip_model=(clip_model or DEFAULT_CLIP_MODEL) if clip else None,
        estimator=estimator,
        monst3r=monst3r,
        monst3r_python=monst3r_python,
        monst3r_args=monst3r_args,
        pose_format=pose_format,
        reference_pose_format=reference_pose_format,
        least_scale=least_scale,
        conditioning=conditioning,
        allow_missing=allow_missing,
        workers=workers,
        ray=ray,
    )
    if targets is not None:
        given = {"--references": references, "--data": data, "--clip-model": clip_model}
        given["--reference-pose-format"] = reference_pose_format
        unused = [flag for flag, value in given.items() if value is not None]
        unused += ["--protocol paper"] * (protocol != "standard") + ["--least-scale"] * (least_scale != LEAST_SCALE)
        if unused:
            raise InputError(f"{unused[0]} is for scoring against originals. Leave out either that or --targets.")
    with tempfile.TemporaryDirectory(prefix="cinetechbench-") as scratch:
        made = gather(generated, "generated", Path(scratch), pose_format)
        if targets is not None:
            from .against_targets import score_targets  # reading sentences loads the lexicon

            return finished(score_targets(made, targets, settings, name or made.name))
        originals = None
        if references is not None:
            originals = gather(references, "references", Path(scratch), settings.reference_pose_format)
        source = open_source(data) if data is not None or originals is None else None
        return score_paired(pair_up(made, originals, source), settings, source, name or made.name)


def score_paired(
    paired: Paired, settings: Settings, source: Source | None, model: str, errors: Mapping[str, str] | None = None
) -> Result:
    """`errors` say, by id, why a generator made no clip."""
    scoring = score_pairs(paired.pairs, settings, paired.warnings)
    for row in scoring.rows:
        row.failures += [Failure(errors[row.pair.id], False)] if errors and row.pair.id in errors else []
    result = summarise(
        scoring,
        settings,
        model=model,
        data=source.stamp(["generation"]) if source else None,
        data_kind=source.kind_of(["generation"]) if source else kind_of(paired.pairs),
        warnings=paired.warnings,
    )
    result = finished(result, source.odd_rows(["generation"]) if source else [])
    remember_videos(result, {pair.id: pair.clips for pair in paired.pairs})
    return result


def _as_recorded(generated: object, name: str | None, conditioning: str | None) -> tuple[str | None, str | None]:
    """A folder that `run generation` filled knows its model and its conditioning."""
    record = read_record(Path(generated).expanduser()) if isinstance(generated, str | os.PathLike) else None
    if record is None:
        return name, conditioning
    made_with = str(record.settings.get("conditioning"))
    if conditioning not in (None, made_with):
        raise InputError(f"The videos in {generated} were made with --conditioning {shorten(made_with)}. Leave it out.")
    return name or str(record.settings.get("model")), made_with


def checked_settings(
    *,
    estimator: str | PoseFunction | None = None,
    monst3r: StrPath | None = None,
    monst3r_python: StrPath | None = None,
    monst3r_args: str | None = None,
    **given: Any,
) -> Settings:
    """Check every option before any work is done."""
    chosen = open_estimator(estimator, monst3r=monst3r, monst3r_python=monst3r_python, monst3r_args=monst3r_args)
    given["reference_pose_format"] = given.get("reference_pose_format") or given.get("pose_format")
    settings = Settings(estimator=chosen, prefers_videos=estimator is not None, **given)
    check_protocol(settings.protocol)
    check_pose_format(settings.pose_format)
    check_pose_format(settings.reference_pose_format)
    check_least_scale(settings.least_scale)
    if settings.clip_model is not None:
        check_clip_name(settings.clip_model)
    if settings.conditioning not in (None, "first", "first-last"):
        raise InputError(f"The conditioning must be 'first' or 'first-last', not '{shorten(settings.conditioning)}'.")
    if settings.ray is not None and chosen.version is None:
        raise InputError("A function as the estimator runs in this process, and not on Ray. Leave ray out.")
    check_workers(settings.workers, settings.ray)
    return settings


def kind_of(pairs: list[Pair]) -> str:
    """The sample's clips stay marked as the sample when they are given as plain references."""
    origins = [Path(pair.reference.origin) for pair in pairs if pair.reference]
    return "sample" if any(origin.resolve().is_relative_to(SAMPLE) for origin in origins) else "custom"
