"""The report's page, and the pieces of it that the app shows.

Charts are plain data that the templates draw in HTML, so that their text stays readable on a phone.
"""

import base64
import hashlib
import io
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..benchmark.sources import Source
from ..errors import InputError, escape_controls, shorten
from ..feedback import log
from ..metric_specs import chief_metric, group_key, plain_key, spec_of
from ..records import Item
from ..results import Result
from ..scoring.summary import Figures
from ..tasks.data_index import data_at_hand
from ..taxonomy import DIMENSIONS, MOVEMENT, Group
from ..version import __version__
from . import names, paper
from .names import column_title
from .ranking import Ranking
from .table import Cell, Table
from .views import ItemView, abridged, view_of, worst

if TYPE_CHECKING:
    from jinja2 import Environment

    from .board import Board
    from .path_plot import PathChart

TEMPLATES = Path(__file__).with_name("templates")
_MOST_PICTURED = 320  # clips in a report, shared out among its results, the worst first
_MOST_LABELS = 60  # on a side of a confusion matrix
_STRIP_FRAMES, _FRAME_WIDTH, _FRAME_HEIGHT = 3, 160, 96
_PICTURE_SIDE = 320


def report_page(
    rankings: Sequence[Ranking],
    tables: Sequence[paper.PaperTable] = (),
    summary: paper.PaperTable | None = None,
    *,
    frames: bool = True,
    source: Source | None = None,
) -> str:
    """Give a page that loads nothing, and runs no script but the one that sorts its tables.

    With `frames`, it shows the scored videos and the items' pictures that are in `source` or still on this machine.
    """
    results = [result for ranking in rankings for result in ranking.results]
    with_clips = sum(view_of(result).worst_shown is None for result in results)
    return _page(
        "report.html",
        sorting_script() if with_clips else "",
        title=f"{names.benchmark_titles(results)} report" if rankings else tables[0].title,
        rankings=rankings,
        results=results,
        tables=tables,
        summary=summary,
        pictured=partial(_pictured, source=source, frames=frames),
        signatures=paper.signatures(tables),
        clip_list=partial(_clip_list, pictured=_MOST_PICTURED // max(with_clips, 1), frames=frames),
    )


def board_page(board: "Board", tables: Sequence[paper.PaperTable] = ()) -> str:
    """Give a leaderboard as a page. It shows no item, and so no label."""
    return _page(
        "board.html", sorting_script(), title=f"Leaderboard: {shorten(board.name)}", board=board, tables=tables
    )


def _page(template: str, script: str, **values: object) -> str:
    page = (
        environment()
        .get_template(template)
        .render(
            **values,
            style=style_sheet(),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            version=__version__,
        )
    )
    return escape_controls(page)


def style_sheet() -> str:
    return (TEMPLATES / "report.css").read_text("utf-8")


def sorting_script() -> str:
    return (TEMPLATES / "sort.js").read_text("utf-8")


@cache
def environment(*more_templates: Path) -> "Environment":
    import jinja2

    found = jinja2.Environment(
        loader=jinja2.FileSystemLoader([TEMPLATES, *more_templates]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.globals.update(
        names=names,
        view_of=view_of,
        worst=worst,
        abridged=abridged,
        spec_of=spec_of,
        group_chart=group_chart,
        summary_charts=summary_charts,
        charts_of=ranking_charts,
        matrices=matrices,
        stored_chart=_stored_chart,
    )
    found.filters.update(plain_key=plain_key)
    return found


def _stored_chart(paths: Mapping[str, Any]) -> "PathChart":
    from .path_plot import stored_chart  # loads the camera's modules, which only a page with clips needs

    return stored_chart(paths)


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    interval: Sequence[float] | None
    baseline: tuple[str, float] | None = None  # chance, or else the first baseline there is: its name and score
    size: int | None = None
    is_subgroup: bool = False  # of the bar above it


@dataclass(frozen=True)
class Chart:
    title: str
    metric: str
    bars: list[Bar]
    end: float  # the axis runs from 0 to here

    @property
    def baselines(self) -> list[str]:
        return list(dict.fromkeys(bar.baseline[0].replace("_", " ") for bar in self.bars if bar.baseline))

    def at(self, value: float) -> str:
        return f"{100 * min(max(value / self.end, 0), 1):.2f}%"


def _bar(label: str, scores: Result | Figures, metric: str) -> Bar:
    baseline = next(((name, each[metric]) for name, each in scores.baselines.items() if metric in each), None)
    return Bar(label, scores.metrics[metric], scores.intervals.get(metric), baseline)


def _axis_end(metric: str, bars: Iterable[Bar]) -> float:
    drawn = [x for bar in bars for x in (bar.value, *(bar.interval or ()), bar.baseline[1] if bar.baseline else 0)]
    return names.axis_end(metric, max(drawn, default=0))


def group_chart(result: Result) -> Chart:
    keys = [*result.metrics, *(key for figures in result.by_group.values() for key in figures.metrics)]
    metric, bars = group_key(chief_metric(keys)), []
    for group, figures in result.by_group.items():
        if metric in figures.metrics:
            is_subgroup = names.is_subgroup(result, group)
            bar = _bar(group.part if is_subgroup else str(group), figures, metric)
            bars.append(replace(bar, size=figures.size, is_subgroup=is_subgroup))
    title = f"{column_title(metric)} by {view_of(result).grouped_by.removeprefix('kind of ')}"
    return Chart(title, metric, bars, _axis_end(metric, bars))


def ranking_charts(ranking: Ranking) -> list[Chart]:
    """Chart the ranking's metric overall, then in each dimension, all on one scale."""

    def bars(metric: str, group: Group | None = None) -> list[Bar]:
        found = []
        for entry in ranking.entries:
            scores = entry.result.by_group.get(group) if group else entry.result
            if scores and metric in scores.metrics:
                name = Cell(entry.name, labels=names.labels(entry.result, "untracked", group=group))
                found.append(_bar(str(name), scores, metric))
        return found

    has_clips_apart = [plain_key(key) for key in ranking.metrics].count(ranking.metric) > 1
    panels = {"All stills" if has_clips_apart else "Overall": bars(ranking.metric)}
    if len(ranking.dimensions) > 1:
        panels |= {str(group): bars(ranking.group_metric, group) for group in ranking.dimensions}
    end = max(_axis_end(ranking.metric, each) for each in panels.values())
    return [Chart(title, ranking.metric, each, end) for title, each in panels.items()]


def summary_charts(summary: paper.PaperTable) -> list[Chart]:
    """Chart each column on its own scale."""
    charts = []
    for column in summary.columns:
        chance = next((("chance", row.scores[column].value) for row in summary.baselines if column in row.scores), None)
        scores = ((row.name, row.scores[column]) for row in summary.models if column in row.scores)
        bars = [Bar(name, score.value, score.interval, chance) for name, score in scores]
        charts.append(Chart(f"{column.data}: {column.title}", column.metric, bars, _axis_end(column.metric, bars)))
    return charts


@dataclass(frozen=True)
class Matrix:
    title: str
    columns: list[str]
    rows: dict[str, list[int]]

    @property
    def common_word(self) -> str:
        """What every label says, and so need not be shown."""
        return " Shot" if self.title == MOVEMENT else ""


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


@dataclass(frozen=True)
class ClipList:
    """Every clip of a result, the worst first."""

    views: list[ItemView]
    table: Table
    pictured: int  # only this many have frames and paths
    frames: Mapping[str, Mapping[str, str]]  # a strip of each video as a data URL, by clip and side


def _clip_list(result: Result, *, pictured: int, frames: bool) -> ClipList:
    views = sorted(view_of(result).items(), key=lambda view: view.badness, reverse=True)
    rows = [
        [Cell(view.id), _verdict_cell(view), *(_figure_cell(view, key) for key in result.metrics)] for view in views
    ]
    table = Table(["Clip", "Verdict", *map(column_title, result.metrics)], rows, align="ll")

    at_hand = view_of(result).videos() if frames else {}
    videos = {view.id: at_hand.get(view.id, {}) for view in views[:pictured]}
    files = list({file for sides in videos.values() for file in sides.values()})
    with ThreadPoolExecutor(4) as pool:
        strips = dict(zip(files, pool.map(_strip, files), strict=True))
    by_clip = {
        clip: {side: strips[file] for side, file in sides.items() if strips[file]} for clip, sides in videos.items()
    }
    return ClipList(views, table, pictured, by_clip)


def _verdict_cell(view: ItemView) -> Cell:
    if view.findings:
        return Cell(view.findings[0].verdict, tone=view.findings[0].tone)
    return Cell("" if view.figures else "not scored")


def _figure_cell(view: ItemView, metric: str) -> Cell:
    if metric not in view.figures:
        return Cell()
    value, margin = view.figures[metric], view.margins.get(metric)
    return Cell(names.format_value(metric, value), value, margin=names.format_value(metric, margin) if margin else "")


def _pictured(
    result: Result, views: Sequence[ItemView], *, source: Source | None, frames: bool
) -> list[tuple[ItemView, str]]:
    """Give each item with its picture, or an empty text. A report is for sharing, so it has no studio's picture."""
    data = data_at_hand(result, source) if frames and views else None
    if source and views and data is None:
        log.warning("%r was not scored on '%s', so its items have no pictures.", result.model, source.name)
    if data is None or data.from_upstream:
        return [(view, "") for view in views]
    items = {
        (config, item.id): item for config in result.configs if config in data.configs for item in data.items(config)
    }
    return [(view, _picture(data, items.get((view.config, view.id)))) for view in views]


def _picture(source: Source, item: Item | None) -> str:
    try:
        if item is None or (file := source.media(item)) is None:
            return ""
        from ..media.pictures import encode, still_picture

        return _strip(file) if item.is_clip else encode(still_picture(file, _PICTURE_SIDE).image(), "JPEG").data_url()
    except InputError:  # a damaged or ambiguous file is not shown
        return ""


def _strip(video: Path) -> str:
    """Give a video's first, middle and last frames as one small picture, or nothing if it cannot be read."""
    from PIL import Image

    from ..media.video import sample_frames

    def fitted(width: int, height: int) -> tuple[int, int]:
        scale = min(_FRAME_WIDTH / width, _FRAME_HEIGHT / height)
        return max(1, round(width * scale)), max(1, round(height * scale))

    try:
        frames = sample_frames(video, _STRIP_FRAMES, resize=fitted)
    except InputError:
        return ""
    picture = io.BytesIO()
    Image.fromarray(np.hstack([frame.pixels for frame in frames])).save(picture, "JPEG", quality=60)
    return data_url(picture.getvalue(), "image/jpeg")
