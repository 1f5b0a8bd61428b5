"""What estimators write, laid out as they write it, by writers that share no code with the readers."""

import json
import struct

import numpy as np
import pytest

from cinetechbench_hf import InputError, score_generation
from cinetechbench_hf.formats.poses import read_poses
from cinetechbench_hf.geometry.path import CameraPath
from cinetechbench_hf.notices import code_of
from tests.formats.pose_files import as_text, quaternion_rows, smooth_poses, world_frame, write_poses

POSES = world_frame(3) @ smooth_poses(0, 16)
INVERSE = np.linalg.inv(POSES)
FOCAL = np.linspace(500, 800, 16)
LENSES = np.array([np.diag([focal, focal, 1]) for focal in FOCAL])
EVERY = range(16)
GAPPED = [0, 1, 2, 3, 7, 8, 9, 12, 13, 14, 15]


def made(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def colmap(folder, frames=EVERY, model="0", binary=True, name="{:03d}.png"):
    rows = quaternion_rows(INVERSE, scalar_first=True)[:, [4, 5, 6, 7, 1, 2, 3]]
    file = made(folder / "a" / "sparse" / model / f"images.{'bin' if binary else 'txt'}")
    if not binary:
        file.write_text("".join(f"{at} {as_text([rows[at]]).strip()} 1 {name.format(at)}\n\n" for at in frames))
        return file
    images = [
        struct.pack("<I7dI", at, *rows[at], 1)
        + f"{name.format(at)}\0".encode()
        + struct.pack("<Q", at)
        + bytes(24 * at)
        for at in reversed(frames)
    ]
    file.write_bytes(struct.pack("<Q", len(frames)) + b"".join(images))
    return file


def nerf(folder, frames=EVERY):
    flipped = POSES * [1, -1, -1, 1]
    listed = [{"file_path": f"./images/f_{at}.jpg", "transform_matrix": flipped[at].tolist()} for at in frames]
    made(folder / "a" / "transforms.json").write_text(json.dumps({"fl_x": 500, "frames": listed[::-1]}, indent=2))


def cut3r(folder, frames=EVERY):
    for at in frames:
        np.savez(made(folder / "a" / "camera" / f"{at:06d}.npz"), pose=POSES[at], intrinsics=LENSES[at])


def vipe(folder, frames=EVERY):
    np.savez(made(folder / "pose" / "a.npz"), data=POSES[frames], inds=frames)
    np.savez(made(folder / "intrinsics" / "a.npz"), data=np.outer(FOCAL, [1, 1, 0, 0])[frames], inds=frames)


def megasam(folder):
    for stage in ("droid", "sgd_cvd_hr"):
        np.savez(folder / f"a_{stage}.npz", cam_c2w=POSES, intrinsic=LENSES[0], depths=np.ones((16, 2, 2)))


def vggt(folder):
    np.savez(made(folder / "a" / "predictions.npz"), extrinsic=INVERSE[:, :3], intrinsic=LENSES, pose_enc=np.ones(9))


def pi3(folder):
    np.savez(folder / "a.npz", camera_poses=POSES[None], points=np.ones(3))


def score(generated, **options):
    return score_generation(generated, {"a": CameraPath(POSES, focal=FOCAL)}, **options)


def codes(result):
    return {code_of(warning) for warning in result.warnings} - {"mixed_sources"}


@pytest.mark.parametrize("tool", [colmap, nerf, cut3r, vipe, megasam, vggt, pi3])
def test_each_tools_output_is_read_as_it_lies(tmp_path, tool):
    tool(tmp_path)
    (tmp_path / "settings.json").write_text('{"boxes": [[1, 2, 3, 4]]}')
    result = score(tmp_path)
    assert (result.metrics["cam_mc_abs"], codes(result)) == (pytest.approx(0, abs=1e-9), set())
    assert result.metrics.get("zoom_err") == (pytest.approx(0) if tool in (cut3r, vipe, vggt) else None)
    if (tmp_path / "a").is_dir():
        assert score(tmp_path / "a").metrics == result.metrics


def test_a_folder_of_archives_as_the_original_is_signed_by_its_content(tmp_path):
    for folder, frames in (("one", EVERY), ("copy", EVERY), ("other", GAPPED)):
        cut3r(tmp_path / folder, frames)
    one, copy, other = (score_generation({"a": POSES}, tmp_path / name).signature for name in ("one", "copy", "other"))
    assert one == copy != other


@pytest.mark.parametrize(("direction", "matrices"), [("c2w", POSES), ("w2c", INVERSE)])
def test_an_open_direction_is_asked_for_and_never_advised(tmp_path, direction, matrices):
    np.savez(tmp_path / "a.npz", extrinsic=matrices[:, :3], intrinsic=LENSES)
    (tmp_path / "a.json").write_text(json.dumps(matrices[:, :3].reshape(-1, 12).tolist()))
    (tmp_path / "b.json").write_text(json.dumps(matrices.tolist(), indent=1))
    for file in tmp_path.iterdir():
        with pytest.raises(InputError, match='`pose_format="c2w"` or w2c'):
            read_poses(file)
        assert np.allclose(read_poses(file, pose_format=direction).poses, POSES)
    (tmp_path / "a.npz").unlink()
    assert score_generation(tmp_path, dict.fromkeys("ab", POSES), pose_format=direction).counts["scored"] == 2

    np.savez(tmp_path / "c.npz", mine=matrices, depth=np.ones(3))
    with pytest.raises(InputError, match=r"mine, depth\. Save the poses alone .*c2w.* or w2c"):
        read_poses(tmp_path / "c.npz")


@pytest.mark.parametrize("tool", [colmap, nerf, cut3r, vipe])
def test_frames_without_a_pose_are_placed_and_counted(tmp_path, tool):
    tool(tmp_path, GAPPED)
    result = score_generation(tmp_path, {"a": POSES})
    assert result.metrics["cam_mc"] < 0.01
    assert any("5 of 16 frames have no pose: 4, 5, 6, 10, 11." in warning for warning in result.warnings)
    assert (result.items[0]["tracked"]["generated"], result.items[0]["movement"]["verdict"]) == (11 / 16, "matched")


@pytest.mark.parametrize("binary", [True, False])
def test_the_largest_of_colmaps_models_is_placed_in_the_whole_clip(tmp_path, binary):
    colmap(tmp_path, range(5), "0", binary)
    colmap(tmp_path, range(5, 16), "1", binary)
    path = read_poses(tmp_path / "a")
    assert np.allclose(path.poses, POSES[np.maximum(EVERY, 5)])
    assert list(map(code_of, path.notes)) == ["several_models", "frames_without_pose"]


@pytest.mark.parametrize(("tool", "name"), [(colmap, "{:03d}.png"), (nerf, "f_{}.jpg")])
def test_the_folder_of_images_says_how_long_the_clip_is(tmp_path, tool, name):
    tool(tmp_path, range(3, 9))
    assert codes(score(tmp_path)) == {"late_first_pose"}
    for at in EVERY:
        made(tmp_path / "a" / "images" / name.format(at)).touch()
    assert np.allclose(read_poses(tmp_path / "a").poses, POSES[np.clip(EVERY, 3, 8)])
    assert score(tmp_path).items[0]["movement"]["verdict"] == "untracked"


@pytest.mark.parametrize("frames", [range(0, 16, 3), [0, 3, 5, 8, 10, 13, 15]])
def test_sampled_frames_lack_nothing(tmp_path, frames):
    colmap(tmp_path, frames)
    result = score(tmp_path)
    assert result.metrics["cam_mc"] < 0.02 and not codes(result)


def test_a_stray_frame_number_is_refused_before_it_costs_memory(tmp_path):
    np.savez(tmp_path / "a.npz", data=POSES, inds=[*range(15), 10**12])
    with pytest.raises(InputError, match="jump from 14 to 1000000000000"):
        read_poses(tmp_path / "a.npz")


def test_a_damaged_binary_model_is_named(tmp_path):
    file = colmap(tmp_path)
    whole = file.read_bytes()
    for content in (b"", whole[:70], whole[:-1], whole + b"\0", b"\xff" * 8 + whole[8:], b"\xff" * 200):
        file.write_bytes(content)
        with pytest.raises(InputError, match=r"images\.bin is not a whole"):
            read_poses(file)


@pytest.mark.parametrize("content", ["3", "{}", '{"frames": [1]}', '{"frames": [{"file_path": 1}]}', '[["a"]]', "[]"])
def test_json_that_holds_no_poses_is_named(tmp_path, content):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=r"a\.json"):
        score(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("header", "extra"),
    [
        ("#timestamp [ns], p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []", ""),
        ("#timestamp, p_R_x, p_R_y, p_R_z, q_RS_w, q_RS_x, q_RS_y, q_RS_z, v_R_x, v_R_y, v_R_z, b_w_S_x", ",1,2,3,4"),
        ("%time,field.position.x,field.position.y,field.position.z,rot.w,rot.x,rot.y,rot.z", ""),
        ("Time (s),Pos X,Pos Y,Pos Z,Quat W,Quat X,Quat Y,Quat Z,Image file", ",one.png"),
    ],
)
def test_a_header_outranks_the_option(tmp_path, header, extra):
    rows = quaternion_rows(POSES, scalar_first=True)
    rows[:, 0] = 1.5e18 + 5e7 * rows[:, 0]
    (tmp_path / "a.csv").write_text(f"{header}\n" + as_text(rows).replace(" ", ",").replace("\n", f"{extra}\n"))
    path = read_poses(tmp_path / "a.csv", pose_format="tum")
    assert np.allclose(path.poses, POSES) and not path.estimator


