"""A result's items as people read them: the reply, the verdict and the judge's evidence."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

GOOD, BAD, ABSENT = "good", "bad", "absent"
_SHOWN_CHARS, _CONTEXT = 6_000, 60
RULINGS = {1: ("correct", GOOD), -1: ("wrong", BAD), 0: ("not mentioned", ABSENT), None: ("judge failed", ABSENT)}


@dataclass(frozen=True)
class Span:
    text: str
    tone: str = ""  # empty outside the evidence
    note: str = ""


@dataclass(frozen=True)
class Finding:
    """One dimension's truth, and what the model made of it."""

    dimension: str
    truth: str
    found: str
    verdict: str
    tone: str


@dataclass(frozen=True)
class ItemView:
    id: str
    config: str
    findings: list[Finding]
    badness: tuple[float, ...]  # the worst items have the greatest
    text: list[Span] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sentence: str = ""  # the verdict in words
    figures: dict[str, float] = field(default_factory=dict)
    margins: dict[str, float] = field(default_factory=dict)  # of the figures, as standard deviations
    paths: Mapping[str, Any] | None = None
    sides: tuple[str, str] = ("True", "Model")  # what a finding's truth and its found value are called


@dataclass(frozen=True)
class LeadRow:
    name: str
    figures: list[str]
    alarm: str = ""  # words that must stand out


@dataclass(frozen=True)
class Lead:
    """A table that comes before a result's scores, wherever it is shown."""

    caption: str
    header: list[str]  # of the names and the figures
    rows: list[LeadRow]

    @property
    def grid(self) -> list[list[str]]:
        """The header and the rows as plain cells."""
        noted = any(row.alarm for row in self.rows)
        return [self.header + ["Note"] * noted, *([row.name, *row.figures] + [row.alarm] * noted for row in self.rows)]


@dataclass(frozen=True)
class Untracked:
    """The clips whose camera could mostly not be tracked. They score as a frozen camera, which beats a wrong move."""

    clips: int = 0
    of: int = 0

    @property
    def is_most(self) -> bool:
        return 2 * self.clips > self.of

    @property
    def notes(self) -> list[str]:
        return [f"{self.clips} of {self.of} clips untracked"] if self.clips else []


def worst(views: Iterable[ItemView], count: int) -> list[ItemView]:
    """Give the worst items. Among equals, take each dimension in turn, so that the first does not fill the list."""
    turns: dict[object, int] = {}
    ranked = []
    for view in views:
        kind = (view.badness, *(finding.dimension for finding in view.findings[:1]))
        turns[kind] = turns.get(kind, 0) + 1
        if any(view.badness):
            ranked.append((view.badness, -turns[kind], view))
    return [view for *_, view in sorted(ranked, key=lambda each: each[:2], reverse=True)[:count]]


def marked_spans(text: str, evidence: Iterable[tuple[int, int, str, str]], *, most: int = _SHOWN_CHARS) -> list[Span]:
    """Split a text at the edges of (start, end, tone, note) spans, which may overlap. A long text is abridged."""
    spans = [span for span in evidence if 0 <= span[0] < min(span[1], len(text))][:200]
    edges = sorted({0, len(text), *(min(edge, len(text)) for span in spans for edge in span[:2])})
    pieces = []
    for start, end in pairwise(edges):
        over = [span for span in spans if span[0] <= start < span[1]]
        pieces.append(Span(text[start:end], over[0][2] if over else "", "; ".join(span[3] for span in over)))
    return abridged(pieces, max(_CONTEXT, most // len(pieces) // 2)) if len(text) > most else pieces


def abridged(spans: Iterable[Span], context: int = _CONTEXT) -> list[Span]:
    """Keep only both ends of each long stretch, so that all the evidence is in view."""
    return [
        replace(span, text=f"{span.text[:context]} […] {span.text[-context:]}")
        if len(span.text) > 3 * context
        else span
        for span in spans
    ]


def errors_of(records: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(f"Error: {str(each['error'])[:500]}" for each in records if each.get("error")))
