"""Match wordings, such as `(the camera) look+ [straight] down/downward`, against a sentence's words.

`terms/README.md` gives the notation. Places count words, and each end is exclusive.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache

from .sentences import plain_words

Words = Sequence[str]

_WORDING = re.compile(r"(?:\((?P<before>[^()]+)\))?(?P<own>[^()]+)(?:\((?P<after>[^()]+)\))?")
_PIECE = re.compile(r"\[[^][]+\]|[^][\s]+")
_LONGEST_LEAD = 20  # words that a search backwards covers
_LONGEST_GAP = 5
# `*` and `...` never stand for these, nor for a mark, so a wording stays inside its clause.
_CONNECTIVES = frozenset(
    ["not", "no", "never", "without", "than", "but", "while", "as", "who", "then", "before", "and", "or"]
)
_ADVERBS = {"very", "quite", "somewhat", "almost", "more", "most", "just", "also", "perhaps", "too", "pretty", "ish"}
_NOT_ADVERBS = {"fly", "dolly", "family", "belly", "apply", "imply", "rely", "supply", "assembly", "butterfly"}


class Step:
    """One part of a wording. `first` and `last` let most searches stop before they start."""

    first: frozenset[str] | None = None  # the words that a match can start with; None if they cannot be listed
    last: frozenset[str] | None = None

    def ends(self, words: Words, start: int) -> set[int]:
        """Give every place where a match from `start` can end."""
        raise NotImplementedError

    def comes_after(self, words: Words, place: int) -> bool:
        """Tell whether a match starts at a place, or after the adverbs there."""
        return any(self.ends(words, start) for start in _over_adverbs(words, place))

    def comes_before(self, words: Words, place: int) -> bool:
        """Tell whether a match ends at a place, or before the adverbs there."""
        return self.start_before(words, place) is not None

    def start_before(self, words: Words, place: int) -> int | None:
        words, place = (".", *words), place + 1  # so that STOP also stands for the start of the sentence
        ends = [place]
        while is_adverb(words[ends[-1] - 1]):
            ends.append(ends[-1] - 1)
        if self.last is not None and self.last.isdisjoint(words[ends[-1] - 1 : place]):
            return None
        for start in reversed(range(max(0, place - _LONGEST_LEAD), place)):
            if (self.first is None or words[start] in self.first) and not self.ends(words, start).isdisjoint(ends):
                return max(0, start - 1)
        return None

    def spans(self, words: Words) -> list[tuple[int, int]]:
        """List the start and end of every match."""
        starts = [place for place, word in enumerate(words) if self.first is None or word in self.first]
        return [(start, end) for start in starts for end in self.ends(words, start)]


class Choice(Step):
    """One of some words, endings of words and longer wordings: `soft/*ing/top-down/LIGHT`, or a whole list."""

    def __init__(self, words: Iterable[str], endings: Iterable[str] = (), longer: Iterable[Step] = ()) -> None:
        self.words, self.endings, self.longer = frozenset(words), tuple(endings), tuple(longer)
        if not self.endings:
            self.first = _union([self.words, *(each.first for each in self.longer)])
            self.last = _union([self.words, *(each.last for each in self.longer)])

    def ends(self, words: Words, start: int) -> set[int]:
        if start >= len(words) or (self.first is not None and words[start] not in self.first):
            return set()
        word = words[start]
        found = {start + 1} if word in self.words or (word.endswith(self.endings) and _is_plain(word)) else set()
        for each in self.longer:
            if each.first is None or word in each.first:
                found |= each.ends(words, start)
        return found


class Optional(Step):
    """`[words]`, which may be left out or repeated."""

    def __init__(self, inner: Step) -> None:
        self.inner, self.first, self.last = inner, inner.first, inner.last

    def ends(self, words: Words, start: int) -> set[int]:
        found, latest = {start}, self.inner.ends(words, start)
        while latest:
            found |= latest
            latest = _next_ends(self.inner, words, latest) - found
        return found


class Gap(Step):
    """`...`, a few words of the same clause."""

    def ends(self, words: Words, start: int) -> set[int]:
        end = start
        while end < min(len(words), start + _LONGEST_GAP) and _is_plain(words[end]):
            end += 1
        return set(range(start, end + 1))


class Wording(Step):
    """Steps in a row, with the context in round brackets that must come before and after them."""

    def __init__(self, steps: Sequence[Step], before: "Wording | None" = None, after: "Wording | None" = None) -> None:
        self.steps, self.before, self.after = steps, before, after
        required = [place for place, step in enumerate(steps) if not isinstance(step, Optional)]
        if required:
            self.first = _union([step.first for step in steps[: required[0] + 1]])
            self.last = _union([step.last for step in steps[required[-1] :]])
        # A sentence holds a match only if it has a word from each of these.
        self.needs: list[frozenset[str]] = [
            *filter(None, (each for place in required for each in {steps[place].first, steps[place].last})),
            *(need for context in (before, after) if context for need in context.needs),
        ]

    def ends(self, words: Words, start: int) -> set[int]:
        ends = self.steps[0].ends(words, start)
        for step in self.steps[1:]:
            if not ends:
                break
            ends = _next_ends(step, words, ends)
        if not ends or (self.before and not self.before.comes_before(words, start)):
            return set()
        return {end for end in ends if self.after.comes_after(words, end)} if self.after else ends


@lru_cache(maxsize=20_000)
def is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and word not in _NOT_ADVERBS)


def _is_plain(word: str) -> bool:
    return word[0].isalnum() and word not in _CONNECTIVES


def _over_adverbs(words: Words, place: int) -> range:
    """Give a place, and each later one with only adverbs in between. They may stand anywhere inside a wording."""
    last = place
    while last < len(words) and is_adverb(words[last]):
        last += 1
    return range(place, last + 1)


def _next_ends(step: Step, words: Words, places: Iterable[int]) -> set[int]:
    starts = {start for place in places for start in _over_adverbs(words, place)}
    return {end for start in starts for end in step.ends(words, start)}


def _union(sets: Sequence[frozenset[str] | None]) -> frozenset[str] | None:
    if None in sets:
        return None
    return sets[0] if len(sets) == 1 else frozenset[str]().union(*filter(None, sets))


def parse(wording: str, lists: Mapping[str, Choice]) -> Wording:
    """Read a wording, or raise a ValueError that says what is wrong with it."""
    parts = _WORDING.fullmatch(wording.strip())
    if parts is None or not parts["own"].strip():
        raise ValueError(f"in '{wording}', round brackets must be a pair at the start or the end")
    if _PIECE.sub("", parts["own"]).strip():
        raise ValueError(f"in '{wording}', square brackets must be pairs, and not inside one another")
    before, after = (parse(context, lists) if context else None for context in parts.group("before", "after"))
    return Wording([_step(piece, lists) for piece in _PIECE.findall(parts["own"])], before, after)


def _step(piece: str, lists: Mapping[str, Choice]) -> Step:
    if piece.startswith("["):
        return Optional(any_of([piece[1:-1]], lists))
    return Gap() if piece == "..." else lists.get(piece) or any_of([piece], lists)


def any_of(wordings: Iterable[str], lists: Mapping[str, Choice]) -> Choice:
    """Read the entries of a list, or one run of words between slashes."""
    words: list[str] = []
    endings: list[str] = []
    longer: list[Step] = []
    for each in (each for wording in wordings for each in ([wording] if " " in wording else wording.split("/"))):
        if each in lists:
            words += lists[each].words
            endings += lists[each].endings
            longer += lists[each].longer
        elif " " in each:
            longer.append(parse(each, lists))
        elif "-" in each:
            longer.append(parse(each.replace("-", " "), lists))
        elif each.isupper():
            raise ValueError(f"no list {each} is defined above, and words are written in lower case")
        elif each.startswith("*"):
            endings.append(each[1:])
        elif len(plain := plain_words(each)) > 1:  # such as "closeup"
            longer.append(parse(" ".join(plain), lists))
        else:
            words += _forms(plain[0])
    return Choice(words, endings, longer)


@cache
def _forms(word: str) -> tuple[str, ...]:
    """Give a word with its plural, and one that ends in + with -ed and -ing too. Spare forms do no harm."""
    stem = word.removesuffix("+")
    if not stem.isalnum():
        raise ValueError(f"'{word}' is not a word")
    root = f"{stem[:-1]}i" if stem.endswith("y") and stem[-2:-1] not in "aeiou" else stem
    plural = f"{root}es" if root != stem or stem.endswith(("s", "sh", "ch", "x", "go")) else f"{stem}s"
    if stem == word:
        return (word, plural) if len(word) > 2 else (word,)  # "as" is no plural of "a"
    roots = (root, stem.removesuffix("e"), stem + stem[-1])
    return (stem, plural, *(each + ending for each in roots for ending in ("ed", "ing")))
