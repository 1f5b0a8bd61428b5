"""`camera_reward` on ../shared/data/labelled_clips: python -m tests.benchmarks.reward [tuning | held-out]

The reward's constants were tuned on every other clip. Where the source allows either of two moves, the better counts.
Then it times 49 frames at 480p.
"""

import csv
import sys
import time
from itertools import product

import cv2
import numpy as np

from cinetechbench_hf import camera_reward
from cinetechbench_hf.camera.estimators.builtin.run import WORKING_SIDE, run
from cinetechbench_hf.camera.movements import FIXED, diagnose
from cinetechbench_hf.media.video import read_frames
from cinetechbench_hf.tasks.generation.targets import read_target
from tests.benchmarks.reels import DATA


def labelled(part):
    with (DATA / "labelled_clips" / "expected.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row in rows[["tuning", "held-out"].index(part) :: 2]:
        groups = [group.split("|") for group in row["movements"].split(" & ")]
        yield DATA / "labelled_clips" / row["file_name"], [" with ".join(labels) for labels in product(*groups)]


def best(frames, targets):
    """Give the greatest reward, and the target that earns it."""
    return max((camera_reward(frames, target), target) for target in targets)


def measure(part):
    print(f"{part:36}  right reversed frozen  noise    cut  verdict")
    earns = nothing = count = 0
    for video, targets in labelled(part):
        frames = np.array([frame.pixels for frame in read_frames(video, max_side=WORKING_SIDE)])
        right, target = best(frames, targets)
        some = frames[:: len(frames) // 16][:16]
        noise = np.random.default_rng(0).integers(0, 256, some.shape, dtype=np.uint8)
        spoilt = frames[::-1], some[[0] * 16], noise, np.concatenate([some, some[:8, ::-1]])
        wrong = [camera_reward(each, target) for each in spoilt]
        verdict = read_target(target).verdict(diagnose(run(read_frames(frames, max_side=WORKING_SIDE, gray=True), 1)))
        print(f"{video.stem:36}{right:7.2f}  {''.join(f'{each:7.2f}' for each in wrong)}  {verdict}", flush=True)
        is_two_way = target == FIXED or target == "Crane Shot"  # reversed, it is still what was asked for
        earns, nothing, count = earns + (right > 0.7), nothing + (max(wrong[is_two_way:]) < 0.2), count + 1
    print(f"Over 0.7 for the right move: {earns} of {count}. Under 0.2 for all that is wrong: {nothing} of {count}.")
    return earns == nothing == count


def timing():
    for video in sorted(DATA.glob("clips/kling/*.mp4")):
        frames = np.array([cv2.resize(frame.pixels, (832, 480)) for frame in read_frames(video, max_side=832)][:147:3])
        start = time.process_time()
        camera_reward(frames, "Dolly In Shot")
        print(f"{len(frames)} frames at 832×480, from {video.name}: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    held = [measure(part) for part in sys.argv[1:] or ("tuning", "held-out")]
    timing()
    sys.exit(not all(held))
