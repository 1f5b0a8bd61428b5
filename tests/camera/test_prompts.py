import json
import time
from itertools import permutations
from pathlib import Path

import pytest

from cinetechbench_hf import InputError, read_moves
from cinetechbench_hf.benchmark.prompts import generation_prompt
from cinetechbench_hf.camera.diagnosis import LABELS
from cinetechbench_hf.camera.prompts import WAYS, AskedMove, asked_moves
from cinetechbench_hf.lexicon.vocabulary import NO_LABEL, vocabulary_of

LINES = Path(__file__).with_name("prompts.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.rsplit(" | ", 1) for line in LINES if line and not line.startswith("#")]
VOCABULARY = {*LABELS, *WAYS, *WAYS["arc"], "shake"}


def read(text):
    try:
        return " ".join(f"> {move.move}" if move.later else move.move for move in asked_moves(text)) or "-"
    except InputError:
        return "?"


@pytest.mark.parametrize(("text", "moves"), CASES)
def test_prompts_are_read(text, moves):
    assert read(text.replace("\\n", "\n")) == moves


def test_each_move_has_its_speed_and_its_words():
    assert read_moves(
        "A cat. The camera slowly pans to the left, then Zooms In fast, and tilts up in slow motion."
    ) == [
        {"move": "pan_left", "speed": "slow", "words": "slowly pans to the left"},
        {"move": "zoom_in", "speed": "fast", "words": "Zooms In fast"},
        {"move": "tilt_up", "speed": None, "words": "tilts up"},
    ]
    assert read_moves("Pan Right Shot") == [{"move": "pan_right", "speed": None, "words": "Pan Right Shot"}]
    assert read_moves("镜头缓缓向右移动") == [{"move": "truck_right", "speed": "slow", "words": "缓缓向右移动"}]


def test_a_refusal_names_the_words_that_are_left_over():
    with pytest.raises(InputError, match="'careens upward'"):
        read_moves("The camera pans left, then careens upward.")
    with pytest.raises(InputError, match="text, not NoneType"):
        read_moves(None)


def test_the_vocabulary_reads_as_itself_and_the_wordings_keep_to_it():
    assert {name: read(name) for name in VOCABULARY} == {name: name for name in VOCABULARY}
    labels = {term.label for term in vocabulary_of("Movement").terms} - {NO_LABEL, "move"}
    assert {name for label in labels for name in label.split()} == VOCABULARY - {"shake"}


@pytest.mark.parametrize(("joiner", "link"), [(" with ", " "), (", then ", " > "), (", then adds ", " > ")])
def test_labels_and_the_prompts_made_from_them_are_read_alike(joiner, link):
    names = {label: "crane" if label == "Crane Shot" else name for name, label in LABELS.items()}
    for (first, first_name), (second, second_name) in permutations(names.items(), 2):
        if first.split()[0] != second.split()[0] or link != " ":
            label = first + joiner + second
            assert read(label) == read(generation_prompt(label)) == first_name + link + second_name, label


def test_vbenchs_prompts_give_its_own_labels(real_data):
    entries = json.loads((real_data / "prompts" / "vbench2_camera_motion.json").read_text())
    moves = {"orbits": "arc_cw", "oblique": "tilt_up zoom_in"}
    assert len(entries) == 108
    for entry in entries:
        assert read(entry["prompt_en"]) == moves.get(entry["auxiliary_info"], entry["auxiliary_info"])


@pytest.mark.parametrize(
    "piece", ["pan left, ", "slowly ", "camera: ", '"', "no zoom or ", "镜头", "camera: { ", "says "]
)
def test_a_long_prompt_is_read_in_good_time(piece):
    start = time.process_time()
    read(piece * 3000)
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    ("text", "manner"),
    [
        ("The camera pans left.", {}),
        ("The camera pans left very slowly.", {"speed": "slow", "extreme": True}),
        ("A whip pan to the right", {"speed": "fast", "extreme": True}),
        ("crash zoom into his eyes", {"speed": "fast", "extreme": True}),
        ("镜头非常缓慢地推近", {"speed": "slow", "extreme": True}),
        ("The camera pans right 90 degrees.", {"size": 90}),
        ("The camera pans 22.5° to the right.", {"size": 22.5}),
        ("The camera tilts up by 30 degrees, at 24 fps.", {"size": 30}),
        ("a 360° orbit around a shoe", {"size": 360}),
        ("The camera makes a 180-degree roll.", {"size": 180}),
        ("The camera zooms in 2x.", {"size": 2}),
        ("镜头顺时针旋转90度", {"size": 90}),
        ("The camera pans left across a desert at 40 degrees.", {}),
        ("The camera dollies in 2x.", {}),
        ("The camera tilts up slightly.", {"extent": "small"}),
        ("The camera pans a little to the left.", {"extent": "small"}),
        ("镜头微微向左摇", {"extent": "small"}),
        ("The camera pans all the way to the left.", {"extent": "large"}),
        ("The camera smoothly pans left.", {"steady": True}),
        ("The camera pans left, with no shaking.", {"steady": True}),
        ("The camera pans left in a smooth, steady motion.", {"steady": True}),
        ("A lake, gimbal shot, pan left", {"steady": True}),
        ("镜头平稳向左摇", {"steady": True}),
        ("The camera pans left over smooth stones.", {}),
    ],
)
def test_how_a_move_is_made(text, manner):
    (move,) = asked_moves(text)
    assert move == AskedMove(move.move, words=move.words, **manner)
