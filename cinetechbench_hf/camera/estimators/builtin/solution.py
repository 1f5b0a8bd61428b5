"""Solving a clip a stretch at a time, so that time grows linearly with its length, and joining the stretches."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....geometry.rotations import to_matrices, to_vectors
from ....geometry.transforms import join
from .arrays import Array, quantile, transposed
from .bundle import fill_in
from .evidence import depth_unit, rival_features
from .flow import LEAST_POINTS
from .network import rival_chances
from .rivals import RIVALS, fit_rivals, polished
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
TRAVEL_CHANCES = (0.4, 0.75)  # between these chances of travel, a path goes from none of it to all
RUNNER_UP = 0.5  # of the likeliest rival's chance, from which another has a share in the path
WORST_NOISE = 3.0  # pixels; beyond this no camera explains a track
EXPLAINED = 0.3  # the share of a keyframe's votes that the camera must explain
LEAST_SCENERY = 0.1  # of the sightings, each counted by its chance of lying on the scenery
DRAWS = 50  # evenly spaced draws from the rivals' chances, which stand for all the readings of a clip


@dataclass(frozen=True)
class Course:
    """The poses and log zooms of a run of frames, from the first of them."""

    poses: Array
    zooms: Array


@dataclass(frozen=True)
class Stretch:
    """A run of frames, solved. Its first frame is the last one of the stretch before."""

    course: Course
    rivals: Sequence[Course]
    chances: Array  # of the rivals
    motion: Array  # the picture's, as `picture_motion` gives it
    jitter: Array  # pixels, in each frame
    tracked: Array  # for each step, whether it was measured or is a cut
    failure: float = 0.0  # the chance that no rival is right
    turn_spread: float = 0.0  # radians, which the lens and the depths leave open


@dataclass(frozen=True)
class Solution:
    course: Course
    alternatives: list[tuple[float, Course]]  # every likely reading, with its chance
    motion: Array  # the picture's net shift, turn and log scale
    jitter: float  # pixels, as a root mean square
    failure: float
    turn_spread: float
    first_focal: float  # pixels of the tracked frames
    assumed_lens: bool  # nothing showed the focal length
    cuts: tuple[int, ...]
    tracked: Array  # for each frame but the first, whether the step into it was measured or is a cut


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


def solve(views: Iterable[View], side: int) -> Solution:
    """Join all shots into one path. The camera rests where it was during a cut or a loss of tracking."""
    solver, cuts = _Solver(side), []
    pending: list[View] = []
    keys: list[int] = []
    for index, (view, cut) in enumerate(mark_cuts(views)):
        if pending and not (view.linked or view.skipped):
            solver.add(pending)
            solver.rest(1, cut=cut)
            cuts += [index] * cut
            pending, keys = [], []
        if view.key or not pending:
            keys.append(len(pending))
        pending.append(view)
        if len(keys) > STRETCH + STRETCH // 2:
            last = keys[STRETCH]
            solver.add(pending[: last + 1])
            pending, keys = pending[last:], [key - last for key in keys[STRETCH:]]
    solver.add(pending)
    return solver.solution(tuple(cuts))


def shares_in_path(chances: Array, travels: Array) -> Array:
    """Give each rival's share in the path. Shares follow the chances without a step, and most are zero."""
    travel = float(np.interp(chances[travels].sum(), TRAVEL_CHANCES, (0, 1)))
    shares = np.zeros(len(chances))
    for group, share in ((travels, travel), (~travels, 1 - travel)):
        leads = np.maximum(chances[group] - RUNNER_UP * chances[group].max(), 0)
        shares[group] = share * leads / leads.sum()
    return shares


