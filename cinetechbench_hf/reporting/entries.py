"""A leaderboard's entry: a model's replies without any label, and the result that scoring them again gives.

What only a paid model or a generator's videos could score again is stored as figures, and is shown as self-reported.
The signature alone decides which of the two an entry is.
"""

import hashlib
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal

import msgspec

from ..benchmark import benchmark_named
from ..benchmark.options import reordered, rotated
from ..benchmark.sources import Source, open_source
from ..cache import Store
from ..errors import InputError, shorten
from ..formats.predictions.replies import reply_of
from ..judges.lexicon import LexiconJudge
from ..limits import MAX_REPEATS
from ..metric_specs import spec_of
from ..records import ALL_CONFIGS, PATH_PROTOCOLS, PROTOCOLS, TASK_CONFIGS, Item, Prediction, check_protocol
from ..results import Result
from ..scoring.choices import READER_VERSION
from ..scoring.summary import Figures, Summary, Tallied, config_of
from ..signature import ASKING_FIELDS, Signature
from ..tasks import answers, descriptions
from ..tasks.data_index import folder_name, is_data_of
from ..tasks.matching import Place
from ..tasks.references import matched_to
from ..taxonomy import Group
from ..version import __version__
from .scorecard import ENTRIES

Number = Annotated[float, msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)]  # which leaves out NaN
Count = Annotated[int, msgspec.Meta(ge=0, le=100_000)]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]

STORE = Store("boards")  # each entry's result, and the paired tests between entries


@dataclass(frozen=True, kw_only=True)
class Listed(Result):
    """A result on a board."""

    link: str = ""
    digest: str = ""  # of all that its figures depend on


class Reply(msgspec.Struct, omit_defaults=True):
    id: str
    text: str = ""
    failed: bool = False
    score: Number | None = None  # for Yes
    order: str = ""  # the letters of the data's options, if the model saw them in another order
    repeat: Annotated[int, msgspec.Meta(ge=0, lt=MAX_REPEATS)] = 0
    rotation: Count = 0


class Stated(msgspec.Struct, omit_defaults=True):
    """The self-reported figures of one config or dimension."""

    config: str
    metrics: dict[str, Number]
    intervals: dict[str, tuple[Number, Number]]
    size: Count
    untracked: Count = 0


class Entry(msgspec.Struct, omit_defaults=True, kw_only=True):
    format_version: Literal[1]
    model: Name
    link: Annotated[str, msgspec.Meta(pattern=r"\A(https?://[^\s\"<>]+)?\Z", max_length=500)] = ""
    signature: Annotated[str, msgspec.Meta(max_length=2000)]
    replies: list[Reply] = []
    parts: Annotated[list[Stated], msgspec.Meta(max_length=3)] = []
    dimensions: Annotated[dict[Name, Stated], msgspec.Meta(max_length=50)] = {}
    partial: bool = False
    counts: Annotated[dict[Name, Count], msgspec.Meta(max_length=20)] = {}

    @classmethod
    def read(cls, document: object) -> "Entry":
        try:
            entry = msgspec.convert(document, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"It is not a valid entry: {shorten(error, 200)}.") from None
        signed = entry.signed.fields
        configs = [config for config in TASK_CONFIGS.get(signed.get("task", ""), ()) if config in entry.signed.configs]
        if not (
            "data" in signed and (configs or signed.get("task") == "generation") and configs == entry.signed.configs
        ):
            raise InputError("Its signature names no task, configs or data that this release knows.")
        check_protocol(signed.get("protocol", ""), PATH_PROTOCOLS if signed["task"] == "generation" else PROTOCOLS)
        benchmark_named(signed.get("benchmark"))
        return entry

    @property
    def signed(self) -> Signature:
        return Signature.parse(self.signature)

    @property
    def file(self) -> str:
        """A model has one file for each set of conditions, which a later entry replaces."""
        conditions = self.signed.conditions
        if can_be_scored_again(self.signed):  # by the board's own release of these
            conditions |= {"reader": "", "judge": ""}
        digest = hashlib.sha256(json.dumps([self.model, conditions], sort_keys=True).encode()).hexdigest()
        words = re.findall(r"[a-z0-9]+", self.model.lower()[:60])
        return f"{ENTRIES}/{'-'.join([*words, self.signed.fields['task'], digest[:8]])}.json"

    def to_bytes(self) -> bytes:
        return json.dumps(msgspec.to_builtins(self), indent=1).encode() + b"\n"


