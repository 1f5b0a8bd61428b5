"""What is known of a metric wherever it is shown."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

PERCENT, SHARE = "percent", "0 to 1"


@dataclass(frozen=True)
class MetricSpec:
    key: str
    title: str
    unit: str
    meaning: str  # one sentence for readers
    _: KW_ONLY
    task: str
    lower_is_better: bool = False
    decimals: int = 3
    rank: int | None = None  # rankings and charts go by the metric with the lowest that a result has
    spans_configs: bool = False  # it is over stills and clips together
    in_groups: str | None = None  # the key that it goes by within a group, if another
    # A metric that is a mean over items needs only this: the value of one of `Result.items`, or None to skip it.
    of_item: Callable[[Any], float | None] | None = None
