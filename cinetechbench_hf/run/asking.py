"""Putting the trials to a chat model, and saving each reply as it arrives."""

import math
import os
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Final, NamedTuple

from ..benchmark.options import Trial
from ..errors import InputError, some
from ..feedback import log
from ..formats.run_files import Extras, Journal, RunRow, open_journal
from ..media.pictures import clip_pictures, still_picture
from ..models.dispatch import Workers
from ..models.messages import ChatModel, Reply, Request, Token, Video, failure
from ..notices import Notice
from ..records import Item, Prediction
from ..scoring.thoughts import THOUGHT_END, THOUGHT_START, begins_in_thought, without_thoughts
from .plan import Pending, Plan, digests, is_done, key_of

TOKEN_FIELDS: Final = ("input_tokens", "output_tokens")


class Run:
    """A plan, with its file of replies."""

    def __init__(self, plan: Plan, journal: Journal) -> None:
        self.plan, self.journal, self.pending = plan, journal, Pending(journal.rows, plan)
        self.notes: list[str] = []  # warnings of what is left unasked

    @property
    def scored_rows(self) -> list[RunRow]:
        """The file may also hold another config's rows, and those of questions that have been removed."""
        return [row for trial in self.plan.whole if (row := self.journal.rows.get(key_of(trial)))]

    def begin(self) -> None:
        plan, rows, out = self.plan, self.pending.rows, self.plan.out
        self.journal.accept(list(rows.values()))
        if self.pending.saved:
            log.info("%s has %d of the %d replies already.", out, self.pending.saved, len(plan.wanted))
            if "code" in plan.chat.settings:
                log.warning(
                    "%s already holds replies of this function, which are kept. Give each model its own file.", out
                )
        if changed := [each.item.id for each in self.pending.trials if "superseded" in rows.get(key_of(each), {})]:
            has_estimator = "estimator" in plan.chat.settings
            cause = "the question, its media or the estimator" if has_estimator else "the question or its media"
            log.info("Asked again, since %s has changed: %s.", cause, some(dict.fromkeys(changed)))
        if absent := self.pending.without_media:
            log.info("%d items have no media: %s. They are skipped.", len(absent), some(absent))
            self.notes.append(Notice("no_media", f"{len(absent)} items were not asked, as they have no media."))

    def end(self, gave_up: str | None) -> None:
        self.journal.accept(_with_cut_thoughts_tagged(self.journal.rows.values()))
        if gave_up and not all(is_done(self.journal.rows.get(key_of(trial))) for trial in self.pending.trials):
            self.notes.append(Notice("run_stopped", f"The run stopped early: {gave_up}."))


class Job(NamedTuple):
    run: Run
    trial: Trial
    reading: Future[tuple[Request, dict[str, str]]]  # the request, and the digests of what it holds


def ask_model(plans: Sequence[Plan], meanwhile: Callable[[], None] | None = None) -> list[Run]:
    """Check every file before the first request. Then ask for all of them in one stream, to keep the model busy."""
    model = plans[0].chat
    with ExitStack() as stack:
        journals = [stack.enter_context(open_journal(plan.out, list(map(key_of, plan.whole)))) for plan in plans]
        runs = list(map(Run, plans, journals))
        for run in runs:
            run.begin()
        readers = ThreadPoolExecutor(min(model.concurrency, os.cpu_count() or 1))
        stack.callback(readers.shutdown, cancel_futures=True)
        jobs = _read_ahead(runs, readers, model.concurrency * model.batch_size)
        workers = Workers(model, partial(_ask_batch, model), "Asking", "item")
        try:
            gave_up = workers.run(jobs, sum(len(run.pending.trials) for run in runs), meanwhile)
        except (KeyboardInterrupt, InputError):
            if saved := [str(journal.path) for journal in journals if journal.rows]:
                log.info("The replies so far are in %s. The same command carries on.", ", ".join(saved))
            raise
        for run in runs:
            run.end(gave_up)
    return runs


def _read_ahead(runs: Sequence[Run], readers: Executor, most: int) -> Iterator[Job]:
    """Read the media of the next requests while the model works on these."""
    jobs: deque[Job] = deque()
    for run in runs:
        for trial in run.pending.trials:
            media = run.pending.media.get(trial.item.id)
            jobs.append(Job(run, trial, readers.submit(_request, trial.item, media, run.plan)))
            if len(jobs) > most:
                yield jobs.popleft()
    yield from jobs


