"""Tallying generated clips, whether they were held against originals or against target movements."""

import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ..camera.diagnosis import ARCS, DIRECTIONS, SHAKE, STATIC, TRACKING
from ..camera.verdicts import VERDICTS, MovementVerdict
from ..records import Status
from ..signature import Signature
from ..taxonomy import AXES, MOVEMENT, Group, movement_groups
from .statistics import Tally, values_of
from .summary import Scores, Summary, Tallied, status_counts
from .trajectories import ERRORS

MATCH_RATE, LOOSE_MATCH_RATE = "match_rate", "loose_match_rate"
COMBINED = "combined"
_METRICS = (*ERRORS, "clip_is", MATCH_RATE, LOOSE_MATCH_RATE)
GROUP_ORDER = (
    *AXES[MOVEMENT],
    *(name for kind, both in (*DIRECTIONS.items(), ("arc", ARCS)) for name in (*both, kind)),
    TRACKING,
    SHAKE,
    COMBINED,
)


class Movement(TypedDict):
    """The verdict on a clip's movement, with both sides in words and as labels."""

    reference: str
    generated: str
    verdict: MovementVerdict
    unsure: NotRequired[bool]  # another estimate could well give another verdict
    size_share: NotRequired[float | None]  # how far the camera went, as a share of how far the original's did
    reference_label: str
    generated_label: str


class MoveAsked(TypedDict):
    move: str
    speed: str | None
    words: str  # of the prompt, that it was read from


class ClipRow(TypedDict):
    """One generated clip, as a result stores it. The fields from `frozen` on are there if it has a camera path."""

    id: str
    status: Status
    label: str
    error: NotRequired[str]
    rot_err: NotRequired[float]
    trans_err: NotRequired[float]
    cam_mc: NotRequired[float]
    trans_err_abs: NotRequired[float]
    cam_mc_abs: NotRequired[float]
    zoom_err: NotRequired[float]
    clip_is: NotRequired[float]
    match_rate: NotRequired[float]
    loose_match_rate: NotRequired[float]
    prompt: NotRequired[str]  # this and the next three are for a clip that has a target
    moves_asked: NotRequired[list[MoveAsked]]
    read_by: NotRequired[str]  # "model", if the rules did not read the prompt
    reason: NotRequired[str]  # why it is unparsed
    frozen: NotRequired[Scores]  # the scores of a camera that does nothing
    uncertainty: NotRequired[Scores]  # each error's standard deviation from the estimator's own noise
    movement: NotRequired[Movement]
    poorly_tracked: NotRequired[bool]
    notes: NotRequired[list[str]]
    tracked: NotRequired[dict[str, float]]  # these three are by side: generated, and reference if there is one
    cuts: NotRequired[dict[str, list[int]]]
    paths: NotRequired[dict[str, dict[str, Any]]]


Rows = Sequence[ClipRow]


def clip_similarity(generated: ArrayLike, reference: ArrayLike) -> float:
    """Give CLIP-IS: the mean cosine between two clips' embeddings at the same times, floored at 0."""
    first, second = np.asarray(generated, dtype=np.float64), np.asarray(reference, dtype=np.float64)
    cosines = (first * second).sum(axis=1) / np.sqrt((first * first).sum(axis=1) * (second * second).sum(axis=1))
    return float(np.clip(cosines.mean(), 0, 1))


def judged(rows: Iterable[ClipRow]) -> list[ClipRow]:
    """Give the clips that have a camera path, and so a verdict."""
    return [row for row in rows if "movement" in row]


def move_asked(row: ClipRow) -> str | None:
    """Give the one move that a clip's prompt asks for, or COMBINED. Results of earlier releases hold no moves."""
    if not (asked := {each["move"] for each in row.get("moves_asked", ())}):
        return None
    first, *others = asked - {STATIC, SHAKE} or asked - {SHAKE} or asked
    return COMBINED if others else first


def summarise(rows: Rows, signature: Signature, omitted: Mapping[str, str]) -> Summary:
    metrics = [key for key in _METRICS if key not in omitted and any(key in row for row in rows)]
    by_label = "against" in signature.fields or all(row["label"] for row in rows)
    groups = _by_movement([row for row in rows if row.keys() & metrics], by_label)
    counts = status_counts(rows)
    details: dict[str, Any] = {}
    if signature.protocol == "standard" and MATCH_RATE not in metrics:
        details["medians"] = {key: statistics.median(_by_id(rows, key).values()) for key in metrics}
    if with_paths := judged(rows):
        counts["poorly_tracked"] = sum(row["poorly_tracked"] for row in with_paths)
        counts["with_cuts"] = sum(any(row["cuts"].values()) for row in with_paths)
        details["movements"] = _verdict_shares(with_paths)
        details["group_movements"] = {str(group): _verdict_shares(judged(each)) for group, each in groups.items()}
        details["grouped_by"] = "label" if by_label else "the original's path"
    frozen = _tallies([{"id": row["id"], **row["frozen"]} for row in rows if "frozen" in row], metrics)
    baselines = {"frozen camera": values_of(frozen)} if frozen else {}
    return Summary(
        parts={"generation": Tallied(rows, _tallies(rows, metrics), baselines)},
        groups={group: Tallied(members, _tallies(members, metrics)) for group, members in groups.items()},
        counts=counts,
        partial=counts["scored"] + counts["unparsed"] < len(rows),
        details=details,
    )


def _by_id(rows: Iterable[Mapping[str, Any]], metric: str) -> dict[str, float]:
    return {row["id"]: row[metric] for row in rows if metric in row}


def _tallies(rows: Sequence[Mapping[str, Any]], metrics: Iterable[str]) -> list[Tally]:
    """A clip that lacks a metric is left out of its mean."""
    return [Tally.of_means(values, metric) for metric in metrics if (values := _by_id(rows, metric))]


def _by_movement(rows: Rows, by_label: bool) -> dict[Group, list[ClipRow]]:
    """Group clips by the move asked for, by their annotated movement, or else by what the original's path shows."""
    groups: dict[Group, list[ClipRow]] = {}
    for row in rows if by_label else judged(rows):
        label = row["label"] if by_label else row["movement"]["reference_label"]
        names = [move] if (move := move_asked(row)) else movement_groups(label)
        for depth in range(len(names)):
            groups.setdefault(Group(*names[: depth + 1]), []).append(row)
    return {group: groups[group] for group in sorted(groups, key=lambda each: (GROUP_ORDER.index(each.whole), each))}


def _verdict_shares(rows: Rows) -> dict[str, Mapping[str, float]]:
    verdicts = Counter(row["movement"]["verdict"] for row in rows)
    return {
        "counts": {verdict: verdicts[verdict] for verdict in VERDICTS},
        "shares": {verdict: verdicts[verdict] / len(rows) for verdict in VERDICTS},
    }
