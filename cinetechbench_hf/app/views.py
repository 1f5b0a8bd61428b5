"""The HTML that the app shows, made from the report's own templates."""

import json
import math
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..benchmark import BENCHMARKS
from ..benchmark.sources import Source
from ..errors import InputError, inert
from ..hub.cards import card_metadata
from ..judges.lexicon import find_labels
from ..metric_specs import chief_metric
from ..records import CONFIG_SPECS, TASK_CONFIGS
from ..reporting import figures
from ..reporting.html import data_url, environment, report_page
from ..reporting.paper import PaperTable, authors_tables, paper_tables
from ..reporting.ranking import Ranking, rankings
from ..reporting.report import report_text
from ..reporting.views import ABSENT, BAD, GOOD, ItemView, marked_spans, view_of
from ..results import Result
from ..taxonomy import DIMENSIONS
from . import examples, previews, uploads
from .footage import Footage
from .questions import files_of
from .remedies import reworded
from .scorer import Scored, Scorer
from .visits import Kept, digest

Download = tuple[str, str, str]  # a label, a file's name and a data URL

TEMPLATES = Path(__file__).with_name("templates")
FILTERS = {"All": None, "Wrong": BAD, "Not answered": ABSENT, "Correct": GOOD}
ANY_DIMENSION = "All"
PAGE_SIZE = 8
_DRAWING = threading.Lock()  # Matplotlib's style and fonts are shared by all figures
# Gradio's HTML component has template languages of its own, for which a visitor's text must hold nothing.
_INERT = {ord(char): f"&#{ord(char)};" for char in "${}`"}


def _render(macro: str, *arguments: Any) -> str:
    html = str(getattr(environment(TEMPLATES).get_template("views.html").module, macro)(*arguments))
    return f'<div class="ctb">{inert(html).translate(_INERT)}</div>'


def _download(label: str, name: str, text: str | bytes) -> Download:
    content = text if isinstance(text, bytes) else text.encode("utf-8", "backslashreplace")
    return label, name, data_url(content, "application/octet-stream")


def header(scorer: Scorer) -> str:
    kind = scorer.source.kind_of(scorer.sizes) if scorer.sizes else None
    return _render("header", scorer.source.benchmark.title, kind, scorer.data_name, scorer.sizes, list(scorer.problems))


def introduction(scorer: Scorer) -> str:
    own = scorer.source.benchmark
    return _render("introduction", own, [each for each in BENCHMARKS if each is not own and each.credit])


def steps() -> str:
    return _render("steps")


def camera_help() -> str:
    return _render("camera_help")


def compare_help() -> str:
    return _render("compare_help", uploads)


def questions(source: Source, scorer: Scorer) -> str:
    with uploads.inbox(scorer.hidden):
        if source.from_upstream:
            return _render("withheld", source.benchmark)
        return _render("offered", [_download(*file) for file in files_of(source)])


def footer() -> str:
    return _render("footer", uploads)


def file_help(scorer: Scorer, task: str) -> str:
    example = _download("example file", f"sample-{task}.jsonl", examples.predictions_file(scorer.sample, task))
    return _render("file_help", example)


def note(words: str) -> str:
    return _render("note", words)


def problem(message: str) -> str:
    return _render("problem", message)


def _is_of_videos(result: Result) -> bool:
    return CONFIG_SPECS[TASK_CONFIGS[result.task][0]].truth == "video"


def _report(ranked: Sequence[Ranking]) -> str:
    return report_page(ranked, frames=False)  # no file of the server's goes to a visitor


def summary(scored: Scored) -> str:
    result, shown = scored.result, reworded(scored.result)
    stem = "-".join([*re.findall(r"\w+", result.model[:60]), result.task, digest([result.to_json()])])
    downloads = [
        _download("Result (JSON)", f"{stem}.json", result.to_json() + "\n"),
        _download("Report (HTML)", f"{stem}.html", _report(rankings([shown]))),
        _download("Model-card metadata", f"{stem}.yaml", card_metadata([result]).strip("-\n") + "\n"),
    ]
    return _clips(scored, downloads) if _is_of_videos(result) else _render("summary", shown, scored.origin, downloads)


