"""A score with its provenance, and the JSON file that stores it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

from .errors import InputError, OptionError, shorten
from .feedback import log
from .formats.files import write_text
from .metric_specs import METRICS
from .notices import code_of, with_code
from .records import TASK_CONFIGS, StrPath
from .signature import Signature

FORMAT_VERSION = 1
LOWER_IS_BETTER = frozenset(spec.key for spec in METRICS if spec.lower_is_better)

Scores = dict[str, float]
Intervals = dict[str, list[float]]


def make_signature(task: str, protocol: str, data: str, **settings: object) -> str:
    return str(Signature.of(task, protocol, data, **settings))


def parse_signature(signature: str) -> dict[str, str]:
    return dict(Signature.parse(signature).fields)


@dataclass(frozen=True, kw_only=True)
class Result:
    """What every scoring call returns. docs/reference/files.md describes the fields."""

    task: str
    model: str
    signature: str
    data_kind: str = "custom"  # "benchmark", "sample" or "custom"
    partial: bool = False  # some expected items have no score of their own
    metrics: Scores
    intervals: Intervals = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    groups: dict[str, Scores] = field(default_factory=dict)
    group_intervals: dict[str, Intervals] = field(default_factory=dict)
    group_sizes: dict[str, int] = field(default_factory=dict)
    baselines: dict[str, Scores] = field(default_factory=dict)
    confusions: dict[str, dict[str, dict[str, int]]] = field(default_factory=dict)  # group, truth, reply: count
    omitted: dict[str, str] = field(default_factory=dict)  # metric: why it is absent
    warnings: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)  # the task's own further figures
    items: list[Any] = field(default_factory=list, repr=False)  # rows of the task's own type

    @property
    def signed(self) -> Signature:
        return Signature.parse(self.signature)

    @property
    def settings(self) -> dict[str, str]:
        """The signature's fields."""
        return parse_signature(self.signature)

    @property
    def warning_codes(self) -> list[str | None]:
        """Each warning's code, or None for one that was stored with only its text."""
        return [code_of(warning) for warning in self.warnings]

    @property
    def has_failures(self) -> bool:
        return bool(self.counts.get("failed") or self.counts.get("further_failed"))

    def announce(self) -> "Result":
        """Log the warnings, so that no caller gets a doubtful number quietly."""
        for warning in self.warnings:
            log.warning(warning)
        return self

    def to_dict(self) -> dict[str, Any]:
        names = [spec.name for spec in fields(self)]
        if any(self.warning_codes):
            names.insert(names.index("warnings") + 1, "warning_codes")
        return {"format_version": FORMAT_VERSION, **{name: getattr(self, name) for name in names}}

    def to_json(self) -> str:
        """Give the JSON text, with one line for each item, so that thousands of clips stay small."""
        summary = {name: value for name, value in self.to_dict().items() if name != "items"}
        head = json.dumps(summary, indent=1, allow_nan=False).removesuffix("\n}")
        items = ",".join("\n  " + json.dumps(item, allow_nan=False) for item in self.items)
        return f'{head},\n "items": [{items}\n ]\n}}'

    def save(self, path: StrPath) -> None:
        write_text(Path(path), self.to_json() + "\n")

    @classmethod
    def load(cls, path: StrPath) -> "Result":
        from .formats.text import json_values, read_text

        values = json_values(read_text(Path(path)), str(path))
        return cls.from_dict(values[0][1] if len(values) == 1 else None, origin=str(path))

    @classmethod
    def from_dict(cls, document: object, origin: str = "The result") -> "Result":
        import msgspec

        def refused(problem: str) -> OptionError:
            return OptionError(
                f"{origin} {problem}.", "out", "Write one with `cinetechbench score ... --out RESULT.json`."
            )

        if not isinstance(document, Mapping) or "format_version" not in document:
            raise refused("is not a result file: it has no format_version")
        if document["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"{origin} has format version {shorten(repr(document['format_version']))}, and this release reads "
                f"version {FORMAT_VERSION}. Upgrade cinetechbench_hf."
            )
        known: dict[str, Any] = {}
        for spec in fields(cls):
            if spec.name in document:
                try:
                    form = list[dict[str, Any]] if spec.name == "items" else spec.type
                    known[spec.name] = msgspec.convert(document[spec.name], form)
                except msgspec.ValidationError:
                    raise refused(f"is damaged: {spec.name!r} has the wrong form") from None
            elif spec.name in ("task", "model", "signature", "metrics"):
                raise refused(f"is damaged: it has no {spec.name!r}")
        codes, texts = document.get("warning_codes"), known.get("warnings", [])
        if isinstance(codes, list) and len(codes) == len(texts):
            known["warnings"] = list(map(with_code, codes, texts))
        result = cls(**known)
        spans = [span for group in (result.intervals, *result.group_intervals.values()) for span in group.values()]
        tables = (result.metrics, *result.groups.values(), *result.baselines.values())
        figures = chain(*spans, *(scores.values() for scores in tables))
        if (
            result.task not in TASK_CONFIGS
            or any(len(span) != 2 for span in spans)
            or not all(abs(x) < 1e300 for x in figures)
        ):
            raise refused("is damaged: its task, a score or an interval is not valid")
        # Only a task knows how its items give its figures, and the tasks import this module.
        import_module(".tasks.checking", __package__).checked(result, origin)
        return result
