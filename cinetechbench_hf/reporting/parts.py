"""Results cut into one part a config, and the parts gathered into fields that can stand side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..feedback import log
from ..groups import Group
from ..metric_specs import chief_metric, plain_key, spec_of
from ..records import ALL_CONFIGS, CONFIGS
from ..results import Result
from ..tasks import task_named
from ..taxonomy import MOVEMENT_FAMILIES
from . import names
from .reading import caveats, conditions, configs_of, data_kind, item_views, reading_items, untracked

OVERALL = ""  # stands for a group where a score is of the whole part
# These set the scale. A signature's other fields say how a model was asked, and are noted beside its name.
_SCORING = (
    "benchmark",
    "protocol",
    "reader",
    "model_reader",
    "judge",
    "originals",
    "estimator",
    "least_scale",
    "reference_pose_format",
    "clip_model",
)


@dataclass(frozen=True)
class Score:
    value: float
    interval: Sequence[float] | None = None
    is_untracked: bool = False  # mostly, so that it cannot be the best


@dataclass(frozen=True, eq=False)
class Part:
    """One config of a result. Its metrics have their plain keys."""

    result: Result
    config: str
    prefix: str  # of its metrics in the result

    @property
    def metrics(self) -> list[str]:
        own = (plain_key(key) for key in self.result.metrics if key == self.prefix + plain_key(key))
        return [metric for metric in own if spec_of(metric).spans_configs == (self.config == ALL_CONFIGS)]

    @cached_property
    def truths(self) -> list[tuple[str, str, str]]:
        """Each item's id, dimension and true label."""
        views = (view for view in item_views(self.result) if view.config == self.config)
        return sorted((view.id, each.dimension, each.truth) for view in views for each in view.findings)

    @cached_property
    def groups(self) -> list[Group]:
        own = {dimension for _, dimension, _ in self.truths}
        groups = map(Group.parse, self.result.groups)
        return [group for group in groups if len(self.result.signed.configs) < 2 or group.whole in own]

    @property
    def scoring(self) -> dict[str, str]:
        return {key: value for key, value in conditions(self.result).items() if key in _SCORING}

    @property
    def asking(self) -> dict[str, str]:
        others = (*_SCORING, "task", "data", "configs")
        return {key: value for key, value in conditions(self.result).items() if key not in others}

    def score(self, metric: str, group: str = OVERALL) -> Score | None:
        result = self.result
        if group == OVERALL:
            key, scores, intervals = self.prefix + metric, result.metrics, result.intervals
        else:
            key, scores, intervals = metric, result.groups.get(group, {}), result.group_intervals.get(group, {})
        return Score(scores[key], intervals.get(key), self._is_untracked(group)) if key in scores else None

    def _is_untracked(self, group: str) -> bool:
        return untracked(self.result).is_most or untracked(self.result, group).is_most

    def baselines(self, metric: str, group: str = OVERALL) -> dict[str, float]:
        if group == OVERALL:
            key = self.prefix + metric
            return {name: scores[key] for name, scores in self.result.baselines.items() if key in scores}
        return {name: by[group][metric] for name, by in self._group_baselines.items() if metric in by.get(group, ())}

    @cached_property
    def _group_baselines(self) -> Mapping[str, Mapping[str, Mapping[str, float]]]:
        with reading_items(self.result):
            return task_named(self.result.task).group_baselines(self.result)

    def has_data_of(self, other: "Part") -> bool:
        """A signature's hash covers all of a result's configs, so where those differ the items must tell."""
        if self.result.signed.configs == other.result.signed.configs:
            return conditions(self.result)["data"] == conditions(other.result)["data"]
        return bool(self.truths) and self.truths == other.truths


@dataclass(frozen=True)
class Field:
    """The parts of one config that were scored on the same items under the same rules."""

    parts: Sequence[Part]

    @property
    def config(self) -> str:
        return self.parts[0].config

    @property
    def subject(self) -> str:
        return names.subject(self.parts[0].result, data_kind(self.parts[0].result))

    @property
    def basis(self) -> tuple[str, frozenset[tuple[str, str]]]:
        """The kind of data, the benchmark and the rules."""
        return self.subject, frozenset(self.parts[0].scoring.items())

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(metric for part in self.parts for metric in part.metrics))

    @property
    def metric(self) -> str:
        return chief_metric(self.metrics)

    @cached_property
    def breakdown(self) -> dict[str, str]:
        """Each group to show, with its title: the dimensions, or a lone dimension's parts. The whole comes last."""
        order = list(names.benchmark_of(self.parts[0].result).group_order)
        found = dict.fromkeys(group for part in self.parts for group in part.groups)
        groups = [*(group for group in order if group in found), *(group for group in found if group not in order)]
        wholes = [group for group in groups if not group.part]
        if len(wholes) != 1:
            return {str(group): names.group_title(group.whole) for group in wholes} | {OVERALL: "All"}
        # Families of movement overlap its kinds.
        parts = [group for group in groups if group.part and group.part not in MOVEMENT_FAMILIES]
        shown = {str(group): names.group_title(group.part) for group in parts if len(parts) > 1}
        return shown | {OVERALL: names.group_title(wholes[0].whole)}

    def unlike(self, part: Part) -> list[str]:
        """Name what keeps a part out of this field."""
        first = self.parts[0]
        same_data = data_kind(first.result) == data_kind(part.result) and first.has_data_of(part)
        rules = [key for key in _SCORING if first.scoring.get(key) != part.scoring.get(key)]
        return ["data"] * (not same_data) + rules


def fields_by_config(results: Sequence[Result]) -> dict[str, list[Field]]:
    fields: dict[str, list[Field]] = {config: [] for config in CONFIGS}
    for part in (part for result in results for part in _parts(result)):
        known = fields[part.config]
        place = next((place for place, field in enumerate(known) if not field.unlike(part)), None)
        if place is not None:
            known[place] = Field([*known[place].parts, part])
            continue
        if known:
            models, differences = (part.result.model, known[0].parts[0].result.model), known[0].unlike(part)
            log.warning(
                "In %s, %r and %r are kept apart: they differ in %s.", part.config, *models, ", ".join(differences)
            )
        known.append(Field([part]))
    return {config: found for config, found in fields.items() if found}


def _parts(result: Result) -> list[Part]:
    for metric, caveat in caveats(result).items():
        log.warning("%r, %s: %s.", result.model, names.title(metric), caveat)
    return [part for config, prefix in configs_of(result).items() if (part := Part(result, config, prefix)).metrics]
