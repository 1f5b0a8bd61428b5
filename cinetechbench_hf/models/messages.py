"""What a chat model is sent and what it sends back, whatever runs it."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from .. import limits
from ..media.pictures import Picture
from ..notices import Notice

if TYPE_CHECKING:
    from ..media.video.types import Frame

LIKELIEST_TOKENS = 5  # some endpoints allow no more
_REFUSAL = re.compile(
    r"(?:(?:i['’]?m |i am )?sorry,? (?:but )?)?i(?: can['’]?t| cannot| won['’]t|(?:['’]m| am) (?:unable|not able) to)"
    r" (?:help|assist|comply)[^.!]{0,80}[.!]?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Form:
    """The shape of a structured reply: a JSON object whose one key holds one of `choices`, or a list of them."""

    key: str
    choices: tuple[str, ...]
    many: bool

    def schema(self) -> dict[str, Any]:
        choice = {"type": "string", "enum": list(self.choices)}
        value = {"type": "array", "items": choice} if self.many else choice
        return {
            "type": "object",
            "properties": {self.key: value},
            "required": [self.key],
            "additionalProperties": False,
        }

    def render(self, chosen: Sequence[str]) -> str:
        return json.dumps({self.key: list(chosen) if self.many else chosen[0]})


@dataclass(frozen=True)
class Video:
    """A whole clip. Its path is for reading it: the name may give the answer away, so a model is never told it."""

    path: Path = field(repr=False)
    frames: int  # for a model that is handed frames with their times
    max_side: int
    # What `ChatModel.prepare` made of it:
    encoded: Picture | None = None
    sampled: "Sequence[Frame]" = field(default=(), repr=False)


@dataclass(frozen=True)
class Request:
    """All that a model sees. It has no place for an id, a file name, an answer or a label."""

    prompt: str
    pictures: tuple[Picture, ...] = field(default=(), repr=False)
    system: str = ""
    form: Form | None = None
    with_tokens: bool = False  # asks for log-probabilities, where the model can give them
    video: Video | None = None  # in place of the pictures


@dataclass(frozen=True)
class Token:
    text: str
    log_probabilities: Mapping[str, float]  # of the likeliest tokens in its place


# Why a reply that counts may still mislead. It is saved with the reply, and is its warning's code.
Caveat = Literal["only_reasoning", "prompt_cut", "picture_shrunk"]
_CAVEAT_WORDS = {
    "only_reasoning": "came only as reasoning, with no content after it, so that text was taken as the reply. "
    "Check the server's reasoning parser.",
    "prompt_cut": "have token counts that just fill a context window, so the server has probably cut the prompt, "
    "as Ollama does without a word. Raise its OLLAMA_CONTEXT_LENGTH, or send fewer or smaller pictures, and ask anew.",
    "picture_shrunk": "are about a smaller JPEG copy of their picture, which the endpoint refused as too large.",
}


def caveat_notices(caveats: Iterable[str]) -> list[Notice]:
    counts = Counter(caveats)
    return [Notice(kind, f"{counts[kind]} replies {words}") for kind, words in _CAVEAT_WORDS.items() if counts[kind]]


@dataclass(frozen=True)
class Reply:
    text: str = ""
    status: str = "ok"  # or "refused", "empty", "truncated", "failed"
    detail: str = ""  # why it failed, or the words of a refusal
    input_tokens: int | None = None
    output_tokens: int | None = None
    hopeless: bool = False  # further requests would fail in the same way
    caveats: tuple[Caveat, ...] = ()
    tokens: tuple[Token, ...] = field(default=(), repr=False)
    score: float | None = None  # the confidence in Yes, from a model that has no log-probabilities

    @property
    def failed(self) -> bool:
        return self.status == "failed"


def failure(reason: str, *, hopeless: bool = False) -> Reply:
    return Reply(status="failed", detail=reason, hopeless=hopeless)


def reply_of(
    text: str, *, truncated: bool = False, input_tokens: int | None = None, output_tokens: int | None = None
) -> Reply:
    """Make a reply of a model's text, marked as truncated, empty or refused where it is."""
    if len(text) > limits.MAX_TEXT_CHARS:
        return failure(f"the reply is longer than the limit of {limits.MAX_TEXT_CHARS:,} characters")
    if truncated:
        status = "truncated"
    elif not text.strip():
        status = "empty"
    else:
        status = "refused" if _REFUSAL.fullmatch(text.strip()) else "ok"
    return Reply(text, status, input_tokens=input_tokens, output_tokens=output_tokens)


class Model(Protocol):
    """What a run needs of any model. `concurrency` threads call it. A subclass gets these defaults."""

    settings: Mapping[str, Any]  # all that its output depends on, as JSON values; `model` is the name
    concurrency: int = 1
    batch_size: int = 1
    is_remote: bool = False  # a request is billed even after Ctrl-C, so its reply is worth waiting for

    def start(self) -> None:
        """Do the slow set-up. It is not called when there is nothing to ask."""
        return None

    def halt(self) -> None:
        """Send nothing more, but let the calls in flight end."""
        return None

    def close(self) -> None:
        """Free what `start` took. The model may be started again."""
        return None


class ChatModel(Model, Protocol):
    """Each call of `reply` has up to `batch_size` requests."""

    samples_video: bool = False  # of a clip that comes as video, it reads `Video.frames` frames

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        """Give one reply per request. Raise only for a fault that ends the whole run, such as a wrong key."""

    def prepare(self, video: Video) -> Video:
        """Read a clip once, however often it is sent. An InputError fails only that item."""
        return video
