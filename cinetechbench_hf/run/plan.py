"""What a run would ask of a chat model, worked out and checked before anything is sent."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path

from ..benchmark.options import Trial, trials_of
from ..benchmark.sources import Source
from ..errors import InputError, shorten, some
from ..formats.files import file_digest
from ..formats.run_files import RunRow, row_key
from ..models.function import load_function
from ..models.messages import ChatModel
from ..models.providers import GENERATORS, Provider, open_model, provider_of, split_name
from ..models.tuning import Tuning
from ..options import ChatOptions, GeneratorOptions, QuestionOptions, RunOptions, refuse
from ..records import TASK_CONFIGS, Item

GATHER_MEDIA = "Gather it with `cinetechbench media --out media`, then give {images=media/images} {clips=media/clips}."


@dataclass(frozen=True)
class Candidate:
    """The model under test."""

    chat: ChatModel
    provider: Provider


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


def open_candidate(model: object, options: RunOptions) -> Candidate:
    # `clip=False` is harmless: a chat model gets no CLIP-IS anyway.
    if for_generators := [name for name in options.changed(GeneratorOptions) if name != "clip"]:
        raise InputError("", f"{{{for_generators[0]}}} is for video generators. Leave it out.")
    candidate = Candidate(open_model(model, Tuning.of_run(options)), provider_of(model, "model"))
    for name, what in _unused_for_clips(candidate, options).items():
        if name in options.changed(ChatOptions):
            refuse([name], what)
    return candidate


def _unused_for_clips(candidate: Candidate, options: RunOptions) -> dict[str, str]:
    """Give the options that do not affect how this model sees a clip, each with words for the model that say why."""
    summary, video = candidate.provider.summary, candidate.provider.video
    if video == "never":
        return {"video": f"{summary}, which is given pictures"}
    whole_clips = {"frames": f"{summary} that is given whole clips"}
    if video == "always":
        return whole_clips | {"frame_size": f"{summary}, which reads the clips itself"}
    return whole_clips if options.video and not candidate.chat.samples_video else {}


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

    @property
    def sends_video(self) -> bool:
        return self.options.video or self.candidate.provider.video == "always"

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
        if not item.is_clip:
            return self.options.to_save("stills")
        unused = _unused_for_clips(self.candidate, self.options)
        return {name: value for name, value in self.options.to_save("clips").items() if name not in unused}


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


def check_media(absent: Sequence[str], wanted: int, options: RunOptions, verb: str) -> None:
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
