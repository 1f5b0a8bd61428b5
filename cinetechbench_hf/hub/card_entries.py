"""What a result says on a model card: an entry of `model-index` and a file of `.eval_results/` for each config."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..benchmark.hub_tasks import card_key, tasks
from ..errors import InputError, shorten
from ..feedback import log
from ..metric_specs import chief_metric, group_key, spec_of
from ..records import ALL_CONFIGS, CONFIG_SPECS
from ..reporting import names
from ..reporting.parts import Part
from ..reporting.reading import conditions, configs_of, data_kind, marks, untracked
from ..results import Result
from ..scoring.trajectories import LEAST_SCALE
from ..tasks import asked
from ..taxonomy import STILL_DIMENSIONS
from .front_matter import to_yaml

EVAL_RESULTS = ".eval_results"
KEY = "cinetechbench_entry"  # in `dataset.args`: marks an entry as ours, and says which

_STILLS_AND_CLIPS = replace(CONFIG_SPECS["image_qa"], title="Questions about stills and clips")
_DEFAULTS = {"protocol": "standard", "least_scale": str(LEAST_SCALE)}
# Only a whole result on the benchmark gets its Hub id. These have no owner, so they name no dataset on the Hub.
_OTHER_DATA = {
    "PARTIAL": ("partial", "PARTIAL run on {} (not a benchmark score)"),
    "UNTRACKED": ("untracked", "Mostly UNTRACKED run on {} (not a benchmark score)"),
    "SAMPLE": ("sample", "{} rendered SAMPLE (not the benchmark)"),
    "LOCAL DATA": ("local", "LOCAL DATA in {}'s format (not the benchmark)"),
}


@dataclass(frozen=True)
class Figure:
    key: str
    name: str
    value: float
    interval: Sequence[float] | None


@dataclass(frozen=True)
class CardEntry:
    result: Result
    config: str
    figures: list[Figure]

    @property
    def variant(self) -> list[str]:
        """The settings that give a score another meaning. A newer reader, or a run asked otherwise, replaces it."""
        settings = conditions(self.result)
        same = {"task", "benchmark", "configs", "reader", *asked.FIELDS}
        same |= set() if data_kind(self.result) == "custom" else {"data", "originals"}
        kept = [value for key, value in settings.items() if key not in same and value != _DEFAULTS.get(key)]
        return kept + ["blind"] * ("blind" in settings)

    @property
    def _variant_id(self) -> str:
        variant = "-".join(self.variant)
        spelt = re.sub(r"[^a-z0-9_.-]+", "-", variant.lower())[:80]
        digest = "" if spelt == variant else "-" + hashlib.sha256(ascii(variant).encode()).hexdigest()[:6]
        return self.config + (f"-{spelt}{digest}" if variant else "")

    @property
    def marks(self) -> list[str]:
        """A result with any of these is no benchmark score, and must not reach a leaderboard on the Hub."""
        return marks(self.result) + ["UNTRACKED"] * untracked(self.result).is_most

    @property
    def key(self) -> str:
        labels = (mark.split()[0].lower() for mark in self.marks)
        return "-".join([names.benchmark_of(self.result).name, *labels, self._variant_id])

    @property
    def file(self) -> str:
        return f"{EVAL_RESULTS}/{self.key}.yaml"

    @property
    def dataset(self) -> tuple[str, str]:
        """The dataset's id and name."""
        benchmark = names.benchmark_of(self.result)
        dataset, name = benchmark.hub_id, benchmark.title
        if self.marks:
            suffix, words = _OTHER_DATA[self.marks[0]]
            dataset, name = f"{benchmark.name}-{suffix}", words.format(name)
        notes = ["PARTIAL"] if "PARTIAL" in self.marks[1:] else []
        if "blind" in self.result.settings:
            notes.append("BLIND (no pictures)")
        if self.result.settings.get("protocol") == "paper":
            notes.append("paper protocol")
        return dataset, ", ".join([name, *notes, *untracked(self.result).notes])

    def model_index(self) -> dict[str, Any]:
        config, (dataset, dataset_name) = CONFIG_SPECS.get(self.config, _STILLS_AND_CLIPS), self.dataset
        from_text = "against" in self.result.settings and "conditioning" not in self.result.settings
        arguments = {KEY: self.key, "signature": self.result.signature}
        return {
            "task": {"type": "text-to-video" if from_text else config.hub_task, "name": config.title},
            "dataset": {
                "type": dataset,
                "name": dataset_name,
                **({} if self.config == ALL_CONFIGS else {"config": self.config}),
                "split": "test",
                "args": arguments,
            },
            "metrics": [
                {"type": figure.key, "name": figure.name, "value": float(figure.value)} | _interval(figure)
                for figure in self.figures
            ],
        }

    def eval_results(self, dataset: str) -> str:
        """Give the figures that are tasks of the dataset's `eval.yaml`. Their settings are in the notes."""
        benchmark = names.benchmark_of(self.result)
        known = tasks(benchmark, list(benchmark.fetch or configs_of(self.result)))
        return to_yaml(
            [
                {
                    "dataset": {"id": dataset, "task_id": task},
                    "value": float(figure.value),
                    "notes": f"{self.dataset[1]}: {figure.name}. {self.result.signature}",
                }
                for figure in self.figures
                if (task := f"{self.config}.{figure.key}") in known
            ]
        )


