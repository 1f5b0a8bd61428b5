"""One file for one result or many: an HTML page, tables as Markdown, CSV or LaTeX, or a figure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..benchmark.sources import Data, Source, open_source
from ..errors import InputError, shorten
from ..feedback import log
from ..formats.files import write_bytes, write_text
from ..metric_specs import spec_of, title
from ..records import StrPath
from ..results import Result
from . import figures, paper, ranking
from .html import page, report_page
from .paper import PaperTable
from .ranking import Ranking
from .scorecard import Results, Scorecard, Stored, is_board, read_results
from .table import Section, to_csv, to_latex, to_markdown
from .views import view_of

if TYPE_CHECKING:
    from .board import Board

_PAGES = (".html", ".htm")
_TEXT_SUFFIXES = (*_PAGES, ".md", ".csv", ".tex")
_MOST_DRAWN = 3  # rows of an authors' table


def write_report(
    results: "Results | Board | Iterable[Stored | Board]",
    out: StrPath,
    *,
    style: str = "ranking",
    task: str | None = None,
    chart: str | None = None,
    authors_table: bool = False,
    data: Data = None,
) -> Path:
    """Write a report of results, result files or boards, in the format that the extension of `out` names.

    `style="paper"` gives tables with a row a model and a column a dimension. A .pdf, .png or .svg is a figure of one
    task: its `chart` is "radar" or "bars", and by default both. `task` leaves the other tasks' results out.
    `authors_table` adds the figures that ShotBench's or CameraBench's authors publish; a figure shows their best three.
    `data` scores a board's entries, as in `open_board`, and supplies the items' pictures.
    """
    path = Path(out)
    check_request(path, style, chart)
    suffix, source = path.suffix.lower(), None if data is None else open_source(data)
    read, boards = read_given(results, source)
    read = [*(result for board in boards for result in board.results), *read]
    if not read:
        raise InputError(f"The board '{shorten(boards[0].name)}' has no entry that can be shown.")
    if not (read := [result for result in read if task in (None, result.task)]):
        raise InputError(f"None of the results is of the task '{shorten(task)}'.")
    is_figure = suffix in figures.SUFFIXES
    beside = paper.authors_tables(read, _MOST_DRAWN if is_figure else None) if authors_table else []
    if is_figure:
        table = _table_to_draw(beside or paper.paper_tables(read), [] if beside else read)
        write_bytes(path, figures.figure_file(table, suffix, chart))
        for result in read:
            for metric, words in view_of(result).caveats().items():
                log.warning("Not in the figure, on %s for %s: %s.", title(metric), result.model, words)
    elif style == "paper" or (beside and suffix == ".csv"):  # a CSV file is one table, and their rows have no rank
        write_text(path, report_text(suffix, (), [*paper.paper_tables(read), *beside], paper.summary(read)))
    elif boards:
        failures = {file: reason for board in boards for file, reason in board.failures.items()}
        joined = replace(boards[0], results=read, failures=failures)
        if suffix in _PAGES:
            heading = f"Leaderboard: {shorten(joined.name)}"  # its page shows no item, and so no label
            write_text(path, page("board.html", heading, sorts=True, board=joined, tables=beside))
        else:
            write_text(path, report_text(suffix, joined.rankings, beside, joined.summary))
    else:
        write_text(path, report_text(suffix, ranking.rankings(read), beside, paper.summary(read), source))
    return path


def read_given(given: "Results | Board | Iterable[Stored | Board]", data: Data) -> tuple[list[Result], list["Board"]]:
    """Read the results, and open the boards among them."""
    listed: list[Any] = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if all(isinstance(each, Result | Scorecard | str | PathLike) and not is_board(each) for each in listed):
        return read_results(listed), []
    from .board import Board, open_board  # which loads the scorers

    opened = [open_board(each, data) if is_board(each) else each for each in listed]
    others = [each for each in opened if not isinstance(each, Board)]
    return read_results(others) if others else [], [each for each in opened if isinstance(each, Board)]


def report_text(
    suffix: str,
    rankings: Sequence[Ranking] = (),
    tables: Sequence[PaperTable] = (),
    summary: PaperTable | None = None,
    source: Source | None = None,
) -> str:
    """Give a summary, rankings and a paper's tables, in the format that `suffix` names. CSV holds only one table."""
    if suffix in _PAGES:
        return report_page(rankings, tables, summary, source=source)
    if suffix == ".csv":
        return to_csv(ranking.spreadsheet(rankings) if rankings else paper.spreadsheet(tables))
    sections = [Section(summary.title, [summary.laid_out()])] if summary else []
    sections += [each.section() for each in rankings]
    # A paper's tables share results, so all their signatures come once, at the end.
    sections += [
        Section(each.title, [each.laid_out()], paper.signatures(tables) if each is tables[-1] else ())
        for each in tables
    ]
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


def _table_to_draw(among: Sequence[PaperTable], results: Sequence[Result]) -> PaperTable:
    """Take the task that compares the most models, and its summary if it was scored on several sets of data."""
    found = [table for table in among if not table.by_metric]
    chosen = max(found, key=lambda table: len(table.models))
    if len(data := [table.data for table in found if table.task == chosen.task]) > 1:
        summary = paper.summary([result for result in results if result.task == chosen.task])
        if len(set(data)) < len(data) or not (summary and _fits_one_figure(summary)):
            raise InputError(
                "A figure shows only results that can be compared. Draw those that differ in separate files."
            )
        chosen = summary
    if others := dict.fromkeys(table.task for table in found if table.task != chosen.task):
        log.info("The figure is of the task %s. For another, add --task %s.", chosen.task, " or ".join(others))
    return chosen


def _fits_one_figure(summary: PaperTable) -> bool:
    """Its columns need one scale, and a model that has scores on several sets of data."""
    is_joined = any(len({column.data for column in row.scores}) > 1 for row in summary.models)
    return is_joined and len({spec_of(column.metric).unit for column in summary.columns}) == 1
