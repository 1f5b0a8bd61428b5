"""What the modules save is the command's result."""

import json
import shutil

import datasets
import evaluate
import pytest

from cinetechbench_hf import (
    InputError,
    Result,
    build,
    compare,
    load,
    metric_path,
    open_board,
    score_description,
    score_qa,
)
from cinetechbench_hf.locations import SAMPLE
from tests.benchmark.siblings import write_shotbench
from tests.conftest import FIXTURES
from tests.formats.pose_files import smooth_poses, write_poses
from tests.made_up import REPLIES
from tests.models.clip_weights import save_untrained_vit


@pytest.fixture
def saved(tmp_path):
    def compute(module, predictions, references, **options):
        out = tmp_path / "module.json"
        metric = evaluate.load(metric_path(module), cache_dir=str(tmp_path))
        scores = metric.compute(predictions=predictions, references=references, name="m", out=out, **options)
        result = Result.load(out)
        assert (scores["signature"], result.model) == (result.signature, "m")
        return result

    return compute


def built_rows(folder, data, config):
    build(folder / "built", data)
    return datasets.load_dataset(str(folder / "built"), config, split="test")


@pytest.mark.parametrize("protocol", ["standard", "paper"])
def test_answers_are_the_commands_in_any_order(saved, tiny, tmp_path, protocol):
    rows = built_rows(tmp_path, tiny, "image_qa").shuffle(seed=1)
    result = saved("cine_accuracy", [REPLIES[name] for name in rows["id"]], rows["reference"], protocol=protocol)
    expected = score_qa(REPLIES, tiny, protocol=protocol, name="m")
    assert (result.signature, result.metrics, result.groups) == (expected.signature, expected.metrics, expected.groups)
    assert sorted(map(json.dumps, result.items)) == sorted(map(json.dumps, expected.items))


@pytest.mark.parametrize("config", ["image_description", "video_description"])
def test_descriptions_are_the_commands(saved, config):
    rows = load(config, "sample")
    texts = list(rows["description"])[::-1]
    expected = score_description(dict(zip(rows["id"], texts, strict=True)), "sample", name="m")
    assert saved("cap_f1", texts, rows["reference"]) == expected


def test_another_benchmark_is_named(saved, tmp_path):
    data = write_shotbench(tmp_path / "data")
    rows = load("image_qa", data)
    expected = score_qa(dict.fromkeys(rows["id"], "A"), data, config="image_qa", name="m")
    assert saved("cine_accuracy", ["A"] * len(rows), rows["reference"]) == expected


@pytest.mark.slow
def test_only_the_whole_unchanged_benchmark_is_the_benchmark(saved, real_data, tmp_path):
    rows = built_rows(tmp_path, real_data / "upstream", "image_description")
    texts, references = ["A close-up."] * len(rows), list(rows["reference"])
    expected = score_description(dict.fromkeys(rows["id"], texts[0]), real_data / "upstream", name="m")
    assert saved("cap_f1", texts, references) == expected and expected.data_kind == "benchmark"
    edited = references[0] | {"Scale": "Long Shot" if references[0]["Scale"] == "Close-Up" else "Close-Up"}
    for others in (references[1:], [edited, *references[1:]], [references[1], *references[1:]]):
        result = saved("cap_f1", texts[: len(others)], others)
        assert result.agreed_data_kind == "custom"
        with pytest.raises(InputError, match="not comparable: data"):
            compare(result, expected)


def test_rows_without_an_origin_are_known_as_the_sample_or_by_data(saved, tiny):
    old = FIXTURES / "format_1" / "dataset"
    rows = datasets.load_dataset(str(old), "image_qa", split="test")
    assert "origin" not in rows[0]["reference"]
    replies = ["A"] * len(rows)
    expected = score_qa(dict.fromkeys(rows["id"], "A"), old, name="m")
    assert saved("cine_accuracy", replies, rows["reference"]).metrics == expected.metrics
    assert saved("cine_accuracy", replies, rows["reference"], data=str(old)).signature == expected.signature
    with pytest.raises(InputError, match="not all the rows"):
        saved("cine_accuracy", replies[1:], rows[1:]["reference"], data=str(old))

    rows = load("video_qa", "sample")
    bare = [reference | {"origin": None} for reference in rows["reference"]]
    expected = score_qa(dict.fromkeys(rows["id"], "A"), "sample", name="m")
    assert saved("cine_accuracy", ["A"] * len(rows), bare) == expected


def test_a_file_of_another_kind_is_not_overwritten(saved, tmp_path):
    (tmp_path / "module.json").write_text("my replies")
    with pytest.raises(InputError, match="is not a result"):
        saved("cine_accuracy", ["A"], ["A"])
    assert (tmp_path / "module.json").read_text() == "my replies"


def test_camera_paths_are_the_commands(saved, cli, tmp_path):
    made, originals = (
        [write_poses(tmp_path / side, name, "tum", smooth_poses(seed + start)) for seed, name in enumerate("ba")]
        for side, start in (("made", 0), ("originals", 5))
    )
    command = ["score", "generation", tmp_path / "made", "--references", tmp_path / "originals", "--no-clip"]
    assert saved("cam_traj_error", made, originals) == Result.from_dict(cli(*command, "--name", "m", "--json").json)


@pytest.mark.slow
def test_the_samples_video_column_is_the_sample(saved, cli, tmp_path):
    rows = load("generation", "sample")
    made = shutil.copytree(SAMPLE / "poses", tmp_path / "made")
    files = [made / name.replace(".mp4", ".tum") for name in rows["id"]]
    command = cli("score", "generation", made, "--data", "sample", "--no-clip", "--name", "m", "--json")
    assert saved("cam_traj_error", files, rows["video"]) == Result.from_dict(command.json)
    some = saved("cam_traj_error", files[:2], rows[:2]["video"])
    assert some.conditions["data"] != Result.from_dict(command.json).conditions["data"]


@pytest.mark.slow
def test_clip_is_saves_the_commands_result_with_the_camera_paths(saved, cli, tmp_path):
    pytest.importorskip("open_clip")
    model = save_untrained_vit(
        tmp_path / "model", vision_cfg={"image_size": 32, "layers": 1, "width": 64, "patch_size": 16}
    )
    made, original = SAMPLE / "generated" / "reversed" / "clip_07.mp4", SAMPLE / "clips" / "clip_07.mp4"
    command = cli("score", "generation", made, "--references", original, "--clip-model", model, "--name", "m", "--json")
    result = saved("clip_is", [made], [original], model=model)
    assert result == Result.from_dict(command.json) and {"clip_is", "cam_mc"} < result.metrics.keys()


def test_a_modules_result_reaches_a_card_and_a_board(saved, tiny, cli, tmp_path):
    rows = built_rows(tmp_path, tiny, "image_qa")
    result = saved("cine_accuracy", [REPLIES[name] for name in rows["id"]], rows["reference"])
    assert cli("card", tmp_path / "module.json", "--readme", tmp_path / "README.md").status == 0
    assert result.signature in (tmp_path / "README.md").read_text()
    assert cli("submit", tmp_path / "module.json", "--to", tmp_path / "board", "--data", tiny).status == 0
    (shown,) = open_board(tmp_path / "board", tiny).results
    assert (shown.model, shown.signature, shown.metrics) == ("m", result.signature, result.metrics)
