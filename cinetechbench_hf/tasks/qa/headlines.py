"""The figures that a benchmark may name as its headline. Each is over all of its questions, stills and clips alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...errors import some
from ...formats.names import file_key
from ...notices import Notice
from ...results import Result
from ...scoring import accuracy
from ...scoring.accuracy import Marked
from ...scoring.average_precision import MEAN_AP, MeanPrecision, Scored
from ...scoring.statistics import Statistic
from ..matching import Matched

OVERALL = "overall_accuracy"
_NO_SCORES = (
    "It ranks the clips by a score for Yes, and no reply has one. Add a column `score`, or run a model that gives "
    "log-probabilities."
)
_NO_REPLIES = "The file has scores, but no Yes or No."


def _overall(marked: Sequence[Marked]) -> Statistic:
    return accuracy.tally(marked, "standard").renamed("overall_")


def _with_overall(result: Result) -> Result:
    baselines = accuracy.baselines(result.items)
    return replace(
        result,
        metrics=_overall(result.items).values() | result.metrics,
        intervals={OVERALL: accuracy.interval(result.items)} | result.intervals,
        baselines={name: {OVERALL: baselines[name]} | scores for name, scores in result.baselines.items()},
    )


def mean_precision(marked: Sequence[Marked]) -> Statistic:
    return MeanPrecision(
        Scored(each["id"], each["dimension"], file_key(each["id"]), each["label"] == "Yes", each.get("score"))
        for each in marked
    )


def share_of_yes(marked: Sequence[Marked]) -> float:
    return sum(each["label"] == "Yes" for each in marked) / len(marked)


def _with_mean_ap(result: Result) -> Result:
    marked: list[Marked] = result.items
    if not any("score" in each for each in marked):
        return replace(result, omitted=result.omitted | {MEAN_AP: _NO_SCORES})
    if not any(each["reply"] for each in marked):
        result = _without_accuracy(result)
    questions = {name: [each for each in marked if each["dimension"] == name] for name in result.groups}
    whole, parts = mean_precision(marked), {name: mean_precision(members) for name, members in questions.items()}
    shares = {name: share_of_yes(rows) for name, rows in questions.items()}
    chance = {MEAN_AP: 100 * sum(shares.values()) / len(shares)}  # what one score for every clip gets
    warnings = list(result.warnings)
    if unscored := [each["id"] for each in marked if "score" not in each]:
        words = f"{len(unscored)} of {len(marked)} rows have no score, and rank last in mean_ap: {some(unscored, 3)}."
        warnings.append(Notice("no_score", words))
    if barren := [name for name, share in shares.items() if not share]:
        warnings.append(Notice("no_yes", f"No clip is a Yes for {some(barren)}, so that counts as 0 in mean_ap."))
    return replace(
        result,
        partial=result.partial or bool(unscored),
        metrics=whole.values() | result.metrics,
        intervals=whole.intervals() | result.intervals,
        groups={name: part.values() | result.groups[name] for name, part in parts.items()},
        group_intervals={name: part.intervals() | result.group_intervals[name] for name, part in parts.items()},
        baselines=result.baselines | {"chance": chance | result.baselines.get("chance", {})},
        warnings=warnings,
    )


def _without_accuracy(result: Result) -> Result:
    """Scores alone make no choice, and an accuracy of 0 would misreport them."""
    return replace(
        result,
        metrics={},
        intervals={},
        counts=result.counts | {"scored": result.counts["unparsed"], "unparsed": 0},
        groups={name: {} for name in result.groups},
        group_intervals={name: {} for name in result.groups},
        baselines={},
        confusions={},
        omitted=result.omitted | dict.fromkeys(result.metrics, _NO_REPLIES),
        warnings=[
            warning
            for warning, code in zip(result.warnings, result.warning_codes, strict=True)
            if code not in ("unparsed", "many_unread", "own_scorer")
        ],
    )


@dataclass(frozen=True)
class Headline:
    add_to: Callable[[Result], Result]
    statistic: Callable[[Sequence[Marked]], Statistic]


HEADLINES = {OVERALL: Headline(_with_overall, _overall), MEAN_AP: Headline(_with_mean_ap, mean_precision)}


def with_headline(result: Result, matched: Matched) -> Result:
    metric = matched.benchmark.headline
    if metric is None:
        return result
    if (scorer := matched.benchmark.own_scorer) and (result.counts["unparsed"] or result.counts["failed"]):
        result = replace(result, warnings=[*result.warnings, Notice("own_scorer", f"{scorer} Ours does not.")])
    if matched.other_configs:
        reason = f"It is over all the questions, and those of {', '.join(matched.other_configs)} were left out."
        return replace(result, omitted=result.omitted | {metric: reason})
    lacking = [each["id"] for each in result.items if each["status"] == "scored" and "score" not in each]
    if metric == MEAN_AP and lacking and any("score" in each for each in result.items):
        reason = (
            f"{len(lacking)} of {len(result.items)} replies answer without a score for Yes, so they cannot be ranked "
            f"with the others: {some(lacking, 3)}. If `run` saved them, the same command asks for those again."
        )
        return replace(result, partial=True, omitted=result.omitted | {metric: reason})
    return with_headline_figures(result, metric)


def with_headline_figures(result: Result, metric: str | None) -> Result:
    return result if metric is None or metric in result.omitted else HEADLINES[metric].add_to(result)


def headline_tallies(result: Result) -> list[Statistic]:
    return [each.statistic(result.items) for metric, each in HEADLINES.items() if metric in result.metrics]
