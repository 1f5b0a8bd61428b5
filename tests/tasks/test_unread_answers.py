"""What becomes of the replies in which the rules find no choice."""

import json

import pytest

from cinetechbench_hf import InputError, Result, score_qa
from cinetechbench_hf.notices import code_of
from cinetechbench_hf.reporting.views import view_of
from tests.made_up import STILLS, still_rows, write_json, write_lines
from tests.models.chat_server import ChatServer

REPLIES = {
    "s1 & co.jpg": "Only the face is seen. So the answer is A.",
    "café.jpg": "<think>Secret musing.</think>The man stands in the very middle.",
    "s3.jpg": "Either A or B.",
    "s4.jpg": "<think>It is dark, so",
}


def sent(body):
    return json.loads(body["messages"][-1]["content"])


@pytest.fixture
def server(empty_cache, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ChatServer(
        lambda call: json.dumps({"choice": "B" if "middle" in sent(call.body)["reply"] else "none"})
    ) as running:
        yield running


def with_reader(server, data, replies=REPLIES, name="openai:r", **options):
    return score_qa(replies, data, reader=name, reader_base_url=server.url, **options)


def codes(result):
    return [code_of(warning) for warning in result.warnings]


def test_each_item_keeps_its_words_or_its_reason(tiny, tmp_path):
    score_qa(REPLIES, tiny).save(tmp_path / "result.json")
    result = Result.load(tmp_path / "result.json")
    assert [(item.get("evidence"), item.get("reason")) for item in result.items] == [
        ("So the answer is A.", None),
        (None, "no_choice"),
        ("Either A or B.", "several"),
        (None, "cut_short"),
    ]
    assert result.details["unread"] == {"no_choice": 1, "several": 1, "cut_short": 1}
    first, _, third, _ = view_of(result).items()
    assert [span.text for span in first.text if span.tone] == ["So the answer is A."]
    assert third.notes == ["Unread: it gives several options."]


def test_evidence_at_the_end_of_a_long_reply_is_marked(tiny):
    view = view_of(score_qa({"s3.jpg": "We look on. " * 1000 + "I choose C."}, tiny)).items()[2]
    assert [span.text for span in view.text if span.tone] == ["I choose C."]
    assert sum(len(span.text) for span in view.text) < 6_000


@pytest.mark.parametrize(("unread", "at_most"), [(2, None), (3, {"accuracy": 53.0})])
def test_more_than_two_percent_unread_gives_the_best_possible_score(tmp_path, unread, at_most):
    rows = [still_rows()[0] | {"Image_name": f"{number}.jpg"} for number in range(100)]
    data = write_json(tmp_path / "data" / "image_annotation.json", rows).parent
    replies = ["A"] * 50 + ["Hmm"] * unread + ["B"] * (50 - unread)
    result = score_qa({row["Image_name"]: reply for row, reply in zip(rows, replies, strict=True)}, data)
    assert (result.metrics["accuracy"], result.details.get("at_most")) == (50.0, at_most)
    assert ("many_unread" in codes(result)) == bool(at_most)


def test_the_best_possible_score_stands_beside_the_score(cli, tiny, tmp_path):
    replies = write_lines(tmp_path / "m.jsonl", [{"id": name, "prediction": text} for name, text in REPLIES.items()])
    printed = cli("score", "qa", replies, "--data", tiny, "--out", tmp_path / "result.json").out
    caveat = "3 of 4 replies unread; at most 100.0"
    assert caveat in next(line for line in printed.splitlines() if "25.0" in line)
    assert cli("report", tmp_path / "result.json", "--out", tmp_path / "report.html").status == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert caveat in page and "Unread: it gives several options." in page


def test_a_reader_gets_only_the_unread_replies_and_is_counted_and_signed(server, tiny):
    result = with_reader(server, tiny)
    assert sorted(sent(body)["reply"] for body in server.bodies) == [
        "Either A or B.",
        "The man stands in the very middle.",
    ]
    assert result.metrics == {"accuracy": 50.0} and not result.partial
    assert result.counts | {"sent_to_reader": 2, "read_by_model": 1, "scored": 2, "unparsed": 2} == result.counts
    assert [item.get("read_by_model") for item in result.items] == [None, True, None, None]
    assert "reason" not in result.items[1] and result.items[2]["reason"] == "several"
    assert result.settings["model_reader"] == "openai:r@prompt-1"
    assert "model_reader" not in score_qa(REPLIES, tiny).settings


def test_the_right_answer_changes_nothing_that_the_reader_is_sent(server, tiny, tmp_path):
    rows = still_rows()
    for row, (_, options, _) in zip(rows, STILLS.values(), strict=True):
        row["QA"]["Answer"], row["Annotation"] = "A", options[0]
    other = write_json(tmp_path / "other" / "image_annotation.json", rows).parent
    with_reader(server, tiny)
    with_reader(server, other, name="openai:another")
    assert sorted(server.keys[:2]) == sorted(server.keys[2:]) and len(server.keys) == 4


def test_readings_are_cached_also_where_there_is_no_choice(server, tiny):
    first = with_reader(server, tiny)
    assert with_reader(server, tiny) == first and len(server.keys) == 2
    with_reader(server, tiny, REPLIES | {"s3.jpg": "B or C."})
    assert len(server.keys) == 3


@pytest.mark.parametrize(
    "misbehave",
    [lambda call: call.error(400), lambda call: '{"choice": "F"}', lambda call: "Hard to say.", lambda call: ""],
)
def test_a_failed_reading_is_no_score_and_is_asked_for_again(server, tiny, misbehave):
    behave, server.behave = server.behave, misbehave
    failed = with_reader(server, tiny)
    assert failed.partial and (failed.counts["failed"], failed.counts["read_by_model"]) == (2, 0)
    assert "reader_failed" in codes(failed) and failed.details["at_most"] == {"accuracy": 100.0}
    server.behave = behave
    assert with_reader(server, tiny).metrics == {"accuracy": 50.0}


def test_a_reader_may_give_a_bare_letter(server, tiny):
    server.behave = lambda call: "<think>A?</think> B"
    assert with_reader(server, tiny).counts["read_by_model"] == 2


def test_the_command_tunes_the_reader_and_fails_when_it_does(cli, server, tiny, tmp_path):
    replies = write_lines(tmp_path / "m.jsonl", [{"id": name, "prediction": text} for name, text in REPLIES.items()])
    command = [
        "score",
        "qa",
        replies,
        "--data",
        tiny,
        "--json",
        "--reader",
        "openai:r",
        "--reader-base-url",
        server.url,
    ]
    assert "model_reader:openai:r@prompt-1,seed=3" in cli(*command, "--reader-option", "seed=3").json["signature"]
    assert [body["seed"] for body in server.bodies] == [3, 3]
    server.behave = lambda call: "Hard to say."
    assert cli(*command).status == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reader": "openai:r", "protocol": "paper"}, "cannot be used with the paper protocol"),
        ({"reader": "gpt-4o"}, "There is no reader 'gpt-4o'. Give openai:NAME"),
        ({"reader": len}, "A reader is a name"),
        ({"reader_base_url": "http://127.0.0.1/v1"}, "`reader_base_url` is for a model that reads replies"),
    ],
)
def test_a_reader_that_cannot_work_is_refused(tiny, options, message):
    with pytest.raises(InputError, match=message):
        score_qa(REPLIES, tiny, **options)


