"""Whether two results really differ: a paired test over the items that both have."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..errors import InputError, shorten, some
from ..feedback import log
from ..groups import Group
from ..metric_specs import CLIPS, chief_metric, spec_of
from ..notices import Notice
from ..records import TASK_CONFIGS
from ..results import Result
from ..scoring.statistics import Difference, Statistic, paired
from ..tasks import asked, task_named
from . import names
from .alike import differences, in_words
from .noise import noise_of_gaps
from .reading import (
    Stored,
    caveats,
    conditions,
    data_kind,
    is_partial,
    read_results,
    reading_items,
    tallies_by_metric,
    untracked,
)
from .shared import narrowed

LEVEL = 0.05


@dataclass(frozen=True, kw_only=True)
class GroupDifference(Difference):
    metric: str
    adjusted_p_value: float  # by Holm's method, over all the groups of a comparison


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The differences `a - b`, by metric and by group. docs/reference/files.md describes the fields."""

    a: str
    b: str
    signature: str
    metrics: dict[str, Difference]
    groups: dict[str, GroupDifference]
    warnings: list[str]
    estimator_noise: dict[str, float] = field(default_factory=dict)  # by metric; a smaller gap is undecided
    untracked: list[str] = field(default_factory=list)  # the metrics and groups in which either was mostly untracked

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)


def compare(a: Stored, b: Stored, *, across: str | Sequence[str] = ()) -> Comparison:
    """Give each metric's difference `a - b`, with its 95% interval and the p-value of a paired test.

    Takes results, scorecards, or their files or folders. It refuses two whose signatures are not comparable, but for
    the fields that `across` names. Scorecards are compared in each part that both have.
    """
    all_a, all_b = read_results(a), read_results(b)
    if {*map(_part_name, all_a)}.isdisjoint(map(_part_name, all_b)):  # one may lack a part of the other's overall
        all_a, all_b = read_results(a, by_part=True), read_results(b, by_part=True)
    firsts, seconds = _cut_to(all_a, all_b), _cut_to(all_b, all_a)
    fields = _checked_fields([across] if isinstance(across, str) else across, [*firsts, *seconds])
    pairs = [(first, second) for first in firsts for second in seconds if _part_name(first) == _part_name(second)]
    if not pairs and len(firsts) + len(seconds) > 2:
        has = (some(map(_part_name, results)) for results in (firsts, seconds))
        raise InputError("There is no part to compare: A has {}, and B has {}.".format(*has))
    parts = [_compare_one(*pair, fields) for pair in pairs or [(firsts[0], seconds[0])]]
    comparison = parts[0] if len(parts) == 1 else _joined([first for first, _ in pairs], parts)
    if pairs and (alone := _configs(all_a) ^ _configs(all_b)):
        comparison.warnings.append(Notice("not_compared", f"Only one of the two has {some(sorted(alone))}."))
    for warning in comparison.warnings:
        log.warning(warning)
    return comparison


def _cut_to(results: Sequence[Result], others: Sequence[Result]) -> list[Result]:
    return [part for each in results for part in [*filter(None, (narrowed(each, like) for like in others))] or [each]]


def _configs(results: Sequence[Result]) -> set[str]:
    return {config for result in results for config in result.signed.configs or [result.task]}


def _part_name(result: Result) -> str:
    return "+".join(result.signed.configs) or result.task


def _checked_fields(across: Sequence[str], results: Sequence[Result]) -> list[str]:
    fields = [name.strip().lstrip("-").replace("-", "_") for name in across]
    known = {key for result in results for key in conditions(result)} - {"task", "data", "configs", "benchmark"}
    if unknown := [name for name in fields if name not in known]:
        raise InputError(f"Cannot compare across '{shorten(unknown[0])}'. Choose from {some(sorted(known), 20)}.")
    return fields


def _joined(results: Sequence[Result], parts: Sequence[Comparison]) -> Comparison:
    """Give the clips' metrics their prefix, as one result of both would, and name each group with its part."""
    metrics: dict[str, Difference] = {}
    groups: dict[str, GroupDifference] = {}
    for result, part in zip(results, parts, strict=True):
        name = _part_name(result)
        prefix = CLIPS if name in TASK_CONFIGS[result.task][1:] else ""
        metrics |= {prefix + metric: each for metric, each in part.metrics.items()}
        groups |= {f"{name}: {group}": each for group, each in part.groups.items()}
    adjusted = zip(groups.items(), holm([each.p_value for each in groups.values()]), strict=True)
    return replace(
        parts[0],
        signature=" ".join(part.signature for part in parts),
        metrics=metrics,
        untracked=[key for part in parts for key in part.untracked],
        estimator_noise={key: noise for part in parts for key, noise in part.estimator_noise.items()},
        groups={name: replace(each, adjusted_p_value=p_value) for (name, each), p_value in adjusted},
        warnings=list(dict.fromkeys(warning for part in parts for warning in part.warnings)),
    )


