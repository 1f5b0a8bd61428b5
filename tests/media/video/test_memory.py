import shutil

import numpy as np
import pytest
from PIL import Image

from cinetechbench_hf import InputError, metric_path, score_generation
from cinetechbench_hf.locations import SAMPLE, cache_dir
from cinetechbench_hf.media.video import read_frames
from cinetechbench_hf.media.video.memory import are_frames, rgb_frames

FRAMES = np.random.default_rng(0).integers(0, 256, (3, 12, 16, 3), dtype=np.uint8)


def tensor(frames):
    return pytest.importorskip("torch").from_numpy(frames).permute(0, 3, 1, 2)


FORMS = {
    "uint8": lambda frames: frames,
    "channels first": lambda frames: frames.transpose(0, 3, 1, 2),
    "floats": lambda frames: frames / 255,
    "halves": lambda frames: (frames / 255).astype(np.float16),
    "list of arrays": list,
    "PIL": lambda frames: [Image.fromarray(frame) for frame in frames],
    "PIL with alpha": lambda frames: [Image.fromarray(frame).convert("RGBA") for frame in frames],
    "tensor": tensor,
    "batch of one": lambda frames: frames[None] / 255,
    "batch of one tensor": lambda frames: tensor(frames)[None],
    "batch of one list": lambda frames: [[Image.fromarray(frame) for frame in frames]],
    "tensor with a gradient": lambda frames: (tensor(frames) / 255).requires_grad_(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pixels(form):
    assert np.array_equal(list(rgb_frames(FORMS[form](FRAMES), "frames")), FRAMES)


def test_a_slight_overshoot_is_clipped():
    floats, expected = FRAMES / 255, FRAMES.copy()
    floats[0], expected[0] = 1.05, 255
    floats[1, 0, :2, 0], expected[1, 0, :2, 0] = (1.3, -0.3), (255, 0)
    assert np.array_equal(list(rgb_frames(floats, "frames")), expected)


def test_bfloat16_is_read_to_its_own_precision():
    assert np.allclose(list(rgb_frames((tensor(FRAMES) / 255).bfloat16(), "frames")), FRAMES.astype(int), atol=1)


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (FRAMES / 127.5 - 1, "runs from -1 to 1"),
        (FRAMES.astype(float), "runs from 0 to 255"),
        (FRAMES * np.nan, "NaN"),
        (FRAMES.astype(int), "int64"),
        (FRAMES / 850 - 0.15, "runs from -0.15 to 0.15"),  # a grey picture from -1 to 1
        (np.where(FRAMES == 0, -1.0, FRAMES / 255), "runs from -1 to"),
        (np.stack([FRAMES] * 2), r"shape \(2, 3, 12, 16, 3\)"),
        (FRAMES[0], r"shape \(12, 16, 3\)"),
        (FRAMES[..., :2], "not H×W×3"),
        (FRAMES[:0], "0 frames"),
        ([FRAMES[0], FRAMES[1, :8]], "another size"),
    ],
)
def test_other_arrays_are_refused_with_the_cause(frames, cause):
    with pytest.raises(InputError, match=cause):
        list(rgb_frames(frames, "frames"))


def test_a_batch_of_poses_is_not_frames():
    assert not any(are_frames(np.zeros((2, count, rows, 4))) for count in (3, 16) for rows in (3, 4))


def test_the_metric_and_the_scorer_take_frames():
    import evaluate

    frames = np.array([frame.pixels for frame in read_frames(SAMPLE / "clips" / "clip_07.mp4")])[:16]
    made = [FORMS[form](frames) for form in ("PIL", "tensor with a gradient")] + [frames[::-1] / 255]
    metric = evaluate.load(metric_path("cam_traj_error"))
    assert metric.compute(predictions=made[:2], references=np.array([frames] * 2), workers=1)["cam_mc"] < 1e-6
    for generated, references in ((made[2], frames), ([made[2]], tensor(frames)[None])):
        assert score_generation(generated, references, clip=False, workers=1).metrics["cam_mc"] > 0.01


def test_frames_reach_the_estimator_without_files_unless_they_must_wait(empty_cache, monkeypatch):
    import evaluate

    frames = np.array([frame.pixels for frame in read_frames(SAMPLE / "clips" / "clip_07.mp4", max_side=200)])[::4]
    metric, buffer = evaluate.load(metric_path("cam_traj_error")), frames[::-1].copy()
    metric.add(prediction=buffer, reference=frames)
    buffer[:] = 0
    waited = metric.compute()
    assert not list(cache_dir("spool").iterdir())

    shutil.rmtree(cache_dir("paths"))
    monkeypatch.setattr(np, "save", None)
    monkeypatch.setattr(Image.Image, "save", None)
    assert metric.compute(predictions=[frames[::-1] / 255], references=[frames]) == waited
    shutil.rmtree(cache_dir("paths"))
    monkeypatch.setattr("cinetechbench_hf.workers.measuring._FEW_FRAMES", 0)  # so that they go to processes
    assert score_generation([frames[::-1]], [frames], clip=False, workers=2).metrics["cam_mc"] == waited["cam_mc"] > 0
