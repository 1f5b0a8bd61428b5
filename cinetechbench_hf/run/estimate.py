"""A dry run: how much is left to ask, and roughly what it would cost."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass, field
from functools import cache
from pathlib import Path
from statistics import fmean

from PIL import Image

from ..errors import InputError, escape_controls
from ..formats.run_files import RunRow, read_rows
from ..options import Price
from ..records import Item
from ..reporting.table import Table, print_table
from .plan import Pending, Plan, is_done

_USUAL_SIZE = (1920, 1080)  # stands in for media that cannot be measured
_USUAL_REPLY = {"qa": 10, "description": 400}  # tokens
_LONG_THOUGHT = 4000  # tokens, as a reasoning model's mean over a run


@dataclass(frozen=True)
class Load:
    """Tokens are a range, and the plain names are its upper end. Where a trial measured them, both ends are equal."""

    requests: int = 0
    pictures: int = 0
    videos: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    least_input_tokens: int = 0
    least_output_tokens: int = 0

    def __add__(self, other: "Load") -> "Load":
        return Load(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    def cost(self, price: Price) -> float:
        return (self.input_tokens * price[0] + self.output_tokens * price[1]) / 1e6

    def least_cost(self, price: Price) -> float:
        return (self.least_input_tokens * price[0] + self.least_output_tokens * price[1]) / 1e6


@dataclass(frozen=True)
class Estimate:
    """What a run would send, by config. The counts are exact; the tokens and the cost are estimates."""

    parts: Mapping[str, Load]
    omitted: Mapping[str, str]
    saved: int  # replies that are there already, and are not asked for again
    price: Price | None = None
    measured: Mapping[str, int] = field(default_factory=dict)  # by config, the saved replies that its tokens come from

    @property
    def total(self) -> Load:
        return sum(self.parts.values(), Load())

    def to_json(self) -> str:
        total, price = self.total, self.price
        costs = {"cost": price and total.cost(price), "least_cost": price and total.least_cost(price)}
        return json.dumps(asdict(total) | costs | asdict(self), indent=1)


def estimate(plans: Iterable[Plan], price: Price | None, omitted: Mapping[str, str]) -> Estimate:
    parts: dict[str, Load] = {}
    measured: dict[str, int] = {}
    saved, size_of = 0, cache(_size)
    for plan in plans:
        pending = Pending(read_rows(plan.out)[0] if plan.out.exists() else {}, plan)
        billed = [row for row in pending.rows.values() if is_done(row) and row.get("input_tokens")]
        saved += pending.saved
        for config in dict.fromkeys(trial.item.config for trial in plan.wanted):
            items = [trial.item for trial in pending.trials if trial.item.config == config]
            parts[config] = sum((_counts(item, plan) for item in items), Load())
            if rows := [row for row in billed if row.get("config") == config]:
                measured[config] = len(rows)
                parts[config] += _measured_tokens(rows, len(items))
            else:
                for item in items:
                    size = size_of(pending.media.get(item.id), item.is_clip)
                    parts[config] += _guessed_tokens(item, size, plan)
    return Estimate(parts, omitted, saved, price, measured)


def _counts(item: Item, plan: Plan) -> Load:
    if plan.options.blind:
        return Load(requests=1)
    if item.is_clip and plan.candidate.sends_video:
        return Load(requests=1, videos=1)
    return Load(requests=1, pictures=plan.options.frames if item.is_clip else 1)


def _measured_tokens(billed: Sequence[RunRow], requests: int) -> Load:
    read = round(requests * fmean(row.get("input_tokens") or 0 for row in billed))
    written = round(requests * fmean(row.get("output_tokens") or 0 for row in billed))
    return Load(input_tokens=read, output_tokens=written, least_input_tokens=read, least_output_tokens=written)


def _guessed_tokens(item: Item, size: tuple[int, int], plan: Plan) -> Load:
    """Give a range: from a terse model that counts few tokens for a picture, to a reasoning one that counts many."""
    counts = _counts(item, plan)
    longest = (plan.options.frame_size if item.is_clip else plan.options.image_size) or max(size)
    width, height = (side * min(1, longest / max(size)) for side in size)
    usual = _USUAL_REPLY[plan.task]
    limit = plan.chat.settings.get("max_tokens")
    written = min(usual + _LONG_THOUGHT, limit) if isinstance(limit, int) else usual + _LONG_THOUGHT
    most_pictures = counts.pictures + counts.videos * plan.options.frames
    fewest_pictures = counts.pictures + counts.videos
    return Load(
        input_tokens=len(item.prompt) // 2 + most_pictures * _most_tokens(width, height),
        output_tokens=written,
        least_input_tokens=len(item.prompt) // 6 + fewest_pictures * _fewest_tokens(width, height),
        least_output_tokens=min(usual // 10, written),
    )


def _fewest_tokens(width: float, height: float) -> int:
    """Qwen3-VL counts a token for 32 by 32 pixels, and Gemma 3 counts 256 for any picture."""
    return min(int(width * height / 32**2), 256)


def _most_tokens(width: float, height: float) -> int:
    """gpt-4o-mini fits a picture within 2,048 by 768 pixels, and bills for it and for each tile of 512 by 512."""
    scale = min(1, 2048 / max(width, height), 768 / min(width, height))
    return 2833 + 5667 * math.ceil(width * scale / 512) * math.ceil(height * scale / 512)


def _size(media: Path | None, is_clip: bool) -> tuple[int, int]:
    with suppress(InputError, OSError, Image.DecompressionBombError):
        if media and is_clip:
            from ..media.video import displayed_size

            return displayed_size(media)
        if media:
            with Image.open(media) as image:
                return image.size
    return _USUAL_SIZE


def print_estimate(estimate: Estimate, reask: int = 0, reader: object = None, judge: object = "lexicon") -> None:
    """The run's options `reask`, `reader` and `judge` may add requests, which an estimate does not count."""
    if videos := estimate.parts.get("generation"):
        print(f"Nothing was sent. {videos.requests:,} videos are left to generate, and {estimate.saved:,} are saved.")
        return
    header = ["Part", "Requests", "Pictures", "Videos", "Tokens in", "Tokens out"]
    if estimate.price:
        header.append("Cost")
    loads = {**estimate.parts, "all": estimate.total}
    print_table(Table(header, [[name, *_cells(load, estimate.price)] for name, load in loads.items()]))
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
        f"the {estimate.saved:,} replies that are saved already": estimate.saved > 0,
        "asking again after unreadable answers": reask and not estimate.measured,
        "the reader's requests": reader is not None,
        "the judge's requests": judge != "lexicon",
    }
    if any(uncounted.values()):
        print(f"Not counted: {'; '.join(words for words, applies in uncounted.items() if applies)}.")
    for config, reason in estimate.omitted.items():
        print(escape_controls(f"Left out, {config}: {reason}"))


def _cells(load: Load, price: Price | None) -> list[str]:
    return [
        *(f"{count:,}" for count in (load.requests, load.pictures, load.videos)),
        _range(load.least_input_tokens, load.input_tokens, ","),
        _range(load.least_output_tokens, load.output_tokens, ","),
        *([_range(load.least_cost(price), load.cost(price), ",.4f")] if price else []),
    ]


def _range(least: float, most: float, form: str) -> str:
    return f"{most:{form}}" if least == most else f"{least:{form}} to {most:{form}}"
