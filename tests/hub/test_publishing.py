import json
import zipfile

import pytest
from huggingface_hub import SpaceCard

import cinetechbench_hf
from cinetechbench_hf.hub.publishing import WHEEL_NAME
from cinetechbench_hf.locations import METRICS
from tests.hub_stand_in import Hub, Repo
from tests.made_up import still_rows, write_json

FROM_THE_HUB = """
import json, datasets, evaluate, cinetechbench_hf
datasets.config.USE_PARQUET_EXPORT = False  # that service has a host of its own
rows = datasets.load_dataset("me/tiny", "image_qa", split="test")
streamed = datasets.load_dataset("me/tiny", "video_qa", split="test", streaming=True)
scores = evaluate.load("me/cine_accuracy").compute(predictions=["B"] * len(rows), references=rows["reference"])
result = cinetechbench_hf.score_qa(dict.fromkeys(rows["id"], "B"), data="me/tiny")
names = [evaluate.load("me/" + name).name for name in ("cap_f1", "cam_traj_error", "clip_is")]
print(json.dumps([scores["accuracy"], result.metrics["accuracy"], [row["id"] for row in streamed], names]))
"""


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path) as running:
        yield running


@pytest.fixture
def like_upstream(tmp_path):
    rows = [row | {"Image_name": f"00{at}-Scale-001.jpg"} for at, row in enumerate(still_rows())]
    return write_json(tmp_path / "upstream" / "image_annotation.json", rows).parent


@pytest.mark.slow
def test_what_is_published_loads_by_its_hub_id(hub, tiny):
    earlier = "data/image_qa/test-00000-000000000000.parquet"
    hub.repos["dataset", "me/tiny"] = Repo({earlier: b"stale", "NOTES.md": b"mine"})
    for arguments in (("dataset", "--data", tiny, "--repo", "me/tiny"), ("metrics", "--repo", "me")):
        done = hub.command("publish", *arguments)
        assert done.returncode == 0, done.stderr
    files = hub.repos["dataset", "me/tiny"].files
    assert (earlier in files, files["NOTES.md"]) == (False, b"mine")
    done = hub.python("-c", FROM_THE_HUB)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [75.0, 75.0, ["c1.mp4", "c2.mp4"], list(METRICS[1:])]


def test_upstreams_annotations_go_only_to_a_private_repository(hub, like_upstream, tmp_path):
    cinetechbench_hf.build(tmp_path / "built", like_upstream)
    hub.repos["dataset", "me/open"] = Repo()
    for options in (("--repo", "me/new"), ("--repo", "me/open", "--private")):
        done = hub.command("publish", "dataset", "--data", tmp_path / "built", *options)
        assert (done.returncode, "CC BY-NC-ND" in done.stderr) == (2, True)
    assert hub.repos == {("dataset", "me/open"): Repo()}
    assert (
        hub.command("publish", "dataset", "--data", tmp_path / "built", "--repo", "me/new", "--private").returncode == 0
    )
    assert hub.repos["dataset", "me/new"].private
    assert b"license: cc-by-nc-nd-4.0" in hub.repos["dataset", "me/new"].files["README.md"]


@pytest.mark.parametrize("part", ["upstream", "qa"])
def test_a_dry_run_of_the_real_annotations_is_refused_too(cli, real_data, tmp_path, part):
    done = cli("publish", "dataset", "--data", real_data / part, "--repo", "me/x", "--dry-run", tmp_path / "out")
    assert (done.status, "CC BY-NC-ND" in done.err, (tmp_path / "out").exists()) == (2, True, False)


@pytest.mark.parametrize("refused", [False, True])
def test_eval_yaml_goes_along_unless_the_hub_refuses_it(hub, tiny, refused):
    hub.checks_eval_yaml = refused
    done = hub.command("publish", "dataset", "--data", tiny, "--repo", "me/tiny")
    files = hub.repos["dataset", "me/tiny"].files
    assert (done.returncode, "README.md" in files) == (0, True)
    assert ("eval.yaml" in files, "without eval.yaml" in done.stderr) == (not refused, refused)


def test_a_hub_that_refuses_gives_a_plain_error(hub):
    hub.down = True
    done = hub.command("publish", "space", "--repo", "me/app")
    assert (done.returncode, "The Hub did not take me/app" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )


def test_a_space_that_needs_a_paid_plan_is_explained(hub):
    hub.free_account = True
    done = hub.command("publish", "space", "--repo", "me/app")
    assert done.returncode == 1 and "Check your token" not in done.stderr
    assert "A free account cannot create a Gradio Space" in done.stderr and "cinetechbench app" in done.stderr


def test_a_dry_run_writes_what_an_upload_sends(cli, hub, tmp_path):
    arguments = ("publish", "space", "--repo", "me/app", "--data", "sample")
    assert hub.command(*arguments).returncode == cli(*arguments, "--dry-run", tmp_path / "out").status == 0
    sent = hub.repos["space", "me/app"].files
    written = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert written.pop("requirements.txt") == f"./{WHEEL_NAME}\n".encode() + sent.pop("requirements.txt")
    assert written.keys() == sent.keys()
    assert written["app.py"] == sent["app.py"]


def test_each_metric_is_a_space_with_the_wheel(cli, tmp_path):
    assert cli("publish", "metrics", "--repo", "me", "--dry-run", tmp_path).status == 0
    for name in METRICS:
        card = SpaceCard.load(tmp_path / name / "README.md")
        assert (card.data.sdk, {"evaluate", "metric"} <= set(card.data.tags)) == ("gradio", True)
        assert ("open-clip" in (tmp_path / name / "requirements.txt").read_text().replace("_", "-")) == (
            name == "clip_is"
        )
        assert (
            f"cinetechbench_hf/_bundled/metrics/{name}/{name}.py"
            in zipfile.ZipFile(tmp_path / name / WHEEL_NAME).namelist()
        )


def test_a_dry_run_overwrites_nothing(cli, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert cli("publish", "space", "--repo", "me/app", "--dry-run", tmp_path).status == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]


@pytest.mark.parametrize("data", ["sample", "me/tiny"])
def test_load_names_hf_home_when_it_cannot_write_there(hub, tmp_path, data):
    hub.repos["dataset", "me/tiny"] = Repo({"image_annotation.json": json.dumps(still_rows()).encode()})
    (tmp_path / "hf").write_text("a file in the folder's place")
    del hub.env["HF_DATASETS_CACHE"]
    done = hub.python("-c", f"import cinetechbench_hf; cinetechbench_hf.load('image_qa', {data!r})")
    last = done.stderr.splitlines()[-1]
    assert "InputError" in last and "Set HF_HOME to a writable folder" in last and str(tmp_path / "hf") in last
