"""Intervals and paired tests. Most metrics are counts per item and one aggregation, so one method serves them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Aggregate = Callable[[Floats], Mapping[str, Floats]]

RESAMPLES = 2_000
PERMUTATIONS = 10_000
_SEED = 20250521
_Z = 1.959963984540054
_BLOCK_CELLS = 2_000_000  # bounds the memory of one block of resamples


def wilson(successes: float, total: float) -> tuple[float, float]:
    """Give the 95% Wilson interval of a share."""
    share, spread = successes / total, _Z**2 / total
    centre = (share + spread / 2) / (1 + spread)
    half = _Z * math.sqrt(share * (1 - share) / total + spread / (4 * total)) / (1 + spread)
    return (0.0 if successes == 0 else centre - half, 1.0 if successes == total else centre + half)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide, giving 0 where the divisor is 0."""
    return np.where(bottom != 0, top / np.where(bottom != 0, bottom, 1), 0.0)


@dataclass(frozen=True)
class Difference:
    a: float
    b: float
    difference: float  # a - b
    interval: list[float]
    p_value: float
    items: int


class Statistic(Protocol):
    """Metrics over items, and what is needed to test them. Any that is a function of sums is a `Tally`."""

    @property
    def ids(self) -> Sequence[str]: ...

    def values(self) -> dict[str, float]: ...

    def intervals(self) -> dict[str, list[float]]: ...

    def against(self, other: Any) -> dict[str, Difference]:
        """Compare with another of its kind over the items that both have, by paired bootstrap and permutation test."""


@dataclass(frozen=True)
class Tally:
    """A row of counts for each item, and the function that turns their column sums into metrics.

    `aggregate` takes sums of shape (..., columns) and gives each metric with shape (...).
    """

    ids: Sequence[str]
    counts: Floats
    aggregate: Aggregate
    exact_intervals: Mapping[str, list[float]] | None = None  # these take the place of the bootstrap; {} gives none

    @classmethod
    def of_means(
        cls, values: Mapping[str, float], metric: str, exact_intervals: Mapping[str, list[float]] | None = None
    ) -> "Tally":
        """Tally a metric that is the mean of one value per id."""
        counts = np.array([[value, 1.0] for value in values.values()]).reshape(-1, 2)
        return cls(list(values), counts, lambda sums: {metric: ratio(sums[..., 0], sums[..., 1])}, exact_intervals)

    def values(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.aggregate(self._rows().sum(axis=0)).items()}

    def intervals(self) -> dict[str, list[float]]:
        """Give 95% intervals: the exact ones, or else by the percentile bootstrap over items. One item has none."""
        return _bootstrap_intervals([self]) if self.exact_intervals is None else dict(self.exact_intervals)

    def against(self, other: "Tally") -> dict[str, Difference]:
        ids = sorted(set(self.ids) & set(other.ids))
        if not ids:
            return {}
        rows_a, rows_b = self._rows(ids), other._rows(ids)
        sums_a, sums_b = rows_a.sum(axis=0), rows_b.sum(axis=0)
        a, b = self.aggregate(sums_a), self.aggregate(sums_b)
        resampled_a, resampled_b = map(self.aggregate, np.hsplit(_resampled_sums(np.hstack([rows_a, rows_b])), 2))

        gaps = rows_b - rows_a
        moved = np.vstack([flips @ gaps for flips in coin_flips(PERMUTATIONS, len(ids))])
        swapped_a, swapped_b = self.aggregate(sums_a + moved), self.aggregate(sums_b - moved)

        return {
            name: Difference(
                a=float(a[name]),
                b=float(b[name]),
                difference=float(a[name] - b[name]),
                interval=central(resampled_a[name] - resampled_b[name]),
                p_value=mid_p(abs(float(a[name] - b[name])), np.abs(swapped_a[name] - swapped_b[name])),
                items=len(ids),
            )
            for name in a
        }

    def _rows(self, ids: Sequence[str] | None = None) -> Floats:
        """Give the rows in order of id, so that the order of a file changes no figure."""
        position = {item: row for row, item in enumerate(self.ids)}
        order = sorted(range(len(self.ids)), key=self.ids.__getitem__) if ids is None else [position[i] for i in ids]
        return np.asarray(self.counts[order], dtype=np.float64)


def mid_p(observed: float, swapped: Floats) -> float:
    """Give the mid-p value, which counts ties as half.

    Right-or-wrong items tie so often that counting ties in full would turn a 5% test into a 3% one.
    """
    slack = observed * 1e-9 + 1e-12
    if observed <= slack:
        return 1.0
    beyond, tied = (swapped > observed + slack).sum(), (np.abs(swapped - observed) <= slack).sum()
    return float(beyond + tied / 2 + 1) / (len(swapped) + 1)


def values_of(statistics: Sequence[Statistic]) -> dict[str, float]:
    return {name: value for statistic in statistics for name, value in statistic.values().items()}


def intervals_of(statistics: Sequence[Statistic]) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    resampled = []
    for statistic in statistics:
        if isinstance(statistic, Tally) and statistic.exact_intervals is None:
            resampled.append(statistic)
        else:
            found |= statistic.intervals()
    return found | _bootstrap_intervals(resampled)


def _bootstrap_intervals(tallies: Sequence[Tally]) -> dict[str, list[float]]:
    """Tallies of one size get the same resamples, so these are drawn only once."""
    draws: dict[int, Floats] = {}
    for size in {len(tally.ids) for tally in tallies} - {0, 1}:
        rows = {place: tally._rows() for place, tally in enumerate(tallies) if len(tally.ids) == size}
        borders = np.cumsum([each.shape[1] for each in rows.values()])[:-1]
        draws.update(zip(rows, np.hsplit(_resampled_sums(np.hstack(list(rows.values()))), borders), strict=True))
    return {
        name: central(values)
        for place in sorted(draws)
        for name, values in tallies[place].aggregate(draws[place]).items()
    }


def _resampled_sums(rows: Floats) -> Floats:
    return np.vstack([weights @ rows for weights in bootstrap_weights(len(rows))])


def bootstrap_weights(count: int) -> Iterator[Floats]:
    """Yield, in blocks, how often each resample holds each item. The same count always gives the same resamples."""
    random = np.random.default_rng(_SEED)
    for size in _blocks(RESAMPLES, count):
        picks = random.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        yield np.bincount(picks.ravel(), minlength=size * count).reshape(size, count).astype(float)


def coin_flips(draws: int, count: int) -> Iterator[Floats]:
    random = np.random.default_rng(_SEED)
    return (random.integers(2, size=(size, count)).astype(float) for size in _blocks(draws, count))


def _blocks(draws: int, items: int) -> Iterator[int]:
    step = max(1, _BLOCK_CELLS // items)
    return (min(step, draws - done) for done in range(0, draws, step))


def central(draws: Floats) -> list[float]:
    """Give the percentiles 2.5 and 97.5. `np.percentile` would import `numpy.ma`, which takes longer than the rest."""
    places = np.array([0.025, 0.975]) * (len(draws) - 1)
    return [float(bound) for bound in np.interp(places, np.arange(len(draws)), np.sort(draws))]
