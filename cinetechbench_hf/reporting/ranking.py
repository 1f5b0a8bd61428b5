"""Results in order of merit, and the tables that show them. Only comparable results share a ranking."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from ..errors import shorten
from ..feedback import log
from ..metric_specs import chief_metric, group_key, spec_of
from ..records import CONFIG_SPECS
from ..results import Result
from ..scoring.statistics import Difference
from ..scoring.summary import Figures
from ..taxonomy import MOVEMENT, MOVEMENT_FAMILIES, Group
from . import names
from .comparable import can_rank_together, differences, gathered, in_words, may_lead, narrowed, value_in
from .compare import LEVEL, estimator_noise, holm, is_undecided, paired_tests
from .names import column_title, score_cell
from .table import Cell, Content, Section, Table
from .views import view_of

_AGAINST = "Against the first"  # a column's title

PairedTests = Callable[[Result, Result, Collection[str]], Mapping[str, Difference]]


@dataclass(frozen=True)
class Entry:
    result: Result
    name: str
    rank: int | None = None  # equal scores share one; None if the result lacks the metric, or may not lead
    p_value: float | None = None  # of its paired test against the first, adjusted by Holm's method
    against_first: str = ""  # that test's outcome in words
    link: str = ""  # to the model's page

    @property
    def name_cell(self) -> Cell:
        return Cell(self.name, labels=names.labels(self.result), link=self.link)


@dataclass(frozen=True)
class Ranking:
    entries: list[Entry]
    metric: str

    @property
    def results(self) -> list[Result]:
        return [entry.result for entry in self.entries]

    @property
    def metrics(self) -> list[str]:
        """Every metric of any entry, the ranking's own first."""
        return list(dict.fromkeys([self.metric, *(key for result in self.results for key in result.metrics)]))

    @property
    def group_metric(self) -> str:
        return group_key(self.metric)

    @property
    def groups(self) -> list[Group]:
        found = (pair for result in self.results for pair in result.by_group.items())
        return list(dict.fromkeys(group for group, figures in found if self.group_metric in figures.metrics))

    @property
    def dimensions(self) -> list[Group]:
        return [group for group in self.groups if not group.part]

    @property
    def is_tested(self) -> bool:
        return any(entry.against_first for entry in self.entries)

    @property
    def title(self) -> str:
        named = max(self.results, key=lambda result: bool(result.data_name))
        return f"{view_of(named).title} on {names.data_title(named)}"

    @property
    def subject(self) -> str:
        return " and ".join(CONFIG_SPECS[config].title for config in self.results[0].configs)

    @property
    def settings(self) -> str:
        """The entries' settings in words, with each value where they differ."""
        found = [result.conditions for result in self.results]
        keys = dict.fromkeys(key for fields in found for key in fields if key != "task")
        values = {key: dict.fromkeys(value_in(fields, key) for fields in found) for key in keys}
        return ", ".join(f"{key.replace('_', ' ')} {' or '.join(each)}" for key, each in values.items())

    def standings(self, *, by_group: bool = False) -> Table:
        """Give one table for a page: of every metric, or of the ranking's own, overall and in each dimension."""
        metrics, groups = self.metrics, []
        if by_group:
            kinds = [group for group in self.groups if group.part and group.part not in MOVEMENT_FAMILIES]
            metrics, groups = [self.metric], self.dimensions if len(self.dimensions) > 1 else kinds
        header = ["#", "Model", *(column_title(key).replace(" %", "\xa0%") for key in metrics)]
        header += [names.group_title(group.part or group.whole) for group in groups]
        rows = []
        if self.is_tested:
            header.insert(3, _AGAINST)
        for entry in self.entries:
            caveats, row = view_of(entry.result).caveats(), [Cell.of(entry.rank), entry.name_cell]
            for key in metrics:
                row.append(replace(score_cell(entry.result, key), is_bold=True, caveat=caveats.get(key, "")))
            row += [score_cell(entry.result.by_group.get(group), self.group_metric) for group in groups]
            if self.is_tested:
                outcome, bracket, p_value = entry.against_first.partition("(")
                row.insert(3, Cell(outcome + bracket + p_value.replace(" ", "\xa0"), entry.p_value, is_small=True))
            rows.append(row)
        return Table(header, rows, align="rl")

    def section(self) -> Section:
        """Give the ranking as several narrower tables, for a document."""
        tables = [*self._lead_tables(), *map(self._metric_table, names.rows_of_metrics(self.metrics))]
        movements = [group for group in self.groups if group.whole == MOVEMENT and group.part]
        for kind, groups in ((view_of(self.results[0]).grouped_by, self.dimensions), ("kind of movement", movements)):
            if len(groups) > 1:
                tables.append(self._group_table(kind, groups))
        return Section(self.title, tables, list(dict.fromkeys(result.signature for result in self.results)))

    def _lead_tables(self) -> Iterator[Table]:
        for entry in self.entries:
            if lead := view_of(entry.result).lead():
                rows = [[entry.name_cell, *row] for row in lead.rows]
                yield replace(lead, header=["Model", *lead.header], rows=rows, align="rl")

    def _metric_table(self, keys: Sequence[str]) -> Table:
        metric = names.title(self.metric)
        caption = f"Ranked by {metric}, with 95% intervals in brackets; {self.settings}."
        header = [column_title(key) for key in keys]
        rows = [[score_cell(result, key) for key in keys] for result in self.results]
        if self.is_tested and self.metric in keys:
            caption += f" The last column is a paired test of {metric}, adjusted by Holm's method."
            header.append(_AGAINST)
            for row, entry in zip(rows, self.entries, strict=True):
                row.append(Cell(entry.against_first))
        return self._table(caption, header, rows)

    def _group_table(self, kind: str, groups: Sequence[Group]) -> Table:
        metric = self.group_metric
        return self._table(
            f"{column_title(metric)} by {kind}, with 95% intervals.",
            [group.part or group.whole for group in groups],
            ([score_cell(result.by_group.get(group), metric) for group in groups] for result in self.results),
        )

    def _table(self, caption: str, header: Sequence[str], scores: Iterable[Sequence[Cell]]) -> Table:
        rows = [[Cell.of(entry.rank), entry.name_cell, *row] for entry, row in zip(self.entries, scores, strict=True)]
        return Table(["Rank", "Model", *header], rows, align="rl", caption=caption)


