"""CLIP and SigLIP: embeddings of frames, stills and texts, and the zero-shot baseline that clip:NAME runs."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..benchmark.options import option_label, parse_options
from ..errors import MissingExtraError, gist, require_extra, some
from ..media.video import sample_frames
from ..taxonomy import DEFINITIONS, STILL_DIMENSIONS
from .clip_choice import ClipChoice, ModelUnavailableError, choose_clip
from .local import bars_only_on_a_terminal, choose_device
from .messages import ChatModel, Reply, Request, reply_of
from .tuning import Tuning

if TYPE_CHECKING:
    from PIL.Image import Image
    from torch import Tensor

Embeddings = NDArray[np.float32]  # FRAMES × the model's width

FRAMES = 16
GPU_BATCH_CLIPS = 4
CAPTIONS_VERSION = 1  # raise it with any change to a caption
_HEADROOM = 2  # swscale shrinks frames to this many times the model's size; the model's own transform does the rest
_loading = threading.Lock()


class _Towers(NamedTuple):
    """A model's image and text encoders. The tokenizer loads on first use, since CLIP-IS needs none."""

    side: int
    prepare: Callable[[Sequence["Image"]], "Tensor"]
    encode_images: Callable[["Tensor"], "Tensor"]
    encode_texts: Callable[[Sequence[str]], "Tensor"]


class ClipEncoder:
    """A model that any number of threads can use at once, each on one core.

    Every pass has the same shape and the same number of threads, because both can change the order of a sum:
    a clip's embeddings must not depend on which clips it was batched with, or on how the work was split.
    """

    def __init__(self, choice: ClipChoice) -> None:
        self.device: str = choose_device(None).type
        # One clip's frames already keep a core busy.
        self.batch_clips = 1 if self.device == "cpu" else GPU_BATCH_CLIPS
        self._device_lock = nullcontext() if self.device == "cpu" else threading.Lock()
        self._towers = (_transformers_towers if choice.is_transformers else _open_clip_towers)(choice, self.device)

    def frames(self, video: Path) -> "Tensor":
        """Decode a clip into the model's input."""
        from PIL import Image

        _use_one_core()
        frames = sample_frames(video, FRAMES, resize=self._shrunk)
        return self._towers.prepare([Image.fromarray(frame.pixels) for frame in frames])

    def embed(self, clips: Sequence["Tensor"]) -> list[Embeddings]:
        import torch

        _use_one_core()
        embeddings: list[Embeddings] = []
        for start in range(0, len(clips), self.batch_clips):
            batch = list(clips[start : start + self.batch_clips])
            padded = torch.cat(batch + batch[:1] * (self.batch_clips - len(batch)))
            with self._device_lock, torch.inference_mode(), _linear_layers_on_onednn(self.device):
                features = self._towers.encode_images(padded.to(self.device)).float().cpu().numpy()
            embeddings += list(features.reshape(self.batch_clips, FRAMES, -1)[: len(batch)])
        return embeddings

    def embed_images(self, images: Sequence["Image"]) -> Embeddings:
        """Give a row of length 1 for each RGB image."""
        return self._unit_rows(lambda: self._towers.encode_images(self._towers.prepare(images).to(self.device)))

    def embed_texts(self, texts: Sequence[str]) -> Embeddings:
        """Give a row of length 1 for each text. Its product with an image's row is their cosine."""
        return self._unit_rows(lambda: self._towers.encode_texts(texts))

    def _unit_rows(self, embed: Callable[[], "Tensor"]) -> Embeddings:
        import torch

        with self._device_lock, torch.inference_mode():
            rows: Embeddings = torch.nn.functional.normalize(embed().float()).cpu().numpy()
        return rows

    def _shrunk(self, width: int, height: int) -> tuple[int, int]:
        # Rounding down, as the transform does, gives it the same crop as the whole frame would.
        short, side = min(width, height), min(_HEADROOM * self._towers.side, width, height)
        return width * side // short, height * side // short


def load_clip(choice: ClipChoice) -> ClipEncoder:
    """Load a model once per process. It fails rather than use untrained weights or another model."""
    with _loading:
        return _load(choice)


@lru_cache(maxsize=1)
def _load(choice: ClipChoice) -> ClipEncoder:
    try:
        require_extra(
            "clip", "torch", "torchvision", "transformers" if choice.is_transformers else "open_clip", purpose="CLIP"
        )
    except MissingExtraError as error:
        raise ModelUnavailableError(error.finding, error.remedy) from None
    if choose_clip(choice.name) != choice:
        raise ModelUnavailableError(f"The CLIP model {choice.name} has other weights on a worker than on the driver.")
    silencer = logging.NullHandler()  # open_clip logs what it then raises
    logging.getLogger("open_clip").addHandler(silencer)
    try:
        return ClipEncoder(choice)
    except Exception as error:  # both libraries pass on whatever their downloads and loaders raise
        raise ModelUnavailableError(
            f"The CLIP model {choice.name} cannot be loaded ({gist(error)}).",
            "Check the name and the connection to huggingface.co, or give a copy as {clip_model=local-dir:PATH}.",
        ) from error
    finally:
        logging.getLogger("open_clip").removeHandler(silencer)


def _use_one_core() -> None:
    import torch

    if torch.get_num_threads() != 1:
        torch.set_num_threads(1)


