"""The names that released docs show, and that stored datasets and exports import, still import."""

import ast
import subprocess
import sys

import pytest

import cinetechbench_hf
from tests.conftest import ROOT

RELEASED = {
    "": "CineTechBenchError InputError Result bleu4 build camera_reward caption_scores collate compare evaluate_model "
    "find_shots judge_agreement load meteor metric_path prepare_media propose_card publish published_results "
    "read_choice read_reply recover_trajectory resolve_judge rouge_l run_model score_description score_generation "
    "score_qa update_card write_report __version__",
    ".benchmark": "BENCHMARKS dataset_rows stored_name",
    ".benchmark.dataset_rows": "content_hash features row",
    ".benchmark.odd_rows": "Listing",
    ".benchmark.sources": "Data open_source",
    ".benchmark.spec": "Benchmark",
    ".camera.estimators": "ESTIMATORS",
    ".camera.estimators.estimator": "Estimator",
    ".camera.movements": "compare_movements diagnose",
    ".errors": "InputError",
    ".formats.poses": "read_poses",
    ".geometry.path": "CameraPath",
    ".geometry.rotations": "to_matrices",
    ".geometry.transforms": "join",
    ".integrations.lmms_answers": "aggregate doc_to_visual process_results",
    ".integrations.lmms_descriptions": "aggregate doc_to_visual process_results",
    ".judges.lexicon": "find_labels",
    ".locations": "SAMPLE",
    ".media.video": "read_frames",
    ".metric_specs": "METRICS",
    ".metric_specs.spec": "PERCENT MetricSpec",
    ".models.messages": "ChatModel Reply Request reply_of",
    ".models.providers": "PROVIDERS Provider",
    ".models.tuning": "Tuning",
    ".records": "CONFIGS CONFIG_SPECS Item StrPath",
    ".reporting.path_plot": "save_path_plot",
    ".sample.clips": "render_clip",
    ".taxonomy": "LABELS",
}
HUB_FILES = [*ROOT.glob("metrics/*/*.py"), *ROOT.glob("space_app/*.py"), *ROOT.glob("dataset_card/*.py")]


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_import(module):
    exec(f"from cinetechbench_hf{module} import {', '.join(RELEASED[module].split())}", {})


def test_importing_the_package_loads_none_of_its_modules():
    program = "import sys, cinetechbench_hf; print([name for name in sys.modules if name.startswith('cinetech')])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "['cinetechbench_hf']"


@pytest.mark.slow
def test_every_public_name_loads():
    assert all(getattr(cinetechbench_hf, name) for name in cinetechbench_hf.__all__)


@pytest.mark.parametrize("file", HUB_FILES, ids=lambda file: file.relative_to(ROOT).as_posix())
def test_a_hub_file_uses_only_public_names(file):
    """It is published once, and must work with later releases."""
    used = set()
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cinetechbench_hf"):
            used |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "cinetechbench_hf":
            used.add(ast.unparse(node))
    assert used and used <= {f"cinetechbench_hf.{name}" for name in cinetechbench_hf.__all__}
