"""One table, through every writer."""

from cinetechbench_hf.reporting.html import environment
from cinetechbench_hf.reporting.table import Cell, Section, Table, print_table, to_csv, to_latex, to_markdown

TABLE = Table(
    ["Model", "Scale", "Pan"],
    [
        [Cell("=<i>[red]_a", labels=["PARTIAL"]), Cell("33.3", 100 / 3, interval="20 to 40", is_bold=True), -1],
        ["b", None, 2],
    ],
    footer=[["Chance", 25, 25]],
    spanners=["Stills", "Clips"],
    legend="50% done.",
)
NOTED = Table(["Model", "Score"], [["a", 1], [Cell("b", caveat="FAILED"), 2]])


def html(table):
    return str(environment().get_template("table.html").module.table(table, "lead", 100, sortable=True))


def test_markdown():
    assert to_markdown([Section("Answers", [TABLE], ["a|b"])]).splitlines() == [
        "## Answers",
        "",
        "| Model | Stills: Scale | Clips: Pan |",
        "| :--- | ---: | ---: |",
        r"| =&lt;i&gt;\[red\]\_a (PARTIAL) | **33.3 (20 to 40)** | -1 |",
        "| b |  | 2 |",
        "| Chance | 25 | 25 |",
        "",
        "50% done.",
        "",
        r"Signature: a\|b",
    ]


def test_latex():
    lines = to_latex([Section("Answers", [TABLE])]).splitlines()
    assert r"\caption{Answers. 50\% done.}" in lines
    assert lines[lines.index(r"\toprule") + 1 : lines.index(r"\bottomrule")] == [
        r" & \multicolumn{1}{c}{Stills} & \multicolumn{1}{c}{Clips} \\",
        r"\cmidrule(lr){2-2}",
        r"\cmidrule(lr){3-3}",
        r"Model & Scale & Pan \\",
        r"\midrule",
        r"=\textless{}i\textgreater{}{[}red{]}\_a (PARTIAL) & \textbf{33.3 (20 to 40)} & -1 \\",
        r"b &  & 2 \\",
        r"\midrule",
        r"Chance & 25 & 25 \\",
    ]


def test_csv_has_unrounded_numbers_and_no_formula():
    assert to_csv(TABLE).splitlines()[1:3] == [f"'=<i>[red]_a (PARTIAL),{100 / 3},-1", "b,,2"]


def test_a_page_escapes_text_and_sorts_by_unrounded_numbers():
    page = html(TABLE)
    assert '<th scope="row">=&lt;i&gt;[red]_a <span class="badge">PARTIAL</span></th>' in page
    assert f'data-value="{100 / 3}"><b>33.3</b>' in page
    assert 'data-value=""></td>' in page


def test_the_terminal_reads_no_markup(capsys):
    print_table(TABLE)
    assert "=<i>[red]_a (PARTIAL)" in capsys.readouterr().out


def test_no_writer_drops_a_rows_note(capsys):
    print_table(NOTED)
    sections = [Section("Clips", [NOTED])]
    for text in (capsys.readouterr().out, to_csv(NOTED), to_markdown(sections), to_latex(sections), html(NOTED)):
        assert text.count("FAILED") == 1
