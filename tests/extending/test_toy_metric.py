from dataclasses import replace

import pytest

from cinetechbench_hf import Result, WorkError, score_qa
from cinetechbench_hf.metric_specs import METRICS
from tests.extending.toy_metric import ANSWERED
from tests.made_up import REPLIES, write_replies


def test_a_metric_is_one_file_and_one_line(cli, tiny, tmp_path, request):
    METRICS.append(ANSWERED)
    request.addfinalizer(lambda: METRICS.remove(ANSWERED))
    result = tmp_path / "result.json"
    scored = cli("score", "qa", write_replies(tmp_path / "replies.jsonl", REPLIES), "--data", tiny, "--out", result)
    assert ["Answered", "%", "50.0"] in [line.split()[:3] for line in scored.out.splitlines()]
    assert cli("compare", result, result, "--json").json["metrics"]["answered"]["a"] == 50
    for command, flag, name in (("report", "--out", "report.html"), ("card", "--readme", "README.md")):
        assert cli(command, result, flag, tmp_path / name).status == 0
        assert "Answered" in (tmp_path / name).read_text("utf-8")


def test_a_metric_that_raises_is_named_and_the_file_is_not_blamed(tiny, tmp_path, request):
    score_qa(REPLIES, tiny).save(tmp_path / "result.json")
    METRICS.append(replace(ANSWERED, of_item=lambda row: row["no such key"]))
    request.addfinalizer(METRICS.pop)
    with pytest.raises(WorkError, match="metric answered raised KeyError"):
        Result.load(tmp_path / "result.json")
