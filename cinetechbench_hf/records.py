"""The benchmark's items and a model's predictions."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Literal

from .errors import InputError

StrPath = str | PathLike[str]
Status = Literal["scored", "missing", "unparsed", "failed"]

PROTOCOLS = ("standard", "paper")
PATH_PROTOCOLS = (*PROTOCOLS, "cami2v")  # for scoring camera paths


@dataclass(frozen=True)
class ConfigSpec:
    task: str
    title: str
    hub_task: str  # the Hub's name for this kind of work
    is_clip: bool
    truth: Literal["answer", "labels", "video"]  # what a model's work is held against


CONFIG_SPECS: Mapping[str, ConfigSpec] = {
    "image_qa": ConfigSpec("qa", "Questions about stills", "visual-question-answering", False, "answer"),
    "video_qa": ConfigSpec("qa", "Questions about clips", "video-text-to-text", True, "answer"),
    "image_description": ConfigSpec("description", "Descriptions of stills", "image-to-text", False, "labels"),
    "video_description": ConfigSpec("description", "Descriptions of clips", "video-text-to-text", True, "labels"),
    "generation": ConfigSpec("generation", "Camera movement generation", "image-to-video", True, "video"),
}
CONFIGS = tuple(CONFIG_SPECS)
ALL_CONFIGS = "all"  # stands for a config where a figure is over stills and clips together
TASK_CONFIGS: Mapping[str, tuple[str, ...]] = {
    spec.task: tuple(name for name in CONFIGS if CONFIG_SPECS[name].task == spec.task) for spec in CONFIG_SPECS.values()
}


def check_protocol(protocol: str, known: tuple[str, ...] = PROTOCOLS) -> None:
    if protocol not in known:
        raise InputError(f"There is no protocol {protocol!r} for this task. Choose {' or '.join(map(repr, known))}.")


@dataclass(frozen=True)
class Item:
    """One row of one config. Fields that a config lacks keep their defaults."""

    id: str
    config: str
    prompt: str = ""
    source_url: str = ""
    dimension: str = ""  # a question's; Movement for every clip
    label: str = ""  # the true label of that dimension
    options: Mapping[str, str] = field(default_factory=dict)  # letter to text
    answer: str = ""  # the right letter
    labels: Mapping[str, str] = field(default_factory=dict)  # dimension to label, for descriptions
    description: str | None = None  # the reference text
    start: str = ""  # a clip's mm:ss:ff timecodes in its source video
    end: str = ""
    file_name: str = ""  # its still or clip, where the id need not name it: a file may have several questions

    @property
    def media_name(self) -> str:
        return self.file_name or self.id

    @property
    def prompt_digest(self) -> str:
        return hashlib.sha256(self.prompt.encode("utf-8", "backslashreplace")).hexdigest()[:16]

    @property
    def is_clip(self) -> bool:
        return CONFIG_SPECS[self.config].is_clip


@dataclass(frozen=True)
class HarnessReading:
    """What another harness made of a reply, as far as its log says."""

    choice: str | None
    correct: bool | None


@dataclass(frozen=True)
class Prediction:
    """A model's reply to one item."""

    id: str
    text: str
    error: str | None = None  # why the call failed; then `text` is no reply
    recorded_choice: str | None = None  # the letter in an upstream result file; "" where it found none
    config: str | None = None  # where the row names one
    model: str | None = None  # where the file names one
    cut_short: bool = False  # the reply ran into the token limit
    origin: str = ""  # file and row, for messages
    unscorable: bool = False  # a reply came, but cannot be scored; `error` says why
    settings: Mapping[str, object] = field(default_factory=dict, compare=False)  # how `run` asked for it
    prompt_digest: str = field(default="", compare=False)  # of the prompt that `run` sent
    repeat: int = 0  # these two tell apart the askings of one item, in a run with controls
    rotation: int = 0
    score: float | None = None  # for Yes: the higher, the surer
    harness: HarnessReading | None = None
    prompt: str = ""  # these three are there where the file repeats each question beside its reply
    options: tuple[str, ...] = ()  # in the order of their letters
    stated_answer: str = ""  # the right letter
