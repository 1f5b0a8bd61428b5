"""Time scoring pairs of pose files: python -m tests.benchmarks.pose_speed [--pairs N] [--poses N]"""

import argparse
import logging
import tempfile
import time
from pathlib import Path

from cinetechbench_hf import score_generation
from tests.formats.pose_files import smooth_poses, write_poses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--poses", type=int, default=120)
    arguments = parser.parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        sides = Path(scratch) / "generated", Path(scratch) / "original"
        for pair in range(arguments.pairs):
            for side, folder in enumerate(sides):
                write_poses(folder, str(pair), "tum", smooth_poses(2 * pair + side, arguments.poses))
        seconds = []
        for _ in range(3):
            start = time.process_time()
            score_generation(*sides)
            seconds.append(time.process_time() - start)
    print(f"{1000 * min(seconds) / arguments.pairs:.1f} ms of processor time a pair, at {arguments.poses} poses a file")


if __name__ == "__main__":
    main()
