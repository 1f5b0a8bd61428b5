"""What a visitor may upload, and keeping the server's paths out of what they are told."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from ..errors import CineTechBenchError, InputError, shorten
from ..formats.poses import read_poses
from ..locations import SAMPLE
from ..media.clips import to_clip
from ..media.video import probe
from ..notices import code_of, with_code
from ..results import Result
from .remedies import in_a_browser

MAX_VIDEO_MB = 100
MAX_FILE_MB = 25  # replies, poses and results
MAX_DESCRIPTIONS_MB = 5  # aligning words is the slowest work a byte can cause
MAX_SECONDS = 30
MAX_FRAMES = 1_800
MAX_PIXELS = 4096 * 2304
MAX_TYPED_CHARS = 20_000
MAX_RESULTS = 20
KEPT_MINUTES = 10  # for uploads
KEPT_HOURS = 24  # for results
WORKERS = 2  # processes for one request's videos
NO_UPLOAD = ".not-an-upload"  # the name that the server puts in the place of a path or an address

_VIDEO_TURNS = threading.Semaphore(2)  # so that one long video holds up no other, and many do not swamp the machine
_SMALLER = "Upload a shorter or smaller one."


class Inbox:
    """One request's own copies of its uploads. Gradio keeps equal files of different visitors in one place."""

    def __init__(self, folder: Path, hidden: Mapping[str, str]) -> None:
        self.folder = folder
        self._hidden = {f"{folder}{os.sep}": "", f"{SAMPLE}{os.sep}": "sample/", **hidden}

    def take(self, upload: str | None, most_mb: int, role: str = "") -> Path:
        if not upload:
            raise InputError(f"Upload {f'the {role} clip' if role else 'a file'} first.")
        name = Path(upload).name
        if name == NO_UPLOAD:
            raise InputError("This app takes uploaded files only, not paths or addresses.")
        try:
            size = Path(upload).stat().st_size
            if not size:
                raise InputError(f"{shorten(name)} is empty.")
            _check_size(name, size, most_mb)
            (self.folder / role).mkdir(exist_ok=True)
            return shutil.copyfile(upload, self.folder / role / name)
        except OSError:
            raise InputError(
                f"{shorten(name)} is no longer here: uploads are deleted after {KEPT_MINUTES} minutes. Upload it again."
            ) from None

    def take_pair(self, generated: str | None, original: str | None) -> dict[str, Path]:
        given = {"generated": generated, "original": original}
        return {role: self.take(upload, MAX_VIDEO_MB, role) for role, upload in given.items()}

    def take_video(self, upload: str | None) -> Path:
        file = self.take(upload, MAX_VIDEO_MB)
        if not to_clip(file, "The file", self.folder).video:
            raise InputError(f"{file} is not a video. A file of poses needs an original, or a movement in words.")
        _check_video(file)
        return file

    def retold(self, result: Result) -> Result:
        """Give a result whose messages name no folder of the server."""
        return replace(
            result,
            warnings=[with_code(code_of(warning), self.told(warning)) for warning in result.warnings],
            omitted={metric: self.told(reason) for metric, reason in result.omitted.items()},
            items=[item | {"error": self.told(item["error"])} if "error" in item else item for item in result.items],
        )

    def told(self, message: str) -> str:
        for secret, shown in self._hidden.items():
            message = message.replace(secret, shown)
        return message


@contextmanager
def inbox(hidden: Mapping[str, str] | None = None) -> Iterator[Inbox]:
    """`hidden` maps further paths to what messages should say in their place."""
    with tempfile.TemporaryDirectory(prefix="cinetechbench-") as folder:
        box = Inbox(Path(folder), hidden or {})
        try:
            yield box
        except CineTechBenchError as error:
            raise InputError(box.told(in_a_browser(error))) from None


def typed(text: str | None, what: str) -> str:
    if not text or not text.strip():
        raise InputError(f"Type the {what} first.")
    if len(text) > MAX_TYPED_CHARS:
        raise InputError(f"Keep the {what} within this app's limit of {MAX_TYPED_CHARS:,} characters.")
    return text


def check_room(results: int) -> None:
    if results > MAX_RESULTS:
        raise InputError(f"This app compares at most {MAX_RESULTS} results or scorecards. Remove some, or add fewer.")


def video_turn(*videos: Path) -> AbstractContextManager[object]:
    """Wait for a turn at the slow work. Pose files need none."""
    return _VIDEO_TURNS if videos else nullcontext()


def _check_size(name: str, size: int, most_mb: int) -> None:
    if size > most_mb * 2**20:
        raise InputError(f"{shorten(name)} is larger than this app's limit of {most_mb} MB. {_SMALLER}")


def checked_videos(files: Mapping[str, Path], scratch: Path, pose_formats: Mapping[str, str | None]) -> dict[str, Path]:
    """Check videos and pose files against their limits, and give those that are videos."""
    videos = {role: file for role, file in files.items() if to_clip(file, role, scratch).video}
    for role, file in files.items():
        if role in videos:
            _check_video(file)
        else:
            _check_size(file.name, file.stat().st_size, MAX_FILE_MB)
            read_poses(file, pose_format=pose_formats[role])  # scoring would keep only the text of its error
    return videos


def _check_video(path: Path) -> None:
    video = probe(path)
    if video.duration > MAX_SECONDS or (video.frame_count or 0) > MAX_FRAMES:
        raise InputError(
            f"{path} has {video.frame_count:,} frames in {video.duration:.0f} seconds, and this app takes at most "
            f"{MAX_FRAMES:,} frames and {MAX_SECONDS} seconds. {_SMALLER}"
        )
    if video.width * video.height > MAX_PIXELS:
        raise InputError(f"{path} is {video.width}×{video.height}, and this app takes at most 4K. {_SMALLER}")
