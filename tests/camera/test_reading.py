"""Timed moves, shake and captions: on planned paths, and through the estimator on clips with known moves."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cinetechbench_hf import InputError, recover_trajectory
from cinetechbench_hf.camera.estimators.builtin import estimate_path
from cinetechbench_hf.camera.movements import diagnose
from cinetechbench_hf.camera.reading import read_camera
from cinetechbench_hf.formats.poses import read_poses
from cinetechbench_hf.geometry.path import CameraPath
from cinetechbench_hf.geometry.transforms import join
from tests.camera.footage import shaken, warp
from tests.camera.staged import film, stage, texture

TIMES = np.arange(145) / 24
STILL = np.zeros(len(TIMES))


def ramp(start, end, ease=0.0):
    done = np.interp(TIMES, (start, end), (0, 1))
    return done + ease * (done**2 * (3 - 2 * done) - done)


def planned(pan=STILL, tilt=STILL, truck=STILL, dolly=STILL, zoom=STILL):
    rotations = Rotation.from_euler("YX", np.column_stack([pan, tilt]), degrees=True).as_matrix()
    poses = join(rotations, np.column_stack([truck, STILL, dolly]))
    return CameraPath(poses, TIMES, 600 * np.exp(zoom), in_scene_depths=True)


def names(path):
    return [move.move for move in read_camera(path).moves]


@pytest.mark.parametrize("ease", [0, 0.3, 1])
@pytest.mark.parametrize("span", [(0, 6), (1, 5.5), (2.5, 3.1), (0, 2), (4, 6)])
def test_a_move_is_timed_however_it_is_eased(span, ease):
    [move] = read_camera(planned(pan=-20 * ramp(*span, ease))).moves
    assert (move.move, move.size) == ("pan_left", pytest.approx(20, abs=0.5))
    assert (move.start_s, move.end_s) == pytest.approx(span, abs=0.2)


def test_moves_come_in_order_with_their_speeds_net_sizes_and_caption():
    reading = read_camera(planned(dolly=0.15 * ramp(0, 3.5), tilt=30 * ramp(4, 5), zoom=np.log(1.3) * ramp(4, 5)))
    assert {move.move: move.speed for move in reading.moves} == {
        "dolly_in": "slow",
        "tilt_up": "fast",
        "zoom_in": "medium",
    }
    assert reading.caption.startswith("The camera dollies in slowly, then ")
    assert "tilts up quickly" in reading.caption
    assert (reading.tilt_deg, reading.dolly, reading.zoom) == pytest.approx((30, 0.15, 1.3), rel=0.01)
    assert (reading.pan_deg, reading.confidence, reading.shake) == (0, None, None)


def test_each_leg_of_a_pan_there_and_back_has_its_own_times():
    there, back = read_camera(planned(pan=20 * ramp(0.5, 2) - 20 * ramp(3, 5.5))).moves
    assert (there.move, back.move) == ("pan_right", "pan_left")
    assert (there.start_s, there.end_s, back.start_s, back.end_s) == pytest.approx((0.5, 2, 3, 5.5), abs=0.1)


@pytest.mark.parametrize(("side", "arc"), [(1, "arc_cw"), (-1, "arc_ccw")])
def test_a_truck_with_the_pan_against_it_is_one_arc(side, arc):
    angles = side * np.radians(30) * ramp(0, 6)
    path = planned(pan=np.degrees(angles), truck=-np.sin(angles), dolly=1 - np.cos(angles))
    assert names(path) == [arc]
    assert len(diagnose(path).movements) == 2


def test_a_truck_and_a_later_pan_are_no_arc():
    assert names(planned(truck=-0.3 * ramp(0, 2.5), pan=20 * ramp(3, 6))) == ["truck_left", "pan_right"]


def test_a_still_camera_is_static_and_an_untracked_one_is_unknown():
    assert names(planned()) == ["static"]
    lost = read_camera(replace(planned(), tracked=0.1))
    assert (lost.moves, lost.caption) == ((), "The camera's movement is unknown.")


def test_a_path_without_times_is_refused():
    with pytest.raises(InputError, match="times"):
        read_camera(replace(planned(), times=None))


@pytest.mark.parametrize(
    ("movement", "move"),
    [
        ("Fixed Shot", "static"),
        ("Dolly In Shot", "dolly_in"),
        ("Pan Left Shot", "pan_left"),
        ("Trucking Right Shot", "truck_right"),
    ],
)
def test_jitter_is_shake_and_changes_no_other_move(tmp_path, movement, move):
    frames, _ = stage(movement, 2, frames=32, size=(400, 224))
    smooth, shaky = (estimate_path(film(tmp_path / "clip.mp4", each)) for each in (frames, shaken(frames)))
    assert names(smooth) == [move]
    assert set(names(shaky)) == {move, "shake"}
    assert read_camera(smooth).shake < 0.001
    assert read_camera(shaky).shake == pytest.approx(0.005, rel=0.3)
    assert read_camera(shaky).caption.endswith("shake.")


def test_a_filmed_move_is_timed_and_the_picture_moves_against_it(tmp_path):
    wall = cv2.resize(texture(np.random.default_rng(0), 800), (800, 450))
    frames, _ = warp([wall] * 60, "Pan Right Shot", 0, (400, 224), during=(0.6, 1.9))
    path = estimate_path(film(tmp_path / "clip.mp4", frames))
    [move] = read_camera(path).moves
    assert (move.move, move.start_s, move.end_s) == (
        "pan_right",
        pytest.approx(0.6, abs=0.25),
        pytest.approx(1.9, abs=0.25),
    )
    assert min(move.probability, path.findings.confidence) > 0.8
    assert path.findings.right < -0.1
    assert (path.findings.up, path.findings.scale) == pytest.approx((0, 1), abs=0.03)


def test_blurred_padding_is_no_parallax(real_data):
    assert diagnose(estimate_path(real_data / "failing" / "footage" / "blur_padded_pan.mp4")).label == "Pan Right Shot"


def test_rolling_credits_are_no_camera_move(real_data):
    assert diagnose(estimate_path(real_data / "failing" / "footage" / "credits.mp4")).moves == ()


def test_the_reading_outlasts_the_cache_and_a_saved_file(tmp_path):
    clip = film(tmp_path / "clip.mp4", shaken(stage("Dolly In Shot", 2, frames=20, size=(400, 224))[0]))
    first, cached = recover_trajectory(clip), recover_trajectory(clip)
    first.save(tmp_path / "clip.tum")
    assert first.path.findings == cached.path.findings == read_poses(tmp_path / "clip.tum").findings
    printed = json.loads(json.dumps(cached.to_dict()))
    assert [sorted(move) for move in printed["moves"]] == 2 * [
        ["end_s", "move", "probability", "size", "speed", "start_s"]
    ]
    assert printed["caption"].startswith("The camera dollies in")
    assert printed["dolly"] > 0.1
    assert {"confidence", "shake", "pan_deg", "tilt_deg", "roll_deg", "truck", "crane", "zoom"} < printed.keys()


@pytest.mark.parametrize("words", ["confidence 0.9", "confidence 7 shake 0 right 0 up 0 clockwise 0 scale 1", "shake"])
def test_damaged_findings_in_a_saved_file_are_refused(tmp_path, words):
    (tmp_path / "a.tum").write_text(f"# cinetechbench findings: {words}\n0 0 0 0 0 0 0 1\n1 1 0 0 0 0 0 1\n")
    with pytest.raises(InputError, match="findings"):
        read_poses(tmp_path / "a.tum")
