"""From a model's name to its score: ask what is not yet answered, then score the file."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from ...benchmark.rotation import Trial
from ...benchmark.sources import Source, open_source
from ...errors import InputError, WorkError, some
from ...feedback import log
from ...formats.journal import Journal, RunRow, open_journal
from ...judges.resolve import JudgeFunction, resolve_judge
from ...judges.verdicts import Judge
from ...models.function import ModelFunction
from ...models.messages import ChatModel, caveat_notices
from ...models.tuning import Tuning
from ...notices import Notice
from ...records import StrPath
from ...results import Result
from .. import task_named
from ..qa.model_reader import ModelReader
from ..qa.unread import resolve_reader
from .asking import Job, ask_all
from .options import RunOptions, open_candidate
from .plan import Pending, Plan, asking_of, plan_run
from .rows import TOKEN_FIELDS, adopted, is_done, key_of, mark_cut_thoughts

_DOUBTFUL = {"refused": "refusals", "empty": "empty"}  # the scorers warn of truncated replies


@dataclass(frozen=True)
class Ran:
    """A plan, with the rows that its file now holds, and warnings of what was left unasked."""

    plan: Plan
    rows: Mapping[str, RunRow]
    notes: Sequence[str]

    @property
    def scored_rows(self) -> list[RunRow]:
        """The file may also hold another config's rows, and those of questions that have been removed."""
        return [self.rows[key] for key in map(key_of, self.plan.whole) if key in self.rows]


def run_model(
    task: str,
    model: str | Callable[..., object],
    out: StrPath,
    *,
    data: StrPath | Source | None = None,
    config: str | None = None,
    images: StrPath | None = None,
    clips: StrPath | None = None,
    limit: int | None = None,
    allow_missing: bool = False,
    name: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    retries: int | None = None,
    batch_size: int | None = None,
    device: str | None = None,
    temperature: float | None = 0.0,
    max_tokens: int | None = None,
    options: Mapping[str, Any] | None = None,
    image_size: int | None = None,
    frames: int = 8,
    frame_size: int = 768,
    video: bool = False,
    reask: int = 0,
    circular: bool = False,
    blind: bool = False,
    repeats: int = 1,
    conditioning: str = "first",
    seed: int = 0,
    clip: bool = True,
    clip_model: str | None = None,
    protocol: str = "standard",
    judge: str | Judge | JudgeFunction = "lexicon",
    judge_base_url: str | None = None,
    reader: str | ModelReader | None = None,
    reader_base_url: str | None = None,
) -> Result:
    """Ask a model the questions (`task="qa"`) or for descriptions, save its replies in `out`, and score them.

    `model` is a name such as "openai:NAME", or a function of (prompt, list of PIL images) that returns the reply.
    With `task="generation"`, `out` is a folder for the videos, and a function takes (prompt, first_frame, last_frame)
    and returns frames or a video's path.
    The same call carries on an interrupted run. The options are those of `cinetechbench run`.
    """
    given = RunOptions(
        limit=limit,
        allow_missing=allow_missing,
        name=name,
        base_url=base_url,
        api_key_env=api_key_env,
        concurrency=concurrency,
        timeout=timeout,
        retries=retries,
        batch_size=batch_size,
        device=device,
        temperature=temperature,
        max_tokens=max_tokens,
        options=options,
        image_size=image_size,
        frames=frames,
        frame_size=frame_size,
        video=video,
        reask=reask,
        protocol=protocol,
        circular=circular,
        blind=blind,
        repeats=repeats,
        conditioning=conditioning,
        seed=seed,
        clip=clip,
        clip_model=clip_model,
    )
    reading = resolve_reader(reader, protocol, Tuning(reader_base_url, role="reader"))
    if reading and (task == "generation" or not asking_of(task).has_reader):
        raise InputError("--reader is for answers to questions. Leave it out.")
    if task == "generation":
        from .generating import plan_videos, run_videos

        if judge != "lexicon" or judge_base_url or config not in (None, task):
            flag = "--judge" if config in (None, task) else "--config"
            raise InputError(f"{flag} does not apply to a video generator. Leave it out.")
        return run_videos(plan_videos(model, Path(out), open_source(data, images=images, clips=clips), given))
    if not asking_of(task).has_judge and (judge != "lexicon" or judge_base_url):
        raise InputError("Answers need no judge. Leave out --judge, or run the description task.")
    judging = resolve_judge(judge, base_url=judge_base_url) if asking_of(task).has_judge else None
    candidate = open_candidate(cast("str | ModelFunction", model), given)
    plan = plan_run(task, candidate, Path(out), open_source(data, images=images, clips=clips), config, given)
    [ran] = carry_out(candidate.chat, [plan])
    return score_run(ran, judging, reading)