def _compare_one(first: Result, second: Result, across: Sequence[str]) -> Comparison:
    of_settings = _check_comparable(first, second, across)
    tallies_a, tallies_b = tallies_by_metric(first), tallies_by_metric(second)
    shared = [metric for metric in first.metrics if metric in second.metrics]
    metrics: dict[str, Difference] = {}
    for metric in shared:
        if metric not in metrics:
            metrics |= paired(tallies_a[metric], tallies_b[metric])
    metrics = {metric: metrics[metric] for metric in shared if metric in metrics}
    if not metrics:
        raise InputError("The two results have no scored item in common, so there is nothing to compare.")
    fewer = [
        metric
        for metric, each in metrics.items()
        if each.items < max(len(tallies_a[metric].ids), len(tallies_b[metric].ids))
    ]
    warnings = [*of_settings, *_warnings(first, second, metrics, fewer)]
    noise = noise_of_gaps(first, second)
    if undecided := [names.title(key) for key, each in metrics.items() if 0 < abs(each.difference) < noise.get(key, 0)]:
        text = f"The gap is within the camera estimator's own noise, so the order is undecided: {', '.join(undecided)}."
        warnings.append(Notice("within_estimator_noise", text))
    groups = _group_differences(*(_with_only(shared, each) for each in (first, second)))

    def is_untracked(group: str = "") -> bool:
        return untracked(first, group).is_most or untracked(second, group).is_most

    return Comparison(
        a=first.model,
        b=second.model,
        signature=first.signature,
        metrics=metrics,
        groups=groups,
        warnings=warnings,
        estimator_noise=noise,
        untracked=[*metrics, *groups] if is_untracked() else list(filter(is_untracked, groups)),
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false finding among them stays at the test's level."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, p_values[index] * (len(p_values) - place)))
        adjusted[index] = highest
    return adjusted


def format_p(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def verdict(metric: str, difference: float, p_value: float, noise: float = 0.0) -> str:
    if 0 < abs(difference) < noise:
        return "undecided"
    if p_value >= LEVEL:
        return "within noise" if difference else "equal"
    return "A is better" if (difference < 0) == spec_of(metric).lower_is_better else "B is better"


def _check_comparable(first: Result, second: Result, across: Sequence[str]) -> list[str]:
    """Give a warning for each kind of difference that is let through."""
    clashing, unlike = differences(first, second)
    if keys := [key for key in clashing if key not in across]:
        differing = in_words(["task"] if "task" in keys else keys, first, second)
        flags = " ".join(f"--across {key}" for key in keys)
        on_purpose = f" Or, if that is what you are testing, add {flags}." if set(keys) <= set(asked.FIELDS) else ""
        raise InputError(
            f"The results of '{shorten(first.model)}' and '{shorten(second.model)}' are not comparable: {differing}. "
            f"Score both with the same data and options.{on_purpose}"
        )
    warnings: list[str] = []
    if keys := [key for key in (*clashing, *unlike) if key in across]:
        warnings.append(Notice("across", f"A and B differ on purpose: {in_words(keys, first, second)}."))
    if keys := [key for key in unlike if key not in across]:
        text = f"A gap may come from how the models were asked: {in_words(keys, first, second)}."
        warnings.append(Notice("settings_differ", text))
    return warnings


def _with_only(metrics: Sequence[str], result: Result) -> Result:
    """Groups are tested on a result's chief metric, which must be one that both have."""
    return replace(result, metrics={metric: result.metrics[metric] for metric in metrics})


def _group_tallies(result: Result) -> dict[str, Statistic]:
    """Tally each dimension. Their parts are left out, as each further test weakens the others."""
    with reading_items(result):
        found = task_named(result.task).group_tallies(result)
    return {name: tally for name, tally in found.items() if name in result.groups and not Group.parse(name).part}


def _group_differences(first: Result, second: Result) -> dict[str, GroupDifference]:
    theirs = _group_tallies(second)
    found = {}
    for name, tally in _group_tallies(first).items():
        if name in theirs and (tested := paired(tally, theirs[name])):
            metric = chief_metric(tally.values())
            found[name] = (metric, tested[metric])
    adjusted = holm([difference.p_value for _, difference in found.values()])
    return {
        name: GroupDifference(**asdict(difference), metric=metric, adjusted_p_value=p_value)
        for (name, (metric, difference)), p_value in zip(found.items(), adjusted, strict=True)
    }


def _warnings(first: Result, second: Result, metrics: dict[str, Difference], fewer: Sequence[str]) -> list[str]:
    warnings: list[str] = []

    def warn(code: str, text: str) -> None:
        warnings.append(Notice(code, text))

    if "sample" in (data_kind(first), data_kind(second)):
        warn("sample_data", "These results are on the rendered sample, not on CineTechBench.")
    for letter, result in (("A", first), ("B", second)):
        for metric, caveat in caveats(result).items():
            warn("score_in_doubt", f"{letter}, {names.title(metric)}: {caveat}.")
        for note in untracked(result).notes:
            warn("poorly_tracked", f"{letter} has {note}. A gap in such clips says nothing of either camera.")
        if is_partial(result):
            lacking = ", ".join(f"{result.counts.get(status, 0)} {status}" for status in ("missing", "failed"))
            if left_out := result.counts.get("left_out"):
                lacking += f", {left_out} annotation rows left out"
            warn("partial", f"{letter} is partial ({lacking}), so a gap may come from what it lacks.")
    if fewer:
        counted = f"Only items that both results scored count in {', '.join(map(names.title, fewer))}"
        warn("shared_items", f"{counted}, so the values can differ from those in the files.")
    if skipped := [names.title(metric) for metric in first.metrics | second.metrics if metric not in metrics]:
        warn("not_compared", f"Not compared, for lack of items that both scored: {', '.join(skipped)}.")
    if (fewest := min(each.items for each in metrics.values())) < 20:
        warn("few_items", f"With as few as {fewest} items, the intervals are too narrow. Go by the p-values.")
    releases = [shorten(result.settings.get("version")) for result in (first, second)]
    if releases[0] != releases[1]:
        warn("releases_differ", f"A was scored by release {releases[0]} and B by {releases[1]}, under the same rules.")
    return warnings
