"""Two workers beside one single-threaded worker.

python -m tests.benchmarks.workers

Each run is the whole `score generation` command with an empty cache.
"""

import os
import sys
import tempfile
from pathlib import Path

from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.media.video import read_frames, write_video
from tests.benchmarks.measure import measure

TARGET = 1.7


def score(scratch, generated, references, *options):
    command = [sys.executable, "-m", "cinetechbench_hf", "score", "generation", generated, "--references", references]
    env = os.environ | {"CINETECHBENCH_CACHE": tempfile.mkdtemp(dir=scratch)}
    return measure([*command, "--no-clip", "--json", *options], env)


def show(label, run):
    print(f"{label:28}{run.seconds:9.1f}{run.cpu_seconds:13.1f}{run.peak_mb:9.0f}", flush=True)
    return run


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch, clips = Path(name), sorted((SAMPLE / "clips").iterdir())
        for clip in clips:
            write_video(scratch / "backwards" / clip.name, [frame.pixels for frame in read_frames(clip)][::-1], 24)
        print(f"{'':28}{'seconds':>9}{'CPU seconds':>13}{'peak MB':>9}")
        one, two = (
            show(
                f"{2 * len(clips)} videos, --workers {workers}",
                score(scratch, scratch / "backwards", SAMPLE / "clips", "--workers", workers),
            )
            for workers in (1, 2)
        )

    checks = {
        f"Two workers are {one.seconds / two.seconds:.2f} times as fast as one (target {TARGET})": (
            one.seconds / two.seconds >= TARGET
        ),
        "Their results are identical": one.out == two.out,
    }
    for claim, holds in checks.items():
        print(f"{claim}: {'holds' if holds else 'MISSED'}")
    return not all(checks.values())


if __name__ == "__main__":
    sys.exit(main())
