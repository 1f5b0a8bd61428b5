"""CLIP models for tests and benchmarks, and the plain open_clip loop that CLIP-IS is checked against."""

import json

import av
import numpy as np


def save_resnet_clip(folder):
    """Save a model whose image tower is ImageNet's ResNet-18: small, and with real weights."""
    tower = {"timm_model_name": "resnet18.a1_in1k", "timm_pool": "avg", "timm_proj": "none", "image_size": 96}
    text = {"context_length": 8, "vocab_size": 16, "width": 8, "heads": 1, "layers": 1}
    colours = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
    config = {"model_cfg": {"embed_dim": 512, "vision_cfg": tower, "text_cfg": text}, "preprocess_cfg": colours}
    return _save(folder, config, pretrained_image=True)


def save_untrained_vit(folder, **changes):
    """Save ViT-B/32 with random weights: as slow as the default model, and good for nothing but timing."""
    import open_clip

    return _save(folder, {"model_cfg": open_clip.get_model_config("ViT-B-32-quickgelu") | changes})


def _save(folder, config, **options):
    import open_clip
    from safetensors.torch import save_file

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "open_clip_config.json").write_text(json.dumps(config))
    model = open_clip.create_model(f"local-dir:{folder}", **options)
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")
    return f"local-dir:{folder}"


def plain_embeddings(model, transform, video):
    """Decode every frame, and put 16 evenly spaced ones through the model's own preprocessing, at full size."""
    import torch

    with av.open(str(video)) as container:
        frames = list(container.decode(video=0))
    chosen = np.linspace(0, len(frames) - 1, 16).round().astype(int)
    with torch.inference_mode():
        return model.encode_image(
            torch.stack([transform(frames[index].to_image()) for index in chosen]), normalize=True
        )


def plain_similarity(first, second):
    return max(0.0, float((first * second).sum(dim=1).mean()))
