"""Every job through every interface, at its usual size and at ten times that, beside a peer or a floor.

python -m tests.benchmarks.speed [--usual] [--alone] [--inputs DIR] [--checkout DIR] [JOB ...]

It prints one Markdown table. Every run starts in a new process with an empty cache, apart from METEOR's index. A
command is timed whole. Python and the modules are timed from the call, and the app from the upload to the reply. Memory
is the peak sum over all processes. It needs the real inputs in ../shared/data, Java, pycolmap and CLIP's weights.
"""

import argparse
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tests.benchmarks import speed_inputs as inputs
from tests.benchmarks.measure import Measured, measure, watching
from tests.models.chat_server import Call, ChatServer, completion
from tests.scoring.captions.coco import JAVA_READS_UTF8

HERE = Path(__file__).resolve().parent
PYTHON = [sys.executable, "-P"]
COMMAND = [*PYTHON, "-m", "cinetechbench_hf"]
REPLY_SECONDS = 0.5
CONCURRENCY = {1: 16, 10: 64}


@dataclass
class Run:
    """Where one measurement takes place."""

    folder: Path
    times: int
    env: dict

    @property
    def cache(self):
        return Path(self.env["CINETECHBENCH_CACHE"])

    def process(self, *words, status=0):
        return measure(words, self.env, cwd=self.folder, status=status)


# The interfaces. Each gives a function from a Run to its measurements.


def command(line, status=0):
    return lambda run: run.process(*COMMAND, *line.format(out=run.cache / "out").split(), status=status)


def call(*words):
    def timed(run):
        measured = run.process(*PYTHON, HERE / "speed_calls.py", *words)
        return replace(measured, seconds=float(measured.out.split()[-1]))

    return timed


def app(endpoint, *files):
    """The server has no CLIP model, and this is the first upload that it gets."""

    def timed(run):
        from gradio_client import Client, handle_file

        with serving(run) as (url, server):
            client = Client(url, verbose=False)
            with watching(server.pid) as measured:
                client.predict(*(handle_file(run.folder / file) for file in files), api_name=endpoint)
            client.close()
        return measured

    return timed


