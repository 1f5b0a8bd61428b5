"""Solving a clip a stretch at a time, so that time grows linearly with its length, and joining the stretches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....geometry.course import Course, joined
from ....geometry.rotations import to_vectors
from ....geometry.transforms import join, summed
from .arrays import Array, lengths, quantile
from .bundle import fill_in
from .evidence import depth_unit, rival_features
from .flow import LEAST_POINTS
from .network import rival_chances
from .rivals import FREE, KINDS, RIVALS, TRAVELLING, fit_rivals, polished
from .scene import Fit, Lens, Scene
from .scenery import jitter, picture_motion, scenery
from .tracker import View, mark_cuts
from .tracks import Tracks

STRETCH = 24  # keyframes; the last stretch of a shot may have half as many again
FEW_KEYFRAMES = 8  # too few to show the shape of a path
USUAL_FOCAL = 0.95  # of the frame's longer side: a field of view of 56°, a 34 mm lens on full frame
FOCAL_SPREAD = 0.35  # the standard deviation of its logarithm
FOCAL_DRIFT = 0.02  # the least such deviation that one stretch hands to the next
LENS_STEPS = 12  # between keyframes, beyond which more of them do not outvote the usual lens
STEADY = 0.001  # of the longer side: jitter that is only the noise of tracking
STILL = 0.5  # pixels, within which a picture stands still
APART = 0.75  # of each of two motions, which must lie on its own side of a keyframe for them to be solved apart
FAINT_MOTION = 0.01  # sides, radians or a log zoom: so slight a motion is fitted in one copy and not in the next
TRAVEL_CHANCES = (0.4, 0.75)  # between these chances of travel, a path goes from none of it to all
RUNNER_UP = 0.5  # of the likeliest rival's chance, from which another has a share in the path
WORST_NOISE = 3.0  # pixels; beyond this no camera explains a track
EXPLAINED = 0.3  # the share of a keyframe's votes that the camera must explain
LEAST_SCENERY = 0.1  # of the sightings, each counted by its chance of lying on the scenery


@dataclass(frozen=True)
class Stretch:
    """A run of frames, solved. Its first frame is the last one of the stretch before."""

    mean_of: Callable[[Array], Course]  # gives the course in which the rivals have some shares
    chances: Array  # of the rivals
    motion: Array  # the picture's, as `picture_motion` gives it
    jitter: Array  # pixels, in each frame
    tracked: Array  # for each step, whether it was measured or is a cut
    failure: float = 0.0  # the chance that no rival is right
    turn_spread: float = 0.0  # radians, which the lens and the depths leave open


class Contest:
    """The rival readings of a run of linked views, and the evidence for each."""

    def __init__(self, views: Sequence[View], lens: Lens) -> None:
        self.views, self.keys = views, keyframes(views)
        self.tracks, self.scenery_chances = scenery([views[key] for key in self.keys])
        # More keyframes do not average out a drifting cloud, so the usual lens must not be outvoted by their number.
        self.lens = replace(lens, spread=lens.spread * min(LENS_STEPS / (len(self.keys) - 1), 1) ** 0.5)

    @property
    def is_blank(self) -> bool:
        """Whether too little scenery shows for any reading, as behind rolling credits."""
        return bool(self.scenery_chances @ self.tracks.lengths <= LEAST_SCENERY * len(self.tracks.track))

    @property
    def turning_point(self) -> int | None:
        """The keyframe, if any, with the picture's growth on one side of it and its shift and turn on the other."""
        steps = abs(np.diff(self.motion[self.keys], axis=0))
        shifts = lengths(steps) / max(self.views[0].size) + steps[:, 2]
        done = summed(np.column_stack([np.maximum(steps[:, 3] - shifts / 2, 0), shifts]))  # a pan stretches one side
        before, after = np.array([done, done[-1] - done]) / (done[-1] + FAINT_MOTION)
        apart = np.minimum(before, after[:, ::-1]).max(axis=1)
        return int(self.keys[np.argmax(apart)]) if apart.max() > APART else None

    @property
    def is_still(self) -> bool:
        """Whether the fitted turns and zooms move the picture too little to be measured."""
        scene = self.fits[RIVALS.index("pivoting")].scene
        turns, zooms = abs(to_vectors(scene.rotations)).max(), np.ptp(scene.log_focals)
        return bool(max(turns * np.exp(scene.log_focals[0]), zooms * max(self.views[0].size) / 2) < STILL)

    def fit(self) -> None:
        views, keys, tracks, side = self.views, self.keys, self.tracks, max(self.views[0].size)
        self.motion = picture_motion(views, tracks)
        shaky, self.jitter = jitter(self.motion, np.array([view.time for view in views]))
        shake = quantile(self.jitter, 0.5) / side
        shaky *= float(np.clip(shake / STEADY - 1, 0, 1))
        self.fits = fit_rivals(tracks, self.lens, self.motion[keys], shaky[keys])
        counts = np.array([side, len(keys), len(tracks.track) / len(keys), tracks.lengths.mean(), shake + STEADY])
        looks = [self.scenery_chances.mean(), tracks.votes.mean(), np.mean([views[key].blankness for key in keys])]
        motion = (self.motion - shaky)[keys] / (side, side, 1, 1)
        self.features = rival_features(self.fits, tracks, self.lens, motion, np.append(np.log(counts), looks))


