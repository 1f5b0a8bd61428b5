"""Each tab in real Chromium: an upload shows the numbers that the command gives."""

import csv
import json
import re
import zipfile

import pytest
import yaml

from cinetechbench_hf import score_qa
from cinetechbench_hf.app import examples
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.metric_specs import spec_of
from cinetechbench_hf.reporting.names import format_interval, format_value
from tests.app.running import download, downloaded, go_to, take_away, upload, visiting
from tests.made_up import write_replies
from tests.reporting.made_up_results import HOSTILE

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("app")]
PHONE = 390


def shows(page, result):
    tiles = page.locator(f"#{result['task']}-result .tile")
    expect(tiles.locator(".score")).to_have_text([format_value(*each) for each in result["metrics"].items()])
    intervals = [
        format_interval(key, result["intervals"][key]) for key in result["metrics"] if key in result["intervals"]
    ]
    expect(tiles.locator(".meaning")).to_have_text([spec_of(key).meaning for key in result["metrics"]])
    expect(tiles.locator(".scale")).to_have_text(
        [
            re.compile(f"{spec_of(key).unit}, {'lower' if spec_of(key).lower_is_better else 'higher'} is")
            for key in result["metrics"]
        ]
    )
    expect(tiles.locator(".interval")).to_have_text(intervals)


def test_answers(app, browser, cli, tmp_path):
    replies = examples.predictions(open_source("sample"), "qa") | {"still_01.jpg": HOSTILE}
    file = write_replies(tmp_path / "mine.jsonl", replies)
    expected = cli("score", "qa", file, "--data", "sample", "--json").json
    with visiting(browser, app.url) as page:
        expect(page.get_by_text("Scoring against the rendered SAMPLE")).to_be_visible()
        go_to(page, "Answers")
        (tmp_path / "bad.csv").write_text(f"id,prediction\n{HOSTILE[5:35]},A\n")
        upload(page, "qa", tmp_path / "bad.csv")
        expect(page.locator("#qa-result .problem")).to_contain_text(HOSTILE[5:35])
        take_away(page, "qa")
        upload(page, "qa", file)
        shows(page, expected)
        expect(page.locator("#qa-result .matrix")).to_have_count(len(expected["confusions"]))
        expect(page.locator("#qa-items .reply").first).to_have_text(HOSTILE)
        expect(page.locator("#qa-items .question").first).to_contain_text("?")
        assert page.locator("#qa-items .picture").first.evaluate(
            "picture => picture.decode().then(() => picture.width)"
        )

        assert json.loads(downloaded(page, "Result (JSON)")) == expected
        assert expected["signature"] in downloaded(page, "Report (HTML)")
        (model,) = yaml.safe_load(downloaded(page, "Model-card metadata"))["model-index"]
        assert model["results"][0]["metrics"][0]["value"] == expected["metrics"]["accuracy"]

        wrong = [item["id"] for item in expected["items"] if item["choice"] and not item["correct"]]
        page.get_by_role("radio", name="Wrong").check()
        expect(page.locator("#qa-items .id")).to_have_text(wrong[:8])
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#qa-items .id")).to_have_text(wrong[8:16])

        page.get_by_role("radio", name="paper").check()
        shows(page, cli("score", "qa", file, "--data", "sample", "--protocol", "paper", "--json").json)

        with visiting(browser, app.url) as other:  # another visitor has only their own results
            go_to(other, "Answers")
            other.get_by_role("button", name="Try an example").click()
            expect(other.locator("#qa-result h3")).to_contain_text("SAMPLE")
            other.get_by_role("tab", name="Compare").click()
            expect(other.locator("#compare-result .ranking tbody th")).to_have_text(["simulated strong model SAMPLE"])


def test_descriptions_on_a_phone(app, browser, cli, tmp_path):
    file = write_replies(tmp_path / "mine.jsonl", examples.predictions(open_source("sample"), "description"))
    expected = cli("score", "description", file, "--data", "sample", "--json").json
    with visiting(browser, app.url, PHONE) as page:
        expect(page.get_by_role("tab")).to_have_text(["Start", "Answers", "Descriptions", "Camera", "Compare"])
        page.get_by_role("tab", name="Descriptions").click()
        upload(page, "description", file)
        shows(page, expected)
        assert page.locator("#description-file").bounding_box()["width"] > 300
        expect(page.locator("#description-result .remark")).to_contain_text("not the paper's judge")
        words = {each["words"] for mark in expected["items"][0]["verdicts"].values() for each in mark["evidence"]}
        first = page.locator("#description-items .item").first
        assert words
        expect(first.locator("mark").first).to_be_visible()
        assert all(marked in " ".join(words) for marked in first.locator(".reply mark").all_inner_texts())

        page.get_by_text("Or judge one typed description").click()
        page.get_by_role("textbox", name="Description").fill(f"Not a close-up but a medium shot. {HOSTILE}")
        page.get_by_role("button", name="Judge", exact=True).click()
        expect(page.locator("#typed-result mark")).to_have_text(["medium shot"])
        expect(page.locator("#typed-result .reply")).to_contain_text(HOSTILE)
        page.get_by_role("textbox", name="Description").fill("Something else.")
        expect(page.locator("#typed-result .reply")).to_have_count(0)


