"""First guesses of where points went: optical flow, helped by a 2D motion of the whole picture.

These 2D motions only start the search. The camera's path comes from the tracks alone.
"""

import cv2
import numpy as np

from .arrays import Array, gaps, lengths, quantile
from .picture import Picture

STILL = np.eye(2, 3)
WINDOW = 16  # pixels; half as wide where the guess is good, and twice where the picture is blurred
LEVELS = 3  # of the image pyramid
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.05)  # iterations, and a step in pixels
NEGLIGIBLE = 0.02  # a relative change of scale, angle or exposure that the flow copes with by itself
LIKENESS = 0.6  # the most that two windows on one thing differ by, over their contrast
LEAST_POINTS = 10  # from which a motion is trusted
SAMPLED_POINTS = 80  # to which a motion is fitted
MOST_GROWTH = 1.6  # of the picture in one step
NEIGHBOURS = 5  # whose flow stands in for a point's own
AGREEMENT = 3.0  # pixels: the most that the shifts of neighbours on one thing differ by
SHEAR = 0.04  # the same for close neighbours, per pixel between them
DESCRIPTORS, FAINTEST_DESCRIPTOR = 800, 6  # the most ORB features, and their least contrast in gray levels
SMALL_SIDE = 96  # pixels, of the copies that are slid over each other
SMALL_DETAIL = 4  # pixels: coarser shading is taken out of those copies
MOST_TURN, TURN_STEP = 24, 4  # degrees by which they are turned
LEAST_CORRELATION = 0.4  # between them


def moved(motion: Array, points: Array) -> Array:
    places: Array = (points @ motion[:, :2].T + motion[:, 2]).astype(np.float32)
    return places


def fit_motion(before: Array, after: Array) -> Array | None:
    """Give the shift, turn and scale that most points follow."""
    if len(before) <= 2:
        return None
    stride = len(before) // SAMPLED_POINTS + 1
    motion = cv2.estimateAffinePartial2D(before[::stride].copy(), after[::stride].copy(), method=cv2.LMEDS)[0]
    return motion if _plausible(motion) else None


class Flow:
    """Lucas-Kanade flow after undoing a guessed motion and the change of exposure, neither of which it copes with."""

    def __init__(self, before: Picture, after: Picture, motion: Array) -> None:
        self.motion, self.after = motion, after.pixels
        self.before = before.pixels
        if np.abs(motion[:, :2] - np.eye(2)).max() > NEGLIGIBLE:
            self.before = cv2.warpAffine(self.before, motion, after.size, borderMode=cv2.BORDER_REPLICATE)
        else:
            self.motion = STILL
        # The median ratio, since a dark coat that enters the frame changes the mean but not the exposure.
        gain = quantile(((self.after[::8, ::8] + 2.0) / (self.before[::8, ::8] + 2.0)).ravel(), 0.5)
        if abs(gain - 1) > NEGLIGIBLE:
            self.before = cv2.convertScaleAbs(self.before, alpha=gain)

    def follow(
        self, points: Array, guesses: Array, *, window: int = WINDOW, levels: int = LEVELS
    ) -> tuple[Array, Array]:
        """Give where points went, and their windows' mean difference in gray levels."""
        return _lucas_kanade(self.before, self.after, moved(self.motion, points), guesses, window, levels)

    def follow_both_ways(self, points: Array, guesses: Array) -> tuple[Array, Array]:
        """Follow points with a window wide enough for blur, and tell which lead back to where they began."""
        start = moved(self.motion, points)
        ends, errors = _lucas_kanade(self.before, self.after, start, guesses, 2 * WINDOW, LEVELS)
        back, _ = _lucas_kanade(self.after, self.before, ends, ends + start - guesses, 2 * WINDOW, LEVELS)
        levels = self.after.astype(np.float32)
        window = (2 * WINDOW, 2 * WINDOW)
        variance = cv2.blur(levels**2, window) - cv2.blur(levels, window) ** 2
        x, y = np.clip(ends, 0, np.array(levels.shape[::-1]) - 1).astype(int).T
        # Flow through sheer noise leads back as well, but leaves the windows as unlike as chance would.
        return ends, (lengths(back - start) < 1) & (errors**2 < LIKENESS**2 * variance[y, x])


