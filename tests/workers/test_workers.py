import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from cinetechbench_hf import score_generation
from cinetechbench_hf.errors import WorkError
from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.workers import measuring
from cinetechbench_hf.workers.pools import Failure, Processes, distribute
from tests.conftest import ROOT
from tests.workers.made_up_steps import LoadsInOneProcess, Obey, Unloadable, pids_that_tried

PAIR = SAMPLE / "generated" / "reversed" / "clip_07.mp4", SAMPLE / "clips" / "clip_07.mp4"


def orders(folder, *texts):
    videos = [folder / f"{number}.txt" for number in range(len(texts))]
    for video, text in zip(videos, texts, strict=True):
        video.write_text(text)
    return videos


def test_a_bad_clip_or_a_dead_worker_costs_that_clip_a_retry(tmp_path, capfd):
    videos = orders(tmp_path, "fine", "die once", "fail once", "die", "fail", "fine")
    outcomes = dict(distribute(videos, Processes(Obey(), 2)))
    assert [outcomes[number] for number in (0, 1, 2, 5)] == [(name, "1") for name in "0125"]
    assert "3.txt: The worker died" in outcomes[3].message
    assert outcomes[4] == Failure(f"{videos[4]} is bad.", is_bad_input=True)
    assert [len(pids_that_tried(video)) for video in videos] == [1, 2, 2, 3, 2, 1]
    assert not any(psutil.pid_exists(pid) for video in videos for pid in pids_that_tried(video))
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("order", ["fail", "die"])
def test_a_bad_clip_does_not_take_its_batch_with_it(tmp_path, order):
    outcomes = dict(distribute(orders(tmp_path, "fine", order, "fine"), Processes(Obey(), 1), batch=3))
    assert [isinstance(outcomes[number], Failure) for number in range(3)] == [False, True, False]


def test_an_interrupt_ends_busy_workers(tmp_path):
    videos = orders(tmp_path, "fine", "hang")
    outcomes = distribute(videos, Processes(Obey(), 1))
    assert next(outcomes) == (0, ("0", "1"))
    while not pids_that_tried(videos[1]):
        time.sleep(0.02)
    outcomes.close()
    assert not psutil.pid_exists(pids_that_tried(videos[1])[0])


def test_workers_that_cannot_start(tmp_path):
    videos = orders(tmp_path, *["fine"] * 4)
    with pytest.raises(WorkError, match="No worker could start: The worker died"):
        list(distribute(videos, Processes(Unloadable(), 2)))
    outcomes = dict(distribute(videos, Processes(LoadsInOneProcess(tmp_path / "claim"), 2)))
    assert outcomes == {number: (str(number), "1") for number in range(4)}


def script(tmp_path, *lines):
    """Give the command for a caller's script, with `Obey` and `distribute` at hand."""
    names = (f"from {each.__module__} import {each.__name__}" for each in (Obey, Processes, distribute, Path))
    (tmp_path / "script.py").write_text("\n".join([f"import sys; sys.path[:0] = [{str(ROOT)!r}]", *names, *lines]))
    return [sys.executable, tmp_path / "script.py"]


def test_a_worker_ends_when_its_caller_is_killed(tmp_path):
    (video,) = orders(tmp_path, "hang")
    with subprocess.Popen(
        script(tmp_path, f"list(distribute([Path({str(video)!r})], Processes(Obey(), 1)))")
    ) as caller:
        while not pids_that_tried(video):
            assert caller.poll() is None
            time.sleep(0.02)
        worker = psutil.Process(pids_that_tried(video)[0])
        caller.kill()
    deadline = time.monotonic() + 60
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_a_killed_worker_leaves_no_temporary_files(tmp_path):
    (video,) = orders(tmp_path, "die")
    list(distribute([video], Processes(Obey(), 1)))
    assert not Path(video.with_suffix(".scratch").read_text()).exists()


def test_a_worker_of_the_callers_own_pool_can_score(tmp_path):
    command = script(
        tmp_path,
        "import multiprocessing",
        "def score(video): return dict(distribute([Path(video)], Processes(Obey(), 1)))[0][0]",
        "if __name__ == '__main__':",
        "    with multiprocessing.Pool(1) as pool: sys.exit(pool.map(score, sys.argv[1:]) != ['0'])",
    )
    subprocess.run([*command, *orders(tmp_path, "fine")], env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True)


@pytest.mark.slow
def test_the_result_is_the_same_however_it_is_called(tmp_path, monkeypatch):
    def score(cache, workers):
        monkeypatch.setenv("CINETECHBENCH_CACHE", str(tmp_path / cache))
        return score_generation(*PAIR, clip=False, workers=workers).to_json()

    serial = score("serial", 1)
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(score, ["threads"] * 2, [2, 4])) == [serial] * 2

    # No `__main__` guard, and a file in the working folder that shadows a library.
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "numpy.py").write_text("raise SystemExit(9)")
    (tmp_path / "script.py").write_text(
        "import sys, cinetechbench_hf\n"
        "print(cinetechbench_hf.score_generation(*sys.argv[1:], clip=False, workers=2).to_json())"
    )
    monkeypatch.setenv("CINETECHBENCH_CACHE", str(tmp_path / "script"))
    command = [sys.executable, tmp_path / "script.py", *PAIR]
    assert subprocess.check_output(command, text=True, cwd=tmp_path / "work") == serial + "\n"

    monkeypatch.setattr(measuring, "distribute", None)  # a second run has nothing left to hand out
    assert score("serial", 2) == serial


def test_finished_clips_survive_an_interrupt(empty_cache, monkeypatch):
    handed_out = []

    def interrupted(videos, *rest):
        handed_out.append(len(videos))
        outcomes = distribute(videos, *rest)
        yield next(outcomes)
        outcomes.close()
        if len(videos) > 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(measuring, "distribute", interrupted)
    with pytest.raises(KeyboardInterrupt):
        score_generation(*PAIR, clip=False, workers=1)
    assert score_generation(*PAIR, clip=False, workers=1).counts["scored"] == 1
    assert handed_out == [2, 1]
