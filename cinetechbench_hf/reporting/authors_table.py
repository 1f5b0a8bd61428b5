"""The user's results beside the table that a benchmark's authors publish."""

import csv
import statistics
from collections.abc import Iterator, Sequence

from ..benchmark import BENCHMARKS
from ..benchmark.spec import Benchmark, Leaderboard
from ..errors import some
from ..feedback import log
from ..metric_specs import group_key
from ..records import ALL_CONFIGS
from ..results import Result
from . import names
from .boards import MEAN, Board, Column, Line
from .parts import OVERALL, Part, Score
from .reading import data_kind, distinct_names, marks


def authors_boards(results: Sequence[Result], most: int | None = None) -> list[Board]:
    """Give a board for each benchmark that has a table and whose own data was scored. `most` keeps its best rows."""
    return [
        _board(benchmark, benchmark.leaderboard, benchmark.headline, own, most)
        for benchmark in BENCHMARKS
        if benchmark.leaderboard and benchmark.headline
        if (own := [r for r in results if names.benchmark_of(r) is benchmark and has_authors_table(r)])
    ]


def has_authors_table(result: Result) -> bool:
    return names.benchmark_of(result).leaderboard is not None and data_kind(result) == "benchmark"


def _board(benchmark: Benchmark, table: Leaderboard, metric: str, own: Sequence[Result], most: int | None) -> Board:
    with table.file.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    columns = [Column(ALL_CONFIGS, group_key(metric), group, names.group_title(group)) for group in header[1:-1]]
    # Their last figure is the plain mean of the others. A headline that is over all the questions is another figure.
    metric, group = (metric, OVERALL) if group_key(metric) == metric else (group_key(metric), "mean")
    columns.append(Column(ALL_CONFIGS, metric, group, MEAN))
    theirs = [
        Line(name, name, {column: Score(float(cell)) for column, cell in zip(columns, row[1:], strict=True)})
        for row in sorted(rows, key=lambda row: -float(row[-1]))[:most]
        for name in [f"{row[0]} (authors' figures)"]
    ]
    title = f"{benchmark.title}, with its authors' figures from {table.source}: {names.column_title(metric)}"
    settings = "the settings in the signature, except for the authors' figures, which are copied as published"
    return Board(own[0].task, benchmark.title, title, settings, columns, [*_lines(own, columns), *theirs], [], False, 0)


def _lines(results: Sequence[Result], columns: Sequence[Column]) -> Iterator[Line]:
    *groups, mean = columns
    for name, result in zip(distinct_names(results), results, strict=True):
        part = Part(result, ALL_CONFIGS, "")
        scores = {column: score for column in columns if (score := part.score(column.metric, column.group))}
        if all(column in scores for column in groups):
            scores.setdefault(mean, Score(statistics.fmean(scores[column].value for column in groups)))
        elif mean not in scores:
            lacking = f"It has no score for {some(column.group for column in groups if column not in scores)}."
            log.warning("%s lacks the mean that the authors report. %s", name, result.omitted.get(mean.metric, lacking))
        yield Line(result.model, name + "".join(f" ({mark})" for mark in marks(result)), scores, [result.signature])
