# ruff: noqa: RUF009 (`option` makes a dataclass field)
"""The options of a run, each declared once.

A field below is a flag of `run` and `eval`, a keyword of `run_model` and `evaluate_model`, and an entry in the manual.
Its class says what it applies to, and its `option` gives the default, the help, the values, and whether it is saved.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from inspect import Parameter, signature
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar

from . import limits
from .errors import InputError, shorten
from .records import PATH_PROTOCOLS, StrPath, check_protocol

Price = tuple[float, float]  # of a million tokens, in and out
Helper = Literal["judge", "reader"]  # a second model that helps to score

# A saved option is stored with the replies and named in the signature, and a file never mixes two values of it.
Saved = Literal[
    "stills",  # with each reply about a still, unless the run is blind
    "clips",  # with each reply about a clip, unless the run is blind
    "model",  # by the provider that takes it; models that differ in it can still be compared
    "replies",  # with every reply
    "control",  # with every reply; a result that does not name it counts as having the default
    "videos",  # in the record beside generated videos; of these, a signature names only `conditioning`
]
# Any other option is saved only when it is not at its default, so that files from before it existed carry on.
_ALWAYS_SAVED = ("image_size", "frames", "frame_size", "conditioning", "seed")


class Values(NamedTuple):
    """The values that an option allows, and how to read one from the command line."""

    words: str = "text"
    parse: Callable[[str], Any] = str
    allows: Callable[[Any], bool] = lambda value: True
    choices: tuple[str, ...] | None = None

    def has(self, value: object) -> bool:
        try:
            return self.allows(value)
        except TypeError:  # such as a string where a number belongs
            return False


class Option(NamedTuple):
    default: Any
    help: str
    metavar: str | None = None
    values: Values = Values()
    saved: Saved | None = None
    for_helpers: bool = False  # it also exists as --judge-NAME and --reader-NAME


def option(default: Any, *details: Any, **named: Any) -> Any:
    """Declare a field, with the arguments of `Option`."""
    note = Option(default, *details, **named)
    return field(default_factory=dict if note.values is KEY_VALUES else lambda: default, metadata={"option": note})


def whole_number(least: int = 1, most: int | None = None) -> Values:
    words = f"a whole number, at least {least}" + (f" and at most {most}" if most else "")
    return Values(words, int, lambda value: type(value) is int and least <= value <= (most or 10**9))


def _key_and_value(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ValueError(text)
    try:
        # Python's spellings are translated, since the string "False" would count as true.
        return key, json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
    except ValueError:
        return key, value


PATH = Values("a path", Path)
KEY_VALUES = Values("KEY=VALUE", _key_and_value)  # a mapping, or the pairs of a repeated flag
_FRAMES_GIVEN = ("first", "first-last")
_SIDE = whole_number(most=math.isqrt(limits.MAX_PIXELS))
_SECONDS = Values("above 0 and at most 86400 seconds", float, lambda value: 0 < value <= 86400)
_TEMPERATURE = Values(
    "0 or more, or none to leave it out",
    lambda text: None if text.lower() == "none" else float(text),
    lambda value: value is None or 0 <= value < math.inf,
)
_PRICE = Values(
    "two numbers of 0 or more, as in 2.5,10",
    lambda text: tuple(map(float, text.replace("$", "").split(","))),
    lambda price: len(price) == 2 and all(0 <= each < math.inf for each in price),
)


@dataclass(frozen=True)
class ModelOptions:
    """How a model or generator is called. None leaves the choice to its provider, which refuses what it cannot use."""

    base_url: str | None = option(
        None, "the address of an openai: endpoint (default: $OPENAI_BASE_URL, or OpenAI)", "URL", for_helpers=True
    )
    api_key_env: str | None = option(
        None, "the environment variable that holds the key (default: OPENAI_API_KEY)", "NAME", for_helpers=True
    )
    concurrency: int | None = option(
        None, "requests at a time (default: 8 for openai:, 4 for hf:)", "N", whole_number(most=512), for_helpers=True
    )
    timeout: float | None = option(
        None,
        "how long to wait for each reply; a slower one fails and is not retried "
        "(default: 900, or 1800 for each clip of inference:)",
        "SECONDS",
        _SECONDS,
    )
    retries: int | None = option(
        None, "how often to retry a request after a temporary error (default: 5)", "N", whole_number(0)
    )
    batch_size: int | None = option(None, "items that an hf: model takes at a time (default: 4)", "N", whole_number())
    device: str | None = option(None, "where a local model runs, such as cuda:1 (default: cuda, else mps, else cpu)")
    temperature: float | None = option(
        0.0, "the sampling temperature, or 'none' to send none", "T", _TEMPERATURE, "model", for_helpers=True
    )
    max_tokens: int | None = option(
        None, "the longest reply, in tokens (default: no limit, or 1024 for hf:)", "N", whole_number(), "model"
    )
    options: Mapping[str, object] = option(
        None,
        "a further setting, such as reasoning_effort=low for openai:, max_pixels=200704 or enable_thinking=false "
        "for hf:, or num_frames=49 for a generator; may be repeated",
        "KEY=VALUE",
        KEY_VALUES,
        "model",
        for_helpers=True,
    )

    def __post_init__(self) -> None:
        for name, note in declared(type(self)).items():
            value = getattr(self, name)
            is_unset = value is None and note.default is None
            if not is_unset and not note.values.has(value):
                raise InputError(f"{name} must be {note.values.words}, not {shorten(repr(value))}.")

    def changed(self, kind: type) -> list[str]:
        """Name the options of one class that are not at their defaults."""
        defaults = kind()
        return [name for name in declared(kind) if getattr(self, name) != getattr(defaults, name)]


@dataclass(frozen=True, kw_only=True)
class ChatOptions:
    """What a chat model is shown."""

    image_size: int | None = option(
        None, "shrink stills so that their longer side is at most this", "PX", _SIDE, "stills"
    )
    frames: int = option(8, "frames to send from each clip", "N", whole_number(most=1024), "clips")
    frame_size: int = option(768, "shrink frames so that their longer side is at most this", "PX", _SIDE, "clips")
    video: bool = option(False, "send clips as video, not as frames (openai: and hf:)", saved="clips")
    blind: bool = option(False, "send no pictures, to measure what the text alone gives away", saved="control")


@dataclass(frozen=True, kw_only=True)
class QuestionOptions:
    """How often each multiple-choice question is asked."""

    reask: int = option(0, "ask up to N more times while a reply names no option", "N", whole_number(0), "replies")
    circular: bool = option(False, "ask each question in every rotation of its options", saved="control")
    repeats: int = option(1, "ask each question N times", "N", whole_number(most=limits.MAX_REPEATS), "control")


@dataclass(frozen=True, kw_only=True)
class GeneratorOptions:
    """How videos are generated and scored."""

    conditioning: str = option(
        "first",
        "the original's frames that a generator is given (default: first; `score generation` only records it, "
        "and has no default)",
        values=Values(" or ".join(_FRAMES_GIVEN), str, lambda value: value in _FRAMES_GIVEN, _FRAMES_GIVEN),
        saved="videos",
    )
    seed: int = option(0, "the random seed, the same for every clip", "N", whole_number(0, 2**32 - 1), "videos")
    clip: bool = option(True, "do not compute CLIP-IS")
    clip_model: str | None = option(
        None,
        "the model for CLIP-IS: a transformers id or folder, or open_clip's ARCHITECTURE/WEIGHTS, hf-hub:ID or "
        "local-dir:PATH (default: ViT-B-32-quickgelu/openai)",
        "NAME",
    )


@dataclass(frozen=True, kw_only=True)
class GeneralOptions:
    """Which items are run, and how they are scored."""

    data: Any = option(
        None,
        "the items: 'sample', 'shotbench', 'camerabench', a Hub id, or a folder that holds your own labels.csv, "
        "a benchmark's files or the output of `build` (default: CineTechBench)",
        "SRC",
    )
    images: StrPath | None = option(None, "a folder that holds the stills", "DIR", PATH)
    clips: StrPath | None = option(None, "a folder that holds the clips", "DIR", PATH)
    limit: int | None = option(
        None,
        "run only N items, as a trial: `run` takes stills and clips in turn, and `eval` takes N of each part",
        "N",
        whole_number(),
    )
    allow_missing: bool = option(
        False, "skip items whose media is missing or whose pose file is bad, and mark the result as partial"
    )
    protocol: str = option(
        "standard",
        "the scoring rules; 'paper' reproduces the benchmark's own scripts, with their quirks, and 'cami2v' "
        "(score generation only) gives the errors that papers report against commanded poses",
        values=Values(choices=PATH_PROTOCOLS),
    )
    name: str | None = option(
        None, "the model's name in the result or on the card (default: from --model or the input)", "MODEL"
    )
    dry_run: bool = option(
        False, "send nothing; count the requests, and estimate the tokens, from a trial (--limit) if there was one"
    )
    price: Price | None = option(
        None, "the price of a million tokens in and out, as in 2.5,10, for the cost in --dry-run", "IN,OUT", _PRICE
    )


@dataclass(frozen=True, kw_only=True)
class RunOptions(GeneratorOptions, QuestionOptions, ChatOptions, ModelOptions, GeneralOptions):
    # The command ends these two help texts with the list of providers.
    judge: Any = option("lexicon", "the judge of descriptions: lexicon for offline rules, or", "SPEC")
    reader: Any = option(
        None, "a model that reads what the rules cannot: replies, without seeing the answer, or prompts:", "SPEC"
    )
    keywords: Mapping[str, Any] = field(default_factory=dict)  # as given, with those that tune the judge and the reader

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        if unknown := [name for name in keywords if name not in OPTIONS]:
            raise TypeError(f"got an unexpected keyword argument '{unknown[0]}'")
        own = {name: keywords[name] for name in declared(cls) if name in keywords}
        own["options"] = own.get("options") or {}
        return cls(**own, keywords=keywords)

    def __post_init__(self) -> None:
        check_protocol(self.protocol)
        super().__post_init__()
        if self.circular and self.protocol == "paper":
            raise InputError(
                "The paper protocol ties labels to letters, so it cannot score rotated options.",
                "Leave out {circular} or {protocol}.",
            )
        if self.price is not None and not self.dry_run:
            raise InputError("A price is only used in an estimate.", "Add {dry_run=True}, or leave out {price}.")

    def given_for(self, helper: Helper) -> list[str]:
        """List the keywords of the judge or the reader that are not at their defaults."""
        chosen = [helper] if getattr(self, helper) != OPTIONS[helper].default else []
        return [*chosen, *(f"{helper}_{name}" for name in tuning_of(helper, self.keywords))]

    def to_save(self, *kinds: Saved) -> dict[str, object]:
        """Give the values of these kinds that are stored with a reply."""
        return {
            name: getattr(self, name)
            for name, note in OPTIONS.items()
            if note.saved in kinds and (name in _ALWAYS_SAVED or getattr(self, name) != note.default)
        }


def declared(kind: type) -> dict[str, Option]:
    """Give the options of one of the classes above."""
    return {each.name: each.metadata["option"] for each in fields(kind) if each.metadata}


def helper_options(helper: Helper) -> dict[str, Option]:
    """Give `judge_base_url` and the like."""
    return {
        f"{helper}_{name}": note._replace(help=f"for the {helper}, {note.help}", saved=None)
        for name, note in declared(ModelOptions).items()
        if note.for_helpers
    }


def tuning_of(helper: Helper, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Pick out the helper's keywords that are not at their defaults, as `base_url` for `judge_base_url`."""
    return {
        name.removeprefix(f"{helper}_"): keywords[name]
        for name, note in helper_options(helper).items()
        if keywords.get(name, note.default) not in (note.default, {})
    }


OPTIONS = declared(RunOptions) | helper_options("judge") | helper_options("reader")


def saved_with(kind: Saved) -> tuple[str, ...]:
    return tuple(name for name, note in OPTIONS.items() if note.saved == kind)


def refuse(names: Sequence[str], what: str) -> None:
    """Fail unless `names` is empty. They are options that the user has given, and that would do nothing for `what`."""
    if names:
        raise InputError("", f"{{{names[0]}}} does not apply to {what}. Leave it out.")


_Function = TypeVar("_Function", bound=Callable[..., Any])


def takes_options(function: _Function) -> _Function:
    """Show every option in place of a function's `**keywords`, for `help` and `inspect.signature`."""
    own = signature(function)
    named = [each for each in own.parameters.values() if each.kind != each.VAR_KEYWORD]
    added = [Parameter(name, Parameter.KEYWORD_ONLY, default=note.default) for name, note in OPTIONS.items()]
    function.__signature__ = own.replace(parameters=[*named, *added])  # type: ignore[attr-defined]
    return function