class _Solver:
    def __init__(self, side: int) -> None:
        self.usual = self.lens = usual_lens(side)
        self.stretches: list[Stretch] = []
        self.first_focal: float | None = None  # its log
        self.cut_before, self.focal_spread = False, np.inf
        self.depths: tuple[Array, Array] | None = None  # of the last frame's points, by id
        self.rest(0)

    def rest(self, steps: int, *, cut: bool = False) -> None:
        still = Course(np.tile(np.eye(4), (steps + 1, 1, 1)), np.zeros(steps + 1))
        self.stretches.append(Stretch(still, [still], np.ones(1), np.zeros((1, 4)), np.zeros(0), np.full(steps, cut)))
        self.depths = None
        if cut:
            self.lens, self.cut_before = self.usual, True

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
        shares = shares_in_path(chances, np.array([fit.scene.model.shifts for fit in contest.fits]))
        chosen = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        finals = [polished(contest.fits[rival], RIVALS[rival], tracks, contest.lens) for rival in chosen]
        best, scale = finals[0][0], self._carried_scale(finals[0][0], tracks)
        courses = [
            _course_of(fill_in(fit, revised, views, keys), scale * depth_unit(fit, tracks)) for fit, revised in finals
        ]
        course = _blended(courses, shares[chosen])
        rivals = [_beside(course, keys, _course_of(fit.scene, scale * depth_unit(fit, tracks))) for fit in contest.fits]
        tracked = _tracked(best, tracks, views, keys)
        self._keep_lens(best)
        self.stretches.append(
            Stretch(course, rivals, chances, contest.motion, contest.jitter, tracked, failure, best.turn_spread)
        )

    def _keep_lens(self, fit: Fit) -> None:
        scene = fit.scene
        if self.first_focal is None or not self.cut_before:
            self.first_focal = scene.log_focals[0] - sum(stretch.course.zooms[-1] for stretch in self.stretches)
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

    def solution(self, cuts: tuple[int, ...]) -> Solution:
        stretches, jitters = self.stretches, np.concatenate([stretch.jitter for stretch in self.stretches])
        steps = np.array([len(stretch.jitter) for stretch in stretches]) + 1e-9
        # The same draw picks a rival in every stretch, since what misleads in one is likely to mislead in the next.
        draws = (np.arange(DRAWS) + 0.5) / DRAWS
        picks = np.column_stack([np.searchsorted(np.cumsum(stretch.chances), draws) for stretch in stretches])
        alternatives = [
            (count / DRAWS, _joined([stretch.rivals[rival] for stretch, rival in zip(stretches, pick, strict=True)]))
            for pick, count in zip(*np.unique(picks, axis=0, return_counts=True), strict=True)
        ]
        return Solution(
            course=_joined([stretch.course for stretch in stretches]),
            alternatives=alternatives,
            motion=np.sum([stretch.motion[-1] for stretch in stretches], axis=0),
            jitter=quantile(jitters, 0.5) / math.sqrt(math.log(2)),  # the median, so that one jolt is no shake
            failure=float(np.average([stretch.failure for stretch in stretches], weights=steps)),
            turn_spread=max(stretch.turn_spread for stretch in stretches),
            first_focal=float(np.exp(self.usual.log_focal if self.first_focal is None else self.first_focal)),
            assumed_lens=bool(self.focal_spread > FOCAL_SPREAD / 2),
            cuts=cuts,
            tracked=np.concatenate([stretch.tracked for stretch in stretches]),
        )


def _tracked(fit: Fit, tracks: Tracks, views: Sequence[View], keys: Array) -> Array:
    votes = tracks.votes[tracks.track]
    explained = np.bincount(tracks.viewers, votes * (fit.errors[tracks.track] < WORST_NOISE**2), len(keys))
    sound = explained > EXPLAINED * np.bincount(tracks.viewers, votes, len(keys))
    return np.array([view.linked and sound[np.searchsorted(keys, n)] for n, view in enumerate(views) if n])


def _course_of(scene: Scene, unit: float) -> Course:
    return Course(join(scene.rotations, scene.centres * unit), scene.log_focals - scene.log_focals[0])


def _blended(courses: Sequence[Course], shares: Array) -> Course:
    """Every rival moves the picture as it was seen to move, so a weighted mean of them does too."""
    poses = np.array([course.poses for course in courses])
    rotations = poses[..., :3, :3]
    turns = np.tensordot(shares, to_vectors(transposed(rotations[0]) @ rotations), 1)
    centres = np.tensordot(shares, poses[..., :3, 3], 1)
    return Course(join(rotations[0] @ to_matrices(turns), centres), shares @ [course.zooms for course in courses])


def _beside(course: Course, keys: Array, at_keys: Course) -> Course:
    """Bend a course through another one's keyframes."""
    rotations, centres = course.poses[:, :3, :3], course.poses[:, :3, 3]
    turns = to_vectors(transposed(rotations[keys]) @ at_keys.poses[:, :3, :3])
    changes = np.column_stack([turns, at_keys.poses[:, :3, 3] - centres[keys], at_keys.zooms - course.zooms[keys]])
    between = np.column_stack([np.interp(np.arange(len(rotations)), keys, column) for column in changes.T])
    poses = join(rotations @ to_matrices(between[:, :3]), centres + between[:, 3:6])
    return Course(poses, course.zooms + between[:, 6])


def _joined(courses: Sequence[Course]) -> Course:
    poses, zooms = [np.eye(4)[None]], [np.zeros(1)]
    for course in courses:
        if len(course.zooms) > 1:
            poses.append(poses[-1][-1] @ course.poses[1:])
            zooms.append(zooms[-1][-1] + course.zooms[1:])
    return Course(np.concatenate(poses), np.concatenate(zooms))