def test_a_clip_that_only_ends_like_megasams_names_keeps_its_name(tmp_path):
    write_poses(tmp_path, "battle_droid", "extrinsics", POSES)
    assert score_generation(tmp_path, {"battle_droid": POSES}).counts["scored"] == 1


@pytest.mark.parametrize(
    ("given", "pose_format"),
    [
        ("mocap8.csv", "tum"),
        ("euroc17.csv", None),
        ("colmap_bin", None),
        ("colmap_bin/clip/sparse/0/images.bin", None),
        ("nerf/clip/transforms.json", None),
        ("vggt_predictions.npz", None),
        ("vggt_predictions.npz", "w2c"),
        ("motionctrl_w2c.json", "w2c"),
        ("colmap_gaps", None),
    ],
)
def test_real_layouts(real_data, given, pose_format):
    folder = real_data / "failing" / "poses"
    result = score_generation(folder / given, folder / "reference" / "clip.tum", pose_format=pose_format)
    assert result.metrics["cam_mc"] < 1e-4
    assert result.items[0]["movement"]["verdict"] == "matched"


@pytest.mark.parametrize("content", [b"", b"\1" * 200, bytes(9)])
def test_another_binary_file_is_refused_in_plain_words(tmp_path, content):
    (file := tmp_path / "cameras.bin").write_bytes(content)
    with pytest.raises(InputError, match=r"whole images\.bin of COLMAP's: it is truncated, damaged or another file"):
        read_poses(file)
