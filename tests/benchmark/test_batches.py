from functools import partial

import numpy as np
import pytest

from cinetechbench_hf import InputError, collate, load
from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.media.video import sample_frames
from cinetechbench_hf.records import CONFIGS

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("real_models")]  # one process pays for importing torch


def batches(rows, **options):
    from torch.utils.data import DataLoader

    return list(DataLoader(rows, batch_size=3, num_workers=2, collate_fn=partial(collate, **options)))


@pytest.mark.parametrize("config", CONFIGS)
def test_every_config_goes_through_several_workers(config):
    rows = load(config, "sample").select(range(4))
    first, last = batches(rows)
    assert list(first) == rows.column_names
    assert first["id"] + last["id"] == list(rows["id"])
    assert all(len(column) == 3 for column in first.values())


def test_clips_come_as_frames_on_request():
    rows = load("video_qa", "sample").select(range(2))
    expected = np.stack([frame.pixels for frame in sample_frames(SAMPLE / "clips" / rows[1]["id"], 4)])
    assert np.array_equal(batches(rows, frames=4)[0]["frames"][1], expected)
    assert batches(rows.with_format("torch"), frames=2, size=(30, 50))[0]["frames"].shape == (2, 2, 30, 50, 3)


def test_a_row_without_a_usable_clip_is_named():
    absent, damaged = {"id": "a.mp4", "video": None}, {"id": "b.mp4", "video": {"bytes": b"junk", "path": "b.mp4"}}
    assert collate([absent], frames=2)["frames"] == [None]
    with pytest.raises(InputError, match=r"'a\.mp4' has no clip"):
        collate([absent], frames=2, size=(8, 8))
    with pytest.raises(InputError, match=r"'b\.mp4'"):
        collate([damaged], frames=2)
