"""What each rival has to say for itself, as numbers for the fitted model: how it fits, moves and lays out the scene.

No number changes when a clip is mirrored, and few when it is played backwards, so neither changes the decision.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....geometry.rotations import to_vectors
from ....geometry.transforms import summed
from .arrays import Array, gaps, lengths, quantile
from .rivals import RIVALS
from .scene import NEAREST, Fit, Lens, Projection, Scene
from .scenery import RESOLUTION
from .tracks import Tracks

QUANTILES = (0.15, 0.5, 0.85)  # that describe a spread of errors, gains or depths
MOST_GAIN = 3.0  # the most that one track counts for; a gain is the log of the factor by which its error falls
SWAY = 0.7  # pixels that people, leaves and generated pictures commonly stray by
SLIGHT = 0.004  # radians, scene depths or a log: a movement too small to see
GRID = (12, 8)  # the parts of the picture that count alike in the unit of depth
GRID_BLUR = 20.0  # pixels: the distance within which tracks share in a part's depth
SAME_DISTANCE = 0.3  # scene depths along the lens's axis, over which a track's say in the unit fades
UNIT_SCALE = 0.9  # the median inverse depth of rendered sets, over the mean that is measured


def rival_features(fits: Sequence[Fit], tracks: Tracks, lens: Lens, motion: Array, context: Array) -> Array:
    """Give a row for each rival. `motion` is the picture's, in longer sides, and `context` describes the stretch."""
    pivoting, noises = fits[RIVALS.index("pivoting")], np.array([fit.noise(tracks) for fit in fits])
    costs = np.array([fit.cost(tracks, noises.min()) for fit in fits]) / (tracks.cameras - 1)
    picture = [_course(motion[:, :2]), _course(motion[:, 2:3]), _course(motion[:, 3:])]
    # Only the tracks that see the picture grow can tell a zoom from a dolly, however long a pan comes first.
    growths = (motion[tracks.hosts + tracks.lengths, 3] - motion[tracks.hosts, 3]) ** 2 + SLIGHT**2
    rows = [
        np.hstack([_fitting(fit, pivoting, tracks, growths), _moving(fit, tracks, lens), _layout(fit, tracks)])
        for fit in fits
    ]
    shared = np.tile(np.hstack([*picture, context]), (len(fits), 1))
    leads = np.log1p(costs - costs.min()), np.log(noises / noises.min())
    return np.column_stack([np.eye(len(fits)), *leads, rows, shared])


def _fitting(fit: Fit, pivoting: Fit, tracks: Tracks, growths: Array) -> Array:
    """Describe a fit's errors, and its gain over a camera that does not travel, in different parts of the picture."""
    masses = tracks.masses
    weightings = masses, np.sqrt(tracks.lengths), masses * growths
    noises = [quantile(fit.errors, share, weights) for weights in weightings for share in QUANTILES]
    borrowed = _errors_at_neighbours_depths(fit, tracks) if fit.scene.model.shifts else fit.errors
    fine, coarse, own = (
        np.clip(np.log((pivoting.errors + floor**2) / (errors + floor**2)), -MOST_GAIN, MOST_GAIN)
        for errors, floor in ((borrowed, RESOLUTION + fit.noise(tracks)), (borrowed, SWAY), (fit.errors, RESOLUTION))
    )
    means = [np.average(gains, weights=weights) for gains in (fine, coarse, own) for weights in weightings]
    bands = np.argsort(tracks.centres[:, 0], kind="stable")
    by_band = sorted(np.average(fine[band], weights=masses[band]) for band in np.array_split(bands, len(QUANTILES)))
    gains = np.array([*means, *by_band, *(quantile(fine, share, masses) for share in QUANTILES)])
    return np.append(np.log(np.array(noises) + RESOLUTION**2), np.arcsinh(gains / RESOLUTION))


def _errors_at_neighbours_depths(fit: Fit, tracks: Tracks) -> Array:
    """Tell parallax from tracking error: real depth is shared by neighbours, and a track's drift is its own."""
    scene, (middles, near) = fit.scene, tracks.neighbourhood
    places, axes, here = scene.places(tracks), scene.rotations[middles, :, 2], scene.centres[middles]
    depths = np.einsum("nki,ni->nk", places[near] - scene.inverse_depths[near, None] * here[:, None], axes)
    trust = np.sqrt(_sureness(fit, tracks) * tracks.votes)[near]
    median = _medians(scene.inverse_depths[near] / np.maximum(depths, NEAREST), trust)
    # Back from the middle keyframe to the host, in which a track's inverse depth is kept.
    hosts = scene.centres[tracks.hosts]
    along = np.einsum("ni,ni->n", places - scene.inverse_depths[:, None] * hosts, axes)
    behind = np.einsum("ni,ni->n", hosts - here, axes)
    inverse_depths = np.maximum(median * along / np.maximum(1 - median * behind, NEAREST), 0)
    errors = Projection(replace(scene, inverse_depths=inverse_depths), tracks).errors()
    unspent: Array = errors * (1 - 0.5 / tracks.lengths)  # no unknown was spent on the depth
    return unspent


def _medians(values: Array, weights: Array) -> Array:
    rows, order = np.arange(len(values))[:, None], np.argsort(values, axis=1, kind="stable")
    running = np.cumsum(weights[rows, order], axis=1)
    medians: Array = values[rows, order][rows[:, 0], (running < running[:, -1:] / 2).sum(axis=1)]
    return medians


