"""Array types and the few numerical helpers that the estimator's parts share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def transposed(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


def applied(matrices: Array, vectors: Array) -> Array:
    """Multiply each vector by its own matrix."""
    products: Array = np.einsum("...ij,...j->...i", matrices, vectors)
    return products


def lengths(points: Array) -> Array:
    norms: Array = np.sqrt(points[..., 0] ** 2 + points[..., 1] ** 2)  # several times as fast as hypot
    return norms


def gaps(first: Array, second: Array) -> Array:
    """Give the distance from each of some points to each of some others."""
    across, down = first[:, None, 0] - second[:, 0], first[:, None, 1] - second[:, 1]
    distances: Array = np.sqrt(across * across + down * down)
    return distances


def quantile(values: Array, share: float, weights: Array | None = None) -> float:
    """Give the value that `share` of the weight lies below, or 0 if there are no values."""
    if not len(values):
        return 0.0
    if weights is None:
        rank = min(int(share * len(values)), len(values) - 1)
        return float(np.partition(values, rank)[rank])
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return float(values[order[min(int(np.searchsorted(running, share * running[-1])), len(values) - 1)]])
