"""Image-to-video pipelines of diffusers' real classes, with a few thousand random weights."""

import diffusers
import torch
import transformers

from tests.models.tiny_models import letter_tokenizer

WIDTH = 16  # of the text's embeddings
LAYERS = {"hidden_size": WIDTH, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
VISION = LAYERS | {"image_size": 16, "patch_size": 8}


def _text(encoder, config):
    tokenizer = letter_tokenizer()
    tokenizer.pad_token = tokenizer.eos_token
    small = {"vocab_size": 128, "d_model": WIDTH, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    return {"tokenizer": tokenizer, "text_encoder": encoder(config(**small))}


def wan(frames_embedded=0, **more):
    """Wan 2.2 embeds no frame, and takes `last_image` or not. Wan 2.1 embeds one (I2V) or two (FLF2V)."""
    embedding = {}
    if frames_embedded:
        more["image_encoder"] = transformers.CLIPVisionModel(transformers.CLIPVisionConfig(**VISION))
        more["image_processor"] = transformers.CLIPImageProcessor(size=16, crop_size=16)
        embedding = {"image_dim": WIDTH, "added_kv_proj_dim": 24}
    if frames_embedded == 2:
        embedding["pos_embed_seq_len"] = 2 * 5  # four patches and the class token, for each
    return diffusers.WanImageToVideoPipeline(
        **_text(transformers.UMT5EncoderModel, transformers.UMT5Config),
        vae=diffusers.AutoencoderKLWan(
            base_dim=3, z_dim=16, dim_mult=[1, 1, 1, 1], num_res_blocks=1, temperal_downsample=[False, True, True]
        ),
        transformer=diffusers.WanTransformer3DModel(
            num_attention_heads=2,
            attention_head_dim=12,
            in_channels=36,
            text_dim=WIDTH,
            freq_dim=16,
            ffn_dim=16,
            num_layers=1,
            rope_max_seq_len=64,
            **embedding,
        ),
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
        **more,
    )


def ltx(kind=diffusers.LTXConditionPipeline):
    """Takes a list of conditions."""
    four = (8, 8, 8, 8)
    return kind(
        **_text(transformers.T5EncoderModel, transformers.T5Config),
        vae=diffusers.AutoencoderKLLTXVideo(
            latent_channels=8,
            block_out_channels=four,
            decoder_block_out_channels=four,
            layers_per_block=(1,) * 5,
            decoder_layers_per_block=(1,) * 5,
            spatio_temporal_scaling=(True, True, False, False),
            decoder_spatio_temporal_scaling=(True, True, False, False),
            patch_size=1,
        ),
        transformer=diffusers.LTXVideoTransformer3DModel(
            in_channels=8,
            out_channels=8,
            num_attention_heads=4,
            attention_head_dim=8,
            cross_attention_dim=32,
            num_layers=1,
            caption_channels=WIDTH,
        ),
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
    )


def cogvideox():
    """Takes a first frame only."""
    return diffusers.CogVideoXImageToVideoPipeline(
        **_text(transformers.T5EncoderModel, transformers.T5Config),
        vae=diffusers.AutoencoderKLCogVideoX(
            block_out_channels=(8, 8, 8, 8), latent_channels=4, layers_per_block=1, norm_num_groups=2
        ),
        transformer=diffusers.CogVideoXTransformer3DModel(
            num_attention_heads=2,
            attention_head_dim=16,
            in_channels=8,
            out_channels=4,
            time_embed_dim=2,
            text_embed_dim=WIDTH,
            num_layers=1,
            sample_width=8,
            sample_height=4,
            sample_frames=9,
            use_rotary_positional_embeddings=True,
            use_learned_positional_embeddings=True,  # as in CogVideoX-5b-I2V, which then takes no other size
        ),
        scheduler=diffusers.CogVideoXDDIMScheduler(),
    )


def hunyuan():
    """HunyuanVideo 1.5 takes no size, and crops the frame to one of its own."""
    glyphs = _text(transformers.T5EncoderModel, transformers.T5Config)
    tokenizer = glyphs["tokenizer"]
    tokenizer.chat_template = "{{ messages | string }}"
    rope = {"rope_type": "default", "mrope_section": [1, 1, 2], "rope_theta": 1000.0}
    text = transformers.Qwen2_5_VLTextConfig(**LAYERS, vocab_size=128, num_key_value_heads=2, rope_parameters=rope)
    return diffusers.HunyuanVideo15ImageToVideoPipeline(
        text_encoder=transformers.Qwen2_5_VLTextModel(text),
        tokenizer=tokenizer,
        text_encoder_2=glyphs["text_encoder"],
        tokenizer_2=transformers.ByT5Tokenizer(),
        image_encoder=transformers.SiglipVisionModel(transformers.SiglipVisionConfig(**VISION)),
        feature_extractor=transformers.SiglipImageProcessor(size={"height": 16, "width": 16}),
        vae=diffusers.AutoencoderKLHunyuanVideo15(latent_channels=4, block_out_channels=(8,) * 5, layers_per_block=1),
        transformer=diffusers.HunyuanVideo15Transformer3DModel(
            in_channels=9,
            out_channels=4,
            num_attention_heads=2,
            attention_head_dim=8,
            num_layers=1,
            num_refiner_layers=1,
            text_embed_dim=WIDTH,
            text_embed_2_dim=WIDTH,
            image_embed_dim=WIDTH,
            rope_axes_dim=(2, 2, 4),
            target_size=96,
        ),
        guider=diffusers.ClassifierFreeGuidance(guidance_scale=1.0),
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
    )


def saved(make, folder, *arguments, **options):
    torch.manual_seed(0)
    make(*arguments, **options).save_pretrained(folder)
    return f"diffusers:{folder}"
