import json
import subprocess
import sys

import pytest

import cinetechbench_hf
from cinetechbench_hf.cli.main import COMMANDS
from tests.made_up import REPLIES, write_replies

HEAVY = {"torch", "transformers", "gradio", "datasets", "evaluate", "ray", "cv2", "av", "scipy", "matplotlib", "openai"}
LIST_IMPORTS = """
import json, sys
from cinetechbench_hf.cli.main import main
for words in json.loads(sys.argv[1]):
    try:
        assert main(words) == 0
    except SystemExit as stop:
        assert stop.code == 0
print(*sys.modules, file=sys.stderr)
"""


def imported_by(commands):
    done = subprocess.run([sys.executable, "-c", LIST_IMPORTS, json.dumps(commands)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_no_help_loads_a_heavy_library():
    assert not imported_by([["--help"], *([*name.split(), "--help"] for name in COMMANDS)]) & HEAVY


def test_scoring_answers_loads_no_heavy_library(tiny, tmp_path):
    replies = write_replies(tmp_path / "replies.jsonl", REPLIES)
    assert not imported_by([["score", "qa", str(replies), "--data", str(tiny)]]) & HEAVY


def test_nothing_that_only_scores_is_loaded_before_the_first_request(tmp_path):
    words = ["eval", "--model", "openai:m", "--data", "sample", "--out", str(tmp_path), "--dry-run", "--blind"]
    assert not imported_by([words]) & {"numpy", "jinja2", "cinetechbench_hf.scoring.choices"}


@pytest.mark.parametrize(
    ("call", "words", "is_tuned"),
    [
        ("main()", "card absent.json --readme R.md", True),
        ("main(sys.argv[1:])", "card absent.json --readme R.md", False),
        ("main()", "run qa --model no-such:model --data sample --out r.jsonl", False),
    ],
)
def test_the_collector_is_delayed_only_for_a_text_command_in_its_own_process(call, words, is_tuned, tmp_path):
    script = f"import gc, sys; from cinetechbench_hf.cli.main import main; before = gc.get_threshold(); {call}"
    command = [sys.executable, "-c", f"{script}; print(gc.get_threshold() != before)", *words.split()]
    assert subprocess.run(command, capture_output=True, text=True, cwd=tmp_path).stdout.split() == [
        str(is_tuned),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "required"),
        (("score",), "required"),
        (("score", "qa", "absent.jsonl", "--data", "sample"), "absent.jsonl does not exist"),
        (("score", "qa", ".", "--data", "sample"), "is a folder"),
        (("score", "qa", "x", "--data", "/no/such/folder"), "is not a folder"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(cli, arguments, cause):
    done = cli(*arguments)
    assert (done.status, done.out, cause in done.err) == (2, "", True)


@pytest.mark.parametrize("name", sorted(set(cinetechbench_hf.__all__) - {"__version__"}))
@pytest.mark.slow
def test_every_public_name_is_there(name):
    assert getattr(cinetechbench_hf, name).__name__ == name
