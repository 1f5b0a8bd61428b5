import base64
import itertools
import json
from dataclasses import replace

import pytest

from cinetechbench_hf import InputError, compare, run_model, score_qa, write_report
from cinetechbench_hf.benchmark.options import parse_options, rotated
from cinetechbench_hf.hub.card_entries import card_entries
from cinetechbench_hf.media.video import read_frames
from cinetechbench_hf.records import Item
from tests.models.chat_server import ChatServer
from tests.tasks.small_benchmark import SCALES, read_lines, write_benchmark


def always_a(prompt, images):
    return "A"


def knowing(prompt, images):
    """A still's width gives its label away."""
    return next(letter for letter, text in parse_options(prompt).items() if text == SCALES[images[0].width % 4])


@pytest.fixture
def data(tmp_path):
    return write_benchmark(tmp_path / "data")


@pytest.fixture
def run(data, tmp_path):
    def run(model=always_a, out="r.jsonl", **options):
        return run_model("qa", model, tmp_path / out, **{"data": data, "name": "m"} | options)

    return run


def save(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_only_knowledge_survives_rotation(run, data, tmp_path):
    result = run(circular=True)
    assert result.metrics == {
        "accuracy": 25,
        "circular_accuracy": 0,
        "video_accuracy": 50,
        "video_circular_accuracy": 0,
    }
    assert result.details["positions"] == {"A": 32, "B": 0, "C": 0, "D": 0} and result.settings["circular"] == "yes"
    scored = score_qa(tmp_path / "r.jsonl", data)
    assert (scored.signature, scored.metrics, scored.items) == (result.signature, result.metrics, result.items)
    knows = run(knowing, "k.jsonl", circular=True, config="image_qa")
    assert knows.metrics == {"accuracy": 100, "circular_accuracy": 100}
    assert compare(knows, run(circular=True, config="image_qa")).metrics["circular_accuracy"].difference == 100


def test_a_run_gains_controls_without_asking_twice(run, data, tmp_path):
    calls = itertools.count()

    def counting(prompt, images):
        next(calls)
        return knowing(prompt, images)

    run(counting, config="image_qa")
    run(counting, config="image_qa", circular=True)
    save(tmp_path / "r.jsonl", read_lines(tmp_path / "r.jsonl")[:-1])
    cut = score_qa(tmp_path / "r.jsonl", data)
    assert cut.partial and cut.metrics == {"accuracy": 100, "circular_accuracy": 87.5}
    assert not run(counting, config="image_qa", circular=True).partial and next(calls) == 32 + 1
    with pytest.raises(InputError, match="circular was true"):
        run(counting, config="image_qa")


def test_repeats_give_their_mean_and_spread(run):
    turns = itertools.cycle([knowing, always_a])
    result = run(lambda *request: next(turns)(*request), config="image_qa", repeats=2)
    assert result.metrics == {"accuracy": 62.5} and result.settings["repeats"] == "2"
    assert result.details["repeats"] == {"accuracy": [100, 25], "mean": 62.5, "std": pytest.approx(75 / 2**0.5)}


def test_a_blind_run_shows_nothing_and_never_passes_for_a_seeing_one(run):
    blind = run(lambda prompt, images: "B" if images else "A", "blind.jsonl", blind=True)
    assert {each["choice"] for each in blind.items} == {"A"}
    with pytest.raises(InputError, match=r"blind is yes against not set.*`across"):
        compare(blind, run())
    assert not {each.key for each in card_entries([blind])} & {each.key for each in card_entries([run()])}


def test_picture_options_of_a_blind_run_are_neither_saved_nor_signed(run, tmp_path):
    plain = run(out="plain.jsonl", blind=True)
    given = run(out="given.jsonl", blind=True, frames=3, frame_size=64, image_size=32)
    assert given.signature == plain.signature and not {"frames", "frame_size", "image_size"} & set(given.settings)
    assert read_lines(tmp_path / "given.jsonl") == read_lines(tmp_path / "plain.jsonl")


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (
            "Red or Blue?\nA. Red\nB. Blue\nC. Dark Red\nBe brief.",
            "Red or Blue?\nA. Blue\nB. Dark Red\nC. Red\nBe brief.",
        ),
        ("Which? (A) Red, (B) Blue or (C) Green. Answer now.", "Which? (A) Blue, (B) Green or (C) Red. Answer now."),
        ("A. Red\n  as blood is\nB. Blue\n  as the sky is\nC. Green", None),
    ],
)
def test_rotation_moves_only_the_options(prompt, expected):
    item = Item("a.jpg", "image_qa", prompt, options=parse_options(prompt), answer="A")
    if expected is None:
        with pytest.raises(InputError, match="cannot reorder"):
            rotated(item, 1)
    else:
        assert rotated(item, 1) == replace(item, prompt=expected, options=parse_options(expected), answer="C")


