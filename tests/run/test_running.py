import base64
import io
import json
import threading

import pytest
from PIL import Image

from cinetechbench_hf import network, run_model
from cinetechbench_hf.errors import InputError, WorkError
from cinetechbench_hf.run import asking
from tests.media.numbered_video import number_in
from tests.models.chat_server import ChatServer, by_content, completion
from tests.tasks.small_benchmark import MOVES, SCALES, prompt, read_lines, write_benchmark

KEY = "sk-made-up-for-this-test-0123456789"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(network, "FIRST_DELAY", 0.001)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


@pytest.fixture
def data(tmp_path):
    return write_benchmark(tmp_path / "data")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "replies.jsonl"


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture
def run(cli, server, data, out):
    def run(*more, task="qa"):
        return cli("run", task, "--model", "openai:m", "--base-url", server.url, "--data", data, "--out", out, *more)

    return run


def pictures(body):
    """Give each picture's stated media type, and its bytes."""
    urls = [part["image_url"]["url"] for part in body["messages"][0]["content"][:-1]]
    return [(url[5 : url.index(";")], base64.b64decode(url.partition(",")[2])) for url in urls]


def by_width(prompt, images):
    """Always right on stills, whose widths give their numbers away."""
    return "ABCD"[images[0].width % 4]


def test_a_run_scores_as_its_file_does(run, cli, data, out, tmp_path):
    outcome = run("--json", "--result", tmp_path / "result.json")
    scored = cli("score", "qa", out, "--data", data, "--json").json
    assert outcome.status == 0 and outcome.json == json.loads((tmp_path / "result.json").read_text())
    for key in ("model", "signature", "metrics", "counts", "items", "partial"):
        assert outcome.json[key] == scored[key]
    assert scored["model"] == "openai:m" and scored["counts"]["scored"] == 10 and not scored["partial"]
    assert "110 in, 30 out" in outcome.err and outcome.json["details"]["run"]["input_tokens"] == 110


def test_the_model_sees_only_the_prompt_and_the_pictures(run, server):
    run()
    for body in server.bodies:
        assert set(body) == {"model", "messages", "temperature"}
        ((turn),) = body["messages"]
        assert {part["type"] for part in turn["content"][:-1]} == {"image_url"}
        assert turn["content"][-1]["text"] in (prompt(SCALES), prompt(MOVES))


def test_stills_keep_their_bytes_and_carry_their_true_type(run, server, data):
    first, second, third, fourth = sorted((data / "images").iterdir())[:4]
    Image.new("RGB", (30, 20)).save(second, "PNG")
    Image.new("RGB", (30, 20), "blue").save(third, "BMP")
    sideways = Image.Exif()
    sideways[0x0112] = 6
    Image.new("RGB", (30, 20)).save(fourth, exif=sideways)
    run("--config", "image_qa", "--limit", 4, "--concurrency", 1)
    sent = [pictures(body)[0] for body in server.bodies]
    assert sent[:2] == [("image/jpeg", first.read_bytes()), ("image/png", second.read_bytes())]
    converted, turned = (Image.open(io.BytesIO(content)) for _, content in sent[2:])
    assert (sent[2][0], converted.format, converted.getpixel((0, 0))) == ("image/png", "PNG", (0, 0, 255))
    assert turned.size == (20, 30)


def test_clips_go_as_evenly_timed_frames(run, server):
    run("--config", "video_qa", "--frames", 4, "--frame-size", 48, "--concurrency", 1)
    frames = [Image.open(io.BytesIO(content)) for _, content in pictures(server.bodies[1])]
    assert [number_in(frame) for frame in frames] == [0, 8, 16, 24]
    assert {frame.size for frame in frames} == {(48, 16)}


def test_concurrency_is_reached_and_bounded(run, server):
    together = threading.Barrier(3, timeout=30)

    def behave(call):
        if call.number < 6:
            together.wait()
        return "A"

    server.behave = behave
    assert run("--concurrency", 3).status == 0
    assert server.most_open == 3


def test_the_next_still_is_read_while_a_request_is_in_flight(run, server, monkeypatch):
    read, second_is_read, still_picture = [], threading.Event(), asking.still_picture

    def reading(path, size):
        read.append(path)
        if len(read) == 2:
            second_is_read.set()
        return still_picture(path, size)

    monkeypatch.setattr(asking, "still_picture", reading)
    server.behave = lambda call: "A" if second_is_read.wait(10) else call.error(400)
    assert run("--config", "image_qa", "--concurrency", 1).status == 0
    assert len(read) == len(set(read)) == len(server.keys) == 8


