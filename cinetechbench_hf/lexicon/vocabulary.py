"""Read the files in `terms/`, and find their terms in a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cache

from .sentences import data_lines
from .wordings import Choice, Wording, Words, any_of, parse

NO_LABEL = "No label"  # the section for words that only look like a term, and hide the term inside them
_MARKS = {"COMMA": Choice(","), "COLON": Choice(":"), "STOP": Choice(";-.?")}
_LIST = re.compile(r"([A-Z_]+) *=(.*)")


class Kind(StrEnum):
    """Where a term counts. `terms/README.md` explains each."""

    NAME = auto()
    ADJECTIVE = auto()
    VERB = auto()
    ACTION = auto()
    HINT = auto()
    TOPIC = auto()
    HEADING = auto()
    WEAK = auto()

    @property
    def is_paraphrase(self) -> bool:
        return self not in (Kind.NAME, Kind.ADJECTIVE, Kind.VERB)


@dataclass(frozen=True)
class Term:
    label: str
    kind: Kind
    wording: Wording
    example: str
    place: str  # its file and line


@dataclass(frozen=True)
class Mention:
    """A term in a sentence. Places count words, and `end` is exclusive."""

    label: str
    kind: Kind
    start: int
    end: int
    context: int  # where the words that lead up to the term start


class Vocabulary:
    """The lists and terms of one file."""

    def __init__(self, lists: Mapping[str, Choice], terms: Iterable[Term]) -> None:
        self.lists, self.terms = lists, list(terms)
        # Each term is filed under words that it cannot do without, the rarest that it has.
        self._by_keyword = defaultdict[str, list[int]](list)
        for place, term in enumerate(self.terms):
            for word in min(term.wording.needs, key=_how_common):
                self._by_keyword[word].append(place)
        self._keywords = frozenset(self._by_keyword)

    def search(self, words: Words) -> list[Mention]:
        """List the longest match of each term from each place."""
        present, found = set(words), []
        for place in sorted({place for word in present & self._keywords for place in self._by_keyword[word]}):
            term = self.terms[place]
            if any(map(present.isdisjoint, term.wording.needs)):
                continue
            before = term.wording.before
            for start, end in dict(sorted(term.wording.spans(words))).items():
                context = before.start_before(words, start) if before else None
                found.append(Mention(term.label, term.kind, start, end, start if context is None else context))
        return found


def _how_common(words: frozenset[str]) -> float:
    """Short words are the common ones."""
    return sum(3.0 ** -len(word) for word in words)


def longest(mentions: Iterable[Mention]) -> list[Mention]:
    """Drop look-alikes, whatever starts inside one, and each mention that lies inside a longer one."""
    kept: list[Mention] = []
    hidden_until = 0
    for mention in sorted(mentions, key=lambda m: (m.start, m.label != NO_LABEL, -m.end, m.kind.is_paraphrase)):
        is_inside = bool(kept) and mention.end <= kept[-1].end
        if mention.label == NO_LABEL and not is_inside:
            hidden_until = max(hidden_until, mention.end)
        elif not is_inside and mention.start >= hidden_until:
            kept.append(mention)
        elif is_inside and mention.label == kept[-1].label and not mention.kind.is_paraphrase:
            kept[-1] = replace(kept[-1], kind=mention.kind)  # a paraphrase that holds the name is a name
    return kept


def read_vocabulary(name: str, lines: Iterable[tuple[int, str]], shared: Mapping[str, Choice]) -> Vocabulary:
    lists, terms, label = dict(shared), [], ""
    for number, line in _joined(lines):
        place = f"{name}, line {number}"
        try:
            if line.startswith("["):
                label = line.strip("[] ")
            elif definition := _LIST.fullmatch(line):
                lists[definition[1]] = any_of(filter(None, map(str.strip, definition[2].split(","))), lists)
            else:
                terms.append(_term(label, line, lists, place))
        except ValueError as error:
            raise ValueError(f"The lexicon cannot read {place}: {error}.") from None
    return Vocabulary(lists, terms)


def _joined(lines: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    """An indented line carries on the one above."""
    joined: list[tuple[int, str]] = []
    for number, line in lines:
        if line[0].isspace() and joined:
            joined[-1] = joined[-1][0], joined[-1][1] + line
        else:
            joined.append((number, line))
    return joined


def _term(label: str, line: str, lists: Mapping[str, Choice], place: str) -> Term:
    columns = [column.strip() for column in line.split("|")]
    if len(columns) != 3 or not all(columns) or not label:
        raise ValueError("a term is written as 'kind | wording | example', under a [Label]")
    if columns[0] not in list(Kind):
        raise ValueError(f"the kind '{columns[0]}' is none of {', '.join(Kind)}")
    wording = parse(columns[1], lists)
    if not wording.needs:
        raise ValueError(f"'{columns[1]}' has no word that must be there")
    return Term(label, Kind(columns[0]), wording, columns[2], place)


GRAMMAR = read_vocabulary("grammar.txt", data_lines("grammar.txt"), _MARKS).lists


@cache
def vocabulary_of(dimension: str) -> Vocabulary:
    name = f"{dimension.lower().replace(' ', '_')}.txt"
    return read_vocabulary(name, data_lines(name), GRAMMAR)
