import doctest

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cinetechbench_hf import InputError
from cinetechbench_hf.judges import lexicon
from cinetechbench_hf.judges.lexicon import LexiconJudge, find_labels
from cinetechbench_hf.judges.verdicts import Query
from cinetechbench_hf.lexicon.sentences import LONGEST_SENTENCE, split_sentences
from cinetechbench_hf.taxonomy import DIMENSIONS, LABELS

THEN, WITH = "Pan Left Shot, then Tilt Up Shot", "Dolly Out Shot with Zoom In Shot"


def verdict_on(text, truth):
    return LexiconJudge().judge([Query(text, "Movement", truth)])[0]


@pytest.mark.parametrize(
    ("text", "truth", "ruling"),
    [
        ("The camera pans left.", "Pan Left Shot", 1),
        ("The camera pans right.", "Pan Left Shot", -1),
        ("The camera pans across the room.", "Pan Left Shot", 0),
        ("The camera zooms.", "Pan Left Shot", -1),
        ("The camera orbits the car.", "Pan Left Shot", -1),
        ("A man walks left.", "Pan Left Shot", 0),
        ("The camera does not pan left.", "Pan Left Shot", 0),
        ("The camera holds still, then pans left.", "Pan Left Shot", 1),
        ("The camera holds still, then pans left.", "Fixed Shot", -1),
        ("The camera is static and never pans.", "Fixed Shot", 1),
        ("The camera pans left, then tilts up.", THEN, 1),
        ("The camera pans left and tilts up.", THEN, 1),
        ("The camera tilts up after panning left.", THEN, 1),
        ("The camera tilts up, then pans left.", THEN, -1),
        ("The camera pans left after tilting up.", THEN, -1),
        ("The camera pans left while tilting up.", THEN, -1),
        ("The camera tilts up, then pans left. The tilt up is slow.", THEN, -1),
        ("The camera pans left.", THEN, -1),
        ("The camera dollies out while zooming in.", WITH, 1),
        ("The lens zooms in as the camera pulls back.", WITH, 1),
        ("The camera dollies out, then zooms in.", WITH, -1),
        ("The camera dollies in while zooming out.", WITH, -1),
        ("A dolly zoom.", WITH, 0),
        ("A dolly zoom: the camera pulls back while zooming in.", WITH, 1),
        ("The camera pans left, and then also tilts up.", "Pan Left Shot, then adds Tilt Up Shot", 1),
        ("The camera tilts up, and then also pans left.", "Pan Left Shot, then adds Tilt Up Shot", -1),
        ("The camera pans left, then right, then pans left.", "Pan Right Shot, then Pan Left Shot", 1),
        ("The camera rises, then zooms in.", "Crane Up Shot followed by Zoom In", 1),
    ],
)
def test_ruling_on_a_movement(text, truth, ruling):
    assert verdict_on(text, truth).ruling == ruling


@pytest.mark.parametrize("joiner", [" with ", ", then ", ", then adds "])
def test_each_combined_label_describes_itself_and_order_matters(joiner):
    moves = [label for label in LABELS["Movement"] if label != "Fixed Shot"]
    for first in moves:
        for second in set(moves) - {first}:
            truth = first + joiner + second
            assert verdict_on(truth, truth).ruling == 1, truth
            assert verdict_on(second + joiner + first, truth).ruling == (1 if joiner == " with " else -1), truth


def test_a_true_movement_that_cannot_be_read_is_a_failure_and_no_score():
    verdict = verdict_on("The camera pans left.", "Snorricam")
    assert verdict.ruling is None
    assert "Snorricam" in verdict.error


def test_evidence_points_into_the_text_as_given():
    text = "İ ﬁnd 🎬\r\n**Scale:** a Medium\u00a0Close‑Up."
    (evidence,) = find_labels(text, "scale").evidence
    assert (evidence.label, evidence.words) == ("Medium Close-Up", "Medium\u00a0Close‑Up")
    assert text[evidence.start : evidence.end] == evidence.words


def test_a_looping_text_gives_a_small_verdict_and_its_end_is_still_read():
    verdict = find_labels("a close-up of a close-up and " * 2000 + "at last a long shot", "Scale")
    assert verdict.labels == ("Close-Up", "Long Shot")
    assert len(verdict.evidence) == 4


def test_an_unknown_dimension_is_refused():
    with pytest.raises(InputError, match="no dimension 'Mood'"):
        find_labels("A close-up.", "Mood")


def test_the_docstring_example_runs():
    assert doctest.testmod(lexicon) == (0, 1)


PIECES = st.sampled_from(
    [
        *(label for labels in LABELS.values() for label in labels),
        *DIMENSIONS,
        *("not", "or", "and", "then", "after", "the camera", "is", "it", "soft", "medium", "red", "mm", "50", "٨٥"),
        *(":", ",", ".", "?", "\n", "\n\n", "\r\n", "-", "**", "#", "|", "(", "<think>", "</think>", "@", "'s", "²"),
    ]
)


@settings(max_examples=300)
@given(st.lists(PIECES | st.text(max_size=5), max_size=30), st.sampled_from(["", " "]))
def test_any_text_gets_sound_verdicts(pieces, gap):
    text = gap.join(pieces)
    queries = [Query(text, each, THEN if each == "Movement" else None) for each in DIMENSIONS]
    for query, verdict in zip(queries, LexiconJudge().judge(queries), strict=True):
        assert verdict.error is None
        assert set(verdict.labels) <= set(LABELS[query.dimension]) & {each.label for each in verdict.evidence}
        assert all(each.words and text[each.start : each.end] == each.words for each in verdict.evidence)
        assert (verdict.ruling in (-1, 0, 1)) == (query.dimension == "Movement")


@given(st.lists(PIECES, min_size=1, max_size=4))
def test_no_sentence_outgrows_the_bound_that_keeps_time_linear(pieces):
    assert all(len(each.words) <= LONGEST_SENTENCE for each in split_sentences((" ".join(pieces) + " ") * 150))
