"""Draw the sample's stills and clips again. Their numbers are in a shuffled order, so that they give no label away."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from cinetechbench_hf.feedback import progress
from cinetechbench_hf.formats.files import replacing
from cinetechbench_hf.formats.poses import write_tum
from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.media.video import write_video
from cinetechbench_hf.sample.clips import render_clip
from cinetechbench_hf.taxonomy import LABELS, STILL_DIMENSIONS

from .stills import Shot, plan_shot, render_still

FPS = 18
film = partial(render_clip, frames=36, size=(480, 270), fps=FPS)
CLIPS: dict[str, dict[str, Any]] = {
    "clip_01.mp4": {"movement": "Zoom In Shot", "seed": 106},
    "clip_02.mp4": {"movement": "Tilt Up Shot", "seed": 112},
    "clip_03.mp4": {"movement": "Rolling Counterclockwise Shot", "seed": 115},
    "clip_04.mp4": {"movement": "Zoom Out Shot", "seed": 107},
    "clip_05.mp4": {"movement": "Dolly In Shot", "seed": 104},
    "clip_06.mp4": {"movement": "Tilt Down Shot, then Zoom In Shot", "seed": 119},
    "clip_07.mp4": {"movement": "Pan Left Shot", "seed": 108},
    "clip_08.mp4": {"movement": "Dolly In Shot, then adds Trucking Left Shot", "seed": 120},
    "clip_09.mp4": {"movement": "Trucking Left Shot", "seed": 110},
    "clip_10.mp4": {"movement": "Tilt Down Shot", "seed": 113},
    "clip_11.mp4": {"movement": "Dolly Out Shot", "seed": 105},
    "clip_12.mp4": {"movement": "Trucking Right Shot", "seed": 111},
    "clip_13.mp4": {"movement": "Rolling Clockwise Shot with Dolly In Shot", "seed": 116},
    "clip_14.mp4": {"movement": "Fixed Shot", "seed": 101, "moving_figure": 0.05},
    "clip_15.mp4": {"movement": "Trucking Right Shot with Tilt Up Shot", "seed": 117},
    "clip_16.mp4": {"movement": "Pan Left Shot, then Crane Shot", "seed": 118, "pitch": -13},
    "clip_17.mp4": {"movement": "Pan Right Shot", "seed": 109},
    "clip_18.mp4": {"movement": "Rolling Clockwise Shot", "seed": 114, "amount": 2.0},
    # Looking down keeps the figure in view, whose parallax tells a crane from a tilt.
    "clip_19.mp4": {"movement": "Crane Shot", "seed": 102, "pitch": -13},
    "clip_20.mp4": {"movement": "Tracking Shot", "seed": 103},
}
IN_DEMO = ("clip_05.mp4", "clip_07.mp4", "clip_12.mp4", "clip_18.mp4")
# Stand-ins for three video generators: how much of each original's movement they make.
RENDERINGS = {"faithful": 0.9, "reversed": -1.0, "frozen": 0.0}


def sample_stills() -> dict[str, Shot]:
    shots = [plan_shot(each, label, take) for each in STILL_DIMENSIONS for label in LABELS[each] for take in (0, 1)]
    order = np.random.default_rng(1).permutation(len(shots))
    return {f"still_{number:02}.jpg": shots[index] for number, index in enumerate(order, 1)}


def write_stills(folder: Path) -> None:
    for name, shot in progress("Stills", None, "still", iterable=sample_stills().items()):
        with replacing(folder / "images" / name) as file:
            Image.fromarray(render_still(shot)).save(file, quality=80, optimize=True, progressive=True)


def write_clips(folder: Path) -> None:
    for name, clip in progress("Clips", None, "clip", iterable=CLIPS.items()):
        frames, path = film(**clip)
        write_video(folder / "clips" / name, frames, FPS, crf=27, preset="slower")
        write_tum((folder / "poses" / name).with_suffix(".tum"), path)
        for kind, share in RENDERINGS.items() if name in IN_DEMO else ():
            frames, _ = film(**clip | {"amount": share * clip.get("amount", 1.0)})
            write_video(folder / "generated" / kind / name, frames, FPS, crf=28, preset="slower")


if __name__ == "__main__":
    parts = {"stills": write_stills, "clips": write_clips}
    parser = argparse.ArgumentParser(prog="python -m tools.sample", description=__doc__)
    parser.add_argument("--out", type=Path, default=SAMPLE, help="the folder to write (default: the package's own)")
    parser.add_argument("--only", choices=parts, help="write one part")
    arguments = parser.parse_args()
    for part in [arguments.only] if arguments.only else parts:
        parts[part](arguments.out)
    print(f"Wrote {arguments.out}")
