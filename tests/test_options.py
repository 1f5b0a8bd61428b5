"""The command, Python and the manual all follow one declaration of a run's options."""

import inspect
import re

import pytest

from cinetechbench_hf import InputError, evaluate_model, run_model
from cinetechbench_hf.cli.main import COMMANDS
from docs.generate import commands, parser_of
from tests.models.chat_server import ChatServer
from tests.tasks.small_benchmark import write_benchmark

RELEASED_DEFAULTS = dict.fromkeys(("data", "images", "clips", "limit", "name", "image_size", "clip_model", "reader"))
RELEASED_DEFAULTS |= dict.fromkeys(("base_url", "api_key_env", "concurrency", "timeout", "retries", "batch_size"))
RELEASED_DEFAULTS |= dict.fromkeys(("device", "max_tokens", "options", "judge_base_url", "reader_base_url"))
RELEASED_DEFAULTS |= dict.fromkeys(("allow_missing", "video", "circular", "blind"), False)
RELEASED_DEFAULTS |= {"temperature": 0.0, "frames": 8, "frame_size": 768, "reask": 0, "repeats": 1, "seed": 0}
RELEASED_DEFAULTS |= {"conditioning": "first", "clip": True, "protocol": "standard", "judge": "lexicon"}


@pytest.mark.parametrize(("call", "command"), [(run_model, "run"), (evaluate_model, "eval")])
def test_python_shows_the_commands_options_with_their_defaults(call, command):
    parameters = inspect.signature(call).parameters.values()
    keywords = {each.name: each.default for each in parameters if each.kind == each.KEYWORD_ONLY}
    flags = {action.dest: action.default for action in parser_of(command)._actions if not action.required}
    assert keywords == {name: default for name, default in flags.items() if name not in ("json", "result")}
    assert keywords.items() >= RELEASED_DEFAULTS.items()
    assert keywords.keys() >= {"judge_temperature", "reader_options"}


@pytest.mark.parametrize("keyword", ["frame", "judge_device", "judge_tuning"])
def test_an_unknown_keyword_is_an_error(keyword, tmp_path):
    with pytest.raises(TypeError, match=f"unexpected keyword argument '{keyword}'"):
        run_model("qa", "camera", tmp_path / "r.jsonl", **{keyword: 1})
    with pytest.raises(TypeError, match=f"unexpected keyword argument '{keyword}'"):
        evaluate_model("camera", tmp_path, **{keyword: 1})


@pytest.mark.parametrize(
    ("name", "value"),
    [("frames", 0), ("frames", None), ("limit", 2.5), ("timeout", "soon"), ("temperature", -1), ("seed", 2**32)],
)
def test_a_value_out_of_range_is_refused_by_python_and_by_the_command(name, value, cli, tmp_path):
    with pytest.raises(InputError, match=f"{name} must be"):
        run_model("qa", "openai:m", tmp_path / "r.jsonl", **{name: value})
    done = cli("run", "qa", "--model", "openai:m", "--out", tmp_path / "r.jsonl", f"--{name}", value)
    assert done.status == 2 and f"argument --{name}: '{value}' is not" in done.err and not list(tmp_path.iterdir())


def test_the_judges_options_reach_the_judge_alone(tmp_path, empty_cache):
    data = write_benchmark(tmp_path / "data", stills=1, clips=0)
    with ChatServer(lambda call: "A close-up.") as model, ChatServer(lambda call: '{"labels": ["N/A"]}') as judge:
        given = {
            "judge": "openai:j",
            "judge_base_url": judge.url,
            "judge_temperature": 1,
            "judge_options": {"top_p": 1},
        }
        run_model("description", "openai:m", tmp_path / "r.jsonl", data=data, base_url=model.url, options=None, **given)
    assert {(body["temperature"], body.get("top_p")) for body in model.bodies} == {(0, None)}
    assert {(body["temperature"], body.get("top_p")) for body in judge.bodies} == {(1, 1)}


def test_a_flag_has_one_help_text_unless_its_value_differs_by_command():
    texts = {}
    for action in (action for command in COMMANDS for action in parser_of(command)._actions if action.option_strings):
        texts.setdefault(action.option_strings[0], set()).add(action.help)
    assert {flag for flag, found in texts.items() if len(found) > 1} == {
        "--out",
        "--config",
        "--dry-run",
        "--model",
        "--board",
    }
    shared = re.findall(r"^- `(--[\w-]+)", commands().partition("## Shared options")[2], re.MULTILINE)
    assert len(shared) == len(set(shared)) and {"--protocol", "--name", "--json"} <= set(shared)
