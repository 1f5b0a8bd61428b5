"""Which results can stand side by side, and which may come first: one set of rules for every table and test."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from ..errors import shorten
from ..results import Result
from ..signature import ASKING_FIELDS, CONTROLS, OF_THE_MODEL, PICTURES
from ..taxonomy import Group
from .names import untracked
from .views import view_of

T = TypeVar("T")

# The fields of a signature that say what was scored, and by which rules. The others say how the model was asked.
ITEM_FIELDS = ("task", "data", "configs")
RULE_FIELDS = (
    "benchmark",
    "protocol",
    "reader",
    "model_reader",
    "judge",
    "originals",
    "suite",
    "estimator",
    "least_scale",
    "reference_pose_format",
    "clip_model",
)


class Differences(NamedTuple):
    """The fields in which two signatures differ, by how much that matters."""

    scoring: list[str]  # other items or rules: the scores are on different scales, and never share a table
    asking: list[str]  # the models were asked differently: ranked apart, but a paper's table names it in each row
    minor: list[str]  # only one result records it, or each model needs its own value: this gets a warning

    @property
    def clashing(self) -> list[str]:
        return [*self.scoring, *self.asking]


def differences(first: Result, second: Result) -> Differences:
    ours, theirs = first.conditions, second.conditions
    found = Differences([], [], [])
    for key in ours | theirs:
        if ours.get(key) == theirs.get(key) or (key in PICTURES and "blind" in ours | theirs):
            continue
        is_unknown = key in ASKING_FIELDS and key not in CONTROLS and not (key in ours and key in theirs)
        suits_the_model = key in OF_THE_MODEL and not (key == "temperature" and first.model == second.model)
        if key in ITEM_FIELDS or key in RULE_FIELDS:
            found.scoring.append(key)
        elif is_unknown or suits_the_model:
            found.minor.append(key)
        else:
            found.asking.append(key)
    return found


def in_words(keys: Iterable[str], first: Result, second: Result) -> str:
    a, b = (result.conditions | result.settings | {"task": result.task} for result in (first, second))
    return "; ".join(f"{shorten(key)} is {value_in(a, key)} against {value_in(b, key)}" for key in keys)


def value_in(fields: Mapping[str, str], key: str) -> str:
    is_unknown = key in (*PICTURES, "temperature", "reask")
    return shorten(fields.get(key, "unknown" if is_unknown else "not set"))


def can_rank_together(first: Result, second: Result) -> bool:
    return first.agreed_data_kind == second.agreed_data_kind and not differences(first, second).clashing


def may_lead(result: Result, group: Group | None = None) -> bool:
    """An untracked clip scores as a frozen camera, which beats a wrong move. So mostly untracked scores win nothing."""
    return not (untracked(result).is_most or untracked(result, group).is_most)


@dataclass(frozen=True, eq=False)
class Part:
    """One config of a result."""

    result: Result
    config: str

    @property
    def rules(self) -> dict[str, str]:
        return {key: value for key, value in self.result.conditions.items() if key in RULE_FIELDS}

    @property
    def asking(self) -> dict[str, str]:
        return {key: value for key, value in self.result.conditions.items() if key not in ITEM_FIELDS + RULE_FIELDS}

    @cached_property
    def _truths(self) -> list[tuple[str, str, str]]:
        items = (item for item in view_of(self.result).items() if item.config == self.config)
        return sorted((item.id, each.dimension, each.truth) for item in items for each in item.findings)

    def has_data_of(self, other: "Part") -> bool:
        """A signature's hash covers all of a result's configs, so where those differ, the items are compared."""
        if self.result.agreed_data_kind != other.result.agreed_data_kind:
            return False
        if self.result.signed.configs == other.result.signed.configs:
            return self.result.conditions["data"] == other.result.conditions["data"]
        return bool(self._truths) and self._truths == other._truths

    def scoring_differences(self, other: "Part") -> list[str]:
        """Name what puts the same config of another result on a different scale."""
        rules = [key for key in differences(self.result, other.result).scoring if key in RULE_FIELDS]
        return rules if self.has_data_of(other) else ["data", *rules]


def narrowed(result: Result, like: Result) -> Result | None:
    """Give `result` on `like`'s one config, if it has that config among others, and the same items in it."""
    own, wanted = result.signed.configs, like.signed.configs
    # A headline metric is over all the configs, so no part of a result can stand for it.
    if result.task != like.task or len(wanted) != 1 or not {*wanted} < {*own} or result.benchmark.headline:
        return None
    (config,) = wanted
    if not Part(result, config).has_data_of(Part(like, config)):
        return None
    return result.narrowed(config, like.settings["data"])


def gathered(things: Iterable[T], belong_together: Callable[[T, T], bool]) -> list[list[T]]:
    """Put each thing in the first set whose members it all belongs with, or else in a new one."""
    sets: list[list[T]] = []
    for thing in things:
        home = next((members for members in sets if all(belong_together(other, thing) for other in members)), None)
        if home is None:
            sets.append([thing])
        else:
            home.append(thing)
    return sets
