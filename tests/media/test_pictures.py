import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.media.pictures import still_picture, thumbnail

STILL = SAMPLE / "images" / "still_05.jpg"


@pytest.mark.parametrize("share", [0.99, 0.8, 0.3])
@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.jpg", "RGB", {"quality": 95}),
        ("a.jpg", "RGB", {"quality": 30, "optimize": True, "progressive": True}),
        ("a.jpg", "L", {}),
        ("a.jpg", "CMYK", {}),
        ("a.webp", "RGB", {"quality": 50}),
        ("a.png", "RGB", {"optimize": True}),
        ("a.png", "P", {"optimize": True}),
        ("a.png", "L", {"optimize": True}),
        ("a.bmp", "RGB", {}),
    ],
)
def test_shrinking_never_grows_a_picture(tmp_path, name, mode, options, share):
    with Image.open(STILL) as still:
        still.convert(mode).save(tmp_path / name, **options)
        side = int(max(still.size) * share)
    whole, shrunk = still_picture(tmp_path / name), still_picture(tmp_path / name, side)
    assert len(shrunk.content) <= len(whole.content)
    sent = Image.open(io.BytesIO(shrunk.content))
    assert (max(sent.size), sent.get_format_mimetype()) == (side, shrunk.media_type)
    expected = whole.image().resize(sent.size, Image.Resampling.LANCZOS).reduce(3)  # a palette's dither may go
    assert np.abs(np.asarray(shrunk.image().reduce(3), float) - np.asarray(expected)).mean() < 4


def test_a_shrunk_png_stays_lossless_where_that_is_smaller(tmp_path):
    with Image.open(STILL) as still:
        still.save(tmp_path / "a.png")
    assert still_picture(tmp_path / "a.png", 100).media_type == "image/png"


@pytest.mark.parametrize("max_side", [None, 32])
@pytest.mark.parametrize(
    ("name", "mode", "hidden", "options"),
    [
        ("a.png", "RGBA", (255, 0, 0, 0), {}),
        ("a.png", "LA", (90, 0), {}),
        ("a.png", "RGB", (255, 0, 0), {"transparency": (255, 0, 0)}),
        ("a.png", "P", (255, 0, 0), {"transparency": 0}),
        ("a.gif", "P", (255, 0, 0), {"transparency": 0}),
        ("a.webp", "RGBA", (255, 0, 0, 0), {"lossless": True, "exact": True}),
        ("a.tiff", "RGBA", (255, 0, 0, 0), {}),
    ],
)
def test_hidden_colours_stay_hidden(tmp_path, caplog, name, mode, hidden, options, max_side):
    image = Image.new(mode, (64, 64), hidden)
    ImageDraw.Draw(image).rectangle((0, 0, 32, 64), "black")
    image.save(tmp_path / name, **options)
    sent = Image.open(io.BytesIO(still_picture(tmp_path / name, max_side).content)).convert("RGB")
    assert (sent.getpixel((2, 2)), sent.getpixel((sent.width - 2, 2))) == ((0, 0, 0), (255, 255, 255))
    assert f"{name}: It is partly transparent" in caplog.text


def test_an_alpha_channel_that_hides_nothing_changes_nothing(tmp_path, caplog):
    Image.new("RGBA", (8, 8), (1, 2, 3, 255)).save(tmp_path / "a.png")
    assert still_picture(tmp_path / "a.png").content == (tmp_path / "a.png").read_bytes() and not caplog.text


def test_a_thumbnail_is_upright_and_fits(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter
    Image.new("RGB", (1600, 800), "red").save(tmp_path / "a.jpg", exif=exif)
    assert thumbnail(tmp_path / "a.jpg", 100).image().size == (50, 100)
