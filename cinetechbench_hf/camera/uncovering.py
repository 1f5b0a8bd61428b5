"""Evidence that a clip is no warp of one still. Real travel uncovers and hides things, as life in a fixed shot does.

One frame is rebuilt from another by a smooth flow. What is left counts where the picture has edges, and where the flow
parts or closes. It counts for more where changes of depth move with the picture, as the edges of things do, and for
nothing where they stay on the screen. If a finer flow rebuilds most of it, the picture was only bent.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from ..geometry.path import CameraPath

Image = Any  # an array with a gray level, a shift or a place in another frame for each pixel

PIXELS = 320 * 180  # in a frame. Sizes below are in these pixels.
_STEPS = 4  # of flow, from the one frame to the other
_TRAVEL = 0.08  # scene depths between them, at most
_HALF_UNCOVERED = 0.0018  # the weighted share of the picture that earns half
_UNBENDING = (0.22, 0.36)  # the share of the change that a finer flow must leave, for some credit and for all
_BAR = 24  # gray levels, which a black bar never reaches
_BORDER = 9  # what comes in over it is not new, since a pan brings as much
_LEAST_PARALLAX = 0.3  # in a step, to be told from the flow's own error
_CELL, _STRIP = 8, 5  # the strip that is left out is this many cells wide


def evidence(frames: Sequence[Image], path: CameraPath, *, travels: bool) -> float:
    """Give 0 to 1. `frames` are gray, one for each pose of the built-in estimator's path."""
    left, top, width, height = cv2.boundingRect(cv2.inRange(np.max([frames[0], frames[-1]], axis=0), _BAR, 255))
    if min(width, height) <= 4 * _BORDER or len(path) < 2 or path.focal is None or path.frame_side is None:
        return 0.0
    focals = path.focal * max(frames[0].shape) / path.frame_side
    lenses = np.array([[[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]] for focal in focals])
    cameras = lenses @ path.poses[:, :3, :3].transpose(0, 2, 1)
    spans = _spans_of_travel(path) if travels else np.linspace(0, np.array([0.2, 1]) * (len(path) - 1), _STEPS + 1).T
    shares, unbending = [], 1.0
    for span in np.unique(spans.round().astype(int), axis=0):
        chosen = np.unique(span)
        pictures = [frames[at][top : top + height, left : left + width].copy() for at in chosen]
        both_ways = [_changes(pictures[::way], cameras[chosen][::way], travels) for way in (1, -1)]
        uncovered, changed, unbent = np.transpose(both_ways)
        shares.append(np.sqrt(uncovered.prod()))  # what is hidden one way is uncovered the other
        unbending = min(unbending, (unbent.sum() + 0.001) / (changed.sum() + 0.001))
    odds = (np.mean(shares) / _HALF_UNCOVERED) ** 2
    return float(odds / (1 + odds) * np.interp(unbending, _UNBENDING, (0, 1)))


def _spans_of_travel(path: CameraPath) -> Image:
    """Give the frames of the first and last parts that travel well, and turn so little that their ends overlap."""
    axes, moves = path.poses[:, :3, :3], np.diff(path.poses[:, :3, 3], axis=0)
    steps = np.einsum("nji,nj->ni", axes[:-1], moves) * (1, 1, 0.5)  # a dolly shifts the picture half as far
    travel, turn = (np.cumsum([0, *np.linalg.norm(each, axis=1)]) for each in (steps, np.diff(axes[..., 2], axis=0)))
    progress = travel + 0.4 * turn
    gains = np.interp(progress + _TRAVEL, progress, travel) - travel
    starts = progress[gains >= 0.8 * gains.max()][[0, -1]]
    steps = np.linspace(starts, np.minimum(starts + _TRAVEL, progress[-1]), _STEPS + 1).T
    return np.interp(steps, progress, range(len(path)))


def _changes(pictures: Sequence[Image], cameras: Image, travels: bool) -> list[float]:
    """Give the shares of the last picture that are uncovered, that changed, and that no bending of the first gives."""
    shifts, shared, attachment = _follow(pictures, cameras)
    if len(pictures) < 2 or shared.sum() < _BORDER**2:
        return [0.0, 0.0, 0.0]
    first, last, grid, smooth = pictures[0], pictures[-1], _grid(shared), _blurred(shifts, 4)
    errors, edges = _compared(first, last, grid + smooth, shared)
    if not travels:  # a thing that moves drags the flow around it along, though the scenery there has not changed
        turned = cv2.perspectiveTransform(grid, cameras[0] @ np.linalg.inv(cameras[-1]))
        errors = np.minimum(errors, _compared(first, last, turned, shared)[0])
    finer = np.minimum(errors, _compared(first, last, grid + shifts, shared)[0])
    changed, unbent = np.interp([errors, finer], (0.5, 1.5), (0, 1)) * np.interp(edges, (4, 10), (0, 1)) * shared
    # Where one thing passes behind another, the flow's divergence is most of its local change. A shear has none.
    down, across = np.gradient(smooth - _blurred(shifts, 11), axis=(0, 1))
    divergence = abs(across[..., 0] + down[..., 1]) - np.sqrt(_squared(across) + _squared(down)) / 2
    weights = np.interp(divergence, (0, 0.03), (0, 1)) * np.interp(_blurred(attachment, 6), (-0.03, 0.05), (0, 2))
    weights *= np.interp(_blurred(attachment * shared, 18), (-0.05, -0.01), (0, 1))
    area = max(shared.sum(), shared.size / 5)
    return [total / area for total in (_beyond_one_strip(changed * weights), changed.sum(), unbent.sum())]


