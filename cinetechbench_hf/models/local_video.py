"""Handing a clip to a transformers processor as video."""

from typing import Any

import numpy as np
from PIL import Image

from ..errors import InputError, some
from .local_options import Configured
from .messages import Video

_TICKS = 1000  # a second; a processor works out each frame's time as its index over the rate
_SIZES = {"min_pixels", "max_pixels", "size"}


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
