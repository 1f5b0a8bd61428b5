"""Following points through a clip one frame at a time, and telling a cut from lost tracking."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import chain, islice

import numpy as np

from .arrays import Array, lengths, quantile
from .flow import (
    AGREEMENT,
    LEAST_POINTS,
    NEIGHBOURS,
    STILL,
    WINDOW,
    Flow,
    coherent,
    correlate_motion,
    fit_motion,
    matched_guesses,
    moved,
    neighbours_flow,
)
from .patches import Patches, align, cut
from .picture import Picture

LONGEST_BRIDGE = 3  # frames of flash, blur or damage that tracks may skip
KEY_FLOW = 0.07  # of the frame's longer side, between keyframes
KEY_GAP = 8  # the most frames between keyframes
MOST = 0.7  # of the points: while so many survive, tracking is going well
GLANCES = 2  # frames between alignments, while the picture moves gently
GENTLE = 0.015  # of the longer side, per frame
GLANCE_LIKENESS = 0.4  # the most that a point's window differs by in a glance, over its contrast
RETRIED = 0.06  # the share of missed points that is worth a second search
POOR_SUPPORT, FAIR_SUPPORT, GOOD_SUPPORT = 0.1, 0.22, 0.35  # shares of the points found and moving like neighbours
LEAST_IN_VIEW = 0.4  # of the points are expected to be found, however far the picture moves
CAPTION_ROWS = (0.18, 0.72)  # of the height; logos and captions lie above the first and below the second
TILES, CAPTION_TILES = 10, 20  # tiles along each side of the picture, and the most that captions cover

CUT_REACH = 3  # frames on each side that a frame is compared with
CUT_CHANGE = 6.0  # gray levels: the least that a cut changes a thumbnail by
SUDDEN_CHANGE, SUDDEN_STEP = 1.7, 8.0  # a cut's change and a jump cut's flow, over those of the frames around


@dataclass
class View:
    """What the tracker saw in a frame. Points are in pixels from the frame's centre, in order of id."""

    time: float = 0.0
    linked: bool = False  # tracks lead here from an earlier frame
    skipped: bool = False  # tracks lead past this frame
    glanced: bool = False  # the points were not checked against their patches
    key: bool = False  # new tracks start here
    step: float = 0.0  # the median flow into this frame, as a share of its longer side
    change: float = 0.0  # how unlike the frame before this one is, in gray levels
    ids: Array = field(default_factory=lambda: np.zeros(0, int))
    points: Array = field(default_factory=lambda: np.zeros((0, 2), np.float32))
    weights: Array = field(default_factory=lambda: np.zeros((0, 2, 2), np.float32))
    contrasts: Array = field(default_factory=lambda: np.zeros(0, np.float32))  # of the points' patches
    marginal: Array = field(default_factory=lambda: np.zeros(0, bool))  # where captions and logos are put
    size: tuple[int, int] = (1, 1)  # of the picture inside its padding
    blankness: float = 0.0  # of the picture, at the latest keyframe


class Trust(Enum):
    ALIGNED = auto()  # matched to their patches
    GLANCED = auto()  # carried by the flow for a frame or two, to save time
    LOOSE = auto()  # carried by the flow because no patch matches any more


@dataclass(frozen=True)
class Step:
    patches: Patches
    motion: Array
    flow: float  # pixels
    survival: float  # the share of the points still in view that were found
    trust: Trust

    @cached_property
    def support(self) -> float:
        """Survival without the chance matches."""
        points = self.patches.points
        return self.survival * float(coherent(points, points - moved(self.motion, points - self.patches.shifts)).mean())


def track(frames: Iterable[Picture]) -> Iterator[View]:
    """Give a view for each frame. Only a few frames are held at once."""
    pictures = iter(frames)
    ahead = deque(islice(pictures, 1))
    if not ahead:
        return
    tracker = _Tracker(ahead.popleft())
    while True:
        ahead.extend(islice(pictures, LONGEST_BRIDGE + 1 - len(ahead)))
        if not ahead:
            break
        reach = len(ahead) if tracker.view.linked else 1
        skip, step = next(
            ((n, step) for n in range(reach) if (step := tracker.seek(ahead[n], n, n + 1 == len(ahead)))), (0, None)
        )
        yield tracker.view
        for _ in range(skip):
            yield View(ahead.popleft().time, skipped=True)
        tracker.advance(ahead.popleft(), step, skip)
    yield tracker.view


