"""A model behind an OpenAI-compatible chat endpoint."""

import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from .. import network, patience
from ..errors import InputError, shorten
from ..media.pictures import clip_video, within_bytes
from .completions import BadCompletion, chat_messages, joined_stream, read_completion
from .faults import NAMES_A_KEY, Fault, Meaning, fault_in_success, read_fault
from .messages import LIKELIEST_TOKENS, Caveat, ChatModel, Reply, Request, Video, failure
from .retrying import OverQuota, Retrier, Throttled, TryAgain, Unreachable
from .tuning import Tuning

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_KEY_ENV = "OPENAI_API_KEY"
DEFAULT_CONCURRENCY = 8
DEFAULT_TIMEOUT = 900.0  # a reply that we stop waiting for is billed all the same
DEFAULT_RETRIES = 5
MAX_RESPONSE_BYTES = 32 * 2**20
MAX_PICTURE_BYTES = 5_000_000 * 3 // 4  # Anthropic's 5 MB of base64; applied only after a picture is refused
TRIES_WITH_EXTRAS = 8  # a router may send each try to another provider, and a rejection is not billed
SLOW_FAULT = 30.0  # seconds

_OUR_FIELDS = ("model", "messages", "stream", "n", "temperature", "max_tokens", "max_completion_tokens")
_ABOUT_EXTRAS = {
    "top_logprobs": re.compile(r"log[ _-]?prob", re.IGNORECASE),
    "response_format": re.compile(r"response_?format|json_schema|structured|grammar", re.IGNORECASE),
}
_DIALECTS = (Meaning.NEEDS_STREAM, Meaning.NEEDS_COMPLETION_TOKENS)  # these change the form of a request, not its sense
_PROXY_STATUSES = (403, 407, 502, 503, 504)
_WORTH_A_RETRY = {Meaning.PASSING: TryAgain, Meaning.WAIT: Throttled, Meaning.OVER_QUOTA: OverQuota}


class _Rejected(Exception):
    """The endpoint will not take this request as it stands. Nothing was billed."""

    def __init__(self, said: str, meaning: Meaning = Meaning.REJECTED) -> None:
        super().__init__(said)
        self.meaning = meaning


def _lost(reason: str, began: float) -> Reply:
    """Ask again for a lost reply, unless it was slow: then a gateway gave up on the model, and would do so again."""
    seconds = time.monotonic() - began
    if seconds < SLOW_FAULT:
        raise TryAgain(reason)
    return failure(f"the reply was lost after {seconds:.0f} s ({reason})")


def _headers(key: str) -> dict[str, str]:
    """Heed the variables that OpenAI's client does."""
    account = {"openai-organization": os.getenv("OPENAI_ORG_ID"), "openai-project": os.getenv("OPENAI_PROJECT_ID")}
    own = (line.partition(":") for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines())
    return {
        "authorization": f"Bearer {key or 'none'}",
        "accept": "application/json",
        "content-type": "application/json",
        **{name: value for name, value in account.items() if value},
        **{name.strip().lower(): value.strip() for name, colon, value in own if colon},
    }


