"""A run of 40 items against a loopback endpoint that answers in each provider's own way."""

import base64
import io
import json
import math
import random
import threading
import time
from collections import Counter

import pytest
from PIL import Image

from cinetechbench_hf import network
from cinetechbench_hf.benchmark.camerabench import QUESTIONS
from cinetechbench_hf.errors import InputError
from cinetechbench_hf.judges.resolve import resolve_judge
from cinetechbench_hf.judges.verdicts import Query
from cinetechbench_hf.models import endpoint
from cinetechbench_hf.models.completions import speaks_of_barred_account
from tests.benchmark.siblings import write_camerabench
from tests.models.chat_server import ChatServer, completion
from tests.proxies import FAR, SocksProxy, closed_port, set_proxies
from tests.tasks.small_benchmark import read_lines, write_benchmark

ITEMS, MINUTE = 40, 0.2
FLAGGED = "Your account has been flagged for violations of our content policy."


def gemini_wait(seconds):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"}]
    return [{"error": {"code": 429, "message": "You exceeded your current quota.", "details": details}}]


def relayed(code, raw):
    return {"error": {"code": code, "message": "Provider returned error", "metadata": {"raw": json.dumps(raw)}}}


def quota(call):
    call.error(429, "You exceeded your current quota.", type="insufficient_quota", code="insufficient_quota")


WAITS = {
    "Gemini": lambda call, left: call.send(429, gemini_wait(f"{left:.3f}")),
    "Gemini, rounding down": lambda call, left: call.send(429, gemini_wait(0)),
    "DashScope": lambda call, left: quota(call),
    "OpenRouter": lambda call, left: call.send(200, relayed(429, gemini_wait(f"{left:.3f}"))),
    "a bare 429": lambda call, left: call.error(429),
}
STOPS = {
    "OpenAI": (quota, "no credit"),
    "Anthropic": (lambda call: call.error(400, "Your credit balance is too low to access the API."), "no credit"),
    "OpenRouter": (lambda call: call.send(200, {"error": {"code": 402, "message": "Pay."}}), "no credit"),
    "Zhipu": (lambda call: call.error(429, "余额不足或无可用资源包,请充值。", code="1113"), "no credit"),
    "flagged": (lambda call: call.error(403, FLAGGED), "barred the account"),
    "flagged, relayed": (lambda call: call.send(200, relayed(403, {"error": {"message": FLAGGED}})), "barred"),
}
REFUSALS = [
    *({"choices": [{"finish_reason": reason}]} for reason in ("SAFETY", "IMAGE_SAFETY", "BLOCKLIST")),
    {"choices": [{"finish_reason": "error", "native_finish_reason": "IMAGE_SAFETY", "message": {"content": ""}}]},
    {"error": {"code": 403, "message": 'm requires moderation on OpenAI. Your input was flagged for "violence".'}},
    relayed(400, {"error": {"code": "data_inspection_failed"}}),
]


@pytest.fixture(autouse=True)
def short_minutes(monkeypatch):
    monkeypatch.setattr(network, "FIRST_DELAY", 0.002)
    monkeypatch.setattr(endpoint, "LIMIT_WINDOW", 10 * MINUTE)  # with room for a busy machine
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture
def server():
    with ChatServer(lambda call: "A") as running:
        yield running


@pytest.fixture
def out(tmp_path):
    return tmp_path / "replies.jsonl"


@pytest.fixture
def run(cli, server, out, tmp_path):
    data = write_benchmark(tmp_path / "data", stills=ITEMS, clips=0)
    return lambda *more: cli(
        "run", "qa", "--model", "openai:m", "--base-url", server.url, "--data", data, "--out", out, "--json", *more
    )


def statuses(out):
    return Counter(row["status"] for row in read_lines(out))


@pytest.mark.parametrize("provider", WAITS)
@pytest.mark.slow
def test_a_limit_per_minute_is_waited_out(run, server, out, provider):
    paid = []

    def four_a_minute(call):
        with server.lock:
            minute, gone = divmod(time.monotonic(), MINUTE)
            allowed = sum(when == minute for when, _ in paid) < 4
            paid.extend([(minute, call.key)] * allowed)
        return "A" if allowed else WAITS[provider](call, MINUTE - gone)

    server.behave = four_a_minute
    assert run("--retries", 1).status == 0 and statuses(out) == {"ok": ITEMS}
    assert len(paid) == len({key for _, key in paid}) == ITEMS < len(server.keys)


@pytest.mark.parametrize("wrap", [lambda wait: (429, wait), lambda wait: (200, relayed(429, wait))])
def test_geminis_wait_is_kept_to(run, server, wrap):
    server.behave = lambda call: "A" if call.attempt else call.send(*wrap(gemini_wait(1)))
    assert run("--limit", 1).status == 0 and server.times[1] - server.times[0] >= 1


