import errno
import importlib.util
import io
import json
import sys
from pathlib import Path

import datasets
import pytest
from huggingface_hub import DatasetCard
from PIL import Image

import cinetechbench_hf
from cinetechbench_hf import InputError
from cinetechbench_hf.benchmark import dataset
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.records import CONFIGS
from tests.made_up import still_rows, write_json


@pytest.fixture(scope="module")
def built_sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built") / "sample"
    cinetechbench_hf.build(folder, "sample")
    return folder


def rows(folder, config, **options):
    return datasets.load_dataset(str(folder), config, split="test", **options)


@pytest.mark.parametrize("config", CONFIGS)
def test_a_built_folder_loads_plainly_and_streaming(built_sample, config):
    source = open_source("sample")
    items = source.items(config)
    loaded = rows(built_sample, config)
    assert list(loaded["id"]) == [item.id for item in items]
    for first in (loaded[0], next(iter(rows(built_sample, config, streaming=True)))):
        assert first["prompt"] == items[0].prompt
        if items[0].is_clip:
            assert first["video"]["bytes"] == source.media(items[0]).read_bytes()
        else:
            assert first["image"].size == Image.open(source.media(items[0])).size
        if config == "generation":
            assert first["first_frame"].size == first["last_frame"].size


@pytest.mark.parametrize("config", CONFIGS)
def test_a_built_folder_is_the_same_source(built_sample, config):
    built, source = open_source(built_sample), open_source("sample")
    assert built.items(config) == source.items(config)
    assert built.stamp([config]) == source.stamp([config])
    last = source.items(config)[-1]
    assert built.media(last).read_bytes() == source.media(last).read_bytes()


def test_the_card_is_valid_and_says_that_it_is_the_sample(built_sample):
    card = DatasetCard.load(built_sample / "README.md")
    assert card.data.license == "apache-2.0"
    assert [config["config_name"] for config in card.data.configs] == list(CONFIGS)
    assert "not that benchmark" in card.text


@pytest.mark.parametrize("earlier_release", [False, True])
def test_the_shipped_script_is_a_builder_that_runs_alone(built_sample, tiny, tmp_path, earlier_release):
    folder = Path(__file__).parents[1] / "fixtures" / "format_1" / "dataset" if earlier_release else built_sample
    spec = importlib.util.spec_from_file_location("shipped", folder / "loading" / "cinetechbench.py")
    script = importlib.util.module_from_spec(spec)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "shipped", script)
        patch.setattr(sys, "dont_write_bytecode", True)
        spec.loader.exec_module(script)
        builder = script.CineTechBench(config_name="video_qa", data_dir=str(tiny), cache_dir=str(tmp_path))
        builder.download_and_prepare()
    assert list(builder.as_dataset(split="test")["answer"]) == ["A", "C"]


def test_a_rebuild_gives_no_stale_rows_and_keeps_the_users_files(tiny, tmp_path):
    out = tmp_path / "out"
    cinetechbench_hf.build(out, tiny)
    (out / "notes.txt").write_text("mine")
    assert len(rows(out, "image_qa")) == len(cinetechbench_hf.load("image_qa", tiny)) == 4
    write_json(tiny / "image_annotation.json", still_rows()[:2])
    (tiny / "video_annotation.json").unlink()
    cinetechbench_hf.build(out, tiny)
    assert len(rows(out, "image_qa")) == len(cinetechbench_hf.load("image_qa", tiny)) == 2
    assert len(cinetechbench_hf.load("image_qa", out)) == 2
    assert sorted(path.parent.name for path in out.rglob("*.parquet")) == ["image_description", "image_qa"]
    assert (out / "notes.txt").read_text() == "mine"


def test_supplied_media_is_embedded_and_the_rest_is_null(cli, tiny, tmp_path):
    (tmp_path / "stills").mkdir()
    Image.new("RGB", (8, 6), "red").save(tmp_path / "stills" / "S3.png")
    done = cli("build", "--data", tiny, "--images", tmp_path / "stills", "--out", tmp_path / "out")
    assert (done.status, "3 of 4 stills" in done.err) == (0, True)
    assert [row["image"] and row["image"].size for row in rows(tmp_path / "out", "image_qa")] == [
        None,
        None,
        (8, 6),
        None,
    ]
    assert rows(tmp_path / "out", "generation")[0]["first_frame"] is None


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_failed_rebuild_leaves_the_earlier_build(tiny, tmp_path, monkeypatch):
    out = tmp_path / "out"
    cinetechbench_hf.build(out, tiny)
    before = snapshot(out)
    content = io.BytesIO()
    Image.effect_noise((64, 64), 50).save(content, "JPEG")
    (tiny / "s3.jpg").write_bytes(content.getvalue()[:900])
    with pytest.raises(InputError, match=r"s3\.jpg is a damaged image"):
        cinetechbench_hf.build(out, tiny)
    (tiny / "s3.jpg").write_bytes(content.getvalue())

    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(dataset, "write_bytes", full_disk)
    with pytest.raises(InputError, match="No space left"):
        cinetechbench_hf.build(out, tiny)
    assert snapshot(out) == before


def test_a_folder_of_other_files_is_never_built_over(cli, tiny):
    before = snapshot(tiny)
    done = cli("build", "--data", "sample", "--out", tiny)
    assert (done.status, "holds other files" in done.err) == (2, True)
    assert snapshot(tiny) == before


def test_a_manifest_cannot_point_outside_its_folder(built_sample, tmp_path):
    manifest = json.loads((built_sample / "cinetechbench.json").read_text())
    manifest["configs"]["image_qa"]["files"] = ["data/../../secret.parquet"]
    write_json(tmp_path / "cinetechbench.json", manifest)
    with pytest.raises(InputError, match="damaged"):
        open_source(tmp_path)