class _Tracker:
    def __init__(self, picture: Picture) -> None:
        self.picture, self.view, self.next_id = picture, View(), 0
        self.advance(picture, None, 0)

    def advance(self, picture: Picture, step: Step | None, skipped: int) -> None:
        change = float(np.abs(picture.thumbnail - self.picture.thumbnail).mean())
        self.picture, self.view = picture, View(picture.time, linked=step is not None, change=change)
        if step is None:
            self.motion, self.glances = STILL, 0
            self.patches = cut(picture, np.zeros((0, 2), np.float32), np.zeros(0, int))
            self._seed()
            return
        self.patches, self.motion = step.patches, STILL if skipped else step.motion
        self.view.step = step.flow / max(picture.size) / (skipped + 1)
        self.travelled += step.flow / max(picture.size)
        self.age += 1
        if step.trust is Trust.GLANCED:
            self.glances -= 1
            self.view.glanced = True
            self._record()
            return
        loose = step.trust is Trust.LOOSE
        self.glances = GLANCES if not loose and step.survival > MOST and self.view.step < GENTLE else 0
        thinned = len(self.patches) < MOST * self.seeded
        if thinned or self.travelled > KEY_FLOW or self.age >= KEY_GAP or loose:
            self._seed(afresh=loose)
        else:
            self._record()

    def seek(self, picture: Picture, skipped: int, last: bool) -> Step | None:
        """Find the points in a later frame, trying dearer means only when cheaper ones fail."""
        if self.glances and not last and (best := self._glance(picture)):
            return best
        best = self._attempt(picture, self.motion, window=WINDOW // 2)
        if best and best.survival > 1 - LEAST_IN_VIEW:
            return best
        self.glances = 0
        if not self.view.key:
            self._seed(afresh=True)
        if len(self.patches) < LEAST_POINTS:
            return None
        best, tried = None, []
        for motion, guesses in self._guesses(picture):
            tried.append(motion)
            best = _better(best, self._attempt(picture, motion, guesses))
            if best and best.support > GOOD_SUPPORT:
                return best
        if skipped:
            return best if best and best.support > FAIR_SUPPORT else None
        if best and best.support > POOR_SUPPORT and len(best.patches) > 2 * LEAST_POINTS:
            return best
        for motion in [best.motion, *tried] if best else tried:
            best = _better(best, self._attempt_loosely(picture, motion))
            if best and best.support > GOOD_SUPPORT:
                break
        return best if best and best.support > FAIR_SUPPORT else None

    def _guesses(self, picture: Picture) -> Iterator[tuple[Array, Array | None]]:
        yield self.motion, None
        if np.abs(self.motion - STILL).max() > AGREEMENT:
            yield STILL, None
        if (motion := correlate_motion(self.picture, picture)) is not None:
            yield motion, None
        if matched := matched_guesses(self.picture, picture, self.patches.points):
            yield matched

    def _glance(self, picture: Picture) -> Step | None:
        """Follow the flow without checking the patches. The next alignment takes out what drift this lets in."""
        old = self.patches
        flow = Flow(self.picture, picture, self.motion)
        points, errors = flow.follow(old.points, moved(self.motion, old.points), window=WINDOW // 2)
        alike = errors < GLANCE_LIKENESS * old.contrasts
        motion = fit_motion(old.points[alike], points[alike]) if alike.mean() > MOST else None
        if motion is None:
            return None
        points = np.where(alike[:, None], points, old.points + old.shifts)
        new = replace(
            old, points=points, shifts=points - old.points, warps=motion[:, :2].astype(np.float32) @ old.warps
        )
        return Step(new, motion, quantile(lengths(new.shifts[alike]), 0.5), 1.0, Trust.GLANCED)

    def _attempt(
        self, picture: Picture, motion: Array, guesses: Array | None = None, *, window: int = WINDOW
    ) -> Step | None:
        old = self.patches
        if len(old) < LEAST_POINTS:
            return None
        flow = Flow(self.picture, picture, motion)
        if guesses is None:
            guesses, _ = flow.follow(old.points, moved(motion, old.points), window=window)
        else:
            guesses, _ = flow.follow(old.points, guesses, levels=1)
        fitted = fit_motion(old.points, guesses)
        motion = motion if fitted is None else fitted
        warps = motion[:, :2].astype(np.float32) @ old.warps
        new, found = align(old, picture, guesses, warps)
        missed = np.flatnonzero(~found & picture.holds(moved(motion, old.points)))
        if found.sum() >= NEIGHBOURS and len(missed) > RETRIED * len(old):
            # The pyramid's coarse levels drag a point along with whatever is near it. Its neighbours know better.
            start = old.points[missed]
            drift = new.points[found] - moved(motion, old.points[found])
            guesses = moved(motion, start) + neighbours_flow(start, old.points[found], drift)
            guesses, _ = flow.follow(start, guesses, levels=1)
            second, refound = align(old.only(missed), picture, guesses, warps[missed])
            new.points[missed], new.shifts[missed], new.warps[missed] = second.points, second.shifts, second.warps
            found[missed] = refound
        return self._step(new, found, picture, Trust.ALIGNED)

    def _attempt_loosely(self, picture: Picture, motion: Array) -> Step | None:
        """Trust the flow alone, where blur or morphing changes every patch."""
        old = self.patches
        points, found = Flow(self.picture, picture, motion).follow_both_ways(old.points, moved(motion, old.points))
        found &= picture.holds(points)
        if found.sum() < LEAST_POINTS:
            return None
        shifts = points - moved(motion, old.points)
        found &= lengths(shifts - neighbours_flow(old.points, old.points[found], shifts[found])) < AGREEMENT
        return self._step(replace(old, points=points, shifts=points - old.points), found, picture, Trust.LOOSE)

    def _step(self, new: Patches, found: Array, picture: Picture, trust: Trust) -> Step | None:
        old = self.patches.points
        flows = lengths(new.points - old)
        # A logo outlasts a cut, and is all there is to track in a blank shot.
        telling = ~(found & (flows < 0.5) & self.view.marginal)
        if (found & telling).sum() < LEAST_POINTS or (found & ~self.view.marginal).sum() < LEAST_POINTS / 2:
            if not _all_round(old[found], picture):
                return None
            telling = np.ones_like(found)
        voters = found & telling
        motion = fit_motion(old[voters], new.points[voters])
        if motion is None:
            return None
        expected = telling & (found | picture.holds(moved(motion, old)))
        survival = voters.sum() / max(expected.sum(), LEAST_IN_VIEW * telling.sum())
        return Step(new.only(found), motion, quantile(flows[voters], 0.5), float(survival), trust)

    def _seed(self, *, afresh: bool = False) -> None:
        """Make this frame a keyframe: thin out crowded cells, renew worn patches and fill empty cells."""
        patches, picture = self.patches, self.picture
        cells = picture.cells(patches.points)
        order = np.argsort(cells, kind="stable")
        crowded = np.zeros(len(patches), bool)
        crowded[order[2:]] = cells[order[2:]] == cells[order[:-2]]
        worn = ~crowded & (patches.stretched | afresh)
        corners = picture.corners(patches.points[~crowded])
        ids = np.concatenate([patches.ids[worn], self.next_id + np.arange(len(corners))])
        patches = patches.only(~crowded & ~worn).joined(
            cut(picture, np.concatenate([patches.points[worn], corners]), ids)
        )
        self.patches = patches.only(np.argsort(patches.ids))
        self.next_id += len(corners)
        self.seeded, self.travelled, self.age, self.view.key = len(patches), 0.0, 0, True
        self.blankness = picture.blankness
        self._record()

    def _record(self) -> None:
        view, picture, points = self.view, self.picture, self.patches.points
        view.ids, view.weights, view.contrasts = self.patches.ids, self.patches.weights, self.patches.contrasts
        view.size, view.blankness = picture.inside.shape[::-1], self.blankness
        view.points = points - (np.array(picture.size, np.float32) - 1) / 2
        height = (points[:, 1] - picture.start[1]) / (picture.stop[1] - picture.start[1])
        view.marginal = (height < CAPTION_ROWS[0]) | (height > CAPTION_ROWS[1])


def _better(first: Step | None, second: Step | None) -> Step | None:
    return second if first is None or (second and second.support > first.support) else first


def _all_round(points: Array, picture: Picture) -> bool:
    """Tell whether points cover more of the picture than captions do, as ground below an empty sky does."""
    tiles = ((points - picture.start) / (picture.stop - picture.start) * TILES).astype(int)
    return len(np.unique(tiles, axis=0)) > CAPTION_TILES


def mark_cuts(views: Iterable[View]) -> Iterator[tuple[View, bool]]:
    """Tell of each view whether a new shot starts there. A view that starts one is not linked."""
    around: deque[View | None] = deque([None] * CUT_REACH, maxlen=2 * CUT_REACH + 1)
    for newest in chain(views, [None] * CUT_REACH):
        around.append(newest)
        if len(around) == around.maxlen and (view := around[CUT_REACH]) is not None:
            others = [other for other in around if other is not None and other is not view]
            cut = around[CUT_REACH - 1] is not None and _is_cut(view, others)
            yield replace(view, linked=False) if cut else view, cut


def _is_cut(view: View, others: list[View]) -> bool:
    if view.skipped or view.change < CUT_CHANGE:
        return False
    if view.linked:  # a jump cut shows the same things, but no camera gets there and stops within one frame
        steps = [other.step for other in others if other.linked]
        return len(steps) >= CUT_REACH and view.step > max(KEY_FLOW, SUDDEN_STEP * max(steps))
    changes = sorted(other.change for other in others)
    return view.change > SUDDEN_CHANGE * changes[-2 if len(changes) > CUT_REACH else -1]  # one more cut may be near
