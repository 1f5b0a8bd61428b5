import json
import subprocess
import sys
import threading
import time

import pytest

from cinetechbench_hf import InputError, Result, evaluate_model
from cinetechbench_hf.benchmark.sources import open_source
from tests.benchmark.siblings import write_shotbench
from tests.models.chat_server import ChatServer
from tests.tasks.small_benchmark import read_lines, write_benchmark

PARTS = ["image_qa", "video_qa", "image_description", "video_description"]


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture
def data(tmp_path):
    return write_benchmark(tmp_path / "data")


@pytest.fixture
def evaluate(cli, server, data, tmp_path):
    def evaluate(*more, out="out"):
        endpoint = ("--model", "openai:m", "--base-url", server.url)
        return cli("eval", *endpoint, "--data", data, "--out", tmp_path / out, *more)

    return evaluate


def pictures_sent(server):
    contents = [body["messages"][0]["content"] for body in server.bodies]
    return sum(len(content) - 1 for content in contents if isinstance(content, list))


@pytest.mark.slow
def test_the_sample_is_asked_once_and_gives_four_parts(evaluate, server, tmp_path):
    options = ("--data", "sample", "--frames", 2, "--json")
    first = evaluate(*options)
    items = sum(len(open_source("sample").items(config)) for config in PARTS)
    assert first.status == 0 and len(server.keys) == len(set(server.keys)) == items
    stored = json.loads((tmp_path / "out" / "scorecard.json").read_text())
    assert stored == first.json and list(stored) == ["format_version", "model", "parts", "omitted"]
    assert list(stored["parts"]) == PARTS and list(stored["omitted"]) == ["generation"]
    assert list(Result.from_dict(stored["parts"]["video_qa"]).metrics) == ["accuracy"]
    assert "model-index" in (tmp_path / "out" / "model_card.md").read_text()
    assert "openai:m" in (tmp_path / "out" / "report.html").read_text()
    assert evaluate(*options).json == stored and len(server.keys) == items


@pytest.mark.slow
def test_a_kill_loses_only_the_calls_in_flight(evaluate, server, data, tmp_path):
    answer, killed = server.behave, threading.Event()
    server.behave = lambda call: answer(call) if call.number < 11 or killed.is_set() else call.hang()
    command = ["eval", "--model", "openai:m", "--base-url", server.url, "--data", data, "--out", tmp_path / "out"]
    with subprocess.Popen([sys.executable, "-m", "cinetechbench_hf", *command, "--concurrency", "3"]) as process:
        while len(server.keys) < 11 + 3 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    killed.set()
    assert sum(len(read_lines(file)) for file in (tmp_path / "out" / "replies").glob("*.jsonl")) == 11
    assert evaluate().status == 0 and len(server.keys) == len(set(server.keys)) + 3 == 20 + 3


@pytest.mark.parametrize("more", [(), ("--circular", "--repeats", 2, "--limit", 3), ("--blind",)])
def test_a_dry_run_counts_what_a_real_one_sends(evaluate, server, tmp_path, more):
    estimate = evaluate(*more, "--dry-run", "--price", "2,10", "--json").json
    assert not server.keys and not (tmp_path / "out").exists()
    assert estimate["cost"] == pytest.approx((2 * estimate["input_tokens"] + 10 * estimate["output_tokens"]) / 1e6)
    assert evaluate(*more).status == 0
    assert (estimate["requests"], estimate["pictures"]) == (len(server.keys), pictures_sent(server))
    assert evaluate(*more, "--dry-run", "--json").json["requests"] == 0


def test_a_dry_run_needs_no_key(cli, data, tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    outcome = cli("run", "qa", "--model", "openai:m", "--data", data, "--out", tmp_path / "r", "--dry-run", "--json")
    assert (outcome.json["requests"], outcome.json["pictures"]) == (10, 8 + 2 * 8)


def test_parts_without_media_are_named_with_the_remedy(evaluate, data):
    for clip in (data / "clips").iterdir():
        clip.unlink()
    outcome = evaluate()
    assert outcome.status == 0 and "Left out, video_qa: Its media" in outcome.out and "--clips" in outcome.out


def test_a_part_that_fails_leaves_the_others(evaluate, server):
    server.behave = lambda call: call.error(400) if len(call.body["messages"][0]["content"]) > 2 else "A"
    outcome = evaluate("--json")
    assert outcome.status == 1 and list(outcome.json["parts"]) == ["image_qa", "image_description"]
    assert "HTTP 400" in outcome.json["omitted"]["video_qa"]


def test_report_card_and_compare_take_the_folder(evaluate, cli, tmp_path):
    evaluate("--frames", 2, out="a")
    evaluate("--frames", 3, out="b")
    a, b = tmp_path / "a", tmp_path / "b"
    assert cli("report", a, b, "--out", tmp_path / "table.md").status == 0
    assert cli("card", a, "--readme", tmp_path / "README.md").status == 0
    assert (tmp_path / "README.md").read_text() == (a / "model_card.md").read_text()
    assert "frames is 2 against 3" in cli("compare", a, b).err
    metrics = cli("compare", a, b, "--across", "frames", "--json").json["metrics"]
    assert {"accuracy", "video_accuracy", "f1", "video_f1"} <= set(metrics) and metrics["accuracy"]["difference"] == 0


def test_a_folder_of_other_files_or_of_another_model_is_refused(data, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        evaluate_model(lambda prompt, images: "A", tmp_path, data=data)
    evaluate_model(lambda prompt, images: "A", tmp_path / "out", data=data, configs=["image_qa"], name="one")
    with pytest.raises(InputError, match="replies of one"):
        evaluate_model(lambda prompt, images: "B", tmp_path / "out", data=data, configs=["video_qa"], name="two")


def test_a_folder_inside_the_data_is_not_taken_for_annotations(evaluate, server):
    first = evaluate("--blind", "--json", out="data/results").json
    asked = len(server.keys)
    assert evaluate("--blind", "--json", out="data/results").json == first
    assert len(server.keys) == asked


def test_one_part_run_again_leaves_the_others_and_an_edited_card(evaluate, server, tmp_path):
    card = tmp_path / "out" / "model_card.md"
    evaluate("--limit", 1)
    renamed = card.read_text().replace('"openai:m"', "my-model")
    card.write_text(renamed.replace("---\n", "---\nlicense: mit\n", 1) + "\nMy own words.\n")
    whole, asked = evaluate("--json").json, len(server.keys)
    edited = card.read_text()
    assert (
        all(words in edited for words in ("license: mit", "name: my-model", "My own words."))
        and "PARTIAL" not in edited
    )
    assert evaluate("--config", "video_qa", "--json").json == whole
    assert card.read_text() == edited and len(server.keys) == asked


def test_parts_run_one_by_one_add_up_to_the_headline(tmp_path):
    def evaluate(out, *configs):
        return evaluate_model(lambda prompt, images: "A", tmp_path / out, data=data, configs=configs, blind=True)

    data = write_shotbench(tmp_path / "data")
    evaluate("apart", "video_qa")
    scorecard = evaluate("apart", "image_qa")
    assert scorecard.overall.metrics["overall_accuracy"] == 50
    together = evaluate("together")
    assert (scorecard.parts, scorecard.overall) == (together.parts, together.overall)
