"""The lexicon's ruling on a description's camera moves."""

from collections.abc import Sequence
from dataclasses import replace

from ..camera.diagnosis import LABELS as MOVE_LABELS
from ..lexicon.moves import SOME_MOVE, STATIC, Move, moves_in_order
from ..lexicon.sentences import Sentence, split_sentences
from ..taxonomy import LABELS, MOVEMENT, movement_steps

_FIXED = MOVE_LABELS[STATIC]
# A move that the taxonomy lacks cannot be correct, but can be wrong.
_LABELS = MOVE_LABELS | {"crane": "Crane Shot", "truck": "Trucking", "roll": "Rolling"}
_LABELS |= dict.fromkeys(("arc", "arc_cw", "arc_ccw"), "Orbit")


def labelled_moves(sentences: Sequence[Sentence]) -> list[Move]:
    """List a description's moves in their order, under the taxonomy's labels."""
    return [
        move._replace(mention=replace(move.mention, label=_LABELS.get(move.name, move.name.title())))
        for move in moves_in_order(sentences)
    ]


def steps_of(truth: str) -> list[tuple[str, str]]:
    """Split a true movement into (joiner, label) pairs. One that the taxonomy lacks is read like a description."""
    return movement_steps(truth) or [
        ((move.link or "with") if index else "", move.name)
        for index, move in enumerate(labelled_moves(split_sentences(f"Movement: {truth}")))
    ]


def ruling(moves: Sequence[Move], steps: Sequence[tuple[str, str]]) -> int:
    """Rule 1 if the moves hold the true movement, 0 if they say too little to tell, and otherwise -1."""
    named = {move.name for move in moves}
    if [label for _, label in steps] == [_FIXED]:
        return 0 if not named else 1 if named == {_FIXED} else -1
    if _holds(moves, steps):
        return 1
    # "The camera pans" neither names a pan to the left nor contradicts it, even "from a fixed position".
    undirected = {SOME_MOVE.title(), *(label.split()[0] for _, label in steps)} - set(LABELS[MOVEMENT])
    return 0 if (named - {_FIXED} or named) <= undirected else -1


def _holds(moves: Sequence[Move], steps: Sequence[tuple[str, str]]) -> bool:
    stages, stage = [], 0  # moves share a stage unless the text puts one after the other
    for move in moves:
        stage += move.link == "then"
        stages.append(stage)
    reached = {index for index, move in enumerate(moves) if move.name == steps[0][1]}
    for joiner, label in steps[1:]:
        if not reached:
            return False
        candidates = [index for index, move in enumerate(moves) if move.name == label]
        if joiner == "with":
            shared = {stages[index] for index in reached}
            reached = {index for index in candidates if stages[index] in shared}
        else:
            first = min(reached)
            reached = {
                index
                for index in candidates
                if index > first and (joiner != "then" or stages[index] > stages[first] or moves[index].link != "with")
            }
    return bool(reached)
