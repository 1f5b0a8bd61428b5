"""Where a sentence names an option in the option's own words, however they are spaced and inflected."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from .statements import plain

# Scripts that are written without spaces, or with particles attached, are compared character by character.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"[^\W\d_{UNSPACED}]+(?:'[a-z]+)?|(?:(?<!\w)-)?\d+(?:[./]\d+)*|[{UNSPACED}&+^%,;:.()?]")
_IGNORED = frozenset(["a", "an", "the", "its", "his", "her", "their"])
_COMPOUND = re.compile(r"(close|back|side|top|under|fish|counter|anti|ultra)(ups?|light\w*|lit|eye|clockwise|wide)")
_SAME_TERM = {
    "&": "and",
    "anti": "counter",
    "lit": "light",
    "static": "fix",
    "stationary": "fix",
    "length": "len",
    "extremely": "extrem",
    "softly": "soft",
    "framing": "framing",  # a frame is something else
    **dict.fromkeys(["symmetric", "symmetry", "symmetrically"], "symmetrical"),
    **dict.fromkeys(["center", "centre", "centered", "centred", "centrally"], "central"),
    **{word: str(number) for number, word in enumerate(["two", "three", "four", "five", "six"], start=2)},
}
_INFLECTION = re.compile(r"(?<=\w\w)wards?$|(?<=\w{3})(?:(?<=([nptgm]))\1)?(?:ing|ed)$|(?<=\w{3})(?:e|es|(?<!s)s)$")
_KINDS = frozenset(["shot", "light", "len", "view", "composition", "angl"])  # may be left off an option's end
_DISTINCTIVE = frozenset(["telephoto", "macro", "profil", "dutch"])
_NEVER_SKIPPED = frozenset(["or", "and", "not", "no", "nor", "but", "than", "is", "are", "then", *",;:.()?"])
_CAPITAL_ARTICLE = re.compile(r"\bA (?!is\b|and\b|or\b)(?=\w)")
_GLOSS = re.compile(r" ?[:(]| - ")
LETTER_AS_TEXT = re.compile(r"\(?([A-Za-z])\)?")

NOT_OFFERED: frozenset[str | None] = frozenset([None])


class Mention(NamedTuple):
    """A span of a sentence that names one option, or a list of them such as "A, B or C"."""

    start: int
    end: int
    choices: frozenset[str | None]  # None stands for a letter or a technique that is not on offer
    lettered: bool = False
    worded: bool = False
    faint: bool = False  # perhaps no option at all, like "long", so it counts only where it is given as the answer
    bare: bool = False  # a letter without brackets, "option" or its text, which may be a variable or a name


class _Name(NamedTuple):
    letter: str
    terms: tuple[str, ...]
    is_whole: bool
    faint: bool


class WordFinder:
    def __init__(self, options: Mapping[str, str]) -> None:
        names = [name for letter, text in options.items() for name in _names(letter, plain(text))]
        names += _without_shared_ending([name for name in names if name.is_whole])
        self._vocabulary = {term for name in names for term in name.terms}
        self._by_first_term: dict[str, list[_Name]] = {}
        for name in names:
            self._by_first_term.setdefault(name.terms[0], []).append(name)

    def find(self, sentence: str) -> Iterator[Mention]:
        """Yield the longest name that starts at each word, so that "medium close-up" is not also "medium"."""
        if self._by_first_term.keys().isdisjoint(_terms_of(sentence)):
            return
        spans = [(term, token.span()) for token in _TOKEN.finditer(sentence) for term in _terms(token[0])]
        terms = [term for term, _ in spans]
        for first, term in enumerate(terms):
            fits = [
                ((last, name.is_whole, len(name.terms)), name)
                for name in self._by_first_term.get(term, ())
                if (last := self._last_term(name.terms, terms, first)) is not None
            ]
            if fits:
                best, name = max(fits)
                letters = frozenset(other.letter for fit, other in fits if fit == best)
                yield Mention(spans[first][1][0], spans[best[0]][1][1], letters, worded=True, faint=name.faint)

    def _last_term(self, name: Sequence[str], terms: Sequence[str], first: int) -> int | None:
        """Follow a name through the sentence. A long one may take in two stray words: "putting it (back) on top"."""
        spare = 2 if len(name) > 3 and name[0].isascii() else 0
        at = first
        for wanted in name[1:]:
            if wanted in ("it", "them") and terms[at + 1 : at + 2] != [wanted] and spare:  # "putting (the bun) on top"
                continue
            at += 1
            if wanted in ",;:.()?" and terms[at : at + 1] != [wanted]:  # an option's commas may be "and", or nothing
                at -= terms[at : at + 1] not in (["and"], ["with"])
                continue
            while at < len(terms) and terms[at] != wanted:
                if not spare or terms[at] in _NEVER_SKIPPED or terms[at] in self._vocabulary:
                    return None
                at, spare = at + 1, spare - 1
            if at >= len(terms):
                return None
        return min(at, len(terms) - 1)


def _names(letter: str, option: str) -> Iterator[_Name]:
    """Yield an option's whole text, and the shorter names by which people call it."""
    option = _CAPITAL_ARTICLE.sub("", option)
    whole = _terms_of(option.rstrip(". "))
    if not whole or LETTER_AS_TEXT.fullmatch(option):
        return
    yield _Name(letter, whole, True, faint=len(whole) == 1 and len(option) == 1 and not option.isdigit())
    unglossed = _terms_of(_GLOSS.split(option)[0])  # "Close-Up (CU)", "Close-Up: the face"
    if unglossed and unglossed != whole:
        yield _Name(letter, unglossed, False, faint=False)
    if len(parts := option.split(", ")) == 2 and "then" not in whole:  # "Hard light, Top light" has no order
        yield _Name(letter, _terms_of(f"{parts[1]}, {parts[0]}"), False, faint=False)
    if len(alternatives := re.split(r"(?<=[a-z]{3}) ?/ ?", option)) == 2:  # "Ultra Wide / Fisheye"
        yield from (_Name(letter, terms, False, faint=False) for terms in map(_terms_of, alternatives) if terms)
    if len(unglossed) > 1 and unglossed[-1] in _KINDS:
        short = unglossed[:-1]
        yield _Name(letter, short, False, faint=len(short) == 1 and short[0] not in _DISTINCTIVE)
    elif len(unglossed) > 1 and option.split()[0].endswith("ing"):  # "playing basketball"
        yield _Name(letter, unglossed[1:], False, faint=True)


def _without_shared_ending(names: Sequence[_Name]) -> list[_Name]:
    """Give "the second" for "the second image", as in "the second and third images"."""
    endings = Counter(name.terms[-1] for name in names)
    return [
        _Name(name.letter, name.terms[:-1], False, faint=True)
        for name in names
        if len(name.terms) == 2 and endings[name.terms[-1]] > 1 and name.terms[-1] not in _KINDS
    ]


def _terms_of(text: str) -> tuple[str, ...]:
    return tuple([term for token in _TOKEN.findall(text) for term in _terms(token)])


@lru_cache(maxsize=1 << 16)
def _terms(token: str) -> tuple[str, ...]:
    if token == "A":  # as in "Point A"
        return (token,)
    word = token.lower().removesuffix("'s")
    words = compound.groups() if (compound := _COMPOUND.fullmatch(word)) else (word,)
    return tuple(_SAME_TERM.get(word) or _INFLECTION.sub("", word) for word in words if word not in _IGNORED)
