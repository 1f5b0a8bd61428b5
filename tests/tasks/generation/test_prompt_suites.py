"""Scoring prompts as people keep them: unreadable ones, subfolders, lists, VBench's file, and loose matches."""

import json
from dataclasses import replace

import numpy as np
import pytest

from cinetechbench_hf import InputError, Result, camera_reward, score_generation
from cinetechbench_hf.formats.poses.stored import write_tum
from cinetechbench_hf.geometry.path import Findings
from cinetechbench_hf.reporting.views import view_of
from tests.models.chat_server import ChatServer
from tests.tasks.generation.test_verdict_table import TIMES, path

LEFT, RIGHT, STILL = path(pan=-20), path(pan=20), path()
UNREAD = {"a": "a lake, pan left", "b": "a cat sleeps", "c": "the camera pans left, then careens upward"}


def travelling(right=0.0, up=0.0, forward=0.0, **turns):
    made = path(**turns)
    made.poses[:, :3, 3] = np.outer(TIMES, [right, -up, forward])
    return made


def orbit(degrees):
    """The camera goes to its left for a positive angle, about a point one scene depth ahead."""
    made = path(pan=degrees)
    made.poses[:, 0, 3], made.poses[:, 2, 3] = -made.poses[:, 0, 2], 1 - made.poses[:, 0, 0]
    return made


def saved(folder, clips):
    for name, clip in clips.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_tum(folder / name, replace(clip, times=TIMES))
    return folder


def column(result, key):
    return {item["id"]: item.get(key) for item in result.items}


@pytest.mark.parametrize(
    ("prompt", "clip", "strict", "loose"),
    [
        ("pan left", LEFT, 1, 1),
        ("pan left", travelling(right=-0.3), 0, 1),
        ("pan left", replace(travelling(right=-300), in_scene_depths=False), 0, 1),
        ("pan left", travelling(right=0.3), 0, 0),
        ("pan left", path(pan=-10, zoom=2), 0, 1),
        ("pan left", path(pan=-1.5), 0, 1),
        ("pan left", path(pan=-1.5, zoom=2), 0, 0),
        ("pan left", STILL, 0, 0),
        ("pan left", replace(LEFT, tracked=0.2), 0, 0),
        ("pan left", orbit(30), 0, 0),
        ("truck right", RIGHT, 0, 1),
        ("tilt up", travelling(up=0.3), 0, 1),
        ("zoom in", travelling(forward=0.3), 0, 1),
        ("dolly out", path(zoom=1.5), 0, 0),
        ("pan left, then zoom in", LEFT, 0, 0),
        ("static", STILL, 1, 1),
        ("static", path(zoom=1.5), 0, 0),
        ("orbit left", orbit(30), 1, 1),
        ("orbit right", orbit(30), 0, 0),
        ("orbit", orbit(-30), 1, 1),
        ("orbit", travelling(right=0.3), 0, 0),
        ("orbit", RIGHT, 0, 0),
        ("dolly zoom", travelling(forward=0.3, zoom=0.7), 1, 1),
        ("dolly zoom", travelling(forward=0.3, zoom=1.4), 0, 0),
        ("dolly zoom in", path(zoom=1.5), 0, 0),
    ],
)
def test_strict_and_loose_matches(prompt, clip, strict, loose):
    result = score_generation({"a": clip}, targets={"a": prompt})
    assert result.metrics == {"match_rate": strict, "loose_match_rate": loose}


@pytest.mark.parametrize(
    ("prompt", "clip", "shake", "verdict"),
    [
        ("hand-held camera", LEFT, 0.01, "matched"),
        ("hand-held camera", STILL, 0.0, "absent"),
        ("hand-held camera", STILL, None, "untracked"),
        ("a shaky camera pans left", LEFT, 0.01, "matched"),
        ("a shaky camera pans left", LEFT, 0.0, "other"),
        ("a shaky camera pans left", RIGHT, 0.01, "reversed"),
        ("the camera pans left", LEFT, 0.01, "matched"),
    ],
)
def test_shake_counts_where_it_is_asked_for(prompt, clip, shake, verdict):
    findings = None if shake is None else Findings(1.0, {}, shake, 0.0, 0.0, 0.0, 1.0)
    result = score_generation({"a": replace(clip, findings=findings)}, targets={"a": prompt})
    assert result.items[0]["movement"]["verdict"] == verdict
    assert set(result.metrics.values()) == {verdict == "matched"}
    assert set(result.baselines["frozen camera"].values()) == {0}


