"""The labels that a description asserts in one of the six dimensions of a still."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..taxonomy import axis_of
from .negation import asserted
from .sentences import Sentence
from .subject import applies, is_about
from .vocabulary import Kind, Mention, longest, vocabulary_of

_LENSES = "Focal Lengths"
_MILLIMETRES = {"Standard Lens": (35, 50), "Medium Focal Length": (50, 85), "Telephoto Lens": (85, math.inf)}

Found = tuple[Sentence, Mention]


def still_mentions(sentences: Sequence[Sentence], dimension: str) -> list[Found]:
    sentences = list(dict.fromkeys(sentences))  # a model that loops says nothing new
    found = [(sentence, mention) for sentence in sentences for mention in _in_sentence(sentence, dimension)]
    if any(mention.kind is Kind.WEAK for _, mention in found) and any(_explains(each, dimension) for each in sentences):
        found = [pair for pair in found if pair[1].kind is not Kind.WEAK]
    # "A close-up, from the chest up" is one claim, and its name is the writer's own reading of the paraphrase.
    named = {mention.label for _, mention in found if not mention.kind.is_paraphrase}
    axes = {_axis(dimension, label) for label in named}
    return [pair for pair in found if pair[1].label in named or _axis(dimension, pair[1].label) not in axes]


def _in_sentence(sentence: Sentence, dimension: str) -> list[Mention]:
    if mentions := vocabulary_of(dimension).search(sentence.words):
        mentions = asserted(sentence, longest(each for each in mentions if applies(sentence, each, dimension)))
    if dimension == _LENSES and "mm" in sentence.words:
        mentions += asserted(sentence, list(_focal_lengths(sentence, {each.label for each in mentions})))
        mentions.sort(key=lambda mention: mention.start)
    return mentions


def _axis(dimension: str, label: str) -> str | None:
    """Give what a label rules out others on. Compositions and colors rule out none."""
    return label if dimension in ("Composition", "Colors") else axis_of(dimension, label)


def _explains(sentence: Sentence, dimension: str) -> bool:
    """Tell whether a sentence accounts for the weak terms, as sunlight does for "strong contrast"."""
    spans = vocabulary_of(dimension).lists["OTHER_CAUSE"].spans(sentence.words)
    causes = [Mention("", Kind.NAME, start, end, start) for start, end in spans]
    return bool(asserted(sentence, causes)) and is_about(sentence, dimension)


def _focal_lengths(sentence: Sentence, named: set[str]) -> Iterator[Mention]:
    """Find focal lengths given as numbers. They defer to the lenses that are `named`, where both can be right."""
    if named & {"Macro Lens", "Fisheye Lens"}:
        return
    words, lists = sentence.words, vocabulary_of(_LENSES).lists
    spans = (Mention("", Kind.NAME, start, end, start) for start, end in lists["MILLIMETRES"].spans(words))
    for mention in longest(spans):
        start, end = mention.start, mention.end
        numbers = [float(word) for word in words[start:end] if word.replace(".", "").isdecimal()]
        if not numbers or not _is_a_focal_length(sentence, start, end):
            continue
        low, high = min(numbers), max(numbers)
        if low == high and (lists["OVER"].comes_before(words, start) or lists["OR_LONGER"].comes_after(words, end)):
            low = high = low + 1
        elif low == high and lists["UNDER"].comes_before(words, start):
            low = high = low - 1
        if not any(first <= high and low <= last for label, (first, last) in _MILLIMETRES.items() if label in named):
            yield from (replace(mention, label=label) for label in _classes(low, high))


def _is_a_focal_length(sentence: Sentence, start: int, end: int) -> bool:
    """Tell "a 35 mm lens" from "35 mm film" and "shot on 35 mm"."""
    words, lists = sentence.words, vocabulary_of(_LENSES).lists
    if lists["LENS"].comes_after(words, end):
        return True
    if lists["OTHER_GAUGE"].comes_after(words, end) or lists["FILM_GAUGE"].comes_before(words, start):
        return False
    return is_about(sentence, _LENSES) or lists["ALONE"].comes_after(words, end)


def _classes(low: float, high: float) -> list[str]:
    if low == high:  # a boundary belongs to the shorter class: 50 mm is standard
        return [label for label, (first, last) in _MILLIMETRES.items() if first <= low <= last][:1]
    return [label for label, (first, last) in _MILLIMETRES.items() if first < high and low < last]
