"""Running a step as Ray tasks. Videos travel through Ray and outcomes come back, so the nodes need no shared disk.

A clip is sent whole. For a part of a long video, the node asks the driver for the blocks of the file that it reads.
"""

import logging
import os
import socket
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Generic, NamedTuple
from urllib.parse import urlsplit

from ..errors import CineTechBenchError, InputError, WorkError, require_extra, shorten
from ..feedback import log
from ..media.video.memory import FrameArray
from ..version import __version__
from .lending import Lender, LentFile
from .pools import ONE_THREAD, RETRIES_AFTER_LOSS, Failure, Step, T, Video, WorkerLostError, perform

_CLIENT = "ray://"  # the way in from outside the cluster
_CLIENT_PORT = 10001


def check_address(address: str) -> None:
    """Fail at once where Ray would keep trying for minutes, or would start a cluster of its own."""
    require_extra("ray", "ray", purpose="Using a Ray cluster")
    if address == "auto":
        return
    from_outside = address.startswith(_CLIENT)
    try:
        parts = urlsplit(f"//{address.removeprefix(_CLIENT)}")
        host, port = parts.hostname, parts.port or (_CLIENT_PORT if from_outside else None)
    except ValueError:
        host = port = None
    if not host or not port:
        raise InputError(
            f"'{shorten(address)}' is not the address of a Ray cluster. On one of its nodes, give HOST:PORT or auto; "
            f"from outside it, give {_CLIENT}HOST:{_CLIENT_PORT}."
        )
    if from_outside:
        require_extra("ray", "grpc", purpose=f"A {_CLIENT} address")
    try:
        socket.create_connection((host, port), timeout=5).close()
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address} ({error.strerror or error}).",
            "Start one with `ray start --head`, or leave {ray} out to use this machine.",
        ) from None


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Join a running cluster. A program that has joined one already keeps its connection."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    if ray.is_initialized():
        yield
        return
    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except Exception as error:  # a version mismatch, a missing token and a closed port all differ in type
        hint = "" if address.startswith(_CLIENT) else f" From outside the cluster, give {_CLIENT}HOST:{_CLIENT_PORT}."
        raise InputError(f"Cannot join the Ray cluster at {address}: {shorten(error, 400)}{hint}") from error
    try:
        if ray.available_resources().get("CPU", 0) < 1:
            log.info("Waiting for the Ray cluster to free a worker.")
        yield
    finally:
        ray.shutdown()


class Packed(NamedTuple):
    name: str
    content: bytes | dict[str, bytes] | LentFile | FrameArray  # the second is a folder's frames by name
    part: Video | None  # without its path

    def unpacked(self, place: Path) -> Video:
        file: Video = self.content
        if isinstance(self.content, bytes):
            (file := place.with_suffix(Path(self.name).suffix)).write_bytes(self.content)
        elif isinstance(self.content, dict):
            (file := place).mkdir()
            for frame, image in self.content.items():
                (place / frame).write_bytes(image)
        return file if self.part is None else replace(self.part, video=file)


class RayTasks(Generic[T]):
    """One task at a time for each core, or for each share of a GPU. Ray runs a task again if its worker dies."""

    def __init__(self, step: Step[T], most: int, gpu_share: float) -> None:
        import ray

        resources = ray.cluster_resources()
        slots = int(resources.get("CPU", 0))
        self.gpus = gpu_share if resources.get("GPU", 0) >= 1 else 0
        if self.gpus:
            slots = min(slots, int(resources["GPU"] / self.gpus))
        self.size = max(1, min(slots, most))
        self._step, self._is_closed = step, False
        # Without max_calls=0, Ray ends a GPU worker after each task, and the next has to load the model again.
        self._task = ray.remote(num_cpus=1, num_gpus=self.gpus, max_retries=RETRIES_AFTER_LOSS, max_calls=0)(_on_node)
        self._lender = Lender()

    def run(self, videos: Sequence[Video]) -> list[T | Failure]:
        import ray

        try:
            packed = list(map(self._pack, videos))
        except OSError as error:
            raise WorkerLostError(f"It cannot be sent to a Ray node: {error.strerror}.") from None
        reply = self._task.remote(self._step, packed, __version__)
        while not ray.wait([reply], timeout=1)[0]:
            if self._is_closed:
                ray.cancel(reply, force=True)
                raise CancelledError
        try:
            outcomes: list[T | Failure] | CineTechBenchError = ray.get(reply)
        except ray.exceptions.RayTaskError as error:  # a step's own errors come back as values
            raise WorkError(f"A Ray node cannot run this package ({_cause(error)}). Install the same.") from None
        except ray.exceptions.RayError as error:
            raise WorkerLostError(f"The Ray worker was lost ({_cause(error)}).") from None
        if isinstance(outcomes, CineTechBenchError):
            raise outcomes
        return outcomes

    def close(self) -> None:
        self._is_closed = True
        self._lender.close()

    def _pack(self, video: Video) -> Packed:
        from ..media.video.folder import frame_files  # which loads Pillow

        if isinstance(video, FrameArray):
            return Packed(str(video), video, None)
        file, part = (video, None) if isinstance(video, Path) else (video.video, replace(video, video=None))
        if file.is_dir():
            return Packed(str(video), {frame.name: frame.read_bytes() for frame in frame_files(file)}, part)
        return Packed(str(video), self._lender.lend(file) if part else file.read_bytes(), part)


def _cause(error: Exception) -> str:
    """Ray's report ends with the cause, as a traceback does."""
    return shorten(str(error).strip().rpartition("\n")[2].strip(), 200)


def _on_node(step: Step[T], videos: Sequence[Packed], version: str) -> list[T | Failure] | CineTechBenchError:
    from threadpoolctl import threadpool_limits

    if version != __version__:
        return WorkError(f"A Ray node has cinetechbench_hf {__version__}, but this is {version}. Install the same.")
    os.environ.update(ONE_THREAD)
    threadpool_limits(1)
    with tempfile.TemporaryDirectory(prefix="cinetechbench-") as scratch:
        try:
            copies = [video.unpacked(Path(scratch, str(number))) for number, video in enumerate(videos)]
            outcomes = perform(step, copies)
        except OSError as error:
            return WorkerLostError(f"A Ray node cannot hold a copy of the video: {error.strerror}.")
        except CineTechBenchError as error:
            return error
    return [
        outcome.renamed(copy, video.name) if isinstance(outcome, Failure) else outcome
        for outcome, copy, video in zip(outcomes, copies, videos, strict=True)
    ]
