"""What a term is said of: "the lighting is soft" and "the camera tilts up", as against "soft skin" and "she tilts up".

Each dimension's file in `terms/` lists the words for its own SUBJECT. The other lists are in `grammar.txt`.
"""

from typing import Literal

from ..taxonomy import MOVEMENT
from .sentences import Sentence
from .vocabulary import GRAMMAR, Kind, Mention, vocabulary_of
from .wordings import Words

_LONGEST_PREDICATE = 10  # words between "the lighting is" and an adjective
_LONGEST_OPENING = 8  # words in which a sentence names its subject
_INFLECTIONS = ("s", "ing", "ed")


def applies(sentence: Sentence, mention: Mention, dimension: str, it_is_camera: bool = False) -> bool:
    """Tell whether a term stands where its kind counts."""
    if sentence.is_prompt and _is_a_command(sentence, mention):
        return True
    match mention.kind:
        case Kind.ADJECTIVE:
            return _describes_the_subject(sentence, mention, dimension)
        case Kind.VERB | Kind.ACTION:
            return _camera_does_it(sentence, mention, it_is_camera)
        case Kind.WEAK if sentence.is_prompt:
            return False  # "a steady shot" is too little to hold a video to
        case Kind.TOPIC | Kind.WEAK:
            return is_about(sentence, dimension)
        case Kind.HEADING:
            return dimension in sentence.topics and not _describes_another_thing(sentence.words, mention)
    return True


def is_about(sentence: Sentence, dimension: str) -> bool:
    return dimension in sentence.topics or bool(vocabulary_of(dimension).lists["SUBJECT"].spans(sentence.words))


def speaks_of_camera(sentence: Sentence, it_is_camera: bool) -> bool:
    """Tell whether the camera is this sentence's subject, and so what the next one's "it" stands for."""
    opening = range(sentence.body, min(len(sentence.words), sentence.body + _LONGEST_OPENING))
    subjects = [place for place in opening if _is_camera(sentence.words, place, it_is_camera)]
    return any(not GRAMMAR["SHOWS_A_THING"].ends(sentence.words, place) for place in subjects)


def _describes_the_subject(sentence: Sentence, mention: Mention, dimension: str) -> bool:
    """Accept "soft, warm light", "the light is warm and soft" and "Lighting: soft"."""
    words, lists = sentence.words, vocabulary_of(dimension).lists
    if lists["BEFORE_ITS_NOUN"].comes_after(words, mention.end) or _is_listed(sentence, mention):
        return True
    if not GRAMMAR["AFTER_A_PREDICATE"].comes_after(words, mention.end):
        return False
    if GRAMMAR["BEFORE_ANOTHER_THING"].comes_after(words, mention.end):
        return False
    under_heading = dimension in sentence.topics and mention.start >= sentence.body
    for place in reversed(range(max(0, mention.start - _LONGEST_PREDICATE), mention.start + 1)):
        if under_heading and (place == sentence.body or GRAMMAR["IT_IS"].comes_before(words, place)):
            return True
        if lists["BEFORE_A_PREDICATE"].comes_before(words, place):
            return True
        if place and GRAMMAR["ENDS_A_PREDICATE"].ends(words, place - 1):
            break
    return lists["SUBJECT"].comes_before(words, mention.start)


def _is_listed(sentence: Sentence, mention: Mention) -> bool:
    """Accept a label that is spelt as in the taxonomy and stands alone, as in "Close-Up, Central, Red"."""
    neighbors = {sentence.words[mention.start - 1], sentence.words[mention.end]}  # the last word is a full stop
    return sentence.tokens[mention.start][0] == mention.label and neighbors <= {",", ";", "."}


def _describes_another_thing(words: Words, mention: Mention) -> bool:
    """Catch "soft, pale skin" and "the blur is moderate"."""
    return mention.end - mention.context == 1 and (
        GRAMMAR["BEFORE_ANOTHER_THING"].comes_after(words, mention.end)
        or GRAMMAR["ANOTHER_THING_IS"].comes_before(words, mention.start)
    )


