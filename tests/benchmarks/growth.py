"""CPU time and memory of whole commands at the benchmark's size and at ten times it, and how fast limits refuse.

python -m tests.benchmarks.growth
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np

from cinetechbench_hf import limits
from cinetechbench_hf.benchmark.sources import open_source
from tests.benchmarks.measure import measure
from tests.made_up import still_rows, write_json, write_lines, write_replies

COMMAND = [sys.executable, "-m", "cinetechbench_hf"]
REFUSAL = "import sys; from cinetechbench_hf.cli.main import main; sys.exit(main(sys.argv[1:]) != 2)"


def commands(folder, times):
    chance, data = random.Random(times), folder / "data"
    questions = [row | {"Image_name": f"q{at}.jpg"} for at, row in enumerate(still_rows() * 180 * times)]
    write_json(data / "image_annotation.json", questions)
    reply = "The face fills only part of the frame, so it is not a close-up. The answer is {}."
    answers = write_replies(
        folder / "a.jsonl", {row["Image_name"]: reply.format(chance.choice("AB")) for row in questions}
    )

    sentences = [
        each for item in open_source("sample").items("image_description") for each in item.description.split(".")
    ]
    names = [f"d{at}.jpg" for at in range(100 * times)]
    references, described = ({name: ".".join(chance.sample(sentences, 25)) for name in names} for _ in range(2))
    write_json(
        data / "image_description_annotation.json", [{"Image_name": n, "description": t} for n, t in references.items()]
    )
    write_lines(data / "anno" / "Scale.jsonl", [{"file_id": name, "annotation": "Long Shot"} for name in names])
    descriptions = write_replies(folder / "d.jsonl", described)

    for side in ("generated", "original"):
        (folder / side).mkdir()
        for clip in range(128 * times):
            rows = [[at, at * chance.uniform(0.009, 0.01), 0, 0, 0, 0, 0, 1] for at in range(100)]
            np.savetxt(folder / side / f"{clip}.tum", rows)
    poses = [folder / "generated", "--references", folder / "original", "--no-clip"]
    return {
        "score qa (720)": ["score", "qa", answers, "--data", data, "--out", folder / "r.json"],
        "score description (100)": ["score", "description", descriptions, "--data", data],
        "score generation (128 poses)": ["score", "generation", *poses],
        "build": ["build", "--data", data, "--out", folder / "built"],
        "report": ["report", folder / "r.json", "--out", folder / "r.html"],
    }


def oversized(folder):
    row = '{"id": "a", "prediction": "B"}\n'
    contents = {
        "rows.jsonl": row * (2 * limits.MAX_ROWS),
        "rows.json": "[" + (row.strip() + ",") * (2 * limits.MAX_ROWS) + "{}]",
        "rows.csv": "id,prediction\n" + "a,B\n" * (2 * limits.MAX_ROWS),
        "values.json": "[" + "[]," * 50_000_000 + "[]]",
        "nesting.json": "[" * 1_000_000,
        "text.jsonl": row.replace("B", "B" * 100_000_000),
    }
    for name, content in contents.items():
        (folder / name).write_text(content)
        yield name, measure([sys.executable, "-c", REFUSAL, "score", "qa", folder / name, "--data", "sample"])
        (folder / name).unlink()


def main():
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (commands(Path(scratch, str(times)), times) for times in (1, 10))
        measure(COMMAND + small["score description (100)"])  # builds the METEOR index
        for name in small:
            one, ten = measure(COMMAND + small[name]), measure(COMMAND + large[name])
            print(
                f"{name:30}{one.cpu_seconds:6.2f} s {one.peak_mb:5.0f} MB | ten times: {ten.cpu_seconds:6.2f} s "
                f"{ten.peak_mb:5.0f} MB | {ten.cpu_seconds / one.cpu_seconds:4.1f} x time, "
                f"{ten.peak_mb / one.peak_mb:3.1f} x memory"
            )
        for name, refusal in oversized(Path(scratch)):
            print(f"refusing {name:21}{refusal.cpu_seconds:6.2f} s {refusal.peak_mb:5.0f} MB")


if __name__ == "__main__":
    main()
