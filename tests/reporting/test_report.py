import copy
import csv
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cinetechbench_hf import InputError, Result
from cinetechbench_hf.hub.cards import card_metadata
from cinetechbench_hf.reporting.compare import compare
from cinetechbench_hf.reporting.html import asset, group_chart, matrices, report_page
from cinetechbench_hf.reporting.ranking import rankings
from cinetechbench_hf.reporting.report import report_text, write_report
from cinetechbench_hf.reporting.scorecard import read_results
from cinetechbench_hf.reporting.views import marked_spans, view_of, worst
from cinetechbench_hf.scoring.choices import Unread
from tests.reporting.made_up_results import HOSTILE, answers, clips, descriptions, resigned, saved

TWO = ("Scale", "Angle")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def three():
    return [
        answers([True] * n + [False] * (40 - n), name, dimensions=TWO)
        for name, n in (("low", 10), ("top", 30), ("near", 29))
    ]


def test_ranking_orders_tests_and_shares_ranks():
    (ranking,) = rankings([*three(), replace(three()[0], model="low")])
    assert [(each.rank, each.name) for each in ranking.entries] == [
        (1, "top"),
        (2, "near"),
        (3, "low (1)"),
        (3, "low (2)"),
    ]
    assert [each.against_first[:6] for each in ranking.entries] == ["", "within", "behind", "behind"]
    (errors,) = rankings([clips([0, 0], "frozen"), clips([29, 31], "close")])
    assert [each.name for each in errors.entries] == ["close", "frozen"]


def test_incomparable_results_are_ranked_apart():
    results = [
        answers([True]),
        answers([True], protocol="paper"),
        answers([True], kind="sample"),
        clips([5], conditioning="first"),
        clips([5], conditioning="first-last"),
    ]
    assert [len(ranking.entries) for ranking in rankings(results)] == [1] * 5


def test_the_page_holds_everything_and_loads_nothing(cli, tmp_path):
    results = [*three(), descriptions("A close-up in red."), clips([30, -30])]
    assert cli("report", *saved(tmp_path, *results), "--out", tmp_path / "report.html").status == 0
    html = (tmp_path / "report.html").read_text("utf-8")
    page = Page(html)
    for words in ("75.0", "59.8 to 85.8", "Confusions", "The worst items", "reversed", *(r.signature for r in results)):
        assert words in page.text
    assert {"mark", "table", "svg"} <= page.tags
    assert re.findall("<script>(.*?)</script>", html, re.DOTALL) == [asset("sort.js")]
    assert "behind (p\xa0<\xa00.001)" in page.text
    assert all(value.startswith(("data:", "#")) for name, value in page.attributes if name in ("src", "href"))
    assert not re.search(r"url\(|@import", html)


def test_charts_and_matrices_show_the_results_own_figures():
    result = answers([True, True, False, None], dimensions=TWO)
    assert [(bar.label, bar.size) for bar in group_chart(result).bars] == [("Scale", 2), ("Angle", 2)]
    assert re.findall('class="fill" style="width:(.*?)"', report_page(rankings([result]))) == ["50.00%"] * 2
    scale, angle = matrices(result)
    assert (scale.columns, scale.rows) == (["Close-Up", "Long Shot"], {"Close-Up": [1, 1]})
    assert angle.columns == ["Close-Up", "(no choice)"]


def test_the_worst_items_come_first():
    assert [view.id for view in worst(view_of(answers([True, None, False])).items(), 5)] == ["q002", "q001"]
    assert [view.id for view in worst(view_of(clips([25, -30, 10, None])).items(), 2)] == ["c1", "c2"]


@given(
    st.text(max_size=40), st.lists(st.tuples(st.integers(-5, 50), st.integers(-5, 50), st.just("good"), st.just("")))
)
def test_marking_keeps_every_character_and_marks_only_evidence(text, evidence):
    spans = marked_spans(text, evidence)
    assert "".join(span.text for span in spans) == text
    marked = [bool(span.tone) for span in spans for _ in span.text]
    assert marked == [any(0 <= start <= at < end for start, end, *_ in evidence) for at in range(len(text))]


