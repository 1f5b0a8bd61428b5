"""Putting the items to a model, and saving each reply as it arrives."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...benchmark.rotation import Trial
from ...errors import InputError
from ...feedback import progress
from ...formats.journal import Journal
from ...media.pictures import clip_pictures, still_picture
from ...models.chat import work_through
from ...models.messages import ChatModel, Reply, Request, Video, failure
from .plan import asking_of
from .rows import RunSettings, digests, key_of, make_row, to_be_asked_again


@dataclass(frozen=True)
class Job:
    trial: Trial
    media: Path | None  # None in a blind run
    journal: Journal
    settings: RunSettings


def ask_all(model: ChatModel, jobs: Sequence[Job]) -> str | None:
    """Give the reason if it gave up before the end."""
    with progress("Asking", len(jobs)) as bar:

        def ask(batch: Sequence[Job]) -> list[Reply]:
            replies = _ask_batch(model, batch)
            bar.update(len(batch))
            return replies

        return work_through(model, jobs, ask)


def _ask_batch(model: ChatModel, batch: Sequence[Job]) -> list[Reply]:
    waiting: list[tuple[Job, Request, dict[str, str]]] = []
    for job in batch:
        try:
            waiting.append((job, _request(job, model), digests(job.trial.item, job.media)))
        except InputError as error:  # damaged media says nothing of the model, so the caller does not hear of it
            sent, before = digests(job.trial.item, None), job.journal.rows.get(key_of(job.trial))
            job.journal.add(make_row(job.trial, failure(str(error)), job.settings, sent, before))
    finished = []
    while waiting:
        asked, waiting = waiting, []
        replies = model.reply([request for _, request, _ in asked])
        for (job, request, sent), reply in zip(asked, replies, strict=True):
            row = make_row(job.trial, reply, job.settings, sent, job.journal.rows.get(key_of(job.trial)))
            if len(row.get("earlier_replies", ())) < job.settings.reask and _is_unreadable(reply, job):
                job.journal.add(to_be_asked_again(row))
                waiting.append((job, request, sent))
            else:
                job.journal.add(row)
                finished.append(reply)
    return finished


def _is_unreadable(reply: Reply, job: Job) -> bool:
    test = asking_of(job.settings.task).is_unreadable
    return test is not None and not reply.failed and test(reply.text, job.trial.item, job.settings.protocol)


def _request(job: Job, model: ChatModel) -> Request:
    item, media, settings = job.trial.item, job.media, job.settings
    if media is None:
        return Request(item.prompt, with_tokens=settings.scores_yes)
    if item.is_clip and settings.as_video:
        video = model.prepare(Video(media, settings.frames, settings.frame_size))
        return Request(item.prompt, with_tokens=settings.scores_yes, video=video)
    if item.is_clip:
        pictures = clip_pictures(media, settings.frames, settings.frame_size)
    else:
        pictures = (still_picture(media, settings.image_size),)
    return Request(item.prompt, pictures, with_tokens=settings.scores_yes)
