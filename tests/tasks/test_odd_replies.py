import pickle

import pandas as pd
import pytest

from cinetechbench_hf import InputError, limits, score_description, score_qa
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.errors import WrongTaskError
from tests.made_up import write_json, write_lines, write_replies

IDS = ["s1 & co.jpg", "café.jpg", "s3.jpg", "s4.jpg"]
RIGHT, MODEL = list("ABBB"), list("ABAA")
TEXTS = {"a.jpg": "A close-up of a face.", "b.jpg": "A long shot of a road.", "c.jpg": "A medium shot of a man."}


def table(**columns):
    return pd.DataFrame({"id": IDS, **columns})


def described(folder, texts):
    rows = [{"Image_name": name, "description": text} for name, text in texts.items()]
    write_json(folder / "image_description_annotation.json", rows)
    labels = zip(texts, ["Close-Up", "Long Shot", "Medium Shot"], strict=True)
    write_lines(folder / "anno" / "Scale.jsonl", [{"file_id": name, "annotation": label} for name, label in labels])
    return folder


@pytest.mark.parametrize(
    "columns",
    [
        {"response": RIGHT, "qwen_response": MODEL},
        {"response": RIGHT, "Qwen 2.5": ["Close-Up", "Central", "Back Light", "High Key"]},
        {"response": RIGHT, "answer": MODEL},
        {"response": RIGHT, "model": MODEL},
        {"output": list("AAAA"), "gpt": MODEL},
        {"answer": RIGHT, "pred_idx": [0, 1, 0, 0]},
        {"answer": RIGHT, "qwen": [0, 1, 0, 0]},
    ],
)
def test_two_columns_that_could_be_the_replies_are_both_named(tiny, tmp_path, columns):
    table(**columns).to_parquet(tmp_path / "r.parquet")
    for given in (table(**columns), tmp_path / "r.parquet"):
        with pytest.raises(InputError, match="'{}' and '{}' could both be the reply.*`column`".format(*columns)):
            score_qa(given, tiny)


@pytest.mark.parametrize(
    "others",
    [
        {"prediction": MODEL, "response": RIGHT},
        {"response": MODEL, "answer": RIGHT, "gt_answer": RIGHT, "ground_truth": RIGHT},
        {"response": MODEL, "film": ["Up", "Heat", "Alien", "Jaws"], "output_tokens": [1, 2, 1, 1], "split": "test"},
        {"response": MODEL, "full_prompt": [f"Which one of these is still {at}? A. x B. y" for at in range(4)]},
    ],
)
def test_other_columns_do_not_get_in_the_way(tiny, others):
    assert score_qa(table(**others), tiny).metrics == {"accuracy": 50}


def test_a_column_can_be_chosen(tiny, tmp_path, cli):
    table(prediction=RIGHT, Qwen_VL=MODEL).to_csv(file := tmp_path / "r.csv", index=False)
    assert cli("score", "qa", file, "--data", tiny, "--column", "qwen vl", "--json").json["metrics"] == {"accuracy": 50}
    assert "has no column 'gpt'. It has: id, prediction, Qwen_VL" in (
        cli("score", "description", file, "--data", tiny, "--column", "gpt").err
    )


@pytest.mark.parametrize("replies", [RIGHT, ["Close-Up", "B. Central", "(B)", "low key"]])
def test_replies_that_equal_the_references_are_doubted(tiny, replies):
    assert [warning.code for warning in score_qa(table(prediction=replies), tiny).warnings] == ["equals_references"]


@pytest.mark.parametrize(
    "cell", [0, "0.0", "0,00", "0.0E+00", "０", False, "FALSE", "-", "—", "no", "OK", "#N/A", {"code": 0}, []]
)
def test_an_error_cell_may_say_that_there_was_none(tiny, cell):
    result = score_qa(table(prediction=MODEL, error=[cell] * 4), tiny)
    assert (result.metrics["accuracy"], result.partial) == (50, False)


@pytest.mark.parametrize("cell", [1, True, "500", "-1", "E429", "no reply", {"code": 429}])
def test_any_other_error_cell_is_a_failure(tiny, cell):
    assert score_qa(table(prediction=MODEL, error=[cell, 0, 0, 0]), tiny).counts["failed"] == 1


@pytest.mark.parametrize(
    "row",
    [
        {"prediction": "Failed to obtain answer via API."},
        {"prediction": "A" * (limits.MAX_TEXT_CHARS + 1)},
        {"prediction": ["A", "B"]},
        {"prediction": {"text": "A"}},
        {},
    ],
)
def test_one_reply_that_cannot_be_scored_fails_alone(tiny, tmp_path, cli, row):
    rows = [{"id": IDS[0], **row}, *table(prediction=MODEL).to_dict("records")[1:]]
    done = cli("score", "qa", write_lines(tmp_path / "r.jsonl", rows), "--data", tiny, "--json")
    assert (done.status, done.json["metrics"], done.json["partial"]) == (1, {"accuracy": 25}, True)
    assert (done.json["counts"]["failed"], done.json["counts"]["scored"]) == (1, 3)
    assert IDS[0] in done.err


