"""How a text is laid out changes no verdict, and neither does skipping the terms whose words are absent."""

import re

import pytest

from cinetechbench_hf.judges.lexicon import find_labels
from cinetechbench_hf.lexicon.sentences import split_sentences
from cinetechbench_hf.lexicon.vocabulary import vocabulary_of
from cinetechbench_hf.taxonomy import DIMENSIONS, STILL_DIMENSIONS
from tests.judges.lexicon.readings import MODELS, descriptions
from tests.judges.lexicon.test_sentences import cases

SENTENCES = [case.values[:2] for case in cases("stills.txt", "styles.txt", "moves.txt")]
LINE_BREAKS = ["\r\n", "\r", "\v", "\f", "\x1c", "\x1d", "\x1e", "\x85", "\u2028", "\u2029"]
WRAPPED = "## Scale\nMedium\n\nThe light is not \nhard but soft, and the camera pans\nleft.\n- Angle: low\n- No zoom"


def labels(text, dimensions=DIMENSIONS):
    return [find_labels(text, dimension).labels for dimension in dimensions]


@pytest.mark.parametrize("line_break", LINE_BREAKS)
def test_every_kind_of_line_break_reads_alike(line_break):
    assert sum(labels(WRAPPED), ()) == ("Medium Shot", "Low Angle Shot", "Soft Light", "Pan Left Shot")
    for text in [WRAPPED, *(text for _, text in SENTENCES if "\n" in text and "\r" not in text)]:
        assert labels(text.replace("\n", line_break)) == labels(text), text


def test_spacing_out_every_hyphen_of_real_descriptions_changes_no_label(real_data):
    for model in MODELS:
        for item, text in descriptions(real_data, model).items():
            spaced = re.sub(r"(?<=\w)-(?=\w)", " - ", text)
            assert labels(spaced, STILL_DIMENSIONS) == labels(text, STILL_DIMENSIONS), (model, item)


def test_skipping_terms_whose_words_are_absent_hides_no_match():
    for dimension, text in SENTENCES:
        vocabulary = vocabulary_of(dimension)
        for words in (sentence.words for sentence in split_sentences(text)):
            every = [
                (term.label, start, end)
                for term in vocabulary.terms
                for start, end in dict(sorted(term.wording.spans(words))).items()
            ]
            assert [(each.label, each.start, each.end) for each in vocabulary.search(words)] == every, text
