"""Travel that may not be the camera's own: a rigid thing that moves before it, or the swing of its lens."""

import cv2
import numpy as np
import pytest

from cinetechbench_hf.camera.estimators.builtin import estimate_path
from cinetechbench_hf.camera.movements import diagnose
from tests.camera.staged import film, stage, texture


def carried(seed, shift):
    """A box, three quarters as wide as the picture, which stirs by some pixels before a still wall."""
    rng = np.random.default_rng(seed)
    wall, box = cv2.resize(texture(rng), (640, 360)), cv2.equalizeHist(texture(rng))[:220, :480]
    for time in np.linspace(0, 1, 30):
        frame, placing = wall.copy(), np.array([[1, 0, 60 + shift * time], [0, 1, 50 + 0.3 * shift * time]])
        yield cv2.warpAffine(box, placing, (640, 360), frame, borderMode=cv2.BORDER_TRANSPARENT)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shift", [15, 60])
def test_a_wide_box_that_is_carried_past_is_no_truck(tmp_path, seed, shift):
    path = estimate_path(film(tmp_path / "clip.mp4", carried(seed, shift)))
    assert diagnose(path).movements == ("Fixed Shot",)
    assert not path.poses[:, :3, 3].any()


def test_a_short_truck_against_a_wide_pan_is_no_swing_of_the_lens(tmp_path):
    frames, truth = stage("Trucking Right Shot with Pan Left Shot", 5085)
    path = estimate_path(film(tmp_path / "clip.mp4", frames))
    assert np.linalg.norm(truth.poses[-1, :3, 3]) < 0.1
    assert set(diagnose(path).movements) == {"Trucking Right Shot", "Pan Left Shot"}
