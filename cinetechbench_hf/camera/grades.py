"""The probability of each movement, under the words that benchmarks' questions use for it."""

from collections.abc import Mapping

from ..geometry.path import CameraPath
from . import diagnosis
from .diagnosis import STATIC as STATIC
from .movements import diagnose
from .reading import LIKELY, move_probabilities

NAMED = LIKELY


def _in_words(move: str) -> str:
    return move.replace("_ccw", " counterclockwise").replace("_cw", " clockwise").replace("_", " ")


DIRECTIONS: Mapping[str, tuple[str, ...]] = {  # by channel: negative, then positive
    channel: tuple(map(_in_words, moves)) for channel, moves in diagnosis.DIRECTIONS.items()
}


def movement_grades(path: CameraPath) -> dict[str, float] | None:
    """Give the probability of STATIC and of each of the fourteen DIRECTIONS, or None if the path cannot tell."""
    if not diagnose(path).reliable:
        return None
    probabilities = move_probabilities(path)
    moves = [STATIC, *(move for pair in diagnosis.DIRECTIONS.values() for move in pair)]
    return {_in_words(move): probabilities[move] for move in moves}
