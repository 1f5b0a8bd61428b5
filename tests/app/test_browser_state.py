"""In Chromium, what the app shows belongs to the present inputs and to the one store of results."""

import json
import re

import pytest
import yaml

from cinetechbench_hf.app import examples, uploads
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.locations import SAMPLE
from tests.app.running import (
    choose,
    download,
    downloaded,
    go_to,
    slow_video,
    upload,
    visiting,
    wait_until,
    was_seen,
    watch_for,
)
from tests.made_up import write_replies
from tests.reporting.made_up_results import answers, saved

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("app")]
JPEG = min(SAMPLE.rglob("still_01.jpg"))


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_work_for_old_inputs_is_stopped_and_never_shown_or_stored(app, browser, tmp_path):
    (broken := tmp_path / "broken.mp4").write_bytes(b"not a video" * 50)
    with visiting(browser, app.url) as page:
        go_to(page, "Camera")
        words, result = page.get_by_label("Or the movement that you wanted"), page.locator("#generation-result")
        watch_for(page, "#generation-result :is(.verdict, .footage)")
        words.fill("the camera pans left")
        upload(page, "generated", slow_video(tmp_path / "slow.mp4"))
        wait_until(app.workers)
        words.fill("the camera pans right")
        expect(result).to_have_text("")
        wait_until(lambda: not app.workers())

        click(page, "Check the movement")
        wait_until(app.workers)
        upload(page, "generated", broken)
        expect(result.locator(".problem")).to_contain_text("broken.mp4 is not a video")
        wait_until(lambda: not app.workers())

        click(page, "Example: shots")
        expect(result.locator(".working")).to_be_visible()
        upload(page, "generated", JPEG)
        expect(result.locator(".problem")).to_contain_text("a single picture, which shows no movement. Give a video.")
        wait_until(lambda: not app.workers())

        go_to(page, "Compare")
        upload(page, "compare", *saved(tmp_path, answers([True], "the only one")))
        expect(page.locator("#compare-result .ranking tbody th")).to_have_text(["the only one"])
        go_to(page, "Camera")
        expect(result.locator(".problem")).to_contain_text("still_01.jpg")
        assert not was_seen(page)


def test_a_result_follows_the_protocol_after_an_example_and_after_a_reload(app, browser, tmp_path):
    file = write_replies(tmp_path / "mine.jsonl", examples.predictions(open_source("sample"), "qa"))
    with visiting(browser, app.url) as page:
        go_to(page, "Camera")
        click(page, "Example: reversed")
        go_to(page, "Compare")  # which shows the result when it is ready
        expect(page.locator("#compare-result .ranking tbody th")).to_contain_text(["reversed version"])
        go_to(page, "Answers")
        origin = page.locator("#qa-result .origin")
        click(page, "Try an example")
        expect(origin).to_contain_text("made-up replies to the sample, by the standard")
        page.get_by_role("radio", name="paper").check()
        expect(origin).to_contain_text("made-up replies to the sample, by the paper")
        upload(page, "qa", file)
        expect(origin).to_contain_text("mine.jsonl, by the paper")

        page.reload()
        go_to(page, "Answers")
        expect(origin).to_contain_text("mine.jsonl, by the paper")
        expect(page.locator("#qa-file .chosen")).to_have_text("mine.jsonl")
        expect(page.get_by_role("radio", name="paper")).to_be_checked()
        page.get_by_role("radio", name="standard").check()
        expect(origin).to_contain_text("mine.jsonl, by the standard")
        page.get_by_label("Dimension").click()
        page.get_by_role("option", name="Lighting").click()
        expect(page.locator("#qa-items .dimension").first).to_have_text("Lighting")
        go_to(page, "Camera")
        expect(page.locator("#generation-result .diagnosis")).to_contain_text("moves the opposite way")
        page.get_by_text("Protocol and pose format").click()
        page.get_by_role("radio", name="cami2v").check()
        expect(page.locator("#generation-result .origin")).to_contain_text("reversed version, by the cami2v")


