"""`run generation`, and `eval` for generators."""

import json
import pickle
import re
import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from cinetechbench_hf import evaluate_model, run_model, score_generation
from cinetechbench_hf.errors import InputError, WorkError
from cinetechbench_hf.formats.run_files import Record, write_record
from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.media.video import read_frames, sample_frames
from cinetechbench_hf.run.videos import check_folder

CLIP = SAMPLE / "clips" / "clip_01.mp4"
SCRIPT = "def frozen(prompt, first_frame, last_frame):\n    return [first_frame] * 4\n"


def frozen(prompt, first_frame, last_frame):
    return [first_frame] * 4


def run(model, out, limit=2, **options):
    return run_model("generation", model, out, **{"data": "sample", "clip": False, "limit": limit} | options)


def verdicts(result):
    return {item["label"]: item["movement"]["verdict"] for item in result.items if "movement" in item}


@pytest.mark.slow
def test_a_frozen_frame_is_absent_on_every_moving_clip(tmp_path):
    result = run(frozen, tmp_path, limit=None)
    found = verdicts(result)
    assert found.pop("Fixed Shot") == "matched"
    assert list(found.values()) == ["absent"] * 19 and not result.partial


@pytest.mark.slow
def test_warp_matches_every_single_pan_tilt_roll_and_zoom(cli, tmp_path):
    flags = ("--data", "sample", "--no-clip", "--out", tmp_path / "videos", "--result", tmp_path / "warp.json")
    assert cli("run", "generation", "--model", "warp", *flags).status == 0
    again = score_generation(tmp_path / "videos", data="sample", clip=False)
    found = verdicts(again)
    single = [label for label in found if label.split()[0] in ("Pan", "Tilt", "Rolling", "Zoom")]
    assert [found[label] for label in single if label.count("Shot") == 1] == ["matched"] * 8
    assert found["Tilt Down Shot, then Zoom In Shot"] == "matched" and found["Dolly In Shot"] == "absent"
    saved = json.loads((tmp_path / "warp.json").read_text())
    assert (again.model, again.signature, again.metrics) == ("warp", saved["signature"], saved["metrics"])
    with pytest.raises(InputError, match="made with the conditioning 'first'"):
        score_generation(tmp_path / "videos", data="sample", conditioning="first-last")


@pytest.mark.parametrize("conditioning", ["first", "first-last"])
def test_the_function_gets_the_prompt_the_frames_the_seed_and_the_options(conditioning, tmp_path):
    calls = []

    def generator(prompt, first_frame, last_frame, seed, steps):
        calls.append((prompt, first_frame, last_frame, seed, steps, np.random.random()))
        return CLIP

    result = run(generator, tmp_path, limit=1, conditioning=conditioning, seed=3, options={"steps": 5})
    [(prompt, first, last, *rest)] = calls
    ends = [Image.fromarray(frame.pixels) for frame in sample_frames(CLIP, 2)]
    assert prompt.endswith("The camera zooms in.") and rest == [3, 5, np.random.RandomState(3).random()]
    assert (first, last) == (ends[0], ends[1] if conditioning == "first-last" else None)
    assert result.settings["conditioning"] == conditioning and result.partial
    assert result.details["run"]["settings"].items() >= {"seed": 3, "options": {"steps": 5}}.items()


def test_a_run_carries_on_after_an_interrupt_and_a_failure(tmp_path):
    outcomes, asked = [None, RuntimeError("out of memory"), KeyboardInterrupt(), RuntimeError("again"), None, None], []

    def generator(prompt, first_frame, last_frame):
        asked.append(prompt.split("camera ")[1])
        if fault := outcomes.pop(0):
            raise fault
        return [first_frame] * 4

    with pytest.raises(KeyboardInterrupt):
        run(generator, tmp_path, limit=3)
    failed = run(generator, tmp_path, limit=3).items[1]
    assert failed["status"] == "failed" and "RuntimeError: again" in failed["error"]
    assert run(generator, tmp_path, limit=3).counts["scored"] == 3
    assert asked == ["zooms in.", *["tilts up.", "rolls counterclockwise."] * 2, "tilts up."]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"seed": 1}, "seed was 0, and is now 1"),
        ({"conditioning": "first-last"}, "conditioning was"),
        ({"options": {"steps": 2}}, "options was"),
        ({"model": "warp"}, "model was"),
    ],
)
def test_runs_do_not_mix(change, complaint, tmp_path):
    def generator(prompt, first_frame, last_frame, steps=1):
        return [first_frame] * 4

    run(generator, tmp_path, limit=1)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match=complaint):
        run(**{"model": generator, "out": tmp_path} | change)
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}


