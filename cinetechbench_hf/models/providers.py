"""From a name such as openai:gpt-4o to a model. To add a provider, write its class and give it a line in the table."""

from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any, Literal

from ..errors import InputError, shorten
from ..records import TASK_CONFIGS
from .tuning import Role, Tuning


@dataclass(frozen=True)
class Provider:
    summary: str
    opens: str  # "module:Class", imported on first use, and called with the name after the prefix and a Tuning
    takes: tuple[str, ...] = ()  # the fields of Tuning that it uses; the others are refused
    roles: tuple[Role, ...] = ("model", "judge", "reader")
    configs: tuple[str, ...] = (*TASK_CONFIGS["qa"], *TASK_CONFIGS["description"])  # what it can be asked
    video: Literal["never", "on request", "always"] = "never"  # whether a clip comes as Request.video, or as frames
    name_form: str = "NAME"  # what follows the prefix; empty if nothing does

    def spelt(self, prefix: str) -> str:
        return f"{prefix}:{self.name_form}".removesuffix(":")


_CHAT = ("concurrency", "temperature", "max_tokens", "options")
_REMOTE = ("base_url", "api_key_env", "timeout", "retries")

PROVIDERS = {
    "openai": Provider("an endpoint", f"{__package__}.endpoint:EndpointModel", (*_CHAT, *_REMOTE), video="on request"),
    "hf": Provider(
        "a local model", f"{__package__}.local:LocalModel", (*_CHAT, "batch_size", "device"), video="on request"
    ),
    "py": Provider(
        "your function", f"{__package__}.function:FunctionModel", ("concurrency",), ("model",), name_form="FILE.py:NAME"
    ),
    "clip": Provider(
        "a zero-shot CLIP or SigLIP", f"{__package__}.clip:ZeroShotModel", roles=("model",), configs=("image_qa",)
    ),
    "camera": Provider(
        "the built-in estimator",
        f"{__package__}.camera:CameraModel",
        roles=("model",),
        configs=("video_qa", "video_description"),
        video="always",
        name_form="",
    ),
}


_generator = partial(Provider, roles=("generator",), configs=TASK_CONFIGS["generation"])
_FOLDER = f"{__package__}.generators"

GENERATORS = {
    "diffusers": _generator("a local pipeline", f"{_FOLDER}.pipeline:PipelineGenerator", ("options", "device")),
    "inference": _generator(
        "the Hub's inference providers", f"{_FOLDER}.hosted:HostedGenerator", ("options", "concurrency", "timeout")
    ),
    "py": _generator("your function", f"{_FOLDER}.function:FunctionGenerator", ("options",), name_form="FILE.py:NAME"),
    "warp": _generator("a baseline", "cinetechbench_hf.run.warp:WarpGenerator", name_form=""),
}


def _providers_for(role: Role) -> dict[str, Provider]:
    return {prefix: each for prefix, each in (*PROVIDERS.items(), *GENERATORS.items()) if role in each.roles}


def choices(role: Role) -> str:
    """List the names that can play a role, for help and messages."""
    return ", or ".join(f"{each.spelt(prefix)} for {each.summary}" for prefix, each in _providers_for(role).items())


def provider_of(model: object, role: Role) -> Provider:
    providers = _providers_for(role)
    if not isinstance(model, str):
        if not (callable(model) and "py" in providers):
            raise InputError(f"A {role} is a function, or {choices(role)}, not {type(model).__name__}.")
        return providers["py"]
    prefix, name = split_name(model)
    if prefix not in providers and role == "model" and prefix in GENERATORS:
        raise InputError(f"'{shorten(model)}' is a video generator. Use `cinetechbench run generation`.")
    if prefix not in providers or bool(name) != bool(providers[prefix].name_form):
        offline = "lexicon, " if role == "judge" else ""
        raise InputError(f"There is no {role} '{shorten(model)}'. Give {offline}{choices(role)}.")
    return providers[prefix]


def split_name(model: str) -> tuple[str, str]:
    prefix, _, name = model.partition(":")
    return prefix.strip(), name.strip()


def open_model(model: object, tuning: Tuning) -> Any:
    """Give a `Generator` for that role, and a `ChatModel` for the others."""
    provider, what = provider_of(model, tuning.role), "a function"
    if isinstance(model, str):
        prefix, model = split_name(model)
        what = f"{provider.spelt(prefix)}, which is {provider.summary}"
    return resolve_name(provider.opens)(model, tuning.checked(provider.takes, what))
