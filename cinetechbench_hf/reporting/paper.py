"""Boards as Markdown, HTML, LaTeX and CSV. Whatever a name holds, it stays text."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from ..errors import inert
from .boards import Board, Column, Line
from .html import environment, style_sheet
from .tables import csv_text, latex_text, markdown_table, markdown_text

_ABSENT = "–"


def markdown(boards: Sequence[Board]) -> str:
    blocks = []
    for board in boards:
        rows = [_cells(board, line, markdown_text, "**{}**") for line in board.lines]
        table = markdown_table([list(map(markdown_text, _header(board))), *rows], text_columns=1)
        blocks += [f"## {markdown_text(board.title)}", table, markdown_text(_legend(board))]
    return "\n\n".join([*blocks, *(f"Signature: {markdown_text(each)}" for each in _signatures(boards))]) + "\n"


def page(boards: Sequence[Board]) -> str:
    return _render("paper.html", boards)


def page_section(boards: Sequence[Board]) -> str:
    return _render("boards.html", boards)


def _render(name: str, boards: Sequence[Board]) -> str:
    template = environment().get_template(name)
    return inert(
        template.render(
            boards=boards, header=_header, legend=_legend, style=style_sheet(), signatures=_signatures(boards)
        )
    )


def latex(boards: Sequence[Board]) -> str:
    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for board in boards:
        models, baselines = (
            [_latex_row(_cells(board, line, latex_text, r"\textbf{{{}}}")).replace(_ABSENT, "--") for line in rows]
            for rows in (board.models, board.baselines)
        )
        lines += [
            "",
            r"\begin{table*}[t]",
            r"\centering",
            rf"\caption{{{latex_text(f'{board.title}. {_legend(board)}')}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * len(board.columns)}}}",
            r"\toprule",
            *_section_rows(board),
            _latex_row(["Model", *(latex_text(column.title) for column in board.columns)]),
            *(r"\midrule", *models, *[r"\midrule"] * bool(baselines), *baselines, r"\bottomrule"),
            *(r"\end{tabular}}", r"\end{table*}"),
        ]
    return "\n".join([*lines, "", *(f"% Signature: {latex_text(each)}" for each in _signatures(boards))]) + "\n"


def spreadsheet(boards: Sequence[Board]) -> str:
    """Give one row for each model and data, across the tasks, unrounded. A model's several runs go by their names."""
    runs = [Counter(line.model for line in board.lines) for board in boards]
    rows: dict[tuple[str, str], list[tuple[Board, Line]]] = {}
    for board in boards:
        for line in board.lines:
            has_several = any(count[line.model] > 1 for count in runs)
            rows.setdefault((line.name if has_several else line.model, board.data), []).append((board, line))
    keys = list(dict.fromkeys(_key(board, column) for board in boards for column in board.columns))
    table: list[Sequence[object]] = [["model", *keys, "notes", "signatures"]]
    for (model, _), found in sorted(rows.items(), key=lambda row: not row[1][0][1].signatures):
        values = {_key(board, column): score.value for board, line in found for column, score in line.scores.items()}
        notes = dict.fromkeys(f"{board.title.rpartition(': ')[0]}: {line.name}" for board, line in found)
        signatures = dict.fromkeys(signature for _, line in found for signature in line.signatures)
        table.append([model, *map(values.get, keys), ". ".join(notes), " ".join(signatures)])
    return csv_text(table)


def _key(board: Board, column: Column) -> str:
    """Scores that cannot be compared never share a column."""
    config = column.config + (f"#{board.place + 1}" if board.place else "")
    return "/".join(filter(None, (config, column.metric, column.group)))


def _cells(board: Board, line: Line, escaped: Callable[[str], str], bold: str) -> list[str]:
    figures = ((board.text(line, column) or _ABSENT, board.is_best(line, column)) for column in board.columns)
    return [escaped(line.name), *(bold.format(text) if is_best else text for text, is_best in figures)]


def _header(board: Board) -> list[str]:
    sectioned = len(_sections(board)) > 1
    return ["Model", *(f"{column.section}: " * sectioned + column.title for column in board.columns)]


def _legend(board: Board) -> str:
    scored = f"Scored with {board.settings}."
    if len(board.models) < 2:
        return scored
    if any(score.is_untracked for line in board.models for score in line.scores.values()):
        return f"The best score is in bold, leaving out those whose clips were mostly untracked. {scored}"
    return f"The best score is in bold. {scored}"


def _sections(board: Board) -> list[tuple[str, int]]:
    return [(name, len(list(members))) for name, members in groupby(column.section for column in board.columns)]


def _section_rows(board: Board) -> Iterator[str]:
    yield _latex_row(["", *(rf"\multicolumn{{{width}}}{{c}}{{{name}}}" for name, width in _sections(board))])
    first = 2
    for _, width in _sections(board):
        yield rf"\cmidrule(lr){{{first}-{first + width - 1}}}"
        first += width


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _signatures(boards: Sequence[Board]) -> list[str]:
    return list(dict.fromkeys(each for board in boards for line in board.models for each in line.signatures))
