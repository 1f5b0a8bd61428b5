import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cinetechbench_hf import InputError
from cinetechbench_hf.benchmark.options import parse_options
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.records import CONFIGS
from cinetechbench_hf.taxonomy import LABELS, canonical_label
from tests.made_up import still_rows, write_json

EVERY_LABEL = sorted({label for labels in LABELS.values() for label in labels})


@given(
    st.lists(st.sampled_from([*EVERY_LABEL, "Pan Left Shot, then Crane Shot"]), min_size=2, max_size=7),
    st.sampled_from(["{}. ", "({}) ", "{}) ", "{}: ", "{}.", "- {}. ", "**{}.** "]),
    st.sampled_from(["\n", "\r\n", "\n\n", " ", ", ", "; "]),
    st.sampled_from(["", "\nRespond with one letter (A-D).", "\nFor example: A. Then stop."]),
)
def test_options_are_read_in_every_layout(texts, mark, between, closing):
    if mark.startswith("-") and "\n" not in between:
        between = "\n"
    options = dict(zip("ABCDEFG", texts, strict=False))
    listed = between.join(mark.format(letter) + text for letter, text in options.items())
    assert parse_options(f"A still (e.g. from a film). Choose:\n{listed}{closing}") == options


def test_instructions_after_one_line_of_options_are_no_option():
    assert parse_options("Pick: A. Red B. Blue. Answer with A or B.") == {"A": "Red", "B": "Blue"}


@given(st.text(alphabet="ABC.():\n x*"))
def test_any_prompt_gives_options_lettered_from_a(prompt):
    options = parse_options(prompt)
    assert "".join(options) == "ABC"[: len(options)]
    assert all(options.values())


@pytest.mark.parametrize(
    ("dimension", "spelt", "label"),
    [
        ("Focal Lengths", "Medium Focal Lens", "Medium Focal Length"),
        ("Focal Lengths", "Macro Lengs", "Macro Lens"),
        ("Angle", "bird’s-eye view", "Bird's Eye View"),
        ("Colors", "Black & White", "Black and White"),
        ("Movement", "pan left shot then adds zoom in", "Pan Left Shot, then adds Zoom In Shot"),
        ("Movement", "Pan Sideways", None),
        ("Scale", "Ｌｏｎｇ Ｓｈｏｔ", "Long Shot"),
        ("Scale", "", None),
    ],
)
def test_spellings_are_unified(dimension, spelt, label):
    assert canonical_label(dimension, spelt) == label


def test_items_hold_what_the_files_say(tiny):
    source = open_source(tiny)
    assert source.configs == CONFIGS
    question = source.items("image_qa")[1]
    assert (question.dimension, question.label, question.answer) == ("Composition", "Central", "B")
    assert source.items("image_description")[0].labels == {"Scale": "Long Shot", "Focal Lengths": "Macro Lens"}
    clip = source.items("video_description")[1]
    assert (clip.labels, clip.description) == ({"Movement": "Dolly In Shot with Zoom Out Shot"}, None)
    assert source.items("generation")[1].prompt.endswith("dollies in, moving forward, while it zooms out.")
    assert (source.kind_of(source.configs), source.from_upstream) == ("custom", False)


def test_reference_texts_for_clips_are_used(tiny):
    write_json(tiny / "video_description.json", {"c1.mp4": {"Type": "Fixed Shot", "Description": "It pans."}})
    clip = open_source(tiny).items("video_description")[0]
    assert (clip.label, clip.description) == ("Pan Left Shot", "It pans.")


def shouted(value):
    return {key.upper(): shouted(inner) for key, inner in value.items()} if isinstance(value, dict) else value


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([shouted(row) | {"extra": 1} for row in reversed(still_rows())]).encode("utf-16"),
        json.dumps({"version": 1, "data": still_rows()}, ensure_ascii=False).encode("cp1252"),
        "\r\n\r\n".join(map(json.dumps, still_rows())).encode("utf-8-sig"),
        json.dumps({row.pop("Image_name"): row for row in still_rows()}).encode(),
    ],
)
def test_however_a_file_is_saved_it_is_the_same_data(tiny, tmp_path, content):
    (tmp_path / "other" / "deep").mkdir(parents=True)
    (tmp_path / "other" / "deep" / "Image_Annotation.JSON").write_bytes(content)
    assert open_source(tmp_path / "other").stamp(["image_qa"]) == open_source(tiny).stamp(["image_qa"])


def test_rival_files_are_refused(tiny):
    write_json(tiny / "old" / "image_annotation.json", still_rows()[:1])
    with pytest.raises(InputError, match="differ"):
        open_source(tiny).items("image_qa")


def test_upstreams_files_count_as_the_benchmark_only_when_whole(real_data, tmp_path):
    for name in ("upstream", "qa"):
        (tmp_path / "both").mkdir(exist_ok=True)
        (tmp_path / "both" / name).symlink_to(real_data / name)
    source = open_source(tmp_path / "both")
    stills = source.items("image_description")
    assert (len(stills), sum(len(still.labels) for still in stills)) == (100, 430)
    assert (source.kind_of(["image_description"]), source.kind_of(["image_qa"])) == ("benchmark", "custom")
    shutil.copytree(real_data / "upstream", tmp_path / "part", ignore=shutil.ignore_patterns("Angle.jsonl"))
    (tmp_path / "part").chmod(0o755)
    (tmp_path / "part" / "anno").chmod(0o755)
    part = open_source(tmp_path / "part")
    assert (part.kind_of(part.configs), part.from_upstream) == ("custom", True)


def test_a_whole_source_video_is_not_taken_for_its_clip(tiny):
    for name in ("raw/c1.mp4", "cut/c2.mp4"):
        (tiny / name).parent.mkdir()
        (tiny / name).touch()
    source = open_source(tiny)
    assert [source.media(clip) for clip in source.items("generation")] == [None, tiny / "cut" / "c2.mp4"]
