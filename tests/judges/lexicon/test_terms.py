"""Every line of `terms/`, by its own example; and the notation."""

import pytest

from cinetechbench_hf.camera.prompts import UnreadablePromptError, asked_moves, prompt_terms
from cinetechbench_hf.judges.lexicon import find_labels
from cinetechbench_hf.lexicon.moves import SOME_MOVE, moves_in_order
from cinetechbench_hf.lexicon.sentences import split_sentences
from cinetechbench_hf.lexicon.vocabulary import GRAMMAR, NO_LABEL, Vocabulary, read_vocabulary, vocabulary_of
from cinetechbench_hf.taxonomy import DIMENSIONS, LABELS, MOVEMENT

TERMS = [(dimension, term) for dimension in DIMENSIONS for term in vocabulary_of(dimension).terms]


def terms(look_alikes):
    return [pytest.param(*pair, id=pair[1].place) for pair in TERMS if (pair[1].label == NO_LABEL) == look_alikes]


def found(text, dimension):
    if dimension == MOVEMENT:
        return {move.name for move in moves_in_order(split_sentences(text))}
    return {each.label for each in find_labels(text, dimension).evidence}


@pytest.mark.parametrize(("dimension", "term"), terms(look_alikes=False))
def test_an_example_holds_its_wording_and_gets_its_label(dimension, term):
    assert any(term.wording.spans(sentence.words) for sentence in split_sentences(term.example))
    if dimension == MOVEMENT:
        assert set(term.label.split()) <= found(term.example, dimension)
    else:
        assert term.label in found(term.example, dimension) & set(LABELS[dimension])


@pytest.mark.parametrize("term", prompt_terms().terms, ids=lambda term: term.place)
def test_an_example_of_a_prompts_term_has_its_effect(term):
    assert any(term.wording.spans(sentence.words) for sentence in split_sentences(term.example))
    if term.label.startswith("unplaced"):
        with pytest.raises(UnreadablePromptError):
            asked_moves(term.example)
        return
    moves = asked_moves(f"Pan left. {term.example}")
    assert any(move.move == "shake" for move in moves) == (term.label in ("shake", "handheld"))
    assert moves[0].steady == (term.label == "steady")


@pytest.mark.parametrize(("dimension", "term"), terms(look_alikes=True))
def test_a_look_alike_hides_a_label_that_its_example_would_get(dimension, term, monkeypatch):
    assert found(term.example, dimension) <= {SOME_MOVE}
    whole = vocabulary_of(dimension)
    without = Vocabulary(whole.lists, [each for each in whole.terms if each is not term])
    monkeypatch.setattr(whole, "search", without.search)
    assert found(term.example, dimension) - {SOME_MOVE}


def read(*lines):
    return read_vocabulary("scale.txt", enumerate(lines, 1), GRAMMAR)


@pytest.mark.parametrize(
    ("wording", "text", "words"),
    [
        ("tight single", "Two Tight-Singles.", "tight singles"),
        ("tight single", "A tight, single light.", None),
        ("low shot", "A low, very low, fairly low shot.", "low shot"),
        ("look down", "We look almost directly down.", "look almost directly down"),
        ("Colour centre", "color center", "color center"),
        ("overhead/top-down shot", "A top down shot.", "top down shot"),
        ("rule of [the] thirds", "The rule of thirds.", "rule of thirds"),
        ("[big] close-up", "A big big closeup.", "big big close up"),
        ("dolly+ in", "It dollied in.", "dollied in"),
        ("pan+ left", "Panning left.", "panning left"),
        ("pan+ left", "The panel left.", None),
        ("half * face", "Half his face.", "half his face"),
        ("*ing shot", "A sweeping shot.", "sweeping shot"),
        ("lit ... above", "Lit by a lamp from above.", "lit by a lamp from above"),
        ("lit ... above", "Lit but not from above.", None),
        ("lit ... above", "Lit, from above.", None),
        ("(camera) tower+ (over)", "The camera towers over him.", "towers"),
        ("(camera) tower+ (over)", "The man towers over him.", None),
        ("(camera) tower+ (over)", "The camera towers.", None),
        ("A LIGHT COMMA", "In an illumination (dim).", "an illumination ,"),
    ],
)
def test_notation(wording, text, words):
    (sentence,) = split_sentences(text)
    mentions = read("[Close-Up]", f"name | {wording} | {text}").search(sentence.words)
    assert next((" ".join(sentence.words[each.start : each.end]) for each in mentions), None) == words


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("name | tight single", "kind | wording | example"),
        ("noun | tight single | A tight single.", "'noun' is none of name"),
        ("name | tight [single | A tight single.", "square brackets"),
        ("name | a (tight) single | A tight single.", "round brackets"),
        ("name | TIGHT single | A tight single.", "no list TIGHT"),
        ("name | tight singles? | A tight single.", "'singles?' is not a word"),
        ("name | tight//single | A tight single.", "'' is not a word"),
        ("name | [tight] * | A tight single.", "no word that must be there"),
    ],
)
def test_a_mistake_is_named_with_its_line(line, cause):
    with pytest.raises(ValueError, match=r"scale\.txt, line 2") as error:
        read("[Close-Up]", line)
    assert cause in str(error.value)
