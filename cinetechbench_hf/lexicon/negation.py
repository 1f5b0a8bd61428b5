"""Whether a sentence asserts a term, or only denies, contrasts, supposes or asks about it.

A cue such as "not" reaches forward until a new claim starts. So "does not rely on a close-up" denies the close-up, and
"does not smile in this close-up" does not. The cues, and the words that end their reach, are in `terms/grammar.txt`.
"""

from collections.abc import Sequence

from .sentences import Sentence
from .vocabulary import GRAMMAR, Mention
from .wordings import Words, is_adverb

_LONGEST_QUESTION = 13  # words; a long statement may only trail off in a question
_LONGEST_REACH = 9  # words from a cue, or from an "or" after it


def asserted(sentence: Sentence, mentions: Sequence[Mention]) -> list[Mention]:
    """Keep the mentions that the sentence puts forward as true."""
    words = sentence.words
    if not mentions or (words[-1] == "?" and not sentence.body and len(words) <= _LONGEST_QUESTION):
        return []
    cues = GRAMMAR["DENIAL"].spans(words)
    for first, last in GRAMMAR["NOT_A_DENIAL"].spans(words) if cues else ():
        cues = [(start, end) for start, end in cues if not first <= start < last]
    return [mention for mention in mentions if not _is_denied(words, mention, cues, mentions)]


def _is_denied(words: Words, mention: Mention, cues: Sequence[tuple[int, int]], mentions: Sequence[Mention]) -> bool:
    if GRAMMAR["DENIED_AFTERWARD"].comes_after(words, mention.end):
        return not GRAMMAR["STILL_MEANT"].comes_after(words, mention.end)
    if GRAMMAR["DENIAL_AT_HAND"].comes_before(words, mention.start):
        return True
    term_ends = {each.end for each in mentions if each.end <= mention.start}
    return any(_reaches(words, cue, mention, term_ends) for cue in cues if cue[1] <= mention.start)


def _reaches(words: Words, cue: tuple[int, int], mention: Mention, term_ends: set[int]) -> bool:
    """Walk from a cue to a term, over the items of a list if there is one."""
    item_start, is_spent = cue[1], False  # a cue is spent on the first term of each item
    for place in range(cue[1], mention.start):
        is_spent |= place in term_ends
        if _starts_an_item(words, place, cue[0], mention):
            item_start, is_spent = place + 1, False
        elif place - item_start >= _LONGEST_REACH or _starts_a_claim(words, place, item_start):
            return False
    return not is_spent or GRAMMAR["PART_OF"].comes_before(words, mention.start)


def _starts_a_claim(words: Words, place: int, item_start: int) -> bool:
    if words[place] in ("a", "an", "the"):  # "does not rely on a close-up", but "without any cuts the camera pans"
        is_object = sum(not is_adverb(word) for word in words[item_start:place]) <= 1
        return not (is_object or GRAMMAR["TAKES_AN_OBJECT"].comes_before(words, place))
    return bool(GRAMMAR["NEW_CLAIM"].ends(words, place))


def _starts_an_item(words: Words, place: int, cue_start: int, mention: Mention) -> bool:
    if words[place] == "and":  # "avoids A and B", but not "avoids A, and B does the work"
        is_last = GRAMMAR["LIST_CLOSES"].comes_after(words, mention.end) and mention.start - place <= 2
        return is_last and bool(GRAMMAR["REFUSAL"].ends(words, cue_start))
    return bool(GRAMMAR["NEXT_ITEM"].ends(words, place)) and words[place + 1] not in ("only", "just")
