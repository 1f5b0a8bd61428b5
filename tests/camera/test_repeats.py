"""Frames that only repeat the one before."""

import numpy as np
import pytest

from cinetechbench_hf.camera.estimators.builtin import estimate_path
from cinetechbench_hf.camera.estimators.builtin.picture import mark_repeats
from tests.camera.staged import film, stage, texture

WALL = texture(np.random.default_rng(0))


def marks(offsets):
    frames = [WALL[:100, offset : offset + 160].copy() for offset in offsets]
    marked = list(mark_repeats(frames))
    assert all(given is frame for (given, _), frame in zip(marked, frames, strict=True))
    return [index for index, (_, is_repeat) in enumerate(marked) if is_repeat]


@pytest.mark.parametrize(
    ("offsets", "repeats"),
    [
        ([0, 0, 4, 4, 8, 8], [1, 3, 5]),
        ([0, 4, 4, 8, 12, 12, 16], [2, 5]),
        ([0, 4, 4, 4, 4, 8], [2, 3, 4]),
        ([0, 4, 8, 12], []),
        ([0] * 9, []),
        ([0, 4, 8, *[12] * 9], []),
        ([0], []),
        ([], []),
    ],
    ids=["doubled", "16 to 24", "held for four", "moving", "still", "coming to rest", "one frame", "none"],
)
def test_a_repeat_is_a_frame_without_change_among_frames_that_change(offsets, repeats):
    assert marks(offsets) == repeats


def test_a_raised_rate_keeps_the_path_and_the_place_of_a_cut(tmp_path):
    first, second = (stage("Trucking Left Shot", seed, frames=12, size=(400, 224))[0] for seed in (2, 3))
    frames, twice = first + second, np.repeat(np.arange(24), 2)
    plain = estimate_path(film(tmp_path / "plain.mp4", frames, crf=0))
    raised = estimate_path(film(tmp_path / "raised.mp4", [frames[index] for index in twice], crf=0))
    assert (plain.cuts, raised.cuts) == ((12,), (24,))
    assert plain.poses[-1, 0, 3] < -0.1
    assert raised.poses == pytest.approx(plain.poses[twice], abs=1e-4)  # jitter is told by time, which is doubled
    assert len(raised.times) == len(raised.focal) == 48
