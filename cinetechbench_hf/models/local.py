"""A transformers model on this machine: a vision-language model for runs, or a text model for judging."""

import hashlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any

from ..errors import InputError, require_extra, shorten
from ..feedback import log
from ..media.pictures import clip_frames
from ..network import proxy_for
from ..signature import CROPPING, CROPPING_HEEDED
from .function import describe_exception
from .local_decoding import FormGuide, recording, sampling, tokens_of
from .local_inputs import check_takes_video, configure, video_arguments
from .messages import ChatModel, Reply, Request, Video, failure, reply_of
from .tuning import Tuning

DEFAULT_BATCH_SIZE = 4
DEFAULT_MAX_TOKENS = 1024
_MODEL_FILES = (".safetensors", ".json", ".jinja", ".model")
_THOUGHT_TAGS = {"<think>": "</think>", "[THINK]": "[/THINK]", "◁think▷": "◁/think▷", "<seed:think>": "</seed:think>"}


class LocalModel(ChatModel):
    """The weights stay loaded after `close`, so that a judge can be used again."""

    samples_video = True

    def __init__(self, name: str, tuning: Tuning) -> None:
        require_extra("local", "torch", "transformers", purpose="An hf: model")
        folder = Path(name).expanduser()
        self._name = str(folder) if folder.is_dir() else name
        self._needs_vision, self._device, self._options = tuning.role == "model", tuning.device, tuning.options
        self._temperature, self._max_tokens = tuning.temperature, tuning.max_tokens or DEFAULT_MAX_TOKENS
        self._model: Any = None
        self.batch_size = tuning.batch_size or tuning.concurrency or DEFAULT_BATCH_SIZE  # a judge has only the second
        self.settings = {
            "model": f"hf:{name}",
            "revision": _folder_revision(folder) if folder.is_dir() else _hub_revision(name),
            "temperature": self._temperature,
            "max_tokens": self._max_tokens,
            "options": self._options,
        } | ({CROPPING_HEEDED: True} if CROPPING & set(self._options) else {})

    def start(self) -> None:
        if self._model is not None:
            return
        try:
            self._load()
        except InputError:
            raise
        except Exception as error:  # transformers raises many types for a model that it cannot load
            raise InputError(
                f"Cannot load hf:{self._name}: {describe_exception(error)}. It needs safetensors weights and an "
                "architecture that transformers has. Otherwise serve it, with vLLM for one, and use openai:NAME."
            ) from error

    def _load(self) -> None:
        import torch
        import transformers

        device = choose_device(self._device)
        safely: dict[str, Any] = {"trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(self._name, **safely)
        self._sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        if self._needs_vision and not self._sees:
            raise InputError(f"hf:{self._name} takes no images. Give a vision-language model.")
        reader: Any = transformers.AutoProcessor if self._sees else transformers.AutoTokenizer
        self._processor = reader.from_pretrained(self._name, **safely)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        if not (getattr(self._processor, "chat_template", None) or self._tokenizer.chat_template):
            raise InputError(f"hf:{self._name} has no chat template. Give an instruction-tuned chat model.")
        self._configured = configure(self._processor, self._options, self._name, with_pictures=self._needs_vision)
        self._processor = self._configured.processor
        self._tokenizer.padding_side = "left"
        if self._tokenizer.pad_token is None:
            self._tokenizer.pad_token = self._tokenizer.eos_token
        kind: Any = transformers.AutoModelForImageTextToText if self._sees else transformers.AutoModelForCausalLM
        log.info("Loading %s on %s.", self._name, device)
        dtype = torch.float32 if device.type == "cpu" else "auto"  # most CPUs emulate half precision, slowly
        with bars_only_on_a_terminal():
            model = kind.from_pretrained(self._name, dtype=dtype, use_safetensors=True, **safely).to(device).eval()
        ends = model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id]
        self._ends: list[int] = [token for token in ends if token is not None]
        self._guide = FormGuide(self._tokenizer, self._ends[0])
        vocabulary = self._tokenizer.get_vocab()
        self._tags = {vocabulary[tag]: tag for pair in _THOUGHT_TAGS.items() for tag in pair if tag in vocabulary}
        self._model = model

    def prepare(self, video: Video) -> Video:
        return replace(video, sampled=clip_frames(video.path, video.frames, video.max_side))

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        if any(request.video for request in requests):
            check_takes_video(self._configured, self._name)
            if len(requests) > 1:  # processors cannot batch clips of different sizes, or clips with stills
                return [reply for request in requests for reply in self.reply([request])]
        try:
            return self._generate(requests)
        except Exception as error:  # most often, too little memory
            if len(requests) == 1:
                return [failure(describe_exception(error))]
        # Outside the handler, the failed batch's tensors are free again.
        half = len(requests) // 2
        return self.reply(requests[:half]) + self.reply(requests[half:])

    def _generate(self, requests: Sequence[Request]) -> list[Reply]:
        import torch

        texts = [self._render(request) for request in requests]
        inputs = self._encode(texts, requests)
        width, lengths = inputs["input_ids"].shape[1], inputs["attention_mask"].sum(dim=1).tolist()
        context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        if context and width >= context:
            raise ValueError(
                f"the input has {width} tokens, and the model reads {context}; give fewer or smaller images"
            )
        choosing = sampling(self._temperature, self._model.generation_config)
        if all(request.form for request in requests):
            choosing["prefix_allowed_tokens_fn"] = self._keep_to_forms(requests, width)
        with torch.inference_mode(), recording(self._model, any(each.with_tokens for each in requests)) as steps:
            output = self._model.generate(
                **inputs,
                **choosing,
                max_new_tokens=self._max_tokens,
                eos_token_id=self._ends,
                pad_token_id=self._tokenizer.pad_token_id,
            )
        new = output if self._model.config.is_encoder_decoder else output[:, width:]
        # A reply that is kept to a form is no thought, whatever the template began.
        openings = ["" if request.form else _left_open(text) for request, text in zip(requests, texts, strict=True)]
        replies = [self._decode(*each) for each in zip(openings, new.tolist(), lengths, strict=True)]
        if not steps or len(steps[0].values) != len(requests):  # the rows of a beam search are not the replies'
            return replies
        written = new[:, -len(steps) :].tolist()
        return [
            replace(reply, tokens=tokens_of(steps, row, written[row][: reply.output_tokens], self._tokenizer))
            for row, reply in enumerate(replies)
        ]

    def _keep_to_forms(self, requests: Sequence[Request], width: int) -> Callable[[int, Any], list[int]]:
        forms = [request.form for request in requests if request.form]
        return lambda row, tokens: self._guide.allowed(forms[row], tokens[width:].tolist())

    def _encode(self, texts: list[str], requests: Sequence[Request]) -> Any:
        start = self._tokenizer.bos_token
        how = {
            "padding": True,
            "return_tensors": "pt",
            "add_special_tokens": not (start and texts[0].startswith(start)),
        }
        if video := requests[0].video:
            inputs = self._processor(text=texts, **how, **video_arguments(video, self._configured))
            return inputs.to(self._model.device, self._model.dtype)
        images = [[picture.image() for picture in request.pictures] for request in requests]
        if any(images):
            inputs = self._processor(text=texts, images=images, **how, **self._configured.for_call)
            return inputs.to(self._model.device, self._model.dtype)
        inputs = self._tokenizer(texts, **how | {"add_special_tokens": False}, return_token_type_ids=False)
        return inputs.to(self._model.device)

    def _render(self, request: Request) -> str:
        # Several chat templates refuse a system turn, so its text leads the user's.
        text = f"{request.system}\n\n{request.prompt}" if request.system else request.prompt
        shown = ["video"] if request.video else ["image"] * len(request.pictures)
        parts = [*({"type": kind} for kind in shown), {"type": "text", "text": text}]
        turn = {"role": "user", "content": parts if self._sees else text}
        how = {**self._configured.for_template, "add_generation_prompt": True, "tokenize": False}
        return str(self._processor.apply_chat_template([turn], **how))

    def _decode(self, opening: str, tokens: list[int], input_tokens: int) -> Reply:
        end = next((place for place, token in enumerate(tokens) if token in self._ends), None)
        # Thought tags may be special tokens, which decoding drops.
        runs = groupby(tokens[:end], self._tags.get)
        text = "".join(tag or self._tokenizer.decode(list(run), skip_special_tokens=True) for tag, run in runs).strip()
        written = len(tokens) if end is None else end + 1
        return reply_of(opening + text, truncated=end is None, input_tokens=input_tokens, output_tokens=written)


