"""A question as a model was shown it, which may be with its options in another order."""

import re
from collections.abc import Sequence
from itertools import chain

from .. import limits
from ..records import Item, Prediction
from .cinetechbench.own_questions import former_orders
from .options import option_label, parse_options
from .rotation import reordered, rotated

_TEMPLATE_TOKEN = re.compile(r"<[|｜/a-z]|\[/INST")  # a chat template may close the turn right after the last option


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
    """The prompt counts first, since a harness may shuffle a document's options as it writes the prompt."""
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
