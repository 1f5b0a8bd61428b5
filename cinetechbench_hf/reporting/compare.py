"""Which results can stand side by side, by one set of rules for every table, and whether two of them really differ."""

import json
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from ..errors import InputError, shorten, some
from ..feedback import log
from ..metric_specs import CLIPS, chief_metric, group_key, plain_key, spec_of, title
from ..notices import Notice
from ..records import TASK_CONFIGS
from ..results import Result
from ..scoring.statistics import Difference
from ..signature import ASKING_FIELDS, CONTROLS, OF_THE_MODEL, PICTURES
from ..taxonomy import Group
from .names import labels, may_lead
from .scorecard import Stored, read_results
from .views import view_of

T = TypeVar("T")

LEVEL = 0.05
DEVIATIONS = 2.0  # a gap of fewer standard deviations of the estimator's noise is undecided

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


# Testing two results


@dataclass(frozen=True, kw_only=True)
class GroupDifference(Difference):
    metric: str
    adjusted_p_value: float  # by Holm's method, over all the groups of a comparison


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The differences `a - b`, by metric and by group. docs/reference/files.md describes the fields."""

    a: str
    b: str
    signature: str
    metrics: dict[str, Difference]
    groups: dict[str, GroupDifference]
    warnings: list[str]
    estimator_noise: dict[str, float] = field(default_factory=dict)  # by metric; a smaller gap is undecided
    untracked: list[str] = field(default_factory=list)  # the metrics and groups in which either was mostly untracked

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)


def compare(a: Stored, b: Stored, *, across: str | Sequence[str] = ()) -> Comparison:
    """Give each metric's difference `a - b`, with its 95% interval and the p-value of a paired test.

    Takes results, scorecards, or their files or folders. It refuses two whose signatures are not comparable, but for
    the fields that `across` names. Scorecards are compared in each part that both have.
    """
    all_a, all_b = read_results(a), read_results(b)
    if {*map(_part_name, all_a)}.isdisjoint(map(_part_name, all_b)):  # one may lack a part of the other's overall
        all_a, all_b = read_results(a, by_part=True), read_results(b, by_part=True)
    firsts, seconds = _cut_to(all_a, all_b), _cut_to(all_b, all_a)
    fields = _checked_fields([across] if isinstance(across, str) else across, [*firsts, *seconds])
    pairs = [(first, second) for first in firsts for second in seconds if _part_name(first) == _part_name(second)]
    if not pairs and len(firsts) + len(seconds) > 2:
        has = (some(map(_part_name, results)) for results in (firsts, seconds))
        raise InputError("There is no part to compare: A has {}, and B has {}.".format(*has))
    comparison = _comparison(pairs or [(firsts[0], seconds[0])], fields)
    ours, theirs = ({part for each in side for part in _part_name(each).split("+")} for side in (all_a, all_b))
    if pairs and (alone := ours ^ theirs):
        comparison.warnings.append(Notice("not_compared", f"Only one of the two has {some(sorted(alone))}."))
    for warning in comparison.warnings:
        log.warning(warning)
    return comparison


def _cut_to(results: Sequence[Result], others: Sequence[Result]) -> list[Result]:
    """Replace a result on several configs by its parts, where the other side has them as separate results."""
    cut = []
    for result in results:
        parts = [part for other in others if (part := narrowed(result, other))]
        cut += parts or [result]
    return cut


def _part_name(result: Result) -> str:
    return "+".join(result.signed.configs) or result.task


def _checked_fields(across: Sequence[str], results: Sequence[Result]) -> list[str]:
    fields = [name.strip().lstrip("-").replace("-", "_") for name in across]
    known = {key for result in results for key in result.conditions} - {*ITEM_FIELDS, "benchmark"}
    if unknown := [name for name in fields if name not in known]:
        raise InputError(f"Cannot compare across '{shorten(unknown[0])}'. Choose from {some(sorted(known), 20)}.")
    return fields


def _comparison(pairs: Sequence[tuple[Result, Result]], across: Sequence[str]) -> Comparison:
    """With several pairs, the clips' metrics get their prefix, and each group names its part."""
    (a, b), signature = pairs[0], " ".join(first.signature for first, _ in pairs)
    found = Comparison(a=a.model, b=b.model, signature=signature, metrics={}, groups={}, warnings=[])
    groups: dict[str, tuple[str, Difference]] = {}
    for first, second in pairs:
        warnings = _check_comparable(first, second, across)
        if not (metrics := paired_tests(first, second, first.metrics)):
            raise InputError("The two results have no scored item in common, so there is nothing to compare.")
        noise = {key: margin for key in first.metrics if (margin := estimator_noise(first, second, key))}
        warnings += _warnings(first, second, metrics, noise)
        found.warnings.extend(each for each in warnings if each not in found.warnings)
        found.estimator_noise.update(noise)

        part = _part_name(first) if len(pairs) > 1 else ""
        prefix = CLIPS if part in TASK_CONFIGS[first.task][1:] else ""
        found.metrics.update({prefix + key: each for key, each in metrics.items()})
        if not (may_lead(first) and may_lead(second)):
            found.untracked.extend(metrics)
        metric = group_key(chief_metric([plain_key(key) for key in metrics]))
        for group, difference in _group_differences(first, second, metric).items():
            name = f"{part}: {group}" if part else str(group)
            groups[name] = metric, difference
            if not (may_lead(first, group) and may_lead(second, group)):
                found.untracked.append(name)
    adjusted = holm({name: difference.p_value for name, (_, difference) in groups.items()})
    for name, (metric, difference) in groups.items():
        found.groups[name] = GroupDifference(**asdict(difference), metric=metric, adjusted_p_value=adjusted[name])
    return found


