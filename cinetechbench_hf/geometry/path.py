"""A camera's path through a clip, from any source."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

LEAST_TRACKED = 0.5
SURE_MOVEMENTS = 0.6
SURE = 0.8  # the confidence below which a path has a warning
LEAST_SCALE = 0.02  # that a path's travel is divided by, so that jitter stays small


@dataclass(frozen=True)
class Uncertainty:
    """The errors to expect between a path and another estimate of the same clip, by the standard protocol."""

    rot_err: float  # radians
    trans_err: float
    trans_err_abs: float  # as a share of the path's own reach
    zoom_err: float
    same_movements: float  # the share of such estimates that would be given the same movements

    @property
    def is_sure_of_movements(self) -> bool:
        return self.same_movements >= SURE_MOVEMENTS


@dataclass(frozen=True)
class Findings:
    """What an estimator saw in the picture that poses cannot hold."""

    confidence: float  # the chance that the path's label is right
    probabilities: dict[str, float]  # of each direction, each arc and static, by their names in the vocabulary
    shake: float  # the picture's jitter about its smooth motion, as a share of its width
    # The scenery's net motion in the picture, before it is split into turn, travel and zoom.
    right: float  # shares of the picture's width
    up: float
    clockwise: float  # degrees
    scale: float  # a ratio


@dataclass(frozen=True)
class Rival:
    """A kind of camera that a clip's pictures allow, such as one that zooms or one that travels."""

    name: str
    chance: float
    share: float  # in the path, which is a weighted mean of its likeliest rivals
    changes: Sequence[float]  # that lead from the path to this one: 7 for each of some evenly spaced frames


@dataclass(frozen=True, eq=False)
class CameraPath:
    """Camera-to-world poses with x right, y down and z forward, in the world frame that they came in."""

    poses: NDArray[np.float64]  # N×4×4
    times: NDArray[np.float64] | None = None  # seconds, where the source has them
    focal: NDArray[np.float64] | None = None  # pixels per frame, where the source has them
    source: str = "array"  # a pose format's name, or an estimator's name and version
    cuts: tuple[int, ...] = ()  # the first frame of each new shot
    tracked: float = 1.0  # the share of frames really tracked
    in_scene_depths: bool = False  # translation is in units of the median scene depth
    notes: tuple[str, ...] = ()  # warnings that every result using this path repeats
    began: float = 0.0  # the first pose's time on the recording's own clock
    video_digest: str = ""  # the start of the content digest of the video that a saved path came from
    assumed_lens: bool = False  # nothing showed the focal length, so only its changes are measured
    estimated: bool = False  # the source is an estimator, and no mere file format
    uncertainty: Uncertainty | None = None  # where the estimator measured it
    frame_side: int | None = None  # the longer one, in the pixels of `focal`
    findings: Findings | None = None  # where the estimator gives them
    rivals: tuple[Rival, ...] = ()  # the same

    def __len__(self) -> int:
        return len(self.poses)

    @property
    def estimator(self) -> str:
        """Name what estimated the path, if that is known."""
        return self.source if self.estimated or self.in_scene_depths else ""

    @property
    def poorly_tracked(self) -> bool:
        return self.tracked < LEAST_TRACKED


@dataclass(frozen=True, eq=False)
class Monst3rPath(CameraPath):
    """A path that keeps MonST3R's own numbers, since the paper protocol interpolates them, signs and all."""

    written: NDArray[np.float64] = field(kw_only=True)  # N×7: tx ty tz qw qx qy qz