def rankings(results: Sequence[Result], paired: PairedTests = paired_tests) -> list[Ranking]:
    """Split results by the conditions that they were scored under, and rank each set.

    A result on stills and clips also joins the ranking of those on only one of them, with its scores on that one.
    """
    sets = gathered(results, can_rank_together)
    for members, result in product(sets, results):
        if (part := narrowed(result, members[0])) and all(can_rank_together(part, other) for other in members):
            members.append(part)
    for first, *others in sets:
        for other in others:
            if keys := differences(first, other).minor:
                words = in_words(keys, first, other)
                log.warning("%r and %r are ranked together, but %s.", first.model, other.model, words)
    return [_ranked(members, paired) for members in sets]


def _ranked(results: Sequence[Result], paired: PairedTests) -> Ranking:
    metric = chief_metric([key for result in results for key in result.metrics])
    sign = 1 if spec_of(metric).lower_is_better else -1
    ranked, unranked = [], []
    for result, name in zip(results, names.numbered([shorten(each.model, 120) for each in results]), strict=True):
        if metric in result.metrics and may_lead(result):
            ranked.append(Entry(result, name))
        else:
            unranked.append(Entry(result, name))
    ranked.sort(key=lambda entry: sign * entry.result.metrics[metric])
    costs = [round(sign * entry.result.metrics[metric], 9) for entry in ranked]
    ranked = [replace(entry, rank=costs.index(cost) + 1) for entry, cost in zip(ranked, costs, strict=True)]

    tests = {
        place: tested[metric]
        for place in range(1, len(ranked))
        if (tested := paired(ranked[0].result, ranked[place].result, [metric]))
    }
    for (place, test), p_value in zip(tests.items(), holm([test.p_value for test in tests.values()]), strict=True):
        if is_undecided(costs[place] - costs[0], estimator_noise(ranked[0].result, ranked[place].result, metric)):
            outcome = "undecided"
        elif p_value >= LEVEL:
            outcome = "within noise"
        else:
            outcome = "ahead on shared items" if sign * test.difference > 0 else "behind"
        shown = names.format_p(p_value)
        words = f"{outcome} (p {shown})" if shown.startswith("<") else f"{outcome} (p = {shown})"
        ranked[place] = replace(ranked[place], p_value=p_value, against_first=words)
    return Ranking(ranked + unranked, metric)


def spreadsheet(rankings: Sequence[Ranking]) -> Table:
    """Give one row for each result, with unrounded figures."""
    entries = [(ranking, entry) for ranking in rankings for entry in ranking.entries]
    figures = [_figures(entry.result, ranking.group_metric) for ranking, entry in entries]
    columns = list(dict.fromkeys(column for row in figures for column in row))
    rows = []
    for (ranking, entry), row in zip(entries, figures, strict=True):
        result = entry.result
        about: list[Content] = [entry.name, result.task, names.data_kind(result), result.is_partial]
        rows.append([*about, entry.rank, ranking.metric, entry.p_value, *map(row.get, columns), result.signature])
    return Table(
        ["model", "task", "data", "partial", "rank", "ranked_by", "p_against_first", *columns, "signature"], rows
    )


def _figures(result: Result, group_metric: str) -> dict[str, float]:
    found = {}

    def add(column: str, scores: Result | Figures, metric: str) -> None:
        found[column] = scores.metrics[metric]
        if interval := scores.intervals.get(metric):
            found[f"{column}_low"], found[f"{column}_high"] = interval

    for key in result.metrics:
        add(key, result, key)
    for group, figures in result.by_group.items():
        if group_metric in figures.metrics:
            add(f"{group_metric}/{group}", figures, group_metric)
    if (lost := names.untracked(result)).of:
        found |= {"untracked_clips": lost.clips, "clips": lost.of}
    if not result.items:
        found["self_reported"] = True
    return found
