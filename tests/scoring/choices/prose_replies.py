"""Real replies in free prose, split in two by a hash."""

import hashlib
import json

from cinetechbench_hf.scoring.choices import read_reply


def half(path, *, held_out):
    rows = map(json.loads, path.read_text(encoding="utf-8").rstrip("\n").split("\n"))
    return [row for row in rows if hashlib.sha256(row["reply"].encode()).digest()[0] % 2 == held_out]


def outcome(row):
    choice = read_reply(row["reply"], row["options"]).choice
    return "agreed" if choice == row["choice"] else "another letter" if choice else "unread"
