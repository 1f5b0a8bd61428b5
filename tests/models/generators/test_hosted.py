"""`inference:` against a loopback server that plays the Hub, its router, and the queues of fal and WaveSpeed."""

import base64
import io
import json
import os
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import InferenceClient, constants
from huggingface_hub.inference._providers import _common
from PIL import Image

from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.models.generators import hosted

VIDEO = (SAMPLE / "clips" / "clip_01.mp4").read_bytes()
FLAGS = ("--data", "sample", "--no-clip", "--json")
BOTH = pytest.mark.parametrize("provider", ["fal-ai", "wavespeed"])


class Handler(BaseHTTPRequestHandler):
    """Every POST is a purchase. Its request is done after `server.wait` polls."""

    def log_message(self, *_):
        pass

    def send(self, body, status=200):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        server = self.server
        server.orders.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        number = len(server.orders)
        server.polls[number] = 0
        if status := server.faults.get(number):
            self.send({"error": "No."}, status)
        elif self.path.startswith("/fal-ai/"):
            address = f"{server.url}/toy/requests/{number}"
            self.send({"request_id": str(number), "status": "IN_QUEUE", "response_url": address})
        else:
            address = f"{server.url}/api/v3/predictions/{number}/result"
            self.send({"data": {"id": str(number), "status": "created", "urls": {"get": address}}})

    def do_GET(self):
        server = self.server
        if self.path.startswith("/api/models/"):
            mapping = {server.provider: {"providerId": "toy/i2v", "status": "live", "task": "image-to-video"}}
            return self.send({"id": "lab/toy", "inferenceProviderMapping": mapping if "lab/toy" in self.path else {}})
        server.gets.append((self.path, self.headers["Authorization"]))
        if fault := server.get_faults.get(len(server.gets)):
            return None if fault == "dropped" else self.send(b"<html>Trouble</html>", fault)
        if self.path == "/video":
            return self.send(server.video)
        number = int(re.search(r"/(\d+)", self.path)[1])
        server.polls[number] += 1
        return self.send(*self.state(server.polls[number] > server.wait, number in server.blocked))

    def state(self, is_done, is_blocked):
        video = f"{self.server.url}/video"
        if "/predictions/" in self.path:
            ended = {"status": "failed", "error": "Flagged frame"} if is_blocked else {"status": "completed"}
            return {"data": ended | {"outputs": [video]} if is_done else {"status": "processing"}}, 200
        if "/status" in self.path:
            return ({"status": "COMPLETED"}, 200) if is_done else ({"status": "IN_PROGRESS"}, 202)
        if not is_done:
            return {"detail": "Request is still in progress"}, 400
        return ({"detail": [{"msg": "Flagged frame"}]}, 422) if is_blocked else ({"video": {"url": video}}, 200)


@pytest.fixture
def provider():
    return "fal-ai"


@pytest.fixture
def server(provider, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.provider, server.video = f"http://127.0.0.1:{server.server_port}", provider, VIDEO
        server.orders, server.gets, server.polls, server.wait = [], [], {}, 2
        server.faults, server.get_faults, server.blocked = {}, {}, ()
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "INFERENCE_PROXY_TEMPLATE", server.url + "/{provider}")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(hosted, "_POLL_INTERVAL", 0.01)
        monkeypatch.setenv("HF_TOKEN", "hf_made_up_token")
        _common._fetch_inference_provider_mapping.cache_clear()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(server, cli, tmp_path):
    def run(*more, model="inference:lab/toy"):
        return cli("run", "generation", "--model", model, *FLAGS, "--out", tmp_path, *more)

    return run


@BOTH
def test_the_video_is_saved_as_it_came_and_paid_for_once(run, server, provider, tmp_path):
    for _ in range(2):
        ran = run("--limit", 1, "--seed", 5, "--option", "resolution=480p")
    [order] = server.orders
    kind, content = order.pop("image_url" if provider == "fal-ai" else "image").split(";base64,")
    assert kind == f"data:{Image.open(io.BytesIO(base64.b64decode(content))).get_format_mimetype()}"
    assert order.pop("prompt").endswith("The camera zooms in.") and order == {"seed": 5, "resolution": "480p"}
    assert (tmp_path / "clip_01.mp4").read_bytes() == VIDEO
    assert ran.status == 0 and ran.json["items"][0]["movement"]["verdict"] == "matched"
    assert "hf_made_up_token" not in ran.out + (tmp_path / "run.json").read_text()
    assert sorted(file.name for file in tmp_path.glob("[!.]*")) == ["clip_01.mp4", "run.json"]


@BOTH
def test_the_queue_is_asked_as_the_hubs_client_asks_it(run, server):
    server.wait = 0
    assert InferenceClient().image_to_video(b"frame", model="lab/toy", prompt="a") == VIDEO
    theirs, server.gets = [(path.replace("/1", "/2"), token) for path, token in server.gets], []
    run("--limit", 1)
    assert server.gets == theirs and server.gets[-1] == ("/video", None)


