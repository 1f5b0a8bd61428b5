"""Reels joined from the real clips in ../shared/data, with the true first frame of each shot."""

import random
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from cinetechbench_hf.media.video import probe, read_frames
from tests.camera.effects import flashed, whipped

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
HAS_A_CUT = "hunyuan/gen_720p_081"


def clips(part):
    """Give every other clip. The thresholds were tuned on "tuning" alone."""
    found = [clip for clip in sorted(DATA.rglob("*.mp4")) if "failing" not in clip.parts and HAS_A_CUT not in str(clip)]
    return found[["tuning", "held-out"].index(part) :: 2]


def fitted(pixels, size, *, bars):
    if not bars:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    scale = min(size[0] / pixels.shape[1], size[1] / pixels.shape[0])
    inner = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rows, columns = size[1] - inner.shape[0], size[0] - inner.shape[1]
    return np.pad(inner, ((rows // 2, rows - rows // 2), (columns // 2, columns - columns // 2), (0, 0)))


@dataclass
class Shot:
    clip: Path
    frames: list


def shots_of(part, size=(640, 360), most=72):
    return [
        Shot(clip, [frame.pixels for frame in islice(read_frames(clip, max_side=size[0]), most)])
        for clip in clips(part)
    ]


def reel(shots, kind, seed, size=(640, 360)):
    """Give the frames, each shot's first frame, and how far from it a cut may be found."""
    order = random.Random(seed).sample(shots, len(shots))
    parts = [[fitted(frame, size, bars=kind in ("bars", "24 fps")) for frame in shot.frames] for shot in order]
    if kind == "24 fps":  # as an editor conforms clips, by repeating frames
        rates = [min(probe(shot.clip).fps, 24) for shot in order]
        parts = [
            [part[int(at)] for at in np.arange(0, len(part), rate / 24)][:72]
            for part, rate in zip(parts, rates, strict=True)
        ]
    if kind in EFFECTS:
        parts = [EFFECTS[kind](part, number) for number, part in enumerate(parts)]
    if kind not in ("dissolves", "fades"):
        starts = np.cumsum([0, *map(len, parts)])[:-1].tolist()
        return [frame for part in parts for frame in part], starts, 1
    frames, starts = [], []
    for number, part in enumerate(each for each in parts if len(each) >= 50):
        length = (8, 12, 20)[number % 3] * bool(frames)
        starts.append(len(frames) - length // 2)
        for step in range(length):
            share = (step + 1) / (length + 1)
            old, new = (1 - share, share) if kind == "dissolves" else (max(1 - 2 * share, 0), max(2 * share - 1, 0))
            frames[step - length] = cv2.addWeighted(frames[step - length], old, part[step], new, 0)
        frames += part[length:]
    return frames, starts, 10


EFFECTS = {"flashes": flashed, "whip pans": whipped}
KINDS = ("plain", "bars", "24 fps", "flashes", "whip pans", "dissolves", "fades")
