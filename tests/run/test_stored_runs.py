"""Runs that earlier releases left half done carry on, and nothing in them is asked for again."""

import json
import shutil

import pytest

from cinetechbench_hf import evaluate_model, run_model
from cinetechbench_hf.models.providers import open_model
from cinetechbench_hf.models.tuning import Tuning
from tests.tasks.small_benchmark import read_lines


@pytest.fixture
def stored(real_data):
    return real_data.parent / "stored"


@pytest.mark.parametrize("release", ["f4cfe03", "765c68a"])
def test_a_file_of_replies(stored, release, tmp_path):
    out = shutil.copyfile(stored / release / "half.jsonl", tmp_path / "half.jsonl")
    before, asked = read_lines(out), []
    run_model("qa", lambda prompt, images: asked.append(prompt) or "C", out, data="sample", name="kept", limit=44)
    after = read_lines(out)
    assert len(asked) == len(after) - len(before) == 4 and all(row in after for row in before)


@pytest.mark.slow
def test_a_folder_of_videos(stored, tmp_path):
    out = shutil.copytree(stored / "765c68a" / "videos", tmp_path / "videos", copy_function=shutil.copyfile)
    out.chmod(0o755)
    before = (out / "clip_01.mp4").stat().st_mtime_ns
    result = run_model("generation", "warp", out, data="sample", clip=False, limit=2)
    assert (out / "clip_01.mp4").stat().st_mtime_ns == before and result.counts["scored"] == 2
    assert "seed" not in json.loads((out / "run.json").read_text())["settings"]


@pytest.mark.slow
@pytest.mark.parametrize("is_current", [True, False])
def test_a_folder_of_eval(stored, tmp_path, is_current):
    """The `camera` model's replies are free. Those of another estimator are renewed, and never mixed with new ones."""
    out = shutil.copytree(stored / "765c68a" / "eval", tmp_path / "eval", copy_function=shutil.copyfile)
    for folder in (out, out / "replies"):
        folder.chmod(0o755)
    current = open_model("camera", Tuning()).settings
    before = {}
    for file in (out / "replies").iterdir():
        settings = current if is_current else {"estimator": "builtin-0"}
        before[file] = [
            row | {"prediction": "kept", "settings": row["settings"] | settings} for row in read_lines(file)
        ]
        file.write_text("".join(json.dumps(row) + "\n" for row in before[file]))
    assert not evaluate_model("camera", out, data="sample", limit=4).failed
    for file, old in before.items():
        rows = read_lines(file)
        assert [row["settings"]["estimator"] for row in rows] == [current["estimator"]] * 4
        assert [row if is_current else row["superseded"][0] for row in rows[:3]] == old
        assert [row["prediction"] == "kept" for row in rows] == [is_current] * 3 + [False]
