import numpy as np
import pytest

from cinetechbench_hf import InputError, recover_trajectory
from cinetechbench_hf.formats.poses import read_poses
from tests.camera.staged import film, stage


@pytest.fixture(scope="module")
def pan(tmp_path_factory):
    frames, truth = stage("Pan Right Shot", 1, frames=12, size=(320, 180))
    return film(tmp_path_factory.mktemp("clips") / "A pan & 名.mp4", frames), truth


@pytest.mark.filterwarnings("error:Glyph")
def test_json_poses_and_plot(cli, pan, tmp_path):
    video, truth = pan
    outcome = cli("trajectory", video, "--json", "--out", tmp_path / "path.txt", "--plot", tmp_path / "path.png")
    assert outcome.status == 0
    told = outcome.json
    assert (told["movements"], told["cuts"], told["tracked"]) == (["Pan Right Shot"], [], 1)
    assert told["summary"].startswith("Pan Right Shot, ")
    assert told["focal"] == pytest.approx(truth.focal, rel=0.05)
    rows = np.loadtxt(tmp_path / "path.txt")
    assert rows[0].tolist() == [0, 0, 0, 0, 0, 0, 0, 1]
    assert rows[:, 0] == pytest.approx(truth.times)
    assert np.abs(read_poses(tmp_path / "path.txt").poses - truth.poses).max() < 0.02  # its header says that it is TUM
    assert (tmp_path / "path.png").read_bytes().startswith(b"\x89PNG")


def test_an_untracked_clip_warns_every_time_and_exits_0(cli, tmp_path, empty_cache):
    video = film(tmp_path / "black.mp4", [np.zeros((90, 160), np.uint8)] * 5)
    for _ in ("solved", "cached"):
        outcome = cli("trajectory", video)
        assert outcome.status == 0
        assert "Unknown movement" in outcome.out
        assert "Only 0% of the frames" in outcome.err


@pytest.mark.parametrize(("content", "cause"), [(None, "does not exist"), (b"", "is empty"), (b"words", "not a video")])
def test_a_bad_video_is_named(cli, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    outcome = cli("trajectory", tmp_path / "bad.mp4", "--json")
    assert (outcome.status, outcome.out) == (2, "")
    assert "bad.mp4" in outcome.err
    assert cause in outcome.err


def test_saving_from_python_refuses_another_formats_name(pan, tmp_path):
    with pytest.raises(InputError, match=r"x\.csv is no name for TUM rows"):
        recover_trajectory(pan[0]).save(tmp_path / "x.csv")
    assert not list(tmp_path.iterdir())


def test_outputs_that_would_do_harm_are_refused(cli, pan, tmp_path):
    video, content = pan[0], pan[0].read_bytes()
    bad = [
        ("--out", name) for name in (video, "other.mp4", "x.csv", "x.XLSX", "x.kitti", "pred_traj.txt", "0001.jpg", ".")
    ] + [("--plot", "plot.doc")]
    for option, name in bad:
        outcome = cli("trajectory", video, option, tmp_path / name)
        assert (outcome.status, outcome.out) == (2, "")
    assert video.read_bytes() == content
    assert not list(tmp_path.iterdir())
