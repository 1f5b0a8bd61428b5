"""The unknowns of a stretch of keyframes, where they put each tracked point, and how well that fits.

A point is the pixel at which its track starts and one unknown, its inverse depth, so a point at infinity is an
ordinary point. A track is trusted or doubted as a whole: its cost is the logarithm of its mean squared error, which
all but ignores the tracks that no camera explains.
"""

from dataclasses import dataclass, field

import numpy as np

from ....geometry.rotations import cross_matrices
from .arrays import Array, applied, quantile, transposed
from .tracks import Tracks

PER_CAMERA = 7  # unknowns: turn, shift and log focal length
PER_LENS = 4  # and for all cameras: the aspect, the bend and the principal point
BEND_RADIUS = 320.0  # pixels from the centre, at which radial distortion is measured
NOISE = 0.05  # pixels; no track is taken to be better than this
NOISE_QUANTILE = 0.4  # of the tracks' errors, which stands for a fit's noise
NEAREST = 0.05  # of a point's first depth: the closest that a camera is taken to come to it
DEPTH_PULL = 1e-4  # squared pixels; places a point whose track says nothing at the usual depth
EVIDENCE = 35.0  # what a keyframe's tracks count for against the priors; their errors are far from independent


@dataclass(frozen=True)
class Model:
    """What may change from frame to frame. `distorted` frees the pixels' aspect and the lens's bend, for all frames."""

    turns: bool = False
    shifts: bool = False
    zooms: bool = False
    distorted: bool = False
    rolls: bool = False  # turns about the lens's axis only
    decentred: bool = False  # frees the principal point. One that is 1% off tilts the axis of every turn by 0.6°.

    @property
    def free(self) -> Array:
        return np.array([self.turns, self.turns, self.turns or self.rolls, *[self.shifts] * 3, self.zooms])


@dataclass(frozen=True)
class Lens:
    """What is believed of the first frame's lens before the tracks are seen."""

    log_focal: float
    spread: float
    log_aspect: float = 0.0


@dataclass(frozen=True)
class Scene:
    model: Model
    rotations: Array  # K×3×3, camera to world
    centres: Array  # K×3
    log_focals: Array  # K, horizontal
    log_aspect: float  # vertical over horizontal focal length
    inverse_depths: Array  # one per track
    bend: float = 0.0  # radial distortion: the share by which a point BEND_RADIUS from the centre belongs further out
    principal: Array = field(default_factory=lambda: np.zeros(2))  # pixels from the picture's centre

    def turns(self) -> Array:
        """Give the rotation from each camera to the next."""
        turns: Array = transposed(self.rotations[:-1]) @ self.rotations[1:]
        return turns

    def shifts(self) -> Array:
        """Give the step from each camera to the next, along its own axes."""
        return applied(transposed(self.rotations[:-1]), np.diff(self.centres, axis=0))

    def advances(self) -> Array:
        """Give how far each camera has come along the lens's axis."""
        return np.append(0, np.cumsum(self.shifts()[:, 2]))

    def first_inverse_depths(self, tracks: Tracks) -> Array:
        """Give each track's inverse depth before a dolly began."""
        inverse_depths: Array = self.inverse_depths / np.maximum(
            1 + self.inverse_depths * self.advances()[tracks.hosts], NEAREST
        )
        return inverse_depths

    def straightened(self, points: Array) -> Array:
        straight: Array = points * (1 + self.bend * squared_radii(points))[..., None] - self.principal
        return straight

    def focals(self, cameras: Array) -> Array:
        pairs: Array = np.exp(self.log_focals[:, None] + (0.0, self.log_aspect)).take(cameras, axis=0)
        return pairs

    def places(self, tracks: Tracks) -> Array:
        """Give each track's place in the world, times its inverse depth."""
        rays = np.column_stack([self.straightened(tracks.anchors) / self.focals(tracks.hosts), np.ones(len(tracks))])
        places: Array = (
            applied(self.rotations[tracks.hosts], rays) + self.inverse_depths[:, None] * self.centres[tracks.hosts]
        )
        return places


@dataclass(frozen=True)
class Fit:
    scene: Scene
    errors: Array  # each track's mean squared error, in pixels
    prior: float
    focal_spread: float = np.inf  # the standard deviation of the first log focal length
    turn_spread: float = 0.0  # and of the rotations, in radians, as far as the lens and the depths leave them open

    def cost(self, tracks: Tracks, noise: float) -> float:
        return float(shares(tracks) @ np.log(noise**2 + self.errors)) + self.prior

    def noise(self, tracks: Tracks) -> float:
        return max(quantile(self.errors, NOISE_QUANTILE, tracks.masses) ** 0.5, NOISE)


def squared_radii(points: Array) -> Array:
    radii: Array = (points[..., 0] ** 2 + points[..., 1] ** 2) / BEND_RADIUS**2
    return radii


