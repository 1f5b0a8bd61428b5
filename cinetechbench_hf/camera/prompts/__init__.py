"""The camera moves that a prompt asks for, in English or Chinese.

words.py gives each word a role from wordings.toml, and phrases.py joins verbs to their directions. context.py follows
subjects, denials and order, mentions.py picks the phrases that speak of the camera, and this module lists their moves.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from ...errors import InputError, shorten
from ..diagnosis import ARCS, DIRECTIONS, SHAKE, STATIC, TRACKING
from .mentions import Mention, mentions_in
from .words import moves_of

WAYS = {**DIRECTIONS, "arc": tuple(ARCS)}  # the moves that each word with no direction stands for
ALIKE = {"pan": "truck", "tilt": "crane", "zoom": "dolly"}  # each pair moves the picture in the same way
_UNITS = {"zoom": "times", **dict.fromkeys(("pan", "tilt", "roll", "arc"), "degrees")}
_SUDDEN = ("whip", "swish", "crash", "snap", "甩")  # as in "whip pan"
_RIG = re.compile("gimbal|steadicam", re.I)


class UnreadablePromptError(InputError):
    """A prompt has camera words that cannot be placed, so its other moves would be only part of what it asks for."""


@dataclass(frozen=True)
class AskedMove:
    move: str  # its name in the vocabulary
    speed: str | None = None  # "slow" or "fast"
    words: str = ""  # that it was read from
    later: bool = False  # it starts after the move before it, and not with it
    extreme: bool = False  # of its speed: "very slowly", "a whip pan"
    size: float | None = None  # in degrees, or for a zoom as a ratio
    extent: str | None = None  # "small" or "large"
    steady: bool = False  # the prompt asks for a smooth camera

    @property
    def kind(self) -> str:
        return kind_of(self.move)

    def to_dict(self) -> dict[str, Any]:
        return {"move": self.move, "speed": self.speed, "words": self.words}


def kind_of(move: str) -> str:
    """Give a move without its direction: "pan" for "pan_left"."""
    return move.partition("_")[0]


def read_moves(text: str) -> list[dict[str, Any]]:
    """Read the camera moves that a prompt asks for, in English or Chinese.

    Gives `{"move", "speed", "words"}` for each, in order, and [] if the prompt asks for none. Raises InputError if
    the prompt has camera words that cannot be placed.
    """
    if not isinstance(text, str):
        raise InputError(f"A prompt must be text, not {type(text).__name__}.")
    return [move.to_dict() for move in asked_moves(text)]


def asked_moves(text: str) -> list[AskedMove]:
    mentions = mentions_in(text)
    asked = [mention for mention in mentions if not mention.denied]
    moves: list[AskedMove] = []
    for mention in _said_outright(asked, mentions):
        _add(moves, mention)
    if unplaced := [mention.words for mention in asked if _is_unplaced(mention, moves)]:
        raise UnreadablePromptError(f"Cannot tell which camera move is meant by '{shorten(unplaced[0])}'.")
    if all(move.move == SHAKE for move in moves):
        moves[:0] = [AskedMove(STATIC, None, each.words) for each in mentions if _implies_rest(each)][:1]
    is_steady = not any(move.move == SHAKE for move in moves) and (_RIG.search(text) or any(map(_is_steady, mentions)))
    return [replace(move, steady=True) if is_steady and move.move != STATIC else move for move in moves]


def _is_steady(mention: Mention) -> bool:
    if mention.denied:
        return mention.phrase.verb.value == SHAKE
    return any(token.value == "steady" for token in mention.phrase.manner)


def _as_asked(name: str, mention: Mention) -> AskedMove:
    """Give a move with how it is made."""
    if name in (STATIC, SHAKE):
        return AskedMove(name, None, mention.words)
    phrase, pairs = mention.phrase, list(pairwise(mention.phrase.manner))
    unit, is_sudden = _UNITS.get(kind_of(name)), phrase.verb.text.startswith(_SUDDEN)
    sizes = (float(one.text) for one, other in pairs if other.value == unit and one.text[0].isdecimal())
    return AskedMove(
        name,
        phrase.speed or ("fast" if is_sudden else None),
        mention.words,
        extreme=is_sudden or any(one.value == "very" and other.role == "speed" for one, other in pairs),
        size=next(sizes, None),
        extent=next((token.value for token in phrase.manner if token.value in ("small", "large")), None),
    )


def _said_outright(asked: Sequence[Mention], mentions: Sequence[Mention]) -> Iterator[Mention]:
    """Leave out doubts, hints and restatements. Any word on shake, even a denial, overrules "handheld"."""
    speaks_of_shake = any(mention.phrase.verb.value == SHAKE for mention in mentions)
    said: set[str] = set()
    for mention in asked:
        verb = mention.phrase.verb
        is_overruled = verb.rank == "implied" or (verb.value == "handheld" and speaks_of_shake)
        if not (mention.doubtful or is_overruled or _restates(mention, said)):
            said |= {name for name, _ in mention.phrase.moves() or ()} - {STATIC, SHAKE}
            yield mention


def _restates(mention: Mention, said: set[str]) -> bool:
    """Catch "zooms in, drawing closer" and "pans left to follow her", which ask for no travel."""
    phrase, names = mention.phrase, [name for name, _ in mention.phrase.moves() or ()]
    if not (mention.elaborates and said and len(names) == 1) or phrase.noun:
        return False
    if names == [TRACKING]:
        return {*map(kind_of, said)} <= {"pan", "tilt"} and not phrase.verb.text.endswith("s")
    is_prose = phrase.verb.is_inflected and not phrase.verb.is_chinese
    is_loose = phrase.verb.value in ("push", "pull") or not phrase.verb.is_jargon
    alike = {names[0].replace(travel, kind) for kind, travel in ALIKE.items()}
    return is_prose and is_loose and bool(alike & said - {names[0]})


def _add(moves: list[AskedMove], mention: Mention) -> None:
    """Add a mention's moves, unless they only repeat earlier ones, or give them their direction."""
    for number, (name, later) in enumerate(mention.phrase.moves() or ()):
        link = mention.link if number == 0 else "then" if later else "and"
        move = replace(_as_asked(name, mention), later=link == "then" and bool(moves))
        place = max((place for place, each in enumerate(moves) if each.kind == move.kind), default=None)
        if place is not None:
            same = moves[place]
            returns_to_rest = name == STATIC and move.later and place < len(moves) - 1
            if name in (same.move, move.kind) and not returns_to_rest:
                moves[place] = replace(same, speed=same.speed or move.speed, size=same.size or move.size)
                continue
            if same.move == move.kind and name != STATIC:
                moves[place] = replace(
                    move, speed=move.speed or same.speed, size=move.size or same.size, later=same.later
                )
                continue
            is_under_way = not any(each.later for each in [*moves[place + 1 :], move])
            if is_under_way and link == "while":
                raise UnreadablePromptError(f"'{same.words}' and '{move.words}' are opposite movements at once.")
            move = replace(move, later=move.later or is_under_way)
        if link == "earlier" and moves:
            moves[-1:] = [replace(move, later=moves[-1].later), replace(moves[-1], later=True)]
        else:
            moves.append(move)


