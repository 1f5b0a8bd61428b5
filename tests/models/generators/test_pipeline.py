import numpy as np
import pytest
from PIL import Image, ImageDraw

from cinetechbench_hf.errors import InputError
from cinetechbench_hf.media.video import probe
from cinetechbench_hf.models.generators import Brief
from cinetechbench_hf.models.providers import open_model
from cinetechbench_hf.models.tuning import Tuning

pytestmark = pytest.mark.slow
SMALL = {"num_frames": 9, "num_inference_steps": 2, "height": 32, "width": 64}
FLAGS = [word for key, value in SMALL.items() for word in ("--option", f"{key}={value}")]
RED, BLUE = (Image.new("RGB", (64, 32), colour) for colour in ("red", "blue"))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    from tests.models.generators.tiny_pipelines import cogvideox, hunyuan, ltx, saved, wan

    makers = (wan, ltx, cogvideox, hunyuan)
    return {make.__name__: saved(make, tmp_path_factory.mktemp(make.__name__)) for make in makers}


def started(model, **options):
    generator = open_model(model, Tuning(role="generator", options=options, device="cpu"))
    generator.start()
    return generator


@pytest.mark.parametrize("family", ["wan", "ltx", "cogvideox"])
def test_the_prompt_each_frame_and_the_seed_reach_the_pipeline(models, family):
    generator = started(models[family], **SMALL)
    others = [("b", RED, None, 0), ("a", BLUE, None, 0), ("a", RED, None, 1)]
    if family != "cogvideox":
        others += [("a", RED, RED, 0), ("a", RED, BLUE, 0)]
    briefs = [("a", RED, None, 0), ("a", RED, None, 0), *others]
    videos = [np.asarray(generator.generate(Brief(*brief)).frames) for brief in briefs]
    assert videos[0].shape == (9, 32, 64, 3) and np.isfinite(videos).all()
    assert np.array_equal(videos[0], videos[1])
    assert len({video.tobytes() for video in videos}) == 1 + len(others)


def test_the_command_saves_and_scores(models, cli, tmp_path):
    command = ("run", "generation", "--model", models["wan"], "--data", "sample", "--limit", 1, "--no-clip", *FLAGS)
    ran = cli(*command, "--conditioning", "first-last", "--seed", 7, "--out", tmp_path, "--json")
    assert (ran.status, ran.json["counts"]["scored"]) == (0, 1)
    assert ran.json["details"]["run"]["settings"].items() >= {"seed": 7, "options": SMALL}.items()
    assert probe(tmp_path / "clip_01.mp4").frame_count == 9


@pytest.mark.parametrize(
    ("options", "size"), [({}, (992, 416)), ({"width": 480}, (480, 192)), ({"height": 80}, (192, 80))]
)
def test_a_size_that_is_not_given_follows_the_frames_shape(models, options, size):
    import diffusers

    generator, asked = started(models["wan"], **options), {}

    def record(**given):
        asked.update(given)
        return diffusers.pipelines.wan.pipeline_output.WanPipelineOutput(frames=[[given["image"]]])

    generator._pipeline = record
    [frame] = generator.generate(Brief("a", Image.new("RGB", (1920, 800), "white"), None, 0)).frames
    assert (asked["width"], asked["height"]) == size  # Wan's own is 832×480
    assert frame.min() == 255 and frame.shape[1] / frame.shape[0] == pytest.approx(2.4, rel=0.005)


