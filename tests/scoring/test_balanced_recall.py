import pytest
from hypothesis import given
from hypothesis import strategies as st

from cinetechbench_hf.judges.lexicon import LexiconJudge
from cinetechbench_hf.judges.verdicts import Query, Verdict
from cinetechbench_hf.scoring import balanced_recall, capability
from cinetechbench_hf.taxonomy import LABELS, MOVEMENT, STILL_DIMENSIONS
from tests.scoring.test_capability import marks

PAN, TILT, ZOOM = "Pan Left Shot", "Tilt Up Shot", "Zoom In Shot"


def score(marked):
    return balanced_recall.tally(marked).values()["balanced_recall"]


@pytest.mark.parametrize(
    ("dimension", "truth", "found", "credit"),
    [
        ("Colors", "Red", ["Red"], 1),
        ("Colors", "Red", ["Blue", "Red", "Green"], 1 / 3),
        ("Colors", "Red", ["Blue"], 0),
        ("Colors", "Red", [], 0),
        ("Lighting", "Soft Light", ["Low Key", "Soft Light", "Side Light"], 1),
        ("Lighting", "Soft Light", ["Low Key", "Soft Light", "Hard Light"], 1 / 2),
        ("Angle", "Back Shot", ["Low Angle Shot", "High Angle Shot", "Back Shot"], 1),
        (MOVEMENT, PAN, [PAN, ZOOM], 1 / 2),
        (MOVEMENT, f"{PAN}, then {TILT}", [PAN, TILT], 1),
        (MOVEMENT, f"{PAN}, then {TILT}", [f"{PAN}, then {TILT}"], 1),
        (MOVEMENT, f"{PAN}, then {TILT}", [PAN, TILT, ZOOM], 1 / 3),
        (MOVEMENT, f"{PAN}, then {TILT}", [TILT, PAN], 0),
    ],
)
def test_credit_is_shared_among_the_labels_on_the_true_axis(dimension, truth, found, credit):
    assert score(marks(dimension, (truth, found))) == pytest.approx(credit)


def test_labels_weigh_alike_and_so_do_dimensions():
    colors = marks("Colors", *[("Red", ["Red"])] * 3, ("Red", []), ("Blue", []))
    both = colors | marks("Scale", ("Close-Up", ["Close-Up"]))
    assert score(both) == pytest.approx((3 / 8 + 1) / 2)
    assert balanced_recall.chance(both) == pytest.approx((1 / 2 + 1) / 2)


def test_chance_counts_each_axis_and_a_blind_text_can_reach_it():
    blind = marks("Lighting", *[(label, ["Low Key", "Soft Light", "Top Light"]) for label in LABELS["Lighting"]])
    assert score(blind) == pytest.approx(3 / 7) == balanced_recall.chance(blind)


def test_a_failed_verdict_is_left_out_and_the_rest_can_still_be_paired():
    whole = marks("Colors", ("Blue", []), ("Green", ["Green"]), ("Red", ["Red"]))
    failed = whole | {"Colors0": {"Colors": capability.mark(Verdict(error="timeout"), "Colors", "Blue", "standard")}}
    assert (score(whole), score(failed)) == pytest.approx((2 / 3, 1))
    difference = balanced_recall.tally(whole).against(balanced_recall.tally(failed))["balanced_recall"]
    assert (difference.difference, difference.items) == (0, 2)


def test_a_ruling_without_a_list_cannot_be_counted():
    ruled = {"clip": {MOVEMENT: capability.mark(Verdict(ruling=1), MOVEMENT, PAN, "standard")}}
    assert not balanced_recall.is_countable(ruled)
    assert balanced_recall.is_countable(marks(MOVEMENT, (PAN, [PAN]), (PAN, [])))


STILL_LABELS = [(dimension, label) for dimension in STILL_DIMENSIONS for label in LABELS[dimension]]
MOVES = st.sampled_from(["Fixed Shot", PAN, TILT, ZOOM, "Tracking Shot", "Trucking Left Shot"])
COMBINED = st.builds("{}{}{}".format, MOVES, st.sampled_from([" with ", ", then ", ", then adds "]), MOVES)
BENCHMARKS = st.lists(st.sampled_from(STILL_LABELS), min_size=1, max_size=60) | st.lists(
    st.tuples(st.just(MOVEMENT), MOVES | COMBINED), min_size=1, max_size=30
)
CLAIMS = st.sampled_from([f"{dimension}: {label}." for dimension, label in STILL_LABELS]) | MOVES | COMBINED


@given(BENCHMARKS, st.lists(CLAIMS, max_size=25), st.sampled_from([" ", ", ", "\n", ", then "]))
def test_a_text_written_without_looking_scores_chance_at_most(truths, claims, gap):
    text = gap.join(claims)
    queries = [Query(text, dimension, label if dimension == MOVEMENT else None) for dimension, label in truths]
    blind = {
        str(number): {dimension: capability.mark(verdict, dimension, label, "standard")}
        for number, ((dimension, label), verdict) in enumerate(zip(truths, LexiconJudge().judge(queries), strict=True))
    }
    assert score(blind) <= balanced_recall.chance(blind) + 1e-12