def _is_a_command(sentence: Sentence, mention: Mention) -> bool:
    """Accept "a lake, move left" and "a lake tilt up", but not "he sits, moves left" or "a highway, truck, sunset"."""
    lists, words = vocabulary_of(MOVEMENT).lists, sentence.words
    first, last = words[mention.start], words[mention.end - 1]
    opens = lists["BEFORE_A_COMMAND"].comes_before(words, mention.start)
    closes = lists["AFTER_A_COMMAND"].comes_after(words, mention.end)
    if first.endswith(_INFLECTIONS) or last.endswith((*_INFLECTIONS, "motion", "movement")):
        is_joined = "_" in mention.label and lists["BEFORE_A_SURE_VERB"].comes_before(words, mention.start)
        return (opens or is_joined) and first in lists["ONLY_A_CAMERA"].words
    if MOVEMENT in sentence.topics and first in lists["TRADE"].words:
        return True
    if mention.end - mention.start == 1:
        return opens and closes and first in lists["COMMAND"].words
    if opens or first not in lists["TRADE"].words or lists["PLURAL"].comes_before(words, mention.start):
        return opens
    return closes or lists["BEFORE_A_NOUN"].comes_before(words, mention.start)


def _camera_does_it(sentence: Sentence, mention: Mention, it_is_camera: bool) -> bool:
    """An everyday verb needs the camera as its subject. A verb of the trade only needs no other subject."""
    words, start = sentence.words, mention.start
    is_jargon, under_heading = mention.kind is Kind.VERB, MOVEMENT in sentence.topics
    doer = GRAMMAR["CAMERA_DOES"].start_before(words, start)
    if doer is not None and _is_camera(words, doer):
        return True
    may_be_adjective = mention.end in GRAMMAR["AS_AN_ADJECTIVE"].ends(words, start)
    if may_be_adjective and not GRAMMAR["AFTER_A_VERB"].comes_after(words, mention.end):
        return False
    if GRAMMAR["IT_DOES"].comes_before(words, start):
        is_of_a_thing = not is_jargon and GRAMMAR["A_THING_DOES"].comes_before(words, start)
        it_is_camera |= under_heading or "camera" in words[: sentence.body]
        return not is_of_a_thing and (it_is_camera or _subject(sentence, start, False) == "camera")
    if GRAMMAR["ADDS_A_MOVE"].comes_before(words, start) and (
        under_heading or _subject(sentence, start, it_is_camera) == "camera"
    ):
        return True
    if GRAMMAR["AS_A_NOUN"].comes_before(words, start) or GRAMMAR["PICTURE_DOES"].comes_before(words, start):
        return is_jargon
    is_a_phrase = words[start] in GRAMMAR["PREPOSITION"].words  # "from a fixed position"
    if not is_a_phrase and not GRAMMAR["SHARES_A_SUBJECT"].comes_before(words, start):
        return False  # the word before it is its subject
    if subject := _subject(sentence, start, it_is_camera):
        return subject == "camera"
    leads_up = words[start].endswith("ing") and GRAMMAR["CAMERA_FOLLOWS"].comes_after(words, mention.end)
    return is_jargon or under_heading or leads_up


def _subject(sentence: Sentence, end: int, it_is_camera: bool) -> Literal["camera", "other"] | None:
    """Tell whom the words up to a place are about."""
    words = sentence.words
    subject: Literal["camera", "other"] | None = None
    may_return = False  # to the camera, as in "the camera pans as he runs, then tilts up"
    for place in range(sentence.body, end):
        if _is_camera(words, place, it_is_camera) or GRAMMAR["NAMES_A_MOVE"].ends(words, place):
            subject, may_return = "camera", True
        elif GRAMMAR["LEAVES_THE_SUBJECT"].ends(words, place):
            subject, may_return = "other", False
        elif GRAMMAR["NEW_SUBJECT" if subject else "SOMEONE"].ends(words, place):
            subject = "other"
        elif may_return and GRAMMAR["BACK_TO_THE_SUBJECT"].ends(words, place):
            subject = "camera"
    return subject


def _is_camera(words: Words, place: int, it_is_camera: bool = False) -> bool:
    """The camera is no subject in "walks toward the camera" or "enters the frame"."""
    if words[place] == "it":
        return it_is_camera
    if words[place] == "which":
        return GRAMMAR["BEFORE_WHICH"].comes_before(words, place)
    return words[place] in GRAMMAR["CAMERA"].words and not GRAMMAR["BEFORE_AN_OBJECT"].comes_before(words, place)
