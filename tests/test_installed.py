"""The package as users get it: installed outside the checkout, with no extras."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request

import pytest

from cinetechbench_hf import Result
from cinetechbench_hf.hub.publishing import WHEEL_NAME
from cinetechbench_hf.locations import METRICS
from tests.conftest import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("installed")]

LOAD_METRICS = """
import importlib.util, json, sys, evaluate, cinetechbench_hf
assert cinetechbench_hf.__file__.startswith(sys.prefix) and not importlib.util.find_spec("torch")
metrics = [evaluate.load(path) for path in sys.argv[1:] or map(cinetechbench_hf.metric_path, %r)]
print(json.dumps([metrics[0].compute(predictions=["A", "C"], references=["A", "B"])["accuracy"], len(metrics)]))
""" % (METRICS,)  # noqa: UP031


def run(*command, cwd):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


class Environment:
    def __init__(self, folder):
        self.folder = folder
        run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
        self.bin = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        self.python = self.bin / "python"

    def pip(self, *arguments, cwd=None):
        # uv fills an environment in seconds, where pip takes minutes.
        run(
            sys.executable,
            "-m",
            "uv",
            "--system-certs",
            "pip",
            *arguments,
            "--python",
            self.python,
            cwd=cwd or self.folder,
        )

    def reinstall(self, *arguments, cwd=None):
        self.pip("uninstall", "cinetechbench_hf")
        self.pip("install", *arguments, cwd=cwd)

    def run(self, program, *arguments):
        return run(self.bin / program, *arguments, cwd=self.folder)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("installed"))


def test_the_demo_and_the_metrics_work_from_a_wheel(plain):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", plain.folder, ROOT, cwd=plain.folder)
    plain.reinstall(WHEEL_NAME)
    printed = plain.run("cinetechbench", "demo", "--out", "demo")
    results = {path.stem: Result.load(path) for path in (plain.folder / "demo" / "results").iterdir()}
    assert {(result.data_kind, result.model[:9]) for result in results.values()} == {("sample", "baseline:")}
    for name, verdict in (("faithful", "matched"), ("reversed", "reversed"), ("frozen", "absent")):
        assert results[f"generation-{name}"].details["movements"]["shares"][verdict] == 1
    suggested = [line.split()[1:] for line in printed.splitlines() if line.startswith("  cinet") and "demo" in line]
    assert len(printed.splitlines()) <= 22 and len(suggested) == 1
    assert "Accuracy" in plain.run("cinetechbench", *suggested[0], "--limit", "2")
    assert json.loads(plain.run("python", "-c", LOAD_METRICS)) == [50.0, 4]


def test_it_installs_from_a_git_url(plain):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    plain.reinstall(f"git+{ROOT.as_uri()}")
    assert "SAMPLE" in plain.run("cinetechbench", "demo", "--out", "from-git")
    assert json.loads(plain.run("python", "-c", LOAD_METRICS)) == [50.0, 4]


def serves_a_page(python, tree):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = {**os.environ, "GRADIO_SERVER_NAME": "127.0.0.1", "GRADIO_SERVER_PORT": str(port), "HF_HUB_OFFLINE": "1"}
    with subprocess.Popen([python, "app.py"], cwd=tree, env=env) as app:
        try:
            for _ in range(600):
                assert app.poll() is None
                try:
                    return json.load(urllib.request.urlopen(f"http://127.0.0.1:{port}/gradio_api/info", timeout=60))
                except OSError:
                    time.sleep(0.3)
        finally:
            app.terminate()
    raise AssertionError("the app never answered")


def test_published_trees_run_by_themselves(plain, cli, tmp_path):
    for what, options in (("metrics", ()), ("space", ("--data", "sample")), ("dataset", ("--data", "sample"))):
        repo = "me" if what == "metrics" else "me/x"
        assert cli("publish", what, "--repo", repo, *options, "--dry-run", tmp_path / what).status == 0
    plain.reinstall("-r", "requirements.txt", cwd=tmp_path / "space")
    assert json.loads(plain.run("python", "-c", LOAD_METRICS, *(tmp_path / "metrics" / name for name in METRICS))) == [
        50,
        4,
    ]
    plain.pip("uninstall", "cinetechbench_hf")  # as on the Hub, where only the wheel beside app.py is left
    load = "import sys, datasets; print(datasets.load_dataset(sys.argv[1], 'image_qa', split='test')[0]['image'].mode)"
    assert plain.run("python", "-c", load, tmp_path / "dataset").strip() == "RGB"
    assert "/score_qa" in serves_a_page(plain.python, tmp_path / "space")["named_endpoints"]
    for name in METRICS:
        assert "/compute" in serves_a_page(plain.python, tmp_path / "metrics" / name)["named_endpoints"]