def _ask_batch(model: ChatModel, batch: Sequence[Job]) -> list[Reply]:
    waiting, finished = [], []
    for job in batch:
        try:
            waiting.append((job, *job.reading.result()))
        except InputError as error:  # damaged media is not the model's failure, and must not make the run give up
            job.run.journal.add(_row(job, failure(error.message()), digests(job.trial.item, None)))
    while waiting:
        asked, waiting = waiting, []
        replies = model.reply([request for _, request, _ in asked])
        for (job, request, sent), reply in zip(asked, replies, strict=True):
            row, options = _row(job, reply, sent), job.run.plan.options
            if len(row.get("earlier_replies", ())) < options.reask and _names_no_option(reply, job):
                job.run.journal.add(_to_be_asked_again(row))
                waiting.append((job, request, sent))
            else:
                job.run.journal.add(row)
                finished.append(reply)
    return finished


def _names_no_option(reply: Reply, job: Job) -> bool:
    from ..scoring.answers import mark

    item, protocol = job.trial.item, job.run.plan.options.protocol
    return not reply.failed and mark(item, Prediction(item.id, reply.text), protocol)["choice"] is None


def _request(item: Item, media: Path | None, plan: Plan) -> tuple[Request, dict[str, str]]:
    """`media` is None in a blind run."""
    options = plan.options
    prompt = item.prompt
    request = Request(prompt, with_tokens=plan.source.benchmark.ranks_by_yes)
    if media and not item.is_clip:
        request = replace(request, pictures=(still_picture(media, options.image_size),))
    elif media and plan.candidate.sends_video:
        request = replace(request, video=plan.chat.prepare(Video(media, options.frames, options.frame_size)))
    elif media:
        request = replace(request, pictures=clip_pictures(media, options.frames, options.frame_size))
    return request, digests(item, media)


def _row(job: Job, reply: Reply, sent: Mapping[str, str]) -> RunRow:
    """Carry over from the trial's last row the tokens, which were paid for, and the replies that count as tries."""
    trial, item, extras = job.trial, job.trial.item, Extras()
    earlier = job.run.journal.rows.get(key_of(trial)) or Extras()
    if trial.repeat or trial.rotation:
        extras["repeat"], extras["rotation"] = trial.repeat, trial.rotation
    if reply.detail and not reply.failed:
        extras["refusal"] = reply.detail
    if reply.caveats:
        extras["caveats"] = list(reply.caveats)
    if job.run.plan.source.benchmark.ranks_by_yes and (score := _yes_score(reply)) is not None:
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
        "settings": job.run.plan.settings_of(item),
        "sha256": sent,
    }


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


# The probability that a model gave to Yes, from the tokens of its reply


def _yes_score(reply: Reply) -> float | None:
    if reply.score is not None:
        return reply.score
    return yes_probability(reply.tokens) if without_thoughts(reply.text).strip() else None


def yes_probability(tokens: Sequence[Token]) -> float | None:
    """Take it where the reply answers: at its first word if that is Yes or No, or else at its last Yes or No."""
    words = [token for token in _after_thoughts(tokens) if _word(token.text)]
    answers = [token for token in words if _word(token.text) in ("yes", "no")]
    if not answers:
        return _listed_yes(words[0]) if words else None
    token = answers[0] if answers[0] is words[0] else answers[-1]
    listed = _listed_yes(token)
    if listed is not None or not token.log_probabilities:
        return listed
    # Yes is not among the likeliest tokens, so it has at most the least one's share, and at most what they leave.
    shares = [math.exp(value) for value in token.log_probabilities.values()]
    return max(0.0, min(*shares, 1 - sum(shares)))


def _listed_yes(token: Token) -> float | None:
    shares = [math.exp(value) for text, value in token.log_probabilities.items() if _word(text) == "yes"]
    return min(1.0, sum(shares)) if shares else None


def _after_thoughts(tokens: Sequence[Token]) -> list[Token]:
    text = "".join(token.text for token in tokens)
    start = max((tag.end() for tag in THOUGHT_END.finditer(text)), default=0)
    if THOUGHT_START.search(text, start):
        return []
    ends = accumulate(len(token.text) for token in tokens)
    return [token for token, end in zip(tokens, ends, strict=True) if end > start]


def _word(text: str) -> str:
    """Some servers give a token as the vocabulary spells it, with Ġ for a space."""
    return re.sub(r"[\W_ĠĊ]+", "", text).casefold()