def test_shake_alone_is_no_target_for_the_reward():
    with pytest.raises(InputError, match="only for shake"):
        camera_reward(np.zeros((4, 64, 64, 3), np.uint8), "hand-held camera")


def test_prompts_with_no_move_are_counted_and_named_and_the_rest_scored(tmp_path):
    score_generation({"a": LEFT, "b": LEFT}, targets=UNREAD).save(tmp_path / "r.json")
    result = Result.load(tmp_path / "r.json")
    assert column(result, "status") == {"a": "scored", "b": "unparsed", "c": "unparsed"}
    assert (result.metrics["match_rate"], result.counts["unparsed"], result.partial) == (1, 2, False)
    assert result.items[0]["moves_asked"] == [{"move": "pan_left", "speed": None, "words": "pan left"}]
    assert "2 of 3 prompts" in result.warnings[0]
    assert result.warnings[1:] == [
        "b: It names no camera movement.",
        "c: Cannot tell which camera move is meant by 'careens upward'.",
    ]
    first, second, _ = view_of(result).items()
    assert first.notes == ["Read as pan_left ('pan left')."] and "a cat sleeps" in second.notes[0]


def test_a_reader_is_given_only_those_prompts_and_is_paid_once(empty_cache, cli, tmp_path):
    def reply(call):
        prompt = json.loads(call.body["messages"][-1]["content"])["prompt"]
        asked.append(prompt)
        return json.dumps({"moves": ["pan_left", "then", "tilt_up"] if "careens" in prompt else []})

    asked = []
    folder = saved(tmp_path / "made", {f"{name}.tum": LEFT for name in UNREAD})
    (tmp_path / "t.csv").write_text("file,prompt\n" + "".join(f'{name},"{text}"\n' for name, text in UNREAD.items()))
    with ChatServer(reply) as server:
        result = score_generation(folder, targets=UNREAD, reader="openai:r", reader_base_url=server.url)
        options = ("--reader", "openai:r", "--reader-base-url", server.url, "--json")
        ran = cli("score", "generation", folder, "--targets", tmp_path / "t.csv", *options)
    assert sorted(asked) == [UNREAD["b"], UNREAD["c"]]
    assert column(result, "label") == {"a": "Pan Left Shot", "b": "", "c": "Pan Left Shot, then Tilt Up Shot"}
    assert column(result, "read_by") == {"a": None, "b": None, "c": "model"}
    assert result.metrics["match_rate"] == 0.5 and "model_reader" in result.settings
    assert (ran.status, ran.json["metrics"], ran.json["signature"]) == (0, result.metrics, result.signature)


def test_a_readers_nonsense_fails_its_items_alone(empty_cache):
    with ChatServer(lambda call: '{"moves": ["wiggle"]}') as server:
        made = dict.fromkeys(UNREAD, LEFT)
        result = score_generation(made, targets=UNREAD, reader="openai:r", reader_base_url=server.url)
    assert column(result, "status") == {"a": "scored", "b": "failed", "c": "failed"}
    assert result.partial and "wiggle" in result.items[1]["error"]


def test_a_reader_needs_targets_and_its_options_need_a_reader():
    with pytest.raises(InputError, match="A reader reads prompts"):
        score_generation({"a": LEFT}, {"a": LEFT}, reader="openai:r")
    with pytest.raises(InputError, match="No reader"):
        score_generation({"a": LEFT}, targets=UNREAD, reader_base_url="http://localhost:1")


def test_tables_and_groups_go_by_each_move():
    targets = {"a": "pan left", "b": "pan right", "c": "orbit left", "d": "tripod, pan left", "e": "dolly zoom in"}
    result = score_generation({name: orbit(30) if name == "c" else LEFT for name in targets}, targets=targets)
    assert result.group_sizes == {"pan_left": 2, "pan_right": 1, "arc_cw": 1, "combined": 1}
    assert [scores["loose_match_rate"] for scores in result.groups.values()] == [1, 0, 1, 0]
    table = view_of(result).lead()
    assert [(row[0].text, row[table.header.index("Loose match")]) for row in table.rows] == [
        ("pan_left", "2"),
        ("pan_right", "0"),
        ("arc_cw", "1"),
        ("Combined, with a zoom", "0"),
        ("All", "3"),
    ]


