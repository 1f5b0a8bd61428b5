"""Reading which option a reply chooses. Where a person would be unsure, the reader gives no choice.

A reply mentions options for many reasons: to choose one, but also to define, compare and reject the others. So the
reader looks for the sentence that commits to a choice:

1. `text` finds the passage that holds the answer (outside the thoughts, and inside any answer tag or JSON field),
   splits it into sentences and removes markup.
2. `mentions` finds where a sentence names options, by letter or by text. `moves` adds reworded camera movements.
3. `claims` gives each mention a stance, from "declared" down to "denied", using the phrases in `cues`.
4. `decision` weighs the claims. It gives a `Reading`: a choice with its evidence, or the reason why there is none.

`paper` is the rule of the benchmark's own scripts, and shares no code with these.
"""

from collections.abc import Iterable, Mapping

from ...errors import InputError
from .claims import Passage
from .decision import Reading, Unread, decide
from .mentions import parse_options
from .text import answer_passages, ends_in_thought

__all__ = ["READER_VERSION", "Reading", "Unread", "read_choice", "read_reply"]

READER_VERSION = 4


def read_choice(reply: str, options: Mapping[str, str] | Iterable[str]) -> str | None:
    """Give the letter that a reply chooses, or None. `options` maps letters to texts, or lists the texts from A.

    >>> read_choice("It is not a close-up; it is a long shot.", ["Close-Up", "Long Shot"])
    'B'
    """
    return read_reply(reply, options).choice


def read_reply(reply: str, options: Mapping[str, str] | Iterable[str]) -> Reading:
    """Give a reply's choice with the words that it rests on, or the reason why it has none.

    >>> read_reply("A close-up shows less. So I choose B.", ["Close-Up", "Long Shot"]).evidence
    'So I choose B.'
    >>> print(read_reply("Either A or B.", ["Close-Up", "Long Shot"]).reason)
    several
    """
    if not isinstance(reply, str) or isinstance(options, str):
        raise InputError("A reply is read from text, with its options as a list or a mapping from letters.")
    if not reply.strip():
        return Reading(reason=Unread.EMPTY)
    offered = parse_options(options)
    if (letter := reply.strip().upper()) in offered.texts:
        return Reading(letter, reply.strip())
    for passage in answer_passages(reply):
        reading = decide(Passage(passage, offered))
        if reading.reason is not Unread.NO_CHOICE:
            return reading
    return Reading(reason=Unread.CUT_SHORT if ends_in_thought(reply) else Unread.NO_CHOICE)
