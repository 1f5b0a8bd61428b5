"""What a run would ask of a chat model, worked out and checked before anything is sent.

That includes which saved rows still count, so that nothing is bought twice or mixed.
"""

import inspect
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, filterfalse, islice, zip_longest
from pathlib import Path
from typing import cast

from ..benchmark.options import Trial, rotated, trials_of, with_digest
from ..benchmark.sources import Source
from ..errors import InputError, shorten, some
from ..formats.files import file_digest
from ..formats.run_files import RunRow, key_of_row, row_key
from ..media.pictures import still_picture
from ..migrations import RETIRED_SETTINGS, without_false_refusal
from ..models.completions import speaks_of_barred_account
from ..models.function import load_function
from ..models.messages import ChatModel
from ..models.providers import GENERATORS, open_model, provider_of, split_name
from ..models.tuning import Tuning
from ..options import ChatOptions, GeneratorOptions, QuestionOptions, RunOptions, refuse
from ..records import TASK_CONFIGS, Item
from ..scoring.thoughts import without_thoughts

GATHER_MEDIA = "Gather it with `cinetechbench media --out media`, then give {images=media/images} {clips=media/clips}."
# The `camera` model saves these. A user cannot go back to an earlier value, and its replies cost nothing to renew.
_OUR_VERSIONS = ("estimator", "rules")


def is_generator(model: object) -> bool:
    """A function counts as a generator if it needs three arguments, or if its third is named like `last_frame`."""
    if isinstance(model, str):
        prefix, name = split_name(model)
        return is_generator(load_function(name)) if prefix == "py" else prefix in GENERATORS
    try:
        parameters = list(inspect.signature(model).parameters.values())  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return False
    if len(parameters) < 3 or (third := parameters[2]).kind > third.POSITIONAL_OR_KEYWORD:
        return False
    return third.default is third.empty or third.name.startswith("last")


class Candidate:
    """The chat model under test. Opening it refuses the options that would do nothing for it."""

    def __init__(self, model: object, options: RunOptions) -> None:
        # `clip=False` is harmless: a chat model gets no CLIP-IS anyway.
        for_generators = [name for name in options.changed(GeneratorOptions) if name != "clip"]
        refuse(for_generators, "a chat model, but only to video generators")
        self.chat: ChatModel = open_model(model, Tuning.of_run(options, "model"))
        self.provider = provider_of(model, "model")
        self.sends_video = options.video or self.provider.video == "always"
        if self.provider.video == "never":
            self.unused, why = ["video"], ", which is given pictures"
        elif self.provider.video == "always":
            self.unused, why = ["frames", "frame_size"], ", which reads the clips itself"
        else:
            self.unused = ["frames"] if options.video and not self.chat.samples_video else []
            why = " that is given whole clips"
        refuse([name for name in self.unused if name in options.changed(ChatOptions)], self.provider.summary + why)


@dataclass(frozen=True)
class Plan:
    """One file of replies, and the trials that belong in it. A trial is one rotation and repeat of an item."""

    task: str
    candidate: Candidate
    out: Path
    source: Source
    config: str | None
    options: RunOptions
    whole: Sequence[Trial]
    wanted: Sequence[Trial]  # fewer, under a limit

    @property
    def chat(self) -> ChatModel:
        return self.candidate.chat

    def settings_of(self, item: Item) -> dict[str, object]:
        """Give all that a reply depends on, besides its prompt and its media. It is saved with the reply."""
        options = self.options
        settings = {**self.chat.settings, "task": self.task, **self._picture_settings(item)}
        settings |= options.to_save("replies")
        if options.reask:
            settings["reask_protocol"] = options.protocol
        return settings | options.to_save("control")

    def _picture_settings(self, item: Item) -> dict[str, object]:
        """Only what takes effect is saved. So `frames` can still change while only stills have been answered."""
        if self.options.blind or (item.is_clip and self.candidate.provider.video == "always"):
            return {}
        saved = self.options.to_save("clips" if item.is_clip else "stills")
        return {name: value for name, value in saved.items() if name not in self.candidate.unused}


