"""A built dataset folder: its manifest, card and `eval.yaml`, and reading it back without importing `datasets`."""

import hashlib
import json
import string
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import InputError, shorten
from ..formats.files import MEDIA_SUFFIXES, write_bytes
from ..formats.text import check_limits, read_json, unreadable
from ..locations import bundled, cache_dir
from ..metric_specs import CLIPS, METRICS, spec_of
from ..records import ALL_CONFIGS, CONFIG_SPECS, CONFIGS, TASK_CONFIGS, Item
from ..taxonomy import DIMENSIONS
from . import BENCHMARKS, benchmark_named
from .odd_rows import OddRow
from .prompts import PROMPTS_VERSION
from .spec import Benchmark

MANIFEST = "cinetechbench.json"
FORMAT_VERSION = 1
MEDIA_COLUMNS = ("image", "video", "first_frame", "last_frame")
_TITLES = {"sample": "{} rendered sample", "custom": "Film technique data in {}'s format"}
EVAL_YAML = "eval.yaml"


def fingerprint(items: Iterable[Item]) -> str:
    """Hash all that a score depends on, whatever the order of the rows and however the files were saved."""
    facts = []
    for item in items:
        truth = sorted(item.options.items()), sorted(item.labels.items()), (item.description or "").split()
        facts.append(json.dumps([item.id, item.dimension, item.label, item.answer, *truth]))
    return hashlib.sha256("\n".join(sorted(facts)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class BuiltConfig:
    kind: str
    fingerprint: str
    rows: int
    media: int  # rows that hold their still or clip
    files: list[str]
    odd_rows: tuple[OddRow, ...] = ()

    def __post_init__(self) -> None:
        if any(not name.startswith("data/") or ".." in name.split("/") or "\\" in name for name in self.files):
            raise ValueError("a file lies outside the folder")


@dataclass(frozen=True)
class Manifest:
    """What a built folder holds, and where it came from."""

    upstream: bool  # derived from upstream's annotations, whose licence forbids sharing that
    configs: dict[str, BuiltConfig]
    benchmark: str | None = None

    def to_json(self) -> str:
        # Empty keys are left out, so that earlier releases can read the folder.
        fields = asdict(
            self, dict_factory=lambda pairs: {key: value for key, value in pairs if value not in ((), None)}
        )
        return json.dumps({"format_version": FORMAT_VERSION, **fields}, indent=1) + "\n"

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        import msgspec

        document = read_json(folder / MANIFEST)
        if isinstance(document, dict) and (version := document.get("format_version")) not in (None, FORMAT_VERSION):
            raise InputError(f"{folder} has format version {shorten(version)}. Upgrade cinetechbench_hf.")
        with unreadable(f"{folder / MANIFEST} is damaged", "Build the folder again."):
            found = msgspec.convert(document, cls)
        return replace(found, configs={name: found.configs[name] for name in CONFIGS if name in found.configs})


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow.parquet as pq

    with unreadable(f"{path} is missing or damaged", "Build the folder again."), pq.ParquetFile(path) as file:
        yield file


def items_in(shard: Path, config: str) -> list[Item]:
    with _opened(shard) as file:
        check_limits(str(shard), rows=file.metadata.num_rows)
        columns = [name for name in file.schema_arrow.names if name not in MEDIA_COLUMNS]
        return [_item(row, config) for row in file.read(columns=columns, use_threads=False).to_pylist()]


def _item(row: dict[str, Any], config: str) -> Item:
    texts = ("source_url", "dimension", "label", "answer", "start", "end", "file_name")
    labels = row["reference"] if CONFIG_SPECS[config].truth == "labels" else {}
    return Item(
        row["id"],
        config,
        row["prompt"],
        options=dict(zip(string.ascii_uppercase, row.get("options") or [], strict=False)),
        labels={name: labels[name] for name in DIMENSIONS if labels.get(name)},
        description=row.get("description"),
        **{name: row.get(name) or "" for name in texts},
    )


def media_in(shard: Path, column: str) -> Iterator[tuple[str, Path]]:
    """Give each row's id, and its embedded still or clip as a file in the cache."""
    with _opened(shard) as file:
        for batch in file.iter_batches(batch_size=4, columns=["id", column]):
            for row in batch.to_pylist():
                if row[column] and (content := row[column]["bytes"]):
                    suffix = Path(row[column]["path"] or "").suffix.lower()
                    suffix = suffix if suffix in MEDIA_SUFFIXES else ""
                    target = cache_dir("media") / (hashlib.sha256(content).hexdigest() + suffix)
                    if not target.is_file() or target.stat().st_size != len(content):
                        write_bytes(target, content)
                    yield row["id"], target


def _origin(manifest: Manifest) -> str:
    kinds = {config.kind for config in manifest.configs.values()}
    if manifest.upstream or kinds == {"benchmark"}:
        return "upstream"
    return "sample" if kinds == {"sample"} else "custom"


def dataset_title(manifest: Manifest) -> str:
    return _TITLES.get(_origin(manifest), "{}").format(benchmark_named(manifest.benchmark).title)


def dataset_card(manifest: Manifest) -> str:
    import jinja2

    benchmark, loader = benchmark_named(manifest.benchmark), jinja2.FileSystemLoader(bundled("dataset_card"))
    templates = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    return templates.get_template(benchmark.card).render(
        benchmark=benchmark,
        title=dataset_title(manifest),
        origin=_origin(manifest),
        verified=all(config.kind == "benchmark" for config in manifest.configs.values()),
        configs=manifest.configs,
        specs=CONFIG_SPECS,
        taxonomy=benchmark.labels,
        prompts_version=PROMPTS_VERSION,
    )


def card_key(benchmark: Benchmark, config: str, metric: str) -> str:
    """Give a metric's key on the Hub. If stills and clips share a metric, the clips' key has a prefix."""
    if metric == benchmark.headline:
        return metric
    spec = CONFIG_SPECS[config]
    return CLIPS + metric if spec.is_clip and len(TASK_CONFIGS[spec.task]) > 1 else metric


def tasks(benchmark: Benchmark, configs: Sequence[str]) -> dict[str, str]:
    """Give the tasks of `eval.yaml`, as a config by task id. An entry of `.eval_results` may name only these.

    On the Hub a task is one number. One that spans several configs is listed under the first.
    """
    headlines = {each.headline for each in BENCHMARKS}
    found = {
        f"{config}.{card_key(benchmark, config, spec.key)}": config
        for config in configs
        for spec in METRICS
        if spec.task == CONFIG_SPECS[config].task and spec.key not in headlines
    }
    if metric := benchmark.headline:
        return {f"{ALL_CONFIGS if spec_of(metric).spans_configs else configs[0]}.{metric}": configs[0]} | found
    return found


def eval_yaml(manifest: Manifest) -> str:
    benchmark = benchmark_named(manifest.benchmark)
    about = {
        "name": dataset_title(manifest),
        "description": benchmark.credit.summary if benchmark.credit else benchmark.title,
        "evaluation_framework": "cinetechbench",
    }
    lines = [f"{key}: {json.dumps(text)}" for key, text in about.items()] + ["tasks:"]
    for task, config in tasks(benchmark, list(manifest.configs)).items():
        lines += [f"  - id: {task}", f"    config: {config}", "    split: test"]
    return "\n".join(lines) + "\n"
