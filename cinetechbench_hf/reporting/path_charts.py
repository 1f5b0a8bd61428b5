"""Camera paths as lines for inline SVG, which is small, follows the page's theme and fits a phone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..camera.motion import CHANNELS, TRAVEL, Floats, measure_motion
from ..formats.poses import ARBITRARY_UNITS
from ..formats.poses.stored import from_json
from ..geometry.path import LEAST_SCALE, CameraPath
from ..geometry.transforms import relative_to_first
from ..scoring.trajectories import reach

_TITLES = ("Pan right", "Tilt up", "Roll clockwise", "Dolly in", "Truck right", "Crane up", "Zoom in")
# The least that an axis spans, so that jitter looks small: degrees, a share of a length, and percent.
_LEAST_TURN, _LEAST_TRAVEL, _LEAST_ZOOM = 4.0, 0.1, 10.0
_MOST_POINTS, _CAMERAS = 200, 5


@dataclass(frozen=True)
class Curve:
    """One channel over time. Lines are SVG points in a box of 100 by 100."""

    title: str
    unit: str
    lines: dict[str, str]
    ends: dict[str, str]  # each line's last value
    strength: float  # 1 or more where the channel plainly moves


@dataclass(frozen=True)
class PathChart:
    routes: dict[str, str]  # seen from above
    views: dict[str, list[str]]  # what the camera sees along each route, as triangles
    unit: str
    span: float  # of the routes' box
    curves: list[Curve]

    def strongest(self, count: int) -> list[Curve]:
        return sorted(self.curves, key=lambda curve: -curve.strength)[:count]


def stored_chart(paths: Mapping[str, Any]) -> PathChart:
    """Chart the paths in a generation result's item."""
    return path_chart({side: from_json(paths[side]) for side in ("reference", "generated") if side in paths})


def path_chart(paths: Mapping[str, CameraPath]) -> PathChart:
    unit, lengths = _units(paths)
    poses, times, channels = {}, {}, {}
    for side, path in paths.items():
        own, motion = relative_to_first(path.poses), measure_motion(path)
        own[:, :3, 3] /= lengths[side]
        poses[side], channels[side] = own, motion.values.copy()
        channels[side][:, TRAVEL] /= lengths[side]
        channels[side][:, -1] = np.nan if path.focal is None else 100 * np.expm1(motion.values[:, -1])
        clock = np.arange(float(len(path))) if path.times is None else path.times - path.times[0]
        times[side] = clock[motion.frames] / (clock[-1] or 1)
    scales = [("°", _LEAST_TURN)] * 3 + [(unit, _LEAST_TRAVEL)] * 3 + [("%", _LEAST_ZOOM)]
    curves = [
        _curve(_TITLES[place], *scales[place], times, known)
        for place in range(len(CHANNELS))
        if (known := {side: each[:, place] for side, each in channels.items() if np.isfinite(each[:, place]).all()})
    ]
    return _from_above(poses, unit, curves)


def _units(paths: Mapping[str, CameraPath]) -> tuple[str, dict[str, float]]:
    """Name the unit of length that the charts use, and give it in each path's own units."""
    if all(path.in_scene_depths for path in paths.values()):
        return "scene depths", dict.fromkeys(paths, 1.0)
    reaches = {side: max(reach(relative_to_first(path.poses)), LEAST_SCALE) for side, path in paths.items()}
    sources = {path.source for path in paths.values()}
    if len({path.estimator for path in paths.values()}) == 1 and sources.isdisjoint(ARBITRARY_UNITS):
        return "of the longer reach", dict.fromkeys(paths, max(reaches.values()))
    return "of its own reach", reaches


def _curve(title: str, unit: str, least: float, times: Mapping[str, Floats], values: Mapping[str, Floats]) -> Curve:
    everything = np.concatenate(list(values.values()))
    extent, middle = float(np.ptp(everything)), (everything.min() + everything.max()) / 2
    lines = {
        side: _points(np.column_stack([100 * times[side], 50 - 88 * (each - middle) / max(extent, least)]))
        for side, each in values.items()
    }
    decimals = 2 if least < 1 else 1
    ends = {side: f"{round(each[-1], decimals) + 0.0:.{decimals}f}" for side, each in values.items()}
    return Curve(title, unit, lines, ends, extent / least)


def _from_above(poses: Mapping[str, Floats], unit: str, curves: list[Curve]) -> PathChart:
    flat = np.array([[1.0, 0], [0, 0], [0, -1]])  # from right, down and forward, to right and down the page
    places = np.concatenate([each[:, :3, 3] @ flat for each in poses.values()])
    span = max(float(np.ptp(places, axis=0).max()), _LEAST_TRAVEL) / 0.6
    centre = (places.min(axis=0) + places.max(axis=0)) / 2
    routes, views = {}, {}
    for side, each in poses.items():
        route = 50 + 100 * (each[:, :3, 3] @ flat - centre) / span
        routes[side] = _points(route)
        views[side] = [
            _points(route[at] + np.array([[0, 0, 0], [-6, 0, 17], [6, 0, 17]]) @ each[at, :3, :3].T @ flat)
            for at in np.linspace(0, len(each) - 1, _CAMERAS).astype(int)
        ]
    return PathChart(routes, views, unit, span, curves)


def _points(rows: Floats) -> str:
    chosen = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_POINTS)).round().astype(int)]
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in chosen)
