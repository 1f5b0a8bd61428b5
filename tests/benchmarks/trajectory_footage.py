"""The built-in estimator on real footage: python -m tests.benchmarks.trajectory_footage [PART ...] [--keep FOLDER]

Every answer is known by construction. "warps" films fixed shots again with known moves, "filled" does so where a toy
fills the view, "names" checks the labelled clips, "symmetry" mirrors and reverses them, "copies" re-encodes every clip,
and "commanded" scores generated videos against the paths that they were given. It needs ../shared/data, and takes about
ten minutes on one core.
"""

import argparse
import csv
import sys
import tempfile
from collections import Counter
from functools import cache
from itertools import combinations, product
from pathlib import Path

import numpy as np

from cinetechbench_hf.camera.estimators.builtin import estimate_path
from cinetechbench_hf.camera.movements import compare_movements, diagnose
from cinetechbench_hf.formats.poses import read_poses
from cinetechbench_hf.reporting.compare import DEVIATIONS
from cinetechbench_hf.scoring.trajectories import LEAST_SCALE, error_noise, trajectory_errors
from tests.camera.footage import MIRRORED, OPPOSITES, WARPS, gray_frames, is_right, swapped, warp, write_copy
from tests.camera.staged import film

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
LABELLED = DATA / "labelled_clips"
FIRST_SEED = 9000  # development used seeds under 300
# These clips were kept out of development until it was measured once; three then led to a fix.
HELD_OUT = (
    "animatediff_tilt_up", "camerabench_0tq", "motionclone_camera_pan_up", "look_left_2", "realcam_pan_right",
    "walk_forward", "shotbench_pan_right", "shotbench_tilt_up", "gen4turbo_113", "gen4turbo/gen_720p_081",
)  # fmt: skip
FIXED = sorted((DATA / "fixed_camera").glob("*.mp4"))
FILLED = LABELLED / "camerabench_tktl3qr8yg8_0_3.mp4"  # a fixed shot, half of whose view a moving toy fills
COPIES = ("crf30", "16fps", "vp8")


@cache
def path_of(video):
    return estimate_path(video, threads=1)


def copy_of(video, kind, folder):
    target = folder / f"{video.parent.name} {video.stem} {kind}.{'webm' if kind == 'vp8' else 'mp4'}"
    if not target.exists():
        write_copy(video, kind, target)
    return path_of(target)


def report(title, outcomes, target):
    """`outcomes` are pairs of a video and whether it passed."""
    passed = [bool(outcome) for _, outcome in outcomes]
    unseen = [bool(outcome) for video, outcome in outcomes if any(word in video.as_posix() for word in HELD_OUT)]
    held_out = f"; held out, {sum(unseen)} of {len(unseen)}" * bool(unseen)
    print(f"{title}: {sum(passed)} of {len(passed)}, {np.mean(passed):.0%} (target {target:.0%}){held_out}", flush=True)
    return np.mean(passed) >= target


def miss(name, path):
    print(f"  {name}: {diagnose(path).summary}" + " (with a warning)" * bool(path.notes), flush=True)


def warped(video, first_seed, folder):
    """Give, for each known move, whether it came out right and whether with a warning."""
    stills, outcomes = gray_frames(video), []
    for seed, movement in enumerate(2 * WARPS, first_seed):
        frames, truth = warp(stills, movement, seed)
        target = folder / f"warp {seed}.mp4"
        path = path_of(target if target.exists() else film(target, frames))
        if not (right := is_right(path, truth, movement)):
            miss(f"{video.stem} {seed} {movement}", path)
        outcomes.append((right, bool(path.notes)))
    print(f"{video.stem}: {sum(right for right, _ in outcomes)} of {len(outcomes)} right", flush=True)
    return outcomes


def warps(folder):
    outcomes = [each for n, video in enumerate(FIXED) for each in warped(video, FIRST_SEED + 1000 * n, folder)]
    counts = Counter(outcomes)
    right = counts[True, True] + counts[True, False]
    print(f"Known moves right: {right} of {len(outcomes)}, {right / len(outcomes):.0%} (target 85%)")
    print(f"Wrong with no warning: {counts[False, False]} (target 1 in 30 at most)")
    print(f"Right with a warning: {counts[True, True]} (target 1 in 5 at most)")
    is_candid = 30 * counts[False, False] <= len(outcomes) and 5 * counts[True, True] <= right
    return is_candid and right >= 0.85 * len(outcomes)


def filled(folder):
    """With little or no scenery in view the path follows the toy, and must say that it is unsure."""
    outcomes = warped(FILLED, FIRST_SEED + 1000 * len(FIXED), folder)
    print(f"Wrong with no warning: {outcomes.count((False, False))}")
    return 30 * outcomes.count((False, False)) <= len(outcomes)


