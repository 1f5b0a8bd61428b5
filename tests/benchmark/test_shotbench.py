import json
import shutil
import tarfile

import pytest

from cinetechbench_hf import InputError, compare, evaluate_model, run_model, score_qa, write_report
from cinetechbench_hf.benchmark import fetching, shotbench
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.locations import SAMPLE
from tests.benchmark.siblings import SHOTS, archive, write_camerabench, write_shotbench
from tests.hub_stand_in import Hub, Repo


@pytest.fixture
def data(tmp_path):
    return write_shotbench(tmp_path / "data")


@pytest.mark.slow
def test_its_authors_results_file_scores_as_they_read_it(real_data, tmp_path):
    folder = real_data / "benchmarks" / "shotbench"
    result = score_qa(folder / "qwen2.5-vl-7b_results.xlsx", folder)
    assert result.metrics["overall_accuracy"] == pytest.approx(100 * 1836 / 3572, abs=0.3)
    assert (result.data_kind, result.partial, list(result.groups)) == ("benchmark", False, list(shotbench.CATEGORIES))
    assert "other_answers" not in result.warning_codes


def test_a_listed_path_is_an_id_of_any_data(real_data):
    logs = real_data / "failing" / "logs"
    assert score_qa(logs / "shotbench_list_path.xlsx", logs / "data").metrics == {"accuracy": 75}


def test_the_prompt_is_its_authors(data):
    assert open_source(data).items("video_qa")[0].prompt == (
        "Question: What's the camera movement?\nOptions:\nA. Push in\nB. Pan left\n"
        "Please select the most likely answer from the options above."
    )


def test_the_headline_is_over_all_rows_even_if_no_clip_was_answered(data):
    stills = {1: "A", 2: "Close Up", 3: "Yes."}
    result = score_qa(stills, data)
    assert (result.metrics["overall_accuracy"], result.partial) == (75, True)
    alone = score_qa(stills, data, config="image_qa")
    assert alone.metrics == {"accuracy": 100}
    assert "video_qa" in alone.omitted["overall_accuracy"]


def test_paths_match_only_where_they_are_unique(data):
    result = score_qa(
        {"['image/still_01.jpg']": "A", "still_02.jpg": "B", "image/2.jpg": "B", "video/clip_05.mp4": "A"}, data
    )
    assert [each["id"] for each in result.items if each["correct"]] == ["1", "4"]
    assert "vague_ids" in result.warning_codes
    rows = [{"path": [path], "index": float(index), "prediction": answer} for index, path, *_, answer in SHOTS]
    assert score_qa(rows, data).metrics["overall_accuracy"] == 100
    assert score_qa(rows, data, config="video_qa").metrics == {"accuracy": 100}
    with pytest.raises(InputError, match="could both be the id"):
        score_qa([row | {"index": row["index"] + 1} for row in rows], data)


@pytest.mark.parametrize("config", [None, "image_qa"])
@pytest.mark.parametrize("with_paths", [False, True])
def test_replies_numbered_from_zero_are_told_so(data, config, with_paths):
    rows = [
        {"index": index - 1, "prediction": answer} | ({"path": path} if with_paths else {})
        for index, path, *_, answer in SHOTS
    ]
    with pytest.raises(InputError, match="numbered from 0"):
        score_qa(rows, data, config=config)


def test_a_part_of_the_replies_numbered_from_zero_is_known_by_its_options(data):
    rows = [{"index": 3, "options": ["Push in", "Pan left"], "prediction": "A"}]
    with pytest.raises(InputError, match="numbered from 0"):
        score_qa(rows, data)


def test_replies_to_another_version_of_the_questions_are_refused(data):
    row = {"index": 1, "question": "?", "options": "{}", "answer": "B", "prediction": "A"}
    with pytest.raises(InputError, match="other questions"):
        score_qa([row], data)


def test_odd_rows_are_named_and_left_out(tmp_path):
    rows = [*SHOTS, (5, "image/a.jpg", "lighting", ["x", "y"], "C"), (1, *SHOTS[1][1:])]
    result = score_qa({2: "B"}, write_shotbench(tmp_path, rows))
    assert (result.counts["expected"], result.counts["left_out"]) == (3, 3)


def test_mixed_folders_and_the_paper_protocol_are_refused(data):
    with pytest.raises(InputError, match="paper protocol"):
        score_qa({1: "A"}, data, protocol="paper")
    with pytest.raises(InputError, match="ShotBench and of CameraBench"):
        open_source(write_camerabench(data))