def test_a_last_batch_that_is_not_full_is_asked(data, out, monkeypatch):
    monkeypatch.setattr("cinetechbench_hf.models.function.FunctionModel.batch_size", 4)
    assert run_model("qa", by_width, out, data=data).counts["scored"] == 10


def test_a_limit_gives_a_partial_score_and_the_full_run_carries_on(run, server, out):
    trial = run("--limit", 3, "--json")
    assert [row["config"] for row in read_lines(out)] == ["image_qa", "image_qa", "video_qa"]
    assert trial.status == 0 and trial.json["partial"] and trial.json["counts"]["missing"] == 7
    assert "without --limit" in trial.err
    assert not run("--json").json["partial"]
    assert len(server.keys) == len(set(server.keys)) == 10


def test_doubtful_replies_are_recorded_and_not_asked_again(run, server, out):
    kinds = [completion(None, refusal="No."), completion(""), completion("It could", "length")]
    server.behave = lambda call: kinds[call.number] if call.number < 3 else "A"
    outcome = run("--concurrency", 1, "--json")
    rows = read_lines(out)
    assert [row["status"] for row in rows[:4]] == ["refused", "empty", "truncated", "ok"] and rows[0][
        "refusal"
    ] == "No."
    assert outcome.status == 0 and outcome.json["counts"]["unparsed"] == 3
    assert all(words in outcome.err for words in ("refusals", "are empty", "cut short"))
    run()
    assert len(server.keys) == 10


def test_only_failed_items_are_asked_again(run, server, out):
    server.behave = lambda call: call.error(500, f"Bad day for {KEY}") if call.number in (2, 5) else by_content(call)
    first = run("--retries", 0, "--json")
    assert first.status == 1 and first.json["counts"]["failed"] == 2
    assert KEY not in out.read_text() + first.out + first.err
    assert run().status == 0
    assert sorted(server.keys[10:]) == sorted([server.keys[2], server.keys[5]])
    assert [row["status"] for row in read_lines(out)] == ["ok"] * 10


def test_a_wrong_key_stops_the_run_and_leaves_no_file(run, server, out):
    server.behave = lambda call: call.error(401, f"Incorrect API key provided: {KEY}")
    outcome = run("--concurrency", 2)
    assert outcome.status == 2 and "OPENAI_API_KEY" in outcome.err and KEY not in outcome.err
    assert len(server.keys) <= 2 and not out.exists()


def test_a_long_streak_of_failures_ends_the_run_but_cannot_block_the_next(tmp_path, out):
    data = write_benchmark(tmp_path / "data", stills=40, clips=0)

    def fussy(prompt, images):
        if images[0].width < 64 + 30:
            raise RuntimeError("too narrow")
        return "A"

    with pytest.raises(WorkError, match=r"all 24 items.*too narrow"):
        run_model("qa", fussy, out, data=data)
    counts = run_model("qa", fussy, out, data=data).counts
    assert (counts["scored"], counts["failed"]) == (10, 30)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (("--model", "openai:other"), "model was"),
        (("--temperature", "none"), "temperature was 0.0, and is now not set"),
        (("--max-tokens", 5), "max_tokens"),
        (("--frames", 2), "frames was 8"),
        (("--image-size", 20), "image_size"),
        (("--reask", 1), "reask"),
        (("--option", "seed=1"), "options"),
    ],
)
def test_changed_settings_never_mix_with_old_rows(run, server, out, change, named):
    run("--limit", 2)
    before = out.read_bytes()
    outcome = run(*change)
    assert outcome.status == 2 and named in outcome.err
    assert out.read_bytes() == before and len(server.keys) == 2


def test_another_task_or_other_data_never_mixes_with_old_rows(run):
    run("--limit", 1)
    assert "its task was qa" in run(task="description").err
    assert "is not an item of sample" in run("--data", "sample").err


def test_settings_may_change_where_nothing_was_answered_under_them(run, server, out):
    server.behave = lambda call: call.error(400, "Too many images.") if len(pictures(call.body)) > 2 else "A"
    assert run().status == 1
    assert run("--frames", 2, "--concurrency", 3).status == 0
    assert len(server.keys) == 12 and read_lines(out)[-1]["settings"]["frames"] == 2


