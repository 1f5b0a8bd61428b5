"""How long to wait before asking a server again."""

import math
import random
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

FIRST_DELAY = 0.5
LONGEST_DELAY = 60.0
LONGEST_RETRY_AFTER = 900.0  # past this, waiting would look like a hang


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Give the seconds that a response asks for: as a number, an HTTP date, or OpenAI's milliseconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    try:
        when = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max((when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0.0)


def backoff(attempt: int) -> float:
    """Double with each attempt from 0, with jitter so that threads do not return together."""
    return min(FIRST_DELAY * 2.0 ** min(attempt, 20), LONGEST_DELAY) * random.uniform(0.75, 1.0)
