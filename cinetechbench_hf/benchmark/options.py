"""A question's options: reading them from its prompt, reordering them, and finding the order that a model was shown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from .. import limits
from ..errors import InputError, shorten
from ..records import Item, Prediction
from ..taxonomy import LABELS, canonical_label
from .prompts import former_orders

_MARK = r"(?:\*\*)?(?:\((?P<round>[A-Z])\)[.:]?|(?P<bare>[A-Z])[.):：、])(?:\*\*)?"
_AT_LINE_START = re.compile(rf"^[ \t]*(?:[-*•][ \t]+)?{_MARK}", re.MULTILINE)
_ANYWHERE = re.compile(rf"(?<![\w(\-–/]){_MARK}")
_NEXT_SENTENCE = re.compile(r"(?<=[.?!])\s|\s(?=(?:Answer|Respond|Reply|Please|Choose|Select|Only)\b)")
_TEMPLATE_TOKEN = re.compile(r"<[|｜/a-z]|\[/INST")  # a chat template may close the turn right after the last option


def parse_options(prompt: str) -> dict[str, str]:
    """Give the options by letter, from lines such as `A. Pan Left Shot` or from one line. Empty if there are none."""
    return _option_list(prompt)[1]


def with_options(prompt: str, texts: Sequence[str]) -> str | None:
    """Replace the texts of a prompt's options. Give None if an option runs on beyond its own line."""
    marks, options = _option_list(prompt)
    pieces: list[str] = []
    done = 0
    for mark, old, new in zip(marks, options.values(), texts, strict=True):
        if pieces and not re.fullmatch(r"\W*(?:or\W*)?", prompt[done : mark.start()]):
            return None
        start = prompt.index(old, mark.end())
        pieces += [prompt[done:start], new]
        done = start + len(old)
    changed = "".join(pieces) + prompt[done:]
    return changed if list(parse_options(changed).values()) == list(texts) else None


def stray_letters(prompt: str, options: Mapping[str, str]) -> list[str]:
    """Give the letters that start a line as if they carried on the options, but are not among them."""
    after = chr(ord("A") + len(options)), chr(ord("B") + len(options))
    return [letter for mark in _AT_LINE_START.finditer(prompt) if (letter := mark["round"] or mark["bare"]) in after]


@lru_cache(maxsize=4096)  # a benchmark has few labels, and each is in many questions
def option_label(dimension: str, text: str) -> str:
    """Give the label that an option names, without any gloss after it; or the text itself."""
    if dimension not in LABELS:
        return text
    return canonical_label(dimension, text) or canonical_label(dimension, re.split(r"[:(]| [-–—] ", text)[0]) or text


def _option_list(prompt: str) -> tuple[list[re.Match[str]], dict[str, str]]:
    """Give the marks and texts of the longest list.

    Among lists of equal length, prefer one with each option on its own line, and then the last one, because a prompt
    may list definitions before its question.
    """
    runs = [
        run for pattern in (_AT_LINE_START, _ANYWHERE) for run in reversed(_letter_sequences(pattern.finditer(prompt)))
    ]
    for run in sorted(runs, key=len, reverse=True):
        if len(run) > 1 and all((texts := _texts(prompt, run)).values()):
            return run, texts
    return [], {}


def _letter_sequences(marks: Iterable[re.Match[str]]) -> list[list[re.Match[str]]]:
    runs: list[list[re.Match[str]]] = []
    for mark in marks:
        position = ord(mark["round"] or mark["bare"]) - ord("A")
        if position == 0:
            runs.append([mark])
        elif runs and position == len(runs[-1]):
            runs[-1].append(mark)
    return runs


