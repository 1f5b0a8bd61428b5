"""CAPability: from a judge's verdicts to hit rate, precision, recall and F1."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NotRequired, TypedDict, cast

import numpy as np

from ..judges.verdicts import Verdict
from ..notices import Notice
from ..taxonomy import DIMENSIONS, MOVEMENT, Group, axis_of, movement_steps, parts_of
from .statistics import Floats, Tally, ratio

METRICS = ("hit_rate", "precision", "recall", "f1")
LABELS_PER_HIT = "labels_per_hit"
NOT_MENTIONED, OTHER = "(not mentioned)", "(another movement)"
# Descriptions that name more labels than this are hedging. Only Lighting can truly have three labels at once.
MOST_LABELS_PER_HIT = 1.6
MOST_LABELS_PER_HIT_IN_A_DIMENSION = 3.0


Ruling = Literal[1, -1, 0]  # correct, wrong, or not mentioned


class Quote(TypedDict):
    """An `Evidence`, as a result stores it."""

    label: str
    start: int
    end: int
    words: str


class Mark(TypedDict):
    """The verdict on one dimension of one item, as a result stores it."""

    label: str
    found: list[str]
    score: Ruling | None  # None if the judge failed
    evidence: list[Quote]
    error: NotRequired[str]


Marks = Mapping[str, Mapping[str, Mark]]  # by id, then by dimension


def mark(verdict: Verdict, dimension: str, label: str, protocol: str) -> Mark:
    """Score a verdict against the true label: 1 correct, -1 wrong, 0 a miss, or None if the judge failed."""
    if verdict.error is not None:
        return {"label": label, "found": [], "score": None, "evidence": [], "error": verdict.error}
    found = list(dict.fromkeys(verdict.labels))
    if dimension == MOVEMENT:
        score = movement_ruling(found, label) if verdict.ruling is None else verdict.ruling
    elif not found or (protocol == "paper" and verdict.not_applicable):
        score = 0
    else:
        score = 1 if label in (found[:1] if protocol == "paper" else found) else -1
    quotes = [Quote(label=each.label, start=each.start, end=each.end, words=each.words) for each in verdict.evidence]
    return {"label": label, "found": found, "score": cast(Ruling, score), "evidence": quotes}


def movement_ruling(found: Sequence[str], truth: str) -> int:
    """Rule on a plain list of movements, single or combined, in the order in which they happen."""
    if not found:
        return 0
    moves = [label for each in found for _, label in movement_steps(each) or [("", each)]]
    if truth == "Fixed Shot":
        return 1 if set(moves) == {truth} else -1
    start = end = 0  # where the current stage's moves may begin, and where those found so far end
    for joiner, label in movement_steps(truth) or [("", truth)]:
        if joiner != "with":
            start = end
        if label not in moves[start:]:
            return -1
        end = max(end, moves.index(label, start) + 1)
    return 1


def tally(marks: Marks) -> Tally:
    """Count each item's correct, wrong and judged dimensions. Items with no verdict at all are left out."""
    rows = {}
    for item, by_dimension in marks.items():
        scores = [by_dimension[each]["score"] if each in by_dimension else None for each in DIMENSIONS]
        if any(score is not None for score in scores):
            rows[item] = [[score == 1, score == -1, score is not None] for score in scores]
    return Tally(list(rows), np.array(list(rows.values()), dtype=np.float64).reshape(-1, 3 * len(DIMENSIONS)), _means)


def _means(sums: Floats) -> dict[str, Floats]:
    """Work out each dimension's figures, then their plain means over the dimensions that have items."""
    correct, wrong, judged = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
    hits = correct + wrong
    figures = (ratio(hits, judged), ratio(correct, hits), ratio(correct, judged), ratio(2 * correct, hits + judged))
    dimensions = (judged > 0).sum(axis=-1)
    return {name: ratio(each.sum(axis=-1), dimensions) for name, each in zip(METRICS, figures, strict=True)}


def judged_marks(marks: Marks) -> Iterator[tuple[str, str, Mark]]:
    for item, by_dimension in marks.items():
        yield from ((item, dimension, each) for dimension, each in by_dimension.items() if each["score"] is not None)


