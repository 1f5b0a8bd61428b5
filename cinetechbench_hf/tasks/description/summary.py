"""From the rows of descriptions to a result's metrics, intervals and baselines."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...records import CONFIG_SPECS
from ...results import Result
from ...scoring import balanced_recall, capability, captions
from ...scoring.statistics import Tally, intervals_of
from ...signature import Signature
from ..matching import Matched
from ..summaries import by_prefix, status_counts
from .rows import Row, judge_failures, marks_of

BASELINE, CHANCE = "constant description", "chance"
NGRAM_METRICS = ("bleu4", "meteor", "rouge_l")


def summarise(rows: list[Row], matched: Matched, signature: Signature, warnings: list[str]) -> Result:
    return summarised(
        Result(
            task="description",
            model=matched.model,
            signature=str(signature),
            data_kind=matched.data_kind,
            metrics={},
            warnings=warnings,
            items=rows,
        )
    )


def summarised(result: Result) -> Result:
    rows: list[Row] = result.items
    parts = by_prefix(rows)
    marks = {prefix: marks_of(part) for prefix, part in parts.items() if capability.tally(marks_of(part)).ids}
    groups = {name: group for each in marks.values() for name, group in capability.by_group(each).items()}
    group_tallies = {name: capability.tally(group) for name, group in groups.items()}
    all_tallies = _tallies(parts, result.signed.protocol)
    metrics = {key: value for tally in all_tallies for key, value in tally.values().items()}
    counts = status_counts(row["status"] for row in rows)
    details: dict[str, Any] = {
        f"{prefix}labels_per_hit": mean for prefix, each in marks.items() if (mean := capability.labels_per_hit(each))
    }
    details["constant_description"] = {
        dimension: label for each in marks.values() for dimension, label in capability.commonest_labels(each).items()
    }
    details["failed_judge_calls"] = len(judge_failures(rows))
    return replace(
        result,
        partial=bool(counts["missing"] or counts["failed"]),
        metrics=metrics,
        intervals=intervals_of(all_tallies),
        counts=counts,
        groups={name: tally.values() | _listed(groups[name]) for name, tally in group_tallies.items()},
        group_intervals={name: spans for name, tally in group_tallies.items() if (spans := tally.intervals())},
        group_sizes={name: len(group) for name, group in groups.items()},
        baselines=_baselines(marks, metrics),
        confusions={name: table for each in marks.values() for name, table in capability.confusions(each).items()},
        omitted=_omitted(parts, metrics, result.signed.protocol),
        details=details,
    )


def tallies(result: Result) -> list[Tally]:
    return _tallies(by_prefix(result.items), result.signed.protocol)


def _tallies(parts: Mapping[str, list[Row]], protocol: str) -> list[Tally]:
    found = []
    for prefix, part in parts.items():
        counts = {row["id"]: each for row in part if (each := row.get("caption_counts"))}
        ngrams = Tally(list(counts), np.array(list(counts.values()), dtype=np.float64), captions.aggregate)
        marks = marks_of(part)
        own = [ngrams, capability.tally(marks)]
        if protocol == "standard" and balanced_recall.is_countable(marks):
            own.append(balanced_recall.tally(marks))
        found += [tally.renamed(prefix) for tally in own if tally.ids]
    return found


def _baselines(marks: Mapping[str, capability.Marks], metrics: Mapping[str, float]) -> dict[str, dict[str, float]]:
    baselines: dict[str, dict[str, float]] = {}
    for prefix, each in marks.items():
        constant = capability.constant_marks(each)
        scores = capability.tally(constant).values()
        baselines.setdefault(BASELINE, {}).update({prefix + key: value for key, value in scores.items()})
        if (key := prefix + balanced_recall.METRIC) in metrics:
            baselines[BASELINE][key] = balanced_recall.tally(constant).values()[balanced_recall.METRIC]
            baselines.setdefault(CHANCE, {})[key] = balanced_recall.chance(each)
    return baselines


def _listed(group: capability.Marks) -> dict[str, float]:
    mean = capability.labels_per_hit(group)
    return {} if mean is None else {"labels_per_hit": mean}


def _omitted(parts: Mapping[str, list[Row]], metrics: Mapping[str, float], protocol: str) -> dict[str, str]:
    reasons: dict[str, str] = {}
    for prefix, part in parts.items():
        if CONFIG_SPECS[part[0]["config"]].is_clip:
            no_texts = "the data has no reference descriptions of clips. They come from video_description.json."
        else:
            no_texts = "the data has no reference descriptions. They come from image_description_annotation.json."
        no_verdicts = "every call to the judge failed." if judge_failures(part) else "the data has no labels."
        reasons |= {prefix + key: no_texts for key in NGRAM_METRICS}
        reasons |= {prefix + key: no_verdicts for key in capability.METRICS}
        if protocol == "standard":
            no_lists = "this judge only rules on a movement, so the moves that a description names cannot be counted."
            reasons[prefix + balanced_recall.METRIC] = no_lists if prefix + "f1" in metrics else no_verdicts
    return {key: reason for key, reason in reasons.items() if key not in metrics}
