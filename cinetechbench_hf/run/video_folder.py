"""A run's folder of videos. A clip is done once its video is there.

Two other files are kept, since either may have been paid for: NAME.mp4.request is an order that is yet to be collected,
and NAME.mp4.unreadable is a generator's output that is not a video.
"""

import os
import pickle
import shutil
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

import msgspec

from ..errors import InputError, shorten, some
from ..formats.files import VIDEO_SUFFIXES, replacing, write_bytes
from ..formats.run_files import RECORD, Record, read_record
from ..media.clips import clip_key
from ..media.video import VideoError, probe, read_frames, write_video
from ..media.video.memory import rgb_frames
from ..media.video.types import ASSUMED_FPS
from ..models.generators import Frames, HopelessError, Order, Video
from .resuming import changed_settings


def videos_in(folder: Path) -> dict[str, Path]:
    """Give the videos by `clip_key`."""
    files = sorted(folder.glob("[!.]*"))
    return {clip_key(file.name): file for file in files if file.suffix.lower() in VIDEO_SUFFIXES}


def effective_settings(settings: Mapping[str, object]) -> dict[str, object]:
    """Leave out what cannot change a video, so that it is not recorded and does not stop a run from carrying on."""
    kept, model = dict(settings), str(settings.get("model"))
    if model == "warp":
        kept.pop("seed", None)
    if model.startswith("diffusers:") and isinstance(options := kept.get("options"), dict):
        kept["options"] = {key: value for key, value in options.items() if key != "cpu_offload"}
    return kept


def check_folder(folder: Path, record: Record) -> None:
    """Refuse a folder whose videos were made in another way, or from other clips."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file.", "Give {out} a folder for the videos.")
    videos, before = videos_in(folder), read_record(folder)
    if before is None and (foreign := [file.name for file in (*videos.values(), folder / RECORD) if file.exists()]):
        raise InputError(
            f"{folder} holds files that `cinetechbench run` has no record of: {some(foreign, 3)}.",
            "Give another {out}. To score them, use `cinetechbench score generation`.",
        )
    ordered = [clip_key(file.stem) for file in sorted(folder.glob("*.request"))]
    if before and (videos or ordered) and (change := _change(before, record, [*videos, *ordered])):
        raise InputError(
            f"{folder} holds {'videos' if videos else 'requests'} from another run, which must not mix with this "
            f"one's: {change}.",
            "Go back to that run's settings, give another {out}, or delete the folder to start again.",
        )


def _change(before: Record, now: Record, made: Sequence[str]) -> str | None:
    if change := changed_settings(effective_settings(before.settings), now.settings):
        return change
    for key in made:
        if key not in before.sha256 or key not in now.sha256:
            return f"'{shorten(key)}' is not a clip of both runs, with its original"
        if parts := [part for part, digest in now.sha256[key].items() if before.sha256[key].get(part) != digest]:
            return f"the {parts[0]} of '{shorten(key)}' has changed"
    return None


def order_file(target: Path) -> Path:
    return target.with_name(f"{target.name}.request")


def save_order(order: Order, target: Path) -> None:
    try:
        write_bytes(order_file(target), msgspec.json.encode(order))
    except InputError as error:
        raise HopelessError(f"{error} The request is {order.path} at {order.provider}") from error


def read_order(target: Path) -> Order:
    return msgspec.json.decode(order_file(target).read_bytes(), type=Order)


def unreadable_file(target: Path, number: int = 1) -> Path:
    return target.with_name(f"{target.name}.unreadable{number if number > 1 else ''}")


def save_video(video: Video, target: Path) -> None:
    """Output that is not a video is kept as it is, and stops the run, since the next clip would fail too."""
    suffix = Path(video).suffix.lower() if isinstance(video, str) else ""
    saved = target.with_suffix(suffix) if suffix in VIDEO_SUFFIXES else target
    try:
        _write(video, saved)
        if probe(saved).frame_count == 1:
            raise VideoError("the generator gave only one frame")
    except Exception as error:  # a function can return anything
        kept = next(file for number in count(1) if not (file := unreadable_file(target, number)).exists())
        try:
            outcome = f"What came back is kept in {kept}, as {_keep(video, saved, kept)}"
        except (InputError, OSError) as disk_error:
            outcome = str(disk_error)
        raise HopelessError(f"{str(error).rstrip('.')}. {outcome}") from error


def _write(video: Video, target: Path) -> None:
    if isinstance(video, Frames):
        write_video(target, rgb_frames(video.frames, "the generator's result"), video.fps)
    elif isinstance(video, bytes):
        write_bytes(target, video)
    elif os.path.isdir(video):  # noqa: PTH112 (pathlib raises on a name that is too long)
        write_video(target, (frame.pixels for frame in read_frames(video)), ASSUMED_FPS)
    elif os.path.isfile(video):  # noqa: PTH113
        with replacing(target) as scratch:
            shutil.copyfile(video, scratch)
    else:
        raise VideoError(f"the generator named the file '{shorten(video)}', which does not exist")


def _keep(video: Video, saved: Path, kept: Path) -> str:
    """Write `video` to `kept`, and name the form that it has there."""
    if saved.exists():
        saved.replace(kept)
        return "a file"
    value = video.frames if isinstance(video, Frames) else video
    if isinstance(value, str):
        content, form = os.fsencode(value), "text"
    else:
        try:
            content, form = pickle.dumps(value), "a pickle"
        except Exception:  # such as an open connection
            content, form = ascii(value).encode(), "text"
    write_bytes(kept, content)
    return form
