"""When to send a request again, and when to give it up."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError

import tenacity

from .. import patience
from ..feedback import log
from .messages import Reply, failure

LIMIT_WINDOW = 65.0  # seconds after which a limit per minute has surely lifted


class TryAgain(Exception):
    def __init__(self, reason: str, *, asked_wait: float | None = None) -> None:
        super().__init__(reason)
        self.asked_wait, self.when = asked_wait or 0.0, time.monotonic()


class Unreachable(TryAgain):
    """The server has never answered, so the address is probably wrong."""


class Throttled(TryAgain):
    """The server says to wait. That uses up no retries while other requests are getting through."""


class OverQuota(Throttled):
    """A limit per minute, or no credit. `Retrier.call` raises it once waiting has not helped."""


class Retrier:
    """Shared by a model's threads: a server that asks one of them to wait means them all."""

    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._last_reply = self._paused_until = 0.0
        self._lock, self._abandoned = threading.Lock(), threading.Event()

    def abandon(self) -> None:
        self._abandoned.set()

    def call(self, send: Callable[[], Reply]) -> Reply:
        faults: list[TryAgain] = []

        def attempt() -> Reply:
            try:
                return send()
            except TryAgain as fault:
                faults.append(fault)
                raise

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TryAgain),
            stop=lambda _: self._is_spent(faults),
            wait=lambda _: _own_delay(faults),
            before_sleep=lambda _: self._pause_all(faults[-1].asked_wait),
            sleep=self._sleep,
        )
        self._sleep(0)
        try:
            reply = retrying(attempt)
        except tenacity.RetryError:
            return self._give_up(faults)
        if not reply.failed:
            self._last_reply = time.monotonic()
        return reply

    def _sleep(self, seconds: float) -> None:
        """Sleep so long, and until the shared pause is over."""
        earliest = time.monotonic() + seconds
        while not self._abandoned.is_set():
            left = max(self._paused_until, earliest) - time.monotonic()
            if left <= 0:
                return
            self._abandoned.wait(left)
        raise CancelledError

    def _is_spent(self, faults: list[TryAgain]) -> bool:
        last = faults[-1]
        if not self._retries or last.asked_wait > patience.LONGEST_RETRY_AFTER:
            return True
        if isinstance(last, Throttled):
            in_vain = [each for each in faults if isinstance(each, Throttled) and each.when > self._last_reply]
            return len(in_vain) > self._retries and last.when - in_vain[0].when >= LIMIT_WINDOW
        allowed = min(2, self._retries) if isinstance(last, Unreachable) else self._retries
        return sum(not isinstance(each, Throttled) for each in faults) > allowed

    def _pause_all(self, seconds: float) -> None:
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        if seconds >= 10:
            log.info("The endpoint asks for a wait of %.0f s.", seconds)

    def _give_up(self, faults: list[TryAgain]) -> Reply:
        if self._abandoned.is_set():  # a connection that we closed ourselves is no failure of the item
            raise CancelledError
        last = faults[-1]
        if last.asked_wait > patience.LONGEST_RETRY_AFTER:
            return failure(f"{last}. It asks for a wait of {last.asked_wait / 60:.0f} minutes", hopeless=True)
        if isinstance(last, OverQuota):
            raise last
        if isinstance(last, Unreachable):
            return failure(str(last), hopeless=True)
        return failure(f"{last} (tried {len(faults)} times)" if self._retries else str(last))


def _own_delay(faults: list[TryAgain]) -> float:
    if faults[-1].asked_wait:
        return 0.0
    if isinstance(faults[-1], Throttled):  # limits are counted by the minute: start higher, and look again within it
        return min(patience.backoff(len(faults) + 1), LIMIT_WINDOW / 5)
    return patience.backoff(len(faults) - 1)
