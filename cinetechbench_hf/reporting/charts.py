"""Charts as plain data. The templates draw them in HTML, so that their text stays readable on a phone."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..groups import Group
from ..metric_specs import CLIPS, chief_metric, group_key, spec_of
from ..results import Result
from ..tasks import task_named
from ..taxonomy import DIMENSIONS, MOVEMENT
from . import names
from .names import column_title
from .ranking import Entry, Ranking
from .reading import untracked

_MOST_LABELS = 60  # on a side of a confusion matrix


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    interval: Sequence[float] | None
    size: int | None = None
    is_part: bool = False  # of the group above it


@dataclass(frozen=True)
class Chart:
    title: str
    metric: str
    bars: list[Bar]
    end: float  # the axis runs from 0 to here

    def at(self, value: float) -> str:
        return f"{100 * min(max(value / self.end, 0), 1):.2f}%"


@dataclass(frozen=True)
class Matrix:
    title: str
    columns: list[str]
    rows: dict[str, list[int]]

    @property
    def common_word(self) -> str:
        """What every label says, and so need not be shown."""
        return " Shot" if self.title == MOVEMENT else ""


def _chart(title: str, metric: str, bars: Iterable[Bar]) -> Chart:
    listed = list(bars)
    furthest = max((bound for bar in listed for bound in (bar.value, *(bar.interval or ()))), default=0)
    end = max(furthest, 1e-3) if spec_of(metric).lower_is_better else 100 if names.is_percent(metric) else 1
    return Chart(title, metric, listed, end)


def group_chart(result: Result) -> Chart:
    metric = group_key(chief_metric([key for scores in (result.metrics, *result.groups.values()) for key in scores]))
    bars = (
        Bar(
            part if is_part else group,
            scores[metric],
            result.group_intervals.get(group, {}).get(metric),
            result.group_sizes.get(group),
            is_part,
        )
        for group, scores in result.groups.items()
        for parent, part in [Group.parse(group)]
        for is_part in [bool(part) and parent in result.groups]
        if metric in scores
    )
    return _chart(
        f"{column_title(metric)} by {task_named(result.task).grouped_by.removeprefix('kind of ')}", metric, bars
    )


def ranking_charts(ranking: Ranking) -> list[Chart]:
    """Chart the ranking's metric overall, then in each dimension, all on one scale."""
    metric = ranking.metric
    whole = "All stills" if CLIPS + metric in ranking.metrics else "Overall"
    views = {whole: [(each, each.result.metrics, each.result.intervals) for each in ranking.entries]}
    for group in ranking.dimensions if len(ranking.dimensions) > 1 else ():
        views[group] = [
            (each, each.result.groups.get(group, {}), each.result.group_intervals.get(group, {}))
            for each in ranking.entries
        ]
    charts = [
        _chart(
            title,
            metric,
            (
                Bar(_labelled(e, title if title != whole else ""), scores[key], spans.get(key))
                for e, scores, spans in rows
                if key in scores
            ),
        )
        for title, rows in views.items()
        for key in [metric if title == whole else ranking.group_metric]
    ]
    return [replace(chart, end=max(each.end for each in charts)) for chart in charts]


def _labelled(entry: Entry, group: str) -> str:
    return entry.name + "".join(f" ({note})" for note in untracked(entry.result, group).notes)


def matrices(result: Result) -> list[Matrix]:
    """Lay out each confusion table with the true labels on the diagonal, and other answers to their right."""
    found = []
    for title in sorted(result.confusions, key=lambda name: (*DIMENSIONS, name).index(name)):
        table = result.confusions[title]
        truths = list(table)[:_MOST_LABELS]
        others = dict.fromkeys(taken for truth in truths for taken in table[truth] if taken not in truths)
        columns = [*truths, *sorted(list(others)[:_MOST_LABELS], key=lambda label: label.startswith("("))]
        found.append(Matrix(title, columns, {truth: [table[truth].get(c, 0) for c in columns] for truth in truths}))
    return found


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
