"""Mean average precision over yes-or-no questions, with an interval and a paired test that resample whole clips."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .statistics import Difference, Floats, bootstrap_weights, central, coin_flips, mid_p, ratio

MEAN_AP = "mean_ap"
_SWAPS = 2_000  # permutations; fewer than for a Tally, since each one ranks every row again


class Scored(NamedTuple):
    id: str
    question: str
    clip: str
    is_yes: bool
    score: float | None  # None ranks below every score


@dataclass(frozen=True)
class _Question:
    clips: NDArray[np.intp]  # each row's column in the weights
    is_yes: NDArray[np.bool_]
    scores: Floats

    def precision(self, weights: Floats) -> Floats:
        """Give the average precision in percent for each row of weights. Tied scores are one step, as in sklearn."""
        order = np.argsort(-self.scores, kind="stable")
        ranked, is_yes, counts = self.scores[order], self.is_yes[order], weights[:, self.clips[order]]
        # Only the steps that hold a Yes add to the sum, so the rows between them are counted together.
        ends = np.unique(np.searchsorted(-ranked, -ranked[is_yes], side="right"))
        if not len(ends):
            return np.zeros(len(weights))
        starts, counts, is_yes = np.r_[0, ends[:-1]], counts[:, : ends[-1]], is_yes[: ends[-1]]
        found, passed = (np.add.reduceat(each, starts, axis=1) for each in (counts * is_yes, counts))
        steps = found * ratio(found.cumsum(axis=1), passed.cumsum(axis=1))
        return ratio(100 * steps.sum(axis=1), found.sum(axis=1))

    def pooled_with(self, other: "_Question", clips: int) -> "_Question":
        """Two models' scores are on different scales, so they are pooled by rank."""
        return _Question(
            np.r_[self.clips, other.clips + clips],
            np.r_[self.is_yes, other.is_yes],
            np.r_[self._ranks(), other._ranks()],
        )

    def _ranks(self) -> Floats:
        ranked = np.sort(self.scores)
        return (np.searchsorted(ranked, self.scores, "left") + np.searchsorted(ranked, self.scores, "right")) / 2


class MeanPrecision:
    """A `Statistic`. One clip's questions are not independent, so they are drawn and swapped together."""

    def __init__(self, rows: Iterable[Scored]) -> None:
        self._rows = sorted(rows, key=lambda row: row.id)
        self.ids = [row.id for row in self._rows]
        column = {clip: place for place, clip in enumerate(sorted({row.clip for row in self._rows}))}
        self._clips = len(column)
        by_question: dict[str, list[Scored]] = {}
        for row in self._rows:
            by_question.setdefault(row.question, []).append(row)
        self._questions = [
            _Question(
                np.array([column[row.clip] for row in members]),
                np.array([row.is_yes for row in members]),
                np.array([-np.inf if row.score is None else row.score for row in members], dtype=float),
            )
            for members in by_question.values()
        ]

    def values(self) -> dict[str, float]:
        return {MEAN_AP: float(_mean(self._questions, np.ones((1, self._clips)))[0])}

    def intervals(self) -> dict[str, list[float]]:
        return (
            {MEAN_AP: [min(max(bound, 0.0), 100.0) for bound in central(self._resampled())]} if self._clips > 1 else {}
        )

    def against(self, other: "MeanPrecision") -> dict[str, Difference]:
        shared = set(self.ids) & set(other.ids)
        if not shared:
            return {}
        first, second = (MeanPrecision(row for row in each._rows if row.id in shared) for each in (self, other))
        a, b = first.values()[MEAN_AP], second.values()[MEAN_AP]
        pooled = [x.pooled_with(y, first._clips) for x, y in zip(first._questions, second._questions, strict=True)]
        swapped = [
            _mean(pooled, np.hstack([kept, 1 - kept])) - _mean(pooled, np.hstack([1 - kept, kept]))
            for kept in coin_flips(_SWAPS, first._clips)
        ]
        interval = central(first._resampled() - second._resampled())
        p_value = mid_p(abs(a - b), np.abs(np.concatenate(swapped)))
        return {MEAN_AP: Difference(a, b, a - b, interval, p_value, len(shared))}

    def _resampled(self) -> Floats:
        """A resample has fewer distinct clips, which inflates its average precision, so the draws are re-centred."""
        draws = np.concatenate([_mean(self._questions, weights) for weights in bootstrap_weights(self._clips)])
        centred: Floats = draws - draws.mean() + self.values()[MEAN_AP]
        return centred


def _mean(questions: Sequence[_Question], weights: Floats) -> Floats:
    mean: Floats = np.mean([question.precision(weights) for question in questions], axis=0)
    return mean