@contextmanager
def torch_threads_kept() -> Iterator[None]:
    """A thread that limits itself also changes torch's default for later threads. Put the caller's setting back."""
    torch = sys.modules["torch"]
    before = torch.get_num_threads()
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _linear_layers_on_onednn(device: str) -> AbstractContextManager[Any]:
    """torch gives matrix products to MKL, which takes twice as long as oneDNN on AMD's processors."""
    import torch

    class Redirect(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            if function is torch.nn.functional.linear and args and args[0].dtype == torch.float32:
                return function(args[0].to_mkldnn(), *args[1:], **kwargs or {}).to_dense()
            return function(*args, **kwargs or {})

    # Any mode also turns off attention's fast path, which a GPU must keep.
    is_faster = device == "cpu" and torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
    return Redirect() if is_faster else nullcontext()


def _open_clip_towers(choice: ClipChoice, device: str) -> _Towers:
    import open_clip
    import torch

    if torch.get_default_dtype().itemsize < 4:
        raise ValueError(f"torch's default dtype is {torch.get_default_dtype()}, to which open_clip would round it")
    trained_as = open_clip.get_pretrained_cfg(choice.model, choice.weights) if choice.weights else {}
    # This call refuses to go on without trained weights, where `create_model` would only log it.
    model, transform = open_clip.create_model_from_pretrained(
        choice.model, choice.weights, device=device, force_quick_gelu=trained_as.get("quick_gelu", False)
    )
    size, tokenizer = open_clip.get_model_preprocess_cfg(model.eval())["size"], cache(open_clip.get_tokenizer)
    return _Towers(
        side=size if isinstance(size, int) else max(size),
        prepare=lambda images: torch.stack([transform(image) for image in images]),
        encode_images=model.encode_image,
        encode_texts=lambda texts: model.encode_text(tokenizer(choice.model)(list(texts)).to(device)),
    )


def _transformers_towers(choice: ClipChoice, device: str) -> _Towers:
    import torch
    import transformers

    name = choice.model.removeprefix("local-dir:")
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    kinds = transformers.MODEL_FOR_ZERO_SHOT_IMAGE_CLASSIFICATION_MAPPING
    if type(config) not in kinds or not hasattr(config.vision_config, "image_size"):
        raise ValueError(f"it is a {config.model_type} model, not one like CLIP or SigLIP with a fixed image size")
    with bars_only_on_a_terminal():
        model, loaded = kinds[type(config)].from_pretrained(name, dtype=torch.float32, output_loading_info=True)
    if loaded["missing_keys"]:  # transformers fills these with random numbers
        raise ValueError(f"its weights lack {some(sorted(loaded['missing_keys']), 2)}")
    model.to(device).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
    tokenizer = cache(partial(transformers.AutoTokenizer.from_pretrained, name, trust_remote_code=False))

    def encode_texts(texts: Sequence[str]) -> "Tensor":
        # SigLIP pools the last token, so it must see the padding, and the lower case, that it was trained with.
        lowered, length = [text.lower() for text in texts], config.text_config.max_position_embeddings
        tokens = tokenizer()(lowered, padding="max_length", max_length=length, truncation=True, return_tensors="pt")
        return model.get_text_features(**tokens.to(device)).pooler_output

    return _Towers(
        side=config.vision_config.image_size,
        prepare=lambda images: processor(images=list(images), return_tensors="pt")["pixel_values"],
        encode_images=lambda pixels: model.get_image_features(pixel_values=pixels).pooler_output,
        encode_texts=encode_texts,
    )


def captions(options: Mapping[str, str]) -> list[str]:
    """Caption each option with its definition. The dimension is the one that has most of the options as labels."""

    def labels_in(dimension: str) -> list[str]:
        return [option_label(dimension, text) for text in options.values()]

    labels = max(map(labels_in, STILL_DIMENSIONS), key=lambda found: sum(label in DEFINITIONS for label in found))
    # After a semicolon, a definition only tells a judge what else to count.
    meanings = (f": {DEFINITIONS[label].partition(';')[0]}" if label in DEFINITIONS else "" for label in labels)
    return [f"a film still, {label.lower()}{meaning}." for label, meaning in zip(labels, meanings, strict=True)]


class ZeroShotModel(ChatModel):
    """A baseline that chooses the option whose caption is nearest to the still."""

    def __init__(self, name: str, tuning: Tuning) -> None:
        self._choice = choose_clip(name)
        # One text at a time, so that no answer depends on which questions came before.
        self._text = cache(lambda text: load_clip(self._choice).embed_texts([text])[0])
        # One still may have several questions in a row.
        self._still = lru_cache(1)(lambda picture: load_clip(self._choice).embed_images([picture.image()])[0])
        self.settings = {"model": f"clip:{name}", "weights": self._choice.identity, "captions": CAPTIONS_VERSION}

    def start(self) -> None:
        load_clip(self._choice)

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        return [reply_of(self._choose(request)) for request in requests]

    def _choose(self, request: Request) -> str:
        options = parse_options(request.prompt)
        if not (options and request.pictures):
            return ""
        still = self._still(request.pictures[0])
        return list(options)[int(np.argmax([self._text(text) @ still for text in captions(options)]))]
