import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from cinetechbench_hf import InputError, score_generation
from cinetechbench_hf.media.video import write_video
from tests.formats.pose_files import smooth_poses, write_poses

pytestmark = pytest.mark.slow


@pytest.fixture
def checkout(tmp_path, empty_cache):
    (tmp_path / "monst3r").mkdir()
    shutil.copy(Path(__file__).with_name("monst3r_stand_in.py"), tmp_path / "monst3r" / "demo.py")
    return tmp_path / "monst3r"


@pytest.fixture
def score(cli, checkout, tmp_path):
    return lambda *options: cli(
        *("score", "generation", tmp_path / "made", "--references", tmp_path / "real", "--no-clip", "--json"),
        *("--estimator", "monst3r", "--monst3r", checkout, "--monst3r-python", sys.executable, *options),
    )


def write(file, frames, shade):
    write_video(file, [np.full((16, 16), shade, np.uint8)] * frames, 24)


def calls(checkout):
    return sorted((checkout / "calls.txt").read_text().splitlines())


def test_each_video_is_run_once_with_its_frame_count(score, checkout, tmp_path):
    write(tmp_path / "made" / "gen_720p_a b.mp4", 230, 0)
    write(tmp_path / "real" / "a b.mkv", 200, 9)
    first = score()
    assert (first.status, first.json["warnings"], first.json["metrics"]["trans_err"]) == (0, [], pytest.approx(1))
    assert "estimator:monst3r" in first.json["signature"]
    assert score().json == first.json
    assert calls(checkout) == ["frames|200|None", "gen_720p_a b.mp4|230|None"]

    with (checkout / "demo.py").open("a") as code:
        code.write("# edited\n")
    score()
    assert len(calls(checkout)) == 4


def test_failed_clips_are_reported_with_their_output_and_finished_ones_kept(score, checkout, tmp_path):
    for number, name in enumerate(["crash", "fine", "nan", "short", "silent"]):
        write(tmp_path / "made" / f"gen_720p_{name}.mp4", 10, 20 * number)
        write_poses(tmp_path / "real", name, "monst3r", smooth_poses(0))
    run = score()
    assert (run.status, run.json["partial"], run.json["counts"]["failed"]) == (1, True, 4)
    for words in ("status 1", "CUDA out of memory", "line 1: a number is NaN", "5 poses for 10", "no pred_traj.txt"):
        assert words in run.err
    score()
    assert calls(checkout).count("gen_720p_fine.mp4|10|None") == 1


def test_memory_flags_reach_it_and_those_that_change_paths_are_signed(score, checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    write(tmp_path / "made" / "a.mp4", 5, 0)
    write_poses(tmp_path / "real", "a", "monst3r", smooth_poses(0))
    assert "estimator:monst3r|" in score().json["signature"]
    assert (checkout / "last.txt").read_text() == "agg --not_batchify"
    assert "estimator:monst3r --window_wise/monst3r|" in score("--monst3r-args=--window_wise").json["signature"]
    assert (checkout / "last.txt").read_text() == "agg --window_wise"
    assert "Leave --num_frames out" in score("--monst3r-args=--num_frames 3").err

    demo = checkout / "demo.py"
    demo.write_text(demo.read_text().replace("--not_batchify", "--silent"))
    assert (score().status, (checkout / "last.txt").read_text()) == (0, "agg")


def test_a_checkout_and_its_python_must_be_named(checkout, monkeypatch, tmp_path):
    monkeypatch.delenv("MONST3R_DIR", raising=False)
    monkeypatch.delenv("MONST3R_PYTHON", raising=False)
    for options, message in (
        ({}, "as `monst3r`"),
        ({"monst3r": tmp_path}, "no demo.py"),
        ({"monst3r": checkout}, "`monst3r_python`"),
        ({"monst3r": checkout, "monst3r_python": tmp_path / "absent"}, "Cannot run"),
    ):
        with pytest.raises(InputError, match=message):
            score_generation(tmp_path, tmp_path, estimator="monst3r", **options)