def paired_tests(first: Result, second: Result, keys: Collection[str]) -> dict[str, Difference]:
    """Test each of `keys` that both results have, on the items that both scored."""
    found: dict[str, Difference] = {}
    for config in (config for config in first.parts if config in second.parts):
        ours, theirs = first.parts[config], second.parts[config]
        for metric in ours.metrics:
            key = first.key(metric, config)
            if key in keys and key not in found and metric in theirs.metrics:
                tested = ours.statistics[metric].against(theirs.statistics[metric])  # one test may cover several
                found |= {first.key(name, config): each for name, each in tested.items()}
    return {key: found[key] for key in keys if key in found and key in second.metrics}


def _group_differences(first: Result, second: Result, metric: str) -> dict[Group, Difference]:
    """Test each dimension. Its subgroups are left out, because each further test weakens the others."""
    ours, theirs = (
        {group: each.statistics[metric] for group, each in result.by_group.items() if metric in each.statistics}
        for result in (first, second)
    )
    return {
        group: tested[metric]
        for group in ours
        if not group.part and group in theirs and (tested := ours[group].against(theirs[group]))
    }


def estimator_noise(first: Result, second: Result, metric: str) -> float:
    """Give how far the gap between two means could move if the same clips were tracked again."""
    ours, theirs = (
        {row["id"]: row.get("uncertainty", {}).get(metric, 0) for row in result.items if metric in row}
        for result in (first, second)
    )
    shared = [name for name in ours if name in theirs]
    if not shared or metric not in second.metrics:
        return 0.0
    return DEVIATIONS * math.hypot(*(each[name] for name in shared for each in (ours, theirs))) / len(shared)


def holm(p_values: Mapping[T, float]) -> dict[T, float]:
    """Adjust p-values so that the chance of any false finding among them stays at the test's level."""
    adjusted, highest = {}, 0.0
    for place, key in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = adjusted[key] = max(highest, min(1.0, p_values[key] * (len(p_values) - place)))
    return adjusted


