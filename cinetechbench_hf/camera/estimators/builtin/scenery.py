"""Which tracks lie on the scenery, and how the scenery moves in the picture.

People, water, logos and titles must not steer the camera. No single sign tells them from scenery, so each track is
described by several, and a fitted model turns those into its vote.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from .arrays import Array, lengths, quantile
from .flow import LEAST_POINTS, moved
from .network import scenery_chances
from .tracker import View
from .tracks import Tracks

RESOLUTION = 0.1  # pixels; smaller errors and flows tell nothing
LEAST_VOTE = 0.002  # so that a picture with no scenery still has a camera
LONG_STEP = 4  # keyframes, over which a slow sway adds up
GROUP_SLACK, GROUP_SLACK_PER_FLOW = 0.5, 0.03  # pixels by which points that move as one may differ
LEAST_GROUP = 0.07  # of the points
RANSAC_TRIES = 60
STEP_FEATURES = 10  # that `_step_features` adds to a track's own
FRINGE = 0.08  # of a group's points on each side, which do not count towards its width
CROWD_CELL = 40.0  # pixels: the distance within which tracks share one area of the picture
ROBUST_ROUNDS = 4  # of reweighting, in fitting a motion to the whole picture
SHAKE_HERTZ = 1.5  # faster motion of the picture is jitter
SMOOTH_ORDER = 3  # of the differences that are kept small in the smooth motion, which lets a camera speed up freely
JUDDER = 0.2  # of a frame's step: the jitter along the motion that a change of frame rate leaves


def scenery(keyframes: Sequence[View]) -> tuple[Tracks, Array]:
    """Give the tracks through some keyframes with their votes, and each one's chance of lying on the scenery."""
    tracks = Tracks.through(keyframes)
    if len(tracks) < LEAST_POINTS:
        return tracks, np.zeros(len(tracks))
    chances = scenery_chances(track_features(tracks, keyframes))
    votes = chances**2 * np.sqrt(areas(tracks))
    # Every step of the camera must be measured, also one in which no track is sure.
    usual = np.bincount(tracks.viewers, votes[tracks.track]) / np.maximum(np.bincount(tracks.viewers), 1)
    votes /= tracks.mean(usual[tracks.viewers]) + LEAST_VOTE
    return tracks.with_votes(np.clip(votes / 2, LEAST_VOTE, 1)), chances


def areas(tracks: Tracks) -> Array:
    """Give the area that each track stands for, beside the usual one. A person in focus has most of the corners."""
    columns, rows = ((tracks.points - tracks.points.min(axis=0)) * (2 / CROWD_CELL)).astype(int).T
    counts = np.zeros((tracks.cameras, rows.max() + 1, columns.max() + 1), np.float32)
    np.add.at(counts, (tracks.viewers, rows, columns), 1)
    crowds = np.array([cv2.GaussianBlur(each, (0, 0), 2, borderType=cv2.BORDER_CONSTANT) for each in counts])
    each_area = tracks.mean(1 / crowds[tracks.viewers, rows, columns])
    shares: Array = each_area / np.median(each_area)
    return shares


def track_features(tracks: Tracks, keyframes: Sequence[View]) -> Array:
    """Describe each track: where it lies, what it looks like, what hides it, and what moves with it."""
    size = np.median([view.size for view in keyframes], axis=0)
    ids, rows = np.unique(np.concatenate([view.ids for view in keyframes]), return_index=True)
    contrasts = np.log1p(np.concatenate([view.contrasts for view in keyframes])[rows[np.isin(ids, tracks.ids)]])
    front, back, closed = tracks.occlusions
    hides, hidden = (np.tanh(np.bincount(side, closed, len(tracks))) for side in (front, back))
    across, down = (2 * tracks.centres / size).T
    lasting = tracks.lengths / (tracks.cameras - 1)
    own = np.column_stack([abs(across), down, hides - hidden, lasting, contrasts, np.log(areas(tracks))])

    last = tracks.cameras - 1
    long_steps = [(first, min(first + LONG_STEP, last)) for first in range(0, max(last - 1, 1), 2)]
    short = _over_steps(tracks, list(pairwise(range(last + 1))), own, size)
    long = _over_steps(tracks, long_steps, own, size)
    moving = np.hstack([short, np.where(np.isnan(long), short, long)])
    certainties = tracks.mean(np.linalg.norm(tracks.weights, axis=(1, 2)))
    local = np.column_stack([own, certainties, np.nan_to_num(moving)])
    whole = [np.mean([view.blankness for view in keyframes]), np.log(size.max()), contrasts.mean(), np.log(last)]
    return np.hstack([local, local[tracks.neighbourhood[1]].mean(axis=1), np.tile(whole, (len(tracks), 1))])


