"""Scoring descriptions: CAPability from a judge's verdicts, and BLEU@4, METEOR and ROUGE-L."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..benchmark.odd_rows import OddRow
from ..benchmark.sources import ORIGIN, Data, open_source
from ..errors import InputError, TextLimitError, WorkError, shorten, some
from ..formats.predictions.reading import Predictions
from ..formats.predictions.replies import unscorable
from ..formats.tables import as_text
from ..judges.lexicon import LexiconJudge, find_labels
from ..judges.resolve import JudgeFunction, resolve_judge
from ..judges.verdicts import Judge, Query, Verdict
from ..lexicon.sentences import is_unreadable
from ..notices import Notice
from ..records import CONFIG_SPECS, TASK_CONFIGS, Item, Prediction, Status, check_protocol
from ..results import Result
from ..scoring import capability, captions
from ..scoring.descriptions import NGRAM_METRICS, DescriptionRow, Rows, judge_failures, marks_of
from ..scoring.summary import by_config
from ..scoring.thoughts import THOUGHT_END, THOUGHT_START, answer_alone, begins_in_thought, without_thoughts
from ..taxonomy import DIMENSIONS, LABELS, MOVEMENT, canonical_dimension, canonical_label, movement_steps
from .data_index import folder_name, remember_data
from .matching import Matched, Pairs, match, reply_warnings
from .references import match_rows

_SEARCH_PARTS = 16  # a batch that holds a text past the caption metrics' limits is split into this many, to find it
# A model judge is doubted if the lexicon finds no mention in this many, and this share, of its correct verdicts.
_FEWEST_UNFOUNDED, _MOST_UNFOUNDED = 5, 0.6
_GIVE_LABELS = (
    """Give the dataset's `reference` column, or dicts such as {"Scale": "Close-Up", "Lighting": "Low Key"}."""
)

Counts = list[float] | None  # None where an item has no reference text to count against
Verdicts = dict[tuple[int, str], Verdict]  # by the description's place, and the dimension


def score_description(
    predictions: Predictions,
    data: Data = None,
    *,
    config: str | None = None,
    protocol: str = "standard",
    judge: str | Judge | JudgeFunction = "lexicon",
    judge_base_url: str | None = None,
    name: str | None = None,
    column: str | None = None,
) -> Result:
    """Score descriptions: a file, several files, an id-to-text mapping, or rows with `id` and `prediction`.

    `data` is "sample", a folder or a Hub id; the default is the real benchmark. `judge` is "lexicon", "openai:NAME",
    "hf:NAME", or a function of (description, dimension) that gives the labels which the description asserts.
    `column` names the descriptions' column, where several could be it.
    """
    check_protocol(protocol)
    source = open_source(data)
    matched = match(predictions, source, "description", config=config, column=column, name=name)
    remember_data(source, matched.stamp)
    return score_matched(matched, protocol, resolve_judge(judge, base_url=judge_base_url), folder_name(source))


def score_matched(matched: Matched, protocol: str, judge: Judge, data_name: str = "") -> Result:
    """Count the n-grams first, and only then ask the judge, whose calls may cost money."""
    if any(reply.repeat for _, reply in matched.askings.values()):
        raise InputError("The log holds several epochs, but a score takes one description of each item. Run one epoch.")
    if protocol == "paper":
        _require_every_description(matched.pairs)
    pairs, of_reasoning = without_reasoning(matched.pairs, protocol)
    pairs, ngrams = _caption_counts(pairs)
    rows = rows_of(pairs, ngrams, ask_judge(pairs, judge, protocol), protocol)
    too_long = [
        OddRow(item.id, f"The reference description of '{item.id}' is past the limits of BLEU@4, METEOR and ROUGE-L.")
        for (item, _), counts in zip(pairs, ngrams, strict=True)
        if item.description and counts is None
    ]
    return Result.of(
        rows,
        matched.signature("description", protocol, judge=judge.name),
        model=matched.model,
        data_kind=matched.data_kind,
        data_name=data_name,
        warnings=[*matched.warnings, *of_reasoning, *_warnings(rows, judge, protocol), *reply_warnings(pairs)],
        odd_rows=[*matched.odd_rows, *too_long],
    )