def _left_open(prompt: str) -> str:
    """Give the tag with which the template began a thought. Saved without it, the thought reads as an answer."""
    return next((tag for tag in _THOUGHT_TAGS if prompt.rstrip().endswith(tag)), "")


@contextmanager
def bars_only_on_a_terminal(library: str = "transformers") -> Iterator[None]:
    logging = import_module(f"{library}.utils.logging")
    hide = logging.is_progress_bar_enabled() and not sys.stderr.isatty() and "ipykernel" not in sys.modules
    if hide:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        if hide:
            logging.enable_progress_bar()


def choose_device(name: str | None) -> Any:
    import torch

    if name is None:
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        return torch.empty(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"Cannot use the device '{shorten(name)}': {shorten(error)}. Try cpu or cuda:0.") from None


def _folder_revision(folder: Path) -> str:
    """Tell apart checkpoints that were saved to one path, without reading their weights."""
    if not (folder / "config.json").is_file():
        raise InputError(f"{folder} is not a transformers model: it has no config.json.")
    files = sorted(path for path in folder.iterdir() if path.suffix in _MODEL_FILES and path.is_file())
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]


def _hub_revision(name: str) -> str:
    from huggingface_hub import constants, hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json")).parent.name[:12]
    except Exception as error:  # a bad id, a gated model and a lost network each have their own type
        suspects = f"the name, and {proxy}" if (proxy := proxy_for(constants.ENDPOINT)) else "the name"
        raise InputError(
            f"Cannot find hf:{shorten(name)}, as a folder or on the Hub: {describe_exception(error)}. "
            f"Check {suspects}. A gated model needs `hf auth login`."
        ) from error