def _over_steps(tracks: Tracks, steps: list[tuple[int, int]], own: Array, size: Array) -> Array:
    """Average each track's features over the steps in which it is seen. Gives NaN for one that is seen in none."""
    sums, counts = np.zeros((len(tracks), own.shape[1] + STEP_FEATURES)), np.zeros((len(tracks), 1))
    for first, second in steps:
        present, before, after = tracks.step(first, second)
        if len(present) >= LEAST_POINTS:
            sums[present] += _step_features(before, after, own[present], size)
            counts[present] += 1
    means: Array = sums / np.where(counts, counts, np.nan)
    return means


def _step_features(before: Array, after: Array, own: Array, size: Array) -> Array:
    """Describe the group that each point moves with in one step, and its error beside the sides of the picture."""
    group_means, extents = own.copy(), np.zeros((len(before), 4))
    for members in _moving_as_one(before, after):
        ordered, fringe = np.sort(before[members], axis=0), int(FRINGE * members.sum())
        width, height = (ordered[-1 - fringe] - ordered[fringe]) / size
        wider = members & (width > extents[:, 1])
        extents[wider], group_means[wider] = (1, width, height, members.mean()), own[members].mean(axis=0)
    flows = np.log(lengths(after - before) + RESOLUTION)
    terms, trust = _quadratic_terms(before), (2 * before[:, 0] / size[0]) ** 2 + FRINGE
    errors = np.ones(len(before))
    for _ in range(ROBUST_ROUNDS):
        errors = _errors_of_fit(terms, after - before, trust / errors**2) + RESOLUTION
    errors = np.log(errors)
    whole = [extents[:, 1].max(), quantile(flows, 0.5), quantile(flows, 2 * FRINGE), quantile(errors, 0.5)]
    widest, usual, slow, noise = np.outer(whole, np.ones(len(before)))
    return np.column_stack([group_means, extents, widest, flows, usual, slow, errors, noise])


def _moving_as_one(before: Array, after: Array) -> Iterator[Array]:
    """Give the largest groups of points that each move as one in a single step, however far apart they are."""
    left, terms = np.ones(len(before), bool), _quadratic_terms(before)
    slack = GROUP_SLACK + GROUP_SLACK_PER_FLOW * quantile(lengths(after - before), 0.5)
    least = max(LEAST_GROUP * len(before), LEAST_POINTS)
    while left.sum() >= least:
        motion, _ = cv2.estimateAffinePartial2D(
            before[left], after[left], ransacReprojThreshold=slack, maxIters=RANSAC_TRIES, refineIters=0
        )
        if motion is None:
            return
        agreeing = lengths(moved(motion, before) - after) < slack
        if (agreeing & left).sum() < least:
            return
        for _ in range(2):  # perspective bends the flow of one body, so let it reach as far as a bent motion fits
            agreeing |= _errors_of_fit(terms, after - before, agreeing) < slack
        yield agreeing
        left &= ~agreeing


def _quadratic_terms(points: Array) -> Array:
    x, y = points.T / (np.abs(points).max() + 1)
    return np.column_stack([np.ones(len(x)), x, y, x * x, x * y, y * y])