def test_the_router_is_told_the_provider_and_a_saved_path_cannot_change_the_host():
    ordered_at = "https://router.huggingface.co/fal-ai/toy/i2v?_subdomain=queue"
    assert hosted._address(ordered_at, "fal-ai", "/toy/requests/1") == ordered_at.replace("i2v", "requests/1")
    assert hosted._address("https://queue.test/toy", "fal-ai", "@other.test") == "https://queue.test/@other.test"


@BOTH
@pytest.mark.parametrize("fault", [502, 429, 200, "dropped"])
def test_a_failed_poll_or_download_loses_nothing(run, server, provider, fault, tmp_path):
    # After the first fault come those of fal's result, and of the download.
    failing = (1, 5, 8) if provider == "fal-ai" else (1, 5)
    server.get_faults = dict.fromkeys(failing[:1] if fault == 200 else failing, fault)
    assert run("--limit", 1).status == 0 and len(server.orders) == 1
    assert (tmp_path / "clip_01.mp4").read_bytes() == VIDEO
    assert [path for path, _ in server.gets].count("/video") == (1 if fault == 200 else 2)


@BOTH
def test_a_request_that_timed_out_is_collected_by_the_next_run(run, server, tmp_path):
    server.wait = 10**9
    late = run("--limit", 2, "--timeout", 0.5)
    assert late.status == 1 and "--timeout 0.5" in late.err and "next run collects" in late.err
    assert "hf_made_up_token" not in (tmp_path / "clip_01.mp4.request").read_text()
    assert run("--limit", 3, "--dry-run").json["requests"] == 1
    assert "seed was 0, and is now 1" in run("--seed", 1).err
    server.wait = 0
    assert run("--limit", 2).json["counts"]["scored"] == 2 and len(server.orders) == 2


@BOTH
def test_a_request_outlives_a_kill(run, server, tmp_path):
    server.wait = 10**9
    script = (
        f"from huggingface_hub import constants; constants.INFERENCE_PROXY_TEMPLATE = '{server.url}/{{provider}}'\n"
        "import sys; from cinetechbench_hf.cli.main import main; main(sys.argv[1:])"
    )
    words = ("run", "generation", "--model", "inference:lab/toy", *FLAGS, "--out", tmp_path)
    environment = os.environ | {"HF_ENDPOINT": server.url, "HF_HUB_OFFLINE": "0"}
    with subprocess.Popen([sys.executable, "-c", script, *words], env=environment) as process:
        while not server.gets and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert len(server.orders) == 1
    server.wait = 0
    assert run("--limit", 1).status == 0 and len(server.orders) == 1


@BOTH
def test_the_providers_error_is_shown_and_costs_one_clip(run, server):
    server.blocked = (1,)
    blocked, made = run("--limit", 2).json["items"][:2]
    assert "Flagged frame" in blocked["error"] and made["status"] == "scored"
    assert run("--limit", 2).status == 0 and len(server.orders) == 3


def test_a_request_that_cannot_be_followed_stops_the_run_and_is_kept(run, server):
    server.get_faults = {1: 404}
    stopped = run("--limit", 2)
    assert "Trouble" in stopped.err and "clip_01.mp4.request" in stopped.err and len(server.orders) == 1
    assert run("--limit", 2).status == 0 and len(server.orders) == 2


def test_an_answer_without_an_id_stops_the_run(run, server):
    server.faults = {1: 200}
    assert '{"error": "No."}' in run().err and len(server.orders) == 1


def test_a_fault_costs_one_clip_and_no_credit_stops_the_run(run, server):
    server.faults = {2: 500, 3: 402}
    ran = run("--limit", 6)
    assert (ran.status, len(server.orders)) == (1, 3) and "run_stopped" in ran.json["warning_codes"]
    assert [item["status"] for item in ran.json["items"][:4]] == ["scored", "failed", "failed", "missing"]


def test_a_paid_file_that_cannot_be_read_is_kept(run, server, tmp_path):
    server.video = VIDEO[:500]
    assert run().status == 1
    assert (tmp_path / "clip_01.mp4.unreadable").read_bytes() == VIDEO[:500]
    server.video = VIDEO
    assert run("--limit", 1).status == 0 and len(server.orders) == 1


def test_a_paid_video_outlives_a_failure_to_score_it(run, server, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("cinetechbench_hf.run.videos.score_paired", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run("--limit", 1)
    assert run("--limit", 1).status == 0 and len(server.orders) == 1


def test_nothing_is_ordered_in_vain(run, server, monkeypatch):
    assert "cannot take a last frame" in run("--conditioning", "first-last").err
    assert "HF_TOKEN" in run("--option", "api_key=x").err
    assert run("--clip-model", "x").status == 2
    assert run("--dry-run").json["requests"] == 20
    unserved = run(model="inference:lab/other")
    assert unserved.status == 1 and "lab/other" in unserved.err
    monkeypatch.setattr("huggingface_hub.get_token", lambda: None)
    assert "needs a token" in run().err
    assert not server.orders
