"""How often `shots --model` agrees with the labels of the 36 real stills:

    python -m tests.benchmarks.shot_labels clip:google/siglip-base-patch16-224

Each still becomes a video of its own, so it reaches the model as any shot's middle frame does.
"""

import csv
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from cinetechbench_hf.cli.main import main as cinetechbench
from cinetechbench_hf.footage.shot_log import MODEL_COLUMNS
from cinetechbench_hf.media.video import write_video
from cinetechbench_hf.scoring.statistics import wilson
from cinetechbench_hf.taxonomy import LABELS, canonical_dimension, canonical_label
from tests.benchmarks.reels import DATA


def main(model):
    truths = list(csv.DictReader((DATA / "stills" / "labels.csv").read_text("utf-8-sig").splitlines()))
    with tempfile.TemporaryDirectory() as scratch:
        footage, out = Path(scratch, "footage"), Path(scratch, "shots.jsonl")
        for truth in truths:
            still = np.asarray(Image.open(DATA / "stills" / truth["file_name"]).convert("RGB"))
            write_video(footage / f"{truth['file_name']}.mp4", [still] * 3, 24)
        assert cinetechbench(["shots", str(footage), "--out", str(out), "--model", model]) == 0
        rows = {row["file_name"]: row for row in map(json.loads, out.read_text("utf-8").splitlines())}
    columns = {dimension: column for column, dimension in MODEL_COLUMNS.items()}
    asked, agreed, chance = Counter(), Counter(), 0
    for truth in truths:
        dimension = canonical_dimension(truth["dimension"])
        given = rows[f"{truth['file_name']}.mp4"][columns[dimension]]
        asked[dimension] += 1
        agreed[dimension] += given == canonical_label(dimension, truth["label"])
        chance += 1 / len(LABELS[dimension])
    for dimension, count in asked.items():
        print(f"{columns[dimension]}: {agreed[dimension]} of {count}")
    interval = wilson(agreed.total(), asked.total())
    print(f"all: {agreed.total()} of {asked.total()}, 95% interval {interval}; guessing gets {chance:.1f}")


if __name__ == "__main__":
    main(sys.argv[1])
