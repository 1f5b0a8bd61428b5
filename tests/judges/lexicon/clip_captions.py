"""The judge against GPT-4-Turbo's verdicts on CAPability's captions of clips, whose labels are coarser than ours."""

import gzip
import json

from cinetechbench_hf.judges.lexicon import LexiconJudge
from cinetechbench_hf.judges.verdicts import Query

SETS = {"development": (open, "clip_captions/captions.jsonl"), "held out": (gzip.open, "more/clip_captions.jsonl.gz")}
MOVES = {
    "fixed": ("Fixed Shot",),
    "left": ("Pan Left Shot", "Trucking Left Shot"),
    "right": ("Pan Right Shot", "Trucking Right Shot"),
    "in": ("Dolly In Shot", "Zoom In Shot"),
    "out": ("Dolly Out Shot", "Zoom Out Shot"),
    "up": ("Tilt Up Shot", "Crane Shot"),
    "down": ("Tilt Down Shot", "Crane Shot"),
}


def agreement(data, name):
    """Give, for each caption of one set, whether the verdicts are the same: correct, wrong or not mentioned."""
    opener, path = SETS[name]
    with opener(data / path, "rt", encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    verdicts = LexiconJudge().judge([Query(row["text"], "Movement") for row in rows])
    return [
        _verdict(verdict.labels, row["label"]) == row["verdict"] for row, verdict in zip(rows, verdicts, strict=True)
    ]


def _verdict(found, coarse):
    """Rule as CAPability does: correct if the label is among those asserted."""
    return 0 if not found else -1 if set(found).isdisjoint(MOVES[coarse]) else 1
