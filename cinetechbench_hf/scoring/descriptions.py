"""Tallying descriptions: CAPability and balanced recall from a judge's verdicts, and BLEU@4, METEOR and ROUGE-L."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np

from ..records import CONFIG_SPECS, Status
from ..signature import Signature
from ..taxonomy import Group
from . import balanced_recall, capability, captions
from .statistics import Tally
from .summary import Confusions, Scores, Summary, Tallied, by_config, status_counts, stored_key

CONSTANT = "constant description"  # the baseline that names each dimension's commonest label
NGRAM_METRICS = ("bleu4", "meteor", "rouge_l")


class DescriptionRow(TypedDict):
    """One description and its verdicts, as a result stores them."""

    id: str
    config: str
    description: str
    status: Status
    verdicts: dict[str, capability.Mark]  # by dimension
    caption_counts: list[float] | None  # None where there is no reference text to count against
    error: NotRequired[str]


Rows = Sequence[DescriptionRow]


def marks_of(rows: Rows) -> capability.Marks:
    return {row["id"]: row["verdicts"] for row in rows}


def judge_failures(rows: Rows) -> list[tuple[str, str]]:
    """List the id and the error of each failed call."""
    return [(row["id"], each["error"]) for row in rows for each in row["verdicts"].values() if each["score"] is None]


def summarise(rows: Rows, signature: Signature, omitted: Mapping[str, str]) -> Summary:
    configs = by_config(rows)
    parts: dict[str, Tallied] = {}
    groups: dict[Group, Tallied] = {}
    details: dict[str, Any] = {}
    commonest: dict[str, str] = {}
    confusions: Confusions = {}
    reasons: dict[str, str] = {}
    for config, part in configs.items():
        marks = marks_of(part)
        constant = capability.constant_marks(marks)
        parts[config] = _tallied_config(part, constant, signature.protocol)
        groups |= _tallied_groups(part, constant)
        commonest |= capability.commonest_labels(marks)
        confusions |= capability.confusions(marks)
        if mean := capability.labels_per_hit(marks):
            details[stored_key(capability.LABELS_PER_HIT, config, configs)] = mean
        metrics = {key for each in parts[config].statistics for key in each.values()}
        for key, reason in _why_omitted(part, metrics, signature.protocol).items():
            reasons[stored_key(key, config, configs)] = reason
    counts = status_counts(rows)
    return Summary(
        parts=parts,
        groups=groups,
        counts=counts,
        partial=bool(counts["missing"] or counts["failed"]),
        details=details | {"constant_description": commonest, "failed_judge_calls": len(judge_failures(rows))},
        confusions=confusions,
        omitted=reasons,
    )


def _tallied_config(rows: Rows, constant: capability.Marks, protocol: str) -> Tallied:
    marks = marks_of(rows)
    tallies: list[Tally] = []
    baselines: dict[str, Scores] = {}
    if counts := {row["id"]: row["caption_counts"] for row in rows if row["caption_counts"]}:
        tallies.append(Tally(list(counts), np.array(list(counts.values()), dtype=np.float64), captions.aggregate))
    if (verdicts := capability.tally(marks)).ids:
        tallies.append(verdicts)
        baselines[CONSTANT] = capability.tally(constant).values()
        if protocol == "standard" and balanced_recall.is_countable(marks):
            tallies.append(balanced_recall.tally(marks))
            baselines[CONSTANT] |= balanced_recall.tally(constant).values()
            baselines["chance"] = {balanced_recall.METRIC: balanced_recall.chance(marks)}
    return Tallied(rows, tallies, baselines)


def _tallied_groups(rows: Rows, constant: capability.Marks) -> dict[Group, Tallied]:
    groups = {}
    for group, marks in capability.by_group(marks_of(rows)).items():
        baseline = capability.tally({item: {group.whole: constant[item][group.whole]} for item in marks})
        tallies = [each for each in (capability.tally(marks), capability.labels_per_hit_tally(marks)) if each.ids]
        groups[group] = Tallied([row for row in rows if row["id"] in marks], tallies, {CONSTANT: baseline.values()})
    return groups


def _why_omitted(rows: Rows, metrics: Collection[str], protocol: str) -> dict[str, str]:
    if CONFIG_SPECS[rows[0]["config"]].is_clip:
        no_texts = "the data has no reference descriptions of clips. They come from video_description.json."
    else:
        no_texts = "the data has no reference descriptions. They come from image_description_annotation.json."
    no_verdicts = "every call to the judge failed." if judge_failures(rows) else "the data has no labels."
    reasons = dict.fromkeys(NGRAM_METRICS, no_texts) | dict.fromkeys(capability.METRICS, no_verdicts)
    if protocol == "standard":
        no_lists = "this judge only rules on a movement, so the moves that a description names cannot be counted."
        reasons[balanced_recall.METRIC] = no_lists if "f1" in metrics else no_verdicts
    return {key: reason for key, reason in reasons.items() if key not in metrics}
