"""VBench-2.0's suite through one command: python -m tests.benchmarks.suite_speed [VIDEOS...]

Whole commands on two workers, with an empty cache. The videos are the clips in ../shared/data/clips, as five seconds of
832×480 at 24 frames a second. Each copy has a title of its own, so that none is found in the cache.
"""

import json
import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import av

from cinetechbench_hf.media.video import read_frames, write_video
from tests.benchmarks.measure import measure
from tests.benchmarks.reels import DATA, fitted

FPS, SECONDS, SAMPLES = 24, 5, 3


def five_seconds(clip, out):
    """A shorter clip is played forwards and then backwards."""
    read = islice(read_frames(clip, max_side=832), FPS * SECONDS)
    frames = [fitted(frame.pixels, (832, 480), bars=False) for frame in read]
    write_video(out, islice(cycle(frames + frames[-2:0:-1]), FPS * SECONDS), FPS, crf=20)
    return out


def titled_copy(video, out):
    with av.open(video) as source, av.open(out, "w") as target:
        target.metadata["title"] = out.name
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in (each for each in source.demux(video=0) if each.size):
            packet.stream = stream
            target.mux(packet)


def main():
    suite = json.loads((DATA / "prompts" / "vbench2_camera_motion.json").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        clips = sorted(DATA.glob("clips/*/*.mp4"))
        videos = [five_seconds(clip, Path(scratch, f"{number}.mp4")) for number, clip in enumerate(clips)]
        for count in map(int, sys.argv[1:] or (30, 324)):
            entries, folder, targets = suite[: count // SAMPLES], Path(scratch, str(count)), Path(scratch, "suite.json")
            targets.write_text(json.dumps(entries))
            folder.mkdir()
            names = [f"{entry['prompt_en']}-{sample}.mp4" for entry in entries for sample in range(SAMPLES)]
            for name, video in zip(names, cycle(videos)):
                titled_copy(video, folder / name)
            command = [sys.executable, "-m", "cinetechbench_hf", "score", "generation", folder, "--targets", targets]
            ran = measure([*command, "--workers", 2, "--json"], os.environ | {"CINETECHBENCH_CACHE": f"{folder}-cache"})
            scored = json.loads(ran.out)["counts"]["scored"]
            print(
                f"{scored} videos, which play for {scored * SECONDS} s: {ran.seconds:.0f} s, "
                f"{ran.cpu_seconds:.0f} s of CPU, {ran.peak_mb:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