def plan_run(
    task: str, candidate: Candidate, out: Path, source: Source, config: str | None, options: RunOptions
) -> Plan:
    if out.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise InputError(f"A run writes JSON Lines, not {out.suffix}.", "Give {out} a name that ends in .jsonl.")
    given = options.changed(QuestionOptions)
    if task != "qa":
        refuse(given, "descriptions, but only to multiple-choice questions")
    elif source.benchmark.ranks_by_yes and (options.circular or options.repeats > 1):
        raise InputError("", "{circular} and {repeats} are for multiple-choice questions. Leave them out.")
    source.benchmark.check_protocol(options.protocol)
    config = supported_config(candidate, task, config)
    source.refuse_own_labels(candidate.chat.settings["model"], [config] if config else TASK_CONFIGS[task])
    items, chosen = select(source, task, config, None), select(source, task, config, options.limit)
    if needs_every_item(task, options.protocol) and len(chosen) < len(items):
        raise InputError(
            f"The {options.protocol} protocol needs a {task} of every item.", "Leave out {limit} or {protocol}."
        )
    whole = [trial for item in items for trial in trials_of(item, options.circular, options.repeats)]
    ids = {item.id for item in chosen}
    wanted = [trial for trial in whole if trial.item.id in ids]
    return Plan(task, candidate, out, source, config, options, whole, wanted)


def needs_every_item(task: str, protocol: str) -> bool:
    """Tell whether a trial of a few items cannot be scored."""
    return task == "description" and protocol == "paper"


def check_media(absent: Collection[str], wanted: int, options: RunOptions, verb: str) -> None:
    """Refuse a run whose items lack media, unless the user allows that and some items are left."""
    some_are_left = len(absent) < wanted
    if absent and not (options.allow_missing and some_are_left):
        skipping = " Or add {allow_missing=True}, for a partial score." if some_are_left else ""
        raise InputError(
            f"{len(absent)} of {wanted} items have no media: {some(absent)}. Nothing was {verb}.",
            GATHER_MEDIA + skipping,
        )


def supported_config(candidate: Candidate, task: str, config: str | None) -> str | None:
    """A model that takes only stills, or only clips, is asked about those alone."""
    provider = candidate.provider
    if config is not None and config not in TASK_CONFIGS[task]:
        raise InputError(f"'{shorten(config)}' is not a config of {task}. Choose {' or '.join(TASK_CONFIGS[task])}.")
    able = [each for each in TASK_CONFIGS[task] if each in provider.configs]
    if not able or config not in (None, *able):
        raise InputError(
            f"This model, {provider.summary}, cannot do {config or task}. It does {some(provider.configs)}."
        )
    return config or (able[0] if len(able) == 1 else None)


def select(source: Source, task: str, config: str | None, limit: int | None) -> list[Item]:
    """A limit is divided between stills and clips, so that a trial run has both."""
    present = [each for each in TASK_CONFIGS[task] if each in source.configs] or TASK_CONFIGS[task]
    groups = [source.items(each) for each in ([config] if config else present)]
    in_turn = (item for item in chain.from_iterable(zip_longest(*groups)) if item is not None)
    chosen = {item.id for item in islice(in_turn, limit)}
    return [item for item in chain.from_iterable(groups) if item.id in chosen]


def key_of(trial: Trial) -> str:
    return row_key(trial.item.id, trial.repeat, trial.rotation)


def is_done(row: RunRow | None) -> bool:
    return row is not None and not row.get("error")


def digests(item: Item, media: Path | None) -> dict[str, str]:
    return {"prompt": item.prompt_digest} | ({"media": file_digest(media)[:16]} if media else {})


