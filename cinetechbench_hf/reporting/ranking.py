"""Results in order of merit. Only comparable results share a ranking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from ..feedback import log
from ..groups import Group
from ..metric_specs import chief_metric, group_key, spec_of
from ..results import Result
from ..scoring.statistics import Difference, paired
from ..tasks import task_named
from . import names
from .alike import differences, in_words, value_in
from .compare import LEVEL, format_p, holm
from .noise import noise_of_gaps
from .reading import badges, conditions, data_kind, distinct_names, is_partial, tallies_by_metric, untracked
from .shared import narrowed


@dataclass(frozen=True)
class Entry:
    result: Result
    name: str
    rank: int | None  # equal scores share one; None if the result lacks the ranking's metric, or was mostly untracked
    p_value: float | None  # against the first, by Holm's method; None for the first
    is_undecided: bool = False  # its gap to the first is within the estimator's own noise
    is_ahead: bool = False  # of the first, on the items that both scored

    @property
    def marks(self) -> list[str]:
        return badges(self.result)

    @property
    def against_first(self) -> str:
        if self.p_value is None:
            return ""
        p_value = format_p(self.p_value)
        side = "ahead on shared items" if self.is_ahead else "behind"
        outcome = "undecided" if self.is_undecided else side if self.p_value < LEVEL else "within noise"
        return f"{outcome} (p {'= ' * p_value[0].isdigit()}{p_value})"


@dataclass(frozen=True)
class Ranking:
    entries: list[Entry]
    metric: str

    @property
    def metrics(self) -> list[str]:
        """Every metric of any entry, the ranking's own first."""
        return list(dict.fromkeys([self.metric, *(key for each in self.entries for key in each.result.metrics)]))

    @property
    def group_metric(self) -> str:
        return group_key(self.metric)

    @property
    def dimensions(self) -> list[str]:
        return [group for group in self.groups if not Group.parse(group).part]

    @property
    def groups(self) -> list[str]:
        found = (
            group
            for each in self.entries
            for group, scores in each.result.groups.items()
            if self.group_metric in scores
        )
        return list(dict.fromkeys(found))

    @property
    def title(self) -> str:
        first = self.entries[0].result
        return f"{task_named(first.task).title} on {names.subject(first, data_kind(first))}"

    @property
    def settings(self) -> str:
        """What the entries share, in words, and each way in which they were not asked alike."""
        found = [conditions(each.result) for each in self.entries]
        keys = dict.fromkeys(key for fields in found for key in fields if key != "task")
        values = {key: dict.fromkeys(value_in(fields, key) for fields in found) for key in keys}
        return ", ".join(f"{key.replace('_', ' ')} {' or '.join(each)}" for key, each in values.items())

    @property
    def has_partial(self) -> bool:
        return any(is_partial(each.result) for each in self.entries)


def rankings(results: Sequence[Result]) -> list[Ranking]:
    """Split results by the conditions that they were scored under, and rank each set.

    A result on stills and clips also joins the ranking of those on only one of them, with its scores on that one.
    """
    sets: list[list[Result]] = []
    for result in results:
        home = next((members for members in sets if all(_can_share(result, other) for other in members)), None)
        if home is None:
            sets.append([result])
        else:
            _join(home, result)
    for members, result in product(sets, results):
        if (part := narrowed(result, members[0])) and all(_can_share(part, other) for other in members):
            _join(members, part)
    return [_ranked(members) for members in sets]


def _join(members: list[Result], result: Result) -> None:
    if unlike := differences(members[0], result)[1]:
        words = in_words(unlike, members[0], result)
        log.warning("%r and %r are ranked together, but %s.", members[0].model, result.model, words)
    members.append(result)


def _can_share(first: Result, second: Result) -> bool:
    return data_kind(first) == data_kind(second) and not differences(first, second)[0]


def _ranked(results: Sequence[Result]) -> Ranking:
    metric = chief_metric([key for result in results for key in result.metrics])
    sign = 1 if spec_of(metric).lower_is_better else -1
    named = list(zip(distinct_names(results), results, strict=True))

    def has_rank(result: Result) -> bool:
        return metric in result.metrics and not untracked(result).is_most

    scored = sorted((each for each in named if has_rank(each[1])), key=lambda each: sign * each[1].metrics[metric])
    costs = [round(sign * result.metrics[metric], 9) for _, result in scored]
    tests = _against_first([result for _, result in scored], metric)
    noises = [noise_of_gaps(scored[0][1], result).get(metric, 0) for _, result in scored]
    entries = [
        Entry(
            result,
            name,
            costs.index(costs[place]) + 1,
            tests[place].p_value if place in tests else None,
            is_undecided=0 < costs[place] - costs[0] < noises[place],
            is_ahead=place in tests and sign * tests[place].difference > 0,
        )
        for place, (name, result) in enumerate(scored)
    ]
    return Ranking(entries + [Entry(each, name, None, None) for name, each in named if not has_rank(each)], metric)


def _against_first(results: Sequence[Result], metric: str) -> dict[int, Difference]:
    if len(results) < 2:
        return {}
    first = tallies_by_metric(results[0])[metric]
    tests = {
        place: tested[metric]
        for place, result in enumerate(results[1:], 1)
        if (tested := paired(first, tallies_by_metric(result)[metric]))
    }
    adjusted = holm([each.p_value for each in tests.values()])
    return {place: replace(each, p_value=p) for (place, each), p in zip(tests.items(), adjusted, strict=True)}
