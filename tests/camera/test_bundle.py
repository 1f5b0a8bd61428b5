"""The bundle adjustment on exact tracks, where any error is its own."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cinetechbench_hf.camera.estimators.builtin.rivals import RIVALS, fit_rivals, polished
from cinetechbench_hf.camera.estimators.builtin.scene import Lens
from cinetechbench_hf.camera.estimators.builtin.scenery import similarity
from cinetechbench_hf.camera.estimators.builtin.tracks import Tracks
from cinetechbench_hf.geometry.rotations import to_matrices, to_vectors

CAMERAS, POINTS = 7, 400


def observe(turn=(0, 0, 0), shift=(0, 0, 0), zoom=1.0, aspect=1.0, bend=0.0):
    """Project a cloud into cameras along a steady move. Tracks start in the first three cameras."""
    rng = np.random.default_rng(0)
    cloud = np.column_stack([rng.uniform(-0.6, 0.6, (POINTS, 2)), np.ones(POINTS)]) * rng.uniform(1, 4, (POINTS, 1))
    times = np.linspace(0, 1, CAMERAS)
    rotations = Rotation.from_rotvec(np.outer(times, turn), degrees=True).as_matrix()
    local = (cloud - np.outer(times**1.5, shift)[:, None]) @ rotations
    pixels = local[..., :2] / local[..., 2:] * (450 * zoom**times)[:, None, None] * (1, aspect)
    straight = pixels
    for _ in range(30):
        pixels = straight / (1 + bend * (pixels**2).sum(axis=-1, keepdims=True) / 320**2)
    viewers, ids = np.nonzero(np.arange(CAMERAS)[:, None] >= np.arange(POINTS) % 3)
    weights = np.tile(np.eye(2), (len(ids), 1, 1))
    return Tracks(CAMERAS, ids, viewers, pixels[viewers, ids].astype(np.float32), weights), rotations


def solved(tracks, rival):
    lens, steps = Lens(np.log(608), 0.35), [tracks.step(camera - 1, camera) for camera in range(1, CAMERAS)]
    motion = np.cumsum([np.zeros(4), *(similarity(*places, np.ones(len(seen))) for seen, *places in steps)], axis=0)
    return polished(fit_rivals(tracks, lens, motion, 0 * motion)[RIVALS.index(rival)], rival, tracks, lens)[0]


@pytest.mark.parametrize(
    ("move", "rival"),
    [
        ({}, "fixed"),
        ({"turn": (4, 15, 0)}, "turning"),
        ({"zoom": 1.5}, "zooming"),
        ({"turn": (0, 15, 0), "zoom": 1.3}, "pivoting"),
        ({"turn": (5, 10, 30), "aspect": 1.25}, "turning"),
        ({"turn": (0, 20, 0), "bend": 0.04}, "turning"),
        ({"shift": (0.3, 0, 0)}, "sliding"),
        ({"shift": (0, 0, 0.4)}, "sliding"),
        ({"shift": (0, 0, 0.4), "turn": (0, 0, 40)}, "sliding"),
        ({"shift": (0.4, 0.1, 0.2), "turn": (3, -12, 5)}, "sparse"),
        ({"shift": (0.4, 0, 0), "turn": (3, -12, 5), "zoom": 1.4}, "free_and_zooming"),
    ],
)
def test_each_move_is_solved_by_the_rival_that_models_it(move, rival):
    tracks, rotations = observe(**move)
    fit = solved(tracks, rival)
    assert fit.errors.max() < 0.05**2
    assert np.abs(fit.scene.rotations - rotations).max() < 2e-3
    if fit.scene.model.turns:
        assert fit.scene.focals(0) == pytest.approx([450, 450 * move.get("aspect", 1)], rel=0.01)


def test_a_principal_point_off_the_centre_does_not_tilt_the_turns():
    tracks, rotations = observe(shift=(0.4, 0.1, 0.2), turn=(10, -25, 5))
    ids, viewers, points, weights = tracks.rows
    tracks = Tracks(CAMERAS, ids, viewers, points + np.float32([4, -7]), weights)
    fit = solved(tracks, "free")
    assert fit.scene.principal == pytest.approx([4, -7], abs=0.5)
    assert np.abs(fit.scene.rotations - rotations).max() < 2e-3


def test_rotations_agree_with_scipy():
    vectors = np.vstack([np.zeros(3), np.random.default_rng(0).normal(0, 0.6, (50, 3))])
    matrices = Rotation.from_rotvec(vectors).as_matrix()
    assert np.allclose(to_matrices(vectors), matrices)
    assert np.allclose(to_vectors(matrices), vectors)
