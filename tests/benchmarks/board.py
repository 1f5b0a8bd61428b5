"""How long `report` takes on a board of 200 entries: at first, once the scores are cached, and after a new entry.

python -m tests.benchmarks.board [description]

The entries answer the sample's questions, or with `description`, mix four published models' descriptions of 100 stills.
"""

import os
import random
import sys
import tempfile
from pathlib import Path

from cinetechbench_hf import score_description
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.reporting.board import Entry, Reply
from cinetechbench_hf.signature import Signature
from tests.benchmarks.measure import measure

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
ENTRIES = 200


def add_entry(board, number, signature, choices):
    pick = random.Random(number).choice
    replies = [Reply(name, pick(texts)) for name, texts in choices.items()]
    entry = Entry(format_version=1, model=f"model {number}", signature=str(signature), replies=replies)
    (board / entry.file).parent.mkdir(parents=True, exist_ok=True)
    (board / entry.file).write_bytes(entry.to_bytes())


def main(task="qa"):
    data, config = ("sample", "image_qa") if task == "qa" else (DATA / "upstream", "image_description")
    source = open_source(data)
    signature = Signature.of(task, "standard", source.stamp([config]), configs=config)
    choices = {item.id: [f"The answer is {letter}." for letter in item.options] for item in source.items(config)}
    for file in (DATA / "descriptions").glob("*-Description.json") if task != "qa" else ():
        for row in score_description(file, source).items:
            choices[row["id"]].append(row["description"])
    with tempfile.TemporaryDirectory() as scratch:
        board, env = Path(scratch, "board"), os.environ | {"CINETECHBENCH_CACHE": str(Path(scratch, "cache"))}
        command = [sys.executable, "-m", "cinetechbench_hf", "report", board, "--data", data, "--out", board / "b.html"]
        added = {"nothing cached": range(ENTRIES), "all cached": (), "one new entry": [ENTRIES]}
        for case, numbers in added.items():
            for number in numbers:
                add_entry(board, number, signature, choices)
            took = measure(command, env)
            print(f"{case:16}{took.seconds:7.1f} s{took.cpu_seconds:7.1f} s of CPU{took.peak_mb:6.0f} MB", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