def eval_results_files(entries: Sequence[CardEntry], dataset: str | None) -> dict[str, str]:
    """Give `.eval_results/` by path. It takes only whole results on data that has a Hub id: `dataset`, or its own."""
    if dataset is not None and not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", dataset):
        raise InputError(f"'{shorten(dataset)}' is not the id of a dataset on the Hub. Write it as owner/name.")
    allowed = {"SAMPLE", "LOCAL DATA"} if dataset else set()
    named = [each for each in entries if allowed.issuperset(each.marks)]
    if len(named) < len(entries):
        log.info(
            "%s is only for whole, tracked results on a dataset on the Hub. If yours is there, name it with --dataset.",
            EVAL_RESULTS,
        )
    return {each.file: each.eval_results(dataset or each.dataset[0]) for each in named}


def card_entries(results: Sequence[Result]) -> list[CardEntry]:
    entries: dict[str, CardEntry] = {}
    for entry in (entry for result in results for entry in _entries(result)):
        earlier = entries.setdefault(entry.key, entry)
        if earlier.figures != entry.figures:
            raise InputError(
                f"The results of '{shorten(earlier.result.model)}' and '{shorten(entry.result.model)}' give different "
                f"scores for {entry.config}. A card is about one model, asked in one way: give one of them."
            )
    return list(entries.values())


def _entries(result: Result) -> Iterator[CardEntry]:
    benchmark = names.benchmark_of(result)
    for config, prefix in ({ALL_CONFIGS: ""} | configs_of(result)).items():
        metrics = Part(result, config, prefix).metrics
        figures = [
            Figure(key, _title(key), result.metrics[prefix + metric], result.intervals.get(prefix + metric))
            for metric in metrics
            for key in [card_key(benchmark, config, metric)]
        ]
        if benchmark.headline in metrics:
            figures += _by_dimension(result, group_key(chief_metric(metrics)), result.groups)
        elif metrics and not CONFIG_SPECS[config].is_clip:
            figures += _by_dimension(result, chief_metric(metrics), STILL_DIMENSIONS)
        if figures:
            yield CardEntry(result, config, figures)


def _by_dimension(result: Result, metric: str, dimensions: Iterable[str]) -> list[Figure]:
    figures = [
        Figure(
            f"{metric}_{dimension.lower().replace(' ', '_')}",
            f"{names.group_title(dimension)}: {_title(metric)}",
            result.groups[dimension][metric],
            result.group_intervals.get(dimension, {}).get(metric),
        )
        for dimension in dimensions
        if metric in result.groups.get(dimension, {})
    ]
    return figures if len(figures) > 1 else []


def _title(metric: str) -> str:
    return names.title(metric) + (
        ", %" if names.is_percent(metric) else ", lower is better" * spec_of(metric).lower_is_better
    )


def _interval(figure: Figure) -> dict[str, Any]:
    return {"args": {"interval_95": "{:.4g} to {:.4g}".format(*figure.interval)}} if figure.interval else {}
