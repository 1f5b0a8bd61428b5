"""All that a user can say about how a model is asked, and the model that those words open."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ... import limits
from ...errors import InputError, shorten
from ...models.function import FunctionModel, ModelFunction
from ...models.messages import ChatModel
from ...models.providers import PROVIDERS, Provider, choices, open_model, provider_of
from ...models.tuning import Tuning
from ...records import check_protocol

DEFAULT_FRAMES, DEFAULT_FRAME_SIZE = 8, 768
MOST_FRAMES = 1024
OF_GENERATORS = ("conditioning", "seed", "clip", "clip_model")


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Each is the flag of that name."""

    limit: int | None = None
    allow_missing: bool = False
    name: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    concurrency: int | None = None
    timeout: float | None = None
    retries: int | None = None
    batch_size: int | None = None
    device: str | None = None
    temperature: float | None = 0.0
    max_tokens: int | None = None
    options: Mapping[str, Any] | None = None
    image_size: int | None = None
    frames: int = DEFAULT_FRAMES
    frame_size: int = DEFAULT_FRAME_SIZE
    video: bool = False
    reask: int = 0
    protocol: str = "standard"
    circular: bool = False
    blind: bool = False
    repeats: int = 1
    conditioning: str = "first"
    seed: int = 0
    clip: bool = True
    clip_model: str | None = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        check_protocol(self.protocol)
        check_count("limit", self.limit)
        check_count("frames", self.frames, most=MOST_FRAMES)
        for option, side in (("image_size", self.image_size), ("frame_size", self.frame_size)):
            check_count(option, side, most=int(limits.MAX_PIXELS**0.5))
        check_count("reask", self.reask, least=0)
        check_count("repeats", self.repeats, most=limits.MAX_REPEATS)
        if type(self.seed) is not int or not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be a whole number from 0 to 2³² − 1, not {shorten(repr(self.seed))}.")
        if self.circular and self.protocol == "paper":
            raise InputError("The paper protocol ties labels to letters, so it cannot score --circular. Leave one out.")

    def first_given(self, names: Iterable[str]) -> str | None:
        """Give the flag of one of these options that is not at its default."""
        given = (name for name in names if getattr(self, name) != getattr(RunOptions, name))
        return next(("--" + name.replace("_", "-") for name in given), None)

    @property
    def tuning(self) -> Tuning:
        return Tuning(
            base_url=self.base_url,
            api_key_env=self.api_key_env,
            concurrency=self.concurrency,
            timeout=self.timeout,
            retries=self.retries,
            batch_size=self.batch_size,
            device=self.device,
            temperature=self.temperature,
            max_tokens=self.max_tokens,
            options=self.options or {},
            dry_run=self.dry_run,
        )


@dataclass(frozen=True)
class Candidate:
    """The model under test."""

    chat: ChatModel
    provider: Provider


def check_count(name: str, value: object, least: int = 1, most: int = 10**9) -> None:
    if value is not None and (type(value) is not int or not least <= value <= most):
        upper = f" and at most {most}" if most < 10**9 else ""
        raise InputError(f"{name} must be a whole number, at least {least}{upper}, not {shorten(repr(value))}.")


def open_candidate(model: str | ModelFunction, options: RunOptions) -> Candidate:
    if flag := options.first_given(("conditioning", "seed", "clip_model")):
        raise InputError(f"{flag} is for video generators. Leave it out.")
    if isinstance(model, str):
        candidate = Candidate(open_model(model, options.tuning), provider_of(model))
    elif callable(model):
        concurrency = options.tuning.checked(["concurrency"], "a function").concurrency or 1
        candidate = Candidate(FunctionModel(model, name=options.name, concurrency=concurrency), PROVIDERS["py"])
    else:
        raise InputError(f"A model is a function, or {choices('model')}, not {type(model).__name__}.")
    _check_clip_options(candidate, options)
    return candidate


def _check_clip_options(candidate: Candidate, options: RunOptions) -> None:
    what, video = candidate.provider.summary, candidate.provider.video
    if options.video and video == "never":
        raise InputError(f"--video does not apply to {what}, which is given pictures. Leave it out.")
    gets_whole_clips = video == "always" or (options.video and not candidate.chat.samples_video)
    if gets_whole_clips and options.frames != DEFAULT_FRAMES:
        raise InputError(f"--frames does not apply to {what} that is given whole clips. Leave it out.")
    if video == "always" and options.frame_size != DEFAULT_FRAME_SIZE:
        raise InputError(f"--frame-size does not apply to {what}, which reads the clips itself. Leave it out.")
