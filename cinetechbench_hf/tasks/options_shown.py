"""Holding each reply against the options that its model was shown."""

import math
from collections.abc import Mapping, Sequence

from ..benchmark.cinetechbench.own_questions import former_questions
from ..benchmark.shown import as_shown
from ..errors import InputError, some
from ..notices import Notice
from ..records import Item, Prediction
from ..scoring.accuracy import mark

Place = tuple[str, str, int, int]  # config, id, repeat and rotation
Askings = Mapping[Place, tuple[Item, Prediction]]

_FEWEST_DEVIATIONS = 3.1  # of a sign test; replies that fit neither order pass once in a thousand times


def as_asked(items: Sequence[Item], replies: Mapping[Place, Prediction]) -> tuple[Askings, list[str]]:
    """Give each reply with its question as it was shown, and the warnings. Refuse replies to other questions."""
    current = {(item.config, item.id): item for item in items}
    former = _former_order(current, replies)
    askings, others = {}, []
    for place, reply in replies.items():
        item = former.get(place) or current[place[:2]]
        if shown := item if reply.error else as_shown(item, reply):
            askings[place] = (shown, reply)
        else:
            others.append(reply)
    if others:
        raise InputError(_other_questions(others, len(replies), items))
    warnings: list[str] = []
    first = [(current[place[:2]], *asking) for place, asking in askings.items() if place[2:] == (0, 0)]
    if moved := [item.id for item, shown, _ in first if shown.options != item.options]:
        cause = "fit the order that earlier releases gave to" if former else "were given to another order of"
        message = f"{len(moved)} replies {cause} the options, and are scored by that order: {some(moved, 3)}."
        warnings.append(Notice("other_order", message))
    if other := [shown.id for _, shown, reply in first if reply.stated_answer in shown.options.keys() - {shown.answer}]:
        message = (
            f"In {len(other)} rows, the file's own right answer is not the data's, which counts: {some(other)}. "
            "If the labels were not corrected since, give --data the version that was asked."
        )
        warnings.append(Notice("other_answers", message))
    return askings, warnings


def _other_questions(others: Sequence[Prediction], count: int, items: Sequence[Item]) -> str:
    before = {str(int(item.id) - 1): item for item in items if item.id.isdecimal()}
    if others[0].prompt_digest:
        remedy = "Run the same `run` or `eval` again, which asks only these, or give --data as it was then."
    elif all(each.options and each.id in before and as_shown(before[each.id], each) for each in others):
        remedy = "Each has the next question's options, so they seem to be numbered from 0. Add 1 to every id."
    else:
        remedy = "Give --data as it was when the model was asked, or remove these rows."
    ids = some(dict.fromkeys(each.id for each in others))
    return (
        f"{others[0].origin}: {len(others)} of {count} replies were given to other questions than the data's (the "
        f"prompt, the options or the right letter differ), so they cannot be scored: {ids}. {remedy}"
    )


def _former_order(current: Mapping[tuple[str, str], Item], replies: Mapping[Place, Prediction]) -> dict[Place, Item]:
    """Earlier releases gave the options of a labels.csv another order, and bare replies do not say which they saw.

    Give the former questions if the replies are right far more often by them.
    """
    former, gains = {}, []
    for item in former_questions(current.values()):
        place = (item.config, item.id, 0, 0)
        if (reply := replies.get(place)) and not (reply.prompt_digest or reply.options):
            former[place] = item
            then, now = (mark(each, reply, "standard")["correct"] for each in (item, current[place[:2]]))
            gains.append(then - now)
    return former if sum(gains) > _FEWEST_DEVIATIONS * math.sqrt(sum(map(abs, gains))) else {}
