"""A question's options, made ready to be looked for."""

import re
import string
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from .moves import MoveFinder
from .wording import LETTER_AS_TEXT, WordFinder

_TYPED_LETTER = re.compile(
    r"\s*[(\[（]?([A-Za-z])(?:[)\]）][.:]?|[.:](?=\s|[A-Z][a-z]|[^\0-~])|[．：、]| - )\s*(.*)", re.S
)


class Options:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts

    @staticmethod
    def given(options: Mapping[str, str] | Iterable[str]) -> "Options":
        """Take a mapping from letters, or texts in order. Each text may be typed with its letter: "A. Long Shot"."""
        pairs = options.items() if isinstance(options, Mapping) else zip(string.ascii_uppercase, options, strict=False)
        return _prepared(tuple((letter.upper(), str(text)) for letter, text in pairs), isinstance(options, Mapping))

    @cached_property
    def by_text_letter(self) -> dict[str, str]:
        """The options whose whole text is a letter, such as "(b)", by that letter."""
        return {found[1]: letter for letter, text in self.texts.items() if (found := LETTER_AS_TEXT.fullmatch(text))}

    @cached_property
    def words(self) -> WordFinder:
        return WordFinder(self.texts)

    @cached_property
    def moves(self) -> MoveFinder:
        return MoveFinder(self.texts)


@lru_cache(maxsize=1024)
def _prepared(pairs: tuple[tuple[str, str], ...], letters_are_fixed: bool) -> Options:
    typed = {found[1].upper(): found[2] for _, text in pairs if (found := _TYPED_LETTER.fullmatch(text))}
    letters = [letter for letter, _ in pairs]
    may_be_shuffled = not letters_are_fixed and any(typed.values())
    are_labels = (sorted(typed) if may_be_shuffled else list(typed)) == letters  # unlike "E. coli" and "B. subtilis"
    return Options(typed if are_labels else dict(pairs))
