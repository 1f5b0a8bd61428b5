"""The result of generated clips against their originals, however they were measured."""

from collections.abc import Mapping, Sequence

from ...errors import some
from ...formats.poses import signed_format
from ...results import Result
from ...scoring.trajectories import ABSOLUTE_ERRORS
from ...signature import Signature
from .rows import SIDES, Comparison
from .scoring import Scoring, Settings
from .tallying import summarised
from .warnings import about_coverage, about_drift, about_options, about_paths, about_units


def summarise(
    scoring: Scoring, settings: Settings, *, model: str, data: str | None, data_kind: str, warnings: Sequence[str] = ()
) -> Result:
    """`data` is the source's stamp. Without a source, the references themselves are the data."""
    rows = scoring.rows
    compared = {row.pair.id: row.comparison for row in rows if row.comparison}
    omitted = _omitted(scoring, settings, compared)
    metrics = list({metric for row in rows for metric in row.scores} - omitted.keys())
    made, originals = ([each.paths[side] for each in compared.values()] for side in SIDES)
    result = Result(
        task="generation",
        model=model,
        signature=_signed(
            "generation",
            settings.protocol,
            data or f"{data_kind}@{scoring.originals}",
            originals=scoring.originals if data else None,
            estimator=_estimators(compared),
            least_scale=settings.least_scale if compared and settings.protocol == "standard" else None,
            clip_model=scoring.clip_identity if "clip_is" in metrics else None,
            pose_format=signed_format(made),
            reference_pose_format=signed_format(originals),
            conditioning=settings.conditioning,
        ),
        data_kind=data_kind,
        metrics={},
        omitted=omitted,
        warnings=[
            *warnings,
            *about_options(made, originals, [clip for row in rows for clip in row.pair.clips], settings),
            *about_coverage(scoring, metrics),
            *about_paths(rows),
            *about_drift(compared),
            *(about_units(compared, settings.protocol) if ABSOLUTE_ERRORS[0] in metrics else ()),
        ],
        items=[row.to_item() for row in rows],
    )
    return summarised(result)


def _omitted(scoring: Scoring, settings: Settings, compared: Mapping[str, Comparison]) -> dict[str, str]:
    omitted: dict[str, str] = {}
    if still := [name for name, each in compared.items() if ABSOLUTE_ERRORS[0] not in each.errors]:
        reason = f"The paper protocol divides by the original's travel, and these do not translate: {some(still)}."
        omitted |= dict.fromkeys(ABSOLUTE_ERRORS, reason)
    if compared and settings.protocol == "standard" and not any("zoom_err" in row.scores for row in scoring.rows):
        omitted["zoom_err"] = "It needs focal lengths in both paths. The other errors cannot see a zoom."
    if all(row.clip_is is None for row in scoring.rows):
        unasked = "It was turned off." if settings.clip_model is None else "It failed for every clip."
        omitted["clip_is"] = scoring.why_no_clip or unasked
    return omitted


def _estimators(compared: Mapping[str, Comparison]) -> str | None:
    sides = [{each.paths[side].estimator or "poses" for each in compared.values()} for side in SIDES]
    return "/".join(dict.fromkeys("+".join(sorted(names)) for names in sides)) or None


def _signed(task: str, protocol: str, data: str, **settings: object) -> str:
    return str(Signature.of(task, protocol, data, **settings))