def test_camera(app, browser, cli):
    generated, original = SAMPLE / "generated" / "reversed" / "clip_07.mp4", SAMPLE / "clips" / "clip_07.mp4"
    expected = cli("score", "generation", generated, "--references", original, "--no-clip", "--json").json
    with visiting(browser, app.url) as page:
        page.get_by_role("tab", name="Camera").click()
        upload(page, "generated", generated)
        upload(page, "original", original)
        shows(page, expected)
        result = page.locator("#generation-result")
        expect(result.locator(".diagnosis")).to_contain_text("moves the opposite way")
        expect(result.locator("figcaption")).to_contain_text(["Generated: Pan Right", "Original: Pan Left"])
        expect(result.locator(".route svg")).to_be_visible()
        page.wait_for_function("[...document.querySelectorAll('video')].filter(v => v.currentTime > 0).length == 2")
        expect(result).to_contain_text("A scene depth is")
        expect(result.locator(".margin").first).to_contain_text("±")
        page.get_by_role("button", name="Example: faithful").click()
        expect(result.locator(".verdict")).to_have_text("matched")


def test_the_first_screen_explains_shows_a_result_and_offers_the_questions(app, browser, tmp_path):
    with visiting(browser, app.url) as page:
        expect(page.get_by_text("whether multimodal models understand film technique")).to_be_in_viewport()
        expect(page.get_by_role("link", name="Read the paper")).to_have_attribute("href", re.compile("2505.15145"))
        page.get_by_role("button", name="Show me a result").click()
        expected = score_qa(examples.predictions(open_source("sample"), "qa"), "sample").metrics
        expect(page.locator("#start-answers .score")).to_have_text([format_value(*each) for each in expected.items()])
        expect(page.locator("#start-camera .verdict")).to_contain_text("reversed")

        page.get_by_role("button", name="Get the questions").click()
        questions = [json.loads(line) for line in downloaded(page, "The questions").splitlines()]
        with zipfile.ZipFile(download(page, "The stills and clips").path()) as media:
            assert {each["file_name"] for each in questions} == set(media.namelist())
        items = {item.id: item for config in ("image_qa", "video_qa") for item in open_source("sample").items(config)}
        rows = list(csv.DictReader(downloaded(page, "Answers to fill in").removeprefix("\ufeff").splitlines(True)))
        assert [each["prompt"] for each in questions[: len(items)]] == [item.prompt for item in items.values()]
        with (tmp_path / "filled.csv").open("w", newline="") as file:
            csv.writer(file).writerows([rows[0], *([row["id"], items[row["id"]].answer] for row in rows)])
        page.get_by_role("button", name="Score answers").click()
        upload(page, "qa", tmp_path / "filled.csv")
        expect(page.locator("#qa-result .score")).to_have_text(["100.0", "100.0"])


def test_a_result_never_stays_under_another_file_and_a_wrong_file_is_refused(app, browser, tmp_path):
    letters = write_replies(tmp_path / "letters.jsonl", {f"still_0{n}.jpg": "A" for n in range(1, 9)})
    (tmp_path / "columns.csv").write_text("id,first,second\nstill_01.jpg,A,B\n")
    with visiting(browser, app.url) as page:
        go_to(page, "Answers")
        result = page.locator("#qa-result")
        upload(page, "qa", letters)
        expect(result.locator(".origin")).to_have_text("The result of letters.jsonl, by the standard protocol.")
        page.get_by_role("radio", name="paper").check()
        expect(result.locator(".origin")).to_contain_text("letters.jsonl, by the paper protocol")
        page.get_by_role("radio", name="standard").check()
        page.get_by_role("radio", name="ShotBench").check()  # which this app cannot fetch
        expect(result.locator(".problem")).to_contain_text(re.compile("Cannot reach.*try again later"))
        page.get_by_role("radio", name="sample").check()
        expect(result.locator(".origin")).to_be_visible()
        take_away(page, "qa")
        expect(page.locator("#qa-result .tile, #qa-items .item")).to_have_count(0)
        upload(page, "qa", tmp_path / "columns.csv")
        expect(result.locator(".problem")).to_contain_text("Name the column of the model's replies 'prediction'")

        go_to(page, "Descriptions")
        upload(page, "description", letters)
        expect(page.locator("#description-result .problem")).to_contain_text("Score this file in the Answers tab.")
        expect(page.locator("#description-result .tile")).to_have_count(0)


def test_the_marked_words_of_a_long_description_are_in_view(app, browser, tmp_path):
    still = next(item for item in open_source("sample").items("image_description") if "Scale" in item.labels)
    text = " ".join(f"Person {n} waits by the door." for n in range(300)) + " It is a close-up. Nobody speaks."
    with visiting(browser, app.url, PHONE) as page:
        go_to(page, "Descriptions")
        upload(page, "description", write_replies(tmp_path / "long.jsonl", {still.id: text}))
        reply = page.locator("#description-items .reply").first
        expect(reply.locator("mark")).to_have_text(["close-up"])
        assert "[…]" in (shortened := reply.inner_text().split())
        assert set(shortened) <= {*text.split(), "[…]"}  # no word is cut
        reply.evaluate("reply => reply.scrollIntoView()")
        expect(reply.locator("mark")).to_be_in_viewport(ratio=1)
