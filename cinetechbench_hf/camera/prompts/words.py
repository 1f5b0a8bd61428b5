"""Split a prompt into tokens, and give each the role that wordings.toml lists for it."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import resources
from itertools import product
from typing import Any, NamedTuple

# A word (camelCase is two), a number, or any other character but those that join words. Chinese goes by character.
_WORD = re.compile(r"[A-Z]?[a-zß-ÿ]+|[A-Z]+(?![a-z])|\d+(?:\.\d+)?|\n\s*\n|\n(?=\s*[^\sa-z])| - |[^\s\-‐‑_'’*#]")
_MARKS = {
    "comma": ",，、—–/|()（）",
    "stop": ".!?;。！？；…\n",
    "colon": ":：=",
    "quote": '"“”「」',
    "open": "[【{",
    "close": "]】}",
}
_MARK_ROLES = {mark: role for role, marks in _MARKS.items() for mark in marks} | {" - ": "comma"}
_NOT_ADVERBS = {"family", "butterfly", "dragonfly", "firefly", "belly", "jelly", "lily", "assembly", "italy", "emily"}
_RANKS = ("sure", "trade", "thing", "everyday", "pose", "implied")


class Token(NamedTuple):
    role: str  # "verb", "way", "far_way", "path", "speed", a list under [words], a kind of mark, or "unknown"
    value: str = ""  # which verb, direction, speed or manner
    rank: str = ""  # a verb's
    start: int = 0  # in the prompt
    end: int = 0
    text: str = ""  # in lower case
    is_hyphenated: bool = False  # to the next word, as in "push-in"

    @property
    def is_chinese(self) -> bool:
        return not self.text.isascii()

    @property
    def is_jargon(self) -> bool:
        return self.rank in ("sure", "trade", "thing")

    @property
    def is_inflected(self) -> bool:
        """Whether a verb needs a subject. Chinese does not show it, so its everyday verbs always do."""
        if self.is_chinese:
            return self.rank == "everyday"
        return self.text.endswith(("s", "ing", "ed"))


@cache
def _wordings() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("wordings.toml").read_text(encoding="utf-8"))


def moves_of(verb: str) -> Mapping[str, str]:
    """Give a verb's move for each direction. Two moves that are made together have a space between them."""
    moves: Mapping[str, str] = _wordings()["verbs"][verb]["moves"]
    return moves


def tokens_of(text: str) -> list[Token]:
    phrases, openings = _phrases()
    found = list(_WORD.finditer(text))
    characters = _wordings()["characters"]
    simplified = str.maketrans(characters["traditional"], characters["simplified"])
    words = tuple(each[0].lower().translate(simplified) for each in found)
    tokens, place = [], 0
    while place < len(words):
        token, end = _unlisted(words[place]), place + 1
        for last in range(place + 1, len(words) + 1):
            if words[place:last] in phrases:
                token, end = phrases[words[place:last]], last
            if words[place:last] not in openings:
                break
        if words[place] == "which" and "camera" in words[max(0, place - 2) : place]:  # "facing the camera, which pans"
            token = Token("camera")
        start, stop = found[place].start(), found[end - 1].end()
        is_hyphenated = text.startswith(("-", "_"), stop)
        tokens.append(token._replace(start=start, end=stop, text=text[start:stop].lower(), is_hyphenated=is_hyphenated))
        place = end
    return tokens


def _unlisted(word: str) -> Token:
    if role := _MARK_ROLES.get(word) or _MARK_ROLES.get(word[0]):
        return Token(role)
    is_adverb = word.endswith("ly") and word not in _NOT_ADVERBS
    return Token("filler" if is_adverb or word[0].isdigit() else "unknown")


@cache
def _phrases() -> tuple[dict[tuple[str, ...], Token], set[tuple[str, ...]]]:
    """Give every listed phrase with its token, and every run of words that a longer phrase begins with."""
    wordings = _wordings()
    lists = [(Token(role), entries) for role, entries in wordings["words"].items()]
    for role in ("way", "far_way", "path", "speed", "filler"):
        lists += [(Token(role, value), entries) for value, entries in wordings[f"{role}s"].items()]
    for verb, ranks in wordings["verbs"].items():
        lists += [(Token("verb", verb, rank), ranks[rank]) for rank in _RANKS if rank in ranks]
    phrases = {
        phrase: Token("unknown") if token.role == "idiom" else token
        for token, entries in lists
        for entry in entries.split(",")
        for phrase in _spelt_out(entry.replace("{comma}", ","))
    }
    return phrases, {phrase[:length] for phrase in phrases for length in range(1, len(phrase))}


def _spelt_out(entry: str) -> Iterator[tuple[str, ...]]:
    choices = []
    for piece in entry.split():
        forms = [form for word in piece.strip("[]").split("/") for form in _forms(word)]
        choices.append([*forms, ""] if piece.startswith("[") else forms)
    for words in product(*choices):
        yield tuple(_WORD.findall(" ".join(words)))


def _forms(word: str) -> list[str]:
    """Give the forms of a word that ends in +. Some are not English, which does no harm."""
    stem = word.removesuffix("+")
    if stem in (word, ""):
        return [word]
    roots = {stem, stem.removesuffix("e"), stem + stem[-1], re.sub("y$", "i", stem)}
    plural = re.sub("y$", "i", stem) + "es" if stem.endswith(("s", "sh", "ch", "o", "ly", "ny", "ry")) else f"{stem}s"
    return [stem, plural, *(root + ending for root in roots for ending in ("ed", "ing"))]
