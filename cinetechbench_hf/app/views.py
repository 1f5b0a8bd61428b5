"""The HTML that the app shows, made from the report's templates.

Pictures, videos and downloads are data URLs inside the page, so that the server keeps and serves no file.
Reports are made without frames, which would be read from the server's disk.
"""

import math
import re
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import InputError, escape_controls
from ..hub.cards import card_metadata
from ..judges.lexicon import find_labels
from ..metric_specs import chief_metric
from ..records import CONFIG_SPECS
from ..reporting.board import open_board
from ..reporting.figures import figure_file
from ..reporting.html import data_url, environment, report_page, with_pictures
from ..reporting.paper import PaperTable, authors_tables, paper_tables
from ..reporting.paper import summary as across_benchmarks
from ..reporting.ranking import rankings
from ..reporting.report import report_text
from ..reporting.shot_list import FORMATS
from ..reporting.views import ABSENT, BAD, GOOD, marked_spans
from ..results import Result
from ..taxonomy import DIMENSIONS
from . import examples, uploads
from .scorer import Footage, Scored, Scorer
from .visits import Kept, digest

Download = tuple[str, str, str]  # a label, a file's name and a data URL

TEMPLATES = Path(__file__).with_name("templates")
FILTERS = {"All": None, "Wrong": BAD, "Not answered": ABSENT, "Correct": GOOD}
_PAGE_ITEMS = 8
_PICTURE_SIDE = 440
_BOARD_SECONDS = 300  # how long a board is shown before it is read again
_DRAWING = threading.Lock()  # Matplotlib's style and fonts are shared by all figures
# These characters are special in the template languages of Gradio's HTML component.
_ESCAPED = {ord(char): f"&#{ord(char)};" for char in "${}`"}


def render(macro: str, *arguments: Any) -> str:
    html = str(getattr(environment(TEMPLATES).get_template("views.html").module, macro)(*arguments))
    return f'<div class="ctb">{escape_controls(html).translate(_ESCAPED)}</div>'


def download(label: str, name: str, text: str | bytes) -> Download:
    content = text if isinstance(text, bytes) else text.encode("utf-8", "backslashreplace")
    return label, name, data_url(content, "application/octet-stream")


def questions(scorer: Scorer, data_name: str) -> str:
    source = scorer.sources[data_name]
    with uploads.inbox(scorer.hidden):
        return render("questions", source, [download(*file) for file in examples.question_files(source)])


def leaderboard(scorer: Scorer) -> str:
    with uploads.inbox(scorer.hidden) as box:
        return box.hide_paths(_leaderboard(scorer, time.monotonic() // _BOARD_SECONDS))


@lru_cache(maxsize=1)
def _leaderboard(scorer: Scorer, period: float) -> str:
    return render("leaderboard", open_board(str(scorer.board), scorer.source))


def summary(scored: Scored) -> str:
    result, text = scored.result, scored.result.to_json()
    stem = "-".join([*re.findall(r"\w+", result.model[:60]), result.task, digest([text])])
    downloads = [
        download("Result (JSON)", f"{stem}.json", text + "\n"),
        download("Report (HTML)", f"{stem}.html", report_page(rankings([scored.shown]), frames=False)),
        download("Model-card metadata", f"{stem}.yaml", card_metadata([result]).strip("-\n") + "\n"),
    ]
    return render("camera" if result.task == "generation" else "summary", scored, downloads)


def preview(scored: Scored) -> str:
    """Show a result briefly, for the first screen."""
    if scored.result.task == "generation":
        return render("camera_preview", scored)
    return render("preview", scored.result, with_pictures(scored.items[:2], scored.source, _PICTURE_SIDE))


def timeline(footage: Footage) -> str:
    stem = f"shots-{digest([footage.files['.jsonl'].decode()])}"
    downloads = [download(FORMATS[suffix], stem + suffix, content) for suffix, content in footage.files.items()]
    return render("timeline", footage, downloads)


def one_item(scored: Scored) -> str:
    if scored.result.task == "generation":
        return render("camera", scored)
    # One item has no interval or baseline worth showing.
    return render("one_item", replace(scored.shown, intervals={}, baselines={}), replace(scored.items[0], id=""))


def items(scored: Scored, verdict: str, dimension: str, page: int) -> str:
    """Give one page of the items that pass the filters."""
    views = [
        view
        for view in scored.items
        if any(FILTERS[verdict] in (None, f.tone) and dimension in ("All", f.dimension) for f in view.findings)
    ]
    last = max(0, math.ceil(len(views) / _PAGE_ITEMS) - 1)
    page = max(0, min(page, last))
    start = page * _PAGE_ITEMS
    shown = with_pictures(views[start : start + _PAGE_ITEMS], scored.source, _PICTURE_SIDE)
    return render("items", shown, start, len(views), max(page - 1, 0), min(page + 1, last))


def judged(text: str | None) -> str:
    text = uploads.typed(text, "description")
    verdicts = {dimension: find_labels(text, dimension) for dimension in DIMENSIONS}
    evidence = [
        (each.start, each.end, "found", f"{dimension}: {each.label}")
        for dimension, verdict in verdicts.items()
        for each in verdict.evidence
    ]
    return render("judged", marked_spans(text, evidence, most=uploads.MAX_TYPED_CHARS), verdicts)


def comparison(kept: Sequence[Kept]) -> str:
    if not kept:
        return ""
    results = [uploads.reworded(result) for each in kept for result in each.results]
    ranked, overview = rankings(results), across_benchmarks(results)
    tables = [*paper_tables(results), *authors_tables(results)]
    stem = f"comparison-{digest(each.key + each.name for each in kept)}"
    downloads = [
        download("Report (HTML)", f"{stem}.html", report_page(ranked, summary=overview, frames=False)),
        download("Markdown", f"{stem}.md", report_text(".md", ranked, summary=overview)),
        download("CSV", f"{stem}.csv", report_text(".csv", ranked)),
        download("LaTeX", f"{stem}.tex", report_text(".tex", ranked, summary=overview)),
        download("Paper's table (LaTeX)", f"{stem}-paper.tex", report_text(".tex", tables=tables)),
    ]
    scorecards = [(each, _headlines(each.results)) for each in kept if len(each.results) > 1]
    radars = [(table.title, radar) for table in tables if not table.by_metric and (radar := _radar(table))]
    return render("comparison", ranked, overview, downloads, scorecards, radars, tables)


def _headlines(results: Sequence[Result]) -> list[tuple[str, Result, str]]:
    """Give each config's title, with its result and the key of its chief metric."""
    return [
        (CONFIG_SPECS[config].title, result, result.key(chief_metric(part.metrics), config))
        for result in results
        for config, part in result.parts.items()
        if config in CONFIG_SPECS and part.metrics
    ]


def _radar(table: PaperTable) -> str | None:
    with _DRAWING, suppress(InputError):  # with too few dimensions, or too many models
        return data_url(figure_file(table, ".svg", "radar"), "image/svg+xml")
    return None
