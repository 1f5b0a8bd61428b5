"""Time and peak memory of a whole process, for the benchmarks."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass

import psutil


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    out: str


def measure(command, env=None):
    """Run a command. Peak memory is the largest sum over the process and its children, sampled every 20 ms."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        before, start, peak = os.times(), time.perf_counter(), 0
        process = subprocess.Popen([str(word) for word in command], stdout=out, stderr=err, env=env)
        root = psutil.Process(process.pid)
        while process.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [root, *root.children(recursive=True)]))
                process.wait(0.02)
            except (psutil.Error, subprocess.TimeoutExpired):
                continue
        seconds, after = time.perf_counter() - start, os.times()
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} exited {process.returncode}:\n{err.read()[-2000:]}")
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Measured(seconds, cpu, peak / 2**20, out.read())
