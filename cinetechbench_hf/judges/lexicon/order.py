"""The order of a description's camera moves, and the ruling on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...taxonomy import LABELS, MOVEMENT, movement_steps
from .moves import FIXED, SOME_MOVE, moves_by_sentence
from .sentences import Sentence, split_sentences
from .vocabulary import GRAMMAR, Mention


@dataclass(frozen=True)
class Move:
    sentence: Sentence
    mention: Mention
    link: str  # to the move before it in time: "then", "with", or "" where the text does not say

    @property
    def label(self) -> str:
        return self.mention.label


def moves_in_order(sentences: Sequence[Sentence]) -> list[Move]:
    """List the camera's moves in the order in which they happen. A move that is only mentioned again is left out."""
    moves: list[Move] = []
    seen_labels = set()
    for sentence, mentions in moves_by_sentence(sentences):
        for move, comes_earlier in _linked(sentence, mentions):
            if move.label in seen_labels and (move.link != "then" or moves[-1].label == move.label):
                continue
            seen_labels.add(move.label)
            if comes_earlier and moves:
                last = moves.pop()
                moves += [Move(sentence, move.mention, last.link), Move(last.sentence, last.mention, "then")]
            else:
                moves.append(move)
    return moves


def _linked(sentence: Sentence, mentions: Sequence[Mention]) -> Iterator[tuple[Move, bool]]:
    """Give each move its link, and say whether it happens before the one mentioned last."""
    for index, mention in enumerate(mentions):
        between = sentence.words[mentions[index - 1].end if index else 0 : mention.start]
        opening = (".", *sentence.words[: mentions[index - 1].start]) if index else ()  # leads to the last move
        comes_earlier = (
            _has("LOOKS_BACK", between)
            or (index > 0 and _closes("AFTER", between) and not _closes("AND_AFTER", between))
            or _closes("OPENS_WITH_BEFORE", opening)
            or (_closes("BEGINS_WITH", between) and _has("LATER", opening))
        )
        if comes_earlier or _has("LATER", between) or _closes("AFTER", opening) or between[:1] == ("after",):
            link = "then"
        elif (
            _has("AT_ONCE", (*between, *sentence.words[mention.end : mention.end + 1]))
            or (index > 0 and _closes("WHILE", between))
            or _closes("OPENS_WITH_WHILE", opening)
        ):
            link = "with"
        else:
            link = ""
        yield Move(sentence, mention, link), comes_earlier


def _has(name: str, words: Sequence[str]) -> bool:
    return bool(GRAMMAR[name].spans(words))


def _closes(name: str, words: Sequence[str]) -> bool:
    return GRAMMAR[name].comes_before(words, len(words))


def steps_of(truth: str) -> list[tuple[str, str]]:
    """Split a true movement into (joiner, label) pairs. One that the taxonomy lacks is read like a description."""
    return movement_steps(truth) or [
        ((move.link or "with") if index else "", move.label)
        for index, move in enumerate(moves_in_order(split_sentences(f"Movement: {truth}")))
    ]


def ruling(moves: Sequence[Move], steps: Sequence[tuple[str, str]]) -> int:
    """Rule 1 if the moves hold the true movement, 0 if they say too little to tell, and otherwise -1."""
    if [label for _, label in steps] == [FIXED]:
        return 0 if not moves else 1 if all(move.label == FIXED for move in moves) else -1
    if _holds(moves, steps):
        return 1
    # "The camera pans" neither names a pan to the left nor contradicts it, even "from a fixed position".
    moves = [move for move in moves if move.label != FIXED] or moves
    kinds = {SOME_MOVE, *(label.split()[0] for _, label in steps)}
    vague = all(move.label not in LABELS[MOVEMENT] and kinds.issuperset(move.label.title().split()) for move in moves)
    return 0 if vague else -1


def _holds(moves: Sequence[Move], steps: Sequence[tuple[str, str]]) -> bool:
    stages, stage = [], 0  # moves share a stage unless the text puts one after the other
    for move in moves:
        stage += move.link == "then"
        stages.append(stage)
    reached = {index for index, move in enumerate(moves) if move.label == steps[0][1]}
    for joiner, label in steps[1:]:
        if not reached:
            return False
        candidates = [index for index, move in enumerate(moves) if move.label == label]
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