class Pending:
    """What a file of replies has, and what it still lacks."""

    def __init__(self, saved: Mapping[str, RunRow], plan: Plan) -> None:
        rows, options, source = _reusable_rows(saved, plan), plan.options, plan.source
        answered = {row["id"]: row for row in rows.values() if is_done(row)}
        undone = [trial for trial in plan.wanted if not is_done(rows.get(key_of(trial)))]
        waiting = [_in_saved_order(trial, answered.get(trial.item.id)) for trial in undone]
        items = {} if options.blind else {trial.item.id: trial.item for trial in waiting}
        if not options.dry_run:
            source.gather_media(list(items.values()))
        self.media = {name: path for name, item in items.items() if (path := source.media(item))}
        # A dry run downloads nothing, and assumes that the real run's downloads will work.
        will_come = options.dry_run and source.can_gather_media
        self.without_media = dict.fromkeys(() if will_come else (name for name in items if name not in self.media))
        check_media(self.without_media, len({trial.item.id for trial in plan.wanted}), options, "asked")
        self.rows, self.saved = rows, len(plan.wanted) - len(waiting)
        self.trials = [each for each in waiting if each.item.id not in self.without_media]
        # Items that failed before go last, or a streak of them would end every run at the same place.
        self.trials.sort(key=lambda each: key_of(each) in rows)


def _in_saved_order(trial: Trial, other: RunRow | None) -> Trial:
    """A question's rotations and repeats all start from one order of its options: that of any saved reply."""
    saved = other and _as_saved(rotated(trial.item, -trial.rotation), other)
    return replace(trial, item=rotated(saved, trial.rotation)) if saved else trial


def _as_saved(item: Item, row: RunRow) -> Item | None:
    """Give the item with its options in the order that a row was asked in, or None if its prompt has changed."""
    return with_digest(item, _saved_digest(row, "prompt"), row.get("rotation", 0))


def _saved_digest(row: RunRow, part: str) -> str | None:
    return row["sha256"].get(part) if isinstance(row.get("sha256"), dict) else None


def _reusable_rows(rows: Mapping[str, RunRow], plan: Plan) -> dict[str, RunRow]:
    """Give each saved reply to the question that has its prompt and its media, and refuse other settings.

    A reply that fits no question any more, or that an earlier version of the `camera` model gave, is kept under
    `superseded` and asked for again. A failed row that fits no question is dropped.
    """
    latest = [without_false_refusal(row.copy(), speaks_of_barred_account) for row in rows.values()]
    superseded = [each for row in latest for each in row.pop("superseded", ())]
    replies, failures = list(filter(is_done, latest)), list(filterfalse(is_done, latest))
    questions = _Questions(plan.source, plan.task, latest)
    if replies and not any(map(questions.on_same_media, latest)):
        task, stranger = replies[0]["settings"].get("task"), shorten(replies[0]["id"])
        if task != plan.task:
            raise _another_run(plan, f"its task was {shorten(task)}, and this one is {plan.task}")
        raise _another_run(plan, f"'{stranger}' is not an item of {plan.source.name}")

    keep: dict[str, RunRow] = {}
    unplaced = []
    for group in (replies, superseded, failures):
        for saved in group:
            if item := questions.asked_in(saved):
                row = _with_image_size(_with_added_trials(saved, plan.options), plan.source.media(item), plan.options)
                row = row | {"id": item.id}
                old, new = row["settings"], plan.settings_of(item)
                if group is replies and (change := changed_settings(old, new, ignoring=_OUR_VERSIONS)):
                    raise _another_run(plan, change)
                if not changed_settings(old, new) and key_of_row(row) not in keep:
                    keep[key_of_row(row)] = row
                    continue
            if is_done(saved):
                unplaced.append(saved)
    for saved in unplaced:
        holder = keep.setdefault(key_of_row(saved), _to_be_replaced(_with_added_trials(saved, plan.options)))
        holder["superseded"] = [*holder.get("superseded", ()), saved]
    return _unscored_as_failed(keep)


