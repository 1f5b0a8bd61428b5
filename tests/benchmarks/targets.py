"""Verdicts against targets on real clips with known movements: python -m tests.benchmarks.targets LABELLED_CLIPS"""

import csv
import logging
import sys
from collections import Counter
from pathlib import Path

from cinetechbench_hf import score_generation
from cinetechbench_hf.taxonomy import LABELS, MOVEMENT

PAIRS = [("Left", "Right"), ("Up", "Down"), ("In", "Out"), ("Clockwise", "Counterclockwise")]
OPPOSITE = dict(PAIRS) | {second: first for first, second in PAIRS}
PICTURE_MOVES = {
    **dict.fromkeys(["Pan Left Shot", "Pan Right Shot"], ("Pan", "Truck")),
    **dict.fromkeys(["Tilt Up Shot", "Tilt Down Shot"], ("Tilt", "Crane")),
    **dict.fromkeys(["Zoom In Shot", "Zoom Out Shot"], ("Zoom", "Dolly")),
    "Fixed Shot": ("Fixed",),
}


def readings(movements):
    """In expected.csv, & joins movements and | gives labels that the source's words cannot tell apart."""
    targets = [""]
    for choice in movements.split(" & "):
        targets = [f"{target} with {label}".removeprefix(" with ") for target in targets for label in choice.split("|")]
    return targets


def verdicts(folder):
    """Give each clip's verdict on its right target and on the opposite. Of several right ones, take one that fits."""
    with (folder / "expected.csv").open() as file:
        rows = {row["file_name"]: readings(row["movements"]) for row in csv.DictReader(file)}

    def verdict(name, target):
        return score_generation(folder / name, targets={name: target}).items[0]["movement"]["verdict"]

    score_generation(folder, targets={name: targets[0] for name, targets in rows.items()})  # on every core
    found = {}
    for name, targets in rows.items():
        right = next((target for target in targets if verdict(name, target) == "matched"), targets[0])
        opposite = " ".join(OPPOSITE.get(word, word) for word in right.split())
        found[name] = (right, verdict(name, right), verdict(name, opposite) if opposite != right else None)
    return found


def wrong_matches(folder):
    """Try every clip against each single label that its row does not list."""
    with (folder / "expected.csv").open() as file:
        listed = {row["file_name"]: row["movements"] for row in csv.DictReader(file)}
    tried = []
    for label in (label for label in LABELS[MOVEMENT] if label != "Tracking Shot"):
        targets = {name: label for name, movements in listed.items() if label not in movements}
        tried += [(item["id"], label, item["match_rate"]) for item in score_generation(folder, targets=targets).items]
    return [(name, label) for name, label, matched in tried if matched], len(tried)


def loose_matches(folder):
    """For the clips that have one movement, give the share of loose matches, and the clips that go against the rule.

    Where a label leaves a choice, its first is the right target. Unrelated targets move the picture in another way.
    """
    with (folder / "expected.csv").open() as file:
        listed = {row["file_name"]: row["movements"] for row in csv.DictReader(file) if "&" not in row["movements"]}
    right = {name: movements.split("|")[0] for name, movements in listed.items()}
    opposite = {name: " ".join(OPPOSITE.get(word, word) for word in label.split()) for name, label in right.items()}
    opposite = {name: label for name, label in opposite.items() if label not in listed[name]}

    def matches(targets):
        items = score_generation(folder, targets=targets).items if targets else []
        return {f"{item['id']} ({item['label']})": item["loose_match_rate"] for item in items}

    unrelated = {}
    for label, alike in PICTURE_MOVES.items():
        unrelated |= matches({name: label for name in listed if not any(word in listed[name] for word in alike)})
    return {"right": matches(right), "opposite": matches(opposite), "unrelated": unrelated}


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    found = verdicts(Path(sys.argv[1]))
    for name, row in found.items():
        print(name, *row, sep="\t")
    print("right:", Counter(row[1] for row in found.values()))
    print("opposite:", Counter(row[2] for row in found.values() if row[2]))
    print("wrong labels that match, and how many were tried:", *wrong_matches(Path(sys.argv[1])))
    for kind, matched in loose_matches(Path(sys.argv[1])).items():
        odd = [name for name, is_match in matched.items() if is_match != (kind == "right")]
        print(f"loose matches, {kind} target: {sum(matched.values()):.0f} of {len(matched)}; against the rule:", odd)
