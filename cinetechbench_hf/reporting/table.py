"""The model of a table, and its writers for the terminal, Markdown, LaTeX and CSV.

The writer for HTML is the macro in templates/table.html. A table holds only plain text, and each writer escapes it.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import groupby
from typing import Any

from ..errors import shorten

_MARKDOWN = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;"} | {char: "\\" + char for char in "\\`*_[]|~!#{}:@"}
_LATEX = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "↓": r"$\downarrow$",
    "↑": r"$\uparrow$",
}
# Spreadsheets split on semicolons in many countries, so a formula could also start after one.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None  # unrounded: CSV holds it in place of the text, and a page sorts by it
    _: KW_ONLY
    interval: str = ""
    labels: Sequence[str] = ()  # such as PARTIAL
    is_bold: bool = False
    caveat: str = ""  # a warning: a page shows it in the cell, and the other formats in a last column
    # Only a page shows the rest.
    link: str = ""  # an address that is known to start with http
    margin: str = ""  # follows a ± sign
    tone: str = ""  # draws the text as a coloured verdict
    is_small: bool = False
    sorts_down: bool = False  # the highest value is the best, and comes first when the column is sorted

    @classmethod
    def of(cls, content: "Content") -> "Cell":
        if isinstance(content, Cell):
            return content
        if content is None:
            return cls()
        return cls(content) if isinstance(content, str) else cls(str(content), content)

    def __str__(self) -> str:
        return self.text + "".join(f" ({each})" for each in (self.interval, *self.labels) if each)


Content = Cell | str | float | None


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Content]]
    _: KW_ONLY
    # "l" or "r" for each of the first columns, which say what a row is about. The others are figures, set right.
    align: str = "l"
    caption: str = ""
    legend: str = ""  # goes under the table
    spanners: Sequence[str] = ()  # for each column of figures, a heading that it shares with its neighbours
    footer: Sequence[Sequence[Content]] = ()  # further rows, such as baselines, which LaTeX sets under a rule
    is_wide: bool = False  # in LaTeX, it spans both columns of a page

    @classmethod
    def of_columns(cls, columns: Iterable[tuple[str, Sequence[Content]]], **options: Any) -> "Table":
        header, contents = zip(*columns, strict=True)
        return cls(header, list(zip(*contents, strict=True)), **options)

    @property
    def titles(self) -> list[str]:
        """The header as one row, for the formats that cannot span columns."""
        if len(set(self.spanners)) < 2:
            return list(self.header)
        names, figures = self.header[: len(self.align)], self.header[len(self.align) :]
        return [*names, *(f"{spanner}: {title}" for spanner, title in zip(self.spanners, figures, strict=True))]

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell.of(content) for content in row] for row in (*self.rows, *self.footer)]

    @property
    def notes(self) -> list[str]:
        return [" ".join(cell.caveat for cell in row if cell.caveat) for row in self.cells]

    def with_note_column(self) -> "Table":
        if not any(self.notes):
            return self
        rows: list[list[Content]] = [[*row, note] for row, note in zip(self.cells, self.notes, strict=True)]
        return replace(self, header=[*self.header, "Note"], rows=rows, footer=())

    @property
    def alignments(self) -> str:
        return self.align.ljust(len(self.header), "r")


@dataclass(frozen=True)
class Section:
    """A part of a document: tables under one title, and the signatures of the results in them."""

    title: str
    tables: Sequence[Table]
    signatures: Sequence[str] = ()


def print_table(table: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable
    from rich.text import Text  # a plain string would be read as markup

    table = table.with_note_column()
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title, side in zip(table.titles, table.alignments, strict=True):
        drawn.add_column(Text(title), justify="left" if side == "l" else "right", overflow="fold")
    for row in table.cells:
        drawn.add_row(*(Text(shorten(cell, 200)) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200  # a file or a pipe has no edge to wrap at
    if table.caption:
        print(shorten(table.caption, 2000))
    console.print(drawn)
    console.print()
    if table.legend:
        print(shorten(table.legend, 2000))


def to_csv(table: Table) -> str:
    def field(cell: Cell) -> str | float:
        return _FORMULA_START.sub(r"\1'", _one_line(str(cell))) if cell.value is None else cell.value

    table, text = table.with_note_column(), io.StringIO()
    rows = [[Cell(title) for title in table.titles], *table.cells]
    csv.writer(text, lineterminator="\n").writerows(map(field, row) for row in rows)
    # Without a byte order mark, Excel reads the file in a legacy code page.
    return ("" if text.getvalue().isascii() else "\ufeff") + text.getvalue()


def to_markdown(sections: Sequence[Section]) -> str:
    blocks = []
    for section in sections:
        blocks.append(f"## {markdown_text(section.title)}")
        blocks += map(markdown_table, section.tables)
        blocks += [f"Signature: {markdown_text(signature)}" for signature in section.signatures]
    return "\n\n".join(blocks) + "\n"


def markdown_table(table: Table) -> str:
    def field(cell: Cell) -> str:
        text = markdown_text(str(cell))
        return f"**{text}**" if cell.is_bold else text

    table = table.with_note_column()
    rule = [":---" if side == "l" else "---:" for side in table.alignments]
    rows = [map(markdown_text, table.titles), rule, *(map(field, row) for row in table.cells)]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, (markdown_text(table.caption), grid, markdown_text(table.legend))))


def markdown_text(text: str) -> str:
    escaped = "".join(_MARKDOWN.get(char, char) for char in _one_line(text)).replace("\\: ", ": ")
    return re.sub(r"(?i)(www)\.", r"\1\\.", escaped)  # a bare address would become a link


def to_latex(sections: Sequence[Section]) -> str:
    blocks = [r"% Needs \usepackage{booktabs,graphicx}."]
    for section in sections:
        blocks += ["\n".join(_latex_lines(table.with_note_column(), section.title)) for table in section.tables]
        if section.signatures:
            blocks.append("\n".join(f"% Signature: {_latex_text(signature)}" for signature in section.signatures))
    return "\n\n".join(blocks) + "\n"


def _latex_lines(table: Table, title: str) -> Iterator[str]:
    environment, placement = ("table*", "t") if table.is_wide else ("table", "ht")
    caption = " ".join(filter(None, (f"{title}.", table.caption, table.legend)))
    yield rf"\begin{{{environment}}}[{placement}]"
    yield r"\centering"
    yield rf"\caption{{{_latex_text(caption)}}}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"  # shrinks a table, and never enlarges it
    yield rf"\begin{{tabular}}{{{table.alignments}}}"
    yield r"\toprule"
    if table.spanners:
        yield from _latex_spanners(table)
    yield _latex_row(map(_latex_text, table.header))
    for rows in filter(None, (table.rows, table.footer)):
        yield r"\midrule"
        yield from (_latex_row(map(_latex_cell, row)) for row in rows)
    yield r"\bottomrule"
    yield r"\end{tabular}}"
    yield rf"\end{{{environment}}}"


def _latex_spanners(table: Table) -> list[str]:
    headings, rules, last = [""] * len(table.align), [], len(table.align)
    for spanner, columns in groupby(table.spanners):
        width = len(list(columns))
        headings.append(rf"\multicolumn{{{width}}}{{c}}{{{_latex_text(spanner)}}}")
        rules.append(rf"\cmidrule(lr){{{last + 1}-{last + width}}}")
        last += width
    return [_latex_row(headings), *rules]


def _latex_row(fields: Iterable[str]) -> str:
    return " & ".join(fields) + r" \\"


def _latex_cell(content: Content) -> str:
    cell = Cell.of(content)
    text = _latex_text(str(cell)).replace("–", "--")
    return rf"\textbf{{{text}}}" if cell.is_bold else text


def _latex_text(text: str) -> str:
    escaped = "".join(_LATEX.get(char, char) for char in _one_line(text))
    return re.sub(r"-(?=-)", "-{}", escaped)  # two hyphens would become a dash


def _one_line(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)
