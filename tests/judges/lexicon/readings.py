"""Real descriptions of stills, and the labels that a model read in each before it saw the judge's."""

import json
from pathlib import Path
from typing import NamedTuple

from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.judges.lexicon import find_labels

MODELS = ("GPT-4o", "Gemini-2.0-Flash", "LlaVA-OneVision-7B", "Qwen-VL-Plus")


class Pair(NamedTuple):
    """One description in one dimension."""

    dimension: str
    read: set
    found: set
    truth: str | None  # the still's own label, where it has one

    @property
    def has_same_verdict(self):
        """Tell whether both sets of labels are correct, both wrong, or both empty."""
        return (self.truth in self.read, bool(self.read)) == (self.truth in self.found, bool(self.found))


def model_file(data, model):
    return data / "descriptions" / f"{model}-CinematicShotStyle-Image-Description.json"


def descriptions(data, model):
    rows = json.loads(model_file(data, model).read_text(encoding="utf-8"))
    texts = {name: row["Description"] for name, row in rows.items()}
    return {name: text if isinstance(text, str) else text[0] for name, text in texts.items()}


def agreement(data, name):
    """Give each pair of the set in `labels_NAME.json`."""
    rows = json.loads((Path(__file__).parent / f"labels_{name}.json").read_text(encoding="utf-8"))["rows"]
    texts = {model: descriptions(data, model) for model in {row["model"] for row in rows}}
    truths = {item.id: item.labels for item in open_source(data / "upstream").items("image_description")}
    return [
        Pair(
            dimension,
            set(labels),
            set(find_labels(texts[row["model"]][row["id"]], dimension).labels),
            truths[row["id"]].get(dimension),
        )
        for row in rows
        for dimension, labels in row["labels"].items()
    ]
