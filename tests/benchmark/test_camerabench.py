import json
import math
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from cinetechbench_hf import InputError, Result, compare, run_model, score_qa, write_report
from cinetechbench_hf.benchmark import camerabench
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.locations import SAMPLE
from tests.benchmark.siblings import MOVES, write_camerabench
from tests.hub_stand_in import Hub, Repo
from tests.models.chat_server import ChatServer, completion

TRUTH = {f"{question}/{clip}": label for question, labels in MOVES.items() for clip, label in labels.items()}


@pytest.fixture
def data(tmp_path):
    return write_camerabench(tmp_path / "data")


def rows(*scores):
    return [{"id": name, "prediction": "No", "score": score} for name, score in zip(TRUTH, scores, strict=True)]


@pytest.mark.slow
def test_mean_ap_is_scikit_learns_over_all_labels(real_data):
    from sklearn.metrics import average_precision_score

    folder, random = real_data / "benchmarks" / "camerabench", np.random.default_rng(0)
    replies, expected = [], {}
    for file in folder.rglob("*.jsonl"):
        labels = [json.loads(line) for line in file.read_text().splitlines()]
        is_yes = np.array([row["label"] == "Yes" for row in labels])
        scores, failed = random.normal(is_yes).round(1), random.random(len(labels)) < 0.02
        expected[file.stem] = 100 * average_precision_score(is_yes, np.where(failed, -99, scores))
        replies += [
            {"id": f"{file.stem}/{row['image']}", "prediction": "Yes", "score": score, "error": "timeout" * int(lost)}
            for row, score, lost in zip(labels, scores, failed, strict=True)
        ]
    result = score_qa(replies, folder)
    assert (result.data_kind, result.counts["expected"]) == ("benchmark", 7679)
    assert {name: scores["mean_ap"] for name, scores in result.groups.items()} == pytest.approx(expected, abs=1e-9)
    assert result.metrics["mean_ap"] == pytest.approx(np.mean([*expected.values()]), abs=1e-9)
    assert result.intervals["mean_ap"][0] < result.metrics["mean_ap"] < result.intervals["mean_ap"][1]


def test_without_scores_there_is_accuracy_and_a_reason(data):
    replies = dict(zip(TRUTH, ["Yes, it pans.", "no", "**No**", "No, it moves.", "Perhaps", "YES"], strict=True))
    result = score_qa(replies, data)
    assert result.metrics == {"accuracy": pytest.approx(100 * 4 / 6)}
    assert "`score`" in result.omitted["mean_ap"]


def test_rows_without_a_score_rank_last_and_results_compare(data, tmp_path):
    first, *others = rows(None, -5, -6, 0, 1, 0)
    assert (
        "1 of 6 replies answer without a score"
        in score_qa([first | {"prediction": "Yes"}, *others], data).omitted["mean_ap"]
    )
    best, worse = (
        score_qa(rows(-1, -2, "-inf", "0,1", "0,9", 0), data),
        score_qa([first | {"error": "timeout"}, *others], data),
    )
    assert (best.metrics["mean_ap"], best.partial) == (100, False)
    assert (worse.groups["Pan_Left"]["mean_ap"], worse.partial) == (pytest.approx(100 / 3), True)
    best.save(tmp_path / "best.json")
    comparison = compare(Result.load(tmp_path / "best.json"), worse)
    assert comparison.metrics["mean_ap"].difference == pytest.approx(100 / 3)
    assert comparison.groups["Static"].metric == "mean_ap"
    with pytest.raises(InputError, match="row 2: the score 'high' is no number"):
        score_qa(rows(1, "high", 0, 0, 0, 0), data)


def test_a_model_with_scores_compares_with_one_without_on_accuracy(data):
    scored, plain = score_qa(rows(1, 0, 0, 0, 1, 0), data), score_qa(dict.fromkeys(TRUTH, "Yes"), data)
    for comparison in (compare(scored, plain), compare(plain, scored)):
        assert {*comparison.metrics, *(each.metric for each in comparison.groups.values())} == {"accuracy"}


def test_a_scorecard_says_why_its_headline_is_absent_and_what_is_unread(data, cli, tmp_path):
    (tmp_path / "vague.py").write_text("def say(prompt, images):\n    return 'Perhaps'\n")
    model = f"py:{tmp_path / 'vague.py'}:say"
    printed = cli("eval", "--model", model, "--data", data, "--blind", "--out", tmp_path / "out").out
    assert "video_qa, no Mean AP: It ranks" in printed
    assert "6 of 6 replies unread; at most 100.0" in printed


