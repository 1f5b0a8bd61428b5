"""An option that would change a score takes effect, or the result says that it did not."""

import json

import evaluate
import numpy as np
import pytest

from cinetechbench_hf import InputError, metric_path, score_generation
from cinetechbench_hf.cli.main import main
from cinetechbench_hf.geometry.path import CameraPath
from cinetechbench_hf.notices import code_of
from tests.formats.pose_files import smooth_poses, world_frame, write_poses

POSES = world_frame(2) @ smooth_poses(0)
INVERSE = np.linalg.inv(POSES)


@pytest.fixture
def truth(tmp_path):
    return write_poses(tmp_path / "real", "a", "tum", POSES)


def codes(result):
    return [code_of(warning) for warning in result.warnings]


@pytest.mark.parametrize("given", [INVERSE, INVERSE[:, :3].tolist(), {"a": INVERSE}])
def test_arrays_are_inverted_on_either_side(given, truth):
    for sides in ((given, truth), (truth, given)):
        result = score_generation(*sides, pose_format="w2c")
        assert (result.metrics["cam_mc"], result.warnings) == (pytest.approx(0, abs=1e-9), [])


def test_the_metric_module_inverts_arrays(truth):
    metric = evaluate.load(metric_path("cam_traj_error"))
    assert metric.compute(predictions=[INVERSE], references=[truth], pose_format="w2c")["cam_mc"] < 1e-9


def write_bare(file, matrices):
    if file.suffix == ".npy":
        np.save(file, matrices)
    elif file.suffix == ".npz":
        np.savez(file, data=matrices)
    elif file.suffix == ".json":
        file.write_text(json.dumps(matrices.tolist()))
    else:
        rows = matrices if file.suffix == ".tsv" else matrices[:, :3]
        np.savetxt(file, rows.reshape(len(rows), -1))
    return file


BARE = [".npy", ".npz", ".json", ".txt", ".tsv"]


@pytest.mark.parametrize("suffix", BARE)
@pytest.mark.parametrize("name", ["a", "a_w2c", "extrinsics", "c2w_to_w2c", "kitti_w2c", "xQc2wZ"])
def test_bare_matrices_get_a_question_that_names_their_sides_option(tmp_path, truth, name, suffix):
    bare = write_bare(tmp_path / f"{name}{suffix}", INVERSE)
    for sides, option in (((bare, truth), "pose_format"), ((truth, bare), "reference_pose_format")):
        with pytest.raises(InputError, match=f'`{option}="c2w"` or w2c') as caught:
            score_generation(*sides)
        assert f"--{option.replace('_', '-')} c2w or w2c" in caught.value.message()
        result = score_generation(*sides, **{option: "w2c"})
        assert (result.metrics["cam_mc"], codes(result)) == (pytest.approx(0, abs=1e-9), [])


@pytest.mark.parametrize("name", [*(f"a_c2w{suffix}" for suffix in BARE), "a.kitti", "cam2world.npy"])
def test_a_name_that_says_camera_to_world_is_believed(tmp_path, truth, name):
    named = write_bare(tmp_path / name, POSES)
    result = score_generation(named, truth)
    assert (result.metrics["cam_mc"], codes(result)) == (pytest.approx(0, abs=1e-9), [])
    result = score_generation(INVERSE, named, pose_format="w2c")
    assert (result.metrics["cam_mc"], codes(result)) == (pytest.approx(0, abs=1e-9), ["pose_format_overruled"])


def test_each_side_can_have_its_own_direction(tmp_path):
    made, original = write_bare(tmp_path / "a.npy", INVERSE), write_bare(tmp_path / "b.npy", POSES)
    metric = evaluate.load(metric_path("cam_traj_error"))
    options = {"pose_format": "w2c", "reference_pose_format": "c2w"}
    for sides in ((made, original), (INVERSE, POSES)):
        assert score_generation(*sides, **options).metrics["cam_mc"] < 1e-9
        assert metric.compute(predictions=sides[:1], references=sides[1:], **options)["cam_mc"] < 1e-9
    assert score_generation(made, made, **options).metrics["cam_mc"] > 1
    assert score_generation(made, made, pose_format="w2c").metrics["cam_mc"] < 1e-9


def test_real_world_to_camera_rows_are_asked_about_and_then_match(real_data, capsys):
    folder = real_data / "failing" / "w2c_rows"
    command = ["score", "generation", str(folder / "a_w2c.txt"), "--references", str(folder / "truth.kitti")]
    assert main([*command, "--no-clip"]) == 2
    assert "--pose-format c2w or w2c" in capsys.readouterr().err
    assert main([*command, "--no-clip", "--json", "--pose-format", "w2c", "--reference-pose-format", "c2w"]) == 0
    assert json.loads(capsys.readouterr().out)["details"]["movements"]["counts"]["matched"] == 1


@pytest.mark.parametrize(
    ("kind", "options", "named"),
    [
        ("tum", {"pose_format": "w2c"}, "--pose-format w2c was not applied"),
        ("colmap", {"pose_format": "c2w"}, "--pose-format c2w was not applied"),
        ("tum", {"estimator": "builtin"}, "was not run"),
        ("tum", {"protocol": "paper", "least_scale": 0.5}, "--least-scale was not applied"),
    ],
)
def test_an_option_with_nothing_to_act_on_is_named(tmp_path, kind, options, named):
    file = write_poses(tmp_path, "a", kind, POSES)
    assert named in score_generation(file, file, **options).warnings[0]


def test_a_camera_path_is_not_inverted_and_says_so(truth):
    result = score_generation(CameraPath(POSES), truth, pose_format="w2c")
    assert (result.metrics["cam_mc"], codes(result)) == (pytest.approx(0, abs=1e-9), ["pose_format_overruled"])