def test_frames_travel_with_the_score(run, data, tmp_path):
    few, many = run(out="2.jsonl", frames=2), run(out="16.jsonl", frames=16)
    with pytest.raises(InputError, match="frames is 2 against 16"):
        compare(score_qa(tmp_path / "2.jsonl", data), many)
    assert compare(few, many, across="frames").warnings[0].code == "across"
    with pytest.raises(InputError, match="Cannot compare across 'data'"):
        compare(few, many, across="data")
    assert write_report([few, many], tmp_path / "t.md").read_text().count("Signature") == 2

    own = score_qa({row["id"]: "A" for row in read_lines(tmp_path / "2.jsonl")}, data)
    assert "frames is unknown against 16" in compare(own, many).warnings[0]
    assert [each.key for each in card_entries([own])] == [each.key for each in card_entries([many])]
    with pytest.raises(InputError, match="frames is 2 against 16"):
        compare(replace(few, signature=own.signature), many)  # as the first release stored a run's result

    save(tmp_path / "mixed.jsonl", read_lines(tmp_path / "2.jsonl")[:-1] + read_lines(tmp_path / "16.jsonl")[-1:])
    assert "mixed_settings" in score_qa(tmp_path / "mixed.jsonl", data).warning_codes


def test_two_models_may_differ_in_temperature_but_one_may_not(run):
    with ChatServer() as server:
        cold, warm = (run("openai:m", f"{t}.jsonl", base_url=server.url, temperature=t) for t in (0, 0.7))
    with pytest.raises(InputError, match=r"temperature is 0 against 0\.7"):
        compare(cold, warm)
    assert compare(cold, replace(warm, model="another")).warnings[0].code == "settings_differ"


def test_replies_with_a_setting_that_is_no_longer_saved_carry_on(run, tmp_path):
    first, out, asked = run(), tmp_path / "r.jsonl", []
    rows = [row | {"settings": row["settings"] | {"cropping_heeded": True}} for row in read_lines(out)]
    out.write_text("".join(json.dumps(row) + "\n" for row in rows))
    again = run(lambda prompt, images: asked.append(prompt) or "B")
    assert not asked and (again.metrics, again.signature) == (first.metrics, first.signature)


def test_an_endpoint_gets_whole_clips_as_video(run, tmp_path):
    with ChatServer() as server:
        result = run("openai:m", base_url=server.url, config="video_qa", video=True, concurrency=1)
    lengths = []
    for body in server.bodies:
        video, _ = body["messages"][0]["content"]
        head, _, content = video["video_url"]["url"].partition(",")
        assert (video["type"], head) == ("video_url", "data:video/mp4;base64")
        (tmp_path / "sent.mp4").write_bytes(base64.b64decode(content))
        lengths.append(len(list(read_frames(tmp_path / "sent.mp4"))))
    assert lengths == [13, 25] and result.settings["video"] == "yes" and "frames" not in result.settings
    with pytest.raises(InputError, match="`video` does not apply"):
        run(video=True)
