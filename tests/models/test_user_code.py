import sys

import pytest

from tests.tasks.small_benchmark import read_lines, write_benchmark

CODE = "from beside_it import LETTER\n\nSIZE = 3\n\n\ndef answer(prompt, images):\n    print(SIZE)\n    return LETTER\n"


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "beside_it.py").write_text("LETTER = 'B'\n")
    (tmp_path / "own_model.py").write_text(CODE)
    (tmp_path / "script.py").write_text("raise SystemExit(3)\n")
    data = write_benchmark(tmp_path / "data", clips=0)
    return lambda model: cli("run", "qa", "--model", model, "--data", data, "--out", "replies.jsonl", "--json")


@pytest.mark.parametrize("model", ["py:own_model.py:answer", "py:own_model:answer"])
def test_a_function_is_run_from_a_file_or_a_module(run, tmp_path, model):
    result = run(model).json
    assert (result["model"], result["metrics"]["accuracy"]) == (model, 25)
    assert {row["prediction"] for row in read_lines(tmp_path / "replies.jsonl")} == {"B"}


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("py:own_model.py", "names no function"),
        ("py:absent.py:answer", "Cannot import absent.py: FileNotFoundError"),
        ("py:absent:answer", "No module named 'absent'"),
        ("py:own_model.py:anser", "It has: answer."),
        ("py:own_model.py:SIZE", "is int, not a function"),
        ("py:script.py:answer", "SystemExit"),
    ],
)
def test_what_cannot_be_loaded_is_named(run, model, cause):
    outcome = run(model)
    assert outcome.status == 2 and cause in outcome.err
