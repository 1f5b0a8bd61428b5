"""The report's page, and the pieces of it that the app shows."""

import base64
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import inert
from ..metric_specs import plain_key, spec_of
from ..results import Result
from ..tasks import task_named
from ..tasks.views import ItemView, abridged, worst
from ..version import __version__
from . import charts, names
from .names import column_title
from .path_charts import PathChart, stored_chart
from .ranking import Ranking
from .reading import badges, caveats, item_views, lead, reading_items
from .tables import by_config

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")
_MOST_PICTURED = 320  # clips in a report, shared out among its results, the worst first

Videos = Callable[[Result], Mapping[str, Mapping[str, Path]]]  # by item and side


@dataclass(frozen=True)
class Listed:
    view: ItemView
    is_pictured: bool
    chart: PathChart | None
    frames: Mapping[str, str]  # a strip of each side's video


def _videos_at_hand(result: Result) -> Mapping[str, Mapping[str, Path]]:
    return task_named(result.task).videos(result)


def report_page(rankings: Sequence[Ranking], appendix: str = "", *, videos: Videos = _videos_at_hand) -> str:
    """Give a page that loads nothing, and runs no script but the one that sorts its clips. `appendix` is HTML."""
    results = [entry.result for ranking in rankings for entry in ranking.entries]
    in_full = sum(task_named(result.task).worst_shown is None for result in results)
    script = sorting_script() if in_full else ""
    template = environment().get_template("report.html")
    page = template.render(
        benchmarks=names.benchmark_titles(results),
        rankings=rankings,
        results=results,
        worst_items=_worst_items,
        all_items=partial(_all_items, videos=videos, pictured=_MOST_PICTURED // max(in_full, 1)),
        style=style_sheet(),
        appendix=appendix,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    return inert(page)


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
        by_config=by_config,
        charts=charts,
        marks=badges,
        caveats=caveats,
        lead_of=lead,
        column_title=column_title,
        further=_facts,
        abridged=abridged,
        spec_of=spec_of,
        stored_chart=stored_chart,
        remark=lambda result: task_named(result.task).remark(result),
    )
    found.filters.update(column_title=column_title, plain_key=plain_key)
    return found


def _worst_items(result: Result) -> list[ItemView]:
    return worst(item_views(result), task_named(result.task).worst_shown or 0)


def _all_items(result: Result, *, videos: Videos, pictured: int) -> list[Listed]:
    """List every item, the worst first, if the task shows them all."""
    if task_named(result.task).worst_shown is not None:
        return []
    from .strips import strips

    views, found = sorted(item_views(result), key=lambda view: view.badness, reverse=True), videos(result)
    frames = strips([video for view in views[:pictured] for video in found.get(view.id, {}).values()])
    with reading_items(result):
        return [
            Listed(
                view,
                is_pictured=True,
                chart=stored_chart(view.paths) if view.paths else None,
                frames={side: frames[video] for side, video in found.get(view.id, {}).items() if video in frames},
            )
            for view in views[:pictured]
        ] + [Listed(view, False, None, {}) for view in views[pictured:]]


def _facts(result: Result) -> dict[str, str]:
    with reading_items(result):
        own = task_named(result.task).figures(result)
    found = {"Items": names.counts_in_words(result), **own, **names.omissions(result), "Signature": result.signature}
    return {label: words for label, words in found.items() if words}
