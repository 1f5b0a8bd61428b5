"""Coverage-guided fuzzing of our parsers: each must give a value or an InputError.

pip install atheris && python -m tests.fuzz TARGET [libFuzzer options, such as -max_total_time=60]
"""

import contextlib
import json
import logging
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["cinetechbench_hf"]):
    from cinetechbench_hf import InputError, Result, score_qa
    from cinetechbench_hf.benchmark import DEFAULT
    from cinetechbench_hf.benchmark.options import parse_options
    from cinetechbench_hf.formats.poses import read_poses
    from cinetechbench_hf.formats.predictions.reading import parse_predictions
    from cinetechbench_hf.formats.run_files import read_rows
    from cinetechbench_hf.hub.cards import announced_entries, card_text, merged_card
    from cinetechbench_hf.judges.lexicon import find_labels
    from cinetechbench_hf.judges.model_judge import read_verdict
    from cinetechbench_hf.media.download import og_image
    from cinetechbench_hf.scoring.captions import tokenize
    from cinetechbench_hf.scoring.choices import read_choice
    from cinetechbench_hf.taxonomy import DIMENSIONS

from tests import made_up
from tests.formats.predictions.test_reading import SAME
from tests.scoring.choices.test_replies import CASES, SCALE

logging.disable()
SCRATCH = Path(tempfile.mkdtemp(prefix="fuzz-"))
RESULT = score_qa(made_up.REPLIES, made_up.write_benchmark(SCRATCH / "tiny"))
ENTRIES = announced_entries([RESULT])
SENTENCES = [
    "**Scale:** medium. Not a low angle, but a bird's-eye view; a 50-85mm lens, e.g. f/1.8, with soft, blue light.",
    "The camera pans left, then cranes up while zooming in (it doesn't roll).",
]


def file(name, content):
    (SCRATCH / name).write_bytes(content)
    return SCRATCH / name


def annotations(content):
    for name in ("image_annotation.json", "video_annotation.json", "video_description.json"):
        files = [file(name, content)]
        for config in DEFAULT.configs_in(files):
            with contextlib.suppress(InputError):
                DEFAULT.read(files, config)


def card(content):
    once = merged_card(card_text(content, "card"), ENTRIES, "card")
    assert merged_card(once, ENTRIES, "card") == once


def description(text):
    tokenize(text)
    for dimension in DIMENSIONS:
        for evidence in find_labels(text, dimension).evidence:
            assert text[evidence.start : evidence.end] == evidence.words


def reply(text):
    assert read_choice(text, SCALE) in (*SCALE, None)
    parse_options(text)
    og_image(text, "http://127.0.0.1/")
    with contextlib.suppress(ValueError):  # how the judge's reader asks for another try
        read_verdict(text, "Scale")


def as_text(target):
    return lambda content: target(content.decode(errors="replace"))


TARGETS = {
    "predictions": (lambda content: parse_predictions(content, "f"), SAME.values()),
    "annotations": (annotations, map(json.dumps, (made_up.still_rows()[:1], made_up.clip_rows()[:1]))),
    "poses": (
        lambda content: read_poses(file("path.txt", content)),
        [
            "# timestamp tx ty tz qx qy qz qw\n0 0 0 0 0 0 0 1\n1 1 0 0 0 0 0 1\n",
            "# cinetechbench focal: [1, 2]\n# cinetechbench cuts: [1]\n" + "1 0 0 0 0 1 0 0 0 0 1 0\n" * 2,
            "https://example.org\n" + "1 .5 .5 .5 .5 0 0 1 0 0 0 0 1 0 0 0 0 1 0\n" * 2,
            "1 1 0 0 0 0 0 0 1 a.png\n1 2 -1\n2 1 0 0 0 0 0 1 1 b.png\n\n",
        ],
    ),
    "result": (lambda content: Result.load(file("r.json", content)).to_json(), [RESULT.to_json()]),
    "run": (
        lambda content: read_rows(file("run.jsonl", content)),
        ['{"id": "a", "prediction": "B", "status": "ok", "settings": {}}\n{"id": "b", "pre'],
    ),
    "card": (
        card,
        [
            "---\nlanguage: no # mine\nmodel-index:\n- name: m\n  results: []\ntags: [a, {b: c}]\n---\nText\n",
            "# Title\n",
        ],
    ),
    "description": (as_text(description), SENTENCES),
    "reply": (
        as_text(reply),
        [*(case[0][:200] for case in CASES), '<meta property="og:image" content="a.jpg">', '{"labels": ["Close-Up"]}'],
    ),
}


def main():
    target, seeds = TARGETS[sys.argv[1]]
    (SCRATCH / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        file(f"corpus/{number}", seed if isinstance(seed, bytes) else seed.encode())

    def one(content):
        with contextlib.suppress(InputError):
            target(content)

    atheris.Setup([sys.argv[0], str(SCRATCH / "corpus"), f"-artifact_prefix={SCRATCH}/", *sys.argv[2:]], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
