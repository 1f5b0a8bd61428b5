"""Where a result's videos were when it was scored, so that a report can show their frames.

This is kept in the cache. Results are shared, and must hold neither a user's paths nor a studio's pictures.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...cache import Store
from ...formats.files import file_stamp
from ...media.clips import SIDES, Clip
from ...results import Result

_STORE = Store("videos")


def remember_videos(result: Result, clips: Mapping[str, Sequence[Clip]]) -> None:
    """`clips` gives each item's generated clip, and then its original if it has one."""
    rows = [
        [name, side, str(clip.video.absolute()), file_stamp(clip.video)]
        for name, both in clips.items()
        for side, clip in zip(SIDES, both, strict=False)
        if isinstance(clip.video, Path)
    ]
    if rows:
        _STORE.keep(_key(result), json.dumps(rows).encode())


def videos_of(result: Result) -> dict[str, dict[str, Path]]:
    """Give each clip's videos by side, leaving out those that have since been moved or changed."""
    found: dict[str, dict[str, Path]] = {}
    for name, side, video, stamp in json.loads(_STORE.find(_key(result)) or "[]"):
        if stamp and file_stamp(Path(video)) == stamp:
            found.setdefault(name, {})[side] = Path(video)
    return found


def _key(result: Result) -> str:
    return json.dumps([result.model, result.signature, result.metrics])
