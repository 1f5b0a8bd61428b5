"""Pairing predictions with the benchmark's items."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..benchmark import DEFAULT, stored_name
from ..benchmark.built import fingerprint
from ..benchmark.odd_rows import OddRow
from ..benchmark.sources import Source, open_source
from ..benchmark.spec import Benchmark
from ..errors import InputError, OptionError, shorten, some
from ..formats.names import STILL_SUFFIXES, VIDEO_SUFFIXES, file_key, name_key
from ..formats.predictions.columns import Hints, refuse_numbering_from_zero
from ..formats.predictions.reading import Predictions, read_predictions
from ..formats.predictions.replies import reply_of
from ..notices import Notice
from ..records import CONFIG_SPECS, TASK_CONFIGS, Item, Prediction
from ..signature import Signature, joint_asking_fields
from .options_shown import Askings, Place, as_asked
from .other_task import Likeness, refuse_other_task

SAMPLE_WARNING = Notice(
    "sample_data",
    "These scores are on the rendered sample, not on CineTechBench. Do not report them as the benchmark's.",
)
_NEAREST_SHOWN = 5

Pairs = Sequence[tuple[Item, Prediction | None]]


@dataclass(frozen=True)
class Matched:
    """Items with their replies, stills first, and where both came from."""

    pairs: Pairs
    warnings: list[str]
    stamp: str
    data_kind: str
    model: str = "model"
    benchmark: Benchmark = DEFAULT
    odd_rows: Sequence[OddRow] = ()
    other_configs: Sequence[str] = ()  # of the same task, which the data has but the pairs lack
    asked: Mapping[str, str] = field(default_factory=dict)  # how, as far as the replies record it
    askings: Askings = field(default_factory=dict)  # with those of repeats and rotations

    def signature(self, task: str, protocol: str, **settings: object) -> Signature:
        present = {item.config for item, _ in self.pairs}
        configs = "+".join(config for config in TASK_CONFIGS[task] if config in present)
        return Signature.of(
            task, protocol, self.stamp, benchmark=stored_name(self.benchmark), configs=configs, **settings, **self.asked
        )


class _Index:
    def __init__(self, items: Iterable[Item], key: Callable[[str], str]) -> None:
        self.key = key
        self.items: dict[str, list[Item]] = {}
        self._by_file: dict[str, list[Item]] = {}
        for item in items:
            self.items.setdefault(key(item.id), []).append(item)
            # Where an id holds its file's name, the rest of it is what tells the questions apart.
            if item.file_name and name_key(item.file_name) != name_key(item.id):
                self._by_file.setdefault(name_key(item.file_name), []).append(item)

    def _named(self, name: str) -> list[Item]:
        return self.items.get(self.key(name)) or self._by_file.get(name_key(name), [])

    def knows(self, name: str) -> bool:
        return bool(self._named(name))

    def ids(self, name: str) -> list[str]:
        return [item.id for item in self._named(name)]

    def is_shared_file(self, name: str) -> bool:
        return self.key(name) not in self.items and len(self._named(name)) > 1

    def is_reference(self, name: str, text: str) -> bool:
        return any(_is_reference(item, text) for item in self._named(name))

    def find(self, prediction: Prediction) -> Item | None:
        name = file_key(prediction.id)
        found = [
            item
            for item in self._named(prediction.id)
            if prediction.config in (None, item.config)
            and not name.endswith(STILL_SUFFIXES if item.is_clip else VIDEO_SUFFIXES)
        ]
        found = [item for item in found if file_key(item.id) == name] or found
        if len(found) > 1:
            raise InputError(
                f"{prediction.origin}: '{shorten(prediction.id)}' could be {found[0].id} or {found[1].id}. "
                "Give the id with its extension."
            )
        return found[0] if found else None

    def describe_unknown(self, unknown: Sequence[Prediction]) -> str:
        from rapidfuzz import fuzz, process

        names = {key: items[0].id for key, items in self.items.items()}
        shown = []
        for prediction in unknown[:_NEAREST_SHOWN]:
            nearest = process.extractOne(self.key(prediction.id)[:300], list(names), scorer=fuzz.ratio)
            hint = f"; nearest: '{shorten(names[nearest[0]])}'" if nearest else ""
            shown.append(f"'{shorten(prediction.id)}' ({prediction.origin}{hint})")
        rest = len(unknown) - len(shown)
        return ", ".join(shown) + (f" and {rest} more" if rest else "")


def match(
    predictions: Predictions,
    source: Source,
    task: str,
    unlike: Likeness,
    *,
    config: str | None,
    column: str | None,
    name: str | None,
) -> Matched:
    """Read predictions and pair them with the items of `config`, or of each config of the task that they touch."""
    if config is not None and config not in TASK_CONFIGS[task]:
        raise InputError(f"'{config}' is not a config of this task. Choose from {', '.join(TASK_CONFIGS[task])}.")
    configs = [config] if config else [each for each in TASK_CONFIGS[task] if each in source.configs]
    benchmark = source.benchmark
    index = _Index((item for each in configs for item in source.items(each)), benchmark.id_key)
    hints = Hints(column, index.knows, index.is_reference, index.ids, benchmark.ranks_by_yes)
    read = read_predictions(predictions, hints)
    refuse_other_task(read, task, unlike)
    if not configs:
        raise InputError(f"The data '{source.name}' has nothing for this task. It has: {', '.join(source.configs)}.")
    refuse_numbering_from_zero([each.id.strip() for each in read], read[0].origin, index.knows)
    left_out = {index.key(row.id) for row in source.odd_rows(configs) if row.left_out}

    replies: dict[Place, Prediction] = {}
    unknown, vague = [], []
    for prediction in read:
        if index.is_shared_file(prediction.id):
            vague.append(prediction.id)
        elif item := index.find(prediction):
            key = (item.config, item.id, prediction.repeat, prediction.rotation)
            replies[key] = _one_of(replies[key], prediction) if key in replies else prediction
        elif index.key(prediction.id) not in left_out:
            unknown.append(prediction)
    if vague and not replies:
        raise InputError(_vague_ids(vague, index))
    if not (replies or unknown):
        raise InputError(f"Every reply is to an annotation row that is left out: {some(each.id for each in read)}.")
    if not replies:
        raise OptionError(
            f"No id matches an item of {' or '.join(configs)} in '{source.name}': {index.describe_unknown(unknown)}. "
            f"Ids are {benchmark.id_form}.",
            "config",
            "Check them, --data and --config.",
        )

    # A headline is over all the questions, so those of a config without any reply are missing too.
    touched = [each for each in configs if benchmark.headline or any(each == key[0] for key in replies)]
    data_kind = source.kind_of(touched)
    warnings: list[str] = [SAMPLE_WARNING] if data_kind == "sample" else []
    if unknown:
        named = index.describe_unknown(unknown)
        message = f"{len(unknown)} ids are not in {' or '.join(configs)} and were not scored: {named}."
        warnings.append(Notice("unknown_ids", message))
    if vague:
        warnings.append(Notice("vague_ids", _vague_ids(vague, index)))
    items = [item for each in touched for item in source.items(each)]
    askings, of_options = as_asked(items, replies)
    pairs = [askings.get((item.config, item.id, 0, 0), (item, None)) for item in items]
    if cut := [each.id for each in replies.values() if each.cut_short]:
        warnings.append(Notice("cut_short", f"{len(cut)} replies were cut short by the token limit: {some(cut)}."))
    asked, of_settings = joint_asking_fields(
        (CONFIG_SPECS[key[0]].is_clip, each.settings) for key, each in replies.items()
    )
    models = sorted({each.model for each in replies.values() if each.model})
    return Matched(
        pairs,
        warnings + of_options + of_settings,
        source.stamp(touched),
        data_kind,
        name or some(models, 3) or "model",
        benchmark,
        source.odd_rows(touched),
        [each for each in TASK_CONFIGS[task] if each in source.configs and each not in touched],
        asked,
        askings,
    )


def _vague_ids(names: Sequence[str], index: _Index) -> str:
    return (
        f"{len(names)} replies name a file that has several questions, and were not scored: {some(names, 3)}. "
        f"Give each its question's id: for the first, {' or '.join(index.ids(names[0])[:3])}."
    )


def reply_warnings(pairs: Pairs) -> list[str]:
    """Warn of replies that cannot be scored, and of a config whose replies are its references."""
    warnings: list[str] = []
    if bad := [(item.id, reply.error) for item, reply in pairs if reply and reply.unscorable]:
        message = (
            f"{len(bad)} of {len(pairs)} replies cannot be scored, and are counted with the failed calls: "
            f"{some(name for name, _ in bad)}. {bad[0][1]}"
        )
        warnings.append(Notice("unscorable", message))
    given = [(item, reply.text) for item, reply in pairs if reply and not reply.error and reply.text.strip()]
    for config in dict.fromkeys(item.config for item, _ in given):
        known = [(item, text) for item, text in given if item.config == config and (item.answer or item.description)]
        if known and all(_is_reference(item, text) for item, text in known):
            message = (
                f"All {len(known)} replies to {config} equal the references. Check that they are the model's own, "
                "and not a column of right answers."
            )
            warnings.append(Notice("equals_references", message))
    return warnings


def _is_reference(item: Item, text: str) -> bool:
    """Tell whether a reply is the reference description, or the right letter, option or both, and nothing else."""
    option = item.options.get(item.answer, "")
    forms = (item.answer, option, item.label, item.answer + option) if item.answer else (item.description or "",)
    return len(text) < 100 + 2 * max(map(len, forms)) and _folded(text) in {_folded(form) for form in forms if form}


def _folded(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def match_in_order(texts: Sequence[str | None], items: Sequence[Item]) -> Matched:
    """Pair replies with references that come without ids. A whole config of the sample is known for what it is."""

    def anonymous(some_items: Iterable[Item]) -> str:
        return fingerprint(
            Item("", item.config, options=item.options, answer=item.answer, labels=item.labels) for item in some_items
        )

    sample = open_source("sample")
    is_sample = any(
        anonymous(item for item in items if item.config == config) == anonymous(sample.items(config))
        for config in {item.config for item in items}
    )
    pairs = [
        (item, None if text is None else reply_of(item.id, text, f"predictions[{row}]"))
        for row, (item, text) in enumerate(zip(items, texts, strict=True))
    ]
    digest = fingerprint(items)[:8]
    if is_sample:
        return Matched(pairs, [SAMPLE_WARNING], f"sample@{digest}", "sample")
    return Matched(pairs, [], f"references@{digest}", "custom")


def _one_of(first: Prediction, second: Prediction) -> Prediction:
    """Settle two rows for one item: a reply replaces a failure, and two replies must agree."""
    if first.error or second.error:
        return second if first.error else first
    if len({(each.text.strip(), each.recorded_choice, each.score, each.options) for each in (first, second)}) > 1:
        raise InputError(
            f"'{shorten(first.id)}' has two different replies, at {first.origin} and at {second.origin}. Keep one; "
            "score each model's file on its own."
        )
    return first
