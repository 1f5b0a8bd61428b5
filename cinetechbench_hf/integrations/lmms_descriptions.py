"""The functions that an exported lmms-eval task of descriptions names. Inspect's scorer shares the judging.

They are apart from those for questions, since scoring descriptions needs rapidfuzz.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..formats.predictions.replies import reply_of
from ..judges.lexicon import LexiconJudge
from ..judges.verdicts import Judge
from ..records import Item
from ..scoring import capability
from ..tasks.descriptions import ask_judge, rows_of, without_reasoning
from .lmms_answers import Doc, item_of
from .lmms_answers import doc_to_visual as doc_to_visual

Verdicts = Mapping[str, capability.Mark]  # by dimension


def mark_description(item: Item, reply: str, judge: Judge) -> Verdicts:
    pairs, _ = without_reasoning([(item, reply_of(item.id, reply, item.id))], "standard")
    return rows_of(pairs, [None], ask_judge(pairs, judge, "standard"), "standard")[0]["verdicts"]


def description_scores(verdicts: Iterable[Verdicts]) -> dict[str, float]:
    """Give the hit rate, precision, recall and F1."""
    return capability.tally({str(number): each for number, each in enumerate(verdicts)}).values()


def process_results(doc: Doc, results: Sequence[str]) -> dict[str, dict[str, object]]:
    item = item_of(doc)
    return {"f1": {"id": item.id, "verdicts": mark_description(item, results[0], LexiconJudge())}}


def aggregate(records: Sequence[Mapping[str, Any]]) -> float:
    return description_scores(record["verdicts"] for record in records)["f1"]
