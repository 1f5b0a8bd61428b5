"""Poses as N×4×4 matrices."""

import numpy as np

from .rotations import Floats


def join(rotations: Floats, positions: Floats) -> Floats:
    poses = np.zeros((len(rotations), 4, 4))
    poses[:, :3, :3], poses[:, :3, 3], poses[:, 3, 3] = rotations, positions, 1
    return poses


def inverted(poses: Floats) -> Floats:
    rotations = poses[:, :3, :3].transpose(0, 2, 1)
    return join(rotations, -np.einsum("nij,nj->ni", rotations, poses[:, :3, 3]))


def relative_to_first(poses: Floats) -> Floats:
    turn = poses[0, :3, :3].T.copy()
    # Subtracting first keeps a camera that stands still at exactly zero, however far from the world's origin.
    return join(turn @ poses[:, :3, :3], (poses[:, :3, 3] - poses[0, :3, 3]) @ turn.T)


def summed(steps: Floats) -> Floats:
    """Give where some steps lead, from a first row of zeros."""
    return np.cumsum(np.concatenate([np.zeros((1, *steps.shape[1:])), steps]), axis=0)


def reach(poses: Floats) -> float:
    """Give a path's greatest distance from its start."""
    return float(np.linalg.norm(poses[:, :3, 3] - poses[0, :3, 3], axis=1).max())


def pose_errors(poses: Floats, reference: Floats, scale: float, reference_scale: float) -> dict[str, Floats]:
    turn = np.linalg.norm(poses[:, :3, :3] - reference[:, :3, :3], axis=(1, 2))
    cosine = (np.einsum("nij,nij->n", poses[:, :3, :3], reference[:, :3, :3]) - 1) / 2
    # Near 0 the chord gives the angle exactly, where the cosine would lose half the digits.
    angle = np.where(cosine > 0, 2 * np.arcsin(np.minimum(turn / np.sqrt(8), 1)), np.arccos(np.clip(cosine, -1, 1)))
    target = reference[:, :3, 3] / reference_scale
    shift = np.linalg.norm(poses[:, :3, 3] / scale - target, axis=1)
    absolute_shift = np.linalg.norm(poses[:, :3, 3] / reference_scale - target, axis=1)
    return {
        "rot_err": angle,
        "trans_err": shift,
        "cam_mc": np.hypot(turn, shift),
        "trans_err_abs": absolute_shift,
        "cam_mc_abs": np.hypot(turn, absolute_shift),
    }
