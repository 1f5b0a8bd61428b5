"""The exported files. `tests.benchmarks.harnesses` gives them to the real harnesses."""

import base64
import csv
import json
import runpy
import shlex
import subprocess
import sys
import sysconfig

from cinetechbench_hf import score_description, score_qa
from cinetechbench_hf.benchmark.sources import open_source
from tests.tasks.small_benchmark import SCALES, write_benchmark


def test_the_lmms_eval_task_marks_as_we_do_and_its_log_names_the_items(cli, tmp_path, monkeypatch):
    data, out = tmp_path / "data", tmp_path / "it's here"
    write_benchmark(data)
    command = shlex.split(cli("export", "lmms-eval", "--data", data, "--out", out).out)
    assert command[command.index("--include_path") + 1] == str(out)
    assert "cinetechbench_custom_video_qa" in command[command.index("--tasks") + 1].split(",")
    assert "max_new_tokens: 8192" in (out / "cinetechbench_custom_image_qa.yaml").read_text()
    monkeypatch.setattr(sys, "path", list(sys.path))
    utils = runpy.run_path(str(out / "utils.py"))
    stills, clips = (
        [json.loads(line) for line in (out / f"cinetechbench_custom_{config}.jsonl").read_text().splitlines()]
        for config in ("image_qa", "video_qa")
    )
    assert [len(utils["doc_to_visual"](doc)) for doc in (stills[0], clips[0])] == [1, 8]
    reply = "Not a long shot: it is a close-up."
    log = [
        {"doc_id": n, "filtered_resps": reply} | utils["process_results"](doc, [reply]) for n, doc in enumerate(stills)
    ]
    assert utils["aggregate"]([row["accuracy"] for row in log]) == score_qa(log, data).metrics["accuracy"] == 25


FROM_THE_WHEEL = """
import json, runpy, sys
sys.path.append(sys.argv[1])
for file, config, metric in (("utils", "qa", "accuracy"), ("judge_utils", "description", "f1")):
    utils = runpy.run_path(f"{file}.py")
    docs = [json.loads(line) for line in open(f"cinetechbench_sample_image_{config}.jsonl")]
    texts = [doc["target"] or json.loads(doc["item"])["description"] for doc in docs]
    print(utils["aggregate"]([utils["process_results"](doc, [text])[metric] for doc, text in zip(docs, texts)]))
assert ".whl" in sys.modules["cinetechbench_hf"].__file__
"""


def test_the_exported_tasks_score_from_their_own_wheel(cli, tmp_path):
    """With -I and -S, Python finds the dependencies that it is shown, but not this checkout."""
    for config in ("image_qa", "image_description"):
        cli("export", "lmms-eval", "--data", "sample", "--config", config, "--out", tmp_path / "out")
    command = [sys.executable, "-I", "-S", "-c", FROM_THE_WHEEL, sysconfig.get_path("purelib")]
    accuracy, f1 = map(float, subprocess.check_output(command, cwd=tmp_path / "out", text=True).split())
    references = {item.id: item.description for item in open_source("sample").items("image_description")}
    assert (accuracy, f1) == (100, score_description(references, "sample").metrics["f1"])


def test_the_vlmevalkit_table_holds_each_still_with_its_options_apart(cli, tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    write_benchmark(data)
    outcome = cli("export", "vlmevalkit", "--data", data, "--out", out)
    assert "video_qa" in outcome.err and "--data cinetechbench_custom_image_qa" in outcome.out
    with (out / "cinetechbench_custom_image_qa.tsv").open(newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert [rows[1][name] for name in ("question", *"ABCD", "answer")] == ["Which is it?", *SCALES, "B"]
    assert base64.b64decode(rows[1].pop("image")) == (data / "images" / rows[1]["id"]).read_bytes()
    assert score_qa([row | {"image": None, "prediction": "B"} for row in rows], data).metrics["accuracy"] == 25


def test_it_refuses_missing_media_and_a_folder_of_other_files(cli, tiny, tmp_path):
    assert "have no media" in cli("export", "lmms-eval", "--data", tiny, "--out", tmp_path / "new").err
    assert not (tmp_path / "new").exists()
    assert "not an earlier export" in cli("export", "vlmevalkit", "--data", "sample", "--out", tiny).err
