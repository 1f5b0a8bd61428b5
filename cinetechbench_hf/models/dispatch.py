"""Sending many requests to a model: in parallel batches, and for a judge or a reader through the cache."""

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import ClassVar, Generic, TypeVar

from ..cache import Store
from ..errors import shorten
from ..feedback import log, progress
from ..locations import cache_dir
from .messages import Model, Reply, Request, caveat_notices, failure
from .providers import open_model
from .tuning import Tuning

MOST_FAILURES_IN_A_ROW = 24
_POLL_SECONDS = 0.2  # on Windows, Ctrl-C does not interrupt a wait without a timeout

Job = TypeVar("Job")
Query = TypeVar("Query", bound=Hashable)
Answer = TypeVar("Answer")


class Workers(Generic[Job]):
    """Calls `ask` on batches of jobs, as many at once as the model takes.

    `ask` saves its replies before it returns, so a kill costs only the calls in flight. An error or an interrupt
    waits for those. Daemon threads, unlike an executor's, let a second Ctrl-C end the process while a request hangs.
    """

    def __init__(self, model: Model, ask: Callable[[Sequence[Job]], Sequence[Reply]], activity: str, unit: str) -> None:
        self._model, self._ask = model, ask
        self._open_bar = partial(progress, activity, unit=unit)
        self._change = threading.Condition()
        self._error: BaseException | None = None
        self._gave_up: str | None = None
        self._failures = self._working = 0

    def run(self, jobs: Iterable[Job], count: int, meanwhile: Callable[[], None] | None = None) -> str | None:
        """Give the reason if the run gave up early. `meanwhile` is called if there is time to wait for replies."""
        if not count:
            return None
        self._jobs, self._left = iter(jobs), count
        self._model.start()
        with closing(self._model), self._open_bar(count) as self._bar:
            try:
                if self._model.concurrency == 1 and not self._model.is_remote:
                    self._work()  # a user's function may rely on the calling thread, as torch.no_grad does
                else:
                    for _ in range(min(self._model.concurrency, count)):
                        threading.Thread(target=self._work, daemon=True).start()
                if meanwhile and not self._is_done_soon():
                    meanwhile()
                while not (self._error or self._is_done_soon()):
                    pass
            except BaseException as error:
                self._stop(error)
            if self._error:
                with suppress(KeyboardInterrupt):
                    if not self._is_done_soon():
                        log.info("Stopping once the %d replies in flight are saved. Ctrl-C drops them.", self._working)
                    while not self._is_done_soon():
                        pass
                raise self._error
        return self._gave_up

    def _is_done_soon(self) -> bool:
        with self._change:
            return self._change.wait_for(lambda: not (self._left or self._working), _POLL_SECONDS)

    def _work(self) -> None:
        with self._change:
            self._working += 1
        try:
            while batch := self._take():
                for reply in self._ask(batch):
                    self._note(reply)
                self._bar.update(len(batch))
        except BaseException as error:
            self._stop(error)
        with self._change:
            self._working -= 1
            self._change.notify()

    def _take(self) -> list[Job]:
        with self._change:
            batch = list(islice(self._jobs, min(self._model.batch_size, self._left)))
            self._left -= len(batch)
            return batch

    def _stop(self, error: BaseException) -> None:
        with self._change:
            self._left, self._error = 0, self._error or error
        self._model.halt()

    def _note(self, reply: Reply) -> None:
        with self._change:
            self._failures = self._failures + 1 if reply.failed else 0
            if self._left and (reply.hopeless or self._failures >= MOST_FAILURES_IN_A_ROW):
                streak = "" if reply.hopeless else f"{self._failures} calls failed in a row, the last with: "
                self._left, self._gave_up = 0, streak + reply.detail


class InvalidReply(ValueError):
    """A reply is not in the form that was asked for. The message says how."""


