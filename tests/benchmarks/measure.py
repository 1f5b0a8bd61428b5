"""Time and peak memory of a whole process, for the benchmarks."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil


@dataclass
class Measured:
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_mb: float = 0.0
    out: str = ""


@contextmanager
def watching(pid):
    """Time a block, and find the largest sum of memory over a process and its children."""
    measured, done, root = Measured(), threading.Event(), psutil.Process(pid)

    def sample():
        # Sampling takes time from the cores that are being timed, so it slows down after the first second.
        while not done.wait(0.02 if time.perf_counter() - start < 1 else 0.25):
            with suppress(psutil.Error):
                total = sum(each.memory_info().rss for each in [root, *root.children(recursive=True)])
                measured.peak_mb = max(measured.peak_mb, total / 2**20)

    start, sampler = time.perf_counter(), threading.Thread(target=sample)
    sampler.start()
    try:
        yield measured
    finally:
        measured.seconds = time.perf_counter() - start
        done.set()
        sampler.join()


def measure(command, env=None, *, cwd=None, status=0):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        before = os.times()
        process = subprocess.Popen([str(word) for word in command], stdout=out, stderr=err, env=env, cwd=cwd)
        with watching(process.pid) as measured:
            process.wait()
        after = os.times()
        out.seek(0)
        err.seek(0)
        if process.returncode != status:
            raise RuntimeError(f"{command} exited {process.returncode}:\n{err.read()[-2000:]}")
        measured.out = out.read()
    measured.cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return measured
