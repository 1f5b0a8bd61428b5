"""CLIP-IS's frames per second beside the bare encoder and a plain open_clip loop.

python -m tests.benchmarks.clip_speed [FOLDER OF VIDEOS]

The model is ViT-B/32 with random weights, which costs what the default model costs. Loading it is not timed.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import open_clip
import torch

from cinetechbench_hf.models.clip import FRAMES, load_clip
from cinetechbench_hf.models.clip_choice import choose_clip
from cinetechbench_hf.tasks.generation.score import check_clip, score_rows
from cinetechbench_hf.workers.pools import usable_cores
from tests.conftest import REAL_DATA
from tests.models.clip_weights import plain_embeddings, save_untrained_vit

TARGET, AIM = 0.75, 0.90


def timed(clips, work):
    start, cpu = time.perf_counter(), time.process_time()
    work()
    return FRAMES * clips / (time.perf_counter() - start), FRAMES * clips / (time.process_time() - cpu)


def main():
    videos = sorted(Path(sys.argv[1] if sys.argv[1:] else REAL_DATA / "clips").rglob("*.mp4"))
    videos = videos[: len(videos) // 2 * 2]
    if not videos:
        sys.exit("Give a folder with at least two MP4 files.")
    cores = usable_cores()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CINETECHBENCH_CACHE"] = scratch
        name = save_untrained_vit(Path(scratch, "vit"))
        model, transform = open_clip.create_model_from_pretrained(name)
        model.eval()
        load_clip(choose_clip(name))
        frames = torch.randn(FRAMES, 3, 224, 224)

        def encode(threads):
            torch.set_num_threads(threads)
            with torch.inference_mode():
                model.encode_image(frames)

        def pipeline():
            rows = [check_clip(video, video.name) for video in videos]
            score_rows(rows[::2], rows[1::2], trajectories=False, clip_model=name)

        encode(cores)
        with ThreadPoolExecutor(cores) as pool:
            rates = {
                "bare encoder, one pass on all cores": timed(4, lambda: [encode(cores) for _ in range(4)]),
                "bare encoder, a pass on each core": timed(2 * cores, lambda: list(pool.map(encode, [1] * 2 * cores))),
            }
        bare = max(rate for rate, _ in rates.values())
        torch.set_num_threads(cores)
        rates["plain loop"] = timed(len(videos), lambda: [plain_embeddings(model, transform, each) for each in videos])
        rates["cinetechbench, nothing cached"] = timed(len(videos), pipeline)

    print(f"{len(videos)} videos, {FRAMES} frames each, {cores} cores")
    print(f"{'':38}{'frames/s':>10}{'of bare':>9}{'frames per CPU second':>24}")
    for label, (rate, per_cpu) in rates.items():
        print(f"{label:38}{rate:10.2f}{rate / bare:9.0%}{per_cpu:24.2f}")
    share = rates["cinetechbench, nothing cached"][0] / bare
    for label, least in (("target", TARGET), ("aim", AIM)):
        print(f"The {label} of {least:.0%} of the faster bare encoder {'holds' if share >= least else 'is MISSED'}.")
    return share < TARGET


if __name__ == "__main__":
    sys.exit(main())
