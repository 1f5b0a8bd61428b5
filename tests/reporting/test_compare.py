from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from cinetechbench_hf import InputError, score_generation
from cinetechbench_hf.reporting.compare import compare, holm
from tests.reporting import equal_models
from tests.reporting.made_up_results import answers, clips, descriptions, pan, resigned, saved

BOTH = ("Scale", "Movement")


def rivals(only_a, only_b):
    return (
        answers([True] * only_a + [False] * only_b + [True, False] * 40, "a"),
        answers([False] * only_a + [True] * only_b + [True, False] * 40, "b"),
    )


@pytest.mark.parametrize(
    "make", [lambda: answers([True, False, True] * 9, dimensions=BOTH), descriptions, lambda: clips([5, 20, 40])]
)
def test_a_result_against_itself_has_p_of_one(cli, tmp_path, make):
    result = make()
    (path,) = saved(tmp_path, result)
    found = cli("compare", path, path, "--json").json
    assert list(found["metrics"]) == list(result.metrics)
    for metric, each in found["metrics"].items():
        assert each["a"] == each["b"] == pytest.approx(result.metrics[metric])
        assert (each["difference"], each["interval"], each["p_value"]) == (0, [0, 0], 1)
    assert found["groups"]
    assert all(each["adjusted_p_value"] == 1 for each in found["groups"].values())


@pytest.mark.parametrize(("only_a", "only_b"), [(15, 5), (9, 11), (6, 0), (1, 0)])
def test_accuracy_agrees_with_mcnemars_mid_p(only_a, only_b):
    found = compare(*rivals(only_a, only_b)).metrics["accuracy"]
    fewer, differing = min(only_a, only_b), only_a + only_b
    expected = 2 * binom.cdf(fewer, differing, 0.5) - binom.pmf(fewer, differing, 0.5)
    assert found.p_value == pytest.approx(expected, rel=0.15)
    assert found.difference == pytest.approx(100 * (only_a - only_b) / (80 + differing))
    assert found.interval[0] <= found.difference <= found.interval[1]


def test_swapping_and_shuffling_change_only_the_sign():
    a, b = rivals(15, 5)
    forward, back = compare(a, b).metrics["accuracy"], compare(replace(b, items=b.items[::-1]), a).metrics["accuracy"]
    assert (back.difference, back.p_value) == (-forward.difference, forward.p_value)
    assert back.interval == pytest.approx([-bound for bound in forward.interval[::-1]])


@pytest.mark.slow
def test_equal_models_are_told_apart_about_once_in_twenty():
    assert 0.03 <= equal_models.false_positive_rate(equal_models.answering, 60, "accuracy", 600) <= 0.07


def test_the_table_says_what_is_noise_and_minds_the_direction(cli, tmp_path):
    def verdict(title, *results):
        return next(
            line for line in cli("compare", *saved(tmp_path, *results)).out.splitlines() if line.startswith(title)
        )

    assert "within noise" in verdict("Accuracy", *rivals(11, 7))
    assert "A is better" in verdict("Accuracy", *rivals(20, 2))
    assert "B is better" in verdict("RotErr", clips(range(10)), clips(range(20, 30)))


def test_dimensions_are_tested_apart_and_adjusted():
    dimensions = ("Scale", "Angle", "Colors")
    found = compare(
        answers([True] * 30, dimensions=dimensions), answers([False, True, True] * 10, dimensions=dimensions)
    )
    assert {name: each.difference for name, each in found.groups.items()} == {"Scale": 100, "Angle": 0, "Colors": 0}
    assert found.groups["Scale"].adjusted_p_value == pytest.approx(3 * found.groups["Scale"].p_value)
    assert holm({0: 0.04, 1: 0.01, 2: 0.03, 3: 0.9}) == pytest.approx({0: 0.09, 1: 0.04, 2: 0.09, 3: 0.9})


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("protocol:standard", "protocol:paper", "protocol is standard against paper"),
        ("0123abcd", "ffffffff", "data is benchmark@0123abcd against benchmark@ffffffff"),
        ("|version", "|judge:other|version", "judge is not set against other"),
    ],
)
def test_incomparable_results_are_refused_by_name(cli, tmp_path, old, new, named):
    result = answers([True, False])
    outcome = cli("compare", *saved(tmp_path, result, resigned(result, old, new)), "--json")
    assert (outcome.status, outcome.out) == (2, "")
    assert named in outcome.err


def test_other_tasks_are_refused_but_other_releases_and_copies_of_the_data_are_not():
    result = answers([True, False])
    with pytest.raises(InputError, match=r"task is qa against generation\."):
        compare(result, clips([5, 6]))
    found = compare(result, resigned(resigned(result, "version:", "version:9"), "benchmark@", "custom@"))
    assert any("release" in warning for warning in found.warnings)


def test_partial_results_are_compared_on_shared_clips_with_a_warning():
    whole, partial = clips([30, 20, 0]), clips([30, 20, None])
    found = compare(whole, partial)
    assert whole.metrics["rot_err"] > partial.metrics["rot_err"]
    assert (found.metrics["rot_err"].items, found.metrics["rot_err"].difference) == (2, 0)
    assert "B is partial (1 missing" in " ".join(found.warnings)
    assert "Only items that both" in " ".join(found.warnings)
    with pytest.raises(InputError, match="no scored item in common"):
        compare(clips([5, None]), clips([None, 5]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metrics": {"accuracy": 99.0}}, "states 99.0 for metrics/accuracy, but its items give 50.0"),
        ({"items": []}, "has no items"),
        ({"items": [{"id": "q000"}]}, "damaged or incomplete"),
        ({"metrics": {}}, "has no metrics"),
    ],
)
def test_an_edited_file_is_refused(cli, tmp_path, change, message):
    result = answers([True, False])
    outcome = cli("compare", *saved(tmp_path, result, replace(result, **change)))
    assert outcome.status == 2
    assert message in outcome.err


def test_only_the_originals_pose_format_keeps_results_apart():
    plain = score_generation([pan(20)], [pan(30)])
    inverted = score_generation([np.linalg.inv(pan(20))], [pan(30)], pose_format="w2c", reference_pose_format="c2w")
    assert inverted.settings["pose_format"] == "w2c"
    assert compare(plain, inverted).metrics["rot_err"].difference == pytest.approx(0, abs=1e-9)
    with pytest.raises(InputError, match="reference_pose_format is not set against w2c"):
        compare(plain, score_generation([pan(20)], [pan(30)], reference_pose_format="w2c"))
    assert (
        "--reference-pose-format tum was not"
        in score_generation([pan(20)], [pan(30)], reference_pose_format="tum").warnings[0]
    )
