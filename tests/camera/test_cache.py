import inspect
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cinetechbench_hf.camera.estimators import Estimator, builtin, open_estimator
from cinetechbench_hf.camera.trajectory import cached_path, find_path, keep_path
from cinetechbench_hf.geometry.path import CameraPath
from cinetechbench_hf.geometry.rotations import to_matrices
from cinetechbench_hf.media.video import read_frames
from cinetechbench_hf.notices import Notice, code_of

PATH = CameraPath(
    np.random.default_rng(0).normal(size=(3, 4, 4)),
    np.arange(3) / 7,
    np.full(3, np.pi),
    "x",
    (2,),
    1 / 3,
    True,
    (Notice("cuts", "é"), "plain"),
    estimated=True,
)


@pytest.fixture
def video(tmp_path, empty_cache):
    (tmp_path / "a.mp4").write_bytes(b"one")
    return tmp_path / "a.mp4"


@pytest.fixture
def solved():
    """The videos that reached the estimator."""
    return []


@pytest.fixture
def estimator(solved):
    return Estimator("x", "1", lambda video, threads: solved.append(video) or PATH)


def test_a_path_comes_back_exactly_under_any_file_name(video, estimator, solved):
    cached_path(video, estimator)
    again = cached_path(shutil.copy(video, video.with_name("b.mov")), estimator)
    assert solved == [video]
    assert [code_of(note) for note in again.notes] == ["cuts", None]
    for name, value in vars(PATH).items():
        assert type(getattr(again, name)) is type(value)
        assert np.array_equal(getattr(again, name), value)


def test_new_content_and_an_edited_estimator_are_solved_again(video, estimator, solved):
    cached_path(video, estimator)
    video.write_bytes(b"two")
    cached_path(video, estimator)
    cached_path(video, replace(estimator, version="2"))
    assert len(solved) == 3


def test_estimators_are_kept_apart(empty_cache, estimator):
    other = replace(estimator, name="y")
    keep_path("digest", CameraPath(PATH.poses), other)
    assert find_path("digest", estimator) is None
    assert find_path("digest", other).focal is None


def test_an_edit_to_any_file_of_the_estimator_or_the_video_reader_is_noticed(monkeypatch):
    monkeypatch.setattr(builtin, "_source_digest", builtin._source_digest.__wrapped__)
    read, unedited = Path.read_bytes, open_estimator().version
    files = list(Path(builtin.__file__).parent.rglob("*.py"))
    assert len(files) > 5
    for edited in [*files, *(Path(inspect.getfile(code)) for code in (read_frames, to_matrices))]:
        monkeypatch.setattr(Path, "read_bytes", lambda file, edited=edited: read(file) + b"#" * (file == edited))
        assert open_estimator().version != unedited, edited


@pytest.mark.parametrize(
    "damage", [lambda text: text[:200], lambda text: text.replace(b"3.14", b"3.15"), lambda _: b"\xff"]
)
def test_a_damaged_entry_is_solved_again(video, estimator, solved, empty_cache, damage):
    cached_path(video, estimator)
    (entry,) = (empty_cache / "paths").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cached_path(video, estimator).focal[0] == np.pi
    assert len(solved) == 2


def test_a_cache_that_cannot_be_written_costs_only_a_warning(video, estimator, solved, empty_cache, caplog):
    empty_cache.write_text("a file in the folder's place")
    assert cached_path(video, estimator).poses is PATH.poses
    assert "not cached" in caplog.text
