"""A table as a radar and a bar chart, at the width of a paper's column."""

import io
import math
import warnings
from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..metric_specs import spec_of
from . import names
from .paper import ALL, MEAN, Column, ModelRow, PaperTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHARTS = ("radar", "bars")
WIDTH = 3.25  # inches
_OKABE_ITO = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000")
_COLOURS = (*_OKABE_ITO, "#999933", "#882255", "#332288")  # and then Tol's: colour-blind readers can tell them apart
_MARKERS = "osD^vP<X>h"
_GREY = "#555555"
_STYLE: Any = {
    "font.size": 7,
    "axes.linewidth": 0.5,
    "grid.linewidth": 0.4,
    "grid.color": "#d5d5d5",
    "text.parse_math": False,
    "pdf.fonttype": 42,  # publishers refuse the default Type 3
    "svg.hashsalt": "cinetechbench",
}
_UNDATED: dict[str, dict[str, None]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}, ".png": {}}
SUFFIXES = tuple(_UNDATED)
_TEXT_LINE, _RADAR_HEIGHT, _BAR = 0.135, 2.25, 0.075  # inches
_LETTERS, _LABEL_LETTERS = 52, 16  # across the figure, and beside a bar


def figure_file(table: PaperTable, suffix: str, chart: str | None = None) -> bytes:
    """Draw one of CHARTS, or by default both. A radar needs three dimensions."""
    import matplotlib.style

    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # in a model's name; a box is drawn instead
        table_figure(table, chart).savefig(file := io.BytesIO(), format=suffix[1:], dpi=300, metadata=_UNDATED[suffix])
    return file.getvalue()


def table_figure(table: PaperTable, chart: str | None = None) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    if len(table.models) > len(_COLOURS):
        raise InputError(f"A figure can tell {len(_COLOURS)} models apart, not {len(table.models)}. Give fewer.")
    bars = _bar_columns(table)
    spokes = {
        column: title for column, title in bars.items() if title != MEAN and (column.group or column.title != ALL)
    }
    if chart == "radar" and len(spokes) < 3:
        raise InputError(f"A radar needs three dimensions, and these results have {len(spokes)}.", "Use {chart=bars}.")
    label_lines = max(len(fill(title, _LABEL_LETTERS).splitlines()) for title in bars.values())
    row_height = max(_BAR * (len(table.models) + 1), 0.2, _TEXT_LINE * label_lines)
    heights = {"radar": _RADAR_HEIGHT, "bars": 0.4 + len(bars) * row_height}
    drawn = [chart] if chart else ["bars"] if len(spokes) < 3 or table.columns[0].data else CHARTS
    title = fill(table.title, _LETTERS)
    labels = [fill(row.name, _LETTERS - 6) for row in table.rows]
    across = 2 if max(map(len, labels)) < _LETTERS // 2 - 3 else 1
    text_lines = len(title.splitlines()) + math.ceil(sum(len(label.splitlines()) for label in labels) / across)

    height = sum(heights[each] for each in drawn) + _TEXT_LINE * (text_lines + 1)
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    figure.suptitle(title, fontsize=7.5)
    panels = figure.subfigures(len(drawn), 1, squeeze=False, height_ratios=[heights[each] for each in drawn])
    for name, panel in zip(drawn, panels.flat, strict=True):
        if name == "radar":
            # Placed by hand, since the layout engine lets a polar chart's labels run off the page.
            _radar(panel.add_axes((0.225, 0.1, 0.55, 0.8), projection="polar"), table, spokes)
        else:
            _bars(panel.add_subplot(), table, bars)
    keys = [Line2D([], [], **_look(place)) for place in range(len(table.models))]
    keys += [Line2D([], [], color=_GREY, linestyle=":", linewidth=1) for _ in table.baselines]
    figure.legend(keys, labels, loc="outside lower center", ncols=across, frameon=False, labelspacing=0.3)
    return figure


