"""The options that `run` and `eval` share."""

import argparse
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from ..errors import inert
from ..models.providers import choices
from ..records import PROTOCOLS
from .common import add_data, add_media_folders, positive_int
from .judge_options import add_judge_options, add_reader_options, key_and_value, temperature

if TYPE_CHECKING:
    from ..tasks.run.estimate import Estimate, Load, Price


def model_help() -> str:
    return f"{choices('model')}; to generate videos, {choices('generator')}"


def add_run_options(parser: argparse.ArgumentParser, *, limit: str) -> None:
    items = parser.add_argument_group("items")
    add_data(items)
    items.add_argument("--limit", metavar="N", type=positive_int, help=limit)
    items.add_argument("--allow-missing", action="store_true", help="skip items without media, for a partial score")
    add_media_folders(parser)
    _add_settings(parser.add_argument_group("settings, which are saved with each reply"))
    controls = parser.add_argument_group("controls")
    controls.add_argument("--circular", action="store_true", help="ask each question in every rotation of its options")
    controls.add_argument("--blind", action="store_true", help="send no pictures")
    controls.add_argument("--repeats", metavar="N", type=positive_int, default=1, help="ask each question N times")
    videos = parser.add_argument_group("video generators")
    videos.add_argument(
        "--conditioning", choices=("first", "first-last"), default="first", help="the frames given (default: first)"
    )
    videos.add_argument("--seed", metavar="N", type=int, default=0, help="for every clip (default: 0)")
    videos.add_argument("--no-clip", dest="clip", action="store_false", help="leave CLIP-IS out")
    videos.add_argument("--clip-model", metavar="NAME", help="for CLIP-IS, as in `score generation`")
    dry = parser.add_argument_group("an estimate")
    dry.add_argument(
        "--dry-run",
        action="store_true",
        help="send nothing; count the requests, and estimate the tokens from a trial (--limit) if there is one",
    )
    dry.add_argument("--price", metavar="IN,OUT", type=_price, help="of a million tokens, as in 2.5,10; adds the cost")
    _add_backends(parser)
    add_reader_options(parser)
    add_judge_options(parser)
    score = parser.add_argument_group("the score")
    score.add_argument("--protocol", choices=PROTOCOLS, default="standard", help="also what --reask calls unreadable")
    score.add_argument("--name", metavar="MODEL", help="the model's name in the result (default: --model)")


def _price(text: str) -> tuple[float, float]:
    try:
        read, written = map(float, text.replace("$", "").split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not two numbers with a comma between, as in 2.5,10") from None
    return read, written


def _add_settings(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--temperature", metavar="T", type=temperature, default=0.0, help="'none' leaves it out (default: 0)"
    )
    group.add_argument("--max-tokens", metavar="N", type=positive_int, help="per reply (default: none; hf: 1024)")
    group.add_argument("--image-size", metavar="PX", type=positive_int, help="shrink stills to this longer side")
    group.add_argument("--frames", metavar="N", type=positive_int, default=8, help="frames per clip (default: 8)")
    group.add_argument(
        "--frame-size", metavar="PX", type=positive_int, default=768, help="their longer side, at most (default: 768)"
    )
    group.add_argument("--video", action="store_true", help="send clips as video, not as frames (openai: and hf:)")
    group.add_argument(
        "--reask", metavar="N", type=int, default=0, help="ask up to N more times while an answer is unreadable"
    )
    group.add_argument(
        "--option",
        metavar="KEY=VALUE",
        type=key_and_value,
        action="append",
        help="a further request field (openai: reasoning_effort=low) or a setting of the processor or chat template "
        "(hf: max_pixels=200704, enable_thinking=false) or of a generator (num_frames=49); may be repeated",
    )


def _add_backends(parser: argparse.ArgumentParser) -> None:
    endpoint = parser.add_argument_group("openai: models")
    endpoint.add_argument("--base-url", metavar="URL", help="the endpoint (default: $OPENAI_BASE_URL, or OpenAI)")
    endpoint.add_argument(
        "--api-key-env", metavar="NAME", help="the variable that holds the key (default: OPENAI_API_KEY)"
    )
    endpoint.add_argument("--concurrency", metavar="N", type=positive_int, help="requests at a time (default: 8)")
    endpoint.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=float,
        help="for each reply; a slower one fails and is not retried (default: 900; inference: 1800 for each clip)",
    )
    endpoint.add_argument("--retries", metavar="N", type=int, help="further tries after a passing fault (default: 5)")
    local = parser.add_argument_group("hf: models")
    local.add_argument("--batch-size", metavar="N", type=positive_int, help="items at a time (default: 4)")
    local.add_argument("--device", help="such as cuda:1 (default: cuda, else mps, else cpu)")


def run_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Give the keyword arguments that `run_model` and `evaluate_model` share."""
    from ..tasks.run.options import RunOptions

    names = [each.name for each in fields(RunOptions) if each.name not in ("options", "dry_run")]
    return {name: getattr(arguments, name) for name in names} | {"options": dict(arguments.option or ())}


def deliver_estimate(estimate: "Estimate", arguments: argparse.Namespace) -> int:
    from ..reporting.terminal import print_table

    if arguments.json:
        print(estimate.to_json())
        return 0
    if videos := estimate.parts.get("generation"):
        print(f"Nothing was sent. {videos.requests:,} videos are left to generate, and {estimate.saved:,} are saved.")
        return 0
    print_table(
        ["Part", "Requests", "Pictures", "Videos", "Tokens in", "Tokens out", *(["Cost"] if estimate.price else [])],
        ([name, *_cells(load, estimate.price)] for name, load in {**estimate.parts, "all": estimate.total}.items()),
    )
    print("Nothing was sent.")
    if estimate.measured:
        counts = ", ".join(f"{count:,} for {config}" for config, count in estimate.measured.items())
        print(f"Tokens are estimated from the mean of the saved replies, thoughts included: {counts}.")
    if any(load.requests and config not in estimate.measured for config, load in estimate.parts.items()):
        print(
            "The ranges are wide because models count pictures differently, and some think at length. To measure "
            "this model, run with --limit 4 in place of --dry-run and --price, and then repeat this command."
        )
    uncounted = {
        f"the {estimate.saved:,} replies that are saved already": estimate.saved,
        "asking again after unreadable answers": arguments.reask and not estimate.measured,
        "the reader's requests": arguments.reader,
        "the judge's requests": arguments.judge != "lexicon",
    }
    if any(uncounted.values()):
        print(f"Not counted: {'; '.join(words for words, applies in uncounted.items() if applies)}.")
    for config, reason in estimate.omitted.items():
        print(inert(f"Left out, {config}: {reason}"))
    return 0


def _cells(load: "Load", price: "Price | None") -> list[str]:
    return [
        *(f"{count:,}" for count in (load.requests, load.pictures, load.videos)),
        _range(load.least_input_tokens, load.input_tokens, ","),
        _range(load.least_output_tokens, load.output_tokens, ","),
        *([_range(load.least_cost(price), load.cost(price), ",.4f")] if price else []),
    ]


def _range(least: float, most: float, form: str) -> str:
    return f"{most:{form}}" if least == most else f"{least:{form}} to {most:{form}}"
