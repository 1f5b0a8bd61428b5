"""The Compare tab and the report, in Chromium."""

import csv
import shutil
from dataclasses import replace

import pytest

from cinetechbench_hf import score_description, score_qa, submit
from cinetechbench_hf.app import examples
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.reporting.report import write_report
from cinetechbench_hf.reporting.scorecard import Scorecard
from tests.app.running import choose, clipped, download, downloaded, go_to, serving, take_away, upload, visiting
from tests.made_up import write_replies
from tests.reporting.made_up_results import HOSTILE, answers, clips, descriptions, saved
from tests.reporting.test_clip_table import filmed_clips

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("app")]
PHONE = 390


def right_answers(*configs):
    return {item.id: item.answer for config in configs for item in open_source("sample").items(config)}


def models(page):
    return page.locator("#compare-result .ranking").first.locator("tbody th")


def test_uploaded_results_are_ranked_and_outlive_their_files_and_the_page(app, browser, tmp_path):
    scores = {"b": 9, HOSTILE[:60]: 10, "c": 0}
    files = saved(tmp_path, *(answers([True] * n + [False] * (10 - n), name) for name, n in scores.items()))
    with visiting(browser, app.url) as page:
        go_to(page, "Compare")
        upload(page, "compare", *files)
        table = page.locator("#compare-result .ranking")
        expect(models(page)).to_have_text([HOSTILE[:60], "b", "c"])
        expect(table.locator("[data-label] b")).to_have_text(["100.0", "90.0", "0.0"])
        table.get_by_role("button", name="Model").click()
        for order in (["100.0", "90.0", "0.0"], ["0.0", "90.0", "100.0"]):  # the best first, and then the worst
            table.get_by_role("button", name="Accuracy").click()
            expect(table.locator("[data-label] b")).to_have_text(order)
        command = write_report(files, tmp_path / "r.csv").read_text("utf-8")
        assert list(csv.reader(downloaded(page, "CSV").splitlines())) == list(csv.reader(command.splitlines()))

        uploaded = list(app.uploads.rglob("result?.json"))
        assert len(uploaded) >= len(files)
        for file in uploaded:  # as happens after ten minutes
            shutil.rmtree(file.parent)
        upload(page, "compare", write_replies(tmp_path / "replies.jsonl", {"a": "A"}))
        expect(page.locator("#compare-result .problem")).to_contain_text("replies.jsonl is not a result file")
        expect(models(page)).to_have_count(3)
        page.reload()
        go_to(page, "Compare")
        expect(models(page)).to_have_text([HOSTILE[:60], "b", "c"])


def test_two_files_of_one_name_are_told_apart_renamed_and_removed(app, browser, tmp_path):
    right, names = right_answers("image_qa"), []
    with visiting(browser, app.url) as page:
        go_to(page, "Answers")
        for name, replies in (("predictions", right), ("predictions (2)", dict.fromkeys(right, "A"))):
            upload(page, "qa", write_replies(tmp_path / name / "predictions.jsonl", replies))
            expect(page.locator("#qa-result h3")).to_have_text(f"{name} SAMPLE")
            names += [download(page, label).suggested_filename for label in ("Result (JSON)", "Report", "Model-card")]
            if replies is right:
                take_away(page, "qa")
        assert len(set(names)) == 6
        page.reload()
        go_to(page, "Answers")
        expect(page.locator("#qa-result h3")).to_have_text("predictions (2) SAMPLE")

        go_to(page, "Compare")
        expect(models(page)).to_have_text(["predictions SAMPLE", "predictions (2) SAMPLE"])
        choose(page, "predictions (2)")
        for name, said in (("predictions", "Another result is called"), ("always A", "always A SAMPLE")):
            page.get_by_label("New name").fill(name)
            page.get_by_role("button", name="Rename").click()
            expect(page.locator("#compare-result")).to_contain_text(said)
        choose(page, "predictions")
        page.get_by_role("button", name="Remove").click()
        expect(models(page)).to_have_text(["always A SAMPLE"])


def test_results_are_compared_on_what_they_share(app, browser, tmp_path):
    both = right_answers("image_qa", "video_qa") | dict.fromkeys(list(right_answers("image_qa"))[30:], "A")
    results = [
        score_qa(replies, "sample", protocol="paper", name=name)
        for name, replies in (("both", both), ("subset", dict(list(both.items())[:30])))
    ]
    with visiting(browser, app.url) as page:
        go_to(page, "Compare")
        upload(page, "compare", *saved(tmp_path, *results))
        shared = page.locator("#compare-result .ranking", has_text="subset")
        expect(shared.locator("tbody th")).to_contain_text(["subset", "both"])
        expect(shared).to_contain_text("within noise (p = 1.000)")


