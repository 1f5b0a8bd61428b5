"""The caption metrics beside pycocoevalcap, as whole processes: python -m tests.benchmarks.captions [MODEL ...]

Needs Java. Uses the published descriptions in ../shared/data, or generated ones where that folder is absent.
Nothing about a text is cached between processes, so every run meets its texts for the first time.
"""

import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import measure
from tests.scoring.captions.coco import JAVA_READS_UTF8
from tests.scoring.captions.odd_texts import EVERY_ODDITY, description
from tests.scoring.captions.published import MODELS, published

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
SHORTEST_AND_LONGEST = ("GPT-4o", "Gemini-2.0-Flash")
TOLERANCES = {"bleu4": 0.01, "meteor": 0.03, "rouge_l": 0.01}

OURS = """
import json, sys, time
from cinetechbench_hf.scoring.captions import caption_scores
texts = json.load(open(sys.argv[1]))
start = time.perf_counter()
print(json.dumps(caption_scores(*texts) | {"seconds": time.perf_counter() - start}))
"""
THEIRS = """
import json, sys
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer
predicted, expected = (
    PTBTokenizer().tokenize({item: [{"caption": " ".join(text.split())}] for item, text in enumerate(texts)})
    for texts in json.load(open(sys.argv[1]))
)
print(json.dumps({
    "bleu4": 100 * Bleu(4).compute_score(expected, predicted, verbose=0)[0][3],
    "meteor": 100 * Meteor().compute_score(expected, predicted)[0],
    "rouge_l": 100 * Rouge().compute_score(expected, predicted)[0],
}))
"""


class Runner:
    def __init__(self, folder):
        self.texts = Path(folder, "texts.json")
        # Both sides start from compiled bytecode, as they do after pip install.
        self.environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        self.environment |= {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode", "CINETECHBENCH_CACHE": f"{folder}/warm-up"}
        self.environment["JAVA_TOOL_OPTIONS"] = JAVA_READS_UTF8
        self.run(OURS, ["a close-up"], ["a shot"])
        self.run(THEIRS.partition("predicted")[0], [], [])
        self.environment["CINETECHBENCH_CACHE"] = f"{folder}/cache"

    def run(self, script, predictions, references):
        self.texts.write_text(json.dumps([predictions, references]))
        return measure([sys.executable, "-c", script, self.texts], self.environment)


def texts_of(model):
    if DATA.is_dir():
        return published(DATA, model)[1:]
    rng = random.Random(model)
    return [[description(rng, sentences, EVERY_ODDITY, 0.02) for _ in range(100)] for sentences in (25, 15)]


def compare(runner, model):
    texts = texts_of(model)
    runs = [runner.run(OURS, *texts) for _ in range(2)]
    theirs = runner.run(THEIRS, *texts)
    runs += [runner.run(OURS, *texts) for _ in range(3)]
    seconds, cpu = (statistics.median(getattr(run, field) for run in runs) for field in ("seconds", "cpu_seconds"))
    memory = max(run.peak_mb for run in runs)
    gaps = {metric: abs(json.loads(runs[0].out)[metric] - json.loads(theirs.out)[metric]) for metric in TOLERANCES}
    print(
        f"{model:<20}{seconds:>7.2f}{theirs.seconds:>8.1f}{theirs.seconds / seconds:>7.1f}x"
        f"{theirs.cpu_seconds / cpu:>7.1f}x{memory:>9.0f}{theirs.peak_mb:>9.0f}{max(gaps.values()):>11.1e}"
    )
    return {
        f"{model}: the same scores": all(gaps[metric] <= most for metric, most in TOLERANCES.items()),
        f"{model}: at least 5 times as fast": theirs.seconds >= 5 * seconds,
        f"{model}: at most a third of the memory": theirs.peak_mb >= 3 * memory,
    }


def scale(runner):
    predictions = [text for model in MODELS for text in texts_of(model)[0][:50]]
    references = texts_of(MODELS[0])[1]
    seconds = []
    for copies in (1, 10):
        shifted = [references[(item + copy) % 100] for copy in range(copies) for item in range(len(predictions))]
        run = runner.run(OURS, predictions * copies, shifted)
        seconds.append(json.loads(run.out)["seconds"])
        print(f"{len(shifted):>5} items, without start-up: {seconds[-1]:.2f} s, {run.peak_mb:.0f} MB")
    looping = runner.run(OURS, ["the " * 20_000], references[:1])
    print(f'"the" 20,000 times: {looping.seconds:.2f} s, {looping.peak_mb:.0f} MB')
    return {
        "ten times the items take at most 11 times as long": seconds[1] <= 11 * seconds[0],
        "a looping reply takes under 5 s": looping.seconds < 5,
    }


def main(models):
    if unknown := set(models) - set(MODELS):
        sys.exit(f"There is no model {', '.join(unknown)}. Choose from {', '.join(MODELS)}.")
    print("Published descriptions" if DATA.is_dir() else "Generated descriptions", "(100 for each model)")
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(folder)
        first = runner.run(OURS, ["a close-up"], ["a shot"])
        print(f"First run, which builds the index: {first.seconds:.1f} s, {first.peak_mb:.0f} MB")
        print(f"{'':<20}{'ours s':>7}{'coco s':>8}{'wall':>8}{'CPU':>8}{'ours MB':>9}{'coco MB':>9}{'worst gap':>11}")
        targets = {}
        for model in models:
            targets |= compare(runner, model)
        targets |= scale(runner)
    for target, met in targets.items():
        print("holds: " if met else "MISSED:", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or SHORTEST_AND_LONGEST))
