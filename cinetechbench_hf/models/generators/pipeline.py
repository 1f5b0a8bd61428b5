"""A diffusers image-to-video pipeline on this machine."""

import hashlib
import inspect
import math
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ...errors import InputError, require_extra, shorten, some
from ...feedback import log
from ...media.video.types import ASSUMED_FPS
from ...options import Values, whole_number
from ..local import bars_only_on_a_terminal, choose_device, explaining
from ..tuning import Tuning
from . import Brief, Frames, Generator

_INDEX = "model_index.json"
_RESERVED = ("self", "prompt", "image", "last_image", "conditions", "generator", "output_type", "return_dict")
_LOADING = ("pipeline", "dtype", "cpu_offload", "vae_tiling")  # the other options go to the pipeline's call
_DTYPES = ("float32", "bfloat16", "float16")
_SWITCH = Values("true or false", allows=lambda value: isinstance(value, bool))
_DTYPE = Values(f"one of {some(_DTYPES)}", allows=lambda value: value in _DTYPES)
_SIDE = Values("a whole number, at least 1", allows=lambda value: value is None or whole_number().has(value))
_VALUES = {"dtype": _DTYPE, "cpu_offload": _SWITCH, "vae_tiling": _SWITCH, "width": _SIDE, "height": _SIDE}
_SIDE_STEP = 32  # a multiple of every model's own

Size = tuple[int, int]  # width, height


class PipelineGenerator(Generator):
    """All that can be checked without the weights is checked on opening."""

    def __init__(self, name: str, tuning: Tuning) -> None:
        require_extra("diffusers", "torch", "transformers", "diffusers", purpose="A diffusers: generator")
        folder, options = Path(name).expanduser(), tuning.options
        self._name, self._device = str(folder) if folder.is_dir() else name, tuning.device
        self._index, revision = _index_of(self._name)
        self._kind = _class_named(str(options.get("pipeline", self._index.get("_class_name"))))
        self._defaults = {key: each.default for key, each in inspect.signature(self._kind.__call__).parameters.items()}
        self._condition = getattr(sys.modules[self._kind.__module__], "LTXVideoCondition", None)
        tuning.refuse_options((*_RESERVED, "seed"))
        if options.get("num_videos_per_prompt", 1) != 1:
            raise InputError("A run keeps one video for each clip.", "Leave out num_videos_per_prompt. Vary {seed}.")
        self._check(options)
        self._arguments: dict[str, Any] = {key: value for key, value in options.items() if key not in _LOADING}
        self._options = options
        self.takes_last_frame = self._condition is not None
        # Wan 2.2's small model accepts last_image, and drops it.
        if "last_image" in self._defaults and not self._index.get("expand_timesteps"):
            # Wan 2.1 and SkyReels-V2 embed the frames, and are built for exactly one (I2V) or two (FLF2V).
            transformer = _transformer_config(self._name, self._index)
            self.needs_last_frame = bool(transformer.get("image_dim") and transformer.get("pos_embed_seq_len"))
            self.takes_last_frame = self.needs_last_frame or not transformer.get("image_dim")
        self.settings = {"model": f"diffusers:{name}", "revision": revision, "options": options}

    def _check(self, options: Mapping[str, object]) -> None:
        kind = self._kind.__name__
        if not {"prompt", "image", "generator", "output_type"} <= self._defaults.keys():
            raise InputError(
                f"{kind} does not take both a first frame and a prompt. If diffusers has an image-to-video class for "
                "these weights, name it as the option pipeline, as in pipeline=LTXConditionPipeline."
            )
        known = [key for key in (*_LOADING, *self._defaults) if key not in _RESERVED]
        if unknown := [key for key in options if key not in known]:
            raise InputError(f"{kind} has no setting '{shorten(unknown[0])}'. It has {some(known, 60)}.")
        for key, values in _VALUES.items():
            if key in options and not values.has(options[key]):
                raise InputError(f"The option {key} takes {values.words}, not {shorten(options[key])}.")

    def start(self) -> None:
        import torch

        device = choose_device(self._device)
        dtype = self._options.get("dtype", "float32" if device.type == "cpu" else "bfloat16")
        dtypes = {"default": getattr(torch, str(dtype))}
        if "AutoencoderKLWan" in self._index.get("vae", ()):  # as its own documentation loads it
            dtypes["vae"] = torch.float32
        log.info("Loading %s on %s.", self._name, device)
        with explaining(f"Cannot load diffusers:{shorten(self._name)}"):
            with bars_only_on_a_terminal("transformers"), bars_only_on_a_terminal("diffusers"):
                self._pipeline = self._kind.from_pretrained(self._name, dtype=dtypes, use_safetensors=True)
            if self._options.get("vae_tiling"):
                self._pipeline.vae.enable_tiling()
            if self._options.get("cpu_offload"):
                self._pipeline.enable_model_cpu_offload(device=device)
            else:
                self._pipeline.to(device)
        self._pipeline.set_progress_bar_config(disable=None, leave=False)

    def close(self) -> None:
        self._pipeline = None  # scoring may need the GPU

    def generate(self, brief: Brief) -> Frames:
        import torch

        canvas = self._canvas(*brief.first_frame.size)
        size = {"width": canvas[0], "height": canvas[1]} if canvas and "width" in self._defaults else {}
        given = self._arguments | size
        call: dict[str, Any] = self._defaults | given
        first = _letterboxed(brief.first_frame, canvas)
        last = _letterboxed(brief.last_frame, canvas) if brief.last_frame else None
        noise = torch.Generator().manual_seed(brief.seed)  # on the CPU, it is the same whatever the device
        made = self._pipeline(
            prompt=brief.prompt, generator=noise, output_type="np", **self._frames(first, last, call), **given
        )
        frames = np.asarray(made.frames[0])
        if canvas:
            left, top, right, bottom = _picture_box(brief.first_frame.size, (frames.shape[2], frames.shape[1]))
            frames = frames[:, top:bottom, left:right]
        return Frames(frames, call.get("frame_rate") or call.get("fps") or ASSUMED_FPS)

    def _frames(self, first: Image.Image, last: Image.Image | None, call: Mapping[str, Any]) -> dict[str, object]:
        if self._condition:
            ends = ((first, 0), (last, call["num_frames"] - 1))
            return {"conditions": [self._condition(image=image, frame_index=index) for image, index in ends if image]}
        return {"image": first} | ({"last_image": last} if last else {})

    def _canvas(self, width: int, height: int) -> Size | None:
        """Give the size that the pipeline is to work at, or None where only the pipeline knows it."""
        pipeline = self._pipeline
        asked_width, asked_height = self._arguments.get("width", 0), self._arguments.get("height", 0)
        if asked_width and asked_height:
            return asked_width, asked_height
        if self._defaults.get("width") and self._defaults.get("height"):  # any shape will do, so take the frame's
            scale = math.sqrt(self._defaults["width"] * self._defaults["height"] / (width * height))
            if asked_width or asked_height:
                scale = asked_width / width if asked_width else asked_height / height
            return asked_width or _stepped(width * scale), asked_height or _stepped(height * scale)
        if hasattr(pipeline, "target_size"):  # HunyuanVideo 1.5 picks from a list of shapes
            height, width = pipeline.video_processor.calculate_default_height_width(height, width, pipeline.target_size)
            # Its list holds rounded ratios, so it picks this shape again only for a frame that is a little longer.
            return (width + 1, height) if width > height else (width, height + 1)
        config = pipeline.transformer.config
        if "sample_width" in config:  # CogVideoX has one size
            scale = pipeline.vae_scale_factor_spatial
            return asked_width or config.sample_width * scale, asked_height or config.sample_height * scale
        return None