def test_other_originals_and_foreign_videos_are_refused(tmp_path):
    clips = shutil.copytree(SAMPLE / "clips", tmp_path / "clips")
    with pytest.raises(InputError, match="no record of"):
        run(frozen, clips, clips=clips)
    run(frozen, tmp_path / "out", limit=1, clips=clips)
    shutil.copy(clips / "clip_02.mp4", clips / "clip_01.mp4")
    with pytest.raises(InputError, match="the media of 'clip_01' has changed"):
        run(frozen, tmp_path / "out", clips=clips)


@pytest.mark.parametrize("form", [lambda batch: batch, lambda batch: SimpleNamespace(frames=batch)])
def test_a_batch_of_one_is_saved(form, tmp_path):
    run(lambda *_: form(np.full((1, 4, 16, 32, 3), 0.6)), tmp_path, limit=1)
    saved = [frame.pixels for frame in read_frames(tmp_path / "clip_01.mp4")]
    assert np.shape(saved) == (4, 16, 32, 3) and np.allclose(saved, 153, atol=2)


@pytest.mark.parametrize(("name", "calls", "videos"), [("batch", 2, 2), ("overshoot", 2, 2), ("address", 1, 0)])
def test_the_failing_generators(name, calls, videos, real_data, cli, tmp_path):
    model = f"py:{real_data / 'failing' / 'generators.py'}:{name}"
    ran = cli("run", "generation", "--model", model, "--data", "sample", "--no-clip", "--limit", 2, "--out", tmp_path)
    assert (ran.err.count("PAID CALL"), len(list(tmp_path.glob("*.mp4")))) == (calls, videos)


@pytest.mark.parametrize(
    ("made", "complaint", "read"),
    [
        (None, "NoneType, not one clip's frames.*as a pickle", pickle.loads),
        ({"url": "a"}, "a dict, not one clip's frames", pickle.loads),
        ("https://host/" + "x" * 300, "does not exist.*as text", bytes.decode),
        (b"<html>", "as a file", bytes),
        (np.full((4, 16, 16, 3), np.nan), "holds NaN", pickle.loads),
        (np.zeros((2, 4, 16, 16, 3)), "of shape", pickle.loads),
    ],
)
def test_what_is_no_video_is_kept_and_stops_the_run(made, complaint, read, tmp_path):
    calls = []
    with pytest.raises(WorkError, match=complaint) as stop:
        run(lambda *given: calls.append(given) or made, tmp_path, limit=None)
    kept = tmp_path / "clip_01.mp4.unreadable"
    assert len(calls) == 1 and str(kept) in str(stop.value) and not list(tmp_path.glob("*.mp4"))
    np.testing.assert_equal(read(kept.read_bytes()), made)


def test_what_was_kept_is_never_overwritten_and_holds_up_no_other_clip(tmp_path):
    answers = [np.zeros((1, 16, 16, 3), np.uint8), CLIP, threading.Lock()]

    def generator(prompt, first_frame, last_frame):
        return answers.pop(0)

    with pytest.raises(WorkError, match="only one frame"):
        run(generator, tmp_path)
    first = (tmp_path / "clip_01.mp4.unreadable").read_bytes()
    assert [item["status"] for item in run(generator, tmp_path).items[:2]] == ["failed", "scored"]
    assert (tmp_path / "clip_01.mp4.unreadable").read_bytes() == first
    assert "lock" in (tmp_path / "clip_01.mp4.unreadable2").read_text()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("generation --model warp --conditioning first-last", "cannot take a last frame"),
        ("generation --model warp --option steps=2", "does not apply"),
        ("generation --model warp --circular", "--circular does not apply"),
        ("generation --model warp --judge openai:x", "--judge does not apply"),
        ("generation --model warp --seed -1", "--seed: .* at least 0"),
        ("generation --model openai:gpt", "no generator 'openai:gpt'.*diffusers:"),
        ("generation --model warp --dry-run --price 1,2", "by the clip"),
        ("qa --model warp", "run generation"),
        ("qa --model camera --seed 1", "--seed does not apply to a chat model"),
    ],
)
def test_misuse_is_refused_before_any_work(words, complaint, cli, tmp_path):
    ran = cli("run", *words.split(), "--data", "sample", "--out", tmp_path / "out")
    assert ran.status == 2 and re.search(complaint, ran.err) and not list(tmp_path.iterdir())


