"""Replies in many styles and languages, and what a reading keeps besides its letter."""

import csv
import itertools
import json
from pathlib import Path

import pytest

from cinetechbench_hf.errors import InputError
from cinetechbench_hf.scoring.choices import Reading, Unread, read_choice, read_reply
from cinetechbench_hf.taxonomy import LABELS
from tests.scoring.choices import prose_replies

SCALE = ["Close-Up", "Medium Shot", "Long Shot"]


def written(name):
    options = []
    for line in (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("options: "):
            options = line.removeprefix("options: ").split(" | ")
        elif line and not line.startswith("#"):
            yield line[3:].replace("\\n", "\n"), options, None if line[0] == "-" else line[0]


CASES = [*written("styles.txt"), *written("east_asian.txt")]


@pytest.mark.parametrize(("reply", "options", "choice"), CASES, ids=[ascii(case[0][:40]) for case in CASES])
def test_a_reading_has_the_right_letter_and_quotes_the_reply(reply, options, choice):
    reading = read_reply(reply, options)
    assert reading.choice == choice
    assert reading.evidence in reply
    assert bool(reading.evidence and not reading.reason) if choice else reading.reason in Unread


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\u2028"])
def test_every_kind_of_line_end_reads_alike(line_end):
    for reply, options, choice in CASES:
        assert read_choice(reply.replace("\n", line_end), options) == choice, reply


def test_the_talk_around_an_answer_does_not_change_it():
    openings = [
        "",
        "A woman in a red coat sits down. At first glance it looks like a close-up. ",
        "Let me go through them.\n\nA. Close-Up: the face.\nB. Medium Shot: the waist.\nC. Long Shot: the body.\n\n",
        "<think>The answer is A. No.</think>\n",
    ]
    statements = ["The answer is {}.", "### Answer\n{}.", "Therefore, {} fits best.", "答案是{}。", "정답은 {}입니다."]
    names = ["C", "(C) Long Shot", "**C**", "**Long Shot**", "Long Shot (C)", "C (Long Shot)", "option C", "Ｃ"]
    sequels = [
        "",
        " Close-Up is not used here.",
        "\n\nWhy not the others:\n- A. Close-Up: tighter.\n- B. Medium Shot: too.",
    ]
    for opening, statement, name, sequel in itertools.product(openings, statements, names, sequels):
        reply = opening + statement.format(name) + sequel
        assert read_choice(reply, SCALE) == "C", reply


@pytest.mark.parametrize(
    ("reply", "reading"),
    [
        (" b\n", Reading("B", "b")),
        (
            "A is too tight. So the answer is **C**. We see the feet.",
            Reading("C", "So the answer is **C**. We see the feet."),
        ),
        (
            "Not A.\nThe one that fits is:\n\n(C) Long Shot\n\nB differs.",
            Reading("C", "The one that fits is:\n\n(C) Long Shot"),
        ),
        ("<think>A?</think><answer>Ｂ</answer>", Reading("B", "Ｂ")),
        ("\n", Reading(None, "", Unread.EMPTY)),
        ("<think>The answer is B", Reading(None, "", Unread.CUT_SHORT)),
        ("Let's see. A close-up shows the", Reading(None, "", Unread.CUT_SHORT)),
        ("Hello. I cannot see the image.", Reading(None, "I cannot see the image.", Unread.REFUSED)),
        ("The answer is A or B.", Reading(None, "The answer is A or B.", Unread.SEVERAL)),
        ("Answer: F", Reading(None, "Answer: F", Unread.NOT_OFFERED)),
        ("It is not a long shot.", Reading(None, "It is not a long shot.", Unread.DENIED)),
        ("A man walks.", Reading(None, "", Unread.NO_CHOICE)),
    ],
)
def test_a_reading_keeps_its_words_or_its_reason(reply, reading):
    assert read_reply(reply, SCALE) == reading


@pytest.mark.parametrize(
    "options",
    [
        ["A. Close-Up", "B. Long Shot"],
        ["(A) Close-Up", "(B) Long Shot"],
        ["B) Long Shot", "A) Close-Up"],
        ["A、Close-Up", "B、Long Shot"],
        {"a": "A: Close-Up", "b": "B: Long Shot"},
    ],
)
def test_options_may_be_typed_with_their_letters(options):
    assert [read_choice(reply, options) for reply in ("It is a long shot.", "B. Long Shot", "a")] == ["B", "B", "A"]


def test_an_initial_is_no_options_letter():
    assert read_choice("It is E. coli, I think.", ["B. subtilis", "E. coli"]) == "B"


@pytest.mark.parametrize(("reply", "options"), [(None, SCALE), ("A", "AB")])
def test_arguments_of_the_wrong_kind_are_refused(reply, options):
    with pytest.raises(InputError, match="list or a mapping"):
        read_reply(reply, options)


def test_a_declaration_is_found_in_the_middle_of_a_long_reply():
    talk = "We see a medium shot of a man, or so it seems. " * 200
    assert read_choice(f"{talk}\nAnswer: C\n{talk}", SCALE) == "C"


def test_replies_that_the_first_reader_misread(real_data):
    rows = [json.loads(line) for line in (real_data / "failing" / "replies.jsonl").read_text("utf-8").splitlines()]
    assert [read_choice(row["reply"], row["options"]) for row in rows] == [row["choice"] for row in rows]


def test_korean_replies_give_the_letters_of_their_english_originals(real_data):
    with (real_data / "failing" / "predictions" / "korean.csv").open(encoding="utf-8-sig") as file:
        korean = {row["id"]: read_choice(row["prediction"], LABELS["Composition"]) for row in csv.DictReader(file)}
    questions = json.loads((real_data / "qa" / "image_annotation.json").read_text("utf-8"))
    assert sum(korean[each["Image_name"]] == each["QA"]["Answer"] for each in questions) == 78


def test_real_prose_is_read_as_its_source_read_it(real_data):
    rows = prose_replies.half(real_data / "qa" / "prose_replies.jsonl", held_out=False)
    outcomes = [prose_replies.outcome(row) for row in rows]
    assert outcomes.count("unread") <= 0.02 * len(rows)
    assert outcomes.count("another letter") <= 0.005 * len(rows)
