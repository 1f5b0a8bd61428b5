"""Mean average precision over yes-or-no questions, with an interval and a paired test that resample whole clips."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..formats.files import file_key
from .statistics import Difference, Floats, bootstrap_weights, central, coin_flips, mid_p, ratio

MEAN_AP = "mean_ap"
_SWAPS = 2_000  # permutations; fewer than for a Tally, since each one ranks every row again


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

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Each row is an `AnswerRow`, whose dimension is the question. One without a score ranks last."""
        self._rows = sorted(rows, key=lambda row: row["id"])
        self.ids = [row["id"] for row in self._rows]
        names, clips = np.unique([file_key(each) for each in self.ids], return_inverse=True)
        is_yes = np.array([row["label"] == "Yes" for row in self._rows])
        scores = np.array([row.get("score", -np.inf) for row in self._rows], dtype=float)
        asked = np.array([row["dimension"] for row in self._rows])
        masks = (asked == question for question in dict.fromkeys(asked))
        self._clips, self._questions = len(names), [_Question(clips[own], is_yes[own], scores[own]) for own in masks]

    def values(self) -> dict[str, float]:
        return {MEAN_AP: float(_mean(self._questions, np.ones((1, self._clips)))[0])}

    def intervals(self) -> dict[str, list[float]]:
        return {MEAN_AP: np.clip(central(self._resampled()), 0, 100).tolist()} if self._clips > 1 else {}

    def against(self, other: "MeanPrecision") -> dict[str, Difference]:
        shared = set(self.ids) & set(other.ids)
        if not shared:
            return {}
        first, second = (MeanPrecision(row for row in each._rows if row["id"] in shared) for each in (self, other))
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