@pytest.mark.parametrize("command", [["run", "qa", "--config", "image_qa"], ["eval", "--config", "image_qa"]])
def test_a_run_hands_its_unread_replies_to_the_reader(cli, server, tiny, tmp_path, command):
    (tmp_path / "vague.py").write_text("def say(prompt, images):\n    return 'The one in the middle.'\n")
    model = ["--model", f"py:{tmp_path / 'vague.py'}:say", "--blind", "--data", tiny, "--out", tmp_path / "out"]
    printed = cli(
        *command, *model, "--repeats", "3", "--reader", "openai:r", "--reader-base-url", server.url, "--json"
    ).json
    result = printed["parts"]["image_qa"] if "parts" in printed else printed
    assert {item["choice"] for item in result["items"]} == {"B"}
    assert "model_reader:openai:r" in result["signature"]
    assert (result["counts"]["read_by_model"], result["counts"]["further_read_by_model"]) == (4, 8)


@pytest.mark.parametrize("command", [["run", "description"], ["run", "generation"], ["eval"]])
def test_a_reader_is_refused_where_there_are_no_answers(cli, server, tmp_path, command):
    reader = ["--reader", "openai:r", "--reader-base-url", server.url]
    refused = cli(*command, "--model", "warp", "--data", "sample", "--out", tmp_path / "out", *reader)
    assert refused.status == 2 and "--reader" in refused.err
