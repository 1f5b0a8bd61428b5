import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import numpy as np
import pytest

from cinetechbench_hf import InputError, find_shots, score_description, score_generation, score_qa
from cinetechbench_hf.app import examples, scorer, uploads
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.locations import SAMPLE, bundled
from cinetechbench_hf.media.video import read_frames, write_video
from tests.app.running import PATIENCE, free_port, serving
from tests.made_up import REPLIES, write_benchmark, write_replies
from tests.reporting.made_up_results import pan

gradio_client = pytest.importorskip("gradio_client")
AppError, handle_file = gradio_client.exceptions.AppError, gradio_client.handle_file
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("app")]


def test_there_is_one_endpoint_for_each_task(app):
    named = app.client().view_api(return_format="dict")["named_endpoints"]
    assert {name: [each["parameter_name"] for each in about["parameters"]] for name, about in named.items()} == {
        "/score_qa": ["file"],
        "/score_description": ["file"],
        "/score_generation": ["generated", "original"],
        "/shots": ["video"],
    }


def test_eight_clients_at_once_each_get_their_own_result(app, tmp_path):
    questions, stills = (open_source("sample").items(config) for config in ("image_qa", "image_description"))
    np.save(original := tmp_path / "original_c2w.npy", pan(30))
    jobs = []
    for visitor in range(8):  # whose files all have the same names
        folder = tmp_path / str(visitor)
        answers = write_replies(folder / "a.jsonl", {each.id: each.answer for each in questions[: 5 + visitor]})
        texts = {each.id: stills[n - visitor].description for n, each in enumerate(stills)}
        np.save(folder / "g_c2w.npy", pan(3 * visitor))
        jobs.append(
            {
                "qa": [answers],
                "description": [write_replies(folder / "d.jsonl", texts)],
                "generation": [folder / "g_c2w.npy", original],
            }
        )
    together = threading.Barrier(len(jobs))

    def visit(job):
        client, results = app.client(), {}
        for task, files in job.items():
            together.wait(PATIENCE)
            results[task] = client.predict(*map(handle_file, files), api_name=f"/score_{task}")
        return results

    with ThreadPoolExecutor(len(jobs)) as pool:
        received = list(pool.map(visit, jobs))
    for job, results in zip(jobs, received, strict=True):
        assert results["qa"] == json.loads(score_qa(job["qa"], "sample").to_json())
        assert results["description"] == json.loads(score_description(job["description"], "sample").to_json())
        assert results["generation"]["metrics"] == score_generation(*job["generation"], clip=False).metrics
    for task in jobs[0]:
        assert len({str(results[task]["metrics"]) for results in received}) == len(jobs)


def test_shots_are_the_rows_that_the_command_writes(app):
    clip = SAMPLE / "clips" / "clip_07.mp4"
    assert app.client().predict(handle_file(clip), api_name="/shots") == {"shots": find_shots(clip)}


def test_a_long_video_holds_up_no_other_visitors_files(app, tmp_path):
    frames = [frame.pixels for frame in read_frames(SAMPLE / "clips" / "clip_02.mp4")]
    write_video(long := tmp_path / "long.mp4", (frames + frames[::-1]) * 24, 60)
    poses, client = handle_file(SAMPLE / "poses" / "clip_05.tum"), app.client()
    replies = handle_file(write_replies(tmp_path / "a.jsonl", {"still_01.jpg": "A"}))
    slow = app.client().submit(handle_file(long), api_name="/shots")
    while slow.status().code.name != "PROCESSING":
        assert not slow.done()
        time.sleep(0.02)
    assert client.predict(replies, api_name="/score_qa")["counts"]["scored"] == 1
    assert client.predict(poses, poses, api_name="/score_generation")["counts"]["scored"] == 1
    assert not slow.done()
    assert slow.result(PATIENCE)["shots"][-1]["end_frame"] == 48 * len(frames) - 1


def test_a_bad_upload_gets_a_plain_message_and_the_app_goes_on(app, tmp_path):
    client = app.client()
    write_video(long := tmp_path / "long.mp4", [np.zeros((16, 16), np.uint8)] * 40, 1)
    cases = [
        ("qa", "empty.jsonl", b"", "empty.jsonl is empty"),
        ("qa", "torn.jsonl", b'{"id": "a", "predi', "torn.jsonl, line 1"),
        ("qa", "other.jsonl", b'{"id": "<b>x</b>", "prediction": "A"}', "No id matches.*&lt;b&gt;x"),
        ("description", "big.jsonl", b" " * (uploads.MAX_DESCRIPTIONS_MB * 2**20 + 1), "limit of 5 MB"),
        ("generation", "noise.mp4", b"not a video" * 50, "generated.noise.mp4 is not a video"),
        ("generation", "long.mp4", long.read_bytes(), "at most 1,800 frames and 30 seconds"),
        ("shots", "long.mp4", long.read_bytes(), "at most 1,800 frames and 30 seconds"),
        ("shots", "noise.mp4", b"not a video" * 50, "noise.mp4 is not a video"),
        ("shots", "p.tum", (SAMPLE / "poses" / "clip_05.tum").read_bytes(), "p.tum is not a video"),
        ("shots", "empty.mp4", b"", "empty.mp4 is empty"),
    ]
    for task, name, content, message in cases:
        (tmp_path / name).write_bytes(content)
        files = [handle_file(tmp_path / name)] * (2 if task == "generation" else 1)
        with pytest.raises(AppError, match=message) as raised:
            client.predict(*files, api_name="/shots" if task == "shots" else f"/score_{task}")
        assert "cinetechbench-" not in str(raised.value)  # as the server's folders are named
    with pytest.raises(AppError, match="Upload a file first"):
        client.predict(None, api_name="/score_qa")
    good = write_replies(tmp_path / "good.jsonl", {"still_01.jpg": "half a pair: \ud800", "stranger": "A"})
    result = client.predict(handle_file(good), api_name="/score_qa")
    assert result["counts"]["unparsed"] == 1
    assert "(good.jsonl, line 2" in " ".join(result["warnings"])


