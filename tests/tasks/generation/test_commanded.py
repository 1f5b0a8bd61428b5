"""Videos against commanded poses: CamI2V's protocol, COLMAP, and the poses that generators take."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cinetechbench_hf import InputError, Result, recover_trajectory, run_model, score_generation, score_qa
from cinetechbench_hf.formats.poses import read_poses
from cinetechbench_hf.locations import SAMPLE

DOLLY = SAMPLE / "clips" / "clip_05.mp4"


def random_walk(random, count):
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, :3, :3] = Rotation.from_rotvec(np.cumsum(random.normal(0, 0.1, (count, 3)), axis=0)).as_matrix()
    poses[:, :3, 3] = np.cumsum(random.normal(0, random.uniform(0.001, 3), (count, 3)), axis=0)
    return poses


def cami2v(generated, reference):
    """The definition, frame by frame."""

    def normalised(poses):
        relative = [np.linalg.inv(poses[0]) @ pose for pose in poses]
        scale = max(np.linalg.norm(pose[:3, 3]) for pose in relative) + 1e-9
        return [np.column_stack([pose[:3, :3], pose[:3, 3] / scale]) for pose in relative]

    sums = np.zeros(3)
    for a, b in zip(normalised(generated), normalised(reference), strict=True):
        angle = Rotation.from_matrix(a[:, :3].T @ b[:, :3]).magnitude()
        sums += angle, np.linalg.norm(a[:, 3] - b[:, 3]), np.linalg.norm(a - b)
    return sums


def test_cami2v_sums_over_frames_and_averages_over_clips(tmp_path):
    random = np.random.default_rng(0)
    made, commanded = ([random_walk(random, count) for count in (2, 16, 25, 49)] for _ in range(2))
    result = score_generation(made, commanded, protocol="cami2v", clip=False)
    expected = np.mean([cami2v(*pair) for pair in zip(made, commanded, strict=True)], axis=0)
    assert result.metrics == pytest.approx(
        dict(zip(("rot_err", "trans_err", "cam_mc"), expected, strict=True)), abs=1e-6
    )
    assert "metric depth" in result.omitted["trans_err_abs"]
    result.save(tmp_path / "result.json")
    assert Result.load(tmp_path / "result.json").settings["protocol"] == "cami2v"


def test_cami2v_takes_one_pose_for_each_frame_of_the_reference():
    random = np.random.default_rng(1)
    made, commanded = random_walk(random, 31), random_walk(random, 16)
    result = score_generation(made, commanded, protocol="cami2v", clip=False)
    assert list(result.metrics.values()) == pytest.approx(cami2v(made[::2], commanded), abs=1e-6)


def test_cami2v_is_only_for_camera_paths():
    with pytest.raises(InputError, match="no protocol 'cami2v' for this task"):
        score_qa({"still_01.jpg": "A"}, "sample", protocol="cami2v")


def test_a_written_pose_file_loads_as_cameractrl_loads_it_and_reads_back(cli, tmp_path):
    file, path = tmp_path / "poses.txt", recover_trajectory(DOLLY).path
    for _ in range(2):  # the second time, over its own file
        assert cli("trajectory", DOLLY, "--out", file, "--format", "realestate10k").status == 0
    rows = np.array([[float(cell) for cell in line.split(" ")] for line in file.read_text().splitlines()[1:]])
    width, height = recover_trajectory(DOLLY).frame_size
    assert rows.shape == (len(path), 19) and (rows[:, 3:7] == (0.5, 0.5, 0, 0)).all()
    assert rows[:, 1] * width == pytest.approx(path.focal) and rows[:, 2] * height == pytest.approx(path.focal)
    assert rows[:, 7:].reshape(-1, 3, 4) == pytest.approx(np.linalg.inv(path.poses)[:, :3], abs=1e-8)
    back = read_poses(file)
    assert back.poses == pytest.approx(path.poses, abs=1e-7) and back.times == pytest.approx(path.times, abs=1e-6)


@pytest.mark.parametrize("options", [["--format", "realestate10k"], ["--format", "realestate10k", "--out", "a.tum"]])
def test_a_format_needs_a_file_of_its_own_kind(cli, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("trajectory", DOLLY, *options).status == 2 and not list(tmp_path.iterdir())


def test_the_paper_protocol_refuses_paths_that_are_not_monst3rs(cli, tmp_path):
    recover_trajectory(DOLLY).save(tmp_path / "commanded.txt", "realestate10k")
    recover_trajectory(DOLLY).save(tmp_path / "saved.tum")
    for clip, source in ((DOLLY, "builtin"), (tmp_path / "saved.tum", "builtin"), (tmp_path / "commanded.txt", "real")):
        outcome = cli("score", "generation", clip, "--references", clip, "--protocol", "paper", "--no-clip")
        assert outcome.status == 2 and f"come from {source}" in outcome.err
        assert "--protocol standard" in outcome.err and "--protocol cami2v" in outcome.err


def test_a_run_under_the_paper_protocol_is_refused_before_a_video_is_bought(tmp_path):
    with pytest.raises(InputError, match="only for MonST3R"):
        run_model("generation", lambda *_: pytest.fail("asked"), tmp_path, data="sample", protocol="paper", clip=False)


def test_a_generator_that_names_poses_gets_the_originals_path(tmp_path):
    given = []

    def generator(prompt, first_frame, last_frame, poses):
        given.append(poses)
        return [first_frame] * 8

    result = run_model("generation", generator, tmp_path / "videos", data="sample", limit=2, clip=False)
    assert np.array_equal(given[1], recover_trajectory(SAMPLE / "clips" / "clip_02.mp4").path.poses)
    again = score_generation(tmp_path / "videos", data="sample", allow_missing=True, clip=False)
    assert result.settings["given"] == again.settings["given"] == "poses"


@pytest.mark.slow
def test_colmap_recovers_a_real_path_and_loses_a_black_video(real_data):
    video = min((real_data / "commanded" / "videos").iterdir())
    poses = real_data / "commanded" / "poses" / f"{video.stem}.txt"
    clips = {"made": video, "black": real_data / "failing" / "footage" / "black.mp4"}
    result = score_generation(clips, dict.fromkeys(clips, poses), estimator="colmap", protocol="cami2v", clip=False)
    rows = {row["id"]: row for row in result.items}
    assert result.settings["estimator"] == "colmap/poses"
    assert rows["made"]["trans_err"] < 0.3 * rows["made"]["frozen"]["trans_err"]
    assert rows["black"]["movement"]["verdict"] == "untracked"