def test_missing_media_is_reported_before_the_first_request(run, server, data):
    for clip in (data / "clips").iterdir():
        clip.unlink()
    refused = run()
    assert refused.status == 2 and "2 of 10 items have no media: 000_Film.mp4" in refused.err and not server.keys
    allowed = run("--allow-missing", "--json")
    assert allowed.status == 0 and allowed.json["partial"] and len(server.keys) == 8


def test_damaged_media_fails_its_own_item(run, server, data, out):
    for path in (sorted((data / folder).iterdir())[0] for folder in ("images", "clips")):
        path.write_bytes(path.read_bytes()[:-20])
    outcome = run("--json")
    assert outcome.status == 1 and outcome.json["counts"]["failed"] == 2 and len(server.keys) == 8


def test_reask_stops_at_the_first_readable_reply(run, server, out):
    server.behave = lambda call: ["Hmm.", "Hard to say.", "B"][call.attempt]
    run("--limit", 1, "--reask", 5)
    (row,) = read_lines(out)
    assert (row["prediction"], row["earlier_replies"], row["input_tokens"]) == ("B", ["Hmm.", "Hard to say."], 33)


@pytest.mark.parametrize(("protocol", "calls"), [("standard", 1), ("paper", 4)])
def test_reask_reads_by_the_protocol(run, server, protocol, calls):
    server.behave = lambda call: "The answer is B"  # upstream takes only a bare letter for a clip
    run("--config", "video_qa", "--limit", 1, "--reask", 3, "--protocol", protocol)
    assert len(server.keys) == calls


def test_an_interrupted_reask_keeps_its_count(data, out):
    script = ["one", "two", KeyboardInterrupt(), "three", "never asked"]

    def model(prompt, images):
        if isinstance(step := script.pop(0), BaseException):
            raise step
        return step

    with pytest.raises(KeyboardInterrupt):
        run_model("qa", model, out, data=data, limit=1, reask=2)
    run_model("qa", model, out, data=data, limit=1, reask=2)
    (row,) = read_lines(out)
    assert (row["prediction"], row["earlier_replies"], script) == ("three", ["one", "two"], ["never asked"])


@pytest.mark.parametrize("concurrency", [None, 4])
def test_a_function_is_a_model(data, out, concurrency):
    result = run_model("qa", by_width, out, data=data, concurrency=concurrency)
    assert (result.model, result.metrics) == ("by_width", {"accuracy": 100.0, "video_accuracy": 50.0})


def test_two_lambdas_do_not_share_a_file(data, out):
    run_model("qa", lambda prompt, images: "A", out, data=data, limit=2)
    with pytest.raises(InputError, match="code was"):
        run_model("qa", lambda prompt, images: "B", out, data=data)


def test_a_function_that_misbehaves(data, out):
    with pytest.raises(InputError, match="two arguments"):
        run_model("qa", lambda prompt: "A", out, data=data)
    with pytest.raises(WorkError, match="returned NoneType"):
        run_model("qa", lambda prompt, images: None, out, data=data)
    with pytest.raises(WorkError, match=r"ValueError: .*\[key\]"):
        run_model("qa", lambda prompt, images: int(KEY), out, data=data)
    assert KEY not in out.read_text()


def test_descriptions_go_to_their_own_judge(run, server, empty_cache):
    server.behave = lambda call: "A close-up. The camera pans left."
    with ChatServer(lambda call: '{"labels": ["Close-Up"], "ruling": "wrong"}') as judge:
        outcome = run("--judge", "openai:j", "--judge-base-url", judge.url, "--json", task="description")
    assert outcome.status == 0 and "judge:openai:j" in outcome.json["signature"]
    assert (outcome.json["metrics"]["f1"], outcome.json["metrics"]["video_f1"]) == (0.25, 0)
    assert {body["model"] for body in server.bodies} == {"m"} and {body["model"] for body in judge.bodies} == {"j"}


@pytest.mark.parametrize(
    ("more", "named"),
    [
        (("--model", "gpt-4o"), "openai:NAME"),
        (("--config", "image_description"), "not a config of qa"),
        (("--reask", -1), "--reask: '-1' is not"),
        (("--out", "replies.csv"), "ends in .jsonl"),
        (("--batch-size", 2), "--batch-size does not apply"),
        (("--judge", "openai:j"), "need no judge"),
        (("--judge-concurrency", 2), "--judge-concurrency does not apply to answers"),
    ],
)
def test_bad_usage_is_refused_before_any_request(run, server, more, named):
    outcome = run(*more)
    assert outcome.status == 2 and named in outcome.err and not server.keys
