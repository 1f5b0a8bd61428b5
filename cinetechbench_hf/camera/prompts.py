"""The camera moves that a prompt asks for, in English or Chinese.

The lexicon finds the moves, as it does in a description. A prompt also has a layout of its own, may ask for shake or
say how a move is made, and is refused if some of its camera words cannot be placed. See `lexicon/terms/prompts.txt`.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ..errors import InputError, shorten
from ..lexicon.chinese import in_english
from ..lexicon.moves import SOME_MOVE, Move, as_travel, kind_of, mentioned_moves, moves_in_order, of_the_camera
from ..lexicon.negation import asserted
from ..lexicon.sentences import Sentence, data_lines, split_sentences
from ..lexicon.subject import speaks_of_camera
from ..lexicon.vocabulary import Vocabulary, longest, read_vocabulary, vocabulary_of
from ..taxonomy import MOVEMENT
from .diagnosis import ARCS, DIRECTIONS, SHAKE, STATIC, TRACKING

WAYS = {**DIRECTIONS, "arc": tuple(ARCS)}  # the moves that each word with no direction stands for

# What follows a key or a heading. A prompt need not be valid JSON, and often is not.
_VALUE = r"""["'* ]{0,4}[:=][*\s]*(?:\{(?:[^{}]|\{[^{}]*+\}){0,2000}|\[[^][]*+|"[^"]*+|'[^']*+|[^.:\n]*+)"""
_NOT_ASKED_FOR = re.compile(
    rf"(?:\b(?:negatives?(?:[ _]?prompts?)?|avoid|excluded?|forbidden|dialogue|line)){_VALUE}"
    r'|\b(?:say|said|shout|yell|whisper|ask|scream|read|repl)\w{0,4}[ ,:]{0,4}"[^"]*+',
    re.I,
)
# Hailuo's prompts give each move in square brackets.
_ABOUT_THE_CAMERA = re.compile(
    rf"""(?:camera|cinematography|pov)(?:[ _]?[a-z]+){{0,2}}+{_VALUE}|\[[^]["']{{1,80}}\]""", re.I
)
_MARKS = str.maketrans("[]/|+", "→,,,&")  # moves in square brackets go in turn
_ENDS_A_FIELD = re.compile(r"""[{}]|(?<=["']),""")


class UnreadablePromptError(InputError):
    """A prompt has camera words that cannot be placed, so its other moves would be only part of what it asks for."""


@dataclass(frozen=True)
class AskedMove:
    move: str  # its name in the vocabulary
    speed: str | None = None  # "slow" or "fast"
    words: str = ""  # that it was read from
    later: bool = False  # it starts after the move before it, and not with it
    extreme: bool = False  # of its speed: "very slowly", "a whip pan"
    size: float | None = None  # in degrees, or for a zoom as a ratio over 1
    extent: str | None = None  # "small" or "large"
    steady: bool = False

    @property
    def kind(self) -> str:
        return kind_of(self.move)

    def to_dict(self) -> dict[str, Any]:
        return {"move": self.move, "speed": self.speed, "words": self.words}


def read_moves(text: str) -> list[dict[str, Any]]:
    """Read the camera moves that a prompt asks for, in English or Chinese.

    Gives `{"move", "speed", "words"}` for each, in order, and [] if the prompt asks for none. Raises InputError if
    the prompt has camera words that cannot be placed.
    """
    if not isinstance(text, str):
        raise InputError(f"A prompt must be text, not {type(text).__name__}.")
    return [move.to_dict() for move in asked_moves(text)]


def asked_moves(text: str) -> list[AskedMove]:
    prompt = _Prompt(text)
    said = list(_said_outright(moves_in_order(prompt.sentences)))
    others = list(_other_terms(prompt.sentences))
    meant = [move for move, is_meant in others if is_meant]
    for move in meant:
        if move.name.startswith("unplaced") and not _is_explained(move, said):
            words = prompt.quote(move.sentence, move.mention.start, move.mention.end)
            raise UnreadablePromptError(f"Cannot tell which camera move is meant by '{shorten(words)}'.")

    speaks_of_shake = any(move.name == SHAKE for move, _ in others)
    shake = next((move for move in meant if move.name == (SHAKE if speaks_of_shake else "handheld")), None)
    steady = not shake and (speaks_of_shake or any(move.name == "steady" for move in meant))
    if shake:
        place = sum(_position(move) < _position(shake) for move in said)
        said.insert(place, shake._replace(mention=replace(shake.mention, label=SHAKE)))

    moves: list[AskedMove] = []
    for move in said:
        _add(moves, _as_asked(move, prompt, steady), is_at_once=move.link == "with")
    return moves


class _Prompt:
    """A prompt's sentences, without what characters say and what it lists as unwanted."""

    def __init__(self, text: str) -> None:
        self._text = text
        english, self._origins = in_english(text)
        asked = _NOT_ASKED_FOR.sub(lambda found: ".".ljust(len(found[0])), english)
        about_camera = {place for field in _ABOUT_THE_CAMERA.finditer(asked) for place in range(*field.span())}
        is_one_term = len(asked.split()) <= 2  # "truck" alone is no lorry
        self.sentences: list[Sentence] = []
        for sentence in split_sentences(_ENDS_A_FIELD.sub(".", asked).translate(_MARKS)):
            is_camera = is_one_term or any(token.start() in about_camera for token in sentence.tokens)
            self.sentences.append(replace(sentence, is_prompt=True, topics=frozenset([MOVEMENT] if is_camera else [])))

    def quote(self, sentence: Sentence, start: int, end: int) -> str:
        tokens = sentence.tokens[start:end]
        return self._text[self._origins[tokens[0].start()][0] : self._origins[tokens[-1].end() - 1][1]]


@cache
def prompt_terms() -> Vocabulary:
    return read_vocabulary("prompts.txt", data_lines("prompts.txt"), vocabulary_of(MOVEMENT).lists)


def _said_outright(moves: Sequence[Move]) -> Iterator[Move]:
    """Leave out what only hints at rest, and what only words another move again."""
    moves = [move for move in moves if move.name != SOME_MOVE]
    only_rests = all(move.name == STATIC for move in moves)
    for place, move in enumerate(moves):
        is_overruled = move.name == STATIC and move.mention.kind.is_paraphrase and not only_rests
        if not (is_overruled or _restates(move, moves[:place])):
            yield move


def _restates(move: Move, earlier: Sequence[Move]) -> bool:
    """Catch "It zooms out. As it pulls back, a lake appears", and the tracking in "a leftward tracking shot"."""
    if not earlier or move.link:
        return False
    if earlier[-1].sentence is move.sentence:
        return move.name == TRACKING and earlier[-1].mention.start < move.mention.start < earlier[-1].mention.end
    verb = move.sentence.words[move.mention.start]
    is_loose = move.mention.kind.is_paraphrase or verb in ("pushes", "pushing", "pulls", "pulling")
    return is_loose and any(move.name == as_travel(each.name) != each.name for each in earlier)


def _other_terms(sentences: Sequence[Sentence]) -> Iterator[tuple[Move, bool]]:
    """Give the terms of `prompts.txt` that are no part of a move's own words, each with whether it is asserted."""
    it_is_camera = False
    for sentence in dict.fromkeys(sentences):
        if found := of_the_camera(prompt_terms(), sentence, it_is_camera):
            moves = [each for each in mentioned_moves(sentence, it_is_camera) if each.label != SOME_MOVE]
            kept = [each for each in longest(found) if not any(move.start < each.end <= move.end for move in moves)]
            meant = asserted(sentence, kept)
            yield from ((Move(sentence, each, ""), each in meant) for each in kept)
        it_is_camera = speaks_of_camera(sentence, it_is_camera)


def _is_explained(doubt: Move, said: Sequence[Move]) -> bool:
    """After a dolly in, "and glides over the lake" asks for nothing more, but "then glides over the lake" does."""
    is_later = "then" in doubt.sentence.words[doubt.mention.context : doubt.mention.start]
    return not is_later and any(kind_of(move.name) in doubt.name.split() for move in said)


def _position(move: Move) -> int:
    return move.sentence.tokens[move.mention.start].start()


def _as_asked(move: Move, prompt: _Prompt, steady: bool) -> AskedMove:
    """Read how a move is made, from its own words and those next to them."""
    lists, words, mention = prompt_terms().lists, move.sentence.words, move.mention
    before = lists["HOW_BEFORE"].spans(words[: mention.start + 1])
    start = min((start for start, end in before if end >= mention.start), default=mention.start)
    end = max(lists["HOW_AFTER"].ends(words, mention.end), default=mention.end)
    plain = AskedMove(move.name, None, prompt.quote(move.sentence, start, end), later=move.link == "then")
    if move.name in (STATIC, SHAKE):
        return plain

    def says(name: str) -> bool:
        return bool(lists[name].spans(words[start:end]))

    unit = {"zoom": "TIMES", "pan": "DEGREES", "tilt": "DEGREES", "roll": "DEGREES", "arc": "DEGREES"}.get(plain.kind)
    sizes = [float(words[start + first]) for first, _ in lists[unit].spans(words[start:end])] if unit else []
    return replace(
        plain,
        speed="slow" if says("SLOW") else "fast" if says("FAST") or says("EXTREME") else None,
        extreme=says("EXTREME"),
        size=sizes[0] if sizes else None,
        extent="small" if says("SMALL") else "large" if says("LARGE") else None,
        steady=steady or says("SMOOTH"),
    )


def _add(moves: list[AskedMove], move: AskedMove, is_at_once: bool) -> None:
    """Add a move, unless it only repeats an earlier one, or gives that its direction."""
    place = max((place for place, each in enumerate(moves) if each.kind == move.kind), default=None)
    if place is None:
        moves.append(replace(move, later=move.later and bool(moves)))
        return
    same = moves[place]
    is_under_way = not any(each.later for each in [*moves[place + 1 :], move])
    if move.move == STATIC and move.later and place < len(moves) - 1:  # it comes to rest again
        moves.append(move)
    elif move.move in (same.move, move.kind):
        moves[place] = replace(same, speed=same.speed or move.speed, size=same.size or move.size)
    elif same.move == move.kind:
        moves[place] = replace(move, speed=move.speed or same.speed, size=move.size or same.size, later=same.later)
    elif is_under_way and is_at_once:
        raise UnreadablePromptError(f"'{same.words}' and '{move.words}' are opposite movements at once.")
    else:
        moves.append(replace(move, later=move.later or is_under_way))
