"""The dataset's rows as batches for a training loop."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError, require_extra, shorten
from ..formats.names import VIDEO_SUFFIXES


def collate(
    rows: Sequence[Mapping[str, Any]], *, frames: int | None = None, size: tuple[int, int] | None = None
) -> dict[str, Any]:
    """Batch any config's rows for torch's `DataLoader`, as a dict of lists: `DataLoader(rows, collate_fn=collate)`.

    `functools.partial(collate, frames=8)` adds the key "frames": for each clip, that many evenly spaced frames as a
    uint8 tensor of T×H×W×3, or None where the row has no clip. With `size=(height, width)` they are scaled, and
    stacked into one tensor of N×T×H×W×3.
    """
    if isinstance(rows, Mapping):
        raise InputError("collate takes a list of rows. Give the DataLoader a batch_size.")
    batch: dict[str, Any] = {key: [row.get(key) for row in rows] for key in {key: 0 for row in rows for key in row}}
    if frames is None and size is None:
        return batch
    if frames is None or "video" not in batch:
        raise InputError("`frames` is for rows with a `video` column, and `size` needs `frames`.")
    if not _is_count(frames) or not (size is None or (_is_pair(size) and all(map(_is_count, size)))):
        raise InputError("Give `frames` as a number such as 8, and `size` as (height, width).")
    require_extra("local", "torch", purpose="Clips as frames")
    import torch

    clips = [_frames(row, frames, size) for row in rows]
    if size is None:
        return batch | {"frames": [None if clip is None else torch.from_numpy(clip) for clip in clips]}
    return batch | {"frames": torch.stack([torch.from_numpy(clip) for clip in clips])}


def _is_count(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and value > 0


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2


def _frames(row: Mapping[str, Any], count: int, size: tuple[int, int] | None) -> Any:
    import numpy as np

    from ..media.video import VideoError, sample_frames

    name, video = shorten(row.get("id", "a row")), row.get("video")
    if video is None and size is None:
        return None
    if not isinstance(video, Mapping) or not video.get("bytes"):
        raise InputError(
            f"'{name}' has no clip as bytes. Load the rows with `clips=`, or filter out those without one."
        )
    suffix = Path(video.get("path") or "").suffix.lower()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "clip" + suffix * (suffix in VIDEO_SUFFIXES))
        file.write_bytes(video["bytes"])
        try:
            sampled = sample_frames(file, count, resize=(lambda *_: (size[1], size[0])) if size else None)
        except VideoError as error:
            raise InputError(str(error).replace(str(file), f"'{name}'")) from error
    return np.stack([frame.pixels for frame in sampled])