class _Questions:
    """The items of the configs that some rows touch, by id and by file."""

    def __init__(self, source: Source, task: str, rows: Collection[RunRow]) -> None:
        touched = [row.get("config") for row in rows]
        configs = [config for config in TASK_CONFIGS[task] if config in touched and config in source.configs]
        self._source = source
        self._items: dict[str, list[Item]] = {}
        for item in chain.from_iterable(map(source.items, configs)):
            for name in {item.id, item.media_name}:
                self._items.setdefault(name, []).append(item)

    def on_same_media(self, row: RunRow) -> list[Item]:
        """Give the items on the row's media file. Their ids (a.jpg, a.jpg#Scale) change as it gains labels."""
        found = self._items.get(row["id"].rpartition("#")[0]) or self._items.get(row["id"], [])
        return sorted(found, key=lambda item: item.id != row["id"])

    def asked_in(self, row: RunRow) -> Item | None:
        """Find the item with the row's prompt and media. Media that is missing now is assumed to be unchanged."""
        item = next((each for each in self.on_same_media(row) if _as_saved(each, row)), None)
        sent = _saved_digest(row, "media")
        media = self._source.media(item) if item and sent else None
        return None if item and media and digests(item, media)["media"] != sent else item


def _another_run(plan: Plan, change: str) -> InputError:
    remedy = "Go back to that run's settings, give another {out}, or delete the file to start again."
    if change.startswith("image_size"):
        remedy += " To send only one still smaller, shrink its file: the other replies then stay."
    return InputError(
        f"{plan.out} holds replies from another run, which must not mix with this one's: {change}.", remedy
    )


def _with_added_trials(row: RunRow, options: RunOptions) -> RunRow:
    """Rotations and more repeats only add trials, so a saved reply also counts for a run that has them."""
    repeats = row["settings"].get("repeats", 1)
    if not isinstance(repeats, int) or repeats > options.repeats:
        return row
    added = {name: value for name, value in options.to_save("control").items() if name in ("circular", "repeats")}
    return row | {"settings": {**row["settings"], **added}}


def _with_image_size(row: RunRow, still: Path | None, options: RunOptions) -> RunRow:
    """A reply still counts under another `image_size` if the still is small enough to be the same under both."""
    before, now = row["settings"].get("image_size", options.image_size), options.image_size
    if before != now and still and is_done(row) and isinstance(before, int | None):
        is_same = still_picture(still, before) == still_picture(still, now)
        return row | {"settings": {**row["settings"], "image_size": now}} if is_same else row
    return row


def _unscored_as_failed(rows: dict[str, RunRow]) -> dict[str, RunRow]:
    """Where some replies have a score for Yes, the model can give one, so a Yes or No without it is asked again."""
    if not any("score" in row for row in rows.values()):
        return rows
    error = "the reply came without log-probabilities"
    return {key: row | {"status": "failed", "error": error} if _lacks_score(row) else row for key, row in rows.items()}


def _lacks_score(row: RunRow) -> bool:
    answers = re.search(r"\b(yes|no)\b", without_thoughts(row["prediction"]), re.IGNORECASE)
    return row["status"] == "ok" and "score" not in row and bool(answers)


def _to_be_replaced(row: RunRow) -> RunRow:
    """Make the failed row that holds a superseded reply until its question is asked again."""
    place = {key: value for key, value in row.items() if key in ("id", "config", "repeat", "rotation", "settings")}
    error = "the question has changed since it was answered"
    return cast("RunRow", place | {"prediction": "", "status": "failed", "error": error})


def changed_settings(old: Mapping[str, object], new: Mapping[str, object], ignoring: Collection[str] = ()) -> str:
    """Word the differences for a message. The text is empty if there are none."""
    ignored = {*ignoring, *RETIRED_SETTINGS}
    changed = [key for key in {**old, **new} if old.get(key) != new.get(key) and key not in ignored]
    shown = [key for key in changed if key in ("task", "model")] or changed
    return "; ".join(f"{key} was {_spelt(old.get(key))}, and is now {_spelt(new.get(key))}" for key in shown)


def _spelt(value: object) -> str:
    return "not set" if value is None else shorten(json.dumps(value, ensure_ascii=False))