def can_be_scored_again(signature: Signature) -> bool:
    signed = signature.fields
    is_offline = "model_reader" not in signed and signed.get("judge", "lexicon-").startswith("lexicon-")
    return is_offline and signed["task"] != "generation"


class Sources:
    """Finds the data that a signature names: the data given, the sample, or a benchmark as its authors publish it."""

    def __init__(self, given: Source | None) -> None:
        self._given = given
        self._found: dict[tuple[str | None, ...], tuple[Source, str] | InputError] = {}

    def of(self, signature: Signature) -> tuple[Source, str]:
        """Give the data, and its own word on what kind it is."""
        key = tuple(map(signature.fields.get, ("task", "benchmark", "configs", "data")))
        if key not in self._found:
            try:
                self._found[key] = self._find(signature)
            except InputError as error:  # kept, so that a download which fails is tried once
                self._found[key] = error
        if isinstance(found := self._found[key], InputError):
            raise found
        return found

    def _find(self, signature: Signature) -> tuple[Source, str]:
        benchmark = benchmark_named(signature.fields.get("benchmark"))
        candidates = [self._given] if self._given and self._given.benchmark is benchmark else []
        if signature.data_kind in ("sample", "benchmark"):
            candidates.append(open_source("sample" if signature.data_kind == "sample" else benchmark.name))
        for source in candidates:
            if is_data_of(signature, source):
                return source, source.kind_of(signature.configs)
        raise InputError(
            f"It was scored on other data ({shorten(signature.fields['data'])}).", "Give that data as {data}."
        )


# From a result to entries


def entries_of(result: Result, sources: Sources, model: str, link: str) -> Iterator[Entry]:
    """Give an entry for each config, so that every model meets all others that did that part.

    Configs stay together where the benchmark's headline spans them, and in what is self-reported.
    """

    def entry(signature: Signature, **content: Any) -> Entry:
        made = Entry(format_version=1, model=model, link=link, signature=str(signature), **content)
        return Entry.read(msgspec.to_builtins(made))

    signature = Signature(result.settings | result.conditions | {"data": result.settings["data"]})
    if not can_be_scored_again(signature):
        parts = [_stated(config, figures) for config, figures in result.parts.items()]
        wholes = {group.whole: figures for group, figures in result.by_group.items() if not group.part}
        dimensions = {name: _stated(config_of(figures.rows[0]), figures) for name, figures in wholes.items()}
        yield entry(signature, parts=parts, dimensions=dimensions, partial=result.is_partial, counts=result.counts)
        return
    source, _ = sources.of(signature)
    for configs in [result.configs] if result.benchmark.headline else [[config] for config in result.configs]:
        items = {(config, item.id): item for config in configs for item in source.items(config)}
        rows = [row for row in result.items if row["config"] in configs]
        replies = [reply for row in rows for reply in _replies(row, items[row["config"], row["id"]])]
        own = {"configs": "+".join(configs), "data": source.stamp(configs)}
        yield entry(Signature({**signature.fields, **own}), replies=replies)


def _stated(config: str, figures: Figures) -> Stated:
    intervals = {metric: (low, high) for metric, (low, high) in figures.intervals.items()}
    size = figures.untracked.of or figures.size  # clips that were not scored must not dilute the untracked share
    return Stated(config, figures.metrics, intervals, size, figures.untracked.clips)


def _replies(row: Mapping[str, Any], item: Item) -> Iterator[Reply]:
    """A result keeps the text of a question's first asking, and only the letters chosen in the others."""
    order = ""
    if row.get("options", {}) != item.options:
        letters = {text: letter for letter, text in item.options.items()}
        order = "".join(letters.get(text, "?") for text in row["options"].values())
    first: dict[str, Any] = {**row, "choice": row.get("reply") or row.get("description"), "repeat": 0, "rotation": 0}
    for asking in [first, *row.get("trials", ())[1:]]:
        if asking["status"] != "missing":
            text, failed = asking["choice"] or "", asking["status"] == "failed"
            yield Reply(item.id, text, failed, asking.get("score"), order, asking["repeat"], asking["rotation"])


