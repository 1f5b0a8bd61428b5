"""Whether a generated clip made its original's movement."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import permutations
from operator import attrgetter
from typing import Literal

from ..taxonomy import movement_steps
from .diagnosis import LEAST_STRENGTH, TOGETHER, Diagnosis, Move
from .motion import CHANNELS, TRAVEL

MovementVerdict = Literal["matched", "reversed", "absent", "other", "untracked"]
VERDICTS: tuple[MovementVerdict, ...] = ("matched", "reversed", "absent", "other", "untracked")

_TRAVELS = CHANNELS[TRAVEL]
_LEAST_LESSER = 0.2  # a move too slight to name stands for one that is up to five times as strong
_strength = attrgetter("strength")
_UNDIRECTED = {"Crane Shot": {"crane"}, "Tracking Shot": {"dolly", "truck"}}
_DIRECTED = {
    "Dolly In Shot": "dolly",
    "Dolly Out Shot": "dolly",
    "Trucking Left Shot": "truck",
    "Trucking Right Shot": "truck",
}


def compare_movements(generated: Diagnosis, reference: Diagnosis, either_way: Collection[str] = ()) -> MovementVerdict:
    """Say whether a generated clip made the reference's movement, its reverse, none, or another.

    "untracked" means that a path cannot tell: it was mostly not tracked, lacks the focal lengths to show a zoom, or
    has too few poses or no scale to tell drift from a move. On the channels `either_way`, any direction will do.
    """
    if generated is reference or (generated.moves and generated == reference):
        return "matched"
    if not (generated.reliable and reference.reliable):
        return "untracked"
    if generated.cuts > reference.cuts:
        return "other"
    made = [move for move in generated.moves if reference.sees_zoom or move.channel != "zoom"]
    if not reference.moves:
        if any(not _stands_for(reference.lesser, move) for move in made):
            return "other"
        is_hidden = len(made) < len(generated.moves) or (reference.wanders and not generated.wanders)
        return "untracked" if is_hidden else "matched"

    strongest = max(move.strength for move in reference.moves)
    needed = [move for move in reference.moves if move.strength >= max(min(1, strongest / 2), strongest / 5)]
    if not generated.sees_zoom and any(move.channel == "zoom" for move in needed):
        return "untracked"
    # How far a camera went depends on the unit of length, so any travel counts.
    made = [move for move in made if move.channel in _TRAVELS or move.strength >= min(1, strongest / 10)]
    if not made and not any(_stands_for(generated.lesser, move) for move in needed):
        return "absent"
    if _adds_a_main_move(made, reference):
        return "other"

    legs = {
        channel: (_legs(generated, channel), _legs(reference, channel))
        for channel in {move.channel for move in needed}
        if _on(made, channel) or _stands_for(generated.lesser, max(_on(needed, channel), key=_strength))
    }
    ways = {_way(*both, channel in either_way) for channel, both in legs.items()}
    if "reversed" in ways:
        return "reversed"
    is_whole = ways == {"matched"} and all(move.channel in legs for move in needed)
    return "matched" if is_whole and not _swaps_order(legs.values()) else "other"


def size_share(
    generated: Diagnosis, reference: Diagnosis, either_way: Collection[str] = (), *, same_unit: bool
) -> float | None:
    """Give how far the camera went in the reference's strongest movement, as a share of how far the reference did.

    Going the wrong way earns nothing. Without `same_unit`, only turns and zooms can be compared.
    """
    comparable = [
        move
        for move in reference.moves
        if (same_unit or move.channel not in _TRAVELS) and (generated.sees_zoom or move.channel != "zoom")
    ]
    if not (comparable and generated.reliable and reference.reliable):
        return None
    channel = max(comparable, key=_strength).channel
    if compare_movements(generated, reference, either_way) == "reversed":
        return 0.0
    made, wanted = _legs(generated, channel), _legs(reference, channel)
    along = [leg for leg in made if channel in either_way or any(leg.size * each.size > 0 for each in wanted)]
    return sum(abs(leg.size) for leg in along) / sum(abs(leg.size) for leg in wanted)


def without_orbit(made: Diagnosis) -> Diagnosis:
    """Keep of a pan and an opposite truck, in scene depths, only the shift of the picture that is left between them.

    Water or a crowd that flows across the frame is easily taken for such a pair.
    """
    pans, trucks = _on(made.moves, "pan"), _on(made.moves, "truck")
    if len(pans) != 1 or len(trucks) != 1:
        return made
    [pan], [truck] = pans, trucks
    if pan.size * truck.size > 0 or abs(pan.start - truck.start) > TOGETHER:
        return made
    shifts = {pan: abs(math.radians(pan.size)), truck: abs(truck.size)}
    larger = max(shifts, key=shifts.__getitem__)
    share = 1 - min(shifts.values()) / shifts[larger]
    left = replace(larger, size=share * larger.size, strength=share * larger.strength)
    others = tuple(move for move in made.moves if move not in shifts)
    return replace(made, moves=(*others, left) if left.strength >= LEAST_STRENGTH else others)


def undirected_channels(movement: str) -> set[str]:
    """Give the channels on which the prompt for an annotated movement asks for a move, but names no direction."""
    labels = [label for _, label in movement_steps(movement) or ()]
    asked = {channel for label in labels for channel in _UNDIRECTED.get(label, ())}
    return asked - {_DIRECTED.get(label) for label in labels}


def _on(moves: Iterable[Move], channel: str) -> list[Move]:
    return [move for move in moves if move.channel == channel]


def _legs(diagnosis: Diagnosis, channel: str) -> list[Move]:
    return sorted(_on(diagnosis.moves + diagnosis.lesser, channel), key=lambda move: move.start)


def _major(legs: Sequence[Move]) -> list[Move]:
    longest = max(map(_strength, legs))
    return [leg for leg in legs if leg.strength >= longest / 2]


def _stands_for(lesser: Iterable[Move], move: Move) -> bool:
    """Whether a move was made, though too slightly to be named. Otherwise a naming threshold would decide verdicts."""
    return any(
        each.size * move.size > 0 and each.strength >= _LEAST_LESSER * move.strength
        for each in _on(lesser, move.channel)
    )


def _adds_a_main_move(made: Sequence[Move], reference: Diagnosis) -> bool:
    """A main move is the strongest, or a plain turn or zoom of half its strength. Travel's strength is less sure."""
    strongest = max(map(_strength, made), default=0)
    return any(
        move.strength >= (strongest if move.channel in _TRAVELS else min(strongest, max(1, strongest / 2)))
        and not (_on(reference.moves, move.channel) or _stands_for(reference.lesser, move))
        for move in made
    )


def _way(made: Sequence[Move], wanted: Sequence[Move], either_way: bool) -> MovementVerdict:
    """Compare one channel's legs: each side must hold the other's major ones, in their order and roughly their size."""

    def holds(legs: Sequence[Move], others: Sequence[Move], sign: int) -> bool:
        rest, scale = iter(legs), max(map(_strength, legs)) / max(map(_strength, others))
        return all(
            any(sign * leg.size * other.size > 0 and leg.strength >= scale * other.strength / 2 for leg in rest)
            for other in _major(others)
        )

    along, against = (holds(made, wanted, sign) and holds(wanted, made, sign) for sign in (1, -1))
    return "matched" if along or (against and either_way) else "reversed" if against else "other"


def _swaps_order(legs: Iterable[tuple[Sequence[Move], Sequence[Move]]]) -> bool:
    starts = [(_major(made)[0].start, _major(wanted)[0].start) for made, wanted in legs]
    return any(
        first[0] - second[0] > TOGETHER and second[1] - first[1] > TOGETHER for first, second in permutations(starts, 2)
    )
