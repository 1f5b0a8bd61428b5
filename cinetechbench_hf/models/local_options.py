"""Putting each option of an hf: model where it takes effect. transformers ignores one that is given anywhere else."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, meta
from PIL import Image

from ..errors import InputError, gist, shorten, some

_OURS = {"messages", "add_generation_prompt", "return_tensors", "data_format", "input_data_format", "device"}
_GENERATION_TAG = re.compile(r"{%-?\s*(?:end)?generation\s*-?%}")  # transformers' own, which plain Jinja lacks


@dataclass(frozen=True)
class Configured:
    processor: Any  # or, for a text model, its tokenizer
    for_template: Mapping[str, object]
    for_pictures: Mapping[str, object]

    @property
    def for_call(self) -> dict[str, object]:
        """Without these, some processors put their own defaults over the settings."""
        # An option that is not held by its name has become part of another, as Qwen's max_pixels has of its size.
        return {key: value for key, value in self.for_pictures.items() if hasattr(self.processor.image_processor, key)}


def configure(processor: Any, options: Mapping[str, object], name: str, *, with_pictures: bool) -> Configured:
    if not options:
        return Configured(processor, {}, {})
    pictures = getattr(processor, "image_processor", None) if with_pictures else None
    of_template = _template_variables(options.get("chat_template") or processor.chat_template) - _OURS
    of_pictures = set(pictures.valid_kwargs.__annotations__) - _OURS if pictures else set()
    of_processor = _plain_arguments(processor) if pictures else {"chat_template"}
    known = of_template | of_pictures | of_processor
    for key, value in options.items():
        if key not in known:
            raise InputError(
                f"hf:{name} has no setting '{shorten(key)}' for this job. It has {some(sorted(known), 60)}."
            )
        if key.startswith(("do_", "enable_")) and not isinstance(value, bool):  # "no" would count as true
            raise InputError(f"The option {key} takes true or false, not {shorten(value)}.")

    def among(keys: set[str]) -> dict[str, object]:
        return {key: value for key, value in options.items() if key in keys}

    if not pictures:
        processor.chat_template = options.get("chat_template", processor.chat_template)
        return Configured(processor, among(of_template), {})
    try:
        # Both are built anew, as they derive some settings from others.
        pictures = type(pictures).from_dict(pictures.to_dict() | among(of_pictures))
        arguments = {key: getattr(processor, key) for key in _arguments(processor) if hasattr(processor, key)}
        processor = type(processor)(**arguments | among(of_processor) | {"image_processor": pictures})
        configured = Configured(processor, among(of_template), among(of_pictures))
        _try_out(configured)
    except Exception as error:  # each processor checks its settings in its own way
        raise InputError(f"hf:{name} cannot use the options {some(options)}: {gist(error)}") from error
    return configured


def _try_out(configured: Configured) -> None:
    """A bad value fails here, before the weights load, and not on every item."""
    turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "?"}]}
    text = configured.processor.apply_chat_template([turn], tokenize=False, **configured.for_template)
    configured.processor(text=[text], images=[[Image.new("RGB", (640, 360))]], **configured.for_call)


def _arguments(processor: Any) -> set[str]:
    return set(inspect.signature(type(processor).__init__).parameters) - {"self", "kwargs"}


def _plain_arguments(processor: Any) -> set[str]:
    held = {key for key in _arguments(processor) if hasattr(processor, key)}
    return {key for key in held if isinstance(getattr(processor, key), str | int | float)}


def _template_variables(template: object) -> set[str]:
    source = template.get("default") if isinstance(template, dict) else template
    parsed = Environment(extensions=["jinja2.ext.loopcontrols"]).parse(_GENERATION_TAG.sub("", str(source)))
    return meta.find_undeclared_variables(parsed) - {"raise_exception", "strftime_now"}
