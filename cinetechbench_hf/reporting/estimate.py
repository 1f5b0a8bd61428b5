"""What a dry run finds: the requests, tokens and cost that are left."""

import json
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, field

from ..errors import escape_controls
from ..options import Price
from .table import Table, print_table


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


def print_estimate(estimate: Estimate, *, reasks: bool, has_reader: bool, has_model_judge: bool) -> None:
    """The keywords say which further requests the run would make. An estimate does not count those."""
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
        "asking again after unreadable answers": reasks and not estimate.measured,
        "the reader's requests": has_reader,
        "the judge's requests": has_model_judge,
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
