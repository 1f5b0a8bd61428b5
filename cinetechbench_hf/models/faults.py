"""What an endpoint's error means. Each provider has its own shape and words for the same few things."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from .completions import as_object, parse_json

NAMES_A_KEY = re.compile(r"api[ _-]?key", re.IGNORECASE)

_LONGEST_READ = 5000
_RETRY_DELAY = re.compile(r'retryDelay[\\"\s:]+(\d{1,9}(?:\.\d+)?)s')  # Gemini's, perhaps quoted within OpenRouter's
_BARRED = r"(?:flagged|suspended|suspension|banned|deactivated|disabled|terminated)"
# A threat to the account, or a word on the input in between, makes it a refusal of one item after all.
_GAP = r"(?:(?!\b(?:may|might|could|can|will|input|prompt|image)\b)[^.;]){0,80}?"
_BARRED_ACCOUNT = re.compile(
    rf"\b(?:account|organi[sz]ation|project|workspace|key|consumer)\b{_GAP}{_BARRED}"
    rf"|\b(?:user|you) (?:is|are|ha(?:s|ve) been) {_BARRED}|{_BARRED}{_GAP}\baccount\b(?!'s| may| could| will)",
    re.IGNORECASE,
)


class Meaning(Enum):
    REFUSED = auto()  # a filter's ruling on this one item
    BARRED = auto()
    NO_CREDIT = auto()
    WRONG_KEY = auto()
    WRONG_MODEL = auto()
    OVER_QUOTA = auto()  # DashScope's limit per minute, or OpenAI's lack of credit: only time tells them apart
    WAIT = auto()
    GATEWAY_TIMEOUT = auto()
    PASSING = auto()
    NEEDS_STREAM = auto()
    NEEDS_COMPLETION_TOKENS = auto()  # the newer name of max_tokens
    PICTURE_TOO_LARGE = auto()
    REJECTED = auto()  # this request fails as it stands


_PASSING = (Meaning.PASSING, Meaning.GATEWAY_TIMEOUT)
_ANY_STATUS, _SERVER_ERRORS, _ANY_WORDS = range(1000), range(500, 1000), ""

# The first row that has the error's status, and whose pattern is in its text, gives its meaning.
_CAUSES: tuple[tuple[Meaning, Container[int], str], ...] = (
    (Meaning.REFUSED, (400, 403), r"content[ _](policy|filter|management)|flagged"),
    (Meaning.REFUSED, (400, 403), r"data_inspection_failed|SensitiveContentDetected"),  # DashScope, Doubao
    (Meaning.NO_CREDIT, (402,), _ANY_WORDS),
    (Meaning.NO_CREDIT, _ANY_STATUS, r"billing_hard_limit|credit balance|arrearage"),  # OpenAI, Anthropic, DashScope
    (Meaning.NO_CREDIT, (429,), r'code[\\": ]+1113\b'),  # Zhipu
    (Meaning.OVER_QUOTA, (429, *_SERVER_ERRORS), r"insufficient_quota"),
    (Meaning.NO_CREDIT, _ANY_STATUS, r"insufficient_quota"),
    # OpenRouter passes on a provider's terms, or its error under "raw". Neither is about our key.
    (Meaning.REJECTED, (401, 403), r"terms of (service|use)|provider'?s? terms|\"raw\": (?!null)"),
    (Meaning.WRONG_KEY, (401, 403), _ANY_WORDS),
    (Meaning.WRONG_KEY, (400,), NAMES_A_KEY.pattern),  # Gemini
    (Meaning.NEEDS_STREAM, (400,), r"only supports? stream"),  # DashScope's QVQ and QwQ
    (Meaning.NEEDS_COMPLETION_TOKENS, (400, 422), r"max_completion_tokens"),  # OpenAI's reasoning models
    (Meaning.PICTURE_TOO_LARGE, (400,), r"\bimage\b.{0,80}(exceeds|too large|larger than|\d ?MB)"),  # Anthropic
    (Meaning.PICTURE_TOO_LARGE, (413,), _ANY_WORDS),
    (Meaning.WRONG_MODEL, (404, 405), _ANY_WORDS),
    (Meaning.WRONG_MODEL, (400, 422), r"model_not_found|(invalid|unknown|unexpected|no such) model|not a valid model"),
    (Meaning.WRONG_MODEL, (400, 422), r"pinned to|\bmodel\b.{0,200}?(not found|not exist)"),
    (Meaning.WAIT, (429,), _ANY_WORDS),
    (Meaning.GATEWAY_TIMEOUT, (408, 502, 504, 524), _ANY_WORDS),
    (Meaning.PASSING, (409, 425, *_SERVER_ERRORS), _ANY_WORDS),
)


@dataclass(frozen=True)
class Fault:
    status: int
    message: str
    whole: str  # the error as text, with its codes
    wait: float | None  # seconds
    is_json: bool

    @property
    def meaning(self) -> Meaning:
        if self.status in (400, 401, 403) and speaks_of_barred_account(self.message):
            return Meaning.BARRED
        for meaning, statuses, pattern in _CAUSES:
            if self.status in statuses and re.search(pattern, self.whole, re.IGNORECASE):
                return Meaning.WAIT if meaning in _PASSING and self.wait else meaning
        return Meaning.REJECTED


def speaks_of_barred_account(words: str) -> bool:
    return bool(_BARRED_ACCOUNT.search(words[:_LONGEST_READ].replace("_", " ")))


def read_fault(status: int, body: str, retry_after: float | None) -> Fault:
    return _fault(status, _error_in(parse_json(body)), body, retry_after)


def fault_in_success(body: str, retry_after: float | None) -> Fault | None:
    """OpenRouter sends status 200 before the provider has answered, so the true status is in the body."""
    document = as_object(_first(parse_json(body)))
    holder = document if document.get("error") else as_object(_first(document.get("choices")))
    if not holder.get("error"):
        return None
    error = _error_in(holder)
    codes = (str(each.get("code")) for each in (error, _relayed(error)))
    status = next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), 502)
    return _fault(status, error, body, retry_after)


def _fault(status: int, error: dict[str, Any], body: str, retry_after: float | None) -> Fault:
    whole = (json.dumps(error, ensure_ascii=False) if error else body)[:_LONGEST_READ]
    said = (each.get("message") or each.get("detail") for each in (error, _relayed(error)))
    message = ": ".join(str(words) for words in said if words) or whole
    delay = _RETRY_DELAY.search(body)
    wait = retry_after or (float(delay[1]) if delay else None)
    return Fault(status, message[:_LONGEST_READ], whole, wait, is_json=bool(error))


def _relayed(error: dict[str, Any]) -> dict[str, Any]:
    raw = as_object(error.get("metadata")).get("raw")
    if isinstance(raw, str) and raw:
        return _error_in(parse_json(raw)) or {"message": raw}
    return _error_in(raw)


def _error_in(document: object) -> dict[str, Any]:
    outer = as_object(_first(document))
    error = outer.get("error")
    return {"message": error} | outer if isinstance(error, str) else as_object(error) or outer


def _first(value: object) -> object:
    """Gemini wraps its error in an array."""
    return value[0] if isinstance(value, list) and value else value
