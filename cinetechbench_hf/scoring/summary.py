"""What each task makes of its rows: statistics for each config and each group. `Result.of` aggregates them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, get_args

from ..metric_specs import CLIPS
from ..records import ALL_CONFIGS, CONFIGS, Status
from ..taxonomy import Group
from .statistics import Statistic

Row = TypeVar("Row", bound=Mapping[str, Any])
Scores = dict[str, float]
Intervals = dict[str, list[float]]
Confusions = dict[str, dict[str, dict[str, int]]]  # dimension, true label, chosen label: count


@dataclass(frozen=True)
class Tallied:
    """The rows of one config or group, and their statistics."""

    rows: Sequence[Any]
    statistics: Sequence[Statistic]
    baselines: Mapping[str, Scores] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Summary:
    """All that follows from a result's rows. `details` and `omitted` are keyed as they are stored."""

    parts: Mapping[str, Tallied]  # by config; overall accuracy, which is over all of them, comes first, as ALL_CONFIGS
    groups: Mapping[Group, Tallied]
    counts: dict[str, int]
    partial: bool
    details: dict[str, Any]
    confusions: Confusions = field(default_factory=dict)
    omitted: dict[str, str] = field(default_factory=dict)


class Untracked(NamedTuple):
    """The clips whose camera could mostly not be tracked. They score as a frozen camera, which beats a wrong move."""

    clips: int = 0
    of: int = 0

    @property
    def is_most(self) -> bool:
        return 2 * self.clips > self.of


@dataclass(frozen=True)
class Figures:
    """A result's scores on one config or group, by the metrics' plain keys."""

    rows: Sequence[Any]
    metrics: Scores
    intervals: Intervals
    baselines: Mapping[str, Scores]
    statistics: Mapping[str, Statistic]  # for paired tests

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def untracked(self) -> Untracked:
        flags = [row["poorly_tracked"] for row in self.rows if "poorly_tracked" in row]
        return Untracked(sum(flags), len(flags))


def config_of(row: Mapping[str, Any]) -> str:
    """Generation has one config, so its rows do not name it."""
    return str(row.get("config", "generation"))


def by_config(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Split rows into stills and clips, in that order."""
    parts: dict[str, list[Row]] = {config: [] for config in CONFIGS}
    for row in rows:
        parts[config_of(row)].append(row)
    return {config: part for config, part in parts.items() if part}


def stored_key(name: str, config: str, configs: Collection[str]) -> str:
    """Give the key under which a result on `configs` stores a figure: beside stills, the clips' have a prefix."""
    own = [each for each in configs if each != ALL_CONFIGS]
    return CLIPS + name if config in own[1:] else name


def status_counts(rows: Iterable[Mapping[str, Any]]) -> dict[str, int]:
    counted = Counter(row["status"] for row in rows)
    return {"expected": counted.total(), **{status: counted[status] for status in get_args(Status)}}