def _follow(pictures: Sequence[Image], cameras: Image) -> tuple[Image, Image, Image]:
    """Give each pixel of the last picture its shift to the first, whether it stayed in view, and its attachment.

    That is how much sharper the local parallax is when summed along the flow than when summed in place on the screen.
    """
    flow: Any = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    grid, in_view = _grid(pictures[0]), np.ones_like(pictures[0])
    shifts, on_picture, on_screen = np.zeros((3, *grid.shape), np.float32)
    for (before, old), (after, new) in pairwise(zip(pictures, cameras, strict=True)):
        turn = old @ np.linalg.inv(new)
        step = flow.calc(after, _at(before, cv2.perspectiveTransform(grid, turn)), None)
        places = cv2.perspectiveTransform(grid + step, turn)
        parallax = cv2.blur(step, (5, 5)) - cv2.blur(step, (27, 27))
        parallax /= np.sqrt(_squared(parallax) + _LEAST_PARALLAX**2)[..., None] * (len(pictures) - 1)
        shifts, in_view = _at(shifts, places) + places - grid, cv2.remap(in_view, places, None, cv2.INTER_NEAREST)
        on_picture, on_screen = _at(on_picture, places) + parallax, on_screen + parallax
    for scale in (1, 0):  # take out the drift
        flow.setFinestScale(scale)
        step = flow.calc(pictures[-1], _at(pictures[0], grid + shifts), None)
        shifts = _at(shifts, grid + step) + step
    shared = cv2.erode(in_view, _square(2 * _BORDER + 1), borderValue=0) > 0
    return shifts, shared, _squared(on_picture) - _squared(on_screen)


def _compared(first: Image, last: Image, places: Image, shared: Image) -> tuple[Image, Image]:
    """Rebuild the last picture from the first. Give its errors and the edges that both have, in units of its grain."""
    rebuilt = _blurred(_at(_blurred(first.astype(np.float32), 0.6), places), 1.2)
    last = _relit(_blurred(last.astype(np.float32), 1.35), rebuilt, shared)
    slopes = [cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _square(3)) for picture in (last, rebuilt)]
    grain = 0.2 + last[shared].std() / 125 + 1.3 * np.quantile(cv2.blur(abs(rebuilt - last), (5, 5))[shared], 0.25)
    errors = cv2.blur(np.maximum(abs(rebuilt - last) - slopes[0] / 5, 0), (5, 5))  # scaling softens a slope
    return cv2.erode(errors, _square(3)) / grain, cv2.dilate(np.minimum(*slopes), _square(5)) / grain


def _relit(picture: Image, model: Image, shared: Image) -> Image:
    """Give a picture the model's exposure and local brightness, since flicker and fades show nothing new."""
    pairs = np.column_stack([picture[shared], model[shared]])[::16]
    across, up, level, models_level = cv2.fitLine(pairs, cv2.DIST_L1, 0, 0.01, 0.01).ravel()
    picture = (picture - level) * np.tan(np.clip(np.arctan2(up, across), 0.2, 1.4)) + models_level
    difference = np.clip(4 * (model - picture) + 128.5, 0, 255).astype(np.uint8)
    return picture + (cv2.medianBlur(difference, 41).astype(np.float32) - 128) / 4


def _beyond_one_strip(weights: Image) -> float:
    """Sum all but the heaviest straight strip: one seam, or one small thing that moves or blinks, is no scene."""
    cells = cv2.resize(weights, None, fx=1 / _CELL, fy=1 / _CELL, interpolation=cv2.INTER_AREA) * _CELL**2
    rows, columns = np.indices(cells.shape).reshape(2, -1)
    heaviest = 0.0
    for angle in np.linspace(0, np.pi, 24, endpoint=False):
        across = np.round(rows * np.sin(angle) + columns * np.cos(angle)).astype(int)
        heaviest = max(heaviest, np.convolve(np.bincount(across - across.min(), cells.ravel()), np.ones(_STRIP)).max())
    return max(float(cells.sum() - heaviest), 0.0)


def _grid(picture: Image) -> Image:
    return np.indices(picture.shape, np.float32)[::-1].transpose(1, 2, 0).copy()


def _blurred(values: Image, deviation: float) -> Image:
    return cv2.GaussianBlur(values, (0, 0), deviation)


def _square(side: int) -> Image:
    return np.ones((side, side), np.uint8)


def _squared(vectors: Image) -> Image:
    return vectors[..., 0] ** 2 + vectors[..., 1] ** 2


def _at(values: Image, places: Image) -> Image:
    return cv2.remap(values, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
