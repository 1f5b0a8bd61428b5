"""Each visitor's results. They outlive the uploads and the page, under a token that only their browser has."""

import hashlib
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from ..errors import InputError
from ..reporting.views import VIEWS
from ..results import Result
from . import uploads
from .scorer import Scored

MAX_VISITS = 200
_TOKEN_LENGTH, _MOST_NAME = 32, 120  # characters
# Runs in the browser. Where it may store nothing, as in some frames, a visit lasts until the page is loaded again.
TOKEN_SCRIPT = """() => {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).reduce((all, n) => all + n.toString(16).padStart(8, 0), "");
  try { return (localStorage.cinetechbenchVisit ??= fresh); } catch { return fresh; }
}"""


@dataclass(frozen=True)
class Kept:
    """One result, or the parts of a scorecard."""

    key: str
    results: Sequence[Result]

    @property
    def name(self) -> str:
        return self.results[0].model

    @property
    def label(self) -> str:
        first = self.results[0]
        kind = "Scorecard" if len(self.results) > 1 else VIEWS[first.task].title
        return f"{self.name}: {kind.lower()}, {first.settings.get('protocol')}"

    def named(self, name: str) -> "Kept":
        return Kept(self.key, [replace(result, model=name) for result in self.results])

    def is_mistakable_for(self, other: "Kept") -> bool:
        """A model's answers and its descriptions may share its name, and then share a row of the paper's table."""
        return self.key != other.key and self.name == other.name and bool(self._parts & other._parts)

    @property
    def _parts(self) -> set[tuple[str, str | None]]:
        return {(c, each.settings.get("protocol")) for each in self.results for c in each.signed.configs or [each.task]}


@dataclass
class Visit:
    seen: float = field(default_factory=time.monotonic)
    latest: dict[str, Scored] = field(default_factory=dict)  # by task, to show again after a reload
    _kept: dict[str, Kept] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def kept(self) -> list[Kept]:
        with self._lock:
            return list(self._kept.values())

    def keep(self, results: Sequence[Result]) -> Kept:
        """Number a name that is taken. The same results again keep their place and name."""
        new = Kept(digest(result.to_json() for result in results), results)
        with self._lock:
            numbered = (new if number == 1 else new.named(f"{new.name} ({number})") for number in count(1))
            kept = self._kept.setdefault(new.key, next(each for each in numbered if not self._is_taken(each)))
            if len(self._kept) > uploads.MAX_RESULTS:
                del self._kept[next(iter(self._kept))]
        return kept

    def rename(self, key: str | None, name: str) -> None:
        with self._lock:
            renamed = self._chosen(key).named(" ".join(uploads.typed(name, "new name").split())[:_MOST_NAME])
            if self._is_taken(renamed):
                raise InputError(f"Another result is called “{renamed.name}”. Give this one a name of its own.")
            self._kept[renamed.key] = renamed

    def remove(self, key: str | None) -> None:
        with self._lock:
            del self._kept[self._chosen(key).key]
        self.latest.clear()

    def forget(self) -> None:
        with self._lock:
            self._kept.clear()
        self.latest.clear()

    def _chosen(self, key: str | None) -> Kept:
        if key not in self._kept:
            raise InputError("Choose one of the results first.")
        return self._kept[key]

    def _is_taken(self, new: Kept) -> bool:
        return any(map(new.is_mistakable_for, self._kept.values()))


class Visits:
    def __init__(self) -> None:
        self._by_token: dict[str, Visit] = {}  # the least recently seen first
        self._lock = threading.Lock()

    def of(self, token: str | None) -> Visit:
        if not token or len(token) != _TOKEN_LENGTH:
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
