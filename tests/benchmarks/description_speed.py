"""The whole `score description` command beside pycocoevalcap, which gives only its three n-gram scores.

Run: python -m tests.benchmarks.description_speed [--cpu] [MODEL ...]
Needs Java. The target is judged by the clock, or with --cpu, on a busy machine, by CPU time.
"""

import argparse
import json
import statistics
import sys
import tempfile

from tests.benchmarks.captions import DATA, SHORTEST_AND_LONGEST, THEIRS, TOLERANCES, Runner, texts_of
from tests.benchmarks.measure import measure
from tests.judges.lexicon.readings import MODELS, model_file

LEAST_RATIO = 15


def compare(runner, model, by_cpu):
    command = [sys.executable, "-m", "cinetechbench_hf", "score", "description", model_file(DATA, model)]
    command += ["--data", DATA / "upstream"]
    # The first run also compiles the bytecode and builds METEOR's index. Nothing about a text is cached.
    scores = json.loads(measure([*command, "--json"], runner.environment).out)["metrics"]
    runs = [measure(command, runner.environment) for _ in range(3)]
    theirs = runner.run(THEIRS, *texts_of(model))
    runs += [measure(command, runner.environment) for _ in range(3)]
    seconds, cpu = (statistics.median(getattr(run, field) for run in runs) for field in ("seconds", "cpu_seconds"))
    ratio, cpu_ratio = theirs.seconds / seconds, theirs.cpu_seconds / cpu
    print(
        f"{model:<20}{seconds:>7.2f}{theirs.seconds:>8.1f}{ratio:>7.1f}x"
        f"{cpu:>10.2f}{theirs.cpu_seconds:>10.1f}{cpu_ratio:>7.1f}x"
    )
    expected = json.loads(theirs.out)
    return {
        f"{model}: the same scores": all(abs(scores[key] - expected[key]) <= gap for key, gap in TOLERANCES.items()),
        f"{model}: at least {LEAST_RATIO} times as fast": (cpu_ratio if by_cpu else ratio) >= LEAST_RATIO,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", metavar="MODEL", nargs="*", default=SHORTEST_AND_LONGEST, help=", ".join(MODELS))
    parser.add_argument("--cpu", action="store_true", help="judge by CPU time")
    arguments = parser.parse_args()
    if not DATA.is_dir():
        sys.exit("This benchmark needs the real inputs in ../shared/data.")
    print(f"{'':<20}{'ours s':>7}{'coco s':>8}{'ratio':>8}{'ours CPU':>10}{'coco CPU':>10}{'ratio':>8}")
    targets = {}
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(folder)
        for model in arguments.models:
            targets |= compare(runner, model, arguments.cpu)
    for target, met in targets.items():
        print("holds: " if met else "MISSED:", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
