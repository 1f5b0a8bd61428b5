import csv
import json
import os
import shutil
from contextlib import closing

import av
import pytest
from pyarrow import parquet

from cinetechbench_hf import InputError, find_shots, recover_trajectory
from cinetechbench_hf.camera.movements import diagnose
from cinetechbench_hf.cli.main import main
from cinetechbench_hf.footage import spans
from cinetechbench_hf.footage.shot_log import named_videos, shots_in
from cinetechbench_hf.formats.poses import read_poses
from cinetechbench_hf.media.video import read_frames, write_video
from cinetechbench_hf.workers.pools import distribute
from tests.camera.test_cuts import drifting

SHOTS = [(0, 59, "Pan Right Shot"), (60, 109, "Pan Left Shot"), (110, 149, "Fixed Shot"), (150, 209, "Pan Right Shot")]


def encode(file, codec="libx264", **options):
    frames = drifting(0, 60) + drifting(1, 50)[::-1] + drifting(2, 1) * 40 + drifting(3, 60)
    with av.open(str(file), "w") as container:
        stream = container.add_stream(codec, 25, options={"g": "20", **options})
        stream.codec_context.width, stream.codec_context.height, stream.codec_context.bit_rate = 256, 144, 10**6
        for frame in [*(av.VideoFrame.from_ndarray(each, "gray") for each in frames), None]:
            container.mux(stream.encode(frame))
    return file


@pytest.fixture(scope="module")
def reel(tmp_path_factory):
    return encode(tmp_path_factory.mktemp("footage") / "reel.mp4")


@pytest.fixture
def short_spans(monkeypatch):
    monkeypatch.setattr(spans, "_USUAL_FRAMES", 35)
    monkeypatch.setattr(spans, "_LEAST_FRAMES", 0)


def test_each_shot_has_its_frames_times_and_movement(reel):
    rows = find_shots(reel)
    assert [(row["start_frame"], row["end_frame"], row["label"]) for row in rows] == SHOTS
    assert [(row["shot"], row["start_s"], row["end_s"]) for row in rows[2:]] == [(2, 4.4, 6.0), (3, 6.0, 8.4)]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("open.mp4", "libx264", {"x264-params": "open-gop=1:b-adapt=0"}),
        ("a.mkv", "libx264", {}),
        ("a.avi", "mpeg4", {}),
    ],
)
def test_a_span_has_the_frames_of_the_whole_video(tmp_path, short_spans, name, codec, options):
    video = encode(tmp_path / name, codec, **options)
    whole, parts = list(read_frames(video, gray=True)), spans.split(video)
    assert len(parts) >= 4 and (name == "a.avi" or parts[-1].index.keys[1:])
    for span in parts:
        for frame, known in zip(spans.read_from(span, 640, lead=5), whole[max(span.start - 5, 0) :], strict=True):
            assert (frame.index, frame.time) == pytest.approx((known.index, known.time))
            assert (frame.pixels == known.pixels).all()


def test_spans_give_the_shots_of_the_whole_video(reel, short_spans):
    assert [shot for span in spans.split(reel) for shot in shots_in(span)] == shots_in(spans.Span(reel))


def test_a_stopped_run_carries_on_within_a_film(reel, short_spans, empty_cache, monkeypatch):
    done = []

    def interrupted(parts, pool):
        with closing(distribute(parts, pool)) as outcomes:
            for position, outcome in outcomes:
                done.append(parts[position].start)
                if len(done) == 4:
                    raise KeyboardInterrupt
                yield position, outcome

    monkeypatch.setattr(spans, "distribute", interrupted)
    with pytest.raises(KeyboardInterrupt):
        find_shots(reel, workers=1)
    assert [row["start_frame"] for row in find_shots(reel, workers=1)] == [0, 60, 110, 150]
    assert done == [0, 35, 70, 105, 105, 140, 175]


def test_an_interrupted_command_lists_the_videos_that_it_finished(reel, tmp_path, monkeypatch):
    def interrupted(parts, pool):
        raise KeyboardInterrupt

    rows = find_shots(reel)
    write_video(other := tmp_path / "other.mp4", drifting(7, 10), 25)
    monkeypatch.setattr(spans, "distribute", interrupted)
    assert main(["shots", str(reel), str(other), "--out", str(tmp_path / "a.jsonl")]) == 130
    assert [*map(json.loads, (tmp_path / "a.jsonl").read_text("utf-8").splitlines())] == rows


