"""What is known of a metric wherever it is shown."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..errors import WorkError, gist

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

    def values_by_id(self, rows: Iterable[Any]) -> dict[str, float]:
        try:
            return {row["id"]: value for row in rows if self.of_item and (value := self.of_item(row)) is not None}
        except Exception as error:  # else loading a result would blame the file
            raise WorkError(f"The metric {self.key} raised {type(error).__name__}: {gist(error)}") from error
