"""The option that a reply chooses, read as a person would read it. Where a person would be unsure, there is none.

A reply names options for many reasons: to choose one, but also to define, compare and deny the others. So the reader
looks for the statement that commits to a choice, in five steps with a module each:

1. `narrowing` finds the passage where the answer stands: outside the thoughts, and in any answer tag or JSON field.
2. `statements` cuts that passage into sentences, and clears each of markup.
3. `mentions` finds where a sentence names options: by their `letters`, by their `wording`, or as camera `moves`.
   It leaves an outline with a `§` for each mention, such as "the answer is §, not §."
4. `claims` reads from the outline what is said of each mention, from "declared" down to "denied". The words that show
   it are in `cues`, for every language.
5. `decision` weighs the claims of the whole `passage`, in which a list of the options chooses nothing. It gives a
   `Reading`: a choice with the sentence that it rests on, or the reason why there is none.

`paper` is upstream's rule, which shares nothing with these.
"""

from collections.abc import Iterable, Mapping

from ...errors import InputError
from .decision import decide
from .narrowing import answer_passages, ends_in_thought
from .options import Options
from .passage import Passage
from .reading import Reading, Unread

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
    offered = Options.given(options)
    if (letter := reply.strip().upper()) in offered.texts:
        return Reading(letter, reply.strip())
    for passage in answer_passages(reply):
        reading = decide(Passage(passage, offered))
        if reading.reason is not Unread.NO_CHOICE:
            return reading
    return Reading(reason=Unread.CUT_SHORT if ends_in_thought(reply) else Unread.NO_CHOICE)