@pytest.mark.slow
def test_a_limit_that_never_lifts_fails_the_item(run, server):
    server.behave = lambda call: call.send(429, gemini_wait(0.1))
    outcome = run("--limit", 1)
    assert outcome.status == 1 and "HTTP 429: You exceeded" in outcome.err


@pytest.mark.parametrize("provider", STOPS)
def test_a_stop_saves_the_replies_in_flight(run, server, out, provider):
    (fault, words), stopped, paid = STOPS[provider], threading.Event(), []

    def behave(call):
        if call.number >= 17:
            stopped.set()
            return fault(call)
        if call.number >= 10:  # the other seven threads
            assert stopped.wait(60)
            time.sleep(0.3)
        paid.append(call.key)
        return "A"

    server.behave = behave
    outcome = run()
    assert outcome.status == 2 and words in outcome.err and statuses(out) == {"ok": 17}
    server.behave = lambda call: paid.append(call.key) or "A"
    assert run().status == 0 and len(paid) == len(set(paid)) == ITEMS


def test_a_stop_keeps_a_judges_verdicts_in_flight(server, empty_cache):
    queries, close = [Query(f"Text {number}.", "Scale") for number in range(8)], '{"labels": ["Close-Up"]}'
    together = threading.Barrier(8, timeout=60)
    server.behave = lambda call: (time.sleep(0.3) or close) if together.wait() else call.error(403, FLAGGED)
    with pytest.raises(InputError, match="barred"):
        resolve_judge("openai:j", base_url=server.url).judge(queries)
    server.behave = lambda call: close
    resolve_judge("openai:j", base_url=server.url).judge(queries)
    assert len(server.keys) == 9


def test_a_filters_refusal_is_asked_for_once(run, server, out):
    server.behave = lambda call: REFUSALS[call.number] if call.number < len(REFUSALS) else "A"
    assert run().status == run().status == 0 and len(server.keys) == ITEMS
    assert statuses(out) == {"refused": len(REFUSALS), "ok": ITEMS - len(REFUSALS)}


def test_doubaos_filter_is_a_refusal(run, server, out):
    words, code = "The input image may contain sensitive information.", "InputImageSensitiveContentDetected"
    server.behave = lambda call: call.error(400, words, code=code) if call.number == 3 else "A"
    assert run().status == run().status == 0 and len(server.keys) == ITEMS
    assert statuses(out) == {"refused": 1, "ok": ITEMS - 1}


def events(*documents):
    return "".join(f"data: {json.dumps(each, ensure_ascii=False)}\r\n\r\n" for each in documents).encode()


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}], "usage": None}


def only_streams(*documents):
    def behave(call):
        if not call.body.get("stream"):
            return call.error(400, "This model only support stream mode, please enable the stream parameter.")
        usage = {"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 50}}
        return call.send(200, events(*documents, *([usage] if call.body["stream_options"]["include_usage"] else [])))

    return behave


def test_a_model_that_only_streams_is_asked_for_a_stream(run, server, out):
    thought = delta(content=None, reasoning_content="Perhaps B.")
    server.behave = only_streams(thought, delta(content="It is\u2028"), delta(content="A."), delta("stop"))
    assert run("--concurrency", 1).json["metrics"]["accuracy"] == 25
    assert {(row["prediction"], row["output_tokens"]) for row in read_lines(out)} == {("It is\u2028A.", 50)}
    assert [bool(body.get("stream")) for body in server.bodies] == [False] + [True] * ITEMS


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ([], "failed"),
        ([delta("length")], "truncated"),
        ([{"error": {"code": 400, "type": "content_filter"}}], "refused"),
    ],
)
def test_part_of_a_stream_never_passes_for_a_whole_reply(run, server, out, ending, status):
    server.behave = only_streams(delta(content="A is wrong, so"), *ending)
    run("--limit", 1, "--retries", 0)
    assert statuses(out) == {status: 1}


@pytest.mark.parametrize("tail", ["", "/", "/chat/completions"])
def test_azures_address_keeps_its_version(run, server, out, monkeypatch, tail):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    wanted = ("/v1/deployments/d/chat/completions?api-version=2024-10-21", "made-up-key")
    server.behave = lambda call: "A" if (call.path, call.headers["api-key"]) == wanted else call.error(404)
    assert run("--base-url", f"{server.url}/deployments/d{tail}?api-version=2024-10-21").status == 0
    assert len(server.keys) == ITEMS and "made-up-key" not in out.read_text()


