"""Give the exported sample to the real lmms-eval and VLMEvalKit, each in an environment of its own.

Run: python -m tests.benchmarks.harnesses LMMS_EVAL_PYTHON [VLMEVALKIT_PYTHON]
"""

import json
import logging
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from cinetechbench_hf import score_description, score_qa
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.integrations.export import export
from tests.models.chat_server import ChatServer

OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "WANDB_MODE": "disabled", "PYTHONPATH": ""}
# VLMEvalKit's run.py is not in its package. This takes its steps, with a function for the model.
VLMEVALKIT = """
from vlmeval.dataset import build_dataset
from vlmeval.smp import dump
dataset = build_dataset("cinetechbench_sample_image_qa")
prompts = [dataset.build_prompt(row) for row in range(len(dataset))]
assert all([part["type"] for part in prompt] == ["image", "text"] for prompt in prompts)
assert all(prompt[1]["value"].count("A. ") == 1 for prompt in prompts)
table = dataset.data.drop(columns="image").assign(prediction=["AB"[row % 3 % 2] for row in range(len(dataset))])
dump(table, "replies.xlsx")
print(dataset.evaluate("replies.xlsx", model="exact_matching")["Overall"][0])
"""


def reply(call):
    number = int(call.key, 16)
    if "Describe this" in json.dumps(call.body):
        items = open_source("sample").items("video_description") + open_source("sample").items("image_description")
        return items[number % len(items)].description
    return f"Let me look.\n\nIt is not the last one.\n\nSo I would choose **{'ABC'[number % 3]}**."


def lmms_eval(python, folder):
    command = shlex.split(export("lmms-eval", folder / "lmms", "sample"))
    with ChatServer(reply) as server:
        environment = os.environ | OFFLINE | {"OPENAI_API_BASE": server.url, "OPENAI_API_KEY": "none"}
        subprocess.run([python, *command[1:]], cwd=folder, env=environment, check=True, stdout=sys.stderr)
    (summary,) = folder.glob("logs/**/*results.json")
    for task, theirs in json.loads(summary.read_text())["results"].items():
        (log,) = folder.glob(f"logs/**/*{task}.jsonl")
        score, metric = (score_qa, "accuracy") if task.endswith("qa") else (score_description, "f1")
        yield f"lmms-eval {task}", theirs[f"{metric},none"], score(log, "sample").metrics[metric]


def vlmevalkit(python, folder):
    export("vlmevalkit", folder / "vlm", "sample")
    environment = os.environ | OFFLINE | {"LMUData": str(folder / "vlm")}
    printed = subprocess.check_output([python, "-c", VLMEVALKIT], cwd=folder, env=environment, text=True)
    yield (
        "VLMEvalKit",
        100 * float(printed.split()[-1]),
        score_qa(folder / "replies.xlsx", "sample").metrics["accuracy"],
    )


def main(*pythons):
    logging.disable(logging.WARNING)
    same = True
    with tempfile.TemporaryDirectory() as folder:
        for check, python in zip((lmms_eval, vlmevalkit), pythons, strict=False):
            for name, theirs, ours in check(python, Path(folder)):
                print(f"{name}: {theirs:.4f}; our score of its log: {ours:.4f}")
                same &= abs(theirs - ours) < 1e-6
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