# From an entry to a result


def listed(document: object, sources: Sources) -> Listed:
    entry = Entry.read(document)
    signature = entry.signed
    if not can_be_scored_again(signature):
        return Listed.stated(_stated_summary(entry), signature, model=entry.model, link=entry.link, counts=entry.counts)
    source, kind = sources.of(signature)
    left_out = [row.left_out for row in source.odd_rows(signature.configs)]
    facts = [document, kind, source.configs, left_out, __version__, READER_VERSION, LexiconJudge.name]
    digest = hashlib.sha256(json.dumps(facts).encode()).hexdigest()
    if (content := STORE.find(digest)) is None:
        result = _scored_again(entry, source)
        content = json.dumps({spec.name: getattr(result, spec.name) for spec in fields(result)}).encode()
        STORE.keep(digest, content)
    stored = json.loads(content) | {"data_name": folder_name(source) if kind == "custom" else ""}
    if not stored["metrics"]:
        raise InputError("Its replies give no score.")
    return Listed(**stored, link=entry.link, digest=digest)


def _scored_again(entry: Entry, source: Source) -> Result:
    """Take nothing from the entry but its replies, its protocol, and how the model was asked."""
    signature = entry.signed
    if not entry.replies:
        raise InputError("It holds no replies.")
    items = {item.id: item for config in signature.configs for item in source.items(config)}
    askings: dict[Place, tuple[Item, Prediction]] = {}
    for reply in entry.replies:
        if (item := items.get(reply.id)) is None:
            raise InputError(f"The data has no item '{shorten(reply.id)}'.")
        if reply.order and sorted(reply.order) != sorted(item.options):
            raise InputError(f"The order of the options of '{shorten(reply.id)}' does not fit the question.")
        if (place := (item.config, item.id, reply.repeat, reply.rotation)) in askings:
            raise InputError(f"'{shorten(reply.id)}' has two replies.")
        shown = rotated(reordered(item, reply.order) if reply.order else item, reply.rotation)
        given = Prediction(item.id, "", error="failed") if reply.failed else reply_of(item.id, reply.text, item.id)
        askings[place] = (shown, replace(given, score=reply.score))
    asked = {key: signature.fields[key] for key in ASKING_FIELDS if key in signature.fields}
    matched = replace(matched_to(source, signature.configs, askings), model=entry.model, asked=asked, warnings=[])
    if signature.fields["task"] == "qa":
        return answers.score_matched(matched, signature.protocol)
    return descriptions.score_matched(matched, signature.protocol, LexiconJudge())


@dataclass(frozen=True)
class _Untested:
    """Stated figures as a `Statistic`. They have no items, so no paired test can be made."""

    stated: Stated
    ids: Sequence[str] = ()

    def values(self) -> dict[str, float]:
        return self.stated.metrics

    def intervals(self) -> dict[str, list[float]]:
        return {metric: list(span) for metric, span in self.stated.intervals.items()}

    def against(self, other: object) -> dict[str, Any]:
        return {}


def _stated_summary(entry: Entry) -> Summary:
    task = entry.signed.fields["task"]

    def tallied(stated: Stated) -> Tallied:
        if stated.config not in (*TASK_CONFIGS[task], ALL_CONFIGS):
            raise InputError(f"'{shorten(stated.config)}' is no config of its task.")
        # Tables count the rows and the untracked ones, and read nothing else of them.
        lost, tracked = ({"config": stated.config, "poorly_tracked": flag} for flag in (True, False))
        rows = [lost if row < stated.untracked else tracked for row in range(stated.size)]
        return Tallied(rows, [_Untested(stated)])

    metrics = [metric for part in entry.parts for metric in part.metrics]
    if not metrics or any(spec_of(metric).task != task for metric in metrics):
        raise InputError("It states no figures, or some that its task does not have.")
    return Summary(
        parts={part.config: tallied(part) for part in entry.parts},
        groups={Group(name): tallied(stated) for name, stated in entry.dimensions.items()},
        counts={},
        partial=entry.partial,
        details={},
    )
