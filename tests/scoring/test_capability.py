import pytest

from cinetechbench_hf.judges.verdicts import Verdict
from cinetechbench_hf.scoring import capability
from cinetechbench_hf.taxonomy import LABELS


def marks(dimension, *rows, protocol="standard"):
    """Rows are (true label, labels found)."""
    return {
        f"{dimension}{number}": {dimension: capability.mark(Verdict(tuple(found)), dimension, truth, protocol)}
        for number, (truth, found) in enumerate(rows)
    }


@pytest.mark.parametrize(
    ("verdict", "standard", "paper"),
    [
        (Verdict(), 0, 0),
        (Verdict(("Red",)), 1, 1),
        (Verdict(("Blue",)), -1, -1),
        (Verdict(("Blue", "Red")), 1, -1),
        (Verdict(("Red", "Blue")), 1, 1),
        (Verdict(("Red",), not_applicable=True), 1, 0),
        (Verdict(("Red",), error="timeout"), None, None),
    ],
)
def test_the_protocols_mark_a_verdict(verdict, standard, paper):
    assert capability.mark(verdict, "Colors", "Red", "standard")["score"] == standard
    assert capability.mark(verdict, "Colors", "Red", "paper")["score"] == paper


def test_the_headline_is_the_plain_mean_over_dimensions_f1_included():
    colors = marks("Colors", ("Red", ["Red"]), ("Red", ["Red"]), ("Red", ["Blue"]), ("Red", []))
    scale = marks("Scale", ("Close-Up", ["Close-Up"]), ("Close-Up", []))
    assert capability.tally(colors | scale).values() == pytest.approx(
        {"hit_rate": (3 / 4 + 1 / 2) / 2, "precision": (2 / 3 + 1) / 2, "recall": 1 / 2, "f1": (4 / 7 + 2 / 3) / 2}
    )


def test_undefined_figures_are_zero():
    assert set(capability.tally(marks("Colors", ("Red", []))).values().values()) == {0}


@pytest.mark.parametrize(
    ("found", "truth", "expected"),
    [
        ([], "Crane Shot", 0),
        (["Pan Left Shot", "Crane Shot"], "Crane Shot", 1),
        (["Pan Left Shot", "Crane Shot"], "Pan Left Shot, then Crane Shot", 1),
        (["Pan Left Shot, then Crane Shot"], "Pan Left Shot, then Crane Shot", 1),
        (["Crane Shot", "Pan Left Shot"], "Pan Left Shot, then Crane Shot", -1),
        (["Crane Shot", "Pan Left Shot"], "Pan Left Shot with Crane Shot", 1),
        (["Pan Left Shot"], "Pan Left Shot with Crane Shot", -1),
        (["Fixed Shot", "Pan Left Shot"], "Fixed Shot", -1),
    ],
)
def test_a_list_of_movements_is_ruled_in_order(found, truth, expected):
    assert capability.mark(Verdict(tuple(found)), "Movement", truth, "standard")["score"] == expected


def test_a_confusion_is_with_a_label_of_the_same_axis():
    lighting = marks("Lighting", ("Side Light", ["Soft Light", "Back Light"]), ("Side Light", []))
    assert capability.confusions(lighting) == {"Lighting": {"Side Light": {"(not mentioned)": 1, "Back Light": 1}}}


def test_groups_follow_the_true_label():
    both = marks("Lighting", ("Side Light", ["Soft Light"])) | marks("Movement", ("Pan Left Shot", []))
    assert list(map(str, capability.by_group(both))) == [
        "Lighting",
        "Lighting: direction",
        "Movement",
        "Movement: pan",
        "Movement: rotation",
    ]


def test_the_constant_description_names_the_commonest_label():
    colors = marks("Colors", ("Red", []), ("Blue", []), ("Blue", []), ("Green", []))
    assert capability.commonest_labels(colors) == {"Colors": "Blue"}
    constant = capability.tally(capability.constant_marks(colors))
    assert constant.values() == {"hit_rate": 1, "precision": 0.5, "recall": 0.5, "f1": 0.5}


def test_listing_in_one_dimension_is_enough_for_a_warning():
    honest = marks("Colors", *[("Red", ["Red"])] * 20, ("Red", []))
    assert (capability.labels_per_hit(honest), capability.listing_warnings(honest)) == (1, [])
    (warning,) = capability.listing_warnings(honest | marks("Scale", ("Close-Up", LABELS["Scale"])))
    assert "7.0 in Scale" in warning


@pytest.mark.parametrize(("hedged", "warns"), [(3, False), (5, False), (6, True), (10, True)])
def test_hedging_is_warned_of_from_1_6_labels_per_hit(hedged, warns):
    colors = marks("Colors", *[("Red", ["Red", "Blue"])] * hedged, *[("Red", ["Red"])] * (10 - hedged))
    assert [warning.code for warning in capability.listing_warnings(colors)] == ["hedging"] * warns


def test_naming_both_moves_of_a_combination_is_no_hedge():
    both = ["Pan Left Shot", "Crane Shot"]
    assert capability.listing_warnings(marks("Movement", ("Pan Left Shot with Crane Shot", both))) == []
    assert capability.listing_warnings(marks("Movement", ("Pan Left Shot", both)))