class EndpointModel(ChatModel):
    is_remote = True

    def __init__(self, name: str, tuning: Tuning) -> None:
        self._name, self._flag, self._options = name, tuning.flag, tuning.options
        self._url = self._checked_url(tuning.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL)
        self._address, _, self._query = self._url.partition("?")
        self._key_env = tuning.api_key_env or DEFAULT_KEY_ENV
        needs_key = tuning.api_key_env is not None or self._url == OPENAI_URL
        self._key = self._read_key(required=needs_key and not tuning.dry_run)
        for field in self._options:
            if field in _OUR_FIELDS or NAMES_A_KEY.search(field):
                raise InputError(f"{self._flag}option cannot set {shorten(field)}. See --help for its own flag.")
        self._temperature, self._max_tokens = tuning.temperature, tuning.max_tokens
        self._timeout = tuning.timeout or DEFAULT_TIMEOUT
        self._retries = DEFAULT_RETRIES if tuning.retries is None else tuning.retries
        self._dialect: frozenset[Meaning] = frozenset()
        self._has_answered = self._has_taken_extras = self._has_done_without_extras = False
        self.concurrency = tuning.concurrency or DEFAULT_CONCURRENCY
        self.settings = {
            "model": f"openai:{name}",
            "base_url": self._url,
            "temperature": self._temperature,
            "max_tokens": self._max_tokens,
            "options": self._options,
        }

    def start(self) -> None:
        import httpx  # OpenAI's own client takes longer to import than all else, and we would use none of it

        self._retrier = Retrier(self._retries)
        self._proxy = network.proxy_for(self._url)
        trusted = httpx.create_ssl_context()
        if self._url.startswith("https:"):
            trusted.load_default_certs()  # an institute's own authority is in the system's store
        is_azure = bool(self._query)
        self._client = httpx.Client(
            proxy=self._proxy.url if self._proxy else None,
            trust_env=False,
            verify=trusted,
            headers=_headers(self._key) | ({"api-key": self._key} if is_azure else {}),
            params=self._query,
            timeout=httpx.Timeout(self._timeout, connect=min(self._timeout, 20.0)),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
            follow_redirects=not is_azure,  # httpx would take api-key along to another host
        )

    def halt(self) -> None:
        self._retrier.abandon()

    def close(self) -> None:
        self.halt()
        self._client.close()

    def prepare(self, video: Video) -> Video:
        return replace(video, encoded=clip_video(video.path, video.max_side))

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._persist(request) for request in requests]

    def _persist(self, request: Request) -> Reply:
        try:
            return self._retrier.call(partial(self._negotiate, request))
        except _Rejected as rejection:
            return failure(str(rejection))
        except OverQuota as error:
            raise InputError(
                f"The account at {self._url} has no credit left, or is over its quota ({error}). "
                "See to that, and run this again."
            ) from None

    def _negotiate(self, request: Request) -> Reply:
        """Ask with the extras, which are log-probabilities or a schema. One rejection says nothing of the next."""
        extras = self._extras(request)
        if extras:
            seems_to_lack_them = self._has_done_without_extras and not self._has_taken_extras
            for _ in range(1 if seems_to_lack_them else TRIES_WITH_EXTRAS):
                try:
                    reply = self._adapt(request, extras)
                except _Rejected as rejection:
                    said = str(rejection)
                else:
                    self._has_taken_extras |= reply.status == "ok"
                    return reply
            if request.with_tokens and self._has_taken_extras:
                return failure(said)  # a reply without a score cannot be ranked with the others
        reply = self._adapt(request, {})
        self._has_done_without_extras |= bool(extras)
        return reply

    def _extras(self, request: Request) -> dict[str, Any]:
        if request.form:
            schema = {"name": "verdict", "strict": True, "schema": request.form.schema()}
            return {"response_format": {"type": "json_schema", "json_schema": schema}}
        if request.with_tokens and self._options.get("logprobs", True):
            return {"logprobs": True, "top_logprobs": LIKELIEST_TOKENS}
        return {}

    def _adapt(self, request: Request, extras: Mapping[str, Any]) -> Reply:
        """Send a request, and change it as its rejections ask. A dialect is kept once it has worked."""
        dialect, sent = self._dialect, request
        while True:
            try:
                reply = self._send({**extras, **self._body(sent, dialect)})
            except _Rejected as rejection:
                too_large = any(len(picture.content) > MAX_PICTURE_BYTES for picture in sent.pictures)
                if rejection.meaning in _DIALECTS and rejection.meaning not in dialect:
                    dialect |= {rejection.meaning}
                elif rejection.meaning is Meaning.PICTURE_TOO_LARGE and too_large:
                    pictures = tuple(within_bytes(picture, MAX_PICTURE_BYTES) for picture in sent.pictures)
                    sent = replace(sent, pictures=pictures)
                else:
                    raise
            else:
                self._dialect |= dialect
                return reply if sent is request else replace(reply, caveats=(*reply.caveats, Caveat.PICTURE_SHRUNK))

    def _body(self, request: Request, dialect: frozenset[Meaning]) -> dict[str, Any]:
        body = {"model": self._name, **self._options, "messages": chat_messages(request)}
        if self._temperature is not None:
            body["temperature"] = self._temperature
        if self._max_tokens is not None:
            name = "max_completion_tokens" if Meaning.NEEDS_COMPLETION_TOKENS in dialect else "max_tokens"
            body[name] = self._max_tokens
        if Meaning.NEEDS_STREAM in dialect:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return body

    def _send(self, body: dict[str, Any]) -> Reply:
        """A request that the model was too slow for is billed, and would be too slow again, so it is sent once."""
        import httpx

        began, content = time.monotonic(), bytearray()
        too_slow = f"no reply within {self._timeout:g} s" + (". Give a longer --timeout" if self._flag == "--" else "")
        try:
            with self._client.stream("POST", f"{self._address}/chat/completions", content=json.dumps(body)) as response:
                self._has_answered |= response.is_success
                for chunk in response.iter_bytes():  # the timeout covers a body that trickles
                    content += chunk
                    if time.monotonic() - began > self._timeout:
                        return failure(too_slow)
                    if len(content) > MAX_RESPONSE_BYTES:
                        return failure(f"the response is larger than {MAX_RESPONSE_BYTES // 2**20} MiB")
        except httpx.ReadTimeout:
            return failure(too_slow)
        except Exception as error:  # a proxy's library raises errors of its own
            if network.never_connected(error):
                raise self._cannot_reach(self._quote(str(error))) from None
            return _lost(f"the connection broke: {self._quote(str(error))}", began)
        text, wait = content.decode("utf-8-sig", "replace"), patience.retry_after(response.headers)
        if response.is_success:
            text = self._without_key(joined_stream(text), shortest=16)
            try:
                return read_completion(text)
            except BadCompletion as error:
                if (fault := fault_in_success(text, wait)) is None:
                    return _lost(f"the response is not a chat completion: {self._quote(str(error))}", began)
        else:
            fault = read_fault(response.status_code, text, wait)
        return self._act_on(fault, body, began)

    def _cannot_reach(self, reason: str) -> TryAgain:
        if self._proxy:
            reason = self._proxy.fault(reason)
        elif not self._has_answered:
            reason += f". Check {self._flag}base-url, and that the server is up"
        return (TryAgain if self._has_answered else Unreachable)(f"cannot reach {self._url}: {reason}")

    def _act_on(self, fault: Fault, body: Mapping[str, Any], began: float) -> Reply:
        """Give a refusal or a failure, or raise what ends the run or calls for another try."""
        said, meaning = f"HTTP {fault.status}: {self._quote(fault.message)}", fault.meaning
        # Without TLS, a proxy answers in the server's place, with a page where the server would send JSON.
        if self._proxy and self._url.startswith("http:") and fault.status in _PROXY_STATUSES and not fault.is_json:
            raise self._cannot_reach(said)
        self._has_answered = True
        if meaning is Meaning.REFUSED:
            return Reply(status="refused", detail=said)
        if meaning is Meaning.GATEWAY_TIMEOUT:
            return _lost(said, began)
        if meaning in (*_DIALECTS, Meaning.PICTURE_TOO_LARGE):
            raise _Rejected(said, meaning)
        if any(field in body and words.search(fault.whole) for field, words in _ABOUT_EXTRAS.items()):
            raise _Rejected(said)  # some servers say so with a 403 or a 500
        if problem := self._why_to_stop(meaning, said) or self._refused_setting(fault, body, said):
            raise InputError(problem)
        if meaning in _WORTH_A_RETRY:
            raise _WORTH_A_RETRY[meaning](said, asked_wait=fault.wait)
        raise _Rejected(said)

    def _why_to_stop(self, meaning: Meaning, said: str) -> str | None:
        url, flag = self._url, self._flag
        about_key = f"refused the key in {self._key_env}" if self._key else f"needs a key: set {self._key_env}"
        return {
            Meaning.BARRED: f"{url} has barred the account ({said}). Settle that with them, and run this again.",
            Meaning.NO_CREDIT: f"The account at {url} has no credit left ({said}). Add some, and run this again.",
            Meaning.WRONG_KEY: f"{url} {about_key} ({said}). {flag}api-key-env names another variable.",
            Meaning.WRONG_MODEL: f"{url} does not serve the model '{shorten(self._name)}' ({said}). Check the name, "
            f"and {flag}base-url, which usually ends in /v1.",
        }.get(meaning)

    def _refused_setting(self, fault: Fault, body: Mapping[str, Any], said: str) -> str | None:
        for field in ("temperature", *self._options):
            if fault.status in (400, 422) and field in body and re.search(rf"\b{re.escape(field)}\b", fault.message):
                remedy = "temperature none to leave it out" if field == "temperature" else "option another value"
                return f"{self._url} refused the {field} ({said}). Give {self._flag}{remedy}."
        return None

    def _quote(self, words: str) -> str:
        """Make a server's words safe for files and logs: servers echo keys, whole or starred out."""
        unstarred = re.sub(r"[\w-]{0,40}\*{3,}[\w-]*", "[key]", self._without_key(words, shortest=4)[:2000])
        return shorten(" ".join(unstarred.split()), 300)

    def _without_key(self, text: str, *, shortest: int) -> str:
        # A placeholder such as EMPTY is no secret, and may well be a word of a reply.
        return text.replace(self._key, "[key]") if len(self._key) >= shortest else text

    def _read_key(self, *, required: bool) -> str:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self._key_env) and self._key_env not in os.environ:
            raise InputError(f"{self._flag}api-key-env takes the name of an environment variable, not the key itself.")
        key = os.environ.get(self._key_env, "").strip()
        if required and not key:
            raise InputError(
                f"{self._key_env} is not set. Put the key for {self._url} in it, or give {self._flag}base-url for an "
                "endpoint that needs none."
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self._key_env} holds characters that no key has. Set it again.")
        return key

    def _checked_url(self, url: str) -> str:
        address, mark, query = url.strip().partition("?")
        url = address.rstrip("/").removesuffix("/chat/completions") + mark + query
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            valid = False
        # Neither message repeats the address, which may hold a secret.
        if not valid or not url.isprintable() or " " in url:
            raise InputError(f"{self._flag}base-url must be an http or https address, such as http://localhost:8000/v1")
        if "@" in parts.netloc or parts.fragment or (mark and not re.fullmatch(r"api-version=[\w.-]+", query)):
            raise InputError(
                f"{self._flag}base-url is saved with the replies, so it cannot hold a password, or any query but "
                f"Azure's api-version. Put the key in {DEFAULT_KEY_ENV}."
            )
        return url
