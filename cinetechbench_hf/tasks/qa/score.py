"""Scoring answers to the multiple-choice questions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...benchmark import benchmark_named
from ...benchmark.sources import Data, open_source
from ...benchmark.spec import Benchmark
from ...errors import some
from ...formats.predictions.reading import Predictions
from ...models.tuning import Tuning
from ...notices import Notice
from ...records import check_protocol
from ...results import Result
from ...scoring import accuracy
from ...scoring.accuracy import Marked
from ...scoring.choices import READER_VERSION
from ...scoring.statistics import Statistic, Tally
from ..matching import Matched, match, reply_warnings
from ..other_task import DESCRIPTIONS
from ..summaries import by_prefix, finished, status_counts
from .controls import circular_tallies, mark_trials, with_controls
from .harness import with_harness_readings
from .headlines import headline_tallies, with_headline, with_headline_figures
from .unread import Ceiling, ceiling_warnings, ceilings, read_again, resolve_reader

if TYPE_CHECKING:
    from .model_reader import ModelReader


def score_qa(
    predictions: Predictions,
    data: Data = None,
    *,
    config: str | None = None,
    protocol: str = "standard",
    name: str | None = None,
    column: str | None = None,
    reader: "str | ModelReader | None" = None,
    reader_base_url: str | None = None,
) -> Result:
    """Score replies: a file, several files, an id-to-reply mapping, or rows with `id` and `prediction`.

    `data` is "sample", a folder or a Hub id; the default is the real benchmark. `column` names the replies'
    column, where several could be it. `reader`, such as "openai:NAME", is a model that reads the replies in which the
    rules find no choice, and `reader_base_url` is its endpoint.
    """
    check_protocol(protocol)
    model_reader = resolve_reader(reader, protocol, Tuning(reader_base_url, role="reader"))
    matched = match(predictions, open_source(data), "qa", DESCRIPTIONS, config=config, column=column, name=name)
    return score_matched(matched, protocol, model_reader)


def score_matched(matched: Matched, protocol: str, reader: "ModelReader | None" = None) -> Result:
    matched.benchmark.check_protocol(protocol)
    marked = [accuracy.mark(item, reply, protocol) for item, reply in matched.pairs]
    second_readings = read_again([item for item, _ in matched.pairs], marked, reader) if reader else {}
    second_readings |= mark_trials(marked, matched, protocol, reader)
    in_denominator = {prefix: accuracy.counted(part, protocol) for prefix, part in by_prefix(marked).items()}
    rules = READER_VERSION if protocol == "standard" else None
    result = Result(
        task="qa",
        model=matched.model,
        signature=str(matched.signature("qa", protocol, reader=rules, model_reader=reader and reader.name)),
        data_kind=matched.data_kind,
        metrics={},
        counts=second_readings,
        warnings=[
            *matched.warnings,
            *reply_warnings(matched.pairs),
            *_warnings(marked, protocol, in_denominator),
            *ceiling_warnings(ceilings(marked, protocol), suggest_reader=protocol == "standard" and not reader),
        ],
        items=marked,
    )
    result = with_harness_readings(_with_accuracy(result, matched.benchmark), marked, matched.pairs)
    return finished(with_headline(result, matched), matched.odd_rows)


def summarised(result: Result) -> Result:
    benchmark = benchmark_named(result.signed.fields.get("benchmark"))
    return with_headline_figures(_with_accuracy(result, benchmark), benchmark.headline)


def _with_accuracy(result: Result, benchmark: Benchmark) -> Result:
    marked: list[Marked] = result.items
    protocol = result.signed.protocol
    parts, counted = by_prefix(marked), accuracy.counted(marked, protocol)
    in_denominator = {prefix: accuracy.counted(part, protocol) for prefix, part in parts.items()}
    groups = accuracy.by_group(counted, benchmark)
    counts = status_counts(each["status"] for each in marked) | result.counts
    baselines: dict[str, dict[str, float]] = {}
    for prefix, part in parts.items():
        if all(each["options"] for each in part):
            for baseline, value in accuracy.baselines(part).items():
                baselines.setdefault(baseline, {})[f"{prefix}accuracy"] = value
    unread = _unread_details(marked, ceilings(marked, protocol))
    result = replace(
        result,
        partial=bool(counts["missing"] or counts["failed"]),
        metrics={key: value for tally in _tallies(parts, protocol) for key, value in tally.values().items()},
        intervals={
            f"{prefix}accuracy": accuracy.interval(part, protocol) for prefix, part in in_denominator.items() if part
        },
        counts=counts,
        groups={name: accuracy.tally(members, protocol).values() for name, members in groups.items()},
        group_intervals={name: {"accuracy": accuracy.interval(members, protocol)} for name, members in groups.items()},
        group_sizes={name: len(members) for name, members in groups.items()},
        baselines=baselines,
        confusions=accuracy.confusions((each for each in counted if each["dimension"]), benchmark.labels),
        details={"correct": sum(each["correct"] for each in marked)} | unread,
    )
    return with_controls(result, groups)


def tallies(result: Result) -> list[Statistic]:
    return [
        *headline_tallies(result),
        *circular_tallies(result.items),
        *_tallies(by_prefix(result.items), result.signed.protocol),
    ]


def _tallies(parts: Mapping[str, list[Marked]], protocol: str) -> list[Tally]:
    return [accuracy.tally(part, protocol).renamed(prefix) for prefix, part in parts.items()]


def _unread_details(marked: Sequence[Marked], best: Mapping[str, Ceiling]) -> dict[str, object]:
    reasons = Counter(each["reason"] for each in marked if each["status"] == "unparsed" and "reason" in each)
    found = {"unread": dict(reasons.most_common()), "at_most": {key: ceiling.at_most for key, ceiling in best.items()}}
    return {name: figures for name, figures in found.items() if figures}


def _warnings(marked: Sequence[Marked], protocol: str, in_denominator: Mapping[str, list[Marked]]) -> list[str]:
    effect = "count as wrong" if protocol == "standard" else "are left out of the denominator"
    problems = {
        "missing": "questions have no reply (missing)",
        "unparsed": "replies make no clear choice (unparsed)",
        "failed": "model calls failed",
    }
    warnings: list[str] = [
        Notice(status, f"{len(ids)} of {len(marked)} {problem}, and {effect}: {some(ids, 3)}.")
        for status, problem in problems.items()
        if (ids := [each["id"] for each in marked if each["status"] == status])
    ]
    if errors := [each["error"] for each in marked if each["status"] == "failed" and "reason" in each]:
        message = f"In {len(errors)} of those calls {errors[0].rstrip('.')}. Score again to ask for only these."
        warnings.append(Notice("reader_failed", message))
    if any(each["status"] == "unparsed" and not each["options"] for each in marked):
        message = "A reply in words cannot be read against a bare letter. Give the dataset's `reference` column."
        warnings.insert(0, Notice("bare_references", message))
    return warnings + [
        Notice(
            "nothing_read",
            f"No reply could be read, so {prefix}accuracy rests on nothing. Its 0 is what upstream's script prints.",
        )
        for prefix, part in in_denominator.items()
        if not part
    ]