def four_descriptions():
    sample = open_source("sample")
    names = [f"simulated {skill} model" for skill in ("strong", "good", "middling", "weak")]
    stills = {item.id for item in sample.items("image_description")}
    texts = {name: examples.predictions(sample, "description", name) for name in names}
    return [score_description({still: texts[name][still] for still in stills}, sample, name=name) for name in names]


def test_four_descriptions_figures_stand_under_their_headings(app, browser, tmp_path):
    results = four_descriptions()
    with visiting(browser, app.url) as page:
        go_to(page, "Compare")
        upload(page, "compare", *saved(tmp_path, *results))
        expect(models(page)).to_have_count(4)
        edges = "cells => cells.map(cell => Math.round(cell.getBoundingClientRect().right))"
        for table in page.locator("#compare-result .ranking").all():
            headings = table.locator("thead th").evaluate_all(edges)
            assert len(headings) > 6
            assert table.locator("tbody tr:first-child > *").evaluate_all(edges) == headings
        assert not clipped(page)


def test_the_app_opens_on_its_board(browser, tmp_path):
    results = four_descriptions()
    submit([*results[:3], replace(results[3], model=HOSTILE[:60])], tmp_path / "board")
    command = ["-m", "cinetechbench_hf", "app", "--data", "sample", "--board", tmp_path / "board"]
    with serving(tmp_path, *command) as running, visiting(browser, running.url) as page:
        expect(page.get_by_role("tab", selected=True)).to_have_text("Leaderboard")
        table = page.locator("#board .ranking").first
        expect(table.locator("tbody th")).to_have_count(4)
        expect(table.locator("tbody tr", has_text=HOSTILE[:60])).to_contain_text(f"{results[3].metrics['f1']:.3f}")


def test_scorecards_the_papers_table_the_radar_and_verdicts_fit_a_phone(app, browser, tmp_path):
    parts = {config: score_qa(right_answers(config), "sample", name="mine") for config in ("image_qa", "video_qa")}
    (tmp_path / "scorecard.json").write_text(Scorecard("mine", parts, {}).to_json())
    with visiting(browser, app.url, PHONE) as page:
        go_to(page, "Compare")
        upload(page, "compare", tmp_path / "scorecard.json", *saved(tmp_path, clips([30, -30])))
        expect(page.locator(".scorecard .tile b")).to_have_text(["Questions about stills", "Questions about clips"])
        expect(page.locator(".paper").first.locator("tbody th")).to_have_text(["mine", "Chance"])
        assert page.locator(".radars img").first.evaluate("picture => picture.decode().then(() => picture.width)")
        verdicts = page.locator(".lead:not(.paper) tbody tr")
        expect(verdicts.locator("[data-label=Matched], [data-label=Reversed]")).to_have_text(["1", "1"])
        assert not clipped(page)


@pytest.mark.parametrize("width", [1280, PHONE])
def test_the_report_fits_and_runs_nothing_of_the_users(browser, tmp_path, width):
    results = [answers([True, False], HOSTILE, wrong=HOSTILE), answers([True, True], "x" * 200), descriptions(HOSTILE)]
    report = write_report([*results, replace(clips([-30]), model=HOSTILE)], tmp_path / "report.html")
    with visiting(browser, report.as_uri(), width) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        expect(page.locator(".reply").first).to_have_text(HOSTILE)
        assert not clipped(page)


def test_the_report_sorts_all_its_clips_and_has_a_dark_theme(browser, tmp_path):
    report = write_report(filmed_clips(tmp_path, 12), tmp_path / "report.html")
    with visiting(browser, report.as_uri(), PHONE) as page:
        names = [f"c{number}.mp4" for number in range(12)]
        expect(page.locator(".clips tbody th")).to_have_text(names[::-1])
        page.locator(".clips").get_by_role("button", name="RotErr").click()
        expect(page.locator(".clips tbody th")).to_have_text(names)
        assert page.locator(".clips img").evaluate_all("all => all.filter(each => each.naturalWidth).length") == 24
        assert not clipped(page)
        lightness = "body => getComputedStyle(body).backgroundColor.match(/\\d+/)[0] / 255"
        assert page.locator("body").evaluate(lightness) > 0.9
        page.emulate_media(color_scheme="dark")
        assert page.locator("body").evaluate(lightness) < 0.1