def taster(scored: Scored) -> str:
    """Show a result briefly, for the first screen."""
    if _is_of_videos(scored.result):
        return _render("camera_taster") + _clips(scored, [])
    return _render("taster", scored.result, _pictured(scored, view_of(scored.result).items()[:2]))


def timeline(footage: Footage) -> str:
    rows = "".join(json.dumps(shot) + "\n" for shot in footage.shots)
    return _render("timeline", footage, [_download("Shots (JSON Lines)", f"shots-{digest([rows])}.jsonl", rows)])


def widget_header(name: str, words: str) -> str:
    return _render("widget_header", name, words)


def one_item(scored: Scored) -> str:
    if _is_of_videos(scored.result):
        return _clips(scored, [])
    # One item has no interval or baseline worth showing.
    result = replace(reworded(scored.result), intervals={}, baselines={})
    return _render("one_item", result, replace(view_of(result).items()[0], id=""))


def _clips(scored: Scored, downloads: Sequence[Download]) -> str:
    view = view_of(scored.result).items()[0]
    return _render("camera", reworded(scored.result), scored.origin, downloads, scored.videos, view)


def dimensions(scored: Scored | None) -> list[str]:
    views = view_of(scored.result).items() if scored else []
    return list(dict.fromkeys(finding.dimension for view in views for finding in view.findings))


def items(scored: Scored, shown: str = "All", dimension: str = ANY_DIMENSION, page: int = 0) -> tuple[str, int]:
    """Give one page of the items that pass the filters, and the page's number once it is within range."""
    views = [
        view
        for view in view_of(scored.result).items()
        if any(FILTERS[shown] in (None, f.tone) and dimension in (ANY_DIMENSION, f.dimension) for f in view.findings)
    ]
    page = max(0, min(page, math.ceil(len(views) / PAGE_SIZE) - 1))
    start = page * PAGE_SIZE
    return _render("items", _pictured(scored, views[start : start + PAGE_SIZE]), start, len(views)), page


def _pictured(scored: Scored, views: Sequence[ItemView]) -> list[tuple[ItemView, str | None]]:
    source = scored.source
    return [(view, previews.item_picture(source, view.config, view.id) if source else None) for view in views]


def judged(text: str | None) -> str:
    text = uploads.typed(text, "description")
    verdicts = {dimension: find_labels(text, dimension) for dimension in DIMENSIONS}
    evidence = [
        (each.start, each.end, "found", f"{dimension}: {each.label}")
        for dimension, verdict in verdicts.items()
        for each in verdict.evidence
    ]
    return _render("judged", marked_spans(text, evidence, most=uploads.MAX_TYPED_CHARS), verdicts)


def comparison(kept: Sequence[Kept]) -> str:
    if not kept:
        return ""
    results = [reworded(result) for each in kept for result in each.results]
    ranked, tabled = rankings(results), [*paper_tables(results), *authors_tables(results)]
    stem = f"comparison-{digest(each.key + each.name for each in kept)}"
    downloads = [
        _download("Report (HTML)", f"{stem}.html", _report(ranked)),
        _download("Markdown", f"{stem}.md", report_text(".md", ranked)),
        _download("CSV", f"{stem}.csv", report_text(".csv", ranked)),
        _download("LaTeX", f"{stem}.tex", report_text(".tex", ranked)),
        _download("Paper's table (LaTeX)", f"{stem}-paper.tex", report_text(".tex", tables=tabled)),
    ]
    scorecards = [(each, _headlines(each.results)) for each in kept if len(each.results) > 1]
    radars = [(board.title, radar) for board in tabled if not board.by_metric and (radar := _radar(board))]
    return _render("comparison", ranked, downloads, scorecards, radars, tabled)


def _headlines(results: Sequence[Result]) -> list[tuple[str, Result, str]]:
    """Give each config's title, with its result and the key of its chief metric."""
    return [
        (CONFIG_SPECS[config].title, result, result.key(chief_metric(part.metrics), config))
        for result in results
        for config, part in result.parts.items()
        if config in CONFIG_SPECS and part.metrics
    ]


def _radar(board: PaperTable) -> str | None:
    with _DRAWING, uploads.inbox() as box, suppress(InputError):  # with too few dimensions, or too many models
        figures.save_figure(board, box.folder / "radar.svg", "radar")
        return data_url((box.folder / "radar.svg").read_bytes(), "image/svg+xml")
    return None
