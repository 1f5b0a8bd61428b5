"""How long the quickest commands take, beside a Python that only imports numpy or evaluate.

python -m tests.benchmarks.startup
"""

import statistics
import sys
from pathlib import Path

from tests.benchmarks.measure import measure

QA = Path(__file__).resolve().parents[3] / "shared" / "data" / "qa"
COMMAND = [sys.executable, "-m", "cinetechbench_hf"]
RUNS = {
    "import numpy": ([sys.executable, "-c", "import numpy"], None),
    "import evaluate": ([sys.executable, "-c", "import evaluate"], None),
    "--help": ([*COMMAND, "--help"], 0.3),
    "score qa, 120 questions": ([*COMMAND, "score", "qa", QA / "composition_predictions.jsonl", "--data", QA], 1.0),
}


def main():
    seconds = {
        name: statistics.median(measure(command).seconds for _ in range(5)) for name, (command, _) in RUNS.items()
    }
    for name, (_, target) in RUNS.items():
        verdict = "" if target is None else f"  under {target} s: {'yes' if seconds[name] < target else 'NO'}"
        print(f"{name:26}{seconds[name]:6.2f} s  {seconds[name] / seconds['import numpy']:5.1f} x numpy{verdict}")


if __name__ == "__main__":
    main()