def test_compare_changes_the_chosen_result_alone_and_every_tab_follows(app, browser, tmp_path):
    sample = open_source("sample")
    with visiting(browser, app.url) as page:
        for tab, task in (("Answers", "qa"), ("Descriptions", "description")):
            go_to(page, tab)
            upload(page, task, write_replies(tmp_path / f"{task}.jsonl", examples.predictions(sample, task)))
            expect(page.locator(f"#{task}-result h3")).to_have_text(f"{task} SAMPLE")
        go_to(page, "Compare")
        names, chosen = page.locator("#compare-result .result > summary"), page.get_by_label("Result", exact=True)
        choose(page, "qa")
        upload(page, "compare", *saved(tmp_path, answers([True], "extra"), answers([False], "newest")))
        expect(names).to_have_count(4)
        for name in ("first name", "my model"):
            page.get_by_label("New name").fill(name)
            click(page, "Rename")
            expect(chosen).to_have_value(f"{name}: answers, standard")
        choose(page, "extra")
        click(page, "Remove")
        expect(names).to_have_count(3)
        click(page, "Remove")
        expect(page.locator("#compare-result .problem")).to_have_text("Choose one of the results first.")

        go_to(page, "Answers")
        expect(page.locator("#qa-result h3")).to_have_text("my model SAMPLE")
        assert yaml.safe_load(downloaded(page, "Model-card metadata"))["model-index"][0]["name"] == "my model"
        page.reload()
        go_to(page, "Answers")
        expect(page.locator("#qa-result h3")).to_have_text("my model SAMPLE")
        page.get_by_role("radio", name="paper").check()
        expect(page.locator("#qa-result .origin")).to_contain_text("by the paper")
        expect(page.locator("#qa-result h3")).to_contain_text("my model")
        go_to(page, "Descriptions")
        expect(page.locator("#description-result h3")).to_have_text("description SAMPLE")

        go_to(page, "Compare")
        expect(names).to_have_count(4)
        page.once("dialog", lambda question: question.dismiss())
        click(page, "Start again")
        click(page, "Remove")  # a change that is drawn after the refusal
        expect(page.locator("#compare-result .problem")).to_be_visible()
        expect(names).to_have_count(4)
        page.once("dialog", lambda question: question.accept())
        click(page, "Start again")
        expect(names).to_have_count(0)
        go_to(page, "Descriptions")
        expect(page.locator("#description-result")).to_have_text("This result was removed from Compare.")


def test_each_wrong_file_is_told_what_is_wrong_with_it(app, browser, tmp_path):
    with (big := tmp_path / "big.jsonl").open("wb") as file:
        file.truncate((uploads.MAX_VIDEO_MB + 1) * 2**20)
    (table := tmp_path / "scores.csv").write_text("model,accuracy\nmine,50\n")
    with visiting(browser, app.url) as page:
        go_to(page, "Answers")
        click(page, "Try an example")
        expect(page.locator("#qa-result .tile").first).to_be_visible()
        upload(page, "qa", big)
        expect(page.locator("#qa-result")).to_contain_text("big.jsonl is larger than this app's limit of 25 MB")
        expect(page.locator("#qa-result .tile, #qa-items .item, .toast-body")).to_have_count(0)
        upload(page, "qa", JPEG)
        expect(page.locator("#qa-result")).to_contain_text("still_01.jpg is a picture or a video, not a text file")

        go_to(page, "Compare")
        upload(page, "compare", table, *saved(tmp_path, answers([True], "good")), big)
        problems = ["scores.csv is not a result file", "limit of 25 MB"]
        expect(page.locator("#compare-result .problem")).to_contain_text(problems)
        expect(page.locator("#compare-result .ranking tbody th", has_text="good")).to_be_visible()


def test_the_apps_own_questions_are_scored_once_filled_in_and_refused_while_blank(app, browser, tmp_path):
    sample = open_source("sample")
    with visiting(browser, app.url) as page:
        click(page, "Get the questions")
        download(page, "The questions").save_as(blank := tmp_path / "questions.jsonl")
        download(page, "Answers to fill in").save_as(blank_table := tmp_path / "answers.csv")
        rows = [json.loads(line) for line in blank.read_text().splitlines()]
        for row in rows:
            item = next(each for each in sample.items(row["config"]) if each.id == row["id"])
            row["prediction"] = item.answer or item.description
        (filled := tmp_path / "filled.jsonl").write_text(examples.json_lines(rows))

        go_to(page, "Answers")
        for file in (blank, blank_table):
            upload(page, "qa", file)
            expect(page.locator("#qa-result .problem")).to_contain_text(re.compile(f"{file.name}.*nothing to score"))
        upload(page, "qa", filled)
        expect(page.locator("#qa-result .score")).to_have_text(["100.0", "100.0"])
        go_to(page, "Descriptions")
        upload(page, "description", filled)
        expect(page.locator("#description-result [data-metric=precision]")).to_contain_text("over dimensions")
        go_to(page, "Compare")
        expect(page.locator("#compare-result .result > summary")).to_contain_text(["filled", "filled"])
        expect(page.locator("#compare-result .result")).to_have_count(2)