def _stepped(length: float) -> int:
    return max(1, round(length / _SIDE_STEP)) * _SIDE_STEP


def _picture_box(picture: Size, canvas: Size) -> tuple[int, int, int, int]:
    """Give the largest box of the picture's shape in the middle of the canvas, with even sides for H.264."""
    scale = min(canvas[0] / picture[0], canvas[1] / picture[1])
    width, height = (min(room, 2 * round(side * scale / 2)) for side, room in zip(picture, canvas, strict=True))
    left, top = (canvas[0] - width) // 2, (canvas[1] - height) // 2
    return left, top, left + width, top + height


def _letterboxed(frame: Image.Image, canvas: Size | None) -> Image.Image:
    """A pipeline stretches or crops a frame of another shape than its own, which distorts the camera's path."""
    if canvas is None:
        return frame
    left, top, right, bottom = _picture_box(frame.size, canvas)
    padded = Image.new("RGB", canvas)
    padded.paste(frame.resize((right - left, bottom - top), Image.Resampling.LANCZOS), (left, top))
    return padded


def _index_of(name: str) -> tuple[dict[str, Any], str]:
    """Give the pipeline's index, and what tells apart checkpoints of one name."""
    import diffusers

    advice = f"It must hold a {_INDEX}. A gated model needs `hf auth login`."
    with explaining(f"Cannot find diffusers:{shorten(name)}, as a folder or on the Hub", advice):
        index, commit = diffusers.DiffusionPipeline.load_config(name, return_commit_hash=True)
    if not Path(name).is_dir():
        return index, str(commit)[:12]
    files = sorted(Path(name).glob("*/*.safetensors"))
    stamps = [(file.parent.name, file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return index, hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]


def _transformer_config(name: str, index: Mapping[str, Any]) -> dict[str, Any]:
    import diffusers

    if not any(index.get("transformer", ())):  # Wan 2.2 may have only its second one
        return {}
    with explaining(f"Cannot load diffusers:{shorten(name)}"):
        return dict(diffusers.AutoModel.load_config(name, subfolder="transformer"))


def _class_named(name: str) -> Any:
    import diffusers

    kind = getattr(diffusers, name, None)
    if not (isinstance(kind, type) and issubclass(kind, diffusers.DiffusionPipeline)):
        raise InputError(f"diffusers {diffusers.__version__} has no pipeline '{shorten(name)}'. A newer release may.")
    return kind