def by_group(marks: Marks) -> dict[Group, Marks]:
    """Split marks by dimension, and within it by the true label's axis or group of movements."""
    groups: dict[Group, dict[str, dict[str, Mark]]] = {}
    for item, dimension, each in judged_marks(marks):
        for part in ("", *parts_of(dimension, each["label"])):
            groups.setdefault(Group(dimension, part), {})[item] = {dimension: each}
    return {group: groups[group] for group in sorted(groups, key=lambda each: (DIMENSIONS.index(each.whole), each))}


def confusions(marks: Marks) -> dict[str, dict[str, dict[str, int]]]:
    """Count what each true label was taken for."""
    counts = Counter(
        (dimension, each["label"], _taken_for(dimension, each)) for _, dimension, each in judged_marks(marks)
    )
    table: dict[str, dict[str, dict[str, int]]] = {}
    for dimension, truth, taken in sorted(counts, key=lambda key: (DIMENSIONS.index(key[0]), key)):
        table.setdefault(dimension, {}).setdefault(truth, {})[taken] = counts[dimension, truth, taken]
    return table


def _taken_for(dimension: str, each: Mark) -> str:
    truth = each["label"]
    if each["score"] != -1:
        return truth if each["score"] else NOT_MENTIONED
    if dimension == MOVEMENT:
        described = " + ".join(each["found"])
        return described if described not in ("", truth) else OTHER
    others = [label for label in each["found"] if label != truth]
    return next((label for label in others if axis_of(dimension, label) == axis_of(dimension, truth)), others[0])


def labels_per_hit(marks: Marks) -> float | None:
    """Give the mean number of labels listed where any was, or None if the judge listed none."""
    listed = [len(each["found"]) for _, _, each in judged_marks(marks) if each["score"] and each["found"]]
    return sum(listed) / len(listed) if listed else None


def labels_per_hit_tally(group: Marks) -> Tally:
    """Tally `labels_per_hit` in a group, where each item has one verdict. It has no interval."""
    listed = {item: len(each["found"]) for item, _, each in judged_marks(group) if each["score"] and each["found"]}
    return Tally.of_means(listed, LABELS_PER_HIT, exact_intervals={})


def listing_warnings(marks: Marks) -> list[str]:
    """Warn if descriptions name so many labels that the standard protocol's recall and F1 say little."""
    guesses: dict[str, list[int]] = {}
    for _, dimension, each in judged_marks(marks):
        if each["score"] and each["found"]:
            steps = movement_steps(each["label"]) if dimension == MOVEMENT else None
            further_steps = len(steps) - 1 if steps else 0  # naming both moves of a combination is no hedge
            guesses.setdefault(dimension, []).append(max(1, len(each["found"]) - further_steps))
    many = [
        f"{np.mean(guesses[name]):.1f} in {name}"
        for name in DIMENSIONS
        if name in guesses and np.mean(guesses[name]) > MOST_LABELS_PER_HIT_IN_A_DIMENSION
    ]
    if not many and not (guesses and np.mean(np.concatenate(list(guesses.values()))) >= MOST_LABELS_PER_HIT):
        return []
    where = f" ({', '.join(many)})" if many else ""
    message = (
        f"The descriptions name {labels_per_hit(marks):.1f} labels per hit{where}, which is implausibly many: "
        "published models name 1.1 to 1.3. Any of them counts for precision, recall and F1, so hedging raises those. "
        "Go by balanced recall, which it cannot raise, and read the verdicts."
    )
    return [Notice("hedging", message)]


def commonest_labels(marks: Marks) -> dict[str, str]:
    counts = Counter((dimension, each["label"]) for _, dimension, each in judged_marks(marks))
    commonest: dict[str, str] = {}
    for dimension, label in sorted(counts, key=lambda key: (DIMENSIONS.index(key[0]), -counts[key], key[1])):
        commonest.setdefault(dimension, label)
    return commonest


def constant_marks(marks: Marks) -> Marks:
    """Mark one description that names each dimension's commonest label, given for every item."""
    commonest = commonest_labels(marks)
    constant: dict[str, dict[str, Mark]] = {}
    for item, dimension, each in judged_marks(marks):
        verdict = Verdict(labels=(commonest[dimension],))
        constant.setdefault(item, {})[dimension] = mark(verdict, dimension, each["label"], "standard")
    return constant