def _bar_columns(table: PaperTable) -> dict[Column, str]:
    """Give the columns to draw. Beside the stills' dimensions, camera movement is one bar, without its kinds."""
    if table.columns[0].data:
        return {column: f"{column.data}: {column.title.partition(',')[0].lower()}" for column in table.columns}
    if len({column.section for column in table.columns}) == 1:
        return {column: column.title for column in table.columns}
    wholes = {column.config for column in table.columns if column.group is None and column.title != ALL}
    return {
        column: f"All {column.section.lower()}" if column.title == ALL else column.title
        for column in table.columns
        if column.group is None or column.config not in wholes
    }


def _look(place: int) -> dict[str, Any]:
    return {"color": _COLOURS[place], "marker": _MARKERS[place], "markersize": 2.5, "linewidth": 1}


def _scores(row: ModelRow, columns: Sequence[Column]) -> NDArray[np.float64]:
    """Give rows of values, lower bounds and upper bounds. What is lacking is NaN, which is not drawn."""
    scores = (row.scores.get(column) for column in columns)
    return np.array([(each.value, *(each.interval or [np.nan] * 2)) if each else [np.nan] * 3 for each in scores]).T


def _axis_end(table: PaperTable, columns: Sequence[Column]) -> float:
    margin = 1.05 if spec_of(columns[0].metric).lower_is_better else 1
    return margin * names.axis_end([row.scores[each] for row in table.rows for each in columns if each in row.scores])


def _radar(axes: Any, table: PaperTable, spokes: dict[Column, str]) -> None:
    around = [*spokes, next(iter(spokes))]
    angles = np.linspace(0, 2 * np.pi, len(around))
    axes.set(theta_offset=np.pi / 2, theta_direction=-1, ylim=(0, _axis_end(table, around)))
    axes.set_xticks(angles[:-1], [fill(title, 11, break_long_words=False) for title in spokes.values()])
    axes.set_rlabel_position(180 / len(spokes))
    axes.tick_params(axis="x", pad=-2)
    axes.tick_params(axis="y", labelsize=6, labelcolor=_GREY)
    axes.spines["polar"].set_color(_STYLE["grid.color"])
    for angle, label in zip(angles, axes.get_xticklabels(), strict=False):
        label.set_horizontalalignment("left" if np.sin(angle) > 0.1 else "right" if np.sin(angle) < -0.1 else "center")
    for row in table.baselines:
        axes.plot(angles, _scores(row, around)[0], color=_GREY, linestyle=":", linewidth=1)
    for place, row in enumerate(table.models):
        values, low, high = _scores(row, around)
        axes.plot(angles, values, clip_on=False, **_look(place))
        if len(table.models) < 3:  # more bands would hide each other
            axes.fill_between(angles, low, high, color=_COLOURS[place], alpha=0.13, linewidth=0)


def _bars(axes: Any, table: PaperTable, bars: dict[Column, str]) -> None:
    columns, places, thickness = list(bars), np.arange(len(bars)), 1 / (len(table.models) + 1)
    for place, row in enumerate(table.models):
        values, low, high = _scores(row, columns)
        at = places - 0.5 + thickness * (place + 1)
        axes.barh(at, values, 0.9 * thickness, color=_COLOURS[place], alpha=0.55)
        axes.hlines(at, low, high, color="black", linewidth=0.5)
        axes.plot(values, at, linestyle="", clip_on=False, **_look(place))  # so that a 0 is not taken for a gap
    for row in table.baselines:
        axes.vlines(_scores(row, columns)[0], places - 0.48, places + 0.48, color=_GREY, linestyles=":", linewidth=1)
    axes.set_yticks(places, [fill(title, _LABEL_LETTERS) for title in bars.values()])
    axes.set(xlim=(0, _axis_end(table, columns)), ylim=(len(bars) - 0.5, -0.5), axisbelow=True)
    metrics = " or ".join(dict.fromkeys(names.column_title(column.metric) for column in columns))
    axes.set_xlabel(fill(f"{metrics}, with 95% intervals", _LETTERS - _LABEL_LETTERS))
    axes.tick_params(length=0)
    axes.grid(axis="x")
    axes.spines[["top", "right"]].set_visible(False)
