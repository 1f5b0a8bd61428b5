"""The speed benchmark's calls from Python, and its peers. Each runs in a new process, in the folder of its inputs.

A function prepares what a user would already have, and returns the work to time. Each imports only what it needs, so
that the memory measured is its own. This file imports nothing from `tests`, so it can time another checkout.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cinetechbench_hf as ctb

OUT = Path(os.environ["CINETECHBENCH_CACHE"]) / "out"
FRAMES = 16  # that CLIP-IS embeds of each clip


def _module(name):
    # `evaluate` imports torch and transformers wherever they are installed. A plain install lacks them.
    os.environ["USE_TORCH"], sys.modules["transformers"] = "0", None
    import evaluate

    del sys.modules["transformers"]
    return evaluate.load(str(ctb.metric_path(name)))


def _replies():
    return [json.loads(line)["prediction"] for line in Path("a.jsonl").read_text(encoding="utf-8").splitlines()]


def _pairs():
    return [sorted(map(str, Path(side).iterdir())) for side in ("generated", "original")]


def _frames():
    import numpy as np

    return [np.load(file) for file in sorted(Path().glob("*.npy"))]


def _computing(name, predictions, references):
    module = _module(name)
    return lambda: module.compute(predictions=predictions, references=references)


def score_qa():
    return lambda: ctb.score_qa("a.jsonl", "data")


def cine_accuracy():
    return _computing("cine_accuracy", _replies(), list(ctb.load("image_qa", data="data")["reference"]))


def parse_json():
    def work():
        import numpy  # noqa: F401

        return _replies(), json.loads(Path("data", "image_annotation.json").read_bytes())

    return work


def score_description():
    return lambda: ctb.score_description("a.jsonl", "data")


def cap_f1():
    return _computing("cap_f1", _replies(), list(ctb.load("image_description", data="data")["reference"]))


def pycocoevalcap():
    def work():
        from pycocoevalcap.bleu.bleu import Bleu
        from pycocoevalcap.meteor.meteor import Meteor
        from pycocoevalcap.rouge.rouge import Rouge
        from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

        rows = json.loads(Path("data", "image_description_annotation.json").read_bytes())
        predicted, expected = (
            PTBTokenizer().tokenize({item: [{"caption": " ".join(text.split())}] for item, text in enumerate(texts)})
            for texts in (_replies(), [row["description"] for row in rows])
        )
        return [scorer.compute_score(expected, predicted) for scorer in (Bleu(4), Meteor(), Rouge())]

    return work


def score_generation():
    return lambda: ctb.score_generation("generated", "original", clip=False)


def cam_traj_error():
    return _computing("cam_traj_error", *_pairs())


def load_poses():
    def work():
        import numpy as np

        return [np.loadtxt(file) for side in _pairs() for file in side]

    return work


def score_frames():
    clips = _frames()
    return lambda: ctb.score_generation(clips[::2], clips[1::2], clip=False)


def cam_traj_error_of_frames():
    clips = _frames()
    return _computing("cam_traj_error", clips[::2], clips[1::2])


def estimator_alone():
    """One clip after another, on all cores."""
    from cinetechbench_hf.camera.estimators import open_estimator
    from cinetechbench_hf.media.video.memory import FrameArray

    clips = _frames()
    return lambda: [open_estimator().path_of(FrameArray(clip, "frames")) for clip in clips]


def reward_of_batch():
    """The workers have started, as they have after a training loop's first step."""
    clips, reward = _frames(), ctb.CameraReward()
    reward([clip[:4] for clip in clips[:2]], ["dolly in"] * 2)
    return lambda: reward(clips, ["dolly in"] * len(clips))


def reward_of_each():
    clips = _frames()
    ctb.camera_reward(clips[0][:4], "dolly in")
    return lambda: [ctb.camera_reward(clip, "dolly in") for clip in clips]


def recover_trajectory():
    return lambda: ctb.recover_trajectory("video.mp4")


def find_shots():
    return lambda: ctb.find_shots("video.mp4")


def clip_is():
    """The model is loaded before the clock starts, as the bare encoder's is."""
    from cinetechbench_hf.models.clip import load_clip
    from cinetechbench_hf.models.clip_choice import DEFAULT_CLIP_MODEL, choose_clip

    load_clip(choose_clip(DEFAULT_CLIP_MODEL))
    return _computing("clip_is", *_pairs())


def bare_encoder():
    """A pass on each core, which is faster than one pass over both. Nothing is decoded."""
    import open_clip
    import torch

    model = open_clip.create_model("ViT-B-32-quickgelu", pretrained="openai").eval()
    pictures, clips = torch.randn(FRAMES, 3, 224, 224), sum(map(len, _pairs()))

    def encode(_):
        torch.set_num_threads(1)
        with torch.inference_mode():
            model.encode_image(pictures)

    return lambda: list(ThreadPoolExecutor(os.cpu_count()).map(encode, range(clips)))


def evaluate_model(url, concurrency):
    return lambda: ctb.evaluate_model("openai:m", OUT, data="data", base_url=url, concurrency=int(concurrency))


def build():
    return lambda: ctb.build(OUT, "data")


def write_report():
    return lambda: ctb.write_report(["a.json", "b.json"], OUT.with_suffix(".html"))


def compare():
    return lambda: ctb.compare("a.json", "b.json")


def update_card():
    return lambda: ctb.update_card(["a.json"], OUT / "README.md")


def open_board():
    return lambda: ctb.open_board("board", data="sample")


if __name__ == "__main__":
    timed = globals()[sys.argv[1]](*sys.argv[2:])
    start = time.perf_counter()
    timed()
    print(f"\n{time.perf_counter() - start}")
