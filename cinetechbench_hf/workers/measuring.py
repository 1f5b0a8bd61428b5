"""Paths and embeddings for many videos: from the cache where possible, and cached as each one is finished."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..cache import Store
from ..camera.estimators import Estimator
from ..camera.trajectory import find_path, keep_path
from ..errors import InputError, WorkError, shorten
from ..feedback import progress
from ..geometry.path import CameraPath
from ..media.video import VideoError
from ..models.clip import FRAMES, GPU_BATCH_CLIPS, Embeddings, load_clip, torch_threads_kept
from ..models.clip_choice import ClipChoice
from .cluster import RayTasks, check_address, connected
from .pools import Failure, Pool, Processes, Step, T, Threads, attempt, distribute, usable_cores

Videos = Mapping[str, Path]  # by content digest, so that a copy costs nothing

_EMBEDDING_RULES = 3  # raise this with any change to the frames that CLIP sees
_CLIP_GPU_SHARE = 0.25  # four workers to a GPU, so that some decode while another computes


def check_workers(workers: int | None, ray: str | None) -> None:
    if workers is not None and not (isinstance(workers, int) and workers > 0):
        raise InputError(f"workers must be a whole number of 1 or more, not {shorten(repr(workers))}.")
    if ray is not None:
        if workers is not None:
            raise InputError("Give workers or ray, not both: a Ray cluster's own cores set the number of workers.")
        check_address(ray)


@dataclass(frozen=True)
class Estimate:
    estimator: Estimator
    threads: int = 1

    def run(self, videos: Sequence[Path]) -> list[CameraPath | Failure]:
        return _each(videos, lambda video: self.estimator.path_of(video, self.threads))


@dataclass(frozen=True)
class Embed:
    choice: ClipChoice

    def run(self, videos: Sequence[Path]) -> list[Embeddings | Failure]:
        encoder = load_clip(self.choice)
        decoded = _each(videos, encoder.frames)
        embedded = iter(encoder.embed([frames for frames in decoded if not isinstance(frames, Failure)]))
        return [
            frames if isinstance(frames, Failure) else _checked(next(embedded), video)
            for frames, video in zip(decoded, videos, strict=True)
        ]


def _checked(embeddings: Embeddings, video: Path) -> Embeddings | Failure:
    usable = np.isfinite(embeddings).all() and np.abs(embeddings).max(axis=1).min() > 0
    return embeddings if usable else Failure(f"{video}: the CLIP model gave NaN or zeros for it.")


def _each(videos: Sequence[Path], measure: Callable[[Path], T]) -> list[T | Failure]:
    outcomes: list[T | Failure] = []
    for video in videos:
        try:
            outcomes.append(measure(video))
        except (VideoError, WorkError) as error:
            outcomes.append(Failure.of(error, video))
    return outcomes


class Measurer(ExitStack):
    """Measures videos on this machine's cores, or on a Ray cluster, which it joins only if there is work."""

    def __init__(self, workers: int | None, ray: str | None) -> None:
        super().__init__()
        self._workers, self._ray = workers, ray

    @property
    def _cores(self) -> int:
        return self._workers or usable_cores()

    def paths(self, videos: Videos, estimator: Estimator) -> dict[str, CameraPath | Failure]:
        if estimator.version is None:
            return _in_this_thread(videos, Estimate(estimator))
        known = _found(videos, partial(find_path, estimator=estimator))
        if rest := _without(videos, known):
            if self._ray:
                pool: Pool[CameraPath] = self._cluster(Estimate(estimator), len(rest), int(estimator.fills_a_gpu))
            else:
                size = 1 if estimator.fills_a_gpu else min(self._cores, len(rest))
                pool = Processes(Estimate(estimator, threads=self._cores // size), size)  # a few clips share all cores
            known |= _collect("Camera paths", rest, pool, partial(keep_path, estimator=estimator))
        return known

    def embeddings(self, videos: Videos, choice: ClipChoice) -> dict[str, Embeddings | Failure]:
        store, version = Store("embeddings"), f"{choice.identity} {_EMBEDDING_RULES}"
        known = _found(videos, lambda digest: _from_bytes(store.find(f"{digest} {version}")))
        if rest := _without(videos, known):

            def keep(digest: str, embeddings: Embeddings) -> None:
                store.keep(f"{digest} {version}", embeddings.astype("<f4").tobytes())

            step = Embed(choice)
            if self._ray:
                tasks = self._cluster(step, len(rest), _CLIP_GPU_SHARE)
                return known | _collect("CLIP", rest, tasks, keep, GPU_BATCH_CLIPS if tasks.gpus else 1)
            batch = load_clip(choice).batch_clips
            with torch_threads_kept():
                known |= _collect("CLIP", rest, Threads(step, min(self._cores, len(rest))), keep, batch)
        return known

    def pool_for(self, step: Step[T], most: int) -> Pool[T]:
        """Give a pool with a worker for each core, up to `most`."""
        return self._cluster(step, most, 0) if self._ray else Processes(step, min(self._cores, most))

    def _cluster(self, step: Step[T], most: int, gpu_share: float) -> RayTasks[T]:
        assert self._ray is not None
        self.enter_context(connected(self._ray))
        return RayTasks(step, most, gpu_share)


def _found(videos: Videos, find: Callable[[str], T | None]) -> dict[str, T | Failure]:
    return {digest: value for digest in videos if (value := find(digest)) is not None}


def _without(videos: Videos, known: Mapping[str, object]) -> Videos:
    return {digest: video for digest, video in videos.items() if digest not in known}


def _in_this_thread(videos: Videos, step: Step[T]) -> dict[str, T | Failure]:
    """A user's function may not survive pickling, and may depend on its thread's state, such as torch.no_grad."""
    outcomes = {}
    with progress("Camera paths", len(videos), "clip") as bar:
        for digest, video in videos.items():
            (outcomes[digest],) = attempt(step, [video])
            bar.update()
    return outcomes


def _collect(
    title: str, videos: Videos, pool: Pool[T], keep: Callable[[str, T], None], batch: int = 1
) -> dict[str, T | Failure]:
    # The largest first, so that no worker starts a long clip when the others are nearly done.
    digests = sorted(videos, key=lambda digest: -videos[digest].stat().st_size)
    outcomes: dict[str, T | Failure] = {}
    with (
        progress(title, len(digests), "clip") as bar,
        closing(distribute([videos[digest] for digest in digests], pool, batch)) as finished,
    ):
        for position, outcome in finished:
            outcomes[digests[position]] = outcome
            if not isinstance(outcome, Failure):
                keep(digests[position], outcome)
            bar.update()
    return outcomes


def _from_bytes(content: bytes | None) -> Embeddings | None:
    return None if content is None else np.frombuffer(content, "<f4").reshape(FRAMES, -1)
