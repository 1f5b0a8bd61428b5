"""How near `cinetechbench run` comes to the ideal rate against an endpoint with a fixed delay.

python -m tests.benchmarks.run_rate
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from tests.benchmarks.measure import Measured
from tests.models.chat_server import Call, ChatServer, completion
from tests.tasks.small_benchmark import read_lines, still_row, write_annotations

QUESTIONS, CONCURRENCY, DELAY = 700, 16, 0.5
LEAST_SHARE, MOST_GROWTH = 0.9, 1.15


def write_questions(folder, count):
    """Each has a 1920x1080 JPEG of about 260 kB, like a film still."""
    rows = [still_row(number) for number in range(count)]
    write_annotations(folder, rows)
    noise = np.random.default_rng(0).integers(0, 256, (68, 120, 3), dtype=np.uint8)
    Image.fromarray(noise).resize((1920, 1080), Image.Resampling.BICUBIC).save(folder / "still.jpeg", quality=70)
    (folder / "images").mkdir()
    for row in rows:
        os.link(folder / "still.jpeg", folder / "images" / row["Image_name"])
    return folder


class Delayed(Call):
    """Does not parse the request: the server shares its cores with the command."""

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.server.times.append(time.monotonic())
        time.sleep(self.server.delay)
        self.send(200, completion("A"))


def measure_lightly(command, env):
    """Poll one process, and seldom. Scanning for children, as `measure` does, would hold up the server's threads."""
    before, start, peak = os.times(), time.perf_counter(), 0
    with psutil.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, env=env) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    seconds, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Measured(seconds, cpu, peak / 2**20, "")


def timed(scratch, arguments, count, delay):
    """Give the command's measurements, and the seconds from its first request to its last reply."""
    # pip compiles what it installs, so the timed process starts from bytecode too.
    unwanted = ("PYTHONDONTWRITEBYTECODE", "OPENAI_API_KEY")
    env = {name: value for name, value in os.environ.items() if name not in unwanted}
    env.setdefault("PYTHONPYCACHEPREFIX", str(scratch / "bytecode"))
    with ChatServer() as server:
        server.RequestHandlerClass, server.delay = Delayed, delay
        command = [sys.executable, "-m", "cinetechbench_hf", *arguments, "--model", "openai:m"]
        command += ["--base-url", server.url, "--concurrency", CONCURRENCY]
        measured = measure_lightly(command, env)
    times = sorted(server.times)
    assert len(times) == count
    assert all(later - earlier >= delay for earlier, later in zip(times, times[CONCURRENCY:], strict=False))
    return measured, times[-1] + delay - times[0]


def run(scratch, count, delay):
    data, out = write_questions(scratch / str(count), count), scratch / f"{count}.jsonl"
    measurements = timed(scratch, ["run", "qa", "--data", data, "--out", out], count, delay)
    assert [row["status"] for row in read_lines(out)] == ["ok"] * count
    return measurements


def main():
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch), 1, 0)
        runs = {count: run(Path(scratch), count, DELAY) for count in (QUESTIONS // 10, QUESTIONS, 2 * QUESTIONS)}
    print("Questions  Ideal s  Asking s  Share  Whole command s  Share  CPU s  Peak MB")
    for count, (measured, asking) in runs.items():
        ideal = count * DELAY / CONCURRENCY
        print(
            f"{count:9}  {ideal:7.1f}  {asking:8.1f}  {ideal / asking:5.0%}  {measured.seconds:15.1f}  "
            f"{ideal / measured.seconds:5.0%}  {measured.cpu_seconds:5.1f}  {measured.peak_mb:7.0f}"
        )
    share = QUESTIONS * DELAY / CONCURRENCY / runs[QUESTIONS][0].seconds
    growth = runs[2 * QUESTIONS][0].peak_mb / runs[QUESTIONS // 10][0].peak_mb
    asking = QUESTIONS * DELAY / CONCURRENCY / runs[QUESTIONS][1]
    checks = {
        f"first request to last reply at {asking:.1%} of the ideal rate (target: {LEAST_SHARE:.0%})": asking
        >= LEAST_SHARE,
        f"whole command at {share:.1%} of the ideal rate (target: {LEAST_SHARE:.0%})": share >= LEAST_SHARE,
        f"{growth:.2f} times the memory for 20 times the questions (target: {MOST_GROWTH})": growth <= MOST_GROWTH,
    }
    for check, holds in checks.items():
        print(f"{'holds' if holds else 'FAILS'}: {check}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