def carry_out(model: ChatModel, plans: Sequence[Plan]) -> list[Ran]:
    """Check every file before the first request, then ask in one stream, so that no file waits for another's tail."""
    with ExitStack() as stack:
        journals = [stack.enter_context(open_journal(plan.out, list(map(key_of, plan.whole)))) for plan in plans]
        kept = [
            adopted(each.rows, plan.out, plan.source, plan.settings) for plan, each in zip(plans, journals, strict=True)
        ]
        lacking = [plan.pending(rows) for plan, rows in zip(plans, kept, strict=True)]
        jobs: list[Job] = []
        for plan, journal, rows, pending in zip(plans, journals, kept, lacking, strict=True):
            journal.accept(list(rows.values()))
            _announce(plan, pending, rows)
            jobs += [Job(each, pending.media.get(each.item.id), journal, plan.settings) for each in pending.trials]
        stopped = _ask(model, jobs, journals)
        for journal in journals:
            journal.accept(mark_cut_thoughts(journal.rows.values()))
    return [
        Ran(
            plan,
            journal.rows,
            [*_without_media(pending), *stopped * any(_is_waiting(each, journal) for each in pending.trials)],
        )
        for plan, journal, pending in zip(plans, journals, lacking, strict=True)
    ]


def _announce(plan: Plan, pending: Pending, rows: Mapping[str, RunRow]) -> None:
    if pending.saved:
        log.info("%s has %d of the %d replies already.", plan.out, pending.saved, len(plan.wanted))
        if "code" in plan.settings.model:
            log.warning(
                "%s already holds replies of this function, which are kept. Give each model its own file.", plan.out
            )
    if changed := dict.fromkeys(each.item.id for each in pending.trials if "superseded" in rows.get(key_of(each), {})):
        log.info("Asked again, since the question or its media has changed: %s.", some(changed))
    if absent := pending.without_media:
        log.info("%d items have no media: %s. They are skipped.", len(absent), some(absent))


def _ask(model: ChatModel, jobs: Sequence[Job], journals: Sequence[Journal]) -> list[str]:
    try:
        gave_up = ask_all(model, jobs)
    except (KeyboardInterrupt, InputError):
        if saved := [journal.path for journal in journals if journal.rows]:
            log.info("The replies so far are in %s. The same command carries on.", ", ".join(map(str, saved)))
        raise
    return [Notice("run_stopped", f"The run stopped early: {gave_up}.")] if gave_up else []


def _is_waiting(trial: Trial, journal: Journal) -> bool:
    return not is_done(journal.rows.get(key_of(trial)))


def _without_media(pending: Pending) -> list[str]:
    count = len(pending.without_media)
    return [Notice("no_media", f"{count} items were not asked, as they have no media.")] if count else []


def score_run(ran: Ran, judge: Judge | None, reader: ModelReader | None) -> Result:
    plan, notes = ran.plan, list(ran.notes)
    task, options = plan.settings.task, plan.options
    rows = ran.scored_rows
    if not rows:
        raise WorkError(" ".join(["Nothing was asked.", *notes, "The same command carries on."]))
    summary = _summarise(rows, plan.out, notes)
    if unasked := {trial.item.id for trial in plan.whole if key_of(trial) not in ran.rows}:
        remedy = " The same command without --limit carries on." if len(plan.wanted) < len(plan.whole) else ""
        left = f"{len(unasked)} of {len({trial.item.id for trial in plan.whole})} items have not been asked"
        notes.append(Notice("run_partial", f"This run is partial: {left}.{remedy}"))
    for note in notes:
        log.warning("%s", note)

    asking, score = asking_of(task), task_named(task).score
    helpers = ({"judge": judge} if asking.has_judge else {}) | ({"reader": reader} if asking.has_reader else {})
    result = score(rows, plan.source, config=plan.config, protocol=options.protocol, name=options.name, **helpers)
    partial = result.partial or bool(unasked)  # a scorer cannot miss a config that no row touches
    return replace(result, partial=partial, warnings=notes + result.warnings, details=result.details | {"run": summary})


def _summarise(rows: Sequence[RunRow], out: Path, notes: list[str]) -> dict[str, Any]:
    """Log the totals, and add warnings to `notes`."""
    statuses = Counter(row["status"] if is_done(row) else "failed" for row in rows)
    errors = Counter(str(row["error"]).rstrip(".") for row in rows if not is_done(row))
    if errors:
        failed = f"The commonest error: {errors.most_common(1)[0][0]}. The same command tries again."
        if statuses["failed"] == len(rows):
            raise WorkError(f"There is nothing to score, as all {len(rows)} items tried have failed. {failed}")
        notes.append(Notice("commonest_error", failed))
    for kind, words in _DOUBTFUL.items():
        if statuses[kind]:
            notes.append(Notice(f"{kind}_replies", f"{statuses[kind]} replies are {words}."))
    notes += caveat_notices(caveat for row in rows for caveat in row.get("caveats", ()))
    counted = {field: [n for row in rows if isinstance(n := row.get(field), int)] for field in TOKEN_FIELDS}
    tokens = {field: sum(counts) for field, counts in counted.items() if counts}
    spent = f" Tokens: {tokens.get('input_tokens', 0):,} in, {tokens.get('output_tokens', 0):,} out." if tokens else ""
    log.info("%s holds %d replies.%s", out, len(rows) - statuses["failed"], spent)
    settings = {key: value for row in rows for key, value in row["settings"].items()}
    return {"statuses": dict(statuses), **tokens, "settings": {k: v for k, v in settings.items() if k != "base_url"}}
