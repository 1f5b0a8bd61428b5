"""Real small models on the sample: SmolVLM through hf: and through a server, and SmolLM2 as the judge.

python -m tests.benchmarks.small_models --out DIR [--few N]

This is slow on a CPU. A second run with the same folder reuses the local replies and the verdicts.
"""

import argparse
import os
from pathlib import Path

from cinetechbench_hf.run.running import run_model
from cinetechbench_hf.tasks.agreement import judge_agreement
from cinetechbench_hf.tasks.descriptions import score_description
from tests.models.real_models import ONE_TILE, TEXT, VISION, served, with_one_tile
from tests.tasks.small_benchmark import replies_in

MAX_TOKENS = {"qa": 12, "description": 48}
SHARED = {"data": "sample", "frames": 2, "frame_size": 256}


def show(what, result):
    metrics = ", ".join(f"{key} {value:.3f}" for key, value in result.metrics.items())
    print(f"{what}: {metrics}\n  {result.counts}\n  baselines: {result.baselines}", flush=True)


def run_locally(out):
    for task, tokens in MAX_TOKENS.items():
        local = {"options": ONE_TILE, "batch_size": 8, "max_tokens": tokens}
        show(f"hf: {task}", run_model(task, f"hf:{VISION}", out / f"{task}.jsonl", **local, **SHARED))


def run_served(out, few):
    folder = out / "model" if (out / "model").exists() else with_one_tile(out / "model")
    with served(folder, out / "server.log") as url:
        for task, tokens in MAX_TOKENS.items():
            file = out / f"{task}-served.jsonl"
            file.unlink(missing_ok=True)  # the port is new, and so the endpoint is
            remote = {"base_url": url, "concurrency": 1, "max_tokens": tokens, "limit": few}
            show(f"openai: {task}", run_model(task, f"openai:{folder}", file, **remote, **SHARED))
            local, replies = replies_in(out / f"{task}.jsonl"), replies_in(file)
            same = sum(local[name] == text.strip() for name, text in replies.items())
            print(f"  {same} of {len(replies)} replies are the same as through hf:", flush=True)


def judge(out):
    rules, model = (
        score_description(out / "description-served.jsonl", "sample", judge=name) for name in ("lexicon", f"hf:{TEXT}")
    )
    show("hf: judge", model)
    print(f"  agreement with lexicon: {judge_agreement(rules, model).overall}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--few", type=int, help="give the server and the judge only this many items")
    arguments = parser.parse_args()
    os.environ.pop("OPENAI_API_KEY", None)
    run_locally(arguments.out.resolve())
    run_served(arguments.out.resolve(), arguments.few)
    judge(arguments.out.resolve())
