"""The real Inspect, with its mock model."""

import json
import subprocess
import sys

import pytest

from cinetechbench_hf import InputError, score_description, score_qa
from cinetechbench_hf.benchmark.options import parse_options
from cinetechbench_hf.benchmark.sources import open_source

inspect_ai = pytest.importorskip("inspect_ai")
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("inspect")]

# The mock model would download a vocabulary, only to count tokens.
COMMAND = """
import tiktoken, types
tiktoken.get_encoding = lambda name: types.SimpleNamespace(encode=lambda text, **_: text.split())
from inspect_ai._cli.main import main
main()
"""


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))


def run(config, reply, **options):
    from inspect_ai.model import ModelOutput, ModelUsage

    from cinetechbench_hf.integrations import inspect_tasks

    def output(messages, *_):
        made = ModelOutput.from_content("mockllm", reply(messages[-1].content))
        return made.model_copy(update={"usage": ModelUsage()})

    task = getattr(inspect_tasks, config)(data="sample", frames=2)
    model = {"model": "mockllm/model", "model_args": {"custom_outputs": output}}
    log = inspect_ai.eval(task, **model, display="none", **options)[0]
    assert log.status == "success", log.error
    return log, {name: each.value for name, each in log.results.scores[0].metrics.items()}


def by_picture(parts):
    assert [part.type for part in parts] in (["image", "text"], ["image", "image", "text"])
    return ("The answer is A.", "I'd say **B**.", "C", "I cannot tell.")[sum(parts[0].image.encode()) % 4]


def test_the_command_finds_the_task_by_its_entry_point(tmp_path):
    arguments = ["eval", "cinetechbench_hf/image_qa", "-T", "data=sample", "--model", "mockllm/model"]
    subprocess.run([sys.executable, "-c", COMMAND, *arguments, "--display", "none"], check=True, timeout=300)
    (log,) = (tmp_path / "logs").glob("*.eval")
    result = score_qa(log, "sample")
    assert (result.model, result.counts["unparsed"], result.metrics["accuracy"]) == ("mockllm/model", 78, 0)


@pytest.mark.parametrize(("config", "log_format", "epochs"), [("image_qa", "eval", 1), ("video_qa", "json", 2)])
def test_our_score_of_its_log_is_its_accuracy(config, log_format, epochs):
    log, metrics = run(config, by_picture, log_format=log_format, epochs=epochs)
    result = score_qa(log.location, "sample")
    assert 0 < result.metrics["accuracy"] == pytest.approx(100 * metrics["accuracy"])
    assert result.counts["unparsed"] > result.counts["read_differently"] == 0
    assert result.settings.get("repeats", "1") == str(epochs)


def test_descriptions_get_our_f1():
    texts = [item.description for item in open_source("sample").items("image_description")]
    log, metrics = run("image_description", lambda parts: texts[sum(parts[0].image.encode()) % len(texts)])
    assert 0 < score_description(log.location, "sample").metrics["f1"] == pytest.approx(metrics["f1"])
    with pytest.raises(InputError, match="score description"):
        score_qa(log.location, "sample")


def test_a_failed_sample_counts_as_failed(tmp_path):
    log, _ = run("video_qa", by_picture, log_format="json", limit=3)
    document = json.loads((tmp_path / log.location).read_text("utf-8"))
    document["samples"][0] |= {"output": {"choices": []}, "error": {"message": "timed out"}, "scores": None}
    (tmp_path / "failed.json").write_text(json.dumps(document))
    result = score_qa(tmp_path / "failed.json", "sample")
    assert (result.counts["failed"], result.counts["missing"], result.partial) == (1, 17, True)


@pytest.mark.filterwarnings("ignore:.*shuffle")
@pytest.mark.parametrize("by_solver", [False, True])
def test_a_task_that_shuffles_its_choices_is_scored_by_what_it_showed(by_solver):
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.model import ModelOutput, ModelUsage
    from inspect_ai.scorer import choice
    from inspect_ai.solver import multiple_choice

    def output(messages, *_):
        """The question is the right option itself."""
        prompt = messages[-1].text
        letter = next(letter for letter, text in parse_options(prompt).items() if f"<{text}>" in prompt)
        return ModelOutput.from_content("mockllm", f"ANSWER: {letter}").model_copy(update={"usage": ModelUsage()})

    items = open_source("sample").items("video_qa")
    dataset = MemoryDataset(
        [Sample(f"<{each.options[each.answer]}>", [*each.options.values()], each.answer, each.id) for each in items]
    )
    if not by_solver:
        dataset.shuffle_choices(seed=1)
    task = inspect_ai.Task(dataset, solver=multiple_choice(shuffle=by_solver), scorer=choice())
    log = inspect_ai.eval(task, model="mockllm/model", model_args={"custom_outputs": output}, display="none")[0]
    assert score_qa(log.location, "sample").metrics["accuracy"] == 100