@pytest.mark.parametrize("shape", [(480, 200), (400, 300), (200, 300)])
@pytest.mark.parametrize(("family", "size"), [("cogvideox", {}), ("hunyuan", {}), ("wan", {"width": 64, "height": 32})])
def test_the_model_sees_the_whole_frame_in_its_proportions(models, family, size, shape, monkeypatch):
    generator, seen = started(models[family], num_frames=9, num_inference_steps=1, **size), []
    encode = generator._pipeline.vae.encode
    monkeypatch.setattr(generator._pipeline.vae, "encode", lambda video: seen.append(video) or encode(video))
    frame = Image.new("RGB", shape, "red")
    ImageDraw.Draw(frame).rectangle((20, 20, 179, 179), "yellow")
    video = generator.generate(Brief("a", frame, None, 0)).frames

    red, green, _ = seen[0][0, :, 0].numpy() > 0
    (height, width), square = ([mask.any(axis).sum() for axis in (1, 0)] for mask in (red, green))
    scale = max(width, height) / max(shape)
    assert [width, height, *square] == pytest.approx([scale * side for side in (*shape, 160, 160)], abs=1.5)
    assert video.shape[1:3] == pytest.approx((height, width), abs=2)


@pytest.mark.parametrize(("embedded", "fits", "misfits"), [(1, "first", "first-last"), (2, "first-last", "first")])
def test_wans_two_kinds_are_told_apart_without_their_weights(embedded, fits, misfits, cli, tmp_path):
    from tests.models.generators.tiny_pipelines import saved, wan

    model = saved(wan, tmp_path / "wan", embedded)
    command = ("run", "generation", "--model", model, "--data", "sample", "--limit", 1, "--no-clip", *FLAGS)
    assert cli(*command, "--conditioning", fits, "--out", tmp_path / "fits").status == 0
    with pytest.raises(RuntimeError):  # the pipeline itself cannot do the other
        started(model, **SMALL).generate(Brief("a", RED, BLUE if misfits == "first-last" else None, 0))
    for weights in tmp_path.rglob("*.safetensors"):
        weights.unlink()
    refused = cli(*command, "--conditioning", misfits, "--out", tmp_path / "misfits")
    assert refused.status == 2 and f"Give --conditioning {fits}." in refused.err


def test_vae_tiling_decodes_in_tiles(models, monkeypatch):
    import diffusers

    tiled, decode = [], diffusers.AutoencoderKLWan.tiled_decode
    monkeypatch.setattr(diffusers.AutoencoderKLWan, "tiled_decode", lambda *a, **k: tiled.append(1) or decode(*a, **k))
    for tiling in (False, True):
        generator = started(models["wan"], **SMALL | {"width": 288, "vae_tiling": tiling})
        video = generator.generate(Brief("a", RED.resize((288, 32)), None, 0)).frames
        assert video.shape == (9, 32, 288, 3) and bool(tiled) == tiling


def test_a_pipeline_that_would_drop_the_last_frame_is_refused(models, cli, tmp_path):
    from tests.models.generators.tiny_pipelines import saved, wan

    for model in (models["cogvideox"], saved(wan, tmp_path / "small", expand_timesteps=True)):
        flags = ("--data", "sample", "--conditioning", "first-last", "--out", tmp_path / "out")
        ran = cli("run", "generation", "--model", model, *flags)
        assert ran.status == 2 and "cannot take a last frame" in ran.err
    assert not (tmp_path / "out").exists()


def test_text_to_video_weights_need_their_other_class(tmp_path):
    import diffusers

    from tests.models.generators.tiny_pipelines import ltx, saved

    model = saved(ltx, tmp_path, diffusers.LTXPipeline)
    with pytest.raises(InputError, match="as in pipeline=LTXConditionPipeline"):
        started(model)
    generator = started(model, pipeline="LTXConditionPipeline", **SMALL)
    assert len(generator.generate(Brief("a", RED, BLUE, 0)).frames) == 9


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"steps": 2}, "no setting 'steps'.*num_inference_steps"),
        ({"prompt": "a"}, "cannot set prompt"),
        ({"num_videos_per_prompt": 2}, "one video for each clip"),
        ({"vae_tiling": "yes"}, "true or false"),
        ({"width": "wide"}, "whole number"),
        ({"dtype": "half"}, "takes one of"),
        ({"pipeline": "utils"}, "no pipeline 'utils'"),
    ],
)
def test_a_bad_option_is_refused_before_the_weights_load(models, options, complaint):
    with pytest.raises(InputError, match=complaint):
        open_model(models["wan"], Tuning(role="generator", options=options))
