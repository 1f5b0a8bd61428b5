"""Putting the trials to a chat model, and saving each reply as it arrives."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from ..benchmark.options import Trial
from ..errors import InputError, some
from ..feedback import log, progress
from ..formats.run_files import Extras, Journal, RunRow, open_journal
from ..media.pictures import clip_pictures, still_picture
from ..models.dispatch import work_through
from ..models.messages import ChatModel, Reply, Request, Video, failure
from ..notices import Notice
from ..records import Prediction
from ..scoring.answers import mark
from ..scoring.thoughts import THOUGHT_END, THOUGHT_START, begins_in_thought, without_thoughts
from ..scoring.yes_score import yes_probability
from .plan import Pending, Plan, digests, is_done, key_of
from .resuming import reusable_rows

TOKEN_FIELDS: Final = ("input_tokens", "output_tokens")


@dataclass(frozen=True)
class Job:
    trial: Trial
    media: Path | None  # None in a blind run
    journal: Journal
    plan: Plan


@dataclass(frozen=True)
class Answered:
    """A plan, with the rows that its file now holds, and warnings of what was left unasked."""

    plan: Plan
    rows: Mapping[str, RunRow]
    notes: Sequence[str]

    @property
    def scored_rows(self) -> list[RunRow]:
        """The file may also hold another config's rows, and those of questions that have been removed."""
        return [self.rows[key] for key in map(key_of, self.plan.whole) if key in self.rows]


def ask_model(model: ChatModel, plans: Sequence[Plan]) -> list[Answered]:
    """Check every file before the first request. Then ask for all of them in one stream, to keep the model busy."""
    with ExitStack() as stack:
        journals = [stack.enter_context(open_journal(plan.out, list(map(key_of, plan.whole)))) for plan in plans]
        kept = [reusable_rows(journal.rows, plan) for plan, journal in zip(plans, journals, strict=True)]
        lacking = [plan.pending(rows) for plan, rows in zip(plans, kept, strict=True)]
        jobs: list[Job] = []
        for plan, journal, rows, pending in zip(plans, journals, kept, lacking, strict=True):
            journal.accept(list(rows.values()))
            _announce(plan, pending, rows)
            jobs += [Job(trial, pending.media.get(trial.item.id), journal, plan) for trial in pending.trials]
        gave_up = _ask_all(model, jobs, journals)
        for journal in journals:
            journal.accept(_with_cut_thoughts_tagged(journal.rows.values()))
    return [
        Answered(plan, journal.rows, _left_unasked(pending, journal, gave_up))
        for plan, journal, pending in zip(plans, journals, lacking, strict=True)
    ]


def _announce(plan: Plan, pending: Pending, rows: Mapping[str, RunRow]) -> None:
    if pending.saved:
        log.info("%s has %d of the %d replies already.", plan.out, pending.saved, len(plan.wanted))
        if "code" in plan.candidate.chat.settings:
            log.warning(
                "%s already holds replies of this function, which are kept. Give each model its own file.", plan.out
            )
    if changed := dict.fromkeys(each.item.id for each in pending.trials if "superseded" in rows.get(key_of(each), {})):
        has_estimator = "estimator" in plan.candidate.chat.settings
        cause = "the question, its media or the estimator" if has_estimator else "the question or its media"
        log.info("Asked again, since %s has changed: %s.", cause, some(changed))
    if absent := pending.without_media:
        log.info("%d items have no media: %s. They are skipped.", len(absent), some(absent))


def _left_unasked(pending: Pending, journal: Journal, gave_up: str | None) -> list[str]:
    notes: list[str] = []
    if count := len(pending.without_media):
        notes.append(Notice("no_media", f"{count} items were not asked, as they have no media."))
    if gave_up and not all(is_done(journal.rows.get(key_of(trial))) for trial in pending.trials):
        notes.append(Notice("run_stopped", f"The run stopped early: {gave_up}."))
    return notes


def _ask_all(model: ChatModel, jobs: Sequence[Job], journals: Sequence[Journal]) -> str | None:
    """Give the reason if the run gave up before the end."""
    try:
        with progress("Asking", len(jobs)) as bar:

            def ask(batch: Sequence[Job]) -> list[Reply]:
                replies = _ask_batch(model, batch)
                bar.update(len(batch))
                return replies

            return work_through(model, jobs, ask)
    except (KeyboardInterrupt, InputError):
        if saved := [journal.path for journal in journals if journal.rows]:
            log.info("The replies so far are in %s. The same command carries on.", ", ".join(map(str, saved)))
        raise


