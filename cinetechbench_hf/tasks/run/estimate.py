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

from ...errors import InputError
from ...formats.journal import RunRow, read_rows
from ...records import Item
from .plan import Plan, asking_of
from .rows import RunSettings, adopted, is_done

_USUAL_SIZE = (1920, 1080)  # stands in for media that cannot be measured
_LONG_THOUGHT = 4000  # tokens, as a reasoning model's mean over a run

Price = tuple[float, float]  # of a million tokens, in and out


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


def check_price(price: Price | None, dry_run: bool) -> None:
    if price is not None and not dry_run:
        raise InputError("--price is for the estimate that --dry-run gives. Add that, or leave it out.")
    if price is not None and (len(price) != 2 or not all(0 <= each < math.inf for each in price)):
        raise InputError("A price is two numbers of 0 or more: that of a million tokens in, and out, as in 2.5,10.")


def estimate(plans: Iterable[Plan], price: Price | None, omitted: Mapping[str, str]) -> Estimate:
    parts: dict[str, Load] = {}
    measured: dict[str, int] = {}
    saved, size_of = 0, cache(_size)
    for plan in plans:
        rows = adopted(read_rows(plan.out)[0] if plan.out.exists() else {}, plan.out, plan.source, plan.settings)
        pending = plan.pending(rows)
        saved += pending.saved
        for config in dict.fromkeys(trial.item.config for trial in plan.wanted):
            items = [trial.item for trial in pending.trials if trial.item.config == config]
            parts[config] = sum((_counts(item, plan.settings) for item in items), Load())
            if billed := [row for row in rows.values() if row.get("config") == config and _has_tokens(row)]:
                measured[config] = len(billed)
                parts[config] += _measured_tokens(billed, len(items))
            else:
                for item in items:
                    size = size_of(pending.media.get(item.id), item.is_clip)
                    parts[config] += _guessed_tokens(item, size, plan.settings)
    return Estimate(parts, omitted, saved, price, measured)


def _counts(item: Item, settings: RunSettings) -> Load:
    if settings.blind:
        return Load(requests=1)
    if item.is_clip and settings.as_video:
        return Load(requests=1, videos=1)
    return Load(requests=1, pictures=settings.frames if item.is_clip else 1)


def _has_tokens(row: RunRow) -> bool:
    return is_done(row) and bool(row.get("input_tokens"))


def _measured_tokens(billed: Sequence[RunRow], requests: int) -> Load:
    read = round(requests * fmean(row.get("input_tokens") or 0 for row in billed))
    written = round(requests * fmean(row.get("output_tokens") or 0 for row in billed))
    return Load(input_tokens=read, output_tokens=written, least_input_tokens=read, least_output_tokens=written)


def _guessed_tokens(item: Item, size: tuple[int, int], settings: RunSettings) -> Load:
    """Give the range from a model that is sparing with pictures and words to one that is not, and thinks first."""
    counts = _counts(item, settings)
    longest = (settings.frame_size if item.is_clip else settings.image_size) or max(size)
    width, height = (side * min(1, longest / max(size)) for side in size)
    usual = asking_of(settings.task).usual_tokens
    limit = settings.model.get("max_tokens")
    written = min(usual + _LONG_THOUGHT, limit) if isinstance(limit, int) else usual + _LONG_THOUGHT
    most_pictures, fewest_pictures = counts.pictures + counts.videos * settings.frames, counts.pictures + counts.videos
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
            from ...media.video import displayed_size

            return displayed_size(media)
        if media:
            with Image.open(media) as image:
                return image.size
    return _USUAL_SIZE
