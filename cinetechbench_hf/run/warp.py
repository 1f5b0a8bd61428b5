"""The baseline generator: it turns, rolls and zooms the first frame. A flat picture cannot show travel."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..camera.diagnosis import Move
from ..media.video.types import Pixels
from ..models.generators import Brief, Frames, Generator
from ..models.tuning import Tuning
from ..tasks.generation.targets import read_target

_FRAMES = 25
_LONGEST_SIDE = 960
_FOCAL = 1.0  # in longer sides: a view of 53°
_SIZES = {"pan": math.radians(16), "tilt": math.radians(12), "roll": math.radians(20), "zoom": math.log(1.5)}


class WarpGenerator(Generator):
    def __init__(self, name: str, tuning: Tuning) -> None:
        self.settings = {"model": "warp"}

    def generate(self, brief: Brief) -> Frames:
        picture = brief.first_frame.copy()
        picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        pixels, moves = np.asarray(picture), read_target(brief.prompt, "The prompt").readings[0].moves
        return Frames([_view(pixels, moves, time) for time in np.linspace(0, 1, _FRAMES).tolist()])


def _view(pixels: Pixels, moves: Sequence[Move], time: float) -> Pixels:
    import cv2

    done = dict.fromkeys(_SIZES, 0.0)
    for move in (move for move in moves if move.channel in _SIZES):
        share = min(max((time - move.start) / (move.end - move.start), 0), 1)
        done[move.channel] += move.size * _SIZES[move.channel] * share
    height, width = pixels.shape[:2]
    first, now = (
        np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        for focal in _FOCAL * max(width, height) * np.exp([0, done["zoom"]])
    )
    # With x to the right, y down and z ahead, each positive turn is right, up and clockwise.
    pan, tilt, roll = (cv2.Rodrigues(turn)[0] for turn in np.diag([done["tilt"], done["pan"], done["roll"]])[[1, 0, 2]])
    to_first = first @ pan @ tilt @ roll @ np.linalg.inv(now)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    view: Any = cv2.warpPerspective(pixels, to_first, (width, height), flags=flags, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(view, np.uint8)
