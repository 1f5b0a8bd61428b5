"""A dry run's estimate against what a loopback endpoint then bills."""

import pytest
from PIL import Image

from tests.models.chat_server import ChatServer, completion
from tests.tasks.small_benchmark import write_benchmark

# The tokens of a 1920 by 1080 still, which gpt-4o-mini cuts into six tiles, and those of a thought.
BILLING = {"gpt-4o-mini": (2833 + 6 * 5667, 0), "Gemini": (258, 2000), "Gemma 3": (256, 0)}


@pytest.fixture(params=BILLING)
def run(request, cli, tmp_path):
    data, (picture, thought) = write_benchmark(tmp_path / "data", stills=8, clips=1), BILLING[request.param]
    for still in (data / "images").iterdir():
        Image.new("RGB", (1920, 1080)).save(still)
    usage = {"prompt_tokens": picture + 20, "completion_tokens": 1, "total_tokens": picture + 21 + thought}
    with ChatServer(lambda call: completion("A") | {"usage": usage}) as server:
        model = ("--model", "openai:m", "--base-url", server.url)
        yield lambda *more: cli("run", "qa", *model, "--data", data, "--out", tmp_path / "r.jsonl", *more)


def bill(outcome):
    tokens = outcome.json["details"]["run"]
    return (2 * tokens["input_tokens"] + 10 * tokens["output_tokens"]) / 1e6


def test_without_a_trial_the_range_holds_the_bill(run):
    stills = ("--config", "image_qa", "--json")
    guess = run(*stills, "--dry-run", "--price", "2,10").json
    assert guess["least_cost"] <= bill(run(*stills)) <= guess["cost"]


def test_after_a_trial_the_estimate_is_the_rest_of_the_bill(run):
    stills = ("--config", "image_qa", "--json")
    trial = bill(run(*stills, "--limit", 2))
    rest = run(*stills, "--dry-run", "--price", "2,10").json
    assert rest["least_cost"] == rest["cost"] == pytest.approx(bill(run(*stills)) - trial)


def test_a_trial_of_stills_says_nothing_of_clips(run):
    run("--config", "image_qa", "--limit", 2)
    rows = {line.split()[0]: line for line in run("--dry-run").out.splitlines() if line.strip()}
    assert " to " in rows["video_qa"] and " to " not in rows["image_qa"]
