import csv

import pytest

from cinetechbench_hf import InputError, published_results, score_description
from cinetechbench_hf.benchmark import cinetechbench as upstream
from cinetechbench_hf.formats.files import file_digest
from tests.hub_stand_in import Hub, Repo
from tests.reporting.made_up_results import descriptions, resigned, saved


@pytest.fixture
def mirror(real_data, monkeypatch, tmp_path):
    """Upstream on loopback. Two of the published files are enough, and keep these tests quick."""
    files = {name: (real_data / "upstream" / name).read_bytes() for name in upstream.CHECKSUMS}
    for name in map(upstream.PUBLISHED_FILE.format, ("GPT-4o", "Qwen-VL-Plus")):
        files[name] = (real_data / "descriptions" / name.rpartition("/")[2]).read_bytes()
    with Hub(tmp_path) as hub:
        hub.repos["model", "up/stream"] = repo = Repo(files)
        monkeypatch.setenv("CINETECHBENCH_UPSTREAM_URL", f"{hub.url}/up/stream/resolve/main")
        monkeypatch.setattr(upstream, "cache_dir", lambda name: tmp_path / "cache")
        yield repo


def own(real_data, **options):
    [file] = (real_data / "descriptions").glob("Qwen-VL-Plus-*")
    return score_description(file, real_data / "upstream", name="mine", **options)


def test_the_checksums_are_those_of_upstreams_files(real_data):
    found = {
        file.name.partition("-Cinematic")[0]: file_digest(file) for file in real_data.glob("descriptions/*-*.json")
    }
    assert len(found) == 4
    assert found.items() < upstream.PUBLISHED_CHECKSUMS.items()


@pytest.mark.slow
def test_published_replies_are_scored_under_the_users_protocol_and_a_changed_file_is_not(
    cli, mirror, real_data, tmp_path
):
    mirror.files[upstream.PUBLISHED_FILE.format("GPT-4o")] += b"\n"
    result = own(real_data, protocol="paper")
    outcome = cli("report", *saved(tmp_path, result), "--published", "--style", "paper", "--out", tmp_path / "t.csv")
    with (tmp_path / "t.csv").open() as file:
        scores = {row["model"]: row["image_description/f1"] for row in csv.DictReader(file) if row["signatures"]}
    assert scores == dict.fromkeys(["mine", "Qwen-VL-Plus (published)"], str(result.metrics["f1"]))
    assert "GPT-4o is left out" in outcome.err and "does not match its checksum" in outcome.err


@pytest.mark.slow
def test_a_result_of_stills_and_clips_still_stands_beside_them(cli, mirror, real_data, tmp_path):
    both = resigned(own(real_data), "configs:image_description", "configs:image_description+video_description")
    assert cli("report", *saved(tmp_path, both), "--published", "--out", tmp_path / "t.md").status == 0
    first_table = (tmp_path / "t.md").read_text("utf-8").split("\n\n")[1]
    assert "| mine |" in first_table and "| GPT-4o (published) |" in first_table


@pytest.mark.slow
def test_the_judge_must_be_the_users_own(mirror, real_data):
    def red(description, dimension):
        return ["Red"] * (dimension == "Colors")

    result = own(real_data, judge=red)
    with pytest.raises(InputError, match="scored by the judge function:red"):
        published_results(result)
    assert [each.signature for each in published_results(result, judge=red)] == [result.signature] * 2


def test_with_nothing_fetched_there_is_no_report(mirror, real_data):
    mirror.files.clear()
    with pytest.raises(InputError, match=r"status 404.*leave out `published`"):
        published_results(own(real_data), data=real_data / "upstream")


def test_a_result_on_other_data_has_nothing_published_beside_it():
    with pytest.raises(InputError, match="image_description on the real benchmark"):
        published_results(descriptions())
