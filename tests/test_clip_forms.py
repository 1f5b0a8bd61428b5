"""Wherever a clip is taken, it may be a path, frames, or the `{bytes, path}` of a dataset's row."""

import evaluate
import numpy as np
import pytest

from cinetechbench_hf import InputError, camera_reward, find_shots, metric_path, recover_trajectory, score_generation
from cinetechbench_hf.media.video import probe, read_frames, sample_frames, write_video
from tests.camera.test_cuts import drifting


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    write_video(file := tmp_path_factory.mktemp("clips") / "Léon (1994).mp4", drifting(0, 24), 24)
    return file


@pytest.fixture(params=["bytes", "nameless bytes", "path", "frames"])
def clip(request, video):
    return {
        "bytes": {"bytes": video.read_bytes(), "path": video.name},
        "nameless bytes": {"bytes": video.read_bytes(), "path": None},
        "path": {"bytes": None, "path": str(video)},
        "frames": np.array([frame.pixels for frame in read_frames(video)]),
    }[request.param]


def test_each_form_gives_the_frames_of_the_file(video, clip):
    assert probe(clip) == probe(video)
    for read in (read_frames, lambda each: sample_frames(each, 3)):
        assert np.array_equal([frame.pixels for frame in read(clip)], [frame.pixels for frame in read(video)])


def test_each_form_is_analysed_and_scored(video, clip):
    name = video.name if isinstance(clip, dict) and clip["path"] else "clip"
    assert [(row["file_name"], row["label"]) for row in find_shots(clip)] == [(name, "Pan Right Shot")]
    assert recover_trajectory(clip).label == "Pan Right Shot"
    assert camera_reward(clip, "Pan Right Shot") == pytest.approx(camera_reward(video, "Pan Right Shot"), abs=0.05)
    assert score_generation(clip, video, clip=False).details["movements"]["counts"]["matched"] == 1
    assert evaluate.load(metric_path("cam_traj_error")).compute(predictions=[clip], references=[video])["rot_err"] < 0.1


@pytest.mark.parametrize("take", [find_shots, recover_trajectory, lambda clip: list(read_frames(clip))])
@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (None, "build the dataset with `clips`"),
        ({"bytes": None, "path": None}, "neither bytes nor a path"),
        ({"bytes": "text"}, "must hold a video file's bytes"),
        ({"bytes": b"text", "path": "a.mp4"}, r"a\.mp4 is not a video"),
        (5, "not one clip's frames"),
    ],
)
def test_what_is_no_clip_is_refused_by_its_cause(take, given, cause):
    with pytest.raises(InputError, match=cause):
        take(given)


def test_files_that_scoring_does_not_read_are_named(video, tmp_path, caplog):
    (tmp_path / "a.mp4").write_bytes(video.read_bytes())
    for name in ("a.txt", "a.jpg", "b.rm"):
        (tmp_path / name).write_text("A prompt")
    assert score_generation(tmp_path, tmp_path, clip=False).counts["scored"] == 1
    assert "not read as videos, frames or poses: b.rm." in caplog.text
