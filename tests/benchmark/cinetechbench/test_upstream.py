import json

import pytest

from cinetechbench_hf import InputError
from cinetechbench_hf.benchmark import cinetechbench as upstream
from cinetechbench_hf.benchmark.sources import open_source
from tests.hub_stand_in import Hub, Repo
from tests.made_up import REPLIES, write_replies


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path) as running:
        yield running


@pytest.mark.slow
def test_the_default_is_fetched_from_the_hub_and_then_works_offline(hub, tiny, tmp_path):
    files = {f"annotations/{path.name}": path.read_bytes() for path in tiny.glob("*.json")}
    hub.repos["dataset", upstream.HUB_ID] = Repo({**files, "film.mp4": b"large"})
    replies = write_replies(tmp_path / "replies.jsonl", REPLIES)
    online = json.loads(hub.command("score", "qa", replies, "--json").stdout)
    assert (online["metrics"], online["data_kind"]) == ({"accuracy": 50.0}, "benchmark")
    assert not any(path.endswith("film.mp4") for _, path in hub.requests)
    hub.down = True
    assert json.loads(hub.command("score", "qa", replies, "--json").stdout) == online


def test_an_unreachable_benchmark_names_the_alternatives(hub, tmp_path):
    hub.down = True
    done = hub.command("score", "qa", write_replies(tmp_path / "replies.jsonl", REPLIES), "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Cannot reach the benchmark" in done.stderr
    assert "--data sample" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.fixture
def mirror(hub, real_data, monkeypatch, empty_cache):
    repo = Repo({name: (real_data / "upstream" / name).read_bytes() for name in upstream.CHECKSUMS})
    hub.repos["model", "up/stream"] = repo
    monkeypatch.setenv("CINETECHBENCH_UPSTREAM_URL", f"{hub.url}/up/stream/resolve/main")
    return repo


def test_descriptions_are_fetched_once_and_again_when_damaged(hub, mirror):
    assert len(open_source().items("image_description")) == 100
    assert len(hub.requests) == 7
    upstream.fetch_descriptions()[0].write_text("[]")
    assert len(open_source().items("image_description")) == 100
    assert len(hub.requests) == 8


def test_a_wrong_checksum_or_an_absent_file_is_refused(mirror, empty_cache):
    mirror.files["anno/Colors.jsonl"] += b"\n"
    with pytest.raises(InputError, match=r"Colors\.jsonl does not match its checksum"):
        open_source().items("image_description")
    assert not list(empty_cache.rglob("Colors.jsonl"))
    del mirror.files["anno/Colors.jsonl"]
    with pytest.raises(InputError, match=r'status 404.*data="sample"'):
        open_source().items("image_description")
