"""`cinetechbench trajectory` beside pycolmap on each of ten film clips: python -m tests.benchmarks.trajectory_speed

Whole processes by the clock, with an empty cache. The floor is a process that only imports and decodes.
"""

import statistics
import tempfile
from pathlib import Path

from tests.benchmarks.reels import DATA
from tests.benchmarks.speed import COMMAND, HERE, PYTHON, Bench

DECODE = """
import sys, cv2
from cinetechbench_hf.media.video import read_frames
sum(1 for _ in read_frames(sys.argv[1], max_side=640, gray=True, threads=0))
"""


def seconds_for(bench, video):
    ways = (
        lambda run: run.process(*COMMAND, "trajectory", video),
        lambda run: run.process(*PYTHON, "-c", DECODE, video),
        lambda run: run.process(*PYTHON, HERE / "colmap_path.py", video, run.cache / "poses.npz"),
    )
    return [bench.once(way, bench.scratch, 1).seconds for way in ways]


def main():
    ratios, ceilings = [], []
    print(f"{'Seconds':24}{'ours':>7}{'floor':>7}{'pycolmap':>10}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), HERE.parents[1], None)
        for video in sorted(DATA.glob("clips/*/*.mp4")):
            ours, floor, theirs = seconds_for(bench, video)
            ratios.append(theirs / ours)
            ceilings.append(theirs / floor)
            name = f"{video.parent.name} {video.name.removeprefix('gen_720p_')}"
            print(f"{name[:23]:24}{ours:7.2f}{floor:7.2f}{theirs:10.1f}{ratios[-1]:7.1f}", flush=True)
    for title, values in (("Ours", ratios), ("The floor", ceilings)):
        print(f"{title}: {min(values):.1f} times as fast at least, with a median of {statistics.median(values):.1f}")


if __name__ == "__main__":
    main()
