"""How `read_moves` reads real prompts: python -m tests.benchmarks.prompts PROMPTS.jsonl [development|held-out]

The first byte of each prompt's SHA-256 splits them. The wordings were developed on those where it is even.
"""

import hashlib
import json
import sys
from collections import Counter
from pathlib import Path

from cinetechbench_hf import InputError, read_moves


def half(file, name):
    rows = map(json.loads, file.read_text(encoding="utf-8").splitlines())
    return [row for row in rows if hashlib.sha256(row["text"].encode()).digest()[0] % 2 == (name == "held-out")]


def outcome(row):
    """Give "exact" for the labelled moves in their order, "refused" for an error or for no move, or "misread"."""
    try:
        moves = [each["move"] for each in read_moves(row["text"])]
    except InputError as error:
        return "refused", str(error)
    if "arc" in row["moves"]:  # the labels give "orbit left" no direction
        moves = ["arc" if move.startswith("arc") else move for move in moves]
    return "exact" if moves == row["moves"] else "misread" if moves else "refused", moves


if __name__ == "__main__":
    rows = half(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "held-out")
    outcomes = [outcome(row) for row in rows]
    for row, (kind, read) in zip(rows, outcomes, strict=True):
        if kind != "exact":
            print(kind, row["id"], row["moves"], read, sep="\t")
    for kind, count in Counter(kind for kind, _ in outcomes).most_common():
        print(f"{kind}: {count} of {len(rows)} ({count / len(rows):.1%})")
