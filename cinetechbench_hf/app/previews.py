"""Small pictures and videos as data URLs. They travel inside the page, so the server keeps and serves no file."""

import io
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from ..benchmark.sources import Source
from ..errors import InputError
from ..media.pictures import encode, still_picture
from ..media.video import probe, read_frames, sample_frames
from ..reporting.html import data_url

_PICTURE_SIDE = 440
_VIDEO_SIDE = 640
_TICK = Fraction(1, 1000)


def item_picture(source: Source, config: str, item_id: str) -> str | None:
    """Give an item's still, or three frames of its clip. The data may have no media, or damaged media."""
    item = next((each for each in source.items(config) if each.id == item_id), None)
    try:
        file = source.media(item) if item else None
        return _picture(file, item.is_clip) if item and file else None
    except InputError:
        return None


@lru_cache(maxsize=512)
def _picture(file: Path, is_clip: bool) -> str:
    if not is_clip:
        return encode(still_picture(file, _PICTURE_SIDE).image(), "JPEG").data_url()
    first, middle, last = (Image.fromarray(frame.pixels) for frame in sample_frames(file, 3, max_side=_PICTURE_SIDE))
    width, height = max(first.width // 2, 1), max(first.height // 2, 1)
    sheet = Image.new("RGB", (first.width, first.height + height + 4), "white")
    sheet.paste(first)
    for place, frame in enumerate((middle, last)):
        sheet.paste(frame.resize((width, height)), (place * (width + 4), first.height + 4))
    return encode(sheet, "JPEG").data_url()


def playable(video: Path) -> str:
    """Encode a clip again as small VP8. Firefox has its own decoder for that, while H.264 needs the system's."""
    import av

    with av.open(content := io.BytesIO(), "w", "webm") as container:
        options = {"deadline": "realtime", "cpu-used": "8", "crf": "16", "b": "700k", "g": "48"}
        stream = container.add_stream("libvpx", Fraction(probe(video).fps).limit_denominator(1001), options=options)
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.time_base, stamp = _TICK, -1
        for frame in read_frames(video, max_side=_VIDEO_SIDE):
            if stamp < 0:
                stream.height, stream.width = (max(2, side // 2 * 2) for side in frame.pixels.shape[:2])
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame.pixels), "rgb24")
            # Each frame keeps its own time, so that a timeline fits a video of any frame rate.
            stamp = max(stamp + 1, round(frame.time / _TICK))
            picture.pts, picture.time_base = stamp, _TICK
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return data_url(content.getvalue(), "video/webm")