def test_clips_in_subfolders_pair_by_their_paths(tmp_path):
    clips = {
        "left/0.tum": LEFT,
        "left/1.tum": LEFT,
        "right/0.tum": RIGHT,
        "deep/er/x.tum": RIGHT,
        "deep/er/y.tum": LEFT,
    }
    folder = saved(tmp_path / "made", clips)
    (folder / "left" / "loop").symlink_to(folder)
    targets = {"left/0": "pan left", "Right\\0.tum": "pan right", "/runs/made/left/1.tum": "pan left", "x": "pan right"}
    result = score_generation(folder, targets=targets)
    assert column(result, "match_rate") == dict.fromkeys(targets, 1)
    assert result.warnings == ["1 clips have no target, and were ignored: deep/er/y.tum."]
    with pytest.raises(InputError, match="'0' could be any of"):
        score_generation(folder, targets={"0": "pan left"})
    with pytest.raises(InputError, match=r"missing.*right/1"):
        score_generation(folder, targets={"left/0": "pan left", "right/1": "pan left"})


def test_a_list_of_prompts_finds_videos_named_as_vbench_names_them(tmp_path):
    long = "Pan right over " + "a very long river, " * 12
    lines = ["A lake: pan left.", "", long, "花园，向左摇镜头", "a cat sleeps"]
    (tmp_path / "prompts.txt").write_text("\r\n".join(lines), encoding="utf-8-sig")
    clips = {"A lake_ pan left.-0.tum": LEFT, "A lake_ pan left.-1.tum": RIGHT, f"{long[:180]}-0.tum": RIGHT}
    folder = saved(tmp_path / "made", clips | {"花园，向左摇镜头-0.tum": LEFT})
    result = score_generation(folder, targets=tmp_path / "prompts.txt")
    assert (result.metrics["match_rate"], result.counts["scored"], result.counts["unparsed"]) == (0.75, 4, 1)
    assert "uneven_samples" in result.warning_codes
    (folder / "花园，向左摇镜头-0.tum").unlink()
    with pytest.raises(InputError, match=r"missing.*花园，向左摇镜头-0.mp4"):
        score_generation(folder, targets=tmp_path / "prompts.txt")


def test_vbenchs_file_gives_its_labels_and_only_the_first_shot_counts(tmp_path):
    entries = [
        {"prompt_en": "Lake, pan left.", "dimension": "Camera_Motion", "auxiliary_info": "pan_left"},
        {"prompt_en": "Orbit clockwise. Lake.", "dimension": ["Camera_Motion"], "auxiliary_info": "orbits"},
        {"prompt_en": "A man runs.", "dimension": ["Human_Anatomy"]},
    ]
    (tmp_path / "vbench.json").write_text(json.dumps(entries))
    cut = replace(LEFT, poses=np.concatenate([LEFT.poses, path(pan=90).poses]), focal=None, cuts=(len(LEFT),))
    made = {"Camera_Motion/Lake, pan left.-0.mp4": cut, "Camera_Motion/Orbit clockwise. Lake.-0.mp4": orbit(-30)}
    result = score_generation(made, targets=tmp_path / "vbench.json")
    assert result.groups == {key: {"match_rate": 1, "loose_match_rate": 1} for key in ["pan_left", "arc"]}
    assert result.settings["suite"] == "vbench2" and "another tracker" in result.warnings[0]
    assert result.warning_codes == ["other_tracker", "first_shot"]
    assert score_generation({"a": cut}, targets={"a": "pan left"}).metrics["match_rate"] == 0

    (tmp_path / "vbench.json").write_text(json.dumps({"a.mp4": "pan left"}))
    with pytest.raises(InputError, match="not VBench's list"):
        score_generation(made, targets=tmp_path / "vbench.json")


@pytest.mark.parametrize(
    ("folder", "table", "verdicts"),
    [
        ("orbit", "orbit.csv", ["reversed"] * 2),
        ("words", "dropped_moves.csv", ["absent", "other", "reversed"]),
        ("words", "suffix_prompts.csv", ["matched"] * 3),
    ],
)
def test_the_targets_that_were_misread(real_data, folder, table, verdicts):
    failing = real_data / "failing" / "targets"
    result = score_generation(failing / folder, targets=failing / table)
    assert [item["movement"]["verdict"] for item in result.items] == verdicts
    assert result.metrics["loose_match_rate"] == result.metrics["match_rate"]
