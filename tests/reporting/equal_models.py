"""Simulated pairs of equal models, which a paired test should seldom tell apart."""

import numpy as np

from cinetechbench_hf.reporting.compare import LEVEL
from cinetechbench_hf.scoring import answers, capability
from cinetechbench_hf.scoring.statistics import Tally
from cinetechbench_hf.taxonomy import STILL_DIMENSIONS


def answering(random, count):
    """Give a maker of equal models. Items differ in difficulty, so the models' mistakes go together."""
    ease = random.beta(1.3, 0.7, count)
    return lambda: answers.accuracy(
        [{"id": str(item), "correct": right} for item, right in enumerate(random.random(count) < ease)], "standard"
    )


def describing(random, count):
    ease = random.beta(2, 2, (count, len(STILL_DIMENSIONS)))

    def model():
        scores = np.where(random.random(ease.shape) < ease, 1, -1) * (random.random(ease.shape) < 0.75)
        marks = (
            {name: {"score": score} for name, score in zip(STILL_DIMENSIONS, row, strict=True)}
            for row in scores.tolist()
        )
        return capability.tally({str(item): each for item, each in enumerate(marks)})

    return model


def generating(random, count):
    size = random.lognormal(0, 1, count)
    return lambda: Tally.of_means(dict(enumerate(size * random.lognormal(0, 0.7, count))), "cam_mc")


def false_positive_rate(simulate, count, metric, trials):
    random = np.random.default_rng(count)
    makers = (simulate(random, count) for _ in range(trials))
    return np.mean([model().against(model())[metric].p_value < LEVEL for model in makers])
