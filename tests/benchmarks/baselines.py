"""SigLIP on the real stills, and the `camera` model on the real clips that have one movement."""

import csv
import logging
import tempfile
from itertools import combinations
from pathlib import Path

from cinetechbench_hf import recover_trajectory, run_model
from cinetechbench_hf.benchmark.prompts import question_prompt
from cinetechbench_hf.models.camera import CANNOT_TELL, answer
from cinetechbench_hf.taxonomy import LABELS, MOVEMENT
from tests.conftest import REAL_DATA

CLIPS = REAL_DATA / "labelled_clips"


def stills():
    with tempfile.TemporaryDirectory() as folder:
        model = "clip:google/siglip-base-patch16-224"
        result = run_model("qa", model, Path(folder, "replies.jsonl"), data=REAL_DATA / "stills")
    print(f"{model}: {result.metrics['accuracy']:.1f}%; chance is {result.baselines['chance']['accuracy']:.1f}%")


def clips():
    with (CLIPS / "expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if "&" not in row["movements"]]
    truths = {row["file_name"]: row["movements"].split("|") for row in rows}  # the first is asked
    with tempfile.TemporaryDirectory() as folder:
        lines = "".join(f"{name},{MOVEMENT},{labels[0]}\n" for name, labels in truths.items())
        Path(folder, "labels.csv").write_text("file_name,dimension,label\n" + lines)
        result = run_model("qa", "camera", Path(folder, "replies.jsonl"), data=folder, clips=CLIPS)
    print(f"Seeded options: {result.metrics['accuracy']:.1f}% of {len(truths)}")
    replies = []
    for name, labels in truths.items():
        path = recover_trajectory(CLIPS / name).path
        for wrong in combinations([label for label in LABELS[MOVEMENT] if label != labels[0]], 3):
            replies.append(answer(question_prompt(MOVEMENT, "", [labels[0], *wrong]), path))
    right, unanswered = (replies.count(reply) / len(replies) for reply in ("A", CANNOT_TELL))
    print(f"Every three wrong options: {right:.1%} right, {unanswered:.1%} unanswered")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    stills()
    clips()
