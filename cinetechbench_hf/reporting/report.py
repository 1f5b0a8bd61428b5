"""One file for one result or many: an HTML page, tables as Markdown, CSV or LaTeX, or a figure."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError, shorten
from ..feedback import log
from ..formats.files import write_text
from ..metric_specs import title
from ..records import StrPath
from . import figures, paper, ranking
from .html import report_page
from .paper import PaperTable
from .ranking import Ranking
from .scorecard import Results, read_results
from .table import to_csv, to_latex, to_markdown
from .views import view_of

_TEXT_SUFFIXES = (".html", ".htm", ".md", ".csv", ".tex")
_MOST_DRAWN = 3  # rows of an authors' table


def write_report(
    results: Results,
    out: StrPath,
    *,
    style: str = "ranking",
    task: str | None = None,
    chart: str | None = None,
    authors_table: bool = False,
) -> Path:
    """Write a report of results or result files, in the format that the extension of `out` names.

    `style="paper"` gives tables with a row a model and a column a dimension. A .pdf, .png or .svg is a figure of one
    task: its `chart` is "radar" or "bars", and by default both. `task` leaves the other tasks' results out.
    `authors_table` adds the figures that ShotBench's or CameraBench's authors publish; a figure shows their best three.
    """
    path = Path(out)
    check_request(path, style, chart)
    suffix, read = path.suffix.lower(), read_results(results)
    if not (read := [result for result in read if task in (None, result.task)]):
        raise InputError(f"None of the results is of the task '{shorten(task)}'.")
    is_figure = suffix in figures.SUFFIXES
    beside = paper.authors_tables(read, _MOST_DRAWN if is_figure else None) if authors_table else []
    if is_figure:
        figures.save_figure(_table_to_draw(beside or paper.paper_tables(read)), path, chart)
        for result in read:
            for metric, words in view_of(result).caveats().items():
                log.warning("Not in the figure, on %s for %s: %s.", title(metric), result.model, words)
    elif style == "paper" or (beside and suffix == ".csv"):  # a CSV file is one table, and their rows have no rank
        write_text(path, report_text(suffix, tables=[*paper.paper_tables(read), *beside]))
    else:
        write_text(path, report_text(suffix, ranking.rankings(read), beside))
    return path


def report_text(suffix: str, rankings: Sequence[Ranking] = (), tables: Sequence[PaperTable] = ()) -> str:
    """Give rankings and then a paper's tables, in the format that `suffix` names. CSV holds only one of the two."""
    if suffix in (".html", ".htm"):
        return report_page(rankings, tables)
    if suffix == ".csv":
        return to_csv(ranking.spreadsheet(rankings) if rankings else paper.spreadsheet(tables))
    sections = [*(each.section() for each in rankings), *paper.sections(tables)]
    return to_markdown(sections) if suffix == ".md" else to_latex(sections)


def check_request(path: Path, style: str, chart: str | None) -> None:
    suffix = path.suffix.lower()
    if suffix not in (*_TEXT_SUFFIXES, *figures.SUFFIXES):
        raise InputError(
            f"Cannot tell a report's format from the name {path}. End it with .html, .md, .csv or .tex, or for a "
            "figure with .pdf, .png or .svg."
        )
    if style not in ("ranking", "paper"):
        raise InputError(f"There is no style '{shorten(style)}'. Choose 'ranking' or 'paper'.")
    if chart is not None and (chart not in figures.CHARTS or suffix not in figures.SUFFIXES):
        raise InputError("A chart is 'radar' or 'bars', and its file's name ends with .pdf, .png or .svg.")


def _table_to_draw(among: Sequence[PaperTable]) -> PaperTable:
    """Take the task that compares the most models."""
    found = [table for table in among if not table.by_metric]
    chosen = max(found, key=lambda table: len(table.models))
    if any(table.task == chosen.task and table is not chosen for table in found):
        raise InputError("A figure shows only results that can be compared. Draw those that differ in separate files.")
    if others := dict.fromkeys(table.task for table in found if table is not chosen):
        log.info("The figure is of the task %s. For another, add --task %s.", chosen.task, " or ".join(others))
    return chosen
