import av
import numpy as np
import pytest
from PIL import Image

from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.models import clip
from cinetechbench_hf.models.clip_choice import _ARCHITECTURE, ModelUnavailableError, choose_clip
from tests.models.clip_weights import save_untrained_vit
from tests.models.test_clip import clip_is

SIGLIP = "google/siglip-base-patch16-224"
MAD_MAX = "081_Mad Max_ Fury Road.mp4"

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("clip")]


@pytest.fixture(scope="module")
def siglip():
    try:
        return clip.load_clip(choose_clip(SIGLIP))
    except ModelUnavailableError:
        pytest.skip(f"needs {SIGLIP} from the Hub")


@pytest.fixture
def tiny_clip(tmp_path):
    import transformers

    tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.CLIPConfig(text_config=tower, vision_config={**tower, "image_size": 32, "patch_size": 16})
    transformers.CLIPModel(config).save_pretrained(tmp_path)
    transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32).save_pretrained(tmp_path)
    return tmp_path


@pytest.mark.weights
def test_siglip_matches_colours_to_words_as_its_own_pipeline_does(siglip):
    import torch
    import transformers

    colours = ["red", "green", "blue"]
    images, texts = [Image.new("RGB", (320, 180), name) for name in colours], [f"a {name} wall" for name in colours]
    cosines = siglip.embed_images(images) @ siglip.embed_texts(texts).T
    assert list(cosines.argmax(axis=1)) == [0, 1, 2]
    inputs = transformers.AutoProcessor.from_pretrained(SIGLIP)(
        images=images, text=texts, padding="max_length", return_tensors="pt"
    )
    with torch.inference_mode():
        own = transformers.AutoModel.from_pretrained(SIGLIP)(**inputs)
    assert np.allclose(cosines, own.image_embeds @ own.text_embeds.T, atol=1e-4)


def test_a_transformers_folder_scores_as_a_plain_loop_does(tiny_clip, real_data, empty_cache):
    import torch
    import transformers

    videos = [real_data / "clips/hunyuan" / f"gen_720p_{MAD_MAX}", real_data / "clips/original_clips" / MAD_MAX]
    model = transformers.CLIPModel.from_pretrained(tiny_clip)
    processor = transformers.AutoImageProcessor.from_pretrained(tiny_clip)
    rows = []
    for video in videos:
        with av.open(str(video)) as container:
            frames = list(container.decode(video=0))
        images = [frames[index].to_image() for index in np.linspace(0, len(frames) - 1, 16).round().astype(int)]
        with torch.inference_mode():
            rows.append(model.get_image_features(**processor(images=images, return_tensors="pt")).pooler_output)
    assert clip_is(*videos, str(tiny_clip)) == pytest.approx(float(torch.cosine_similarity(*rows).mean()), abs=0.005)
    assert choose_clip(f"local-dir:{tiny_clip}") == choose_clip(str(tiny_clip))


def test_a_model_that_lacks_weights_or_a_text_tower_is_refused(tiny_clip):
    import transformers
    from safetensors.torch import load_file, save_file

    weights = load_file(tiny_clip / "model.safetensors")
    del weights["visual_projection.weight"]
    save_file({name: each.clone() for name, each in weights.items()}, tiny_clip / "model.safetensors")
    with pytest.raises(ModelUnavailableError, match="lack visual_projection"):
        clip.load_clip(choose_clip(str(tiny_clip)))
    transformers.ViTConfig().save_pretrained(tiny_clip)
    with pytest.raises(ModelUnavailableError, match="is a vit model"):
        clip.load_clip(choose_clip(str(tiny_clip)))


def test_no_architecture_of_open_clip_is_taken_for_a_hub_account():
    import open_clip

    assert not [name for name in open_clip.list_models() if not _ARCHITECTURE.match(name)]


def test_a_programs_default_dtype_never_changes_the_embeddings(tmp_path):
    import torch

    def embedded(dtype):
        clip._load.cache_clear()
        torch.set_default_dtype(dtype)
        try:
            encoder = clip.load_clip(choice)
            with clip.torch_threads_kept():
                return encoder.embed([encoder.frames(min(SAMPLE.rglob("*.mp4")))])[0]
        finally:
            torch.set_default_dtype(torch.float32)

    vision = {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16}
    text = {"context_length": 8, "vocab_size": 16, "width": 8, "heads": 1, "layers": 1}
    choice = choose_clip(save_untrained_vit(tmp_path, embed_dim=16, vision_cfg=vision, text_cfg=text))
    assert np.allclose(embedded(torch.float64), embedded(torch.float32), atol=1e-5)
    for half in (torch.bfloat16, torch.float16):
        with pytest.raises(ModelUnavailableError, match=f"default dtype is {half}"):
            embedded(half)
