"""The small fitted models that weigh the estimator's evidence. tests/benchmarks/trajectory_fit.py fits them again."""

from functools import cache
from pathlib import Path

import numpy as np

from .arrays import Array

WEIGHTS = Path(__file__).with_name("weights.npz")


@cache
def _weights() -> dict[str, Array]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float64) for name in stored}


def _layer(name: str, inputs: Array) -> Array:
    outputs: Array = inputs @ _weights()[f"{name}.weight"] + _weights()[f"{name}.bias"]
    return outputs


def _standardised(name: str, features: Array) -> Array:
    """Features are held to the range that the model was fitted on, since it knows nothing beyond that."""
    low, high = _weights()[f"{name}.range"]
    standard: Array = 2 * (np.clip(features, low, high) - low) / (high - low) - 1
    return standard


def sigmoid(logits: Array) -> Array:
    chances: Array = (1 + np.tanh(logits / 2)) / 2
    return chances


def scenery_chances(features: Array) -> Array:
    """Give the chance that each track lies on the scenery, from a row of features for each."""
    hidden = np.tanh(_layer("scenery.first", _standardised("scenery", features)))
    return sigmoid(_layer("scenery.score", np.tanh(_layer("scenery.second", hidden))))[:, 0]


def rival_chances(features: Array) -> tuple[Array, float]:
    """Give the chance that each rival is the best, from a row of features for each, and the chance that none is right.

    Every rival is scored by the same layers, from its own features and a summary of all the rivals'. The weights have a
    leading axis, for several such networks whose scores are averaged.
    """
    own = np.tanh(_layer("rivals.own", _standardised("rivals", features)))
    summary = np.concatenate([own.mean(axis=1, keepdims=True), own.max(axis=1, keepdims=True)], axis=2)
    scores = _layer("rivals.score", np.tanh(_layer("rivals.joint", own) + _layer("rivals.summary", summary)))
    odds = np.exp(scores.mean(axis=0)[:, 0])
    return odds / odds.sum(), float(sigmoid(_layer("rivals.failure", summary).mean(axis=0))[0, 0])


def calibrated_confidence(features: Array) -> float:
    return float(sigmoid(_layer("confidence", features))[0])
