"""The movement that a label or a sentence asks for."""

import re
from dataclasses import dataclass
from itertools import product

from ...camera.diagnosis import Diagnosis, Move
from ...camera.motion import CHANNELS
from ...camera.movements import FIXED
from ...camera.verdicts import VERDICTS, MovementVerdict, compare_movements
from ...errors import InputError, shorten
from ...judges.lexicon import SOME_MOVE, moves_in_order, split_sentences
from ...taxonomy import movement_steps

_Way = tuple[tuple[str, int], ...]  # channels that move together, each with its sign

_MOST_MOVES = 4  # as many as a diagnosis names
_RISES = re.compile(r"\b(up|upward|skyward|higher|ris(es?|ing)|rose|ascend\w*|rais\w+|lift\w*|climb\w*|soar\w*)\b")
_FALLS = re.compile(r"\b(down|downward|descend\w*|lower\w*|drop\w*|sink\w*|fall\w*)\b")


def _either(*channels: str) -> list[_Way]:
    return [((channel, sign),) for channel in channels for sign in (1, -1)]


# The ways to make each move that the lexicon knows. One that names no direction is met by either.
_WAYS: dict[str, list[_Way]] = {
    **{Move(*way[0], 1, 0, 1).label: [way] for way in _either(*CHANNELS)},
    **{channel.title(): _either(channel) for channel in ("pan", "tilt", "zoom", "dolly")},
    "Rolling": _either("roll"),
    "Trucking": _either("truck"),
    "Crane Shot": _either("crane"),
    "Tracking Shot": _either("dolly", "truck"),
    "Orbit": [(("truck", sign), ("pan", -sign)) for sign in (1, -1)],
    "Dolly Zoom": [(("dolly", sign), ("zoom", -sign)) for sign in (1, -1)],
    FIXED: [()],
}


@dataclass(frozen=True)
class Target:
    label: str  # in the taxonomy's words, where it has them
    readings: tuple[Diagnosis, ...]  # each way to meet it; words give no sizes, so every move has a strength of 1

    def verdict(self, made: Diagnosis) -> MovementVerdict:
        """Judge a clip as against an original, by the reading that suits it best."""
        return min((compare_movements(made, reading) for reading in self.readings), key=VERDICTS.index)


def read_target(text: str, where: str = "The target") -> Target:
    """Read a label, such as "Pan Left Shot", or a sentence, such as "the camera slowly dollies in"."""
    labelled = movement_steps(text)
    steps = [(joiner, label, _WAYS[label]) for joiner, label in labelled] if labelled else _described(text)
    if not steps:
        raise InputError(
            f"{where}, '{shorten(text)}', names no camera movement. Give a label such as 'Pan Left Shot', or a "
            "sentence such as 'the camera slowly dollies in'."
        )
    if len(steps) > _MOST_MOVES:
        raise InputError(f"{where}, '{shorten(text)}', names {len(steps)} movements. Ask for {_MOST_MOVES} at most.")
    joiners = ["", *(joiner for joiner, _, _ in steps[1:])]
    spelt = [{"": "", "with": " with "}.get(joiner, f", {joiner} ") for joiner in joiners]
    label = "".join(joiner + name for joiner, (_, name, _) in zip(spelt, steps, strict=True))
    readings = [_reading(label, joiners, ways) for ways in product(*(ways for _, _, ways in steps))]
    if not any(readings):
        raise InputError(f"{where}, '{shorten(text)}', asks for opposite movements at once. Join them with 'then'.")
    return Target(label, tuple(filter(None, readings)))


def _described(text: str) -> list[tuple[str, str, list[_Way]]]:
    # Under a heading, "push in" or "static" needs no camera as its subject.
    moves = moves_in_order(split_sentences(text)) or moves_in_order(split_sentences(f"Movement: {text}"))
    steps = []
    for move in (each for each in moves if each.label != SOME_MOVE):  # "the camera moves" asks for no move to check
        ways = _WAYS[move.label]
        if move.label == "Crane Shot":  # the label drops the direction, which the words may give
            words = " ".join(move.sentence.words[move.mention.start : move.mention.end])
            ways = ways[:1] if _RISES.search(words) else ways[1:] if _FALLS.search(words) else ways
        steps.append((move.link or "with", move.label, ways))
    return steps


def _reading(label: str, joiners: list[str], ways: tuple[_Way, ...]) -> Diagnosis | None:
    """Give each stage an equal share of the clip. There is no such reading if a stage goes both ways."""
    stages: list[dict[str, int]] = []
    for joiner, way in zip(joiners, ways, strict=True):
        if joiner != "with":
            stages.append({})
        if any(stages[-1].setdefault(channel, sign) != sign for channel, sign in way):
            return None
    moves: list[Move] = []
    for number, stage in enumerate(stages):
        for channel, sign in stage.items():
            if [move.size for move in moves if move.channel == channel][-1:] != [sign]:  # else it only carries on
                moves.append(Move(channel, sign, 1, number / len(stages), (number + 1) / len(stages)))
    return Diagnosis(tuple(dict.fromkeys(move.label for move in moves)) or (FIXED,), label, label, tuple(moves))
