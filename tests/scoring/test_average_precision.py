import numpy as np
import pytest

from cinetechbench_hf.scoring.average_precision import MeanPrecision

IS_YES = np.arange(120) % 4 == 0


def ranked(scores, questions="a"):
    return MeanPrecision(
        {"id": f"{question}/{clip}", "dimension": question, "label": "Yes" if IS_YES[clip] else "No", "score": score}
        for question in questions
        for clip, score in enumerate(scores)
    )


def test_the_paired_test_finds_skill_and_ignores_the_scale_of_scores():
    random = np.random.default_rng(0)
    skilled, blind = random.normal(2 * IS_YES), random.normal(size=120)
    found = ranked(skilled).against(ranked(blind))["mean_ap"]
    assert found.p_value < 0.01
    assert 0 < found.interval[0] < found.difference < found.interval[1]
    assert ranked(np.exp(skilled)).against(ranked(1000 * blind))["mean_ap"] == found


def test_equal_models_seldom_differ():
    random = np.random.default_rng(0)
    tests = [ranked(random.normal(IS_YES)).against(ranked(random.normal(IS_YES)))["mean_ap"] for _ in range(40)]
    assert sum(each.p_value < 0.05 for each in tests) <= 5


def test_asking_the_same_of_the_same_clips_does_not_narrow_the_interval():
    scores = np.random.default_rng(0).normal(IS_YES)
    assert ranked(scores, "abc").intervals()["mean_ap"] == pytest.approx(ranked(scores).intervals()["mean_ap"])