def _ask_batch(model: ChatModel, batch: Sequence[Job]) -> list[Reply]:
    waiting: list[tuple[Job, Request, dict[str, str]]] = []
    for job in batch:
        try:
            waiting.append((job, _request(job, model), digests(job.trial.item, job.media)))
        except InputError as error:  # damaged media is not the model's failure, and must not make the run give up
            job.journal.add(_row(job, failure(error.message()), digests(job.trial.item, None)))
    finished = []
    while waiting:
        asked, waiting = waiting, []
        replies = model.reply([request for _, request, _ in asked])
        for (job, request, sent), reply in zip(asked, replies, strict=True):
            row = _row(job, reply, sent)
            if len(row.get("earlier_replies", ())) < job.plan.options.reask and _names_no_option(reply, job):
                job.journal.add(_to_be_asked_again(row))
                waiting.append((job, request, sent))
            else:
                job.journal.add(row)
                finished.append(reply)
    return finished


def _names_no_option(reply: Reply, job: Job) -> bool:
    item = job.trial.item
    return not reply.failed and mark(item, Prediction(item.id, reply.text), job.plan.options.protocol)["choice"] is None


def _request(job: Job, model: ChatModel) -> Request:
    item, media, options = job.trial.item, job.media, job.plan.options
    prompt = item.prompt
    with_tokens = job.plan.source.benchmark.ranks_by_yes
    if media is None:
        return Request(prompt, with_tokens=with_tokens)
    if item.is_clip and job.plan.sends_video:
        video = model.prepare(Video(media, options.frames, options.frame_size))
        return Request(prompt, with_tokens=with_tokens, video=video)
    if item.is_clip:
        pictures = clip_pictures(media, options.frames, options.frame_size)
    else:
        pictures = (still_picture(media, options.image_size),)
    return Request(prompt, pictures, with_tokens=with_tokens)


def _row(job: Job, reply: Reply, sent: Mapping[str, str]) -> RunRow:
    """Carry over from the trial's last row the tokens, which were paid for, and the replies that count as tries."""
    trial, item, extras = job.trial, job.trial.item, Extras()
    earlier = job.journal.rows.get(key_of(trial)) or Extras()
    if trial.repeat or trial.rotation:
        extras["repeat"], extras["rotation"] = trial.repeat, trial.rotation
    if reply.detail and not reply.failed:
        extras["refusal"] = reply.detail
    if reply.caveats:
        extras["caveats"] = list(reply.caveats)
    if job.plan.source.benchmark.ranks_by_yes and (score := _yes_score(reply)) is not None:
        extras["score"] = score
    if earlier.get("earlier_replies"):
        extras["earlier_replies"] = earlier["earlier_replies"]
    if earlier.get("superseded"):
        extras["superseded"] = earlier["superseded"]
    for field in TOKEN_FIELDS:
        counts = [count for count in (getattr(reply, field), earlier.get(field)) if isinstance(count, int)]
        extras[field] = sum(counts) if counts else None
    return {
        "id": item.id,
        "config": item.config,
        "prediction": reply.text,
        "status": reply.status,
        "error": reply.detail if reply.failed else None,
        **extras,
        "settings": job.plan.settings_of(item),
        "sha256": sent,
    }


def _yes_score(reply: Reply) -> float | None:
    if reply.score is not None:
        return reply.score
    return yes_probability(reply.tokens) if without_thoughts(reply.text).strip() else None


def _to_be_asked_again(row: RunRow) -> RunRow:
    """Save an unreadable reply as a failed row, so that a run which stops here resumes with the next try."""
    earlier = [*row.get("earlier_replies", []), row["prediction"]]
    error = "the reply named no option, and the run stopped before asking again"
    return row | {"prediction": "", "status": "failed", "error": error, "earlier_replies": earlier}


def _with_cut_thoughts_tagged(rows: Collection[RunRow]) -> list[RunRow]:
    """Add <think> to truncated replies that hold only reasoning.

    Some chat templates put <think> in the prompt, so a reply that is cut before </think> has no tag at all. Such a
    template shows in the complete replies, most of which then have a closing tag alone.
    """
    whole = [row["prediction"] for row in rows if row["status"] == "ok"]
    if 2 * sum(map(begins_in_thought, whole)) <= len(whole):
        return list(rows)
    return [row | {"prediction": "<think>" + row["prediction"]} if _is_cut_untagged(row) else row for row in rows]


def _is_cut_untagged(row: RunRow) -> bool:
    text = row["prediction"]
    return row["status"] == "truncated" and not (THOUGHT_START.search(text) or THOUGHT_END.search(text))