def names(_folder):
    outcomes = []
    with (LABELLED / "expected.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            path = path_of(video := LABELLED / row["file_name"])
            found = set(diagnose(path).movements)
            if not (right := all(found & set(group.split("|")) for group in row["movements"].split(" & "))):
                miss(video.stem, path)
            outcomes.append((video, right))
    return report("Labelled clips named right", outcomes, 0.96)


def symmetry(folder):
    held = True
    for kind, pairs in (("mirrored", MIRRORED), ("backwards", OPPOSITES)):
        outcomes = []
        for video in sorted(LABELLED.glob("*.mp4")):
            original, path = diagnose(path_of(video)), copy_of(video, kind, folder)
            if not (kept := set(diagnose(path).movements) == swapped(original.movements, pairs)):
                miss(f"{video.stem} ({original.label}) {kind}", path)
            outcomes.append((video, kept))
        held &= report(f"Exactly the same names, {kind}", outcomes, 0.9)
    return held


def copies(folder):
    rows, covered = [], Counter()
    for video, kind in product([*sorted(DATA.glob("clips/*/*.mp4")), *sorted(LABELLED.glob("*.mp4"))], COPIES):
        original, path = path_of(video), copy_of(video, kind, folder)
        errors, verdict = trajectory_errors(path, original), compare_movements(diagnose(path), diagnose(original))
        rows.append((video, errors["trans_err"] < 0.1, errors["trans_err_abs"] < 0.1, verdict == "matched"))
        if not all(rows[-1]):
            figures = f"{errors['trans_err']:.2f}, {errors['trans_err_abs']:.2f}, {verdict}"
            miss(f"{video.parent.name} {video.stem} {kind} ({figures})", path)
        noise = error_noise(path, original, LEAST_SCALE)
        covered.update(name for name in errors if errors[name] <= DEVIATIONS * noise[name] + 1e-3)
    print(f"Errors within twice their uncertainty, of {len(rows)}: {dict(covered)}")
    targets = (("TransErr within 0.1", 0.93), ("Its _abs form", 0.9), ("Matched", 0.97))
    held = [report(title, [(row[0], row[n]) for row in rows], target) for n, (title, target) in enumerate(targets, 1)]
    return orders(folder) and all(held)


def orders(folder):
    """Re-encode a clip's original and generated versions, and see whether any decided order of two turns round."""
    outcomes = Counter()
    for clip, models in product(("081", "111"), combinations(("kling", "gen4turbo", "hunyuan"), 2)):
        videos = [next(DATA.glob(f"clips/{name}/*{clip}_*")) for name in ("original_clips", *models)]
        before = _order(*map(path_of, videos))
        for kind in COPIES:
            after = _order(*(copy_of(video, kind, folder) for video in videos))
            outcomes.update(("undecided", "kept", "turned")[before[name] * after[name]] for name in before)
    print(f"Orders of two generators by one error, after re-encoding: {dict(outcomes)} (target: none turned)")
    return not outcomes["turned"]


def _order(original, *generated):
    """Give each error's sign, or 0 where `compare` would call it undecided."""
    first, second = (trajectory_errors(path, original) for path in generated)
    noises = [error_noise(path, original, LEAST_SCALE) for path in generated]
    gaps = {name: first[name] - second[name] for name in first}
    margins = {name: DEVIATIONS * np.hypot(*(noise[name] for noise in noises)) for name in first}
    return {name: int(np.sign(gap)) * bool(abs(gap) >= margins[name]) for name, gap in gaps.items()}


def commanded(_folder):
    for video in sorted(DATA.glob("commanded/videos/*.mp4")):
        path, wanted = path_of(video), read_poses(DATA / "commanded" / "poses" / f"{video.stem}.txt")
        errors, verdict = trajectory_errors(path, wanted), compare_movements(diagnose(path), diagnose(wanted))
        print(
            f"{video.stem}: RotErr {np.degrees(errors['rot_err']):.2f}°, TransErr {errors['trans_err']:.3f}, {verdict}"
        )
    return True


PARTS = {part.__name__: part for part in (warps, filled, names, symmetry, copies, commanded)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--keep", type=Path, help="a folder in which the clips are kept for the next run")
    arguments = parser.parse_args()
    if not LABELLED.is_dir():
        parser.error(f"{DATA} is missing")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        outcomes = [PARTS[part](folder) for part in arguments.parts or PARTS]
    print("Targets hold" if all(outcomes) else "Targets MISSED")
    return not all(outcomes)


if __name__ == "__main__":
    sys.exit(int(main()))