def _texts(prompt: str, run: list[re.Match[str]]) -> dict[str, str]:
    ends = [mark.start() for mark in run[1:]] + [run[-1].end() + 2000]
    lines = [prompt[mark.end() : end].lstrip(" \t").partition("\n")[0] for mark, end in zip(run, ends, strict=True)]
    if len(run) > 1 and "\n" not in prompt[run[-2].end() : run[-1].end()]:
        lines[-1] = _NEXT_SENTENCE.split(lines[-1], maxsplit=1)[0]  # on one line, the instructions follow the list
        lines[-2] = lines[-2].rstrip().removesuffix(" or")
    texts = (line.strip(" \t\r*,;.") for line in lines)
    return {chr(ord("A") + position): text if re.search(r"\w", text) else "" for position, text in enumerate(texts)}


@dataclass(frozen=True)
class Trial:
    item: Item  # as it is asked: its prompt, options and answer are already rotated
    repeat: int = 0
    rotation: int = 0


def trials_of(item: Item, circular: bool, repeats: int) -> list[Trial]:
    """Give each way in which an item is asked: every repeat, in every rotation. The first is the unchanged item."""
    orders = [rotated(item, by) for by in range(len(item.options) if circular else 1)]
    return [Trial(each, repeat, by) for repeat in range(repeats) for by, each in enumerate(orders)]


def rotated(item: Item, by: int) -> Item:
    """Move each option up by some places; by 1, B's text becomes A's."""
    if not by:
        return item
    letters = list(item.options)
    moved = reordered(item, letters[by:] + letters[:by])
    if not moved.prompt:
        raise InputError(
            f"Circular evaluation cannot reorder the options of '{shorten(item.id)}': they are not a plain lettered "
            "list in its prompt.",
            "Mend that prompt, or leave out {circular}.",
        )
    return moved


def reordered(item: Item, letters: Sequence[str]) -> Item:
    """List the options that now have these letters, in this order. A prompt without a plain list becomes empty."""
    origins, written = dict(zip(item.options, letters, strict=True)), parse_options(item.prompt)
    prompt = list(written) == list(origins) and with_options(item.prompt, [written[old] for old in letters])
    options = {new: item.options[old] for new, old in origins.items()}
    answer = next((new for new, old in origins.items() if old == item.answer), "")
    return replace(item, prompt=prompt or "", options=options, answer=answer)


def as_shown(item: Item, reply: Prediction) -> Item | None:
    """Give the question that a reply answers, as far as its file says. None if it is known to be another question."""
    if not item.options:
        return item
    if reply.prompt_digest:
        unrotated = with_digest(item, reply.prompt_digest, reply.rotation)
        return unrotated and rotated(unrotated, reply.rotation)
    if texts := _options_shown(item, reply):
        return _in_order_of(item, texts)
    is_other = reply.stated_answer in item.options and reply.stated_answer != item.answer
    return None if is_other else rotated(item, reply.rotation)


def with_digest(item: Item, digest: str | None, rotation: int) -> Item | None:
    """Give the item in the order of options that, once rotated, has a saved prompt's digest."""
    orders = chain([item], former_orders(item))
    return next((each for each in orders if rotated(each, rotation).prompt_digest == digest), None)


def _options_shown(item: Item, reply: Prediction) -> Sequence[str]:
    """Prefer the saved prompt to the saved options, which a harness may have shuffled as it wrote the prompt."""
    if item.prompt and item.prompt in reply.prompt:
        return list(item.options.values())
    marked = parse_options(_TEMPLATE_TOKEN.sub("\n", reply.prompt[-limits.MAX_TEXT_CHARS :]))
    marked = marked or parse_options("\n".join(reply.options))
    return list(marked.values()) or reply.options


def _in_order_of(item: Item, texts: Sequence[str]) -> Item | None:
    def key(text: str) -> str:
        return re.sub(r"[\W_]+", "", option_label(item.dimension, text)).casefold()

    if list(texts) == list(item.options.values()):
        return item
    ours, theirs = [key(text) for text in item.options.values()], [key(text) for text in texts]
    if ours[: len(theirs)] == theirs:  # a table may keep only the first columns, whose letters mean the same
        return item
    letters = dict(zip(ours, item.options, strict=True))
    return reordered(item, [letters[each] for each in theirs]) if sorted(letters) == sorted(theirs) else None
