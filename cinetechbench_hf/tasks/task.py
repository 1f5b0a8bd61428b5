"""What a task gives to everything outside its folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..records import Item
from ..results import Result, Scores
from ..scoring.statistics import Statistic
from .views import ItemView, Lead, Untracked


@dataclass(frozen=True)
class Printout:
    """What the terminal shows of a task's own."""

    figures: Mapping[str, str] = field(default_factory=dict)
    table: Sequence[Sequence[str]] = ()  # of texts; the first row is the header


@dataclass(frozen=True)
class Asking:
    """How `run` treats a task whose items are put to a chat model."""

    usual_tokens: int = 10  # of a reply, for a dry run's estimate
    has_judge: bool = False
    has_reader: bool = False
    needs_every_item: tuple[str, ...] = ()  # under these protocols, a trial of a few items cannot be scored
    is_unreadable: Callable[[str, Item, str], bool] | None = None  # of a reply and its protocol; it may be asked again


@dataclass(frozen=True, kw_only=True)
class Task:
    """Its configs are those that name it in `records.CONFIG_SPECS`."""

    title: str
    score: Callable[..., Result]
    summarised: Callable[[Result], Result]  # with every figure worked out from its items
    tallies: Callable[[Result], Sequence[Statistic]]  # from a result's items, so that a stored result can be tested
    group_tallies: Callable[[Result], Mapping[str, Statistic]]
    view: Callable[[Any, Result], ItemView]  # one of a result's items
    worst_shown: int | None  # items in a report; None for a table of them all
    asking: Asking | None = None
    # Each baseline's scores by group, from a result's items.
    group_baselines: Callable[[Result], Mapping[str, Mapping[str, Scores]]] = lambda result: {}
    grouped_by: str = "dimension"
    figures: Callable[[Result], dict[str, str]] = lambda result: {}  # for pages: each name to a value in words
    caveats: Callable[[Result], dict[str, str]] = lambda result: {}  # each metric to words that stand beside its score
    # Each metric to each item's standard deviation, where an estimator's own noise is in the scores.
    noise: Callable[[Result], dict[str, dict[str, float]]] = lambda result: {}
    untracked: Callable[[Result, str], Untracked] = lambda result, group: Untracked()  # "" for all the groups
    lead: Callable[[Result], Lead | None] = lambda result: None
    remark: Callable[[Result], str] = lambda result: ""  # what a reader must know of all its scores
    videos: Callable[[Result], Mapping[str, Mapping[str, Path]]] = lambda result: {}  # by item and side, if at hand
    printout: Callable[[Result], Printout] = lambda result: Printout()
