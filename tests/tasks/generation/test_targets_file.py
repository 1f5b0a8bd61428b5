"""Scoring against `--targets`."""

import csv
import json
import shutil
from dataclasses import replace

import pytest

import cinetechbench_hf
from cinetechbench_hf.errors import InputError
from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.notices import Notice
from cinetechbench_hf.tasks.generation.prompts import read_prompts
from tests.tasks.generation.test_verdict_table import path

TARGETS = """file_name,movement
pan.mp4,Pan Left Shot
dolly.mp4,"A lighthouse at dusk, in fog. The camera slowly dollies in."
still.mp4,zoom in
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "made").mkdir()
    for name, clip in {"pan": "07", "dolly": "11", "still": "14"}.items():  # pan left, dolly out, fixed
        shutil.copy(SAMPLE / "clips" / f"clip_{clip}.mp4", tmp_path / "made" / f"{name}.mp4")
    (tmp_path / "made" / "targets.csv").write_text(TARGETS)
    return tmp_path / "made"


def verdicts(items):
    return {item["id"]: item["movement"]["verdict"] for item in items if "movement" in item}


def test_each_item_gets_a_verdict(folder, cli, tmp_path):
    ran = cli("score", "generation", folder, "--targets", folder / "targets.csv", "--out", tmp_path / "r.json")
    result = json.loads((tmp_path / "r.json").read_text())
    assert (ran.status, result["warnings"]) == (0, [])
    assert verdicts(result["items"]) == {"dolly.mp4": "reversed", "pan.mp4": "matched", "still.mp4": "absent"}
    assert result["metrics"] == {"match_rate": pytest.approx(1 / 3), "loose_match_rate": pytest.approx(1 / 3)}
    assert ran.out.index("1 of 1 zoom FAILED") < ran.out.index("Match rate") < ran.out.index("Asked for")


def test_a_workbook_gives_the_targets_of_its_csv(folder, tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    for row in csv.reader(TARGETS.splitlines()):
        book.active.append(row)
    book.save(tmp_path / "targets.xlsx")
    of_book, of_csv = (
        [(prompt.name, prompt.text) for prompt in read_prompts(file)]
        for file in (tmp_path / "targets.xlsx", folder / "targets.csv")
    )
    assert of_book == of_csv and len(of_csv) == 3


def test_results_rank_compare_and_go_on_cards(cli, tmp_path):
    targets = {f"{number}": "Pan Right Shot" for number in range(11)} | {"11": "the camera pans"}
    reworded = targets | {"0": "The camera pans to the right."}
    for name, pan, asked in (("good", 20, targets), ("bad", -20, reworded)):
        made = dict.fromkeys(asked, path(pan=pan))
        cinetechbench_hf.score_generation(made, targets=asked, name=name).save(tmp_path / f"{name}.json")
    good, bad = tmp_path / "good.json", tmp_path / "bad.json"
    gap = cinetechbench_hf.compare(good, bad).metrics["match_rate"]
    assert gap.difference == pytest.approx(11 / 12) and gap.p_value < 0.01
    for out in ("r.html", "r.md", "r.csv", "r.svg"):
        assert cli("report", bad, good, "--out", tmp_path / out).status == 0
    assert [row["model"] for row in csv.DictReader((tmp_path / "r.csv").open())] == ["good", "bad"]
    (tmp_path / "README.md").write_text("# A model\n")
    assert cli("card", good, "--readme", tmp_path / "README.md").status == 0
    card = (tmp_path / "README.md").read_text()
    assert "match_rate" in card and "text-to-video" in card

    other = cinetechbench_hf.score_generation(made, targets=targets | {"0": "Pan Left Shot"})
    with pytest.raises(InputError, match="not comparable"):
        cinetechbench_hf.compare(good, other)


def test_a_crane_is_met_either_way_unless_the_words_say_which():
    rise, fall = path(), path()
    for each, sign in ((rise, -1), (fall, 1)):
        each.poses[:, 1, 3] = [sign * 0.02 * step for step in range(len(each))]
    asked = {"a": "Crane Shot", "b": "Crane Shot", "c": "the camera cranes up", "d": "the camera cranes up"}
    result = cinetechbench_hf.score_generation({"a": rise, "b": fall, "c": rise, "d": fall}, targets=asked)
    assert verdicts(result.items) == {"a": "matched", "b": "matched", "c": "matched", "d": "reversed"}


def test_missing_extra_and_broken_clips_are_named(folder, cli):
    (folder / "pan.mp4").rename(folder / "pann.mp4")
    (folder / "still.mp4").write_bytes(b"not a video")
    command = ("score", "generation", folder, "--targets", folder / "targets.csv", "--json")
    refused = cli(*command)
    assert refused.status == 2 and "pan.mp4" in refused.err and "pann.mp4" in refused.err
    ran = cli(*command, "--allow-missing")
    assert ran.status == 1 and ran.json["partial"]
    assert [item["status"] for item in ran.json["items"]] == ["scored", "missing", "failed"]
    assert {"unknown_clips", "missing", "failed"} <= set(ran.json["warning_codes"])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("pan.mp4,Pan Left Shot\n", "needs the header file_name,movement"),
        ("file_name,movement\n", "name no clip"),
        ("file_name,movement\npan.mp4,a cat sleeps\nstill.mp4,\n", "line 2.*no camera movement.*\n.*line 3.*no camera"),
        ("file_name,movement,prompt\npan.mp4,,pan left\n", "line 2.*no camera movement"),
        ("file_name,movement\npan.mp4,pan left\n,pan left\n", "line 3.*file name is empty"),
        ("file_name,movement\na/pan.mp4,pan left\nb/pan.mp4,pan right\n", "line 3.*another movement"),
    ],
)
def test_a_faulty_file_is_refused_by_its_lines(folder, text, complaint):
    (folder / "targets.csv").write_text(text)
    with pytest.raises(InputError, match=complaint):
        cinetechbench_hf.score_generation(folder, targets=folder / "targets.csv")


@pytest.mark.parametrize("option", [("--data", "sample"), ("--references", "."), ("--protocol", "paper")])
def test_options_for_originals_are_refused(folder, cli, option):
    ran = cli("score", "generation", folder, "--targets", folder / "targets.csv", *option)
    assert ran.status == 2 and option[0] in ran.err


@pytest.mark.parametrize(
    ("notes", "expected"),
    [((), ["other"] * 4), ((Notice("unsure_angles", "Unsure."),), ["matched", "reversed", "other", "other"])],
)
def test_an_orbit_that_may_be_false_decides_nothing(notes, expected):
    made = replace(path(pan=-20, zoom=1.25), notes=notes)
    made.poses[:, 0, 3], made.poses[:, 2, 3] = -made.poses[:, 0, 2], 1 - made.poses[:, 0, 0]  # about a point ahead
    targets = {"a": "zoom in", "b": "zoom out", "c": "Fixed Shot", "d": "tilt up"}
    items = cinetechbench_hf.score_generation(dict.fromkeys(targets, made), targets=targets).items
    assert list(verdicts(items).values()) == expected
    assert [item["movement"]["unsure"] for item in items] == [verdict != "other" for verdict in expected]