def test_a_key_among_a_functions_options_is_never_saved(tmp_path):
    def generate(prompt, first_frame, last_frame, api_key):
        return [first_frame] * 3

    with pytest.raises(InputError, match="api_key cannot be one") as caught:
        run(generate, tmp_path, options={"api_key": "sk-secret"})
    assert "sk-secret" not in str(caught.value) and not list(tmp_path.iterdir())


def test_the_result_cannot_replace_the_record(cli, tmp_path):
    flags = ("--data", "sample", "--out", tmp_path, "--result", tmp_path / "run.json")
    assert "record of the run" in cli("run", "generation", "--model", "warp", *flags).err


@pytest.mark.slow
def test_a_crane_is_met_by_either_direction_unless_the_last_frame_shows_it(tmp_path):
    def falls(prompt, first_frame, last_frame):
        return (frame.pixels for frame in reversed(list(read_frames(tmp_path / "crane.mp4"))))

    shutil.copy(SAMPLE / "clips" / "clip_19.mp4", tmp_path / "crane.mp4")
    (tmp_path / "labels.csv").write_text("file_name,dimension,label\ncrane.mp4,Movement,Crane Shot\n")
    for conditioning, verdict in (("first", "matched"), ("first-last", "reversed")):
        result = run(falls, tmp_path / conditioning, data=tmp_path, conditioning=conditioning)
        assert verdicts(result) == {"Crane Shot": verdict}


def test_a_dry_run_counts_what_is_left(cli, tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    flags = ("--data", "sample", "--conditioning", "first-last", "--no-clip", "--out", tmp_path / "out", "--json")
    command = ("run", "generation", "--model", f"py:{tmp_path / 'mine.py'}:frozen", *flags)
    assert cli(*command, "--dry-run").json["requests"] == 20 and not (tmp_path / "out").exists()
    assert cli(*command, "--limit", 1).status == 0
    assert cli(*command, "--dry-run").json.items() >= {"requests": 19, "pictures": 38, "saved": 1}.items()


def test_eval_runs_a_generator(cli, tmp_path):
    (tmp_path / "mine.py").write_text(SCRIPT)
    flags = ("--data", "sample", "--limit", 2, "--no-clip", "--out", tmp_path / "out")
    assert cli("eval", "--model", "warp", *flags, "--dry-run", "--json").json["requests"] == 2
    for _ in range(2):
        ran = cli("eval", "--model", f"py:{tmp_path / 'mine.py'}:frozen", *flags)
    assert ran.status == 0 and "1 of 1 zoom FAILED" in ran.out and "ZoomErr" in ran.out
    scorecard = json.loads((tmp_path / "out" / "scorecard.json").read_text())
    assert list(scorecard["parts"]) == ["generation"] and len(scorecard["omitted"]) == 4
    assert "zoom FAILED" in (tmp_path / "out" / "report.html").read_text()
    assert "zoom_err" in (tmp_path / "out" / "model_card.md").read_text()
    for other in ("warp", "camera"):
        assert cli("eval", "--model", other, *flags[:4], *flags[5:]).status == 2
    assert list(evaluate_model(frozen, tmp_path / "in", data="sample", limit=1, clip=False).parts) == ["generation"]


def test_warp_ignores_the_seed_so_its_record_names_none(tmp_path):
    first, again = run("warp", tmp_path, limit=1), run("warp", tmp_path, limit=1, seed=5)
    assert first.details["run"] == again.details["run"] == {"settings": {"model": "warp", "conditioning": "first"}}


def test_offloading_a_pipeline_does_not_make_another_run(tmp_path):
    def record(**options):
        return Record({"model": "diffusers:owner/name", "options": {"num_frames": 9, **options}}, {"clip_01": {}})

    shutil.copy(CLIP, tmp_path)
    write_record(tmp_path, record(cpu_offload=True))
    check_folder(tmp_path, record())
    with pytest.raises(InputError, match="options was"):
        check_folder(tmp_path, record(vae_tiling=True))
