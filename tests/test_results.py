import copy
import json
import pickle
from dataclasses import replace

import pytest

from cinetechbench_hf import InputError, Result, score_generation, score_qa, update_card, write_report
from cinetechbench_hf.reporting.scorecard import Scorecard
from cinetechbench_hf.scoring import statistics
from tests.benchmark.siblings import write_shotbench
from tests.reporting.made_up_results import answers, clips, descriptions, pan, saved

FIGURES = ("metrics", "intervals", "counts", "groups", "group_intervals", "group_sizes", "baselines", "confusions")
RESULTS = {
    "answers": lambda _: answers([True, False, None, True], dimensions=("Scale", "Movement")),
    "shotbench": lambda folder: score_qa(dict(enumerate("ABAA", 1)), write_shotbench(folder)),
    "descriptions": lambda _: descriptions("A close-up in red."),
    "originals": lambda _: clips([30, -30, None]),
    "targets": lambda _: score_generation({"a": pan(30), "b": pan(-30)}, targets=dict.fromkeys("ab", "pan right")),
}


def numbers(inner):
    """Yield the container and the key of each number; of many alike, only the first and the last."""
    keys = list(inner) if isinstance(inner, dict) else range(len(inner))
    for key in dict.fromkeys([*keys[:1], *keys[-1:]]):
        if isinstance(inner[key], dict | list):
            yield from numbers(inner[key])
        elif not isinstance(inner[key], str):
            yield inner, key


@pytest.mark.parametrize("kind", RESULTS)
def test_each_kind_of_figure_is_held_against_the_items(kind, tmp_path):
    result = RESULTS[kind](tmp_path / "data")
    document = json.loads(result.to_json())
    assert Result.from_dict(copy.deepcopy(document)).metrics == result.metrics
    exact = FIGURES if result.task == "qa" else [name for name in FIGURES if "intervals" not in name]
    places = [place for name in (*exact, "details") for place in numbers(document[name])]
    assert len(places) > 10
    for inner, key in places:
        inner[key] += 1
        with pytest.raises(InputError, match="was edited"):
            Result.from_dict(document)
        inner[key] -= 1


@pytest.mark.parametrize("kind", ["descriptions", "originals", "targets"])
def test_an_edited_bootstrap_interval_gives_way_to_the_right_one(kind, cli, tmp_path, caplog):
    result = RESULTS[kind](tmp_path / "data")
    edited = replace(result, intervals={key: [0.4242, 0.4243] for key in result.intervals})
    (file,) = saved(tmp_path, edited)
    assert Result.load(file) == result
    assert "states 0.4242 for intervals/" in caplog.text
    assert cli("card", file, "--readme", tmp_path / "README.md").status == 0
    for page in (tmp_path / "README.md", write_report(edited, tmp_path / "report.html")):
        assert "0.424" not in page.read_text("utf-8")
    with pytest.raises(InputError, match="its items give none"):
        replace(result, intervals={"other": [0.0, 1.0]}).checked()


def test_a_file_opens_under_a_numpy_that_draws_other_resamples(tmp_path, monkeypatch):
    (file,) = saved(tmp_path, stored := descriptions("A close-up in red."))
    monkeypatch.setattr(statistics, "_SEED", 1)
    loaded = Result.load(file)
    assert loaded.metrics == stored.metrics
    assert loaded.intervals != stored.intervals
    assert loaded.intervals["f1"] == pytest.approx(stored.intervals["f1"], abs=0.02)


@pytest.mark.parametrize("kind", RESULTS)
def test_items_are_validated_on_load_and_a_result_can_be_pickled(kind, tmp_path):
    result = RESULTS[kind](tmp_path / "data")
    assert pickle.loads(pickle.dumps(result.checked())).parts.keys() == result.parts.keys()
    document = json.loads(result.to_json())
    document["items"][1]["status"] = "fine"
    with pytest.raises(InputError, match=r"damaged or incomplete .*\[1\]\.status"):
        Result.from_dict(document)


def test_one_config_of_a_result_equals_that_config_scored_alone():
    both = answers([True, False, None, True, True, None], dimensions=("Scale", "Movement"))
    assert (both.configs, both.key("accuracy", "video_qa")) == (["image_qa", "video_qa"], "video_accuracy")
    assert both.parts["video_qa"].metrics == {"accuracy": both.metrics["video_accuracy"]}
    assert [str(group) for group in both.groups_in("video_qa")] == ["Movement"]
    alone, narrowed = answers([False, True, None], dimensions=("Movement",)), both.narrowed("video_qa", "x@y")
    assert [getattr(narrowed, name) for name in FIGURES] == [getattr(alone, name) for name in FIGURES]
    assert narrowed.partial


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metrics": {"accuracy": 99.0}}, "states 99.0 for metrics/accuracy, but its items give 50.0"),
        ({"metrics": {"accuracy": 50.0, "video_accuracy": 99.0}}, "its items give none"),
        ({"metrics": {"accuracy": 99.0}, "items": []}, "has no items"),
        ({"partial": False}, "states False for partial"),
        ({"counts": {"expected": 2, "scored": 1}}, "states 0 for counts/missing"),
    ],
)
def test_nothing_publishes_an_edited_result(cli, tmp_path, change, message):
    edited, out = replace(answers([True, None]), **change), tmp_path / "out.md"
    (file,) = saved(tmp_path, edited)
    scorecard = Scorecard("model", {"image_qa": edited}, {})
    (tmp_path / "scorecard.json").write_text(scorecard.to_json())
    for given in (file, tmp_path):
        for done in (cli("card", given, "--readme", out), cli("report", given, "--out", out)):
            assert (done.status, message in done.err) == (2, True)
    for call in (lambda: Result.load(file), lambda: update_card(edited, out), lambda: write_report(scorecard, out)):
        with pytest.raises(InputError, match=message):
            call()
    assert not out.exists()