class CachedAsker(ABC, Generic[Query, Answer]):
    """Puts queries to a model that helps to score, and caches each valid answer so that it is paid for once."""

    title: ClassVar[str]  # "Judge", in the log
    activity: ClassVar[str]  # "Judging", on the progress bar
    noun: ClassVar[str]  # "verdict"; the plural is also the cache's folder
    prompt_version: ClassVar[int]  # part of its name: raise it with any change to what the model is sent
    attempts: ClassVar[int] = 1  # how often to ask while the reply is invalid

    def __init__(self, spec: str, tuning: Tuning) -> None:
        self._model, self._folder = open_model(spec, tuning), f"{self.noun}s"
        self._store = Store(self._folder)
        settings = self._model.settings  # its name has each one that could change what it says
        changed = dict(settings["options"])
        if settings["temperature"] != 0:
            changed["temperature"] = settings["temperature"]
        tuned = "".join(f",{key}={json.dumps(value, sort_keys=True)}" for key, value in sorted(changed.items()))
        self.name = f"{settings['model']}@prompt-{self.prompt_version}{tuned}"

    @abstractmethod
    def _request(self, query: Query) -> Request: ...

    @abstractmethod
    def _asked(self, query: Query) -> list[str]:
        """Give the query's part of the cache key. Any change to it makes users pay for their answers again."""

    @abstractmethod
    def _entry(self, query: Query, reply: Reply) -> str:
        """Give what to cache of a reply. This or `_answer` raises InvalidReply for one that holds no answer."""

    @abstractmethod
    def _answer(self, query: Query, entry: str) -> Answer: ...

    @abstractmethod
    def _failure(self, reason: str) -> Answer: ...

    def _key(self, query: Query) -> str:
        return json.dumps([dict(self._model.settings), *self._asked(query)], sort_keys=True)

    def _find(self, key: str) -> bytes | None:
        return self._store.find(key)

    def _recall(self, query: Query) -> Answer | None:
        entry = self._find(self._key(query))
        try:
            return None if entry is None else self._answer(query, entry.decode())
        except ValueError:  # damaged: ask again
            return None

    def _answers(self, queries: Sequence[Query]) -> list[Answer]:
        cache_dir(self._folder)  # fails before anything is paid for that could not be kept
        distinct = dict.fromkeys(queries)
        answers = {query: found for query in distinct if (found := self._recall(query)) is not None}
        cached, waiting = len(answers), [query for query in distinct if query not in answers]
        billed: list[Reply] = []
        ask = partial(self._ask, answers, billed)
        gave_up = Workers(self._model, ask, self.activity, self.noun).run(waiting, len(waiting))
        self._log_cost(cached, len(answers) - cached, billed)
        unasked = self._failure(f"not asked, as the {self.title.lower()} had stopped: {gave_up}")
        return [answers.get(query, unasked) for query in queries]

    def _ask(self, answers: dict[Query, Answer], billed: list[Reply], batch: Sequence[Query]) -> list[Reply]:
        """An invalid reply counts as a failed one, so a model that keeps giving nonsense is stopped too."""
        last: dict[Query, Reply] = {}
        requests = {query: self._request(query) for query in batch}
        for attempt in range(1, self.attempts + 1):
            replies = self._model.reply(list(requests.values()))
            billed.extend(replace(reply, text="") for reply in replies)
            asked, requests = requests, {}
            for query, reply in zip(asked, replies, strict=True):
                try:
                    if not reply.failed:
                        entry = self._entry(query, reply)
                        answers[query] = self._answer(query, entry)
                        self._store.keep(self._key(query), entry.encode())
                except InvalidReply as fault:
                    reply = failure(self._why_invalid(fault, reply))
                    requests[query] = _with_reminder(self._request(query), fault, attempt + 1)
                last[query] = reply
            if not requests:
                break
        answers.update({query: self._failure(reply.detail) for query, reply in last.items() if reply.failed})
        return list(last.values())

    def _why_invalid(self, fault: InvalidReply, reply: Reply) -> str:
        if self.attempts == 1:
            return str(fault)
        said = f"; it said '{shorten(reply.text, 80)}'" if reply.text else ""
        return f"no valid {self.noun} in {self.attempts} tries: {fault}{said}"

    def _log_cost(self, cached: int, asked: int, billed: Sequence[Reply]) -> None:
        tokens_in = sum(reply.input_tokens or 0 for reply in billed)
        tokens_out = sum(reply.output_tokens or 0 for reply in billed)
        tokens = f"{tokens_in:,} tokens in, {tokens_out:,} out"
        log.info("%s: %d %ss from the cache and %d asked for; %s.", self.title, cached, self.noun, asked, tokens)
        for notice in caveat_notices(caveat for reply in billed for caveat in reply.caveats):
            log.warning("%s: %s", self.title, notice)


def _with_reminder(request: Request, fault: InvalidReply, attempt: int) -> Request:
    """At temperature 0, the same request would get the same reply."""
    reminder = f"\n\nThis is try {attempt}. Your last reply was not valid: {fault}."
    return replace(request, prompt=request.prompt + reminder.replace("<", " "))