def shares(tracks: Tracks) -> Array:
    """Give each track's share of the evidence."""
    masses = tracks.masses
    return masses * float(EVIDENCE * (tracks.cameras - 1) / masses.sum())


class Projection:
    """Where a scene puts every sighting, and how that moves with each unknown."""

    def __init__(self, scene: Scene, tracks: Tracks) -> None:
        self.scene, self.tracks = scene, tracks
        hosts, viewers = tracks.pairs.T
        self.inverse = transposed(scene.rotations[viewers])
        self.turns = self.inverse @ scene.rotations[hosts]
        self.baselines = applied(self.inverse, scene.centres[hosts] - scene.centres[viewers])
        self.offsets = self.baselines.take(tracks.pair, axis=0)  # several times as fast as indexing
        self.rays = (scene.straightened(tracks.anchors) / scene.focals(tracks.hosts)).take(tracks.track, axis=0)
        self.each_turn = self.turns.take(tracks.pair, axis=0)
        self.inverse_depths = scene.inverse_depths[tracks.track]
        self.spread = self.each_turn[:, :, 0] * self.rays[:, :1] + self.each_turn[:, :, 1] * self.rays[:, 1:]
        self.seen = self.spread + self.each_turn[:, :, 2] + self.inverse_depths[:, None] * self.offsets
        self.depth = np.maximum(self.seen[:, 2:], NEAREST)
        self.flat = self.seen[:, :2] / self.depth
        self.focals = scene.focals(tracks.viewers)
        self.weights, self.points = tracks.weights, tracks.points - scene.principal
        if scene.bend:  # errors stay in the picture's own pixels, or shrinking the picture would seem to cut them
            self.weights = tracks.weights / (1 + 2 * scene.bend * squared_radii(tracks.points))[:, None, None]
            self.points = scene.straightened(tracks.points)
        self.residuals = applied(self.weights, self.flat * self.focals - self.points)

    def errors(self) -> Array:
        tracks, shifts = self.tracks, self.scene.model.shifts
        squares = tracks.total(self.residuals[:, 0] ** 2 + self.residuals[:, 1] ** 2)
        if shifts:
            squares += DEPTH_PULL * (self.scene.inverse_depths - 1) ** 2
        errors: Array = squares / (2 * tracks.lengths - shifts)
        return errors

    def slopes(self, scales: Array) -> Array:
        """Give N×2×14: by the viewer's unknowns, the host's focal, the lens and the inverse depth; the residual.

        Each sighting's are multiplied by its scale.
        """
        weights = self.weights * (self.focals * scales[:, None])[:, None, :]
        columns = np.zeros((14, 2, len(self.seen)))
        (x, y, z), depth = np.ascontiguousarray(self.seen.T), self.depth[:, 0]
        by_x, by_y = np.ascontiguousarray(weights.transpose(2, 1, 0)) / depth
        by_z = -(by_x * x + by_y * y) / depth

        def along(vectors: Array) -> Array:
            slope: Array = by_x * vectors[:, 0] + by_y * vectors[:, 1] + by_z * vectors[:, 2]
            return slope

        columns[0], columns[1], columns[2] = by_y * z - by_z * y, by_z * x - by_x * z, by_x * y - by_y * x
        columns[3:6] = -self.inverse_depths * np.array([by_x, by_y, by_z])
        columns[6] = -by_z * depth
        columns[7] = -along(self.spread)
        columns[8] = by_y * y - along(self.each_turn[:, :, 1]) * self.rays[:, 1]
        if self.scene.model.distorted and not self.scene.model.shifts:
            tracks, radii = self.tracks, squared_radii(self.tracks.anchors)
            columns[9] = -columns[7] * (radii / (1 + self.scene.bend * radii))[tracks.track]
            columns[9] -= applied(self.weights, tracks.points).T * (squared_radii(tracks.points) * scales)
        if self.scene.model.decentred:
            for axis, focals in enumerate(self.scene.focals(self.tracks.hosts)[self.tracks.track].T):
                columns[10 + axis] = self.weights[:, :, axis].T * scales - along(self.each_turn[:, :, axis]) / focals
        columns[12] = along(self.offsets)
        columns[13] = self.residuals.T * scales
        return columns.T

    def chain(self) -> Array:
        """Give, for each pair of cameras, how the first 12 slopes of a sighting spread over viewer, host and lens."""
        chain = np.zeros((len(self.turns), 12, 2 * PER_CAMERA + PER_LENS))
        chain[:, :3, :3] = np.eye(3)
        chain[:, 3:6, 3:6] = self.inverse
        chain[:, :3, 7:10] = -self.turns
        chain[:, 3:6, 7:10] = -cross_matrices(self.baselines) @ self.turns
        chain[:, 3:6, 10:13] = -self.inverse
        chain[:, 6, 6], chain[:, 7:, 13:] = 1, np.eye(1 + PER_LENS)
        return chain