def test_a_papers_table_gives_each_questions_chance(data, tmp_path):
    table = write_report(score_qa(rows(1, 0, 0, 0, 1, 0), data), tmp_path / "t.md", style="paper").read_text("utf-8")
    assert "| Chance | 33.3 | 33.3 | 33.3 |" in table


def test_a_broken_line_costs_only_its_own_row(data):
    whole, file = open_source(data).items("video_qa"), min(data.rglob("*.jsonl"))
    file.write_text('{"image": "cut sh\n' + file.read_text())
    source = open_source(data)
    assert source.items("video_qa") == whole
    [row] = source.odd_rows(["video_qa"])
    assert row.left_out and row.reason.startswith(f"{file.name}, line 1: expected a JSON object")


def test_an_id_needs_its_question(data):
    with pytest.raises(InputError, match="FILE_STEM/VIDEO"):
        score_qa({"clip_01.mp4": "Yes", "Pan_Left/clip_04.mp4": "Yes"}, data)
    assert score_qa({"pan left\\clip_01": "Yes"}, data).details["correct"] == 1


def test_its_authors_score_files_give_mean_ap_but_no_accuracy(data, tmp_path):
    for question, labels in MOVES.items():
        scores = [{"video_path": clip, "score": float(label == "Yes"), "error": None} for clip, label in labels.items()]
        about = {"model_name": "m", "checkpoint": None, "split_name": question}
        (tmp_path / f"{question}.json").write_text(json.dumps({"metadata": about, "scores": scores}))
    result = score_qa(list(tmp_path.glob("*.json")), data)
    assert (result.model, result.metrics, list(result.omitted)) == ("m", {"mean_ap": 100}, ["accuracy"])
    assert (result.warnings, result.counts["scored"]) == ([], 6)
    assert compare(result, result).metrics["mean_ap"].p_value == 1


def test_an_endpoints_log_probabilities_become_scores(data, tmp_path):
    def answer(call):
        document, top = completion("No"), [{"token": "No", "logprob": -0.5}, {"token": " Yes", "logprob": -2}]
        document["choices"][0]["logprobs"] = {"content": [top[0] | {"top_logprobs": top}]}
        return document if call.body.get("logprobs") else "No"

    with ChatServer(answer) as server:
        result = run_model(
            "qa", "openai:m", tmp_path / "a.jsonl", data=data, clips=SAMPLE / "clips", base_url=server.url, frames=1
        )
    assert [each["score"] for each in result.items] == [math.exp(-2)] * 6
    assert server.bodies[0]["messages"][0]["content"][-1]["text"].endswith("? Please only answer Yes or No.")


@pytest.mark.parametrize(("status", "words"), [(400, "Unknown field."), (403, "You may not request logprobs.")])
def test_an_endpoint_that_refuses_them_still_gives_accuracy(data, tmp_path, status, words):
    with ChatServer(lambda call: call.error(status, words) if "logprobs" in call.body else "No") as server:
        options = {"base_url": server.url, "frames": 1, "concurrency": 1}
        result = run_model("qa", "openai:m", tmp_path / "a.jsonl", data=data, clips=SAMPLE / "clips", **options)
    assert (list(result.metrics), result.counts["scored"], len(server.bodies)) == (["accuracy"], 6, 7 + 2 * 6)


@pytest.mark.slow
def test_labels_are_checked_and_only_the_clips_that_are_asked_about_are_fetched(real_data, tmp_path, empty_cache):
    folder = real_data / "benchmarks" / "camerabench" / "binary_classification"
    first = open_source(folder).items("video_qa")[0].file_name
    labels = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    with labels, Hub(tmp_path) as hub, ChatServer(lambda call: "Yes") as model:
        threading.Thread(target=labels.serve_forever, args=(0.05,), daemon=True).start()
        hub.env["CINETECHBENCH_CAMERABENCH_URL"] = f"http://127.0.0.1:{labels.server_port}"
        hub.repos["dataset", camerabench.VIDEOS_ID] = Repo({first: (SAMPLE / "clips" / "clip_01.mp4").read_bytes()})
        options = ("--data", "camerabench", "--limit", 1, "--base-url", model.url, "--json")
        done = hub.command("run", "qa", "--model", "openai:m", "--out", tmp_path / "a.jsonl", *options)
        labels.shutdown()
    assert json.loads(done.stdout)["counts"]["scored"] == 1
    asked = {path for _, path in hub.requests if camerabench.VIDEOS_ID in path}
    assert asked == {f"/datasets/{camerabench.VIDEOS_ID}/resolve/{camerabench.VIDEOS_REVISION}/{first}"}