def _sureness(fit: Fit, tracks: Tracks) -> Array:
    """Give how well each track's depth is measured, from 0 to 1: by how far the camera went, and how well it fits."""
    scene, hosts = fit.scene, tracks.hosts[tracks.track]
    baselines = scene.centres[tracks.viewers] - scene.centres[hosts]
    rays = scene.places(tracks) - scene.inverse_depths[:, None] * scene.centres[tracks.hosts]
    leverage = tracks.mean((np.cross(baselines, rays[tracks.track]) ** 2).sum(axis=1))
    precision = leverage / (fit.errors + fit.noise(tracks) ** 2) + 1e-12
    sureness: Array = precision / (precision + quantile(precision, 0.5, tracks.masses))
    return sureness


def _course(values: Array) -> Array:
    """Describe a movement by its size, how straight it is, and how evenly it is spread over the steps."""
    steps = np.linalg.norm(np.diff(values, axis=0), axis=1)
    size, length = np.linalg.norm(np.ptp(values, axis=0)), steps.sum() + SLIGHT
    return np.array([np.log(size + SLIGHT), size / length, steps.sum() ** 2 / (len(steps) * steps @ steps + SLIGHT**2)])


def _moving(fit: Fit, tracks: Tracks, lens: Lens) -> Array:
    """Describe the camera's movements, which of them undo each other in the picture, and its lens."""
    scene = fit.scene
    turns, shifts = to_vectors(scene.turns()), scene.shifts() * depth_unit(fit, tracks)
    swings, zooms = np.column_stack([turns[:, 1], -turns[:, 0]]), np.diff(scene.log_focals)[:, None]
    across, along = shifts[:, :2], shifts[:, 2:]
    courses = [_course(summed(each)) for each in (swings, turns[:, 2:], across, along, zooms)]
    agreements = [
        2 * np.vdot(first, second) / (np.vdot(first, first) + np.vdot(second, second) + SLIGHT**2 / len(first))
        for first, second in ((swings, across), (along, zooms))
    ]
    upright = abs(across[:, 1].sum()) / (np.linalg.norm(shifts.sum(axis=0)) + SLIGHT)
    optics = [scene.log_focals.mean() - lens.log_focal, abs(scene.log_aspect - lens.log_aspect), scene.bend]
    doubts = [min(fit.focal_spread / lens.spread, 1), np.log(fit.turn_spread + SLIGHT), np.log1p(fit.prior)]
    return np.concatenate([*courses, agreements, [upright], optics, doubts])


def _layout(fit: Fit, tracks: Tracks) -> Array:
    """Describe the depths. A real scene has a ground and many depths, and its near things hide its far ones."""
    weights = _sureness(fit, tracks) * np.sqrt(tracks.masses)
    inverse_depths = fit.scene.first_inverse_depths(tracks)
    far, middle, near = (quantile(inverse_depths, share, weights) for share in QUANTILES)
    scale = near + np.average(inverse_depths, weights=weights) + 1e-6
    relative = np.minimum(inverse_depths / scale, 1)
    across, down = (tracks.centres / (abs(tracks.centres).max(axis=0) + 1)).T
    nearby = relative[tracks.neighbourhood[1]].mean(axis=1)
    flows = np.log1p(tracks.mean(lengths(tracks.points - tracks.anchors[tracks.track])) / tracks.lengths)
    columns = [relative, across, down, abs(across), np.hypot(across, down), nearby, flows, np.sqrt(tracks.votes)]
    spread = np.cov(columns, aweights=weights, ddof=0)
    sideways, *correlations = spread[0, 1:] / np.sqrt(spread[0, 0] * np.diag(spread)[1:] + 1e-6)
    front, back, closed = tracks.occlusions
    nearer = np.tanh((relative[front] - relative[back]) / RESOLUTION)
    order = closed * np.sqrt(weights[front] * weights[back]) / weights.max() * nearer
    orders = [np.arcsinh(order.sum() / np.sqrt(order @ order + RESOLUTION)), order.sum() / (abs(order).sum() + 1)]
    infinite = np.average(relative < NEAREST, weights=weights)
    return np.array([far / scale, middle / scale, near / scale, infinite, abs(sideways), *correlations, *orders])


def depth_unit(fit: Fit, tracks: Tracks) -> float:
    """Give the factor that turns a fit's lengths into scene depths, as they are before the camera has come nearer.

    It rests on the mean inverse depth, which the picture's flow measures directly and which has no steps. Each part of
    the picture counts alike, however many corners a codec has left in it.
    """
    scene: Scene = fit.scene
    if not scene.model.shifts:
        return 0.0
    weights, inverse_depths = _sureness(fit, tracks) * np.sqrt(tracks.votes), scene.first_inverse_depths(tracks)
    advances = abs(scene.advances()[tracks.hosts]) * np.average(inverse_depths, weights=weights)
    weights *= np.exp(-advances / SAME_DISTANCE) + 1e-9
    bounded = np.minimum(inverse_depths, 2 * quantile(inverse_depths, QUANTILES[-1], weights))
    low, high = tracks.centres.min(axis=0), tracks.centres.max(axis=0)
    parts = low + (np.indices(GRID).reshape(2, -1).T + 0.5) / GRID * (high - low)
    nearby = weights / (gaps(parts, tracks.centres) ** 2 + GRID_BLUR**2) ** 2
    return UNIT_SCALE * float((nearby @ bounded / nearby.sum(axis=1)).mean())
