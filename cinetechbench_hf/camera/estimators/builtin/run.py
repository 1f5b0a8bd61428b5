"""From a video to its camera path."""

import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, groupby

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from ....errors import some
from ....geometry.path import LEAST_TRACKED, CameraPath
from ....media.video import Frame, probe, read_frames
from ....notices import Notice
from ....records import StrPath
from . import ESTIMATOR
from .arrays import Array, quantile
from .confidence import with_findings
from .picture import Picture, mark_repeats
from .solution import Course, Solution, solve
from .tracker import track

WORKING_SIDE = 640  # pixels: larger frames are shrunk to this
MOST_DECODERS = 4  # threads
FAINT = 6.0  # the standard deviation of gray levels below which compression freezes a picture
READ_AHEAD = 64  # frames

# The limit on BLAS threads is the whole process's, so two estimates must not set and restore it across each other.
_one_at_a_time = threading.Lock()


def run(video: StrPath | Iterator[Frame], threads: int | None) -> CameraPath:
    """Take a video, or gray frames that fit WORKING_SIDE already. Focal lengths are in the pixels of either."""
    times: list[float] = []
    contrasts: list[float] = []
    repeats: list[bool] = []

    def grays(decoders: int) -> Iterator[Array]:
        read = partial(read_frames, max_side=WORKING_SIDE, gray=True, threads=decoders)
        for frame in video if isinstance(video, Iterator) else read(video):
            times.append(frame.time)
            yield frame.pixels

    def pictures(decoders: int) -> Iterator[Picture]:
        for gray, is_repeat in mark_repeats(grays(decoders)):
            repeats.append(is_repeat)
            if not is_repeat:
                picture = Picture(gray, times[len(repeats) - 1])
                contrasts.append(picture.contrast)
                yield picture

    with _limited(threads) as cores, closing(_read_ahead(pictures(min(cores, MOST_DECODERS)), cores > 1)) as frames:
        first = next(frames)
        side = max(first.size)
        solution = solve(track(chain([first], frames)), side)
    shrink = 1.0
    if side == WORKING_SIDE and not isinstance(video, Iterator):
        size = probe(video)
        shrink = side / max(size.width, size.height)
    path = to_path(solution, np.array(times), np.array(repeats), first.size, shrink)
    if not path.poorly_tracked and quantile(np.array(contrasts), 0.5) < FAINT:
        note = Notice(
            "low_contrast",
            "The picture has very little contrast. Compression freezes such pictures, so movement may be understated.",
        )
        return replace(path, notes=(*path.notes, note))
    return path


@contextmanager
def _limited(threads: int | None) -> Iterator[int]:
    """Hold BLAS and OpenCV to one thread, and give the cores that may be used for decoding.

    Threaded BLAS adds in an order that depends on the number of cores, and work this small gains nothing from either.
    """
    with _one_at_a_time, threadpool_limits(1, "blas"):
        before = cv2.getNumThreads()
        cv2.setNumThreads(1)
        try:
            yield threads or before
        finally:
            cv2.setNumThreads(before)


def _read_ahead(pictures: Iterator[Picture], in_thread: bool) -> Generator[Picture, None, None]:
    if not in_thread:
        yield from pictures
        return
    pool = ThreadPoolExecutor(1)
    try:
        waiting = deque(pool.submit(next, pictures, None) for _ in range(READ_AHEAD))
        while (picture := waiting.popleft().result()) is not None:
            waiting.append(pool.submit(next, pictures, None))
            yield picture
    finally:
        pool.shutdown(cancel_futures=True)


def to_path(solution: Solution, times: Array, repeats: Array, size: tuple[int, int], shrink: float) -> CameraPath:
    """`size` is that of the tracked frames, and `shrink` their size over the video's."""
    solution = _with_repeats(solution, repeats)
    within_shots = np.delete(solution.tracked, [cut - 1 for cut in solution.cuts])
    tracked = float(within_shots.mean()) if len(within_shots) else 0.0
    path = CameraPath(
        solution.course.poses + 0.0,  # no negative zeros
        times,
        solution.first_focal * np.exp(solution.course.zooms) / shrink,
        ESTIMATOR,
        solution.cuts,
        tracked,
        in_scene_depths=True,
        notes=tuple(_notes(solution, tracked)),
        assumed_lens=solution.assumed_lens,
        frame_side=round(max(size) / shrink),
    )
    return with_findings(path, solution, size[0])


def _with_repeats(solution: Solution, repeats: Array) -> Solution:
    """Put the repeated frames back, each with the pose of the frame that it shows."""
    shown = np.cumsum(~repeats) - 1

    def repeated(course: Course) -> Course:
        return Course(course.poses[shown], course.zooms[shown])

    return replace(
        solution,
        course=repeated(solution.course),
        alternatives=[(chance, repeated(course)) for chance, course in solution.alternatives],
        cuts=tuple(np.flatnonzero(~repeats)[list(solution.cuts)].tolist()),
        tracked=solution.tracked[np.minimum(shown[:-1], len(solution.tracked) - 1)],
    )


def _notes(solution: Solution, tracked: float) -> Iterator[str]:
    if solution.cuts:
        where = (
            f"a cut at frame {solution.cuts[0]}" if len(solution.cuts) == 1 else f"cuts at frames {some(solution.cuts)}"
        )
        yield Notice("cuts", f"The clip has {where}. The path carries on from where the camera was.")
    if not len(solution.tracked):
        yield Notice("single_frame", "The clip has a single frame, so it shows no movement.")
    elif tracked < LEAST_TRACKED:
        yield Notice(
            "poorly_tracked",
            f"Only {tracked:.0%} of the frames could be tracked, so the path does not show what the camera did.",
        )
    elif tracked < 1:
        runs = [
            list(run) for good, run in groupby(range(len(solution.tracked)), solution.tracked.__getitem__) if not good
        ]
        spans = [str(run[0] + 1) if len(run) == 1 else f"{run[0] + 1}–{run[-1] + 1}" for run in runs]
        frames = "frame" if (~solution.tracked).sum() == 1 else "frames"
        yield Notice(
            "tracking_lost",
            f"Tracking was lost in {frames} {some(spans)}. Movement there may be missing from the path.",
        )
