"""Points that are matched against the patch they were first seen as, so that their tracks do not drift.

Flow from frame to frame drifts a little at each step, most under zoom and roll, and that drift reads as parallax.
Each patch is therefore aligned afresh in every frame, under an affine warp and any change of exposure
(inverse compositional alignment, for all patches at once).
"""

from dataclasses import dataclass, fields, replace

import cv2
import numpy as np

from .arrays import Array, applied, lengths, quantile, transposed
from .picture import Picture

RADIUS = 6  # pixels
SIDE = 2 * RADIUS + 1
STIFFNESS = 0.02  # holds the warp where a patch says little about it
MOST_STRETCH = 1.3  # beyond this a patch is cut anew
BELL = 1.6 * RADIUS  # the width of the window that weights a patch's pixels
ROUNDS = 3  # of alignment
SETTLED, UNSETTLED = 0.08, 0.4  # pixels: a last step that ends the alignment, and one that loses the point
SLOWEST = 0.9  # the quantile of the points that must have settled
SAME, DIFFERENT = 0.02, 0.35  # one minus the correlation: always the same patch, and never
OCCLUDED = 3.0  # times the median difference between a patch and its first look
# The variance of a point's place, in terms of 1/strength, 1/strength² and the other axis's strength over this one's.
# They are fitted to the errors of tracks in noisy H.264 clips with known paths.
NOISE_TERM, CODEC_TERM, EDGE_TERM = 40, 60, 0.15


def _grid(radius: int) -> Array:
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    return np.stack([x.ravel(), y.ravel(), np.ones(x.size)]).astype(np.float32)


GRID, PADDED_GRID = _grid(RADIUS), _grid(RADIUS + 1)
# The square root of a bell, since it multiplies both sides of every product.
WINDOW = np.exp(-(GRID[0] ** 2 + GRID[1] ** 2) / BELL**2).astype(np.float32)
WINDOW /= np.linalg.norm(WINDOW)


@dataclass(frozen=True)
class Patches:
    ids: Array
    points: Array  # N×2, where they are now
    shifts: Array  # N×2, how they moved into this frame
    warps: Array  # N×2×2, from the patch to the present frame
    looks: Array  # N×SIDE², windowed, with zero mean and unit length
    contrasts: Array  # gray levels
    solvers: Array  # N×6×SIDE², from a difference in looks to a change of warp
    certainties: Array  # N×2×2, up to 1 in the directions in which the patch fixes its place

    def __len__(self) -> int:
        return len(self.ids)

    def only(self, chosen: Array) -> "Patches":
        if chosen.dtype == bool and chosen.all():
            return self
        return Patches(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def joined(self, other: "Patches") -> "Patches":
        return Patches(*(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)))

    @property
    def stretched(self) -> Array:
        scales = np.linalg.svd(self.warps, compute_uv=False)
        too_much: Array = (scales[:, 0] > MOST_STRETCH) | (scales[:, 1] < 1 / MOST_STRETCH)
        return too_much

    @property
    def weights(self) -> Array:
        """The certainties along the present frame's axes."""
        scales = np.sqrt((self.warps**2).sum(axis=(1, 2)) / 2)
        turned: Array = self.certainties @ transposed(self.warps) / scales[:, None, None]
        return turned


def cut(picture: Picture, points: Array, ids: Array) -> Patches:
    warps = np.tile(np.eye(2, dtype=np.float32), (len(points), 1, 1))
    padded = _sample(picture, points, warps, PADDED_GRID).reshape(-1, SIDE + 2, SIDE + 2)
    looks, contrasts = _normalised(padded[:, 1:-1, 1:-1].reshape(-1, SIDE**2))
    across, down = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2], padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
    slopes = np.stack([across, down], axis=1).reshape(-1, 2, SIDE**2) * (WINDOW / 2)
    basis = GRID / np.array([[RADIUS], [RADIUS], [1]], np.float32)
    jacobian = (slopes[:, :, None] * basis).reshape(-1, 6, SIDE**2)
    for nuisance in (np.broadcast_to(WINDOW, looks.shape), looks):  # brightness and gain
        jacobian -= (jacobian @ nuisance[:, :, None]) * nuisance[:, None]
    normal = (jacobian @ transposed(jacobian)).astype(np.float64)
    strengths, directions = np.linalg.eigh(normal[:, 2::3, 2::3])
    damping = STIFFNESS * strengths[:, 1:] * np.array([1, 1, STIFFNESS, 1, 1, STIFFNESS]) + 1e-3
    inverse = np.linalg.inv(normal + damping[:, :, None] * np.eye(6)) * contrasts[:, None, None]
    certainties = (_certainty(strengths / picture.least_corner)[:, :, None] * transposed(directions)).astype(np.float32)
    return Patches(
        ids, points, np.zeros_like(points), warps, looks, contrasts, inverse.astype(np.float32) @ jacobian, certainties
    )


def _certainty(strengths: Array) -> Array:
    """Give the best patch's error over this one's, along each of its two axes. Strengths are in least corners.

    Faint texture is mostly the codec's, and a patch on an edge slides along it.
    """
    strengths = np.maximum(strengths, 1e-6)
    certainty: Array = (1 + (NOISE_TERM + CODEC_TERM / strengths + EDGE_TERM * strengths[:, 1:]) / strengths) ** -0.5
    return certainty


def align(patches: Patches, picture: Picture, points: Array, warps: Array) -> tuple[Patches, Array]:
    """Refine guessed places and warps, and tell which patches are still the same thing."""
    guessed = points
    for round_ in range(ROUNDS):
        difference = _normalised(_sample(picture, points, warps, GRID))[0] - patches.looks
        change = np.clip(patches.solvers @ difference[:, :, None], -1, 1).reshape(-1, 2, 3)
        warps = warps - warps @ change[:, :, :2] / RADIUS
        points = points - applied(warps, change[:, :, 2])
        if round_ and quantile(lengths(change[:, :, 2]), SLOWEST) < SETTLED:
            break
    unlike = np.einsum("ij,ij->i", difference, difference) / 2  # one minus the correlation
    found = (unlike < DIFFERENT) & (lengths(points - guessed) < 2) & (lengths(change[:, :, 2]) < UNSETTLED)
    found &= picture.holds(points)
    if found.any():
        # Noise makes faint patches unlike themselves, and blur does so to strong ones. Occlusion goes beyond both.
        levels = unlike * patches.contrasts**2
        most_unlike, most_levels = (OCCLUDED * quantile(each[found], 0.5) for each in (unlike, levels))
        found &= (unlike < max(SAME, most_unlike)) | (levels < most_levels)
    return replace(patches, points=points, shifts=points - patches.points, warps=warps), found


def _sample(picture: Picture, points: Array, warps: Array, grid: Array) -> Array:
    if not len(points):
        return np.zeros((0, grid.shape[1]), np.float32)
    maps = np.concatenate([warps, points[:, :, None]], axis=2).astype(np.float32, copy=False)
    x, y = maps[:, 0] @ grid, maps[:, 1] @ grid
    return cv2.remap(picture.levels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _normalised(samples: Array) -> tuple[Array, Array]:
    centred = (samples - (samples @ WINDOW**2)[:, None]) * WINDOW
    contrasts = np.sqrt(np.einsum("ij,ij->i", centred, centred)) + np.float32(1e-3)
    return centred / contrasts[:, None], contrasts