def _is_undecided(difference: float, noise: float) -> bool:
    return 0 < abs(difference) < noise


def verdict(metric: str, difference: float, p_value: float, noise: float) -> str:
    if _is_undecided(difference, noise):
        return "undecided"
    if p_value >= LEVEL:
        return "within noise" if difference else "equal"
    return "A is better" if (difference < 0) == spec_of(metric).lower_is_better else "B is better"


def _check_comparable(first: Result, second: Result, across: Sequence[str]) -> list[str]:
    """Refuse results that are not comparable, and give a warning for each kind of difference that is let through."""
    found = differences(first, second)
    if keys := [key for key in found.clashing if key not in across]:
        differing = in_words(["task"] if "task" in keys else keys, first, second)
        remedy = "Score both with the same data and options."
        if set(keys) <= set(ASKING_FIELDS):
            remedy += f" Or, if that is what you are testing, add {' '.join(f'{{across={key}}}' for key in keys)}."
        raise InputError(
            f"The results of '{shorten(first.model)}' and '{shorten(second.model)}' are not comparable: {differing}.",
            remedy,
        )
    warnings: list[str] = []
    if keys := [key for key in (*found.clashing, *found.minor) if key in across]:
        warnings.append(Notice("across", f"A and B differ on purpose: {in_words(keys, first, second)}."))
    if keys := [key for key in found.minor if key not in across]:
        text = f"A gap may come from how the models were asked: {in_words(keys, first, second)}."
        warnings.append(Notice("settings_differ", text))
    return warnings


def _warnings(
    first: Result, second: Result, metrics: dict[str, Difference], noise: dict[str, float]
) -> Iterator[Notice]:
    if "sample" in (first.agreed_data_kind, second.agreed_data_kind):
        yield Notice("sample_data", "These results are on the rendered sample, not on CineTechBench.")
    for letter, result in (("A", first), ("B", second)):
        for metric, caveat in view_of(result).caveats().items():
            yield Notice("score_in_doubt", f"{letter}, {title(metric)}: {caveat}.")
        for label in labels(result, "untracked"):
            yield Notice("poorly_tracked", f"{letter} has {label}. A gap in such clips says nothing of either camera.")
        if result.is_partial:
            lacking = ", ".join(f"{result.counts.get(status, 0)} {status}" for status in ("missing", "failed"))
            if left_out := result.counts.get("left_out"):
                lacking += f", {left_out} annotation rows left out"
            yield Notice("partial", f"{letter} is partial ({lacking}), so a gap may come from what it lacks.")
    ours, theirs = _items_scored(first), _items_scored(second)
    if fewer := [title(key) for key, each in metrics.items() if each.items < max(ours[key], theirs[key])]:
        counted = f"Only items that both results scored count in {', '.join(fewer)}"
        yield Notice("shared_items", f"{counted}, so the values can differ from those in the files.")
    if skipped := [title(key) for key in first.metrics | second.metrics if key not in metrics]:
        yield Notice(
            "not_compared", f"Not compared, as one result lacks them or no item has them in both: {', '.join(skipped)}."
        )
    if (fewest := min(each.items for each in metrics.values())) < 20:
        yield Notice("few_items", f"With under 20 items ({fewest}), the intervals are too narrow. Go by the p-values.")
    a, b = (shorten(result.settings.get("version")) for result in (first, second))
    if a != b:
        yield Notice("releases_differ", f"A was scored by release {a} and B by {b}, under the same rules.")
    if undecided := [title(key) for key, each in metrics.items() if _is_undecided(each.difference, noise.get(key, 0))]:
        text = f"The gap is within the camera estimator's own noise, so the order is undecided: {', '.join(undecided)}."
        yield Notice("within_estimator_noise", text)


def _items_scored(result: Result) -> dict[str, int]:
    return {
        result.key(metric, config): len(statistic.ids)
        for config, part in result.parts.items()
        for metric, statistic in part.statistics.items()
    }
