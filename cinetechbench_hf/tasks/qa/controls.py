"""Scoring a question's further askings: its options in each rotation, and its repeats."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ... import limits
from ...benchmark.rotation import trials_of
from ...errors import InputError
from ...metric_specs import plain_key, title
from ...notices import Notice
from ...results import Result
from ...scoring import accuracy
from ...scoring.accuracy import Marked, Outcome
from ...scoring.statistics import Tally, wilson
from ..matching import Matched
from ..summaries import by_prefix
from .unread import read_again

if TYPE_CHECKING:
    from .model_reader import ModelReader

CIRCULAR = "circular_accuracy"


def mark_trials(
    marked: Sequence[Marked], matched: Matched, protocol: str, reader: "ModelReader | None"
) -> dict[str, int]:
    """Give each question the outcome of every asking, if its run had controls, and count the reader's work on them."""
    repeats = matched.asked.get("repeats", "1")
    if not (repeats.isdecimal() and 1 <= int(repeats) <= limits.MAX_REPEATS) or "+" in matched.asked.get(
        "circular", ""
    ):
        raise InputError("The replies come from runs with different rotations or repeats. Score each file alone.")
    circular = "circular" in matched.asked and protocol == "standard"
    if not circular and repeats == "1":
        return {}
    further = []
    for first, (item, _) in zip(marked, matched.pairs, strict=True):
        for trial in trials_of(item, circular, int(repeats))[1:]:
            place = (item.config, item.id, trial.repeat, trial.rotation)
            shown, reply = matched.askings.get(place, (trial.item, None))
            further.append((first, replace(trial, item=shown), accuracy.mark(shown, reply, protocol)))
    items, askings = [trial.item for _, trial, _ in further], [each for _, _, each in further]
    second_readings = read_again(items, askings, reader) if reader else {}
    for first in marked:
        first["trials"] = [_outcome(first, 0, 0)]
    for first, trial, each in further:
        first["trials"].append(_outcome(each, trial.repeat, trial.rotation))
    return {f"further_{name}": count for name, count in second_readings.items()}


def _outcome(marked: Marked, repeat: int, rotation: int) -> Outcome:
    choice, correct, status = marked["choice"], marked["correct"], marked["status"]
    return {"repeat": repeat, "rotation": rotation, "choice": choice, "correct": correct, "status": status}


def _circular_share(question: Marked) -> float:
    """The share of the repeats in which every rotation was right."""
    trials = question["trials"]
    return 1 - len({each["repeat"] for each in trials if not each["correct"]}) / len(
        {each["repeat"] for each in trials}
    )


def circular_tallies(marked: Sequence[Marked]) -> list[Tally]:
    if not any(each["rotation"] for question in marked for each in question.get("trials", ())):
        return []
    return [
        Tally.of_means({each["id"]: 100 * _circular_share(each) for each in part}, prefix + CIRCULAR)
        for prefix, part in by_prefix(marked).items()
    ]


def with_controls(result: Result, groups: Mapping[str, Sequence[Marked]]) -> Result:
    marked: list[Marked] = result.items
    if "circular" in result.settings and result.signed.protocol == "paper":
        result = replace(result, omitted=result.omitted | {CIRCULAR: "The paper protocol ties labels to letters."})
    if "trials" not in marked[0]:
        return result
    statuses = Counter(each["status"] for question in marked for each in question["trials"][1:])
    lacking = {status: statuses[status] for status in ("missing", "unparsed", "failed") if statuses[status]}
    warnings = list(result.warnings)
    if lacking:
        listed = ", ".join(f"{count} {status}" for status, count in lacking.items())
        text = f"Of the {statuses.total()} further askings, for rotations and repeats, some have no answer: {listed}."
        warnings.append(Notice("further_unanswered", f"{text} They are scored as a first asking would be."))
    details: dict[str, object] = {}
    for prefix, part in by_prefix(marked).items():
        chosen = Counter(each["choice"] for question in part for each in question["trials"])
        letters = sorted({letter for question in part for letter in question["options"]})
        details[f"{prefix}positions"] = {letter: chosen[letter] for letter in letters}
        if "repeats" in result.settings:
            details[f"{prefix}repeats"] = _spread(part, result.signed.protocol)
    result = replace(
        result,
        partial=result.partial or bool(statuses["missing"] or statuses["failed"]),
        counts=result.counts | {f"further_{status}": count for status, count in lacking.items()},
        warnings=warnings,
        details=result.details | details,
    )
    return _with_circular(result, groups) if circular_tallies(marked) else result


def _spread(part: Sequence[Marked], protocol: str) -> dict[str, object]:
    by_repeat = zip(*map(accuracy.repeats_of, part), strict=True)
    counted = ([each for each in one if protocol == "standard" or each["status"] == "scored"] for one in by_repeat)
    values = [100 * sum(each["correct"] for each in one) / max(len(one), 1) for one in counted]
    return {"accuracy": values, "mean": statistics.fmean(values), "std": statistics.stdev(values)}


def _with_circular(result: Result, groups: Mapping[str, Sequence[Marked]]) -> Result:
    parts = {prefix + CIRCULAR: part for prefix, part in by_prefix(result.items).items()}
    chance = {
        key: 100 * statistics.fmean(len(each["options"]) ** -len(each["options"]) for each in part)
        for key, part in parts.items()
    }
    spans = {key: wilson(sum(map(_circular_share, part)), len(part)) for key, part in parts.items()}
    in_groups = {name: 100 * statistics.fmean(map(_circular_share, members)) for name, members in groups.items()}
    return replace(
        result,
        metrics=result.metrics | {k: v for each in circular_tallies(result.items) for k, v in each.values().items()},
        intervals=result.intervals | {key: [100 * bound for bound in span] for key, span in spans.items()},
        groups={name: scores | {CIRCULAR: in_groups[name]} for name, scores in result.groups.items()},
        baselines=result.baselines | {"chance": result.baselines.get("chance", {}) | chance},
    )


def control_figures(result: Result) -> dict[str, str]:
    figures = {}
    for key, value in result.details.items():
        if plain_key(key) == "positions":
            figures[title(key)] = "chosen " + ", ".join(f"{letter} {count} times" for letter, count in value.items())
        elif plain_key(key) == "repeats":
            each = ", ".join(f"{score:.1f}" for score in value["accuracy"])
            figures[title(key)] = f"accuracy {each}; mean {value['mean']:.1f}, standard deviation {value['std']:.1f}"
    return figures