def _require_every_description(pairs: Pairs) -> None:
    if absent := [item.id for item, reply in pairs if reply is None or (reply.error and not reply.unscorable)]:
        raise InputError(
            f"The paper protocol needs a description of every item, and {len(absent)} of {len(pairs)} have none: "
            f"{some(absent)}. Add them, or use the standard protocol, which counts them as misses."
        )


def _text_of(reply: Prediction | None) -> str:
    return "" if reply is None or reply.error else reply.text


def without_reasoning(pairs: Pairs, protocol: str) -> tuple[Pairs, list[str]]:
    """Keep each description's answer alone, and warn of those that have none. Upstream scores thoughts as well."""
    if protocol == "paper":
        return pairs, []
    # Where the prompt opens the thought, a reply that is cut short inside it has no tag at all.
    opened_by_prompt = any(begins_in_thought(_text_of(reply)) for _, reply in pairs)

    def spoken(reply: Prediction) -> Prediction:
        is_all_thought = opened_by_prompt and reply.cut_short and without_thoughts(reply.text) == reply.text
        return replace(reply, text="" if is_all_thought else answer_alone(reply.text))

    kept = [(item, reply and spoken(reply)) for item, reply in pairs]
    silent = [
        item.id
        for (item, whole), (_, answer) in zip(pairs, kept, strict=True)
        if _text_of(whole).strip() and not _text_of(answer).strip()
    ]
    message = (
        f"{len(silent)} of {len(pairs)} descriptions hold only reasoning, so the scores cannot read them: "
        f"{some(silent, 3)}. If they were cut short, raise the limit on tokens."
    )
    return kept, [Notice("only_reasoning", message)] if silent else []