def _errors_of_fit(terms: Array, flows: Array, weights: Array) -> Array:
    weighted = terms.T * (weights / weights.sum())
    ridge = np.diag([0, 0, 0, 1, 1, 1]) * RESOLUTION**4 + 1e-9 * np.eye(len(weighted))
    return lengths(terms @ np.linalg.solve(weighted @ terms + ridge, weighted @ flows) - flows)


def picture_motion(views: Sequence[View], tracks: Tracks) -> Array:
    """Give the scenery's shift (right and down, in pixels), clockwise turn and log scale, since the first view."""
    steps, before = np.zeros((len(views), 4)), views[0]
    for index, view in enumerate(views[1:], 1):
        if view.skipped:
            continue
        ids, old, new = np.intersect1d(before.ids, view.ids, assume_unique=True, return_indices=True)
        rows = np.minimum(np.searchsorted(tracks.ids, ids), len(tracks) - 1)
        if len(ids) > 2:
            votes = np.where(tracks.ids[rows] == ids, tracks.votes[rows], LEAST_VOTE)
            steps[index] = similarity(before.points[old], view.points[new], votes)
        before = view
    return np.cumsum(steps, axis=0)


def similarity(before: Array, after: Array, votes: Array) -> Array:
    """Fit a shift, a turn and a log scale to some points' step, giving less weight to those that stray."""
    start, end = before @ (1, 1j), after @ (1, 1j)  # as complex numbers, a turn and a scale are one factor
    errors = abs(end - start - complex(*(quantile(axis, 0.5, votes) for axis in (after - before).T)))
    for _ in range(ROBUST_ROUNDS):
        weights = votes / (errors**2 + quantile(errors, 0.5, votes) ** 2 + RESOLUTION**2)
        weights /= weights.sum()
        old, new = start - weights @ start, end - weights @ end
        factor = (weights @ (new * old.conj()) + 1e-6) / (weights @ abs(old) ** 2 + 1e-6)
        errors = abs(new - factor * old)
    shift = weights @ (end - factor * start)
    return np.array([shift.real, shift.imag, np.angle(factor), np.log(abs(factor))])


def similarity_errors(step: Array, before: Array, after: Array) -> Array:
    right, down, turn, log_scale = step
    errors: Array = abs(after @ (1, 1j) - np.exp(complex(log_scale, turn)) * (before @ (1, 1j)) - complex(right, down))
    return errors


def jitter(motion: Array, times: Array) -> tuple[Array, Array]:
    """Give what is left of the picture's motion beside its smooth course, and the size of that in each view, in pixels.

    The smooth course is Whittaker's: the nearest one whose high differences are small.
    """
    count = len(motion)
    if count <= 2 * SMOOTH_ORDER or times[-1] <= times[0]:
        return np.zeros_like(motion), np.zeros(count)
    differences = np.diff(np.eye(count), SMOOTH_ORDER, axis=0)
    period = np.clip((count - 1) / (times[-1] - times[0]) / SHAKE_HERTZ, 2 * SMOOTH_ORDER, 2 * count)  # in frames
    stiffness = (period / (2 * np.pi)) ** (2 * SMOOTH_ORDER)
    high_pass = np.eye(count) - np.linalg.inv(np.eye(count) + stiffness * differences.T @ differences)
    left = high_pass @ motion
    shifts = left[:, :2] / np.sqrt((high_pass**2).sum(axis=1).mean())  # the smooth course follows a part of any jitter
    steps = np.gradient((motion - left)[:, :2], axis=0)
    along = (shifts * steps).sum(axis=1) / (lengths(steps) + 1e-9)
    # Jitter across the motion is never judder, and shows how much of that along it is real too.
    lopsided = np.clip(2 - (shifts**2).sum() / (along @ along + 1e-9), 0, 1)
    judder = lopsided * np.minimum(abs(along), JUDDER * lengths(steps))
    return left, np.sqrt(np.maximum(lengths(shifts) ** 2 - judder**2, 0))
