"""Real processes, really killed, against an endpoint that misbehaves."""

import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from tests.models.chat_server import ChatServer, by_content
from tests.tasks.small_benchmark import replies_in, write_benchmark

STILLS, CLIPS, CONCURRENCY, BEFORE_THE_STOP = 38, 2, 4, 17


def arguments(server, data, out):
    endpoint = ["--model", "openai:m", "--base-url", server.url, "--concurrency", str(CONCURRENCY)]
    return ["run", "qa", *endpoint, "--data", str(data), "--out", str(out)]


def spawn(*words):
    # A runner in the background hands an ignored SIGINT down to its children.
    script = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from cinetechbench_hf.cli.main import main; sys.exit(main())"
    )
    return subprocess.Popen([sys.executable, "-c", script, *words], stderr=subprocess.PIPE, text=True)


class Troubled:
    """Meets the first try of most items with a fault, and freezes with every slot in flight after so many replies."""

    def __init__(self):
        self.lock, self.frozen = threading.Lock(), threading.Event()
        self.answered, self.in_flight, self.faults = Counter(), set(), Counter()
        self.freezes = True

    def __call__(self, call):
        with self.lock:
            if self.freezes and self.answered.total() >= BEFORE_THE_STOP:
                self.in_flight.add(call.key)
                if len(self.in_flight) == CONCURRENCY:
                    self.frozen.set()
                fault = "hang"
            else:
                first_tries = self.faults.total()
                kinds = ["429", "500", "bad JSON", "dropped", "broken off", None, None, None]
                fault = None if call.attempt else kinds[first_tries % len(kinds)]
                self.faults[fault] += not call.attempt
                self.answered[call.key] += fault is None
        return {
            None: lambda: by_content(call),
            "429": lambda: call.error(429, headers={"Retry-After": "0.1"}),
            "500": lambda: call.error(500),
            "hang": call.hang,
            "bad JSON": lambda: call.send(200, b"{oops"),
            "dropped": call.drop,
            "broken off": call.break_off,
        }[fault]()


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
@pytest.mark.slow
def test_faults_and_a_stop_change_no_reply_and_repeat_only_calls_in_flight(cli, tmp_path, stop):
    data = write_benchmark(tmp_path / "data", STILLS, CLIPS)
    calm, troubled = tmp_path / "calm.jsonl", tmp_path / "troubled.jsonl"
    with ChatServer() as server:
        assert cli(*arguments(server, data, calm)).status == 0

    trouble = Troubled()
    with ChatServer(trouble) as server:
        command = [*arguments(server, data, troubled), "--timeout", "3"]
        with spawn(*command) as process:
            try:
                assert trouble.frozen.wait(120)
                second = cli(*command)
                process.send_signal(getattr(signal, stop))
                said = process.communicate(timeout=60)[1]
            finally:
                process.kill()
        assert second.status == 2 and "Another run is writing" in second.err
        assert process.returncode == (130 if stop == "SIGINT" else -9) and "Traceback" not in said
        assert sum(map(bool, replies_in(troubled).values())) == BEFORE_THE_STOP

        with troubled.open("a") as file:
            file.write('{"id": "037-Scale & more.jpg", "config": "image_qa", "predic')
        trouble.freezes = False
        assert cli(*command).status == 0

    assert list(replies_in(troubled).items()) == list(replies_in(calm).items())
    assert len(set(replies_in(calm).values())) == STILLS + CLIPS
    assert list(trouble.answered.values()) == [1] * (STILLS + CLIPS)
    assert len(+trouble.faults) == 6


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("concurrency", "patient"), [(1, True), (4, True), (4, False)])
@pytest.mark.slow
def test_an_interrupt_waits_for_the_replies_in_flight_and_a_second_does_not(tmp_path, concurrency, patient):
    data, out = write_benchmark(tmp_path / "data"), tmp_path / "replies.jsonl"
    in_flight, answer = threading.Barrier(concurrency + 1, timeout=120), threading.Event()

    def behave(call):
        in_flight.wait()
        answer.wait(120)
        return "A"

    with ChatServer(behave) as server, spawn(*arguments(server, data, out), f"--concurrency={concurrency}") as process:
        try:
            in_flight.wait()
            process.send_signal(signal.SIGINT)
            assert any(f"{concurrency} replies in flight" in line for line in process.stderr)
            answer.set() if patient else process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            answer.set()
            process.kill()
    assert len(server.keys) == concurrency
    assert len(replies_in(out)) == concurrency if patient else not out.exists()
