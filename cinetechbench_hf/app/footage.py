"""One uploaded video, looked at by itself: its shots, and its camera's path."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..camera.estimators import open_estimator
from ..errors import InputError
from ..footage.shot_log import ShotRow, find_shots
from ..media.video import content_digest
from ..reporting.path_plot import PathChart, path_chart
from ..workers.measuring import Measurer
from ..workers.pools import Failure
from . import previews, uploads


@dataclass(frozen=True)
class Footage:
    shots: Sequence[ShotRow]
    chart: PathChart
    video: str  # a playable data URL


def shots_in(upload: str | None) -> list[ShotRow]:
    with uploads.inbox() as box, uploads.video_turn(video := box.take_video(upload)):
        return find_shots(video, workers=uploads.WORKERS)


def look_at(upload: str | None) -> Footage:
    with uploads.inbox() as box, uploads.video_turn(video := box.take_video(upload)):
        return footage_of(video)


def footage_of(video: Path) -> Footage:
    shots = find_shots(video, workers=uploads.WORKERS)
    with Measurer(uploads.WORKERS, None) as measurer:  # in other processes, so that other visitors are served
        (path,) = measurer.paths({content_digest(video): video}, open_estimator()).values()
    if isinstance(path, Failure):
        raise InputError(path.message)
    cuts = {*path.cuts, *(shot["start_frame"] for shot in shots[1:])}
    return Footage(shots, path_chart({"reference": replace(path, cuts=tuple(sorted(cuts)))}), previews.playable(video))
