"""Balanced recall: a score of descriptions that neither guessing the common label nor naming several can raise.

A correct verdict shares its credit among the labels that the text asserts on the true label's axis. Credit is averaged
within each true label, then over a dimension's labels, then over dimensions.
"""

from collections import Counter
from collections.abc import Iterable
from math import comb

import numpy as np

from ..taxonomy import DIMENSIONS, MOVEMENT, axis_of, movement_steps
from .capability import Mark, Marks, judged_marks
from .statistics import Floats, Tally, ratio

METRIC = "balanced_recall"


def is_countable(marks: Marks) -> bool:
    """Tell whether the judge listed each correct description's labels. A model judge lists none for a movement."""
    return all(
        each["found"] or not movement_steps(each["label"]) for *_, each in judged_marks(marks) if each["score"] == 1
    )


def tally(marks: Marks) -> Tally:
    """Give each item its credit and a count under each of its true labels. Failed verdicts are left out."""
    # Failed verdicts keep their columns, so that two results on the same data can be paired.
    labels = sorted({(dimension, each["label"]) for own in marks.values() for dimension, each in own.items()})
    column = {label: place for place, label in enumerate(labels)}
    rows: dict[str, Floats] = {}
    for item, dimension, each in judged_marks(marks):
        row = rows.setdefault(item, np.zeros((len(labels), 2)))
        row[column[dimension, each["label"]]] = _credit(dimension, each), 1
    in_dimension = np.array([[dimension == each for each in DIMENSIONS] for dimension, _ in labels], np.float64)

    def aggregate(sums: Floats) -> dict[str, Floats]:
        credit, count = sums[..., 0::2], sums[..., 1::2]
        present = (count > 0) @ in_dimension
        by_dimension = ratio(ratio(credit, count) @ in_dimension, present)
        return {METRIC: ratio(by_dimension.sum(axis=-1), (present > 0).sum(axis=-1))}

    return Tally(list(rows), np.array(list(rows.values())).reshape(len(rows), 2 * len(labels)), aggregate)


def _credit(dimension: str, each: Mark) -> float:
    if each["score"] != 1:
        return 0.0
    if dimension != MOVEMENT:
        axis = axis_of(dimension, each["label"])
        return 1 / sum(axis_of(dimension, label) == axis for label in {*each["found"], each["label"]})
    # Movement is one axis. A combination of m moves is one of the ways to pick m from those asserted.
    true_moves = _moves([each["label"]])
    return 1 / comb(len(_moves(each["found"]) | true_moves), len(true_moves))


def _moves(labels: Iterable[str]) -> frozenset[str]:
    return frozenset(move for label in labels for _, move in movement_steps(label) or [("", label)])


def chance(marks: Marks) -> float:
    """Give the most that one text can score if it is given for every item."""
    labels: dict[str, set[str]] = {}
    for _, dimension, each in judged_marks(marks):
        labels.setdefault(dimension, set()).add(each["label"])
    return sum(_most_credit(dimension, own) / len(own) for dimension, own in labels.items()) / len(labels)


def _most_credit(dimension: str, labels: set[str]) -> int:
    """Give the most credit that one text can earn from one item of each label: 1 on each axis."""
    if dimension != MOVEMENT:
        return len({axis_of(dimension, label) for label in labels})
    # Single moves share 1, and so do pairs of moves; but "X with Y" and "X, then Y" may both be granted.
    listed = [label for label in labels if movement_steps(label)]
    most_by_size: dict[int, int] = {}
    for moves, spellings in Counter(_moves([label]) for label in listed).items():
        most_by_size[len(moves)] = max(spellings, most_by_size.get(len(moves), 0))
    return sum(most_by_size.values()) + len(labels) - len(listed)
