"""How often the paired test tells two equal models apart: python -m tests.benchmarks.false_positives"""

import numpy as np

from cinetechbench_hf.reporting.compare import LEVEL
from cinetechbench_hf.scoring import answers, capability
from cinetechbench_hf.scoring.statistics import Tally, paired
from cinetechbench_hf.taxonomy import STILL_DIMENSIONS

TRIALS = 1_000
NEAR = (0.03, 0.07)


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
    return np.mean([paired(model(), model())[metric].p_value < LEVEL for model in makers])


def main():
    print(f"{'metric':10}{'items':>6}{'false positives':>17}   ({TRIALS:,} pairs each; chance moves a rate 1.4 points)")
    rates = []
    for simulate, count, metric in (
        (answering, 60, "accuracy"),
        (answering, 140, "accuracy"),
        (describing, 100, "f1"),
        (generating, 128, "cam_mc"),
    ):
        rates.append(false_positive_rate(simulate, count, metric, TRIALS))
        print(f"{metric:10}{count:6}{rates[-1]:17.1%}", flush=True)
    holds = all(NEAR[0] <= rate <= NEAR[1] for rate in rates)
    print(f"Every rate within {NEAR[0]:.1%} to {NEAR[1]:.1%}: {'holds' if holds else 'FAILS'}")
    return 0 if holds else 1


if __name__ == "__main__":
    raise SystemExit(main())
