"""Rankings as Markdown, LaTeX and CSV. Whatever a name holds, it stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..groups import Group
from ..metric_specs import CLIPS
from ..tasks import task_named
from ..taxonomy import MOVEMENT
from . import names
from .names import column_title
from .ranking import Entry, Ranking
from .reading import data_kind, is_partial, lead, untracked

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
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]  # the first two columns are text, and the others figures


def by_config(metrics: Iterable[str]) -> list[list[str]]:
    """Split the clips' metrics from the stills', where together they would make too long a row."""
    listed = list(metrics)
    clips = [metric for metric in listed if metric.startswith(CLIPS)]
    parts = [[metric for metric in listed if metric not in clips], clips]
    return parts if len(listed) > 4 and all(parts) else [listed]


def markdown(rankings: Sequence[Ranking]) -> str:
    blocks = []
    for ranking in rankings:
        blocks.append(f"## {markdown_text(ranking.title)}")
        for table in _tables(ranking):
            header, *rows = ([markdown_text(cell) for cell in row] for row in (table.header, *table.rows))
            rule = ["---:", ":---", *["---:"] * (len(header) - 2)]
            blocks += [markdown_text(table.caption), "\n".join(f"| {' | '.join(r)} |" for r in (header, rule, *rows))]
        blocks += [f"Signature: {markdown_text(signature)}" for signature in _signatures(ranking)]
    return "\n\n".join(blocks) + "\n"


def markdown_table(rows: Sequence[Sequence[str]], *, text_columns: int) -> str:
    """Lay out cells that are Markdown already. The first row is the header."""
    rule = [":---"] * text_columns + ["---:"] * (len(rows[0]) - text_columns)
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))


def latex(rankings: Sequence[Ranking]) -> str:
    lines = [r"% Needs \usepackage{booktabs,adjustbox}."]
    for ranking in rankings:
        lines += ["", *(f"% Signature: {latex_text(signature)}" for signature in _signatures(ranking))]
        for table in _tables(ranking):
            header, *rows = (" & ".join(map(latex_text, row)) + r" \\" for row in (table.header, *table.rows))
            lines += [
                r"\begin{table}[ht]",
                r"\centering",
                rf"\caption{{{latex_text(f'{ranking.title}. {table.caption}')}}}",
                r"\begin{adjustbox}{max width=\linewidth}",
                rf"\begin{{tabular}}{{rl{'r' * (len(table.header) - 2)}}}",
                *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
                *(r"\end{tabular}", r"\end{adjustbox}", r"\end{table}"),
            ]
    return "\n".join(lines) + "\n"


def spreadsheet(rankings: Sequence[Ranking]) -> str:
    """Give one CSV row for each result, with unrounded figures."""
    pairs = [(ranking, entry) for ranking in rankings for entry in ranking.entries]
    figures = [dict(_figures(*pair)) for pair in pairs]
    columns = list(dict.fromkeys(column for row in figures for column in row))
    header = ["model", "task", "data", "partial", "rank", "ranked_by", "p_against_first", *columns, "signature"]
    rows: list[Sequence[object]] = [header]
    for (ranking, entry), row in zip(pairs, figures, strict=True):
        result = entry.result
        about = [entry.name, result.task, data_kind(result), is_partial(result), entry.rank, ranking.metric]
        rows.append([*about, entry.p_value, *map(row.get, columns), result.signature])
    return csv_text(rows)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_FORMULA_START.sub(r"\1'", _one_line(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    # Excel reads a file without this mark in a legacy code page.
    return ("" if text.getvalue().isascii() else "\ufeff") + text.getvalue()


def _figures(ranking: Ranking, entry: Entry) -> Iterator[tuple[str, float]]:
    result = entry.result
    found = [(metric, value, result.intervals.get(metric)) for metric, value in result.metrics.items()]
    found += [
        (f"{key}/{group}", scores[key], result.group_intervals.get(group, {}).get(key))
        for group, scores in result.groups.items()
        if (key := ranking.group_metric) in scores
    ]
    if (lost := untracked(result)).of:
        found += [("untracked_clips", lost.clips, None), ("clips", lost.of, None)]
    for column, value, interval in found:
        yield column, value
        yield from zip((f"{column}_low", f"{column}_high"), interval or (), strict=False)


def _tables(ranking: Ranking) -> list[Table]:
    metric = ranking.metric
    leads = [[str(each.rank or ""), each.name + "".join(f" ({m})" for m in each.marks)] for each in ranking.entries]
    tables = _lead_tables(ranking)
    for keys in by_config(ranking.metrics):
        tested = metric in keys and any(entry.p_value is not None for entry in ranking.entries)
        caption = f"Ranked by {names.title(metric)}, with 95% intervals in brackets; {ranking.settings}."
        caption += f" The last column is a paired test of {names.title(metric)}, adjusted by Holm's method." * tested
        rows = [
            start
            + [_cell(key, entry.result.metrics, entry.result.intervals) for key in keys]
            + [entry.against_first] * tested
            for start, entry in zip(leads, ranking.entries, strict=True)
        ]
        tables.append(
            Table(caption, ["Rank", "Model", *map(column_title, keys), *["Against the first"] * tested], rows)
        )
    parts = [name for name in ranking.groups if (group := Group.parse(name)).whole == MOVEMENT and group.part]
    grouped_by, metric = task_named(ranking.entries[0].result.task).grouped_by, ranking.group_metric
    for kind, groups in ((grouped_by, ranking.dimensions), ("kind of movement", parts)):
        if len(groups) > 1:
            rows = [
                start + [_cell(metric, result.groups.get(g, {}), result.group_intervals.get(g, {})) for g in groups]
                for start, result in zip(leads, (entry.result for entry in ranking.entries), strict=True)
            ]
            header = ["Rank", "Model", *(Group.parse(name).part or name for name in groups)]
            tables.append(Table(f"{column_title(metric)} by {kind}, with 95% intervals.", header, rows))
    return tables


def _lead_tables(ranking: Ranking) -> list[Table]:
    return [
        Table(table.caption, ["Model", *table.grid[0]], [[name, *row] for row in table.grid[1:]])
        for entry in ranking.entries
        for name in [entry.name + "".join(f" ({mark})" for mark in entry.marks)]
        if (table := lead(entry.result))
    ]


def _cell(metric: str, scores: Mapping[str, float], intervals: Mapping[str, Sequence[float]]) -> str:
    if metric not in scores:
        return ""
    interval = names.format_interval(metric, intervals.get(metric))
    return names.format_value(metric, scores[metric]) + (f" ({interval})" if interval else "")


def _signatures(ranking: Ranking) -> list[str]:
    return list(dict.fromkeys(entry.result.signature for entry in ranking.entries))


def _one_line(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def markdown_text(text: str) -> str:
    escaped = "".join(_MARKDOWN.get(char, char) for char in _one_line(text)).replace("\\: ", ": ")
    return re.sub(r"(?i)(www)\.", r"\1\\.", escaped)  # a bare address would become a link


def latex_text(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", "".join(_LATEX.get(char, char) for char in _one_line(text)))
