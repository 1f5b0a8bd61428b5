"""From the items of generated clips to every figure of their result, against originals and targets alike."""

import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...camera.verdicts import VERDICTS
from ...groups import Group
from ...results import Result
from ...scoring.statistics import Tally, intervals_of, values_of
from ...scoring.trajectories import ERRORS
from ...taxonomy import AXES, MOVEMENT, movement_groups
from ..summaries import status_counts
from ..views import Untracked

Stored = Mapping[str, Any]  # one of a result's items

MATCH_RATE = "match_rate"
_METRICS = (*ERRORS, "clip_is", MATCH_RATE)
_GROUPS = (*AXES[MOVEMENT], "combined")


def summarised(result: Result) -> Result:
    items, judged, metrics, groups = result.items, judged_items(result.items), _metrics_of(result), by_movement(result)
    whole = tallies_of(items, metrics)
    parts = {name: tallies_of(members, metrics) for name, members in groups.items()}
    counts = status_counts(item["status"] for item in items)
    details: dict[str, object] = {}
    if result.signed.protocol == "standard" and MATCH_RATE not in metrics:
        details["medians"] = {key: statistics.median(item[key] for item in items if key in item) for key in metrics}
    if judged:
        counts["poorly_tracked"] = untracked(result).clips
        counts["with_cuts"] = sum(any(item["cuts"].values()) for item in judged)
        details["movements"] = _verdict_shares(judged)
        details["group_movements"] = {name: _verdict_shares(judged_items(members)) for name, members in groups.items()}
        details["grouped_by"] = "label" if _has_labels(result) else "the original's path"
    frozen = tallies_of([{"id": item["id"], **item["frozen"]} for item in judged if "frozen" in item], metrics)
    return replace(
        result,
        partial=counts["scored"] < len(items),
        metrics=values_of(whole),
        intervals=intervals_of(whole),
        counts=counts,
        groups={name: values_of(each) for name, each in parts.items()},
        group_intervals={name: intervals_of(each) for name, each in parts.items()},
        group_sizes={name: len(members) for name, members in groups.items()},
        # Stored results against targets may have this baseline without its items' shares of it.
        baselines={"frozen camera": values_of(frozen)} if frozen else result.baselines,
        details=details,
    )


def _metrics_of(result: Result) -> list[str]:
    return [key for key in _METRICS if key not in result.omitted and any(key in item for item in result.items)]


def tallies(result: Result) -> list[Tally]:
    return tallies_of(result.items, result.metrics)


def tallies_of(items: Sequence[Stored], metrics: Iterable[str]) -> list[Tally]:
    """A clip that lacks a metric is left out of its tally."""
    values = {metric: {item["id"]: item[metric] for item in items if metric in item} for metric in metrics}
    return [Tally.of_means(by_id, metric) for metric, by_id in values.items() if by_id]


def judged_items(items: Iterable[Stored]) -> list[Stored]:
    return [item for item in items if "movement" in item]


def untracked(result: Result, group: str = "") -> Untracked:
    judged = judged_items(by_movement(result).get(group, ()) if group else result.items)
    return Untracked(sum(item["poorly_tracked"] for item in judged), len(judged))


def by_movement(result: Result) -> dict[str, list[Stored]]:
    """Group the scored clips by the annotated movement, or failing that by what the original's path shows."""
    metrics, has_labels = _metrics_of(result), _has_labels(result)
    groups: dict[tuple[str, ...], list[Stored]] = {}
    for item in (item for item in result.items if item.keys() & metrics):
        names = movement_groups(item["label"] if has_labels else item.get("movement", {}).get("reference_label", ""))
        for depth in range(len(names)):
            groups.setdefault(tuple(names[: depth + 1]), []).append(item)
    return {str(Group(*key)): groups[key] for key in sorted(groups, key=lambda key: (_GROUPS.index(key[0]), key))}


def _has_labels(result: Result) -> bool:
    return "against" in result.settings or all(item["label"] for item in result.items)


def _verdict_shares(judged: Sequence[Stored]) -> dict[str, Mapping[str, float]]:
    verdicts = Counter(item["movement"]["verdict"] for item in judged)
    return {
        "counts": {verdict: verdicts[verdict] for verdict in VERDICTS},
        "shares": {verdict: verdicts[verdict] / len(judged) for verdict in VERDICTS},
    }
