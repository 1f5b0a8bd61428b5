"""The toy option is added to a copy of the source, as a contributor would add it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.tasks.small_benchmark import read_lines, write_benchmark

pytestmark = pytest.mark.slow

DECLARATION = Path(__file__).with_name("toy_option.py").read_text().splitlines()[-1]
MODEL = "def model(prompt, images):\n    return 'ABC'[prompt.count('Which is it?') - 1]\n"


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), "utf-8")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    package = shutil.copytree(ROOT / "cinetechbench_hf", folder / "cinetechbench_hf")
    shutil.copy(ROOT / "docs" / "generate.py", folder)
    heading = '    """What a chat model is shown."""\n'
    edit(package / "options.py", heading, f"{heading}    {DECLARATION}\n")
    asking = package / "run" / "asking.py"
    [line] = [line for line in asking.read_text("utf-8").splitlines() if line.startswith("    prompt = ")]
    edit(asking, line, line + '\n    prompt = "\\n".join([prompt] * options.prompt_copies)')
    write_benchmark(folder / "data", stills=4, clips=0)
    (folder / "mine.py").write_text(MODEL)
    return folder


def python(project, *words):
    environment = os.environ | {"PYTHONPATH": str(project)}
    return subprocess.run([sys.executable, *words], cwd=project, env=environment, capture_output=True, text=True)


def command(project, words):
    given = ["--model", "py:mine.py:model", "--data", "data", "--json"]
    return python(project, "-m", "cinetechbench_hf", *words.split(), *given)


def test_the_flag_is_used_checked_saved_and_signed(project):
    twice = command(project, "run qa --out twice.jsonl --prompt-copies 2")
    assert "|prompt_copies:2|" in json.loads(twice.stdout)["signature"]
    rows = read_lines(project / "twice.jsonl")
    assert {(row["prediction"], row["settings"]["prompt_copies"]) for row in rows} == {("B", 2)}
    assert "prompt_copies was 2, and is now not set" in command(project, "run qa --out twice.jsonl").stderr
    assert "prompt_copies" not in json.loads(command(project, "run qa --out once.jsonl").stdout)["signature"]
    assert "at most 5" in command(project, "run qa --out six.jsonl --prompt-copies 6").stderr
    assert "--prompt-copies does not apply" in command(project, "run generation --out videos --prompt-copies 2").stderr
    assert "|prompt_copies:3|" in command(project, "eval --out thrice --prompt-copies 3").stdout


def test_the_keyword_is_in_python_and_in_the_manual(project):
    program = """
import generate, mine, pytest
from cinetechbench_hf import InputError, compare, evaluate_model, run_model

once = run_model("qa", mine.model, "1.jsonl", data="data")
twice = run_model("qa", mine.model, "2.jsonl", data="data", prompt_copies=2)
thrice = evaluate_model(mine.model, "3", data="data", prompt_copies=3).parts["image_qa"]
assert [each.settings.get("prompt_copies") for each in (once, twice, thrice)] == [None, "2", "3"]
with pytest.raises(InputError, match="prompt_copies"):
    compare(once, twice)
with pytest.raises(InputError, match="at most 5"):
    run_model("qa", mine.model, "6.jsonl", data="data", prompt_copies=6)
assert "- `--prompt-copies N`: send the prompt N times over (default: 1)" in generate.commands()
assert generate.python().count("prompt_copies=1") == 2
"""
    done = python(project, "-c", program)
    assert done.returncode == 0, done.stderr
