"""A reply is scored by the options that its model saw, or refused."""

import json

import numpy as np
import pandas
import pytest

from cinetechbench_hf import InputError, score_qa
from cinetechbench_hf.benchmark.prompts import former_questions
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.taxonomy import LABELS
from tests.benchmark.cinetechbench.test_own_labels import labelled
from tests.made_up import write_lines
from tests.tasks.small_benchmark import SCALES, prompt, still_row, write_annotations

NAME = still_row(0)["Image_name"]  # its right option is A, Close-Up


def row_of(options):
    lettered, text = dict(zip("ABCD", options, strict=True)), prompt(options)
    log = {"doc_id": 0, "doc": {"id": NAME}, "filtered_resps": ["D"]}
    sample = {"id": NAME, "output": {"choices": [{"message": {"content": "ANSWER: D"}}]}}
    asked = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": text.replace(".", ")")}]}]
    chat = json.dumps([{"role": "user", "content": text + "\nAnswer:"}])
    return {
        "VLMEvalKit": {"id": NAME, **lettered, "E": None, "prediction": "D"},
        "ShotBench": {"id": NAME, "options": json.dumps(lettered), "prediction": "D"},
        "list": {"id": NAME, "choices": [each.lower() for each in options], "prediction": "D"},
        "lettered list": {"id": NAME, "options": text.splitlines()[1:], "prediction": "D"},
        "prompt": {"id": NAME, "prompt": text, "response": "D"},
        "upstream": {"Image_name": NAME, "Prompt": text, "raw_output": "D"},
        "lmms-eval": log | {"input": text},
        "lm-eval": log | {"arguments": {"gen_args_0": {"arg_0": f"<|user|>{text}<|im_end|>\n"}}},
        "lm-eval chat": log | {"arguments": [[chat, {}]]},
        "lm-eval document": log | {"doc": {"id": NAME, "choices": options}},
        "Inspect choices": {"eval": {"task": "t", "model": "m"}, "samples": [sample | {"choices": options}]},
        "Inspect messages": {
            "eval": {"task": "t", "model": "m"},
            "samples": [sample | {"choices": SCALES, "messages": asked}],
        },
    }


@pytest.fixture
def data(tmp_path):
    return write_annotations(tmp_path / "data", [still_row(0)])


@pytest.mark.parametrize("layout", row_of(SCALES))
def test_a_letter_means_the_option_that_the_file_shows(data, tmp_path, layout):
    def scored(options):
        return score_qa(write_lines(tmp_path / "replies.json", [row_of(options)[layout]]), data)

    same, turned = scored(SCALES), scored(SCALES[::-1])
    assert (same.metrics["accuracy"], turned.metrics["accuracy"]) == (0, 100)
    assert turned.items[0]["options"]["D"] == "Close-Up"
    assert "other_order" in turned.warning_codes and "other_order" not in same.warning_codes
    with pytest.raises(InputError, match="other questions"):
        scored(("Close-Up", "Medium Shot", "Long Shot", "Medium Close-Up"))


@pytest.mark.parametrize(
    "more",
    [
        {"A": "0.7", "B": "1e-05", "C": "nan", "D": "0.1"},
        {"choices": ["A", "B", "C", "D"]},
        {"choices": [{"message": "A"}, {"message": "A"}]},
        {"options": "temperature=0"},
        {"question": "Is it A: near or B: far?", "options": SCALES},
        {"prompt": "Answer with A, B, C or D."},
        {"prompt": "Example:\nA. Red\nB. Blue\nC. Green\nD. Yellow\nE. Purple\n\n" + prompt(SCALES)},
    ],
)
def test_columns_that_hold_no_other_options_change_nothing(data, more):
    assert score_qa([{"id": NAME, "prediction": "A"} | more], data).metrics["accuracy"] == 100


def test_a_pandas_table_holds_options_as_arrays(data):
    table = pandas.DataFrame([{"id": NAME, "question": "?", "options": np.array(SCALES[::-1]), "prediction": "D"}])
    assert score_qa(table, data).metrics["accuracy"] == 100


def test_a_row_that_lacks_an_option_is_refused(data):
    with pytest.raises(InputError, match="other questions"):
        score_qa([row_of(SCALES[::-1])["VLMEvalKit"] | {"A": None}], data)


def test_colour_codes_are_no_part_of_an_id_or_a_reply(data):
    [item] = score_qa({f"\x1b[1m{NAME}\x1b[0m": "\x1b[32mB\x1b[0m"}, data).items
    assert (item["reply"], item["choice"]) == ("B", "B")


def test_a_log_with_another_right_letter_and_no_options_is_refused(data):
    with pytest.raises(InputError, match="other questions"):
        score_qa([{"doc_id": 0, "doc": {"id": NAME}, "filtered_resps": ["D"], "target": "D"}], data)


def test_bare_replies_to_the_former_order_of_own_labels_keep_their_score(tmp_path):
    rows = [f"{number}.jpg,Scale,{LABELS['Scale'][number % 7]}" for number in range(100)]
    source = open_source(labelled(tmp_path, rows))
    for items, is_former in ((source.items("image_qa"), False), (former_questions(source.items("image_qa")), True)):
        replies = {item.id: item.answer if n % 2 else "AB"[item.answer == "A"] for n, item in enumerate(items)}
        result = score_qa(replies, source)
        assert (result.metrics["accuracy"], "other_order" in result.warning_codes) == (50, is_former)


def test_bare_replies_that_only_lean_to_the_former_order_get_both_scores_and_a_remedy(tmp_path):
    rows = [f"{number}.jpg,Scale,{LABELS['Scale'][number % 7]}" for number in range(100)]
    source = open_source(labelled(tmp_path, rows))
    current = {item.id: item.answer for item in source.items("image_qa")}
    former = list(former_questions(source.items("image_qa")))
    moved = [item for item in former if item.answer != current[item.id]]
    # 14 replies are right only by the former order and 5 only by the current one: 2.1 deviations.
    replies = {item.id: min(item.options.keys() - {item.answer, current[item.id]}) for item in former}
    replies |= {item.id: item.answer for item in moved[:14]} | {item.id: current[item.id] for item in moved[14:19]}
    result = score_qa(replies, source)
    assert (result.metrics["accuracy"], result.warning_codes) == (5, ["perhaps_other_order"])
    assert "14.0% are right by that order, and 5.0% by the current one" in result.warnings[0]

    shown = [{"id": item.id, "prediction": replies[item.id], "options": list(item.options.values())} for item in former]
    mended = score_qa(shown, source)
    assert (mended.metrics["accuracy"], mended.warning_codes) == (14, ["other_order"])
    assert not score_qa(replies | {item.id: current[item.id] for item in moved[19:23]}, source).warnings


def test_real_tables_and_logs(real_data):
    folder = real_data / "failing" / "labels"
    table = folder / "vlmevalkit_before_edit.xlsx"
    assert score_qa(table, folder / "labels_before").metrics["accuracy"] == 100
    corrected = score_qa(table, folder / "labels_after")
    assert corrected.metrics["accuracy"] == 99 and "other_answers" in corrected.warning_codes
    assert score_qa(folder / "inspect_shuffled.json", "sample").metrics["accuracy"] == 100
