"""`cinetechbench shots` on one minute of 720p film, and on ten: python -m tests.benchmarks.shots_speed [MINUTES...]

Whole commands on two workers, with an empty cache. The film is the clips in ../shared/data/clips, joined and looped.
"""

import os
import sys
import tempfile
from itertools import islice
from pathlib import Path

import av

from cinetechbench_hf.media.video import read_frames, write_video
from tests.benchmarks.measure import measure
from tests.benchmarks.reels import DATA, fitted

FPS = 24


def one_minute(out):
    clips = sorted(DATA.glob("clips/*/*.mp4")) * 2
    frames = (
        fitted(frame.pixels, (1280, 720), bars=True) for clip in clips for frame in read_frames(clip, max_side=1280)
    )
    write_video(out, islice(frames, 60 * FPS), FPS, crf=20)


def looped(minute, times, out):
    with av.open(minute) as source, av.open(out, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for number in range(times):
            source.seek(0)
            for packet in (each for each in source.demux(video=0) if each.size):
                later = int(60 * number / packet.time_base)
                packet.pts, packet.dts, packet.stream = packet.pts + later, packet.dts + later, stream
                target.mux(packet)


def main():
    speeds, peaks = [], []
    with tempfile.TemporaryDirectory() as scratch:
        minute, film = Path(scratch, "minute.mp4"), Path(scratch, "film.mp4")
        one_minute(minute)
        for minutes in map(int, sys.argv[1:] or (1, 10)):
            looped(minute, minutes, film)
            command = [sys.executable, "-m", "cinetechbench_hf", "shots", film, "--workers", 2, "--out"]
            ran = measure(
                [*command, Path(scratch, "shots.csv")], os.environ | {"CINETECHBENCH_CACHE": f"{scratch}/{minutes}"}
            )
            speeds.append(60 * minutes / ran.seconds)
            peaks.append(ran.peak_mb)
            print(
                f"{minutes} min: {ran.seconds:.1f} s, {speeds[-1]:.1f}× playback, "
                f"{ran.cpu_seconds:.1f} s of CPU, {ran.peak_mb:.0f} MB"
            )
    held = min(speeds) >= 4 and peaks[-1] < 1.2 * peaks[0]
    print("Targets hold" if held else "Targets MISSED", "(4× playback; memory within a fifth of the first)")
    return not held


if __name__ == "__main__":
    sys.exit(int(main()))