def test_only_the_picture_that_anthropic_finds_too_large_is_shrunk(run, server, out, tmp_path):
    stills, paid = sorted((tmp_path / "data" / "images").iterdir()), []
    Image.frombytes("RGB", (3000, 2000), random.Random(0).randbytes(18_000_000)).save(stills[5], quality=95)

    def behave(call):
        encoded = call.body["messages"][0]["content"][0]["image_url"]["url"].partition(",")[2]
        if len(encoded) > 5 * 2**20:
            return call.error(
                400, f"messages.0.content.0.image.source.base64: image exceeds 5 MB maximum: {len(encoded)}"
            )
        paid.append(base64.b64decode(encoded))
        return "A"

    server.behave = behave
    assert run().status == 0 and "1 replies are about a smaller" in run().err and len(paid) == ITEMS
    [copy] = set(paid) - {still.read_bytes() for still in stills}
    assert Image.open(io.BytesIO(copy)).size == (2100, 1400)
    assert {row["settings"]["image_size"] for row in read_lines(out)} == {None}


def test_geminis_thoughts_are_counted(run, server):
    usage = {"prompt_tokens": 300, "completion_tokens": 1, "total_tokens": 1301}
    server.behave = lambda call: completion("A") | {"usage": usage}
    assert run().json["details"]["run"]["output_tokens"] == 1001 * ITEMS


@pytest.mark.slow
def test_a_slow_reply_fails_alone_and_is_bought_once(run, server, out):
    server.behave = lambda call: call.hang() if call.number == 3 else "A"
    outcome = run("--timeout", 3)
    assert outcome.status == 1 and "longer --timeout" in outcome.err
    assert statuses(out) == {"ok": ITEMS - 1, "failed": 1} and len(server.keys) == ITEMS


@pytest.fixture
def rank(cli, server, out, tmp_path):
    """Run CameraBench's layout: thirty questions, of which the last six are a Yes."""
    labels = dict.fromkeys(list(QUESTIONS)[:6], {f"{clip}.mp4": "No" for clip in range(4)} | {"9.mp4": "Yes"})
    data = write_camerabench(tmp_path / "camerabench", labels)
    for file in data.iterdir():  # a blind run sends only the question, so that has to give the answer away
        rows = [row | {"question": f"{row['label']}, {file.stem} {row['image']}?"} for row in read_lines(file)]
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    model = ("--model", "openai:m", "--base-url", server.url, "--concurrency", 1)
    return lambda: cli("run", "qa", *model, "--data", data, "--out", out, "--blind", "--json")


def always_right(call, paid, *, scores=True):
    paid.append(call.key)
    word = call.body["messages"][0]["content"].partition(",")[0]
    document, top = completion(word), [{"token": "Yes", "logprob": math.log(0.9 if word == "Yes" else 0.1)}]
    if scores and call.body.get("logprobs"):
        document["choices"][0]["logprobs"] = {"content": [{"token": word, "top_logprobs": top}]}
    return document


@pytest.mark.parametrize("words", ["Bad request.", "This provider does not support logprobs."])
@pytest.mark.parametrize("rejected", [{0}, {5}, set(range(0, 90, 2))])
def test_a_rejection_proves_nothing_about_the_next_request(rank, server, words, rejected):
    paid = []
    server.behave = lambda call: call.error(400, words) if call.number in rejected else always_right(call, paid)
    outcome = rank()
    assert (outcome.status, outcome.json["metrics"]["mean_ap"], len(paid)) == (0, 100, 30)


def test_a_model_that_gives_scores_is_never_paid_for_a_reply_without_one(rank, server):
    paid = []

    def behave(call):
        is_rejected = 5 <= call.number < 25 and "logprobs" in call.body
        return call.error(400) if is_rejected else always_right(call, paid)

    server.behave = behave
    assert rank().status == 1
    assert rank().json["metrics"]["mean_ap"] == 100 and len(paid) == len(set(paid)) == 30


def test_replies_that_lack_scores_give_no_mean_ap_until_they_alone_are_asked_again(rank, server):
    paid = []
    server.behave = lambda call: always_right(call, paid, scores=not 20 <= call.number < 30)
    mixed = rank().json
    assert mixed["metrics"] == {"accuracy": 100} and "10 of 30" in mixed["omitted"]["mean_ap"]
    assert rank().json["metrics"]["mean_ap"] == 100 and paid[30:] == paid[20:30]


def test_a_model_without_scores_is_paid_once(rank, server):
    paid = []
    server.behave = lambda call: always_right(call, paid, scores=False)
    assert rank().json["metrics"] == rank().json["metrics"] == {"accuracy": 100} and len(paid) == 30


def test_a_providers_terms_fail_the_item_and_blame_no_key(run, server, out):
    terms = "The request is prohibited due to a violation of provider Terms Of Service."
    server.behave = lambda call: call.error(403, terms, code=403) if call.number == 3 else "A"
    outcome = run()
    assert outcome.status == 1 and terms[:-1] in outcome.err and "key" not in outcome.err
    assert run().status == 0 and len(server.keys) == ITEMS + 1