def _caption_counts(pairs: Pairs) -> tuple[Pairs, list[Counts]]:
    """Count each item's n-grams. A description past the metrics' limits comes back failed, and counts as empty."""
    try:
        return pairs, _counted(pairs)
    except TextLimitError as error:
        if len(pairs) == 1:
            item, reply = pairs[0]
            failed = [(item, unscorable(reply or Prediction(item.id, ""), str(error)))]
            try:
                return failed, _counted(failed)
            except TextLimitError:  # it is the reference that is too long
                return pairs, [None]
    size = -(-len(pairs) // _SEARCH_PARTS)
    parts = [_caption_counts(pairs[start : start + size]) for start in range(0, len(pairs), size)]
    return [pair for part, _ in parts for pair in part], [row for _, rows in parts for row in rows]


def _counted(pairs: Pairs) -> list[Counts]:
    references: dict[int, str] = {at: item.description for at, (item, _) in enumerate(pairs) if item.description}
    if not references:
        return [None] * len(pairs)
    texts: Sequence[str] = [_text_of(pairs[at][1]) for at in references]
    counts = captions.caption_counts(texts, list(references.values()), ids=[pairs[at][0].id for at in references])
    by_place = dict(zip(references, counts.tolist(), strict=True))
    return [by_place.get(at) for at in range(len(pairs))]


def ask_judge(pairs: Pairs, judge: Judge, protocol: str) -> Verdicts:
    """Ask about each labelled dimension of each description that is neither absent nor empty."""
    queries = {
        (index, dimension): Query(text, dimension, item.labels[dimension] if dimension == MOVEMENT else None)
        for index, (item, reply) in enumerate(pairs)
        if (text := _text_for_judge(reply, protocol)).strip()
        for dimension in DIMENSIONS
        if dimension in item.labels
    }
    given = judge.judge(list(queries.values()))
    if len(given) != len(queries):
        raise WorkError(f"The judge {shorten(judge.name)} gave {len(given)} verdicts for {len(queries)} queries.")
    return dict(zip(queries, given, strict=True))


def _text_for_judge(reply: Prediction | None, protocol: str) -> str:
    """Disguise any thought tag that the answer merely mentions, or a judge would cut the text there. Offsets stay."""
    text = _text_of(reply)
    for tag in (THOUGHT_START, THOUGHT_END) if protocol == "standard" and "<" in text else ():
        text = tag.sub(lambda found: found[0].replace("<", "‹").replace(">", "›"), text)
    return text


def rows_of(pairs: Pairs, ngrams: Sequence[Counts], verdicts: Verdicts, protocol: str) -> list[DescriptionRow]:
    """Mark each labelled dimension of each description. An absent or empty one misses them all."""
    rows = []
    for index, (item, reply) in enumerate(pairs):
        marks = {
            each: capability.mark(verdicts.get((index, each), Verdict()), each, item.labels[each], protocol)
            for each in DIMENSIONS
            if each in item.labels
        }
        row: DescriptionRow = {
            "id": item.id,
            "config": item.config,
            "description": _text_of(reply),
            "status": _status(reply, marks),
            "verdicts": marks,
            "caption_counts": ngrams[index],
        }
        if reply and reply.error:
            row["error"] = reply.error
        rows.append(row)
    return rows


def _status(reply: Prediction | None, marks: Mapping[str, capability.Mark]) -> Status:
    if reply is None:
        return "missing"
    if reply.error or any(each["score"] is None for each in marks.values()):
        return "failed"
    return "scored" if reply.text.strip() else "unparsed"


# Warnings


def _warnings(rows: Rows, judge: Judge, protocol: str) -> Iterator[str]:
    yield from _about_gaps(rows)
    configs = by_config(rows)
    for part in configs.values():
        lacking = [row["id"] for row in part if not row["caption_counts"]]
        if 0 < len(lacking) < len(part):
            yield Notice(
                "no_reference_text",
                f"{len(lacking)} of {len(part)} items have no reference text, and are left out of BLEU@4, METEOR and "
                f"ROUGE-L: {some(lacking, 3)}.",
            )
    if not isinstance(judge, LexiconJudge):
        for config, part in configs.items():
            yield from _about_leniency(part, "clips" if CONFIG_SPECS[config].is_clip else "stills")
    elif ids := [row["id"] for row in rows if is_unreadable(row["description"])]:
        yield Notice(
            "unreadable",
            f"{len(ids)} of {len(rows)} descriptions are not in English, or hold only reasoning, so the lexicon judge "
            f"cannot read them: {some(ids, 3)}. For other languages, use --judge openai:NAME or hf:NAME.",
        )
    if protocol == "standard":
        for part in configs.values():
            yield from capability.listing_warnings(marks_of(part))


def _about_gaps(rows: Rows) -> Iterator[Notice]:
    problems = [
        ("missing", "items have no description (missing)", [row["id"] for row in rows if row["status"] == "missing"]),
        ("unparsed", "descriptions are empty (unparsed)", [row["id"] for row in rows if row["status"] == "unparsed"]),
        ("failed", "model calls failed", [row["id"] for row in rows if "error" in row]),
    ]
    for code, problem, ids in problems:
        if ids:
            effect = "count as misses and as empty texts"
            yield Notice(code, f"{len(ids)} of {len(rows)} {problem}, and {effect}: {some(ids, 3)}.")
    if failures := judge_failures(rows):
        yield Notice(
            "judge_failed",
            f"{len(failures)} calls to the judge failed, and are left out of the scores: "
            f"{some(dict.fromkeys(item for item, _ in failures), 3)}. The first error: {shorten(failures[0][1], 300)}",
        )
    movements = (row["verdicts"][MOVEMENT]["label"] for row in rows if MOVEMENT in row["verdicts"])
    if unlisted := [label for label in dict.fromkeys(movements) if movement_steps(label) is None]:
        yield Notice(
            "unlisted_movements",
            f"{len(unlisted)} true movements are not in the taxonomy, so check the verdicts on them: {some(unlisted)}.",
        )


def _about_leniency(rows: Rows, kind: str) -> Iterator[Notice]:
    """Catch a judge that agrees with anything, as small models do when they are shown the true movement."""
    unfounded = [
        not find_labels(row["description"], dimension).labels
        for row in rows
        if not is_unreadable(row["description"])
        for dimension, mark in row["verdicts"].items()
        if mark["score"] == 1
    ]
    if sum(unfounded) >= max(_FEWEST_UNFOUNDED, _MOST_UNFOUNDED * len(unfounded)):
        yield Notice(
            "lenient_judge",
            f"In {sum(unfounded)} of the {len(unfounded)} verdicts on {kind} that the judge found correct, the lexicon "
            "finds no mention of the dimension at all. The judge may be too weak or too lenient: read some verdicts "
            "before you report these scores.",
        )


# Labels given row by row, as the `cap_f1` module takes them


def check_description(value: Any, where: str) -> str | None:
    """Give a description as text. None stands for a missing one."""
    if value is not None and not isinstance(value, str):
        raise InputError(f"{where} is {shorten(repr(value))}. Give the description as text, or None if there is none.")
    return value


def check_labels(value: Any, where: str) -> dict[str, str]:
    """Give one item's labels by dimension, in the taxonomy's spelling and without the dimensions that have none."""
    if not isinstance(value, Mapping):
        raise InputError(f"{where} is {shorten(repr(value))}, and not labels by dimension. {_GIVE_LABELS}")
    labels: dict[str, str] = {}
    for key, given in value.items():
        if key == ORIGIN:
            continue
        dimension = canonical_dimension(str(key))
        if dimension is None:
            raise InputError(f"{where}: '{shorten(key)}' is no dimension. Use: {', '.join(DIMENSIONS)}.")
        if stated := as_text(given, f"{where}['{dimension}']").strip():
            if dimension in labels:
                raise InputError(f"{where} has two labels for {dimension}. Keep one.")
            labels[dimension] = _label(dimension, stated, where)
    if MOVEMENT in labels and len(labels) > 1:
        raise InputError(
            f"{where} has both a Movement label and a still's labels, which are scored apart. Give them as two rows."
        )
    return labels


def _label(dimension: str, stated: str, where: str) -> str:
    label = canonical_label(dimension, stated)
    if label is None and dimension != MOVEMENT:  # the benchmark's own movements go beyond its list, with a warning
        raise InputError(
            f"{where}: '{shorten(stated)}' is no label of {dimension}. Use one of: {', '.join(LABELS[dimension])}."
        )
    return label or stated


def score_rows(
    descriptions: Sequence[str | None],
    references: Sequence[Mapping[str, str]],
    protocol: str,
    judge: Judge,
    *,
    origins: Sequence[str | None] = (),
    data: Data = None,
    name: str | None = None,
) -> Result:
    if not any(references):
        raise InputError(f"No reference holds a label. {_GIVE_LABELS}")
    stills, clips = TASK_CONFIGS["description"]
    only_clips = all(MOVEMENT in labels for labels in references if labels)
    items = [
        Item(f"row {row}", clips if only_clips or MOVEMENT in labels else stills, labels=labels)
        for row, labels in enumerate(references)
    ]
    matched = match_rows(descriptions, items, origins, lambda item: check_labels(item.labels, item.id), data)
    result = score_matched(replace(matched, model=name or matched.model), protocol, judge)
    if result.signed.data_kind != "references":
        return result
    # Bare labels come without reference texts, so the absence of the n-gram scores needs no reason.
    return replace(result, omitted={key: why for key, why in result.omitted.items() if not key.endswith(NGRAM_METRICS)})
