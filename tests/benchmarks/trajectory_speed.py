"""`cinetechbench trajectory` beside pycolmap: python -m tests.benchmarks.trajectory_speed [--all]

Whole processes, with an empty path cache. Uses three of the film clips in ../shared/data (all ten with --all, which
takes a quarter of an hour), or a rendered clip where that folder is absent. Then checks that time grows linearly.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from cinetechbench_hf.media.video import probe
from tests.benchmarks.measure import measure
from tests.camera.staged import damaged, film, stage

CLIPS = Path(__file__).resolve().parents[3] / "shared" / "data" / "clips"
USUAL = ("original_clips/111*", "kling/*081*", "gen4turbo/*081*")


def run(folder, *command):
    """Python keeps its compiled modules, as it does in any ordinary install."""
    with tempfile.TemporaryDirectory() as cache:
        kept = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        environment = {"PYTHONPYCACHEPREFIX": str(folder / "compiled")} | kept | {"CINETECHBENCH_CACHE": cache}
        return measure([sys.executable, *command], environment)


def ours(folder, video):
    return run(folder, "-m", "cinetechbench_hf", "trajectory", video, "--out", folder / "path.tum")


def beside_colmap(folder, videos):
    print(
        f"{'clip':16}{'plays':>7}{'ours':>8}{'CPU':>8}{'MB':>6}{'pycolmap':>10}{'CPU':>8}{'MB':>6}{'posed':>7}{'ratio':>7}"
    )
    ratios, peaks = [], []
    for video in videos:
        mine = ours(folder, video)
        theirs = run(folder, "-m", "tests.benchmarks.colmap_path", video, folder / "poses.npz")
        with np.load(folder / "poses.npz") as found:
            posed = len(found["frames"])
        ratios.append(theirs.seconds / mine.seconds)
        peaks.append(mine.peak_mb)
        name = f"{video.parent.name[:9]} {video.name.removeprefix('gen_720p_')[:6]}"
        print(
            f"{name:16}{probe(video).duration:6.1f}s{mine.seconds:7.1f}s{mine.cpu_seconds:7.1f}s{mine.peak_mb:6.0f}"
            f"{theirs.seconds:9.1f}s{theirs.cpu_seconds:7.1f}s{theirs.peak_mb:6.0f}{posed:7}{ratios[-1]:6.1f}×",
            flush=True,
        )
    print(f"Least ratio {min(ratios):.1f}× (target 6×), median {np.median(ratios):.1f}×")
    print(f"Peak memory {max(peaks):.0f} MB (target 500)")
    return min(ratios) >= 6 and max(peaks) < 500


def growth(folder, frames):
    """Play one move back and forth, so that a longer clip has as much motion in each second."""
    there_and_back = frames + frames[-2:0:-1]
    short, long = (ours(folder, film(folder / "long.mp4", there_and_back * times)) for times in (2, 8))
    for times, measured in ((2, short), (8, long)):
        print(f"{times * len(there_and_back)} frames: {measured.cpu_seconds:.1f} s of CPU, {measured.peak_mb:.0f} MB")
    ratio = long.cpu_seconds / short.cpu_seconds
    print(f"4 times the length takes {ratio:.1f} times as long (target 4.8 at most)")
    return ratio <= 4.8


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="use all ten film clips")
    patterns = ["*/*.mp4"] if parser.parse_args().all else USUAL
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        frames = list(damaged(stage("Dolly In Shot with Pan Left Shot", 2)[0], 2))
        rendered = film(folder / "rendered.mp4", frames)
        ours(folder, rendered)  # compiles both sides' modules
        run(folder, "-c", "import tests.benchmarks.colmap_path")
        videos = [video for pattern in patterns for video in sorted(CLIPS.glob(pattern))] or [rendered]
        held = beside_colmap(folder, videos) & growth(folder, frames)
    print("Targets hold" if held else "Targets MISSED")
    return not held


if __name__ == "__main__":
    sys.exit(int(main()))