@pytest.mark.parametrize(
    ("words", "barred"),
    [
        (FLAGGED, True),
        ("Permission denied: Consumer 'api_key:[key]' has been suspended.", True),
        ("We have suspended your account.", True),
        ("account_deactivated", True),
        ("This user has been flagged for abuse.", True),
        ("Your input was flagged. Your account may be suspended if this goes on.", False),
        ("The prompt was flagged by your account's content filter.", False),
        ("Invalid prompt: your prompt was flagged as potentially violating our usage policy.", False),
    ],
)
def test_an_account_is_told_from_an_input(words, barred):
    assert speaks_of_barred_account(words) == barred


def test_a_barred_account_that_the_first_release_saved_as_refusals_is_asked_again(run, server, out):
    run("--reask", 1)
    rows = read_lines(out)
    for row, words in zip(rows, [FLAGGED, FLAGGED, "Your input was flagged."], strict=False):
        row |= {"prediction": "", "status": "refused", "refusal": f"HTTP 403: {words}", "earlier_replies": [""]}
    out.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert run("--reask", 1).status == 0 and len(server.keys) == ITEMS + 2
    assert statuses(out) == {"ok": ITEMS - 1, "refused": 1} and "earlier_replies" not in read_lines(out)[0]


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
@pytest.mark.parametrize(
    ("content", "finish", "saved", "accuracy"),
    [(None, "stop", "It is A.", 25), ("B", "stop", "B", 25), ("", "length", "<think>It is A.", 0)],
)
def test_reasoning_is_kept_where_it_is_all_there_is(run, server, out, field, content, finish, saved, accuracy):
    server.behave = lambda call: completion(content, finish, **{field: "It is A."})
    outcome = run()
    assert {row["prediction"] for row in read_lines(out)} == {saved} and len(server.keys) == ITEMS
    assert outcome.json["metrics"]["accuracy"] == accuracy
    assert ("40 replies came only as reasoning" in outcome.err) == (content is None)


@pytest.mark.parametrize(("others", "opening"), [("Hm.</think>B", "<think>"), ("B", "")])
def test_a_cut_reply_is_a_thought_where_the_others_begin_in_one(run, server, out, others, opening):
    server.behave = lambda call: others if call.number else completion("The answer is A. Or", "length")
    for _ in range(2):
        assert run("--concurrency", 1).json["counts"]["unparsed"] == bool(opening)
        assert read_lines(out)[0]["prediction"] == opening + "The answer is A. Or"


@pytest.mark.parametrize(
    ("fingerprint", "read", "warns"),
    [("fp_ollama", 4096, True), ("fp_ollama", 2050, True), ("fp_ollama", 5000, False), ("fp_1", 2050, False)],
)
def test_a_prompt_that_ollama_cut_is_warned_of_in_every_result(run, server, fingerprint, read, warns):
    server.behave = lambda call: completion("A") | {"system_fingerprint": fingerprint, "usage": {"prompt_tokens": read}}
    for _ in range(2):
        assert any("OLLAMA_CONTEXT_LENGTH" in warning for warning in run().json["warnings"]) == warns


@pytest.mark.parametrize("proxy", [{"http_proxy": "http"}, {"all_proxy": "socks5"}, {"ALL_PROXY": "socks"}])
def test_loopback_goes_past_any_proxy(run, monkeypatch, proxy):
    with closed_port() as port:
        set_proxies(monkeypatch, **{name: f"{scheme}://127.0.0.1:{port}" for name, scheme in proxy.items()})
        assert run("--limit", 2).status == 0


def test_other_hosts_are_reached_through_a_socks_proxy(run, server, monkeypatch):
    with SocksProxy(server) as socks:
        set_proxies(monkeypatch, all_proxy=socks.url)
        assert run("--limit", 1, "--base-url", f"http://{FAR}/v1").status == 0 and socks.hosts == [FAR]


@pytest.mark.parametrize("page", [None, 403, 407])
def test_a_proxys_fault_is_named_as_one(run, server, monkeypatch, page):
    server.behave = lambda call: call.send(page, b"<html>Access denied</html>")
    with closed_port() as dead:
        port = server.server_port if page else dead
        set_proxies(monkeypatch, http_proxy=f"http://me:secret@127.0.0.1:{port}")
        outcome = run("--base-url", f"http://{FAR}/v1")
    assert outcome.status == 1 and f"the proxy 127.0.0.1:{port} (set by http_proxy)" in outcome.err
    assert "secret" not in outcome.err and "key" not in outcome.err