@pytest.mark.parametrize("protocol", ["standard", "paper"])
@pytest.mark.parametrize("loop", ["a road " * 2_000, "b " * 100_001, "b" * (limits.MAX_TEXT_CHARS + 1)], ids=len)
def test_a_looping_description_fails_alone(tmp_path, protocol, loop):
    data = described(tmp_path, TEXTS | {"b.jpg": "a road " * 1_500})
    result = score_description(TEXTS | {"b.jpg": loop}, data, protocol=protocol)
    assert result.metrics == score_description(TEXTS | {"b.jpg": ""}, data, protocol=protocol).metrics
    assert (result.counts["failed"], result.partial) == (1, True)
    assert any(warning.code == "unscorable" and "b.jpg" in warning for warning in result.warnings)


def test_a_reference_past_the_limit_costs_only_its_ngrams(tmp_path):
    result = score_description(TEXTS, described(tmp_path, TEXTS | {"b.jpg": "b " * 100_001}))
    assert (result.metrics["rouge_l"], result.metrics["f1"], result.partial) == (100, 1, True)
    assert "b.jpg" in result.warnings[0]


@pytest.mark.parametrize("form", ["<think>Macro? No.</think>\n{}", "Macro?</think><answer>{}</answer>"])
def test_every_description_score_sees_the_answer_alone(tmp_path, form):
    data, replies = described(tmp_path, TEXTS), {name: form.format(text) for name, text in TEXTS.items()}
    seen = set()
    assert score_description(replies, data) == score_description(TEXTS, data)
    score_description(replies, data, judge=lambda text, dimension: seen.add(text))
    assert seen == set(TEXTS.values())
    assert score_description(replies, data, protocol="paper").metrics["bleu4"] < 80


def test_an_answer_that_mentions_the_tags_is_judged_whole(tmp_path):
    texts = {name: f"{text} A sign reads <think>stop</think>." for name, text in TEXTS.items()}
    replies = {name: f"<think>Hmm.</think><answer>{text}</answer>" for name, text in texts.items()}
    scores = score_description(replies, described(tmp_path, texts)).metrics
    assert (scores["rouge_l"], scores["f1"]) == (100, 1)


def test_a_thought_cut_short_without_any_tag_is_known_by_the_other_replies(tmp_path):
    rows = [{"id": name, "prediction": f"Hmm.</think>{text}"} for name, text in TEXTS.items()]
    rows[1] |= {"prediction": "It may be a long shot, or", "status": "truncated"}
    result = score_description(rows, described(tmp_path, TEXTS))
    assert [item["status"] for item in result.items] == ["scored", "unparsed", "scored"]


@pytest.mark.parametrize(
    "form", ["{}", "({}) Close-Up", "答案：{}", "<think>Hmm.</think>{}", "Well. " * 40 + "Answer: {}"]
)
def test_answers_are_refused_as_descriptions(tmp_path, form):
    replies = {name: form.format(letter) for name, letter in zip(TEXTS, "ABC", strict=True)}
    with pytest.raises(WrongTaskError, match="Use `cinetechbench score qa`") as refusal:
        score_description(replies, described(tmp_path, TEXTS))
    assert pickle.loads(pickle.dumps(refusal.value)).task == "qa"


@pytest.mark.parametrize("config", ["image_description", "video_description"])
def test_descriptions_are_refused_as_answers(tmp_path, cli, config):
    texts = {item.id: item.description for item in open_source("sample").items(config)}
    done = cli("score", "qa", write_replies(tmp_path / "r.jsonl", texts), "--data", "sample")
    assert (done.status, "Use `cinetechbench score description`" in done.err) == (2, True)


def test_real_descriptions_are_refused_as_answers(real_data):
    files = list((real_data / "descriptions").glob("*-Description.json"))
    assert len(files) == 4
    for file in files:
        with pytest.raises(WrongTaskError):
            score_qa(file, real_data / "qa")


def test_the_failing_files_give_their_right_values(real_data):
    folder, data = real_data / "failing" / "predictions", real_data / "qa"
    for name in ("gbk.csv", "error_column_of_zeros.csv"):
        assert score_qa(folder / name, data).metrics == {"accuracy": 65}
    for name in ("reference_in_response.jsonl", "reference_beside_index.csv"):
        with pytest.raises(InputError, match="could both be the reply"):
            score_qa(folder / name, data)
    assert score_qa(folder / "reference_in_response.jsonl", data, column="qwen_response").metrics == {"accuracy": 65}
    failures = score_qa(folder / "api_failures.xlsx", data)
    assert (failures.counts["failed"], failures.partial) == (30, True)
    assert score_qa(folder / "korean.csv", data).items[0]["reply"] == "정답은 E입니다"