def keyframes(views: Sequence[View]) -> Array:
    """Take the frames at which tracks start, and more where those are few."""
    keys = [0, len(views) - 1, *(index for index, view in enumerate(views) if view.key)]
    if len(set(keys)) < FEW_KEYFRAMES:
        aligned = [index for index, view in enumerate(views) if view.linked and not view.glanced]
        keys += aligned[:: len(aligned) // (2 * FEW_KEYFRAMES) + 1]
    return np.unique(keys)


def usual_lens(side: int) -> Lens:
    return Lens(float(np.log(USUAL_FOCAL * side)), FOCAL_SPREAD)


def solve(views: Iterable[View], side: int) -> "Solution":
    """Join all shots into one path. The camera rests where it was during a cut or a loss of tracking."""
    solution = Solution(side)
    pending: list[View] = []
    keys: list[int] = []
    for index, (view, cut) in enumerate(mark_cuts(views)):
        if pending and not (view.linked or view.skipped):
            solution.add(pending)
            solution.rest(1, cut=cut)
            solution.cuts += [index] * cut
            pending, keys = [], []
        if view.key or not pending:
            keys.append(len(pending))
        pending.append(view)
        if len(keys) > STRETCH + STRETCH // 2:
            last = keys[STRETCH]
            solution.add(pending[: last + 1])
            pending, keys = pending[last:], [key - last for key in keys[STRETCH:]]
    solution.add(pending)
    return solution


def weigh_kinds(chances: Array) -> tuple[Array, Array]:
    """Give each kind's chance and its share in the path, and a row for each that picks its likeliest rival.

    Shares follow the chances without a step, and most are zero.
    """
    pooled, members = np.add.reduceat(chances, KINDS), np.eye(len(RIVALS))[KINDS]
    members[FREE.start] = np.roll(members[FREE.start], np.argmax(chances[FREE]))
    travel = np.interp(pooled[TRAVELLING:].sum(), TRAVEL_CHANCES, (0, 1))
    shares = np.append((1 - travel) * _leads(pooled[:TRAVELLING]), travel * _leads(pooled[TRAVELLING:]))
    return np.array([pooled, shares]), members


def _leads(chances: Array) -> Array:
    leads: Array = np.maximum(chances - RUNNER_UP * chances.max(), 0)
    return leads / (float(leads.sum()) or 1)


def shares_in_path(chances: Array) -> Array:
    (_, shares), members = weigh_kinds(chances)
    rivals: Array = shares @ members
    return rivals


class Solution:
    """A clip's stretches so far, with the lens and the depths that each hands to the next."""

    def __init__(self, side: int) -> None:
        self.usual = self.lens = usual_lens(side)
        self.stretches: list[Stretch] = []
        self.cuts: list[int] = []
        self.first_focal, self.focal_spread = self.usual.log_focal, np.inf  # its log, and the deviation of that
        self.zoom = 0.0  # the log zoom so far
        self.depths: tuple[Array, Array] | None = None  # of the last frame's points, by id
        self.rest(0)

    def rest(self, steps: int, *, cut: bool = False) -> None:
        still = Course(np.tile(np.eye(4), (steps + 1, 1, 1)), np.zeros(steps + 1))
        measured = np.zeros((1, 4)), np.zeros(0), np.full(steps, cut)
        self.stretches.append(Stretch(lambda _: still, np.eye(len(RIVALS))[0], *measured))
        self.depths = None
        if cut:
            self.lens = self.usual

    def add(self, views: list[View]) -> None:
        """Add a run of linked views, of which the first is in the path already."""
        if len(views) < 2:
            return
        contest = Contest(views, self.lens)
        tracks, keys = contest.tracks, contest.keys
        if contest.is_blank:
            self.rest(len(views) - 1)
            return
        contest.fit()
        chances, failure = rival_chances(contest.features)
        if contest.is_still:  # a turn or a zoom is then only noise, which a long shot would add up
            nested = [RIVALS.index(name) for name in ("zooming", "turning", "pivoting")]
            chances[RIVALS.index("fixed")] += chances[nested].sum()
            chances[nested] = 0
        shares = shares_in_path(chances)
        if shares @ [fit.scene.model.zooms for fit in contest.fits] and (middle := contest.turning_point):
            self.add(views[: middle + 1])  # a brief dolly passes for a zoom beside a long pan that shows no parallax
            self.add(views[middle:])
            return
        leader = int(np.argmax(shares))
        best, revised = polished(contest.fits[leader], RIVALS[leader], tracks, contest.lens)
        scale = self._carried_scale(best, tracks)
        course = _course_of(fill_in(best, revised, views, keys), scale * depth_unit(best, tracks))
        rough = [_course_of(fit.scene, scale * depth_unit(fit, tracks)) for fit in contest.fits]
        changes = np.array([course.at(keys).changes_to(each) for each in rough])
        # Only the leader is polished. The rivals that travel if it does, or stay if it does, take the same correction.
        is_alike = (np.arange(len(RIVALS)) >= TRAVELLING) == (leader >= TRAVELLING)
        changes[is_alike] -= changes[leader]

        def mean_of(shares: Array) -> Course:
            """Every rival moves the picture as it was seen to move, so a weighted mean of them does too."""
            return course.bent(keys, np.tensordot(shares, changes, 1), shares @ is_alike)

        self._keep_lens(best)
        self.zoom += mean_of(shares).zooms[-1]
        tracked = _tracked(best, tracks, views, keys)
        self.stretches.append(
            Stretch(mean_of, chances, contest.motion, contest.jitter, tracked, failure, best.turn_spread)
        )

    def course(self, shares: Iterable[Array]) -> Course:
        """Join the stretches, given the rivals' shares in each."""
        return joined(stretch.mean_of(each) for stretch, each in zip(self.stretches, shares, strict=True))

    def _keep_lens(self, fit: Fit) -> None:
        scene = fit.scene
        if not self.cuts or not any(len(stretch.jitter) for stretch in self.stretches):  # the first shot solved
            self.first_focal = scene.log_focals[0] - self.zoom
            self.focal_spread = min(self.focal_spread, fit.focal_spread)
        spread = min(self.lens.spread, 2 * fit.focal_spread + FOCAL_DRIFT)
        self.lens = Lens(scene.log_focals[-1], spread, scene.log_aspect)

    def _carried_scale(self, fit: Fit, tracks: Tracks) -> float:
        """Give this stretch's scene depth in that of the first one, by the points shared with the stretch before."""
        scene, earlier, self.depths, scale = fit.scene, self.depths, None, 1.0
        if not (unit := depth_unit(fit, tracks)):
            return scale
        inverse_depths = scene.inverse_depths / unit
        sound = (inverse_depths > 0.5) & (tracks.lengths > 1) & (fit.errors < 2 * np.median(fit.errors))
        if earlier is not None:
            usable = sound & (tracks.hosts == 0)
            _, old, new = np.intersect1d(earlier[0], tracks.ids[usable], return_indices=True)
            if len(old) >= LEAST_POINTS:
                scale = quantile(earlier[1][old] * inverse_depths[usable][new], 0.5)
        last = sound & np.isfinite(tracks.places[-1, :, 0])
        places = scene.places(tracks)[last] / scene.inverse_depths[last, None]
        self.depths = tracks.ids[last], (places - scene.centres[-1]) @ scene.rotations[-1][:, 2] * unit * scale
        return scale


def _tracked(fit: Fit, tracks: Tracks, views: Sequence[View], keys: Array) -> Array:
    votes = tracks.votes[tracks.track]
    explained = np.bincount(tracks.viewers, votes * (fit.errors[tracks.track] < WORST_NOISE**2), len(keys))
    sound = explained > EXPLAINED * np.bincount(tracks.viewers, votes, len(keys))
    return np.array([view.linked and sound[np.searchsorted(keys, n)] for n, view in enumerate(views) if n])


def _course_of(scene: Scene, unit: float) -> Course:
    return Course(join(scene.rotations, scene.centres * unit), scene.log_focals - scene.log_focals[0])
