import doctest

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cinetechbench_hf.errors import InputError
from cinetechbench_hf.scoring.captions import (
    COLUMNS,
    aggregate,
    alignment,
    bleu4,
    caption_counts,
    caption_scores,
    meteor,
    rouge_l,
    scores,
    tokenizer,
)
from cinetechbench_hf.scoring.statistics import Tally
from tests.scoring.captions.odd_texts import EVERY_ODDITY, SENTENCES, corpus

TEXT = " ".join(SENTENCES)
odd_text = st.lists(st.sampled_from([*EVERY_ODDITY, *SENTENCES, " "]) | st.text(max_size=3), max_size=5).map("".join)


@pytest.mark.parametrize("module", [scores, tokenizer])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_stored_columns_keep_their_names_and_meaning():
    (row,) = caption_counts(["The dogs ran home"], ["The dog ran home today"])
    assert dict(zip(COLUMNS, row, strict=True)) == pytest.approx(
        {
            **{f"bleu_matches_{order}": count for order, count in enumerate([3, 1, 0, 0], 1)},
            **{f"bleu_ngrams_{order}": count for order, count in enumerate([4, 3, 2, 1], 1)},
            "bleu_reference_length": 5,
            "meteor_prediction_length": 0.25 + 3 * 0.75,
            "meteor_reference_length": 0.25 + 4 * 0.75,
            "meteor_prediction_matches": 0.25 + 2.6 * 0.75,
            "meteor_reference_matches": 0.25 + 2.6 * 0.75,
            "meteor_matched_words": 4,
            "meteor_chunks": 1,
            "rouge_l": 2.44 * 0.75 * 0.6 / (0.6 + 1.44 * 0.75),
            "items": 1,
        }
    )


def test_single_metrics_equal_the_joint_call():
    items = corpus(seed=3, items_per_kind=1)
    assert caption_scores(*items) == pytest.approx(
        {"bleu4": bleu4(*items), "meteor": meteor(*items), "rouge_l": rouge_l(*items)}, abs=1e-12
    )


def test_identical_and_empty_texts():
    assert caption_scores([TEXT], [TEXT]) == pytest.approx({"bleu4": 100, "meteor": 100, "rouge_l": 100})
    zeros = pytest.approx({"bleu4": 0, "meteor": 0, "rouge_l": 0}, abs=1e-9)
    assert caption_scores([""], [TEXT]) == zeros
    assert caption_scores([TEXT], [""]) == zeros


def test_any_kind_of_sequence_will_do():
    expected = caption_scores(SENTENCES[:2], SENTENCES[2:4])
    assert caption_scores(np.array(SENTENCES[:2]), np.array(SENTENCES[2:4])[:, None]) == expected
    assert caption_scores(iter(SENTENCES[:2]), (SENTENCES[2], (SENTENCES[3],))) == expected


def test_rows_do_not_depend_on_how_the_work_is_split(monkeypatch):
    predictions, references = corpus(seed=4, items_per_kind=1)
    expected = caption_counts(predictions, references)
    monkeypatch.setattr(scores, "_CHUNK_TOKENS", 800)
    monkeypatch.setattr(alignment, "_BATCH_MATCHES", 1_000)
    assert (caption_counts(predictions[::-1], references[::-1])[::-1] == expected).all()


@settings(max_examples=40)
@given(st.lists(st.tuples(odd_text, st.lists(odd_text, min_size=1, max_size=2)), min_size=1, max_size=3))
def test_any_texts_score_within_range_and_alone(items):
    predictions, references = zip(*items, strict=True)
    counts = caption_counts(predictions, references)
    for values in aggregate(counts).values():
        assert ((values >= 0) & (values <= 100 + 1e-9)).all()
    assert (caption_counts(predictions[-1:], references[-1:]) == counts[-1:]).all()


def test_counts_give_intervals():
    counts = caption_counts([f"{sentence} {SENTENCES[0]}" for sentence in SENTENCES], SENTENCES)
    tally = Tally(SENTENCES, counts, aggregate)
    for metric, (low, high) in tally.intervals().items():
        assert 0 < low < tally.values()[metric] < high < 100


def test_a_looping_reply_is_scored():
    (row,) = caption_counts(["the " * 20_000], [TEXT])
    assert row[COLUMNS.index("bleu_matches_1")] == TEXT.lower().split().count("the")
    assert 0 < aggregate(row)["meteor"] < 1
    assert meteor(["the " * 20_000], ["The " * 20_000]) == 100


def test_one_enormous_word_is_scored():
    assert meteor(["ha" * 400_000], [TEXT]) == 0


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        (["a", None], ["a", "b"], "prediction for 'y.jpg' is NoneType, not text"),
        (["a", "b"], ["a", [float("nan")]], "reference for 'y.jpg' is float, not text"),
        (["a", ["b"]], ["a", "b"], "prediction for 'y.jpg' is list, not text"),
        (["a", "b"], ["a", []], "no reference for 'y.jpg'"),
        (["a", "b"], ["a"], "2 predictions but 1 references"),
        (["a"], ["a"], "1 predictions but 2 ids"),
        ([], [], "no predictions"),
        ("ab", "ab", "predictions as a list"),
        (["a", "b"], {"x.jpg": "a", "y.jpg": "b"}, "references as a list"),
        (["a", "b " * 100_001], ["a", "b"], "prediction for 'y.jpg' has more than the limit of 100,000 words"),
        (["a", "b"], ["a", "镜" * 100_001], "reference for 'y.jpg' has more than the limit of 100,000 words"),
        (["a", "b " * 3_000], ["a", "b " * 2_000], "'y.jpg' .* more than 5,000,000 places"),
    ],
)
def test_bad_input_is_refused_by_name(predictions, references, message):
    with pytest.raises(InputError, match=message):
        caption_counts(predictions, references, ids=["x.jpg", "y.jpg"])
