"""The several askings of one item: its repeats, and its options in each rotation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import InputError, shorten
from ..records import Item
from .options import parse_options, with_options


@dataclass(frozen=True)
class Trial:
    item: Item  # as it is asked: its prompt, options and answer are already rotated
    repeat: int = 0
    rotation: int = 0


def trials_of(item: Item, circular: bool, repeats: int) -> list[Trial]:
    """The first is the item as it stands."""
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
            f"--circular cannot reorder the options of '{shorten(item.id)}': they are not a plain lettered list in "
            "its prompt. Mend that prompt, or leave out --circular."
        )
    return moved


def reordered(item: Item, letters: Sequence[str]) -> Item:
    """List the options that now have these letters, in this order. A prompt without a plain list becomes empty."""
    origins, written = dict(zip(item.options, letters, strict=True)), parse_options(item.prompt)
    prompt = list(written) == list(origins) and with_options(item.prompt, [written[old] for old in letters])
    options = {new: item.options[old] for new, old in origins.items()}
    answer = next((new for new, old in origins.items() if old == item.answer), "")
    return replace(item, prompt=prompt or "", options=options, answer=answer)
