"""The functions that an exported task of questions names. They run in lmms-eval's environment, with its libraries."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image

from ..formats.predictions.replies import reply_of
from ..records import Item
from ..scoring.answers import mark

Doc = Mapping[str, Any]  # a line of the exported JSON Lines file


def item_of(doc: Doc) -> Item:
    return Item(**json.loads(doc["item"]))


def doc_to_visual(doc: Doc) -> list[Image.Image]:
    return [Image.open(file).convert("RGB") for file in doc["pictures"]]


def process_results(doc: Doc, results: Sequence[str]) -> dict[str, dict[str, object]]:
    """The sample log drops the document, so the metric's record names the item for `cinetechbench score`."""
    item = item_of(doc)
    marked = mark(item, reply_of(item.id, results[0], item.id), "standard")
    return {"accuracy": {"id": item.id, "correct": marked["correct"]}}


def aggregate(records: Sequence[Mapping[str, Any]]) -> float:
    return 100 * sum(bool(record["correct"]) for record in records) / len(records)
