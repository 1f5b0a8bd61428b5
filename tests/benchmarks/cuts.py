"""Cuts beside PySceneDetect, and each shot's label beside its clip's own:

    python -m tests.benchmarks.cuts SCENEDETECT_PYTHON [--part tuning] [--reels N] [--kinds KIND...] [--labels]

SCENEDETECT_PYTHON is the interpreter of an environment with `scenedetect` and `av`. The reels are H.264 at 640×360.
A clip "alone" is the same frames in a file of their own.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from cinetechbench_hf.camera.cuts import mark_shots
from cinetechbench_hf.camera.estimators.builtin import estimate_path
from cinetechbench_hf.camera.movements import diagnose
from cinetechbench_hf.footage.shot_log import shots_in
from cinetechbench_hf.footage.spans import Span
from cinetechbench_hf.media.video import read_frames, write_video
from tests.benchmarks.reels import KINDS, reel, shots_of

THEIRS = """
import json, sys
from scenedetect import AdaptiveDetector, ContentDetector, detect
found = {kind.__name__: detect(sys.argv[1], kind()) for kind in (ContentDetector, AdaptiveDetector)}
print(json.dumps({name: [start.frame_num for start, _ in scenes[1:]] for name, scenes in found.items()}))
"""


def cuts_found(video, python):
    ours = [frame.index for frame, begins in mark_shots(read_frames(video, gray=True)) if begins]
    theirs = subprocess.run([python, "-c", THEIRS, video], capture_output=True, check=True).stdout
    return {"ours": ours, **json.loads(theirs)}


def same_labels(video, frames, starts, folder):
    shots, same = shots_in(Span(video)), Counter()
    for start, stop in zip(starts, [*starts[1:], len(frames)], strict=True):
        write_video(folder / "alone.mp4", frames[start:stop], 24)
        own = diagnose(estimate_path(folder / "alone.mp4", 1))
        alone = own.label
        found = [
            shot["label"]
            for shot in shots
            if max(abs(shot["start_frame"] - start), abs(shot["end_frame"] + 1 - stop)) <= 1
        ]
        same["named as alone"] += found == [alone]
        same["with its strongest move"] += len(found) == 1 and all(move in found[0] for move in own.movements[:1])
        if found != [alone]:
            print(f"  frames {start} to {stop - 1}: {found} in the reel, {alone!r} alone")
    return same


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("--part", choices=("tuning", "held-out"), default="held-out")
    parser.add_argument("--reels", type=int, default=1, help="of each kind, in other orders")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--labels", action="store_true")
    arguments = parser.parse_args()
    shots = shots_of(arguments.part)
    with tempfile.TemporaryDirectory() as scratch:
        video = Path(scratch, "reel.mp4")
        for kind in arguments.kinds:
            hits, false, cuts, same = Counter(), Counter(), 0, Counter()
            for number in range(arguments.reels):
                frames, starts, slack = reel(shots, kind, f"{kind} {number}")
                write_video(video, frames, 24)
                cuts += len(starts) - 1
                for name, found in cuts_found(video, arguments.python).items():
                    right = sum(any(abs(cut - start) <= slack for cut in found) for start in starts[1:])
                    hits[name] += right
                    false[name] += len(found) - right
                if arguments.labels:
                    same += same_labels(video, frames, starts, Path(scratch))
            scores = "; ".join(f"{name} {hits[name]} found, {false[name]} false" for name in hits)
            labels = "".join(f"; {count} of {cuts + arguments.reels} {how}" for how, count in same.items())
            print(f"{kind}, {cuts} cuts: {scores}{labels}", flush=True)


if __name__ == "__main__":
    main()
