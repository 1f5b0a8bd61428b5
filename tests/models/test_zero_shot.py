import numpy as np
import pytest
from PIL import Image

from cinetechbench_hf import InputError, run_model
from cinetechbench_hf.models.clip import captions


def test_options_in_any_spelling_get_their_own_dimensions_definitions():
    assert captions({"A": "back", "B": "Side Lighting", "C": "Moonlight"}) == [
        "a film still, back light: light from behind the subject, making a rim or a silhouette.",
        "a film still, side light: light from one side of the subject.",
        "a film still, moonlight.",
    ]
    assert captions({"A": "back", "B": "Profile"})[0] == "a film still, back shot: the subject is seen from behind."


def test_it_does_not_describe(tmp_path):
    with pytest.raises(InputError, match="cannot do description"):
        run_model("description", "clip:ViT-B-32/openai", tmp_path / "a.jsonl", data="sample")


class Primaries:
    """Embeds a picture as its mean colour, and a text as the primary colours that it names."""

    def embed_images(self, images):
        return np.array([np.mean(image, axis=(0, 1)) for image in images])

    def embed_texts(self, texts):
        return np.array([[f" {colour}:" in text for colour in ("red", "green", "blue")] for text in texts], float)


def test_it_takes_the_option_nearest_to_the_picture_and_leaves_clips_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("cinetechbench_hf.models.clip.load_clip", lambda choice: Primaries())
    colours = {"red.png": "Blue", "green.png": "Red", "blue.png": "Green"}
    for name, colour in colours.items():
        Image.new("RGB", (8, 8), colour).save(tmp_path / name)
    rows = "".join(f"{name},Colors,{colour}\n" for name, colour in colours.items())
    (tmp_path / "labels.csv").write_text(f"file_name,dimension,label\n{rows}a.mp4,Movement,Fixed\n")
    result = run_model("qa", "clip:ViT-B-32/openai", tmp_path / "a.jsonl", data=tmp_path)
    assert (result.metrics, result.partial) == ({"accuracy": 100}, False)