def test_reports_rank_by_the_headline_under_its_own_name(data, cli, tmp_path):
    results = [score_qa(dict(enumerate(letters, 1)), data, name=letters) for letters in ("ABBA", "AAAA")]
    assert compare(*results).metrics["overall_accuracy"].difference == 50
    results[0].save(tmp_path / "a.json")
    for _ in range(2):  # the second replaces the first
        assert cli("report", tmp_path / "a.json", "--out", tmp_path / "report.html").status == 0
    write_report(results, tmp_path / "report.md")
    page, table = ((tmp_path / name).read_text() for name in ("report.html", "report.md"))
    assert "ShotBench report" in page
    assert "CineTechBench" not in page + table
    assert "Ranked by Overall accuracy" in table
    assert "| shot size | lighting | camera movement |" in table


def test_eval_gives_the_headline_beside_its_parts(data, tmp_path):
    given = {"data": data, "images": SAMPLE / "images", "clips": SAMPLE / "clips", "frames": 1}
    for name, letter, configs in (("a", "A", None), ("b", "B", None), ("clips", "B", ["video_qa"])):
        evaluate_model(lambda *_, letter=letter: letter, tmp_path / name, configs=configs, circular=True, **given)
    scorecard = json.loads((tmp_path / "a" / "scorecard.json").read_text())
    assert scorecard["overall"]["metrics"]["overall_accuracy"] == 50
    assert scorecard["parts"]["video_qa"]["metrics"] == {"accuracy": 100, "circular_accuracy": 0}
    assert "Overall accuracy, % | 50.0" in (tmp_path / "a" / "model_card.md").read_text()
    assert "overall_accuracy" in compare(tmp_path / "a", tmp_path / "b").metrics
    assert compare(tmp_path / "a", tmp_path / "clips").metrics["accuracy"].difference == 100


def test_the_row_of_all_questions_holds_no_score_of_the_stills_alone(data, cli, tmp_path):
    (tmp_path / "first.py").write_text("def say(prompt, images):\n    return 'A'\n")
    model, out = f"py:{tmp_path / 'first.py'}:say", tmp_path / "out"
    printed = cli("eval", "--model", model, "--data", data, "--blind", "--circular", "--out", out).out
    assert [line.split()[1] for line in printed.splitlines() if line.startswith("all ")] == ["Overall"]
    table = write_report(out, tmp_path / "t.md", style="paper").read_text("utf-8")
    assert "–" not in next(line for line in table.splitlines() if line.startswith("| Chance"))


def test_archives_beside_the_table_are_unpacked_for_a_run(data, tmp_path, empty_cache):
    (data / "images.tar").write_bytes(archive("image"))
    (data / "videos.tar").write_bytes(archive("video"))
    result = run_model("qa", lambda prompt, images: "AB"[len(images) == 1], tmp_path / "out.jsonl", data=data)
    assert result.metrics["overall_accuracy"] == 75


@pytest.mark.parametrize(
    ("name", "kind"),
    [("../out.jpg", tarfile.REGTYPE), ("{}/out.jpg", tarfile.REGTYPE), ("a.jpg", tarfile.SYMTYPE), (None, None)],
)
def test_an_unsafe_or_cut_archive_leaves_nothing(tmp_path, name, kind):
    content = archive("image")[:3000]
    if name:
        member = tarfile.TarInfo(name.format(tmp_path))
        member.type, member.linkname = kind, "../images.tar"
        content = archive("image", member)
    (tmp_path / "images.tar").write_bytes(content)
    with pytest.raises(InputError, match="was not unpacked"):
        fetching.unpack(tmp_path / "images.tar", tmp_path / "unpacked")
    assert [path.name for path in tmp_path.iterdir()] == ["images.tar"]


@pytest.mark.slow
def test_it_is_fetched_at_its_revision_and_media_only_when_needed(data, tmp_path, empty_cache):
    files = {
        "test.tsv": (data / "test.tsv").read_bytes(),
        "images.tar": archive("image"),
        "videos.tar": archive("video"),
    }
    shutil.rmtree(data)
    (tmp_path / "replies.csv").write_text("index,prediction\n1,A\n4,A\n")
    with Hub(tmp_path) as hub:
        hub.repos["dataset", shotbench.HUB_ID] = Repo(files)
        scored = hub.command("score", "qa", tmp_path / "replies.csv", "--data", "shotbench", "--json")
        assert json.loads(scored.stdout)["metrics"]["overall_accuracy"] == 50
        asked = {path for _, path in hub.requests if shotbench.HUB_ID in path}
        assert asked == {f"/datasets/{shotbench.HUB_ID}/resolve/{shotbench.REVISION}/test.tsv"}
        assert hub.command("build", "--data", "shotbench", "--out", tmp_path / "built").returncode == 0
    built, card = open_source(tmp_path / "built"), (tmp_path / "built" / "README.md").read_text()
    assert all(built.media(item) for config in built.configs for item in built.items(config))
    assert not built.from_upstream
    assert "license: apache-2.0" in card
    assert "liu2025shotbench" in card
    assert "CineTechBench" not in card
    assert score_qa(tmp_path / "replies.csv", built).signature == json.loads(scored.stdout)["signature"]