def test_the_command_writes_each_format_and_a_bad_file_fails_alone(reel, tmp_path, capsys):
    (folder := tmp_path / "footage" / "day 1").mkdir(parents=True)
    shutil.copy(reel, folder.parent / "=cmd.mp4")
    (folder / "broken.mp4").write_bytes(reel.read_bytes()[:5000])
    for name in ("a.csv", "a.jsonl", "a.parquet") * 2:
        assert main(["shots", str(folder.parent), "--out", str(tmp_path / name)]) == 1
        assert "broken.mp4" in capsys.readouterr().err
    rows = find_shots(folder.parent / "=cmd.mp4")
    assert [*map(json.loads, (tmp_path / "a.jsonl").read_text("utf-8").splitlines())] == rows
    assert parquet.read_table(tmp_path / "a.parquet").to_pylist() == rows
    first, *_ = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (list(first), first["file_name"], first["end_frame"]) == (list(rows[0]), "'=cmd.mp4", "59")
    with pytest.raises(InputError, match=r"broken\.mp4"):
        find_shots(folder.parent)


def test_a_subfolder_that_cannot_be_read_fails_by_name(reel, tmp_path, monkeypatch, capsys):
    (locked := tmp_path / "footage" / "day 2").mkdir(parents=True)
    shutil.copy(reel, locked)
    shutil.copy(reel, locked.parent)

    def refusing(list_folder):  # permissions would not stop root
        def listing(folder="."):
            if str(folder) == str(locked):
                raise PermissionError(13, "Permission denied", str(folder))
            return list_folder(folder)

        return listing

    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    assert main(["shots", str(locked.parent), "--out", str(tmp_path / "a.jsonl")]) == 1
    assert f"Cannot read {locked}: Permission denied" in capsys.readouterr().err
    assert len((tmp_path / "a.jsonl").read_text("utf-8").splitlines()) == len(SHOTS)
    for folder in (locked, locked.parent):
        with pytest.raises(InputError, match="day 2: Permission denied"):
            find_shots(folder)


def test_it_replaces_no_other_file(reel, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("file_name,dimension,label\n")
    assert [main(["shots", str(reel), "--out", str(out)]) for out in (labels, tmp_path / "a.xlsx")] == [2, 2]
    assert labels.read_text() == "file_name,dimension,label\n"


def test_videos_of_one_name_are_told_apart_and_none_is_listed_twice(tmp_path):
    videos = [tmp_path / day / "a.mp4" for day in ("monday", "tuesday")]
    for video in videos:
        video.parent.mkdir()
        video.touch()
    assert list(named_videos([tmp_path, videos[0]]).values()) == ["monday/a.mp4", "tuesday/a.mp4"]
    assert list(named_videos(videos).values()) == [video.as_posix() for video in videos]


def test_a_single_frame_is_a_shot_with_no_label(tmp_path):
    write_video(tmp_path / "still.mp4", drifting(0, 1), 24)
    (row,) = find_shots(tmp_path / "still.mp4")
    assert (row["start_frame"], row["end_frame"], row["label"]) == (0, 0, "") and row["warnings"]


def test_a_slide_that_fits_a_very_long_lens_is_a_pan_also_once_saved(tmp_path):
    write_video(tmp_path / "slide.mp4", drifting(0, 30), 24)
    trajectory = recover_trajectory(tmp_path / "slide.mp4")
    trajectory.save(tmp_path / "slide.tum")
    assert trajectory.label == diagnose(read_poses(tmp_path / "slide.tum")).label == "Pan Right Shot"


def test_trajectory_points_to_shots(reel, caplog):
    recover_trajectory(reel)
    assert "cinetechbench shots" in caplog.text


def test_a_video_is_known_by_its_content_and_other_files_are_named(reel, tmp_path, caplog):
    shutil.copy(reel, tmp_path / "take.dat")
    (tmp_path / "take.braw").write_bytes(bytes(range(256)))
    assert list(named_videos([tmp_path]).values()) == ["take.dat"]
    assert "not read as videos: take.braw." in caplog.text
