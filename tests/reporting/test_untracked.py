"""A clip that cannot be tracked scores as a frozen camera, and so beats one that moves the wrong way."""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from huggingface_hub import ModelCard

from cinetechbench_hf import score_generation, submit, update_card, write_report
from cinetechbench_hf.reporting.paper import paper_tables
from cinetechbench_hf.reporting.ranking import rankings
from cinetechbench_hf.reporting.views import view_of
from tests.camera.test_movements import RAMP, path_of
from tests.reporting.made_up_results import resigned, saved

MOVES = [{"pan": 30 * RAMP}] * 7 + [{"forward": 0.3 * RAMP}]


def scored(name, lost=()):
    """Make every move the wrong way, but for the clips that are `lost`."""
    made = [
        path_of(tracked=0.0) if place in lost else path_of(**{key: np.negative(curve) for key, curve in move.items()})
        for place, move in enumerate(MOVES)
    ]
    return score_generation(made, [path_of(**move) for move in MOVES], name=name)


@pytest.fixture(scope="module")
def both():
    black, wrong = scored("black", range(7)), scored("wrong")
    assert black.metrics["cam_mc"] < wrong.metrics["cam_mc"]
    return black, wrong


def test_a_mostly_untracked_result_has_no_rank_and_nothing_in_bold(both):
    (ranking,) = rankings(both)
    assert [(each.name, each.rank, each.p_value) for each in ranking.entries] == [
        ("wrong", 1, None),
        ("black", None, None),
    ]
    for table in paper_tables([*both, replace(both[1], model="twin")]):
        bold = [{line in table.best(column) for column in table.columns} for line in table.models]
        assert bold == [{False}, {True}, {True}]


def test_a_few_untracked_clips_lead_only_the_columns_where_they_are_few(both):
    table = paper_tables([scored("nearly", [7]), both[1]])[0]
    nearly = table.models[0]
    assert nearly.name == "nearly (1 of 8 clips untracked)"
    assert {str(column.group or ""): nearly in table.best(column) for column in table.columns} == {
        "rotation": True,
        "translation": False,
        "": True,
    }


def test_compare_calls_neither_better(cli, both, tmp_path):
    done = cli("compare", *saved(tmp_path, *both))
    assert not re.search("[AB] is better", done.out)
    assert "A has 7 of 8 clips untracked" in done.err


@pytest.mark.parametrize("style", ["ranking", "paper"])
@pytest.mark.parametrize("suffix", ["md", "html", "tex", "csv"])
def test_every_table_says_how_much_was_untracked(both, tmp_path, style, suffix):
    text = write_report(both, tmp_path / f"table.{suffix}", style=style).read_text("utf-8-sig")
    if (style, suffix) == ("ranking", "csv"):
        rows = csv.DictReader(text.splitlines())
        assert [(row["untracked_clips"], row["clips"]) for row in rows] == [("0", "8"), ("7", "8")]
    else:
        assert "7 of 8 clips untracked" in text


@pytest.mark.parametrize(("lost", "is_listed"), [(4, True), (5, False)])
def test_a_card_says_so_too_and_keeps_it_off_the_hubs_leaderboards(tmp_path, lost, is_listed):
    result = replace(resigned(scored("m", range(lost)), "custom@", "benchmark@"), data_kind="benchmark")
    update_card(result, tmp_path / "README.md")
    card = ModelCard.load(tmp_path / "README.md")
    assert f"{lost} of 8 clips untracked" in card.text
    assert ("/" in card.data.eval_results[0].dataset_type) == (tmp_path / ".eval_results").exists() == is_listed


def test_a_stored_size_of_a_reversed_move_is_not_shown(both):
    items = [item | {"movement": item["movement"] | {"size_share": 1.76}} for item in both[1].items]
    table = view_of(replace(both[1], items=items)).lead()
    assert {row[table.header.index("Size")] for row in table.rows} == {"0%"}


def test_unparsed_prompts_are_counted_on_cards_and_boards_and_in_every_table(tmp_path):
    made = {name: path_of(pan=-20 * RAMP) for name in "abc"}
    result = score_generation(made, targets={"a": "pan left", "b": "pan right", "c": "a cat sleeps"}, name="m")
    update_card(result, tmp_path / "README.md")
    submit(result, tmp_path / "board")
    files = [
        write_report(given, tmp_path / f"{number}-{style}.{suffix}", style=style)
        for number, given in enumerate((result, tmp_path / "board"))
        for style in ("ranking", "paper")
        for suffix in ("md", "html", "tex", "csv")
    ]
    for file in [tmp_path / "README.md", *files]:
        if file.name.endswith("ranking.csv"):
            assert [row["unparsed_prompts"] for row in csv.DictReader(file.read_text().splitlines())] == ["1"]
        else:
            assert "1 of 3 prompts unparsed" in file.read_text("utf-8")
