"""What every task does to turn its rows into a result."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, TypeVar, get_args

from ..benchmark.odd_rows import OddRow, odd_row_warnings
from ..metric_specs import CLIPS, METRICS
from ..records import CONFIGS, Status
from ..results import Result
from ..scoring.statistics import Tally, intervals_of, values_of

Row = TypeVar("Row", bound=Mapping[str, Any])


def by_prefix(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Keep stills and clips apart, by the prefix of their metrics. The rows of a task with one config name none."""
    parts = ([row for row in rows if row.get("config") == config] for config in (*CONFIGS, None))
    return dict(zip(("", CLIPS), filter(None, parts), strict=False))


def status_counts(statuses: Iterable[Status]) -> dict[str, int]:
    counted = Counter(statuses)
    return {"expected": counted.total(), **{status: counted[status] for status in get_args(Status)}}


def item_tallies(result: Result) -> list[Tally]:
    """Tally the metrics whose spec works out each item's value."""
    return [
        Tally.of_means(values, prefix + spec.key)
        for spec in METRICS
        if spec.of_item and spec.task == result.task
        for prefix, rows in by_prefix(result.items).items()
        if (values := {row["id"]: value for row in rows if (value := spec.of_item(row)) is not None})
    ]


def with_item_metrics(result: Result) -> Result:
    tallies = item_tallies(result)
    return replace(
        result, metrics=result.metrics | values_of(tallies), intervals=result.intervals | intervals_of(tallies)
    )


def finished(result: Result, odd_rows: Sequence[OddRow] = ()) -> Result:
    """Add what no task sees to itself, and log the warnings. The source has logged its odd rows already."""
    left_out = sum(row.left_out for row in odd_rows)
    return replace(
        with_item_metrics(result.announce()),
        partial=result.partial or bool(left_out),
        counts=result.counts | ({"left_out": left_out} if left_out else {}),
        warnings=[*result.warnings, *odd_row_warnings(odd_rows)],
        details=result.details | ({"odd_rows": [asdict(row) for row in odd_rows]} if odd_rows else {}),
    )
