import re
from collections import Counter

import numpy as np
import pytest

from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.camera.movements import diagnose
from cinetechbench_hf.formats.poses import read_poses
from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.media.video import read_frames
from cinetechbench_hf.records import CONFIGS
from cinetechbench_hf.taxonomy import AXES, LABELS
from tests.camera.test_movements import phases
from tools.sample.__main__ import CLIPS, IN_DEMO, RENDERINGS, film, sample_stills


@pytest.fixture(scope="module")
def sample():
    return open_source("sample")


def test_it_is_small_and_has_every_config_with_media(sample):
    assert sum(file.stat().st_size for file in SAMPLE.rglob("*") if file.is_file()) < 5_000_000
    assert set(sample.configs) == set(CONFIGS)
    assert all(sample.media(item).is_file() for config in CONFIGS for item in sample.items(config))


def test_every_label_is_asked_and_every_answer_names_its_label(sample):
    questions = [*sample.items("image_qa"), *sample.items("video_qa")]
    assert {(item.dimension, item.label) for item in questions} >= {
        (dimension, label) for dimension, labels in LABELS.items() for label in labels
    }
    for item in questions:
        assert item.options[item.answer] == item.label
        assert re.fullmatch(r"(still|clip)_\d\d\.(jpg|mp4)", item.id)
        if item.dimension in ("Angle", "Lighting"):
            assert tuple(item.options.values()) in AXES[item.dimension].values()


def test_clip_questions_have_four_options_and_balanced_answers(sample):
    questions = sample.items("video_qa")
    assert all(len(set(item.options.values())) == 4 for item in questions)
    assert Counter(item.answer for item in questions) == dict.fromkeys("ABCD", len(questions) / 4)


def test_every_described_item_has_a_reference_and_labels(sample):
    assert all(item.description and item.labels for item in sample.items("image_description"))
    assert all(item.description for item in sample.items("video_description"))


def test_the_annotations_give_the_labels_that_each_shot_is_drawn_from(sample):
    stills, movements = sample_stills(), {name: clip["movement"] for name, clip in CLIPS.items()}
    asked = {item.id: (item.dimension, item.label) for item in sample.items("image_qa")}
    assert asked == {name: (shot.dimension, shot.label) for name, shot in stills.items()}
    assert all(item.labels == stills[item.id].labels for item in sample.items("image_description"))
    for config in ("video_qa", "video_description"):
        assert {item.id: item.label for item in sample.items(config)} == movements


def test_the_annotations_are_those_that_stored_results_name(sample):
    assert sample.stamp(CONFIGS) == "sample@32496f79"


def test_each_clips_poses_make_its_movement(sample):
    for item in sample.items("video_qa"):
        found = diagnose(read_poses((SAMPLE / "poses" / item.id).with_suffix(".tum")))
        assert phases(found.label) == phases(item.label.replace("Tracking", "Dolly In"))


def test_a_shipped_clip_and_its_poses_are_what_the_renderer_draws():
    name = next(name for name, clip in CLIPS.items() if "then adds" in clip["movement"])
    frames, path = film(**CLIPS[name])
    stored = read_poses((SAMPLE / "poses" / name).with_suffix(".tum"))
    assert stored.poses == pytest.approx(path.poses, abs=1e-3)
    assert stored.focal == pytest.approx(path.focal)
    for drawn, decoded in zip(frames, read_frames(SAMPLE / "clips" / name), strict=True):
        assert abs(decoded.pixels.astype(int) - drawn).mean() < 5


@pytest.mark.parametrize("name", IN_DEMO)
def test_the_demos_renderings_start_alike_and_move_as_named(name):
    def change(folder):
        frames = [frame.pixels.astype(float) for frame in read_frames(folder / name, max_side=40, gray=True)]
        return frames[0], (frames[1] - frames[0]).ravel(), abs(frames[-1] - frames[0]).mean()

    first, original, _ = change(SAMPLE / "clips")
    for kind in RENDERINGS:
        start, early, whole = change(SAMPLE / "generated" / kind)
        assert abs(start - first).mean() < 2
        if kind == "frozen":
            assert whole < 0.5
        else:
            assert np.corrcoef(original, early)[0, 1] * (1 if kind == "faithful" else -1) > 0.4
