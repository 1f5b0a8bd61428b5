"""How near the whole of `cinetechbench eval`, from its start to its report, comes to an endpoint's rate.

python -m tests.benchmarks.eval_rate [SECONDS_A_REPLY]
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.run_rate import CONCURRENCY, DELAY, timed, write_questions
from tests.tasks.small_benchmark import still_row

QUESTIONS, DESCRIPTIONS = 600, 100
LEAST_SHARE = 0.95


def evaluate(scratch, questions, descriptions, delay):
    data, out = write_questions(scratch / f"data-{questions}", questions), scratch / f"out-{questions}"
    rows = map(still_row, range(descriptions))
    labels = (json.dumps({"file_id": row["Image_name"], "annotation": row["Annotation"]}) + "\n" for row in rows)
    (data / "anno").mkdir()
    (data / "anno" / "Scale.jsonl").write_text("".join(labels))
    measurements = timed(scratch, ["eval", "--data", data, "--out", out], questions + descriptions, delay)
    parts = json.loads((out / "scorecard.json").read_text())["parts"]
    assert [part["counts"]["scored"] for part in parts.values()] == [questions, descriptions]
    return measurements


def main(delay=DELAY):
    with tempfile.TemporaryDirectory() as scratch:
        evaluate(Path(scratch), 2, 2, 0)
        measured, asking = evaluate(Path(scratch), QUESTIONS, DESCRIPTIONS, delay)
    ideal = (QUESTIONS + DESCRIPTIONS) * delay / CONCURRENCY
    share = ideal / measured.seconds
    print(f"Ideal {ideal:.1f} s, asking {asking:.1f} s, whole {measured.seconds:.1f} s")
    print(f"{'holds' if share >= LEAST_SHARE else 'FAILS'}: {share:.1%} of the ideal rate (target: {LEAST_SHARE:.0%})")
    return int(share < LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
