"""Multiple-choice questions, made from labels. A question depends only on its own file's name and labels."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from string import ascii_uppercase

from ...formats.names import file_key
from ...records import Item
from ...taxonomy import AXES, LABELS, MOVEMENT, axis_of, join_steps, movement_steps
from . import prompts

SEED = 0  # saved replies are letters, so another seed would change what they mean
CLIP_OPTIONS = 4  # as in the benchmark


def questions(config: str, files: Mapping[str, Mapping[str, Sequence[str]]]) -> tuple[Item, ...]:
    """Ask about each label of each file. `files` gives a file's labels by dimension."""
    asked = []
    for name, labels in files.items():
        for item in _unasked(config, name, labels):
            texts = [item.label, *_wrong_options(item, labels[item.dimension])]
            # The order ignores which option is right, so correcting a still's label leaves its prompt as it was.
            asked.append(_asking(item, _shuffled(texts, f"{file_key(name)}/{item.dimension}")))
    return tuple(asked)


def _asking(item: Item, texts: Sequence[str]) -> Item:
    options = dict(zip(ascii_uppercase, texts, strict=False))
    prompt = prompts.question_prompt(item.dimension, item.label, texts)
    return replace(item, prompt=prompt, options=options, answer=ascii_uppercase[texts.index(item.label)])


def rivals(dimension: str, label: str, true: Sequence[str]) -> list[str]:
    """Give the labels on this one's axis that are not true of the file. All movements are one axis."""
    if dimension == MOVEMENT:
        made = {move for each in true for _, move in movement_steps(each) or []}
        return [each for each in LABELS[MOVEMENT] if each not in made]
    axis = axis_of(dimension, label)
    return [each for each in (AXES[dimension][axis] if axis else LABELS[dimension]) if each not in true]


def _unasked(config: str, name: str, labels: Mapping[str, Sequence[str]]) -> Iterator[Item]:
    """A file's only question has its name as id. Several are NAME#Scale, NAME#Lighting, NAME#Lighting-2."""
    several = sum(map(len, labels.values())) > 1
    for dimension, true in labels.items():
        for number, label in enumerate(sorted(true), 1):
            own_id = _id(name, dimension, number) if several else name
            yield Item(own_id, config, dimension=dimension, label=label, file_name=name)


def _id(name: str, dimension: str, number: int) -> str:
    return f"{name}#{dimension}" + (f"-{number}" if number > 1 else "")


def _wrong_options(item: Item, true: Sequence[str]) -> list[str]:
    key = file_key(item.id)
    wrong = _shuffled(rivals(item.dimension, item.label, true), key)
    if item.dimension != MOVEMENT:
        return wrong
    steps = movement_steps(item.label) or []
    return _altered(steps, wrong) if len(steps) > 1 else wrong[: CLIP_OPTIONS - 1]


def _altered(steps: Sequence[tuple[str, str]], wrong: Sequence[str]) -> list[str]:
    """Swap a combined movement's first move, its last, or both. Then neither length nor overlap betrays it."""

    def family(move: str) -> str:
        return move.split()[0]

    taken = {family(move) for _, move in steps} | {"Fixed"}
    # One move of each unused family comes first, so that no option pans both ways at once.
    apart = {family(move): move for move in wrong if family(move) not in taken}
    others = [*apart.values(), *wrong, *wrong]
    (_, first), *between, (joiner, last) = steps
    ends = list(product((first, others[0]), (last, others[1])))[1:]
    return [join_steps([("", start), *between, (joiner, end)]) for start, end in ends]


def former_orders(item: Item) -> Iterator[Item]:
    """Give each order of options that earlier releases could have shown.

    They dealt the right letters in turn, and shuffled the other options by the id. Label and id may have changed since.
    """
    if _is_from_labels(item):
        numbered = (_id(item.file_name, item.dimension, number + 1) for number in range(len(LABELS[item.dimension])))
        ids = dict.fromkeys([item.id, item.file_name, *numbered])
        for name, label, place in product(ids, item.options.values(), range(len(item.options))):
            yield _dealt(item, name, label, place)


def former_questions(items: Iterable[Item]) -> Iterator[Item]:
    """Give the questions as those releases made them from the same labels."""
    turns: Counter[tuple[str, int]] = Counter()
    own = filter(_is_from_labels, items)
    for item in sorted(own, key=lambda item: (item.dimension, item.label, _lot(file_key(item.id)))):
        count = len(item.options)
        answer = _shuffled(ascii_uppercase[:count], item.config)[turns[item.config, count] % count]
        turns[item.config, count] += 1
        yield _dealt(item, item.id, item.label, ascii_uppercase.index(answer))


def _dealt(item: Item, name: str, label: str, place: int) -> Item:
    texts = _shuffled(set(item.options.values()) - {label}, file_key(name))
    texts.insert(place, label)
    return _asking(item, texts)


def _is_from_labels(item: Item) -> bool:
    texts = list(item.options.values())
    is_labelled = item.label in texts and (item.dimension == MOVEMENT or item.label in LABELS.get(item.dimension, ()))
    return bool(item.file_name) and is_labelled and item == _asking(item, texts)


def _lot(*parts: str) -> bytes:
    """A hash, since `random` does not promise the same shuffle in every Python."""
    return hashlib.sha256("\0".join([str(SEED), *parts]).encode()).digest()


def _shuffled(texts: Iterable[str], key: str) -> list[str]:
    return sorted(texts, key=lambda text: _lot(key, text))
