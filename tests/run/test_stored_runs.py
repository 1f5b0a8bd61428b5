"""Runs that earlier releases left half done carry on, and nothing in them is asked for again."""

import json
import shutil

import pytest

from cinetechbench_hf import evaluate_model, run_model
from cinetechbench_hf.run.warp import WarpGenerator
from tests.tasks.small_benchmark import read_lines


@pytest.fixture
def stored(real_data):
    return real_data.parent / "stored"


def counted(monkeypatch, owner, method):
    calls, original = [], getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda self, given: calls.append(given) or original(self, given))
    return calls


@pytest.mark.parametrize("release", ["f4cfe03", "765c68a"])
def test_a_file_of_replies(stored, release, tmp_path):
    out = shutil.copyfile(stored / release / "half.jsonl", tmp_path / "half.jsonl")
    before, asked = read_lines(out), []
    run_model("qa", lambda prompt, images: asked.append(prompt) or "C", out, data="sample", name="kept", limit=44)
    after = read_lines(out)
    assert len(asked) == len(after) - len(before) == 4 and all(row in after for row in before)


@pytest.mark.slow
def test_a_folder_of_videos(stored, tmp_path, monkeypatch):
    out = shutil.copytree(stored / "765c68a" / "videos", tmp_path / "videos", copy_function=shutil.copyfile)
    out.chmod(0o755)
    before, made = (out / "clip_01.mp4").read_bytes(), counted(monkeypatch, WarpGenerator, "generate")
    result = run_model("generation", "warp", out, data="sample", clip=False, limit=2)
    assert len(made) == 1 and (out / "clip_01.mp4").read_bytes() == before and result.counts["scored"] == 2
    assert "seed" not in json.loads((out / "run.json").read_text())["settings"]


@pytest.mark.slow
def test_a_folder_of_eval(stored, tmp_path, monkeypatch):
    from cinetechbench_hf.models.camera import CameraModel

    out = shutil.copytree(stored / "765c68a" / "eval", tmp_path / "eval", copy_function=shutil.copyfile)
    for folder in (out, out / "replies"):
        folder.chmod(0o755)
    files = sorted((out / "replies").iterdir())
    before, batches = [read_lines(file) for file in files], counted(monkeypatch, CameraModel, "reply")
    evaluate_model("camera", out, data="sample", limit=4)
    assert sum(map(len, batches)) == 2 and [read_lines(file)[:3] for file in files] == before