def neighbours_flow(points: Array, known: Array, shifts: Array) -> Array:
    """Give each point the median shift of the nearest points whose shift is known."""
    distances = gaps(points, known)
    nearest = np.argpartition(distances, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
    medians: Array = np.sort(shifts[nearest], axis=1)[:, NEIGHBOURS // 2]
    return medians


def coherent(points: Array, shifts: Array, *, slack: float = 1) -> Array:
    """Mark the points that moved as at least two of their nearest neighbours did. Chance matches do not."""
    if len(points) < LEAST_POINTS:
        return np.zeros(len(points), bool)
    distances = gaps(points, points)
    nearest = np.argpartition(distances, NEIGHBOURS + 1, axis=1)[:, : NEIGHBOURS + 2]
    allowed = slack + SHEAR * np.take_along_axis(distances, nearest, axis=1)
    agreed: Array = (lengths(shifts[nearest] - shifts[:, None]) < np.minimum(allowed, slack + 2)).sum(axis=1) > 2
    return agreed


def matched_guesses(before: Picture, after: Picture, points: Array) -> tuple[Array, Array] | None:
    """Find a large step by matching descriptors. Gives the picture's motion, and where each point may have gone."""
    detector = cv2.ORB.create(DESCRIPTORS, fastThreshold=FAINTEST_DESCRIPTOR, edgeThreshold=WINDOW)
    (corners, descriptors), (later_corners, later_descriptors) = (
        detector.detectAndCompute(cv2.equalizeHist(picture.pixels), None) for picture in (before, after)
    )
    if min(len(corners), len(later_corners)) < LEAST_POINTS:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(descriptors, later_descriptors)
    pairs = np.array([(corners[each.queryIdx].pt, later_corners[each.trainIdx].pt) for each in matches], np.float32)
    pairs = pairs[lengths(pairs[:, 0] - pairs[:, 1]) > 2] if len(pairs) else pairs  # overlays match best of all
    if len(pairs) < LEAST_POINTS:
        return None
    motion, agreeing = cv2.estimateAffinePartial2D(
        pairs[:, 0].copy(), pairs[:, 1].copy(), ransacReprojThreshold=WINDOW / 2
    )
    if not _plausible(motion) or agreeing.sum() < LEAST_POINTS:
        return None
    parallax = pairs[:, 1] - moved(motion, pairs[:, 0])
    sound = coherent(pairs[:, 0], parallax, slack=AGREEMENT) | (agreeing[:, 0] > 0)
    return motion, moved(motion, points) + neighbours_flow(points, pairs[sound, 0], parallax[sound])


def correlate_motion(before: Picture, after: Picture) -> Array | None:
    """Find a large step between pictures too blurred for descriptors, by sliding and turning small copies."""
    shrink = SMALL_SIDE / max(after.size)
    first, second = (
        cv2.resize(picture.levels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        for picture in (before, after)
    )
    height, width = first.shape
    top, left = height // 4, width // 4
    first, second = (image - cv2.GaussianBlur(image, (0, 0), SMALL_DETAIL) for image in (first, second))
    second = cv2.copyMakeBorder(second, top, top, left, left, cv2.BORDER_CONSTANT)
    best, motion = LEAST_CORRELATION, None
    for degrees in range(-MOST_TURN, MOST_TURN + 1, TURN_STEP):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        middle = cv2.warpAffine(first, turn, (width, height))[top : height - top, left : width - left]
        _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(second, middle, cv2.TM_CCOEFF_NORMED))
        if score > best:
            best, motion = score, np.column_stack([turn[:, :2], (turn[:, 2] + (x - 2 * left, y - 2 * top)) / shrink])
    return motion


def _plausible(motion: Array | None) -> bool:
    if motion is None or not np.isfinite(motion).all():
        return False
    return bool(1 / MOST_GROWTH < np.hypot(*motion[0, :2]) < MOST_GROWTH)


def _lucas_kanade(
    before: Array, after: Array, points: Array, guesses: Array, window: int, levels: int
) -> tuple[Array, Array]:
    ends, found, errors = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        guesses.astype(np.float32),
        winSize=(window, window),
        maxLevel=levels,
        criteria=STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-6,
    )
    return np.nan_to_num(ends), np.where(found, errors, np.inf)[:, 0]
