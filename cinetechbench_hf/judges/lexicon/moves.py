"""The camera's moves that a description asserts, in the order of its words."""

from collections.abc import Sequence
from dataclasses import replace

from ...taxonomy import LABELS, MOVEMENT
from .negation import asserted
from .sentences import Sentence
from .subject import applies, speaks_of_camera
from .vocabulary import Kind, Mention, longest, vocabulary_of

FIXED, TRACKING = "Fixed Shot", "Tracking Shot"
SOME_MOVE = "Move"  # the camera moves, and the text does not say how
# The moves that lack a direction, each with its verb.
_VERBS = {"Pan": "pan", "Tilt": "tilt", "Zoom": "zoom", "Dolly": "dolly", "Trucking": "truck", "Rolling": "roll"}
_LONGEST_DIRECTION = 15  # words

Said = tuple[Sentence, list[Mention]]


def moves_by_sentence(sentences: Sequence[Sentence]) -> list[Said]:
    said: list[Said] = []
    seen = set()  # a model that loops says nothing new
    it_is_camera = False
    open_verb = ""  # of a move that still lacks its direction, as after "The camera pans."
    for sentence in sentences:
        if (key := (sentence, it_is_camera, open_verb)) not in seen:
            seen.add(key)
            moves = _completed(sentence, _asserted_moves(sentence, it_is_camera), open_verb)
            said.append((sentence, moves))
            if moves:
                open_verb = _VERBS.get(moves[-1].label, "")
            elif not _is_a_field(sentence):
                open_verb = ""
        it_is_camera = speaks_of_camera(sentence, it_is_camera)
    return _without_the_vague(said)


def _is_a_field(sentence: Sentence) -> bool:
    """Tell whether a sentence is like "Speed: slow", which may stand between "Type: pan" and "Direction: left"."""
    return MOVEMENT in sentence.topics or (sentence.body > 0 and not sentence.topics)


def _asserted_moves(sentence: Sentence, it_is_camera: bool) -> list[Mention]:
    vocabulary = vocabulary_of(MOVEMENT)
    found = [each for each in vocabulary.search(sentence.words) if applies(sentence, each, MOVEMENT, it_is_camera)]
    # "A tracking shot to the left" names two moves in the same words.
    tracking = [each for each in found if each.label == TRACKING and each.kind is Kind.NAME]
    moves = [*longest(tracking), *longest(each for each in found if each not in tracking)]
    for move in moves.copy():  # the second direction of "pans left, then right"
        for start in vocabulary.lists["AND_ANOTHER_WAY"].ends(sentence.words, move.end):
            moves += _read_after(sentence.words[move.start], sentence, start)
    return asserted(sentence, sorted(moves, key=lambda move: move.start))


def _read_after(verb: str, sentence: Sentence, start: int) -> list[Mention]:
    """Give the move, if any, that the words from one place onward would name if they followed a verb."""
    if not verb:
        return []
    words = (verb, *sentence.words[start : start + _LONGEST_DIRECTION])
    return [
        replace(move, start=start, end=start + move.end - 1, context=start)
        for move in longest(vocabulary_of(MOVEMENT).search(words))
        if move.start == 0 and move.end > 1 and move.label in LABELS[MOVEMENT]
    ]


def _completed(sentence: Sentence, moves: Sequence[Mention], open_verb: str) -> list[Mention]:
    """Let everyday words complete or explain the move before them: "A slow pan. It moves left" is one pan."""
    lists = vocabulary_of(MOVEMENT).lists
    if not all(move.kind.is_paraphrase or move.label == SOME_MOVE for move in moves):
        open_verb = ""  # this sentence names a move of its own
    kept: list[Mention] = []
    for move in moves:
        lead = sentence.words[kept[-1].end if kept else 0 : move.start + 1]
        if not move.kind.is_paraphrase or lists["ANOTHER_MOVE"].spans(lead):
            kept.append(move)
        elif completion := _read_after(open_verb, sentence, move.start + 1):
            kept.append(replace(completion[0], start=move.start, context=move.context))
        elif not (kept and _only_explains(sentence, move, kept[-1])):
            kept.append(move)
        open_verb = _VERBS.get(kept[-1].label, "")
    if open_verb and sentence.topics <= {MOVEMENT}:  # "Direction: left"
        for _, end in lists["DIRECTION_IS"].spans((".", *sentence.words)):
            kept += _read_after(open_verb, sentence, end - 1)
    return kept


def _only_explains(sentence: Sentence, move: Mention, earlier: Mention) -> bool:
    """Catch "pans left to follow her" and "zooms in, moving closer", where the camera does not travel."""
    family = earlier.label.split()[0]
    if family not in ("Pan", "Tilt", "Zoom"):
        return False
    again = _read_after(_VERBS[family], sentence, move.start + 1)
    return move.label == TRACKING or any(each.label == earlier.label for each in again)


def _without_the_vague(said: Sequence[Said]) -> list[Said]:
    """Keep "the camera moves" only where nothing clearer is said, and "a steady shot" only where nothing moves."""
    moves = [move for _, own in said for move in own]
    any_move = any(move.label != FIXED and move.label in (SOME_MOVE, *LABELS[MOVEMENT]) for move in moves)
    anything_clear = any(move.label != SOME_MOVE and not _only_steady(move) for move in moves)

    def is_kept(move: Mention) -> bool:
        return not (anything_clear if move.label == SOME_MOVE else any_move and _only_steady(move))

    return [(sentence, list(filter(is_kept, own))) for sentence, own in said]


def _only_steady(move: Mention) -> bool:
    return move.label == FIXED and move.kind.is_paraphrase
