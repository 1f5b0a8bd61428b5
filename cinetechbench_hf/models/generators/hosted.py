"""A generator at the Hub's inference providers.

The Hub's client builds the request, but we send and follow it: the client keeps no id, gives up on one failed poll
and has no deadline. Each clip is paid for, so only polls and downloads are ever repeated.
"""

import io
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import huggingface_hub
from PIL import Image

from ...errors import InputError, as_flag, shorten
from ..function import describe_exception
from ..tuning import Tuning
from . import Brief, Generator, HopelessError, Order, OrderFailedError

DEFAULT_TIMEOUT = 1800.0  # seconds for one clip, its time in the queue included
_POLL_INTERVAL = 1.0
_POLL_TIMEOUT = 60.0
_ACCOUNT_STATUSES = (401, 402, 403, 404)  # a fault of the account, or of the model's name
_INPUT_STATUSES = (400, 422)  # such as a frame that a filter blocks

Get = Callable[[str], Any]  # from a path at the provider to its response


class ProviderError(Exception):
    """A provider's answer that is not a success, in its own words."""

    def __init__(self, response: Any) -> None:
        super().__init__(f"HTTP {response.status_code}: {response.text}")
        self.is_temporary = response.status_code in (408, 429) or response.status_code >= 500


class HostedGenerator(Generator):
    is_remote = True

    def __init__(self, name: str, tuning: Tuning) -> None:
        tuning.refuse_options(("image", "image_url", "model", "prompt", "seed"))
        self._name, self._timeout = name, tuning.timeout or DEFAULT_TIMEOUT
        self._fields: dict[str, Any] = dict(tuning.options)
        self._provider = self._fields.pop("provider", "auto")
        self._halted = threading.Event()
        self.concurrency = tuning.concurrency or 1
        self.settings = {"model": f"inference:{name}", "options": tuning.options}

    def start(self) -> None:
        if not huggingface_hub.get_token():
            raise InputError(f"inference:{shorten(self._name)} needs a token. Set HF_TOKEN, or run `hf auth login`.")
        self._halted.clear()

    def halt(self) -> None:
        self._halted.set()

    def generate(self, brief: Brief) -> Order:
        fields = {"prompt": brief.prompt, "seed": brief.seed, **self._fields}
        provider, request = self._prepare(self._provider, brief.first_frame, fields)
        session = huggingface_hub.get_session()
        try:
            answer = session.post(request.url, json=request.json, headers=request.headers, timeout=self._timeout)
        except Exception as error:  # the Hub's transport, and so its errors, differ between its releases
            raise HopelessError(f"{provider} did not answer, but may charge: {describe_exception(error)}") from error
        if answer.status_code in _ACCOUNT_STATUSES:
            raise HopelessError(describe_exception(ProviderError(answer)))
        with _reading(answer) as queued:
            address = queued["response_url"] if provider == "fal-ai" else queued["data"]["urls"]["get"]
        return Order(provider, urlsplit(address).path)

    def collect(self, order: Order) -> bytes:
        _, request = self._prepare(order.provider, Image.new("RGB", (1, 1)), {})  # for its host and headers
        session, deadline = huggingface_hub.get_session(), time.monotonic() + self._timeout
        timeout = min(self._timeout, _POLL_TIMEOUT)

        def get(path: str) -> Any:
            return session.get(_address(request.url, order.provider, path), headers=request.headers, timeout=timeout)

        while True:
            try:
                if video := _POLLS[order.provider](get, order.path):
                    return bytes(_checked(session.get(video, timeout=timeout)).content)  # another host: no token
                state = "it is still in the queue"
            except (OrderFailedError, HopelessError):
                raise
            except Exception as error:  # a lost connection or a garbled answer costs one poll
                state = describe_exception(error)
                if isinstance(error, ProviderError) and not error.is_temporary:
                    raise HopelessError(state) from error
            if time.monotonic() >= deadline or self._halted.wait(_POLL_INTERVAL):
                limit = as_flag("timeout", f"{self._timeout:g}")
                raise TimeoutError(f"{order.provider} gave no video within {limit}: {state}")

    def _prepare(self, provider: Any, image: Image.Image, fields: Mapping[str, Any]) -> tuple[str, Any]:
        """Give the provider's name, which "auto" leaves to the Hub, and the request that the client would send."""
        from huggingface_hub.inference._providers import get_provider_helper

        try:
            helper = get_provider_helper(provider, task="image-to-video", model=self._name)
            inputs = _jpeg(image) if helper.provider == "wavespeed" else image
            request = helper.prepare_request(
                inputs=inputs, parameters=dict(fields), headers={}, model=self._name, api_key=None
            )
        except Exception as error:  # the Hub cannot be reached, or no provider has the model
            raise HopelessError(describe_exception(error)) from error
        if helper.provider not in _POLLS:
            raise HopelessError(f"{helper.provider} is not supported. Set the option provider to {' or '.join(_POLLS)}")
        return helper.provider, request


def _jpeg(image: Image.Image) -> bytes:
    """WaveSpeed's client takes only bytes, and calls them a JPEG."""
    content = io.BytesIO()
    image.save(content, "JPEG", quality=100, subsampling=0)
    return content.getvalue()


def _address(ordered_at: str, provider: str, path: str) -> str:
    """A provider names its own host, but a request is followed where it was sent, as the Hub's client does."""
    url = urlsplit(ordered_at)
    prefix = f"/{provider}" if url.netloc == "router.huggingface.co" else ""
    return url._replace(path=prefix + path).geturl()


def _checked(response: Any) -> Any:
    if not response.is_success:
        raise ProviderError(response)
    return response


@contextmanager
def _reading(response: Any) -> Iterator[Any]:
    """Give an answer's JSON. One of another form stops the run, as every clip would be paid for and not fetched."""
    content = _checked(response).json()
    try:
        yield content
    except (LookupError, TypeError, AttributeError) as error:
        raise HopelessError(f"An answer has an unknown form: {describe_exception(ProviderError(response))}") from error


def _poll_fal(get: Get, path: str) -> str | None:
    """Give the video's address once it is made. A failed request is COMPLETED too, with its error as the result."""
    with _reading(get(f"{path}/status")) as job:
        status = job.get("status")
    if status in ("IN_QUEUE", "IN_PROGRESS"):
        return None
    result = get(path)
    if status == "COMPLETED" and result.is_error and (job.get("error") or result.status_code in _INPUT_STATUSES):
        raise OrderFailedError(f"fal-ai made no video: {ProviderError(result)}")
    with _reading(result) as made:
        return str(made["video"]["url"])


def _poll_wavespeed(get: Get, path: str) -> str | None:
    with _reading(get(path)) as answer:
        job = answer["data"]
        if job["status"] == "failed":
            raise OrderFailedError(f"wavespeed made no video: {job.get('error')}")
        return str(job["outputs"][0]) if job["status"] == "completed" else None


_POLLS = {"fal-ai": _poll_fal, "wavespeed": _poll_wavespeed}
