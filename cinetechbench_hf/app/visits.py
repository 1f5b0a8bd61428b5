"""Each visitor's state: one store of results, and the jobs that fill it.

It outlives the uploads and the page, under a token that only the visitor's browser has.
"""

import hashlib
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from ..errors import InputError
from ..reporting.views import VIEWS
from ..results import Result
from ..workers.pools import cancellation, check_cancelled
from . import uploads
from .scorer import Scored

Outcome = Scored | str  # a result for the store, or finished HTML

MAX_VISITS = 200
_MAX_JOBS = 12  # a visitor has one for each pane of each open window
_TOKEN_CHARS, _MAX_NAME_CHARS = 32, 120
_THREADS = ThreadPoolExecutor(32)


@dataclass(frozen=True)
class Kept:
    """One result, or the parts of a scorecard."""

    key: str
    results: Sequence[Result]
    subject: str = ""  # identifies the files or the example that was scored

    @property
    def name(self) -> str:
        return self.results[0].model

    @property
    def label(self) -> str:
        first = self.results[0]
        kind = "Scorecard" if len(self.results) > 1 else VIEWS[first.task].title
        return f"{self.name}: {kind.lower()}, {first.settings.get('protocol')}"

    def named(self, name: str) -> "Kept":
        return replace(self, results=[replace(result, model=name) for result in self.results])

    def clashes_with(self, other: "Kept") -> bool:
        """A model's answers and its descriptions may share its name, and then share a row of the paper's table."""
        return self.key != other.key and self.name == other.name and bool(self._parts & other._parts)

    @property
    def _parts(self) -> set[tuple[str, str | None]]:
        return {(c, each.settings.get("protocol")) for each in self.results for c in each.signed.configs or [each.task]}


@dataclass
class Job:
    """The work for one revision of one pane's inputs."""

    pane: str
    revision: str
    inputs: Sequence[Any]
    subject: str = ""
    cancelled: threading.Event = field(default_factory=threading.Event)
    done: threading.Event = field(default_factory=threading.Event)
    outcome: Outcome | None = None  # None again once its result has left the store
    key: str | None = None  # of its result in the store


class Visit:
    def __init__(self) -> None:
        self.seen = time.monotonic()
        self._kept: dict[str, Kept] = {}
        self._jobs: dict[str, Job] = {}  # by revision, the oldest first
        self._lock = threading.RLock()

    @property
    def kept(self) -> list[Kept]:
        return list(self._kept.values())

    @property
    def jobs(self) -> list[Job]:
        return list(self._jobs.values())

    def keep(self, results: Sequence[Result], subject: str = "") -> Kept:
        """Number a name that is taken. The same results keep their place, and the same subject keeps its name."""
        new = Kept(digest(result.to_json() for result in results), results, subject)
        with self._lock:
            name = next((each.name for each in self.kept if subject and each.subject == subject), None)
            new = new.named(name) if name else new
            numbered = (new if number == 1 else new.named(f"{new.name} ({number})") for number in count(1))
            kept = self._kept.setdefault(new.key, next(each for each in numbered if not self._is_taken(each)))
            if len(self._kept) > uploads.MAX_RESULTS:
                self.remove(next(iter(self._kept)))
        return kept

    def rename(self, key: str | None, name: str) -> None:
        with self._lock:
            renamed = self._chosen(key).named(" ".join(uploads.typed(name, "new name").split())[:_MAX_NAME_CHARS])
            if self._is_taken(renamed):
                raise InputError(f"Another result is called “{renamed.name}”. Give this one a name of its own.")
            self._kept[renamed.key] = renamed

    def remove(self, key: str | None) -> None:
        with self._lock:
            del self._kept[self._chosen(key).key]
            for job in self.jobs:
                if job.key == key:
                    job.outcome = None

    def remove_all(self) -> None:
        with self._lock:
            for each in self.kept:
                self.remove(each.key)

    def start(self, job: Job, work: Callable[[], Outcome]) -> Job:
        """Do the work in the background, unless this revision has a job already."""
        with self._lock:
            if job.revision not in self._jobs:
                self._jobs[job.revision] = job
                _THREADS.submit(self._run, job, work)
            if len(self._jobs) > _MAX_JOBS:
                self.drop(next(iter(self._jobs)))
            return self._jobs[job.revision]

    def drop(self, revision: str) -> None:
        """Forget a job, and stop it if it is running. A result that it has already stored stays."""
        with self._lock:
            if job := self._jobs.pop(revision, None):
                job.cancelled.set()

    def outcome(self, job: Job) -> Outcome | None:
        """Give what a finished job made, with its result as the store now has it."""
        with self._lock:
            if isinstance(job.outcome, Scored):
                return replace(job.outcome, result=self._chosen(job.key).results[0])
            return job.outcome

    def _run(self, job: Job, work: Callable[[], Outcome]) -> None:
        cancellation.set(job.cancelled)
        try:
            check_cancelled()
            outcome = work()
            with self._lock:
                check_cancelled()
                if isinstance(outcome, Scored):
                    job.key = self.keep([outcome.result], job.subject).key
                job.outcome = outcome
        finally:  # a CancelledError ends in the pool's future, which nobody reads
            job.done.set()

    def _chosen(self, key: str | None) -> Kept:
        if key not in self._kept:
            raise InputError("Choose one of the results first.")
        return self._kept[key]

    def _is_taken(self, new: Kept) -> bool:
        return any(map(new.clashes_with, self._kept.values()))


class Visits:
    def __init__(self) -> None:
        self._by_token: dict[str, Visit] = {}  # the least recently seen first
        self._lock = threading.Lock()

    def of(self, token: str | None) -> Visit:
        if not token or len(token) != _TOKEN_CHARS:
            return Visit()
        with self._lock:
            oldest = time.monotonic() - 3600 * uploads.KEPT_HOURS
            self._by_token = {key: visit for key, visit in self._by_token.items() if visit.seen > oldest}
            visit = self._by_token[token] = self._by_token.pop(token, Visit())
            visit.seen = time.monotonic()
            if len(self._by_token) > MAX_VISITS:
                del self._by_token[next(iter(self._by_token))]
        return visit


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256(ascii(list(texts)).encode()).hexdigest()[:8]