def test_an_upload_past_the_limit_is_refused_on_arrival(app):
    too_big = {"files": ("big.mp4", bytes(uploads.MAX_VIDEO_MB * 2**20 + 1))}
    assert httpx.post(f"{app.url}/gradio_api/upload", files=too_big, timeout=120).status_code == 413


def test_paths_and_addresses_are_not_taken_for_files(app, tmp_path):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)

    def call(path):
        data = {"data": [{"path": path, "meta": {"_type": "gradio.FileData"}}]}
        event = httpx.post(f"{app.url}/gradio_api/call/score_qa", json=data, timeout=PATIENCE).json()["event_id"]
        return httpx.get(f"{app.url}/gradio_api/call/score_qa/{event}", timeout=PATIENCE).text

    private = write_replies(tmp_path / "private.jsonl", {"still_01.jpg": "A"})
    (uploaded,) = httpx.post(
        f"{app.url}/gradio_api/upload", files={"files": ("a.jsonl", private.read_bytes())}, timeout=PATIENCE
    ).json()
    assert "accuracy" in call(uploaded)
    assert httpx.get(f"{app.url}/gradio_api/file={uploaded}", timeout=PATIENCE).status_code == 404
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert "uploaded files only" in call(f"http://127.0.0.1:{server.server_port}/a.jsonl")
        address = handle_file(f"http://127.0.0.1:{server.server_port}/b.jsonl")
        for name in ("/score_qa", "/shots"):
            with pytest.raises(AppError, match="uploaded files only"):
                app.client().predict(address, api_name=name)
        server.shutdown()
    assert asked == []
    for path in (str(private), private.name, f"{uploaded}/{os.path.relpath(private, uploaded)}", f"{uploaded}\0"):
        assert "uploaded files only" in call(path)


def test_the_command_never_falls_back_to_the_sample(cli, monkeypatch, empty_cache, tmp_path):
    def unreachable(*_):
        raise InputError("Cannot reach the benchmark.")

    monkeypatch.setenv("CINETECHBENCH_UPSTREAM_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setattr("cinetechbench_hf.benchmark.fetching.from_hub", unreachable)
    outcome = cli("app")
    assert (outcome.status, outcome.out) == (2, "")
    assert "Cannot reach the benchmark" in outcome.err


def test_the_space_starts_without_its_data_and_says_so(tmp_path):
    nowhere = {"CINETECHBENCH_UPSTREAM_URL": f"http://127.0.0.1:{free_port()}", "CINETECHBENCH_CACHE": str(tmp_path)}
    with serving(tmp_path, bundled("space_app") / "app.py", CINETECHBENCH_DATA="", **nowhere) as space:
        assert "could not fetch the questions" in httpx.get(f"{space.url}/config", timeout=PATIENCE).text
        client, poses = space.client(), handle_file(SAMPLE / "poses" / "clip_05.tum")
        with pytest.raises(AppError, match="Cannot reach the benchmark"):
            client.predict(
                handle_file(write_replies(tmp_path / "a.jsonl", {"still_01.jpg": "A"})), api_name="/score_qa"
            )
        assert client.predict(poses, poses, api_name="/score_generation")["metrics"]["cam_mc"] == pytest.approx(0)


def test_with_other_data_uploads_use_it_and_examples_stay_marked_as_the_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(scorer, "_default_clip_is_here", lambda: False)
    monkeypatch.setattr(scorer, "load_clip", lambda choice: pytest.fail("no model may load"))
    own = scorer.Scorer(write_benchmark(tmp_path / "mine"))
    assert own.text("qa", str(write_replies(tmp_path / "a.jsonl", REPLIES))).result.metrics == {"accuracy": 50}
    assert examples.text(own, "qa").result.data_kind == "sample"
    assert "without a CLIP model" in examples.camera(own, "frozen").result.omitted["clip_is"]
    assert examples.camera(own, "frozen").result.data_kind == "sample"
    with pytest.raises(InputError, match="in 'mine'"):
        own.text("qa", str(write_replies(tmp_path / "b.jsonl", {"stranger": "A"})))
