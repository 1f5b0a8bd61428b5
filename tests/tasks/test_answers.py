import pytest

from cinetechbench_hf import InputError, Result, score_qa
from tests.made_up import REPLIES, write_json, write_replies
from tests.reporting.made_up_results import tallied

MIXED = {"s1 & co.jpg": "A", "café.jpg": "Hmm", "s3.jpg": "Back light", "c1.mp4": "A", "c2.mp4": "The answer is C"}


def test_stills_and_clips_are_scored_apart(tiny):
    result = score_qa(MIXED, tiny)
    assert result.metrics == {"accuracy": 25.0, "video_accuracy": 100.0}
    assert result.counts == {"expected": 6, "scored": 4, "missing": 1, "unparsed": 1, "failed": 0}
    assert result.partial
    assert {name: scores["accuracy"] for name, scores in result.groups.items()} == {
        "Scale": 100,
        "Composition": 0,
        "Lighting": 0,
        "Lighting: intensity": 0,
        "Lighting: direction": 0,
        "Movement": 100,
        "Movement: rotation": 100,
        "Movement: combined": 100,
        "Movement: pan": 100,
    }
    assert result.confusions["Lighting"] == {"Low Key": {"(no choice)": 1}, "Side Light": {"Back Light": 1}}
    assert result.baselines["most_common_answer"] == {"accuracy": 75.0, "video_accuracy": 50.0}
    assert result.baselines["chance"]["accuracy"] == pytest.approx(100 * (1 / 4 + 1 / 2 + 1 / 3 + 1 / 2) / 4)


def test_clips_alone_take_the_plain_keys(tiny):
    assert score_qa({"c1": "A"}, tiny).metrics == {"accuracy": 50.0}
    assert score_qa(MIXED, tiny, config="video_qa").metrics == {"accuracy": 100.0}


def test_the_paper_protocol_drops_what_it_cannot_read(tiny):
    result = score_qa(MIXED, tiny, protocol="paper")
    assert result.metrics == {"accuracy": 50.0, "video_accuracy": 100.0}
    assert result.counts["unparsed"] == 2
    assert result.settings["protocol"] == "paper"


def test_upstreams_result_files_keep_their_letters_and_errors(cli, tiny, tmp_path):
    stills = [
        {"ImageName": "s1 & co.jpg", "RawOutput": "Hmm", "ModelAnswer": "A"},
        {"ImageName": "café.jpg", "RawOutput": "Error B: a timeout", "ModelAnswer": "ERROR"},
        {"ImageName": "s3.jpg", "RawOutput": "B", "ModelAnswer": "B", "GroundTruthAnswer": "A"},
        {"ImageName": "s4.jpg", "RawOutput": "Low key", "ModelAnswer": "N/A"},
    ]
    clips = [
        {"VideoFilename": "c1.mp4", "ID": 1, "Raw": "A. Pan", "Pred": "N/A", "Status": "Error"},
        {"VideoFilename": "c2.mp4", "ID": 2, "Raw": "ERROR: Max retries exceeded", "Pred": "N/A"},
    ]
    files = [write_json(tmp_path / f"{at}.json", {"Results": rows}) for at, rows in enumerate((stills, clips))]
    standard = cli("score", "qa", *files, "--data", tiny, "--json")
    paper = cli("score", "qa", *files, "--data", tiny, "--json", "--protocol", "paper")
    assert (standard.status, paper.status) == (1, 1)
    assert [item["choice"] for item in standard.json["items"]] == [None, None, "B", "B", "A", None]
    assert [item["choice"] for item in paper.json["items"]] == ["A", None, "B", None, None, None]
    assert standard.json["counts"]["failed"] == paper.json["counts"]["failed"] == 2
    assert "video_accuracy rests on nothing" in paper.err


def test_unknown_ids_are_reported_with_the_nearest(tiny):
    assert "nearest: 'café.jpg'" in score_qa({**REPLIES, "cafe1.jpg": "A"}, tiny).warnings[0]


def test_a_saved_result_opens_whole_and_gives_its_metrics_again(tiny, tmp_path):
    result = score_qa(MIXED, tiny, name="m")
    result.save(tmp_path / "r.json")
    loaded = Result.load(tmp_path / "r.json")
    assert loaded == result
    assert tallied(loaded) == result.metrics


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "Upgrade"),
        ({"metrics": {"accuracy": "high"}}, "damaged.*metrics"),
        ({"task": "x"}, "task"),
    ],
)
def test_a_damaged_result_is_refused(tiny, change, cause):
    with pytest.raises(InputError, match=cause):
        Result.from_dict(score_qa(MIXED, tiny).to_dict() | change)


def test_the_command_prints_tables_and_warns_apart(cli, tiny, tmp_path):
    replies = write_replies(tmp_path / "[red]m.jsonl", MIXED)
    done = cli("score", "qa", replies, "--data", tiny, "--out", tmp_path / "r.json")
    assert done.status == 0
    assert "[red]m on tiny (local data), PARTIAL" in done.out
    assert "warning: 1 of 6 questions have no reply" in done.err
    assert Result.load(tmp_path / "r.json").metrics["accuracy"] == 25.0


def test_the_command_never_overwrites_its_input(cli, tiny, tmp_path):
    replies = write_replies(tmp_path / "m.jsonl", MIXED)
    before = replies.read_text()
    assert cli("score", "qa", replies, "--data", tiny, "--out", replies).status == 2
    assert replies.read_text() == before


def test_real_composition_replies(cli, real_data):
    qa = real_data / "qa"
    result = cli("score", "qa", qa / "composition_predictions.jsonl", "--data", qa, "--json").json
    assert (result["metrics"], result["groups"]) == ({"accuracy": 65.0}, {"Composition": {"accuracy": 65.0}})
    assert result["intervals"]["accuracy"] == pytest.approx([56.1, 72.9], abs=0.05)
