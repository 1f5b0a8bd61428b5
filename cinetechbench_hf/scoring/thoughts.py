"""A reply without the reasoning that a thinking model writes before its answer."""

import re

_THOUGHT = r"(?:\w{1,12}:)?(?:think(?:ing)?|thought|reason(?:ing)?|analysis|scratchpad)"
THOUGHT_START = re.compile(
    rf"<{_THOUGHT}>|◁think▷|\[THINK\]|<\|begin_of_thought\|>|<\|channel\|>analysis<\|message\|>", re.I
)
THOUGHT_END = re.compile(
    rf"</{_THOUGHT}>|◁/think▷|\[/THINK\]|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>|assistantfinal", re.I
)
ANSWER_START = re.compile(r"<\w{0,12}answer>|<conclusion>|<\|begin_of_(?:box|solution)\|>|\[answer\]", re.I)
ANSWER_END = re.compile(r"</\w{0,12}answer>|</conclusion>|<\|end_of_(?:box|solution)\|>|\[/answer\]", re.I)

_TAG = re.compile(
    rf"(?P<think>{THOUGHT_START.pattern})|(?P<end_think>{THOUGHT_END.pattern})"
    rf"|(?P<answer>{ANSWER_START.pattern})|(?P<end_answer>{ANSWER_END.pattern})",
    re.I,
)
# How the tags begin. One plain word at a time is far quicker to find than any choice of patterns.
_TAG_STARTS = ("<", "◁", "[", "assistantfinal")
_MID_SENTENCE = re.compile(r"""(?:[a-z,] |[`'"“‘])\Z""")
# A box marks a few words inside a description, where the other answer tags enclose all of it.
_BOX = re.compile(r"<\|(?:begin|end)_of_box\|>")


def without_thoughts(reply: str) -> str:
    """Drop each thought, also one that has only its closing tag or was cut short. Answer tags stay.

    >>> without_thoughts("Close? No.</think><answer>A sign reads <think>.</answer>")
    '<answer>A sign reads <think>.</answer>'
    """
    tags = _tags(reply)
    last_close = max((tag.start() for tag in tags if tag.lastgroup == "end_think"), default=-1)
    quoted = _inside_answers(tags)
    spoken: list[str] = []
    start: int | None = 0  # of the text that is being spoken; None during a thought
    for tag in tags:
        never_closed = tag.start() > last_close
        if start is None:
            if tag.lastgroup == "end_think" or (never_closed and tag.lastgroup == "end_answer"):
                start = tag.end()
            elif never_closed and tag.lastgroup == "answer" and not _is_mentioned(tag):
                start = tag.start()  # the model forgot to close its thought
        elif tag.start() in quoted:
            continue
        elif tag.lastgroup == "end_think":  # the prompt opened this thought
            spoken, start = [], tag.end()
        elif tag.lastgroup == "think" and not (never_closed and _is_mentioned(tag)):
            spoken.append(reply[start : tag.start()])
            start = None
    if start == 0:
        return reply
    spoken.append("" if start is None else reply[start:])
    return "\n".join(piece.strip() for piece in spoken if piece.strip())


def answer_alone(reply: str) -> str:
    """Give a free-text answer without thoughts, and from inside its last answer tag if it has one."""
    if not _tags(reply):
        return reply
    spoken = _BOX.sub("", without_thoughts(reply))
    tagged = [ANSWER_END.split(piece)[0].strip() for piece in ANSWER_START.split(spoken)[1:]]
    return next(filter(None, reversed(tagged)), ANSWER_END.sub("", ANSWER_START.sub("", spoken)))


def begins_in_thought(reply: str) -> bool:
    """Tell whether a reply closes a thought that it never opened, as where the chat template opens it."""
    close = THOUGHT_END.search(reply) if _tags(reply) else None
    return bool(close and not THOUGHT_START.search(reply, 0, close.start()) and without_thoughts(reply) != reply)


def _tags(reply: str) -> list[re.Match[str]]:
    places = (
        found.start() for start in _TAG_STARTS if start in reply for found in re.finditer(re.escape(start), reply)
    )
    return [tag for place in sorted(places) if (tag := _TAG.match(reply, place))]


def _inside_answers(tags: list[re.Match[str]]) -> set[int]:
    """Give the places of the thought tags that an answer merely mentions."""
    inside: set[int] = set()
    pending: list[re.Match[str]] | None = None
    for tag in tags:
        if tag.lastgroup == "answer":
            pending = []
        elif pending is not None and tag.lastgroup == "end_answer":
            inside.update(each.start() for each in pending)
            pending = None
        elif pending is not None:
            pending.append(tag)
    return inside


def _is_mentioned(tag: re.Match[str]) -> bool:
    """Tell a tag that a sentence speaks of, as in "I will use <answer> tags", from one that is used."""
    before, after = tag.string[max(0, tag.start() - 2) : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return bool(_MID_SENTENCE.search(before)) and not after.isalnum() and after != "\n"
