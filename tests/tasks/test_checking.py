import copy
import json
from dataclasses import replace

import pytest

from cinetechbench_hf import InputError, Result, score_generation, score_qa, update_card, write_report
from cinetechbench_hf.reporting.scorecard import Scorecard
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
    places = [place for name in (*FIGURES, "details") for place in numbers(document[name])]
    assert len(places) > 10
    for inner, key in places:
        inner[key] += 1
        with pytest.raises(InputError, match="was edited"):
            Result.from_dict(document)
        inner[key] -= 1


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