@pytest.mark.parametrize("suffix", [".html", ".md", ".tex", ".csv"])
def test_every_format_labels_sample_and_partial_results(tmp_path, suffix):
    text = write_report(answers([True, None], kind="sample"), tmp_path / f"r{suffix}").read_text("utf-8")
    assert "model,qa,sample,True" in text if suffix == ".csv" else "SAMPLE" in text and "PARTIAL" in text


def test_csv_has_unrounded_figures(tmp_path):
    results = three()
    with write_report(results, tmp_path / "r.CSV").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["model"] for row in rows] == ["top", "near", "low"]
    assert float(rows[0]["accuracy_low"]) == results[1].intervals["accuracy"][0]
    assert float(rows[1]["accuracy/Angle"]) == results[2].groups["Angle"]["accuracy"]


def hostile(name=HOSTILE):
    result = resigned(
        answers([True, False], name, wrong=HOSTILE, dimensions=(name, "Scale")),
        "reader:",
        f"judge:{name.replace('|', '')}|reader:",
    )
    return rankings([replace(result, warnings=[name])])


def test_users_text_stays_text_in_html():
    page = Page(report_page(hostile()))
    assert page.text.count(HOSTILE) >= 4
    assert not page.tags & {"script", "img"}


names = st.one_of(st.just(HOSTILE), st.text('ab =+-@;"\t\n\r\\`*_[]()<>|&$%#^~{}!:', min_size=1, max_size=12))


@settings(max_examples=40)
@given(names)
def test_users_text_stays_text_in_tables(name):
    ranked = hostile(name)
    page = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(report_text(".md", ranked)))
    assert page.tags <= {"h2", "p", "table", "thead", "tbody", "tr", "th", "td"}
    assert ranked[0].entries[0].name.strip() in page.text

    lines = report_text(".csv", ranked).lstrip("\ufeff").splitlines()
    assert len(lines) == 2
    for delimiter in ",;":
        assert not any(
            cell.strip(' "').startswith(tuple("=+-@")) for row in csv.reader(lines, delimiter=delimiter) for cell in row
        )

    plain, latex = report_text(".tex", hostile("name")), report_text(".tex", ranked)
    escapes = r"\\text(?:backslash|asciicircum|asciitilde|less|greater|bar|asciigrave)\{\}|\\[&%$#_{}]|\{[\[\]*]?\}"
    active = [re.findall(r"\\[a-z]+|[\\&%$#_^~{}\[\n]", re.sub(escapes, "", text)) for text in (plain, latex)]
    assert active[0] == active[1]


def test_bad_output_names_are_refused(cli, tmp_path):
    (path,) = saved(tmp_path, answers([True]))
    before = path.read_bytes()
    assert "End it with .html" in cli("report", path, "--out", tmp_path / "r.docx").err
    assert cli("report", path, "--out", path).status == 2
    assert path.read_bytes() == before


@cache
def whole_results():
    described = descriptions("A close-up in red.")
    return [answers([True, False, None], dimensions=TWO), described, clips([30, -30])]


@settings(max_examples=100)
@given(st.data())
def test_a_damaged_result_gives_a_message_or_works(data):
    whole = data.draw(st.sampled_from(whole_results()))
    document = inner = copy.deepcopy(whole.to_dict())
    key = data.draw(st.sampled_from([*inner, *["items"] * 20]))
    while isinstance(inner[key], dict | list) and inner[key] and data.draw(st.integers(0, 5)):
        inner = inner[key]
        key = data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
    inner[key] = data.draw(st.sampled_from([None, "", "x", -1, 0, 1e299, float("nan"), True, [], {}, [[]], {"x": 1}]))
    for use in (
        lambda r: report_page(rankings([r])),
        lambda r: compare(r, whole).to_json(),
        lambda r: card_metadata([r]),
    ):
        with suppress(InputError):
            assert use(*read_results(Result.from_dict(document)))


@pytest.mark.parametrize("reason", Unread)
def test_every_reason_for_an_unread_reply_has_words(reason):
    result = answers([False], wrong="Hmm")
    (note,) = view_of(result).item(result.items[0] | {"reason": reason}).notes
    assert note.startswith("Unread: ")
