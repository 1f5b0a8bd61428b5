import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cinetechbench_hf.cli.main import main
from tests.made_up import write_benchmark

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
REAL_DATA = ROOT.parent / "shared" / "data"

# Tests keep their own caches, which outlive a run only because the METEOR index is slow to build.
os.environ.setdefault("CINETECHBENCH_CACHE", str(ROOT / ".pytest_cache" / "cinetechbench"))
os.environ.setdefault("HF_DATASETS_CACHE", str(ROOT / ".pytest_cache" / "datasets"))
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--require-real-data",
        action="store_true",
        help="where ../shared is present, fail any test that needs it and is skipped",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    required = item.config.getoption("--require-real-data") and REAL_DATA.parent.is_dir()
    skipped = report.skipped and not hasattr(report, "wasxfail")  # pytest reports a known miss as skipped too
    if required and skipped and "real_data" in item.fixturenames and "weights" not in item.keywords:
        report.outcome, report.longrepr = "failed", f"Skipped although ../shared is there: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def real_data():
    """The folder of real inputs, which their licences keep out of this repository."""
    if not REAL_DATA.is_dir():
        pytest.skip("needs the real inputs in ../shared/data")
    return REAL_DATA


@pytest.fixture
def tiny(tmp_path):
    """A folder that holds the made-up benchmark."""
    return write_benchmark(tmp_path / "tiny")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CINETECHBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command in this process: cli("score", "qa", path, "--json").json"""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
