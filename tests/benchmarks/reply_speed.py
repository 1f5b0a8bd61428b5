"""CPU time for 7,200 long reasoning replies, in whole processes.

python -m tests.benchmarks.reply_speed [CHECKOUT]

The replies are real reasoning, joined to about 5,000 characters, with the answer in each of the usual places.
"""

import json
import os
import random
import re
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import measure

ROOT = Path(__file__).resolve().parents[2]
QA = ROOT.parent / "shared" / "data" / "qa"
COUNT, LENGTH = 7_200, 5_000
LAYOUTS = {
    "answer declared last": "{reasoning}\n\nTherefore, the answer is {letter}.",
    "answer first": "{letter}. {text}\n\n{reasoning}",
    "concluded in words": "{reasoning}\n\nSo this is {text}.",
    "thoughts in tags": "<think>{reasoning}</think>\n<answer>{letter}</answer>",
}


READ_ALL = """
import json, sys
from cinetechbench_hf import read_choice
for line, options in zip(open(sys.argv[1]), json.load(open(sys.argv[2]))):
    read_choice(json.loads(line)["prediction"], options)
"""


def reasoning_steps():
    rows = map(json.loads, (QA / "replies_Qwen2.5-VL-7B.jsonl").read_text(encoding="utf-8").splitlines())
    thoughts = [re.match(r"<think>([^<]*)</think>", row["reply"]) for row in rows]
    return [
        found[1].strip()
        for found in thoughts
        if found and re.search("shot|close-up", found[1]) and not re.search(r"answer|option|choice", found[1], re.I)
    ]


def write_questions(folder):
    """Write questions on shot scale, which is what the reasoning speaks of, and a file of replies for each layout."""
    rng, steps = random.Random(0), reasoning_steps()
    labels = ["Extreme Close-Up", "Close-Up", "Medium Close-Up", "Medium Shot", "Long Shot", "Extreme Long Shot"]
    questions, offered, replies = [], [], {name: [] for name in LAYOUTS}
    for number in range(COUNT):
        options = dict(zip("ABCD", rng.sample(labels, 4), strict=True))
        letter, reasoning = rng.choice("ABCD"), ""
        while len(reasoning) < LENGTH:
            reasoning += rng.choice(steps) + "\n\n"
        prompt = "What is the shot scale?\n" + "\n".join(f"{key}. {text}" for key, text in options.items())
        name = f"{number:04}-Scale-001.jpg"
        question = {"Prompt": prompt, "Answer": letter}
        questions.append({"Image_name": name, "Category": "Scale", "Annotation": options[letter], "QA": question})
        offered.append(options)
        for layout, form in LAYOUTS.items():
            reply = form.format(reasoning=reasoning, letter=letter, text=options[letter])
            replies[layout].append(json.dumps({"id": name, "prediction": reply}))
    (folder / "image_annotation.json").write_text(json.dumps(questions))
    (folder / "options.json").write_text(json.dumps(offered))
    for layout, rows in replies.items():
        (folder / f"{layout}.jsonl").write_text("\n".join(rows))


def cpu_seconds(checkout, replies):
    """Time a process that only reads the replies, and the whole command, which also loads 7,200 questions."""
    scoring = ["-m", "cinetechbench_hf", "score", "qa", replies, "--data", replies.parent]
    environment = {**os.environ, "PYTHONPATH": str(checkout)}
    runs = {"reading": ["-c", READ_ALL, replies, replies.parent / "options.json"], "score qa": scoring}
    return {name: measure([sys.executable, "-P", *words], environment).cpu_seconds for name, words in runs.items()}


def main(older=None):
    with tempfile.TemporaryDirectory() as name:
        write_questions(Path(name))
        for layout in LAYOUTS:
            replies = Path(name) / f"{layout}.jsonl"
            before = cpu_seconds(older, replies) if older else {}
            for process, seconds in cpu_seconds(ROOT, replies).items():
                ratio = f";  older {before[process]:5.1f} s;  ratio {seconds / before[process]:.2f}" if older else ""
                print(f"{layout:22}{process:10}{seconds:5.1f} s{ratio}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
