"""The chat-completions wire format, read without trusting the server to follow it."""

import json
import re
from dataclasses import replace
from typing import Any

from .messages import Caveat, Reply, Request, Token, reply_of

_FILTERED = re.compile(r"content_filter|safety|blocklist|prohibited_content|recitation|refusal|spii")
_OLLAMA_WINDOWS = [2**power for power in range(11, 19)]


class BadCompletion(ValueError):
    """The body is not a chat completion."""


def chat_messages(request: Request) -> list[dict[str, Any]]:
    pictures = [{"type": "image_url", "image_url": {"url": picture.data_url()}} for picture in request.pictures]
    if request.video and request.video.encoded:
        pictures = [{"type": "video_url", "video_url": {"url": request.video.encoded.data_url()}}]
    content = [*pictures, {"type": "text", "text": request.prompt}] if pictures else request.prompt
    system = [{"role": "system", "content": request.system}] if request.system else []
    return [*system, {"role": "user", "content": content}]


def joined_stream(body: str) -> str:
    """Give the completion that a stream of events adds up to, or its error. Any other body is given as it is."""
    lines = [line.removeprefix("data:") for line in body.split("\n") if line.startswith("data:")]
    events = [as_object(parse_json(line)) for line in lines]
    if not events:
        return body
    choices = [as_object(choice) for event in events for choice in _as_list(event.get("choices"))]
    if failed := next((each for each in (*events, *choices) if each.get("error")), None):
        return json.dumps(failed)
    if not any(choice.get("finish_reason") for choice in choices) and lines[-1].strip() != "[DONE]":
        return "the stream ended before the reply did"
    deltas = [as_object(choice.get("delta")) for choice in choices]
    message = {
        field: "".join(_text(delta.get(field)) or "" for delta in deltas)
        for field in ("content", "reasoning_content", "reasoning", "refusal")
    }
    tokens = [token for choice in choices for token in _as_list(as_object(choice.get("logprobs")).get("content"))]
    whole = _last_values(choices) | {"message": message, "logprobs": {"content": tokens}}
    return json.dumps(_last_values(events) | {"choices": [whole]})


def _last_values(objects: list[dict[str, Any]]) -> dict[str, Any]:
    return {key: value for each in objects for key, value in each.items() if value}


def read_completion(body: str) -> Reply:
    document = as_object(parse_json(body))
    choices = document.get("choices")
    if not isinstance(choices, list) or not choices or not isinstance(choices[0], dict):
        raise BadCompletion(body or "it is empty")
    reply = _read_choice(choices[0])
    if reply is None:
        raise BadCompletion(body)
    usage = as_object(document.get("usage"))
    read, written = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))
    if read is not None and (total := _count(usage.get("total_tokens"))):
        written = max(written or 0, total - read)  # Gemini bills its thoughts, but counts them only in the total
    cut = _fills_a_window(read or 0, written or 0, is_ollama=document.get("system_fingerprint") == "fp_ollama")
    caveats = (*reply.caveats, Caveat.PROMPT_CUT) if cut else reply.caveats
    return replace(reply, input_tokens=read, output_tokens=written, caveats=caveats, tokens=_tokens(choices[0]))


def _tokens(choice: dict[str, Any]) -> tuple[Token, ...]:
    def entries(value: object) -> list[dict[str, Any]]:
        return [each for each in _as_list(value) if isinstance(as_object(each).get("token"), str)]

    return tuple(
        Token(
            entry["token"],
            {
                each["token"]: min(value, 0.0)
                for each in (*reversed(entries(entry.get("top_logprobs"))), entry)
                if isinstance(value := each.get("logprob"), int | float) and value < 1
            },
        )
        for entry in entries(as_object(choice.get("logprobs")).get("content"))
    )


def _read_choice(choice: dict[str, Any]) -> Reply | None:
    message, finish = as_object(choice.get("message")), str(choice.get("finish_reason")).lower()
    text = _text(message.get("content"))
    if text is None:
        return None
    reasons = (finish, str(choice.get("native_finish_reason")).lower())  # OpenRouter passes on the provider's own
    if refusal := message.get("refusal") or next(filter(_FILTERED.search, reasons), None):
        kept = reply_of(text)
        return kept if kept.failed else Reply(text, "refused", str(refusal))
    truncated = finish in ("length", "max_tokens")
    if finish in ("error", "abort") or not (message or truncated or finish == "stop"):
        return None
    reasoning = _text(message.get("reasoning_content")) or _text(message.get("reasoning")) or ""
    if text.strip() or not reasoning.strip():
        return reply_of(text, truncated=truncated)
    if truncated:
        return reply_of("<think>" + reasoning.removeprefix("<think>"), truncated=True)
    # The model ended its turn by itself: a server's parser files a whole reply as reasoning if it finds no closing tag.
    return replace(reply_of(reasoning), caveats=(Caveat.ONLY_REASONING,))


def _fills_a_window(read: int, written: int, *, is_ollama: bool) -> bool:
    """Ollama cuts a prompt without a word, to its window or to half of it. Only the counts give that away."""
    if not is_ollama:
        return read == 4096  # its default window, behind a gateway that hides its name
    return any(abs(read - window) <= 4 or read + written == window for window in _OLLAMA_WINDOWS)


def parse_json(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _count(value: object) -> int | None:
    return value if type(value) is int and value >= 0 else None


def _text(content: object) -> str | None:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        return None
    texts = (as_object(part).get("text") for part in content if as_object(part).get("type", "text") == "text")
    return "".join(text for text in texts if isinstance(text, str))
