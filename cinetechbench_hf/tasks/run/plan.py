"""What a run would ask, worked out before anything is sent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path

from ...benchmark.rotation import Trial, rotated, trials_of
from ...benchmark.sources import Source
from ...errors import InputError, shorten, some
from ...formats.journal import RunRow
from ...records import TASK_CONFIGS, Item
from .. import TASKS, task_named
from ..task import Asking
from .options import Candidate, RunOptions
from .rows import RunSettings, as_saved, is_done, key_of

GATHER_MEDIA = "Gather it with `cinetechbench media --out media`, then give --images media/images --clips media/clips."


def asking_of(task: str) -> Asking:
    if task in TASKS and (asking := task_named(task).asking):
        return asking
    known = " or ".join(TASKS)
    raise InputError(f"There is no task '{shorten(task)}' to run. Choose {known}.")


@dataclass(frozen=True)
class Pending:
    """What a file of replies still lacks."""

    trials: list[Trial]
    media: Mapping[str, Path]  # by item id
    without_media: list[str]
    saved: int


@dataclass(frozen=True)
class Plan:
    """One file of replies, and the trials that belong in it."""

    out: Path
    source: Source
    config: str | None
    settings: RunSettings
    options: RunOptions
    whole: Sequence[Trial]
    wanted: Sequence[Trial]  # fewer, under a limit

    def pending(self, rows: Mapping[str, RunRow]) -> Pending:
        answered = {row["id"]: row for row in rows.values() if is_done(row)}
        waiting = [
            _in_saved_order(trial, answered.get(trial.item.id))
            for trial in self.wanted
            if not is_done(rows.get(key_of(trial)))
        ]
        items = {} if self.settings.blind else {trial.item.id: trial.item for trial in waiting}
        if not self.options.dry_run:
            self.source.gather_media(list(items.values()))
        media = {name: path for name, item in items.items() if (path := self.source.media(item))}
        # A dry run downloads nothing, and takes it that a real one would.
        will_come = self.options.dry_run and self.source.can_gather_media
        absent = dict.fromkeys(() if will_come else (name for name in items if name not in media))
        self._check_media(list(absent))
        # Items that failed before go last, or a streak of them would end every run at the same place.
        asked = sorted((each for each in waiting if each.item.id not in absent), key=lambda each: key_of(each) in rows)
        return Pending(asked, media, list(absent), len(self.wanted) - len(waiting))

    def _check_media(self, absent: Sequence[str]) -> None:
        wanted = len({trial.item.id for trial in self.wanted})
        if absent and (not self.options.allow_missing or len(absent) == wanted):
            skipping = " Or add --allow-missing, for a partial score." if len(absent) < wanted else ""
            raise InputError(
                f"{len(absent)} of {wanted} items have no media: {some(absent)}. Nothing was asked. "
                f"{GATHER_MEDIA}{skipping}"
            )


def _in_saved_order(trial: Trial, other: RunRow | None) -> Trial:
    """A question's rotations and repeats all start from one order of its options: that of any saved reply."""
    saved = other and as_saved(rotated(trial.item, -trial.rotation), other)
    return replace(trial, item=rotated(saved, trial.rotation)) if saved else trial


def plan_run(
    task: str, candidate: Candidate, out: Path, source: Source, config: str | None, options: RunOptions
) -> Plan:
    if out.suffix.lower() in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise InputError(f"A run writes JSON Lines, not {out.suffix}. Give --out {out.with_suffix('.jsonl')}.")
    asking = asking_of(task)
    if options.reask and not asking.is_unreadable:
        raise InputError("--reask is for answers that name no option, so it does not apply to descriptions.")
    if (options.circular or options.repeats > 1) and (not asking.is_unreadable or source.benchmark.ranks_by_yes):
        raise InputError("--circular and --repeats are for multiple-choice questions. Leave them out.")
    source.benchmark.check_protocol(options.protocol)
    config = _within_reach(candidate, task, config)
    items, chosen = select(source, task, config, None), select(source, task, config, options.limit)
    if options.protocol in asking.needs_every_item and len(chosen) < len(items):
        raise InputError(
            f"The {options.protocol} protocol needs a {task} of every item. Leave out --limit or --protocol."
        )
    whole = [trial for item in items for trial in trials_of(item, options.circular, options.repeats)]
    ids = {item.id for item in chosen}
    settings = RunSettings.of_run(task, candidate, options, scores_yes=source.benchmark.ranks_by_yes)
    return Plan(out, source, config, settings, options, whole, [trial for trial in whole if trial.item.id in ids])


def _within_reach(candidate: Candidate, task: str, config: str | None) -> str | None:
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
    """A limit is shared out between stills and clips, so that a trial meets both."""
    present = [each for each in TASK_CONFIGS[task] if each in source.configs] or TASK_CONFIGS[task]
    groups = [source.items(each) for each in ([config] if config else present)]
    in_turn = (item for item in chain.from_iterable(zip_longest(*groups)) if item is not None)
    chosen = {item.id for item in islice(in_turn, limit)}
    return [item for item in chain.from_iterable(groups) if item.id in chosen]
