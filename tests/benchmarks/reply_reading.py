"""How often the reader agrees with the sources of real replies in free prose.

python -m tests.benchmarks.reply_reading [--held-out]

The rows have no ids, so a hash of each reply splits them. The reader is developed on one half. Of the other, which
`--held-out` adds, only totals are ever printed.
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from cinetechbench_hf.scoring.choices import read_reply
from tests.scoring.choices.prose_replies import half, outcome

REPLIES = Path(__file__).resolve().parents[3] / "shared" / "data" / "qa" / "prose_replies.jsonl"
TARGETS = {"unread": 2.0, "another letter": 0.5}  # percent, at most
# Some GAOKAO replies give several letters as their answer. The source kept the last, and the reader must keep none.
SEVERAL_LETTERS = re.compile(r"【答案】[:： ]*[A-D](?:[,，、和 ]*[A-D])+")


def report(title, rows):
    counts = defaultdict(Counter)
    for row in rows:
        counts[row["source"]][outcome(row)] += 1
    counts["all"] = sum(counts.values(), Counter())
    print(title)
    for source, count in counts.items():
        shares = "".join(f"  {kind} {count[kind]:3} ({100 * count[kind] / count.total():4.1f}%)" for kind in TARGETS)
        print(f"  {source:24}{count.total():4} replies{shares}")
    reasons = Counter(read_reply(row["reply"], row["options"]).reason for row in rows)
    print("  unread, by reason:", ", ".join(f"{reason} {count}" for reason, count in reasons.most_common() if reason))
    single = [row for row in rows if not SEVERAL_LETTERS.search(row["reply"])]
    for name, part in (("all replies", rows), (f"the {len(single)} that do not declare several letters", single)):
        count = Counter(map(outcome, part))
        for kind, most in TARGETS.items():
            share = 100 * count[kind] / len(part)
            print(f"  of {name}: {kind} {share:.1f}%, at most {most}%: {'yes' if share <= most else 'NO'}")


if __name__ == "__main__":
    report("The half that the reader was developed on", half(REPLIES, held_out=False))
    if "--held-out" in sys.argv:
        report("The held-out half", half(REPLIES, held_out=True))
