import evaluate
import numpy as np
import pytest

from cinetechbench_hf import InputError, metric_path, score_generation
from cinetechbench_hf.locations import SAMPLE
from tests.formats.pose_files import smooth_poses, write_poses


@pytest.fixture
def metric():
    return evaluate.load(metric_path("cam_traj_error"))


@pytest.mark.parametrize("protocol", ["standard", "paper", "cami2v"])
def test_it_agrees_with_score_generation_on_any_mix_of_inputs(metric, tmp_path, protocol):
    generated = [smooth_poses(seed, 10 + seed) for seed in range(3)]
    references = [smooth_poses(seed + 5, 20 - seed) for seed in range(3)]
    expected = score_generation(generated, references, protocol=protocol).metrics
    metric.add(prediction=generated[0][:, :3].tolist(), reference=write_poses(tmp_path, "a", "tum", references[0]))
    files = [str(write_poses(tmp_path, "b", "monst3r", references[1]).parent), references[2].astype(np.float32)]
    scores = metric.compute(predictions=generated[1:], references=files, protocol=protocol)
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert f"protocol:{protocol}" in scores["signature"]


def test_videos_go_through_the_built_in_estimator(metric):
    made, original = SAMPLE / "generated" / "reversed" / "clip_07.mp4", SAMPLE / "clips" / "clip_07.mp4"
    scores = metric.compute(predictions=[made], references=[{"bytes": original.read_bytes(), "path": "clip_07.mp4"}])
    assert scores["cam_mc"] == score_generation(made, original, clip=False).metrics["cam_mc"]
    assert scores["details"]["movements"]["shares"]["reversed"] == 1
    assert "estimator:builtin" in scores["signature"]


@pytest.mark.parametrize("bad", [smooth_poses(0) * np.nan, smooth_poses(0)[:1], None, "absent.tum", 3, {"bytes": 3}])
def test_a_bad_row_is_named(metric, bad):
    with pytest.raises(InputError, match=r"predictions\[1\]"):
        metric.compute(predictions=[smooth_poses(0), bad], references=[smooth_poses(0)] * 2)


def test_a_file_that_fails_is_an_error_unless_allowed(metric, tmp_path):
    (tmp_path / "broken.mp4").write_bytes(b"no video")
    rows = {"predictions": [smooth_poses(0), tmp_path / "broken.mp4"], "references": [smooth_poses(0)] * 2}
    with pytest.raises(InputError, match=r"broken\.mp4 is not a video"):
        metric.compute(**rows)
    assert metric.compute(**rows, allow_missing=True)["counts"]["failed"] == 1