@contextmanager
def serving(run):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [*COMMAND, "app", "--data", "data" if (run.folder / "data").is_dir() else "sample", "--port", str(port)]
    env = run.env | {"HF_HOME": str(run.cache / "no models"), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(line, env=env, cwd=run.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            next(each for each in server.stdout if f":{port}".encode() in each)
            yield f"http://127.0.0.1:{port}", server
        finally:
            server.terminate()


class Delayed(Call):
    """Does not parse the request, since the server shares its cores with the command."""

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.server.times.append(time.monotonic())
        time.sleep(REPLY_SECONDS)
        self.send(200, completion("A"))


def asking(way, items):
    """Run `way(url, concurrency)` against a loopback endpoint, and check that it asks each item once."""

    def timed(run):
        with ChatServer() as server:
            server.RequestHandlerClass = Delayed
            measured = way(server.url, CONCURRENCY[run.times])(run)
        assert len(server.times) == items * run.times
        return measured

    return timed


def asking_command(line, items):
    return asking(
        lambda url, at_once: command(f"{line} --model openai:m --base-url {url} --concurrency {at_once}"), items
    )


def endpoint_rate(items):
    return "the endpoint's rate", lambda run: Measured(items * run.times * REPLY_SECONDS / CONCURRENCY[run.times])


def first_demo(run):
    shutil.rmtree(run.cache)
    return command("demo --out {out}")(run)


def pycolmap(run):
    return run.process(*PYTHON, HERE / "colmap_path.py", "video.mp4", run.cache / "poses.npz")


@dataclass
class Job:
    size: str
    write_inputs: Callable
    ways: dict
    peer: tuple | None = None  # its name, and how to time it
    usual_only: tuple = ()  # the ways, or "peer", whose limits or cost rule out the large size


PAIRS = "score generation generated --references original --no-clip"
JOBS = {
    "help": Job(
        "",
        inputs.nothing,
        {"command": command("--help")},
        ("an empty Python", lambda run: run.process(*PYTHON, "-c", "")),
        ("command", "peer"),
    ),
    "demo": Job("first run", inputs.nothing, {"command": first_demo}, usual_only=("command",)),
    "score qa": Job(
        "720 replies",
        inputs.answers,
        {
            "command": command("score qa a.jsonl --data data"),
            "Python": call("score_qa"),
            "module": call("cine_accuracy"),
            "app": app("/score_qa", "a.jsonl"),
        },
        ("importing NumPy and parsing the files", call("parse_json")),
    ),
    "score description": Job(
        "100 texts",
        inputs.descriptions,
        {
            "command": command("score description a.jsonl --data data"),
            "Python": call("score_description"),
            "module": call("cap_f1"),
            "app": app("/score_description", "a.jsonl"),
        },
        ("pycocoevalcap", call("pycocoevalcap")),
    ),
    "score poses": Job(
        "128 pairs",
        inputs.poses,
        {"command": command(PAIRS), "Python": call("score_generation"), "module": call("cam_traj_error")},
        ("np.loadtxt", call("load_poses")),
    ),
    "score videos": Job(
        "2 pairs of 5 s",
        inputs.video_pairs,
        {"command": command(PAIRS), "Python": call("score_generation"), "module": call("cam_traj_error")},
        ("one worker", command(f"{PAIRS} --workers 1")),
    ),
    "score one video": Job(
        "1 pair of 5 s",
        inputs.video_pairs,
        {"app": app("/score_generation", "generated/0.mp4", "original/0.mp4")},
        ("the command", command("score generation generated/0.mp4 --references original/0.mp4 --no-clip")),
        ("app", "peer"),
    ),
    "score frames": Job(
        "2 clips of 49 frames",
        inputs.frames,
        {"Python": call("score_frames"), "module": call("cam_traj_error_of_frames")},
        ("the estimator alone", call("estimator_alone")),
    ),
    "reward": Job(
        "2 clips of 49 frames",
        inputs.frames,
        {"Python": call("reward_of_batch")},
        ("single calls", call("reward_of_each")),
    ),
    "CLIP-IS": Job(
        "2 pairs of 5 s", inputs.video_pairs, {"module": call("clip_is")}, ("the bare encoder", call("bare_encoder"))
    ),
    "trajectory": Job(
        "5 s of 720p",
        inputs.shot,
        {"command": command("trajectory video.mp4"), "Python": call("recover_trajectory")},
        ("pycolmap", pycolmap),
        ("peer",),
    ),
    "shots": Job(
        "30 s of 720p",
        inputs.film,
        {
            "command": command("shots video.mp4 --out {out}.csv"),
            "Python": call("find_shots"),
            "app": app("/shots", "video.mp4"),
        },
        ("playback", lambda run: Measured(30.0 * run.times)),
        ("app",),
    ),
    "run": Job(
        "600 items",
        inputs.items_to_ask,
        {"command": asking_command("run qa --data data --out {out}.jsonl", 600)},
        endpoint_rate(600),
    ),
    "eval": Job(
        "700 items",
        inputs.items_to_ask,
        {
            "command": asking_command("eval --data data --out {out}", 700),
            "Python": asking(lambda url, at_once: call("evaluate_model", url, at_once), 700),
        },
        endpoint_rate(700),
    ),
    "build": Job(
        "720 items", inputs.answers, {"command": command("build --data data --out {out}"), "Python": call("build")}
    ),
    "report": Job(
        "2 results of 720",
        inputs.results,
        {"command": command("report a.json b.json --out {out}.html"), "Python": call("write_report")},
    ),
    "compare": Job(
        "2 results of 720", inputs.results, {"command": command("compare a.json b.json"), "Python": call("compare")}
    ),
    "card": Job(
        "1 result of 720",
        inputs.results,
        {"command": command("card a.json --readme {out}/README.md"), "Python": call("update_card")},
    ),
    "board": Job(
        "20 entries",
        inputs.board,
        {"command": command("report board --data sample --out {out}.html"), "Python": call("open_board")},
    ),
    "refuse": Job(
        "1,000,001 rows", inputs.too_many_rows, {"command": command("score qa a.jsonl --data sample", status=2)}
    ),
}


class Bench:
    def __init__(self, scratch, checkout, kept_inputs):
        self.scratch, self.inputs = scratch, kept_inputs or scratch / "inputs"
        # pip compiles what it installs, so the timed processes start from bytecode too.
        unwanted = ("PYTHONDONTWRITEBYTECODE", "OPENAI_API_KEY")
        self.env = {name: value for name, value in os.environ.items() if name not in unwanted}
        self.env |= {"PYTHONPATH": str(checkout), "JAVA_TOOL_OPTIONS": JAVA_READS_UTF8}
        self.index = scratch / "index"
        indexing = "import cinetechbench_hf; cinetechbench_hf.meteor(['a shot'], ['a take'])"
        measure([*PYTHON, "-c", indexing], self.env | {"CINETECHBENCH_CACHE": str(self.index)})
        measure([*PYTHON, "-m", "compileall", "-q", checkout / "cinetechbench_hf"], self.env)

    def once(self, way, folder, times):
        cache = self.scratch / "cache"
        shutil.rmtree(cache, ignore_errors=True)
        shutil.copytree(self.index, cache)
        return way(Run(folder, times, self.env | {"CINETECHBENCH_CACHE": str(cache)}))

    def median(self, way, job, times):
        """A quick measurement is made up to five times, since noise counts for more in it."""
        folder = inputs.prepared(job.write_inputs, self.inputs, times)
        start, runs = time.perf_counter(), []
        while len(runs) < 5 and time.perf_counter() - start < 3:
            runs.append(self.once(way, folder, times))
        return Measured(statistics.median(each.seconds for each in runs), peak_mb=max(each.peak_mb for each in runs))

    def rows(self, name, job, sizes):
        def at_each_size(label, way):
            return [self.median(way, job, times) for times in sizes if times == 1 or label not in job.usual_only]

        peer_name, peer = job.peer or ("", None)
        theirs = at_each_size("peer", peer) if peer else []
        title = f"{name}, {job.size}" if job.size else name
        for label, way in job.ways.items():
            ours = at_each_size(label, way)
            ratios = ", ".join(f"{other.seconds / own.seconds:.2f}" for own, other in zip(ours, theirs, strict=False))
            seconds = ", ".join(f"{each.seconds:.2f}" for each in ours)
            memory = ", ".join(f"{each.peak_mb:.0f}" for each in ours)
            yield f"| {title} | {label} | {seconds} | {memory} | {peer_name} | {ratios} |"
            title, peer_name = "", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", default=list(JOBS), help=", ".join(JOBS))
    parser.add_argument("--usual", action="store_true", help="leave out the large size")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--inputs", type=Path, help="keep the inputs in this folder, for later runs")
    parser.add_argument("--checkout", type=Path, default=HERE.parents[1], help="time the code of another checkout")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.checkout.resolve(), arguments.inputs and arguments.inputs.resolve())
        print("| Job, at its usual size | Through | Seconds | Peak MB | Beside | Times as fast |")
        print("|---|---|---|---|---|---|")
        for name in arguments.jobs:
            job = replace(JOBS[name], peer=None) if arguments.alone else JOBS[name]
            for row in bench.rows(name, job, (1,) if arguments.usual else (1, 10)):
                print(row, flush=True)


if __name__ == "__main__":
    main()
