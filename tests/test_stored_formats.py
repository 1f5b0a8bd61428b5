"""What users stored with format version 1 must open, whole, in every later release."""

import json

import datasets
import pytest

import cinetechbench_hf
from cinetechbench_hf import Result
from cinetechbench_hf.records import CONFIGS
from tests.conftest import FIXTURES

STORED = FIXTURES / "format_1"


@pytest.mark.parametrize("task", ["qa", "description", "generation"])
def test_a_stored_result_opens_whole_and_can_be_used(task, tmp_path):
    path = STORED / f"{task}.json"
    document, result = json.loads(path.read_text()), Result.load(path)
    assert {name: getattr(result, name) for name in document.keys() - {"format_version"}} | {
        "format_version": 1
    } == document
    assert cinetechbench_hf.compare(path, result).metrics.keys() >= result.metrics.keys()
    assert result.signature in cinetechbench_hf.write_report([path], tmp_path / "report.html").read_text("utf-8")


def test_stored_predictions_score_the_same_on_the_stored_dataset():
    stored = Result.load(STORED / "qa.json")
    result = cinetechbench_hf.score_qa(STORED / "predictions.jsonl", STORED / "dataset")
    assert stored.metrics == {"accuracy": 75.0, "video_accuracy": 0.0}
    assert result.metrics.items() >= stored.metrics.items()  # a later release may add metrics
    assert result.settings["data"] == stored.settings["data"]


@pytest.mark.parametrize("config", CONFIGS)
def test_the_stored_dataset_loads_both_ways(config):
    plain = datasets.load_dataset(str(STORED / "dataset"), config, split="test")
    ours = cinetechbench_hf.load(config, STORED / "dataset")
    assert list(plain["id"]) == list(ours["id"]) != []
    media = "image" if config.startswith("image") else "video"
    assert plain[0][media] is not None
    assert ours[0][media] == plain[0][media]
