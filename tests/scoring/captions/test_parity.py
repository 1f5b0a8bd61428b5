import json
import shutil
from itertools import pairwise

import pytest

from cinetechbench_hf.scoring.captions import aggregate, caption_counts, tokenize
from tests.scoring.captions import odd_texts
from tests.scoring.captions.coco import JAVA_READS_UTF8, coco_scores, coco_tokens
from tests.scoring.captions.published import MODELS, published

pytestmark = pytest.mark.slow


@pytest.fixture
def java(monkeypatch):
    if not shutil.which("java"):
        pytest.skip("needs Java, to run pycocoevalcap")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", JAVA_READS_UTF8)


@pytest.mark.parametrize("model", MODELS)
def test_published_descriptions_score_as_in_pycocoevalcap(real_data, model):
    recorded = json.loads((real_data / "descriptions" / "expected_coco.json").read_bytes())
    expected = recorded["models"][model]
    ids, predictions, references = published(real_data, model)
    assert [" ".join(tokenize(text)) for text in predictions] == [expected["tokens"][name] for name in ids]
    assert [" ".join(tokenize(text)) for text in references] == [recorded["reference_tokens"][name] for name in ids]

    counts = caption_counts(predictions, references)
    for metric, score in aggregate(counts.sum(axis=0)).items():
        assert score == pytest.approx(expected[metric], abs=1e-9)
    for metric in ("meteor", "rouge_l"):
        assert aggregate(counts)[metric] == pytest.approx([expected[f"item_{metric}"][name] for name in ids], abs=1e-9)


def test_tokens_equal_the_java_tokenizers(java):
    predictions, _ = odd_texts.corpus(seed=1)
    texts = predictions + odd_texts.scrambled(seed=1, count=10_000)
    expected = coco_tokens([texts])[0]
    assert [(text, line) for text, line in zip(texts, expected, strict=True) if " ".join(tokenize(text)) != line] == []


def test_every_character_is_tokenized_as_in_java(java):
    codes = [*range(0x3400), *range(0x3400, 0xD800, 61), *range(0xF900, 0x10000), *range(0x1F300, 0x1F700, 7)]
    texts = [f"ab{char}cd {char} 12{char}34" for char in map(chr, codes)]
    expected = coco_tokens([texts])[0]
    assert [(text, line) for text, line in zip(texts, expected, strict=True) if " ".join(tokenize(text)) != line] == []


def test_odd_texts_score_as_in_pycocoevalcap(java):
    predictions, references = odd_texts.corpus(seed=2)
    # Against a reference that differs in one fragment, any difference in METEOR's own splitting shows.
    scraps = odd_texts.scrambled(seed=2, count=1_500)
    predictions += [f"{first} and {second}" for first, second in pairwise(scraps)]
    references += [[f"the {first} or"] for first in scraps[:-1]]

    counts = caption_counts(predictions, references)
    for metric, (total, items) in coco_scores(predictions, references).items():
        assert aggregate(counts)[metric] == pytest.approx(items, abs=1e-9), metric
        assert aggregate(counts.sum(axis=0))[metric] == pytest.approx(total, abs=1e-9), metric
