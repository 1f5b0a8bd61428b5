"""Setting up an hf: model's processor for stills and video. transformers ignores an option in the wrong place."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from jinja2 import Environment, meta
from PIL import Image

from ..errors import InputError, gist, shorten, some
from .messages import Video

_OURS = {"messages", "add_generation_prompt", "return_tensors", "data_format", "input_data_format", "device"}
_GENERATION_TAG = re.compile(r"{%-?\s*(?:end)?generation\s*-?%}")  # transformers' own, which plain Jinja lacks
_TICKS = 1000  # a second; a processor works out each frame's time as its index over the rate
_SIZES = {"min_pixels", "max_pixels", "size"}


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


def check_takes_video(configured: Configured, name: str) -> None:
    videos = getattr(configured.processor, "video_processor", None)
    if videos is None:
        raise InputError(f"hf:{name} takes no video. Leave out --video, and it is given frames.")
    heeded = {*videos.valid_kwargs.__annotations__, *_grid_sizes(configured)}
    # What an option turns off for stills, such as splitting them into tiles, is not done to video either.
    if idle := [key for key, value in configured.for_pictures.items() if key not in heeded and value is not False]:
        raise InputError(
            f"hf:{name} cannot apply {some(idle)} to video. Leave out --video or the option, or ask about stills and "
            "clips in separate runs with --config."
        )


def video_arguments(video: Video, configured: Configured) -> dict[str, Any]:
    """We choose the frames, so that they are those that other models see, and tell the processor their true times."""
    from transformers.video_utils import VideoMetadata

    ticks = [round(frame.time * _TICKS) for frame in video.sampled]
    metadata = VideoMetadata(ticks[-1] + 1, fps=_TICKS, duration=video.sampled[-1].time, frames_indices=ticks)
    frames = [Image.fromarray(frame.pixels) for frame in video.sampled]
    known, sizes = configured.processor.video_processor.valid_kwargs.__annotations__, _grid_sizes(configured)
    options = {key: value for key, value in configured.for_pictures.items() if key in known and key not in sizes}
    if sizes:
        frames = _sized_as_stills(frames, configured.processor.image_processor)
        options["do_resize"] = False
    return {"videos": [[np.stack(frames)]], "video_metadata": [metadata], "do_sample_frames": False, **options}


def _grid_sizes(configured: Configured) -> set[str]:
    """Qwen's video processors have their own limits on pixels, some for a frame and some for the whole clip."""
    has_grid = "image_grid_thw" in configured.processor.image_processor.model_input_names
    return _SIZES & set(configured.for_pictures) if has_grid else set()


def _sized_as_stills(frames: list[Image.Image], pictures: Any) -> list[Image.Image]:
    _, rows, columns = map(int, pictures(images=frames[:1])["image_grid_thw"][0])
    size = (columns * pictures.patch_size, rows * pictures.patch_size)
    return [frame.resize(size, Image.Resampling.BICUBIC) for frame in frames]
