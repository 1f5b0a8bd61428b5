import csv
import html
import json
import re
import threading
from functools import partial

import pytest

from cinetechbench_hf import InputError, load, score_description, score_generation, score_qa
from cinetechbench_hf.app import examples, uploads, views, visits
from cinetechbench_hf.app.scorer import Scored, Scorer
from cinetechbench_hf.locations import SAMPLE
from tests.reporting.made_up_results import answers, descriptions


def test_a_visit_is_found_by_its_token_until_it_is_old(monkeypatch):
    known = visits.Visits()
    known.of("a" * 32).keep([answers([True])])
    known.of("").keep([answers([True])])
    assert [len(known.of(token).kept) for token in ("a" * 32, "b" * 32, "", None)] == [1, 0, 0, 0]
    monkeypatch.setattr(uploads, "KEPT_HOURS", 0)
    assert not known.of("a" * 32).kept


def test_only_results_that_could_be_mistaken_are_numbered():
    visit = visits.Visit()
    for result in (answers([True]), answers([False]), answers([True]), descriptions("A close-up.", "model")):
        visit.keep([result])
    assert [each.name for each in visit.kept] == ["model", "model (2)", "model"]
    with pytest.raises(InputError, match="Choose one"):
        visit.remove("gone")


def test_warnings_that_name_a_flag_are_reworded():
    poses = SAMPLE / "poses" / "clip_05.tum"
    unread = score_qa({"still_01.jpg": "Who knows?"}, "sample")
    for result in (unread, score_generation(poses, poses, clip=False, pose_format="w2c")):
        assert re.search("--[a-z]", " ".join(result.warnings))
        assert not re.search("--[a-z]", " ".join(uploads.reworded(result).warnings))


@pytest.mark.slow
def test_restricted_questions_give_way_to_ids_and_code_that_makes_the_file(real_data, tmp_path, monkeypatch):
    data = real_data / "upstream"
    scorer = Scorer(data)
    page = html.unescape(views.questions(scorer, scorer.data_name))
    assert re.findall('download="(.*?)"', page) == ["descriptions.csv"]
    for _, _, content in examples.question_files(scorer.source):
        assert {row[1] for row in csv.reader(content.splitlines())} == {"prediction", ""}

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cinetechbench_hf.load", partial(load, data=data))
    exec(re.search("<pre>(.*)</pre>", page, re.DOTALL)[1])
    rows = [json.loads(line) for line in (tmp_path / "image_description.jsonl").read_text().splitlines()]
    items = scorer.source.items("image_description")
    assert [(row["prompt"], row["prediction"]) for row in rows] == [(item.prompt, "") for item in items]
    filled = [row | {"prediction": item.description} for row, item in zip(rows, items, strict=True)]
    assert score_description(filled, data).counts["scored"] == len(items)


def test_a_dropped_job_stores_nothing():
    visit, started, go_on = visits.Visit(), threading.Event(), threading.Event()

    def slow():
        started.set()
        go_on.wait(60)
        return Scored(answers([False], "old"))

    old = visit.start(visits.Job("qa", "old", []), slow)
    assert started.wait(60)
    visit.drop("old")
    new = visit.start(visits.Job("qa", "new", []), lambda: Scored(answers([True], "new")))
    assert new.done.wait(60)
    go_on.set()
    assert old.done.wait(60)
    assert [each.name for each in visit.kept] == ["new"]