def _is_unplaced(mention: Mention, moves: Sequence[AskedMove]) -> bool:
    """Whether a mention asks for a move that was not read. "It moves smoothly" beside a pan asks for nothing more."""
    phrase, verb = mention.phrase, mention.phrase.verb.value
    if mention.doubtful:
        read = {move.move for move in moves}
        return not any(name in read for name, _ in phrase.moves() or ())
    if phrase.moves() is not None:
        return False
    if any(way != "either" for way, _ in phrase.ways):
        return mention.names_camera or phrase.verb.rank != "everyday"
    if verb == "motion" or not (mention.names_camera or phrase.noun):
        return False
    if verb == "travel" and mention.link != "then":
        goes_somewhere = phrase.path or phrase.ways
        if not goes_somewhere or (mention.elaborates and any(move.move not in (STATIC, SHAKE) for move in moves)):
            return False
    alike = {*map(kind_of, moves_of(verb).values()), "arc", TRACKING}
    return mention.link == "then" or not any(move.kind in alike for move in moves)


def _implies_rest(mention: Mention) -> bool:
    """Accept "no camera movement" and "on a tripod", which mean a static shot only if no move is asked for."""
    verb = mention.phrase.verb
    if mention.denied:
        return verb.value in ("travel", "motion") and not mention.phrase.ways and mention.names_camera
    return verb.rank == "implied"
