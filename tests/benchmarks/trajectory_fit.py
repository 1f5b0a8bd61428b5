"""Fit the built-in estimator's weights again: python -m tests.benchmarks.trajectory_fit FOLDER [STAGE ...]

"scenery" fits the model that gives each track its vote, and "rivals" the one that weighs the rival fits, with the
calibration of the confidence. The rivals are fitted with those votes, so the second stage must follow the first.
Clips, tracks and evidence are kept in FOLDER; empty it after changing the code that makes them. It needs
../shared/data, Debian's opencv-doc and torch, and takes under an hour on one core. Raise ESTIMATOR afterwards.
"""

import argparse
import random
from collections import defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from cinetechbench_hf.camera.estimators.builtin import network
from cinetechbench_hf.camera.estimators.builtin.bundle import evaluate, place_points
from cinetechbench_hf.camera.estimators.builtin.confidence import confidence_features
from cinetechbench_hf.camera.estimators.builtin.rivals import KINDS, RIVALS, TRAVELLING
from cinetechbench_hf.camera.estimators.builtin.scene import Model, Scene
from cinetechbench_hf.camera.estimators.builtin.scenery import track_features
from cinetechbench_hf.camera.estimators.builtin.solution import keyframes, shares_in_path, usual_lens
from cinetechbench_hf.camera.estimators.builtin.tracks import Tracks
from cinetechbench_hf.geometry.path import SURE
from tests.benchmarks.trajectory_examples import (
    BATCHES,
    kept,
    longest_run,
    made_clip,
    made_clips,
    made_example,
    name_of,
    real_clips,
    real_example,
    tracked,
)

TRACKS_OF_A_CLIP = 160
BATCH = 64  # clips
FOLDS = {"realcam": 0, "intel": 0, "motionclone": 0, "shotbench": 1, "motionctrl": 1}  # of sources; the rest are in 2


def scenery_example(folder, seed):
    """Give the features of some of a made clip's tracks, and how surely each lies on the scenery."""
    video, truth, movers, slack = made_clip(folder, seed)
    views, frames = longest_run(*tracked(folder, video)[:2])
    keys = keyframes(views)
    tracks = Tracks.through([views[key] for key in keys])
    if len(tracks) < 20:
        return None
    poses, frames = truth.poses[frames[keys]], frames[keys]
    model = Model(turns=True, shifts=bool(abs(poses[:, :3, 3]).max() > 1e-9))
    scene = Scene(model, poses[:, :3, :3], poses[:, :3, 3], np.log(truth.focal[frames]), 0.0, np.zeros(len(tracks)))
    errors = evaluate(place_points(scene, tracks), tracks, usual_lens(truth.frame_side)).errors
    columns, rows = (tracks.points / 4 + np.array(movers.shape[:0:-1]) / 2).astype(int).T
    is_mover = (
        tracks.mean(
            movers[frames[tracks.viewers], rows.clip(0, movers.shape[1] - 1), columns.clip(0, movers.shape[2] - 1)]
        )
        > 0.5
    )
    labels = np.where(is_mover, 0, 1 / (1 + (errors / (0.6 + slack) ** 2) ** 2))
    chosen = np.random.default_rng(seed).permutation(len(tracks))[:TRACKS_OF_A_CLIP]
    return track_features(tracks, [views[key] for key in keys])[chosen].astype(np.float32), labels[chosen]


class Layers:
    """The weights of one model, under the names that network.py reads."""

    def __init__(self, name, features, shapes, members=()):
        self.name, self.range = name, np.quantile(features.reshape(-1, features.shape[-1]), (0.003, 0.997), axis=0)
        self.range[1] += 1e-3
        self.weights = {}
        for layer, (inputs, outputs) in shapes.items():
            self.weights[f"{layer}.weight"] = (
                0.5 * torch.randn(*members, inputs, outputs) / inputs**0.5
            ).requires_grad_()
            self.weights[f"{layer}.bias"] = torch.zeros(*members, 1, outputs, requires_grad=True)

    def __call__(self, layer, inputs):
        return inputs @ self.weights[f"{layer}.weight"] + self.weights[f"{layer}.bias"]

    def standardised(self, features):
        low, high = self.range
        return torch.tensor(2 * (np.clip(features, low, high) - low) / (high - low) - 1, dtype=torch.float32)

    def descend(self, loss, steps, rate, decay):
        optimiser = torch.optim.AdamW(self.weights.values(), rate, weight_decay=decay)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps)
        for _ in range(steps):
            optimiser.zero_grad()
            loss().backward()
            optimiser.step()
            schedule.step()

    def arrays(self):
        weights = {
            f"{self.name}.{name}": each.detach().numpy().astype(np.float16) for name, each in self.weights.items()
        }
        return weights | {f"{self.name}.range": self.range.astype(np.float32)}


def save(arrays):
    earlier = dict(np.load(network.WEIGHTS)) if network.WEIGHTS.exists() else {}
    np.savez_compressed(network.WEIGHTS, **earlier | arrays)
    network._weights.cache_clear()


def fit_scenery(folder, clips):
    examples = [
        kept(folder / "scenery" / f"{seed}.pkl", partial(scenery_example, folder, seed)) for seed in range(clips)
    ]
    features, labels = (np.concatenate(column) for column in zip(*filter(None, examples), strict=True))
    layers = Layers("scenery", features, {"first": (features.shape[1], 32), "second": (32, 16), "score": (16, 1)})
    inputs, wanted, checked = (
        layers.standardised(features),
        torch.tensor(labels, dtype=torch.float32),
        len(labels) // 10,
    )

    def loss(rows, noise):
        hidden = torch.tanh(layers("first", inputs[rows] + noise * torch.randn(len(rows), inputs.shape[1])))
        return cross_entropy(layers("score", torch.tanh(layers("second", hidden)))[:, 0], wanted[rows])

    layers.descend(lambda: loss(torch.randint(checked, len(labels), (512,)), 0.15), 4 * clips, 6e-3, 0.1)
    fitted, unseen = (loss(torch.arange(first, first + checked), 0).item() for first in (checked, 0))
    print(
        f"Scenery: {len(labels)} tracks, {labels.mean():.0%} on it; loss {fitted:.3f}, and {unseen:.3f} on unseen clips"
    )
    save(layers.arrays())


def examples_in(folder, clips):
    made = [
        kept(folder / "rivals" / f"{seed} {kind}.pkl", partial(made_example, folder, seed, kind))
        for seed, kind in made_clips(folder, clips)
    ]
    real = [
        kept(folder / "rivals" / f"{name_of(clip[0])}.pkl", partial(real_example, folder, *clip))
        for clip in real_clips(folder)
    ]
    return [example for example in made + real if example]


def rival_model(examples, members=6, width=64, steps=3000, real=8, copied=8, noise=0.08, decay=0.3, hedge=0.05):
    """Fit the networks. Give their weights, and a function from features to the rivals' chances and that of failure.

    The loss is that of not picking a worthy rival, and of giving two copies of one clip different chances. Each batch
    has `real` pairs of copies of real clips, and `copied` pairs of made ones.
    """
    features = np.array([example.features for example in examples])
    shapes = {"own": (features.shape[2], width), "joint": (width, width), "summary": (2 * width, width)}
    layers = Layers("rivals", features, shapes | {"score": (width, 1), "failure": (2 * width, 1)}, (members,))
    inputs = layers.standardised(features)
    worth = torch.tensor(np.array([each.worth / each.worth.max() for each in examples]), dtype=torch.float32)
    failed = torch.tensor([float(not example.right.any()) for example in examples])
    made = np.flatnonzero([example.source == "made" for example in examples])
    copies, rng, pairs = defaultdict(list), np.random.default_rng(0), real + copied
    for row, example in enumerate(examples):
        copies[example.source == "made", example.clip].append(row)
    sampler = random.Random(0)
    pools = [[rows for (is_made, _), rows in copies.items() if is_made == side and rows[1:]] for side in (False, True)]
    kinds = torch.tensor(np.add.reduceat(np.eye(len(RIVALS)), KINDS, axis=1), dtype=torch.float32)

    def forward(batch):
        """Take members × clips × rivals × features."""
        own = torch.tanh(layers("own", batch.flatten(1, 2)))
        summary = torch.cat([(by_clip := own.unflatten(1, batch.shape[1:3])).mean(dim=2), by_clip.amax(dim=2)], dim=2)
        joint = layers("joint", own).unflatten(1, batch.shape[1:3]) + layers("summary", summary)[:, :, None]
        scores = layers("score", torch.tanh(joint).flatten(1, 2)).unflatten(1, batch.shape[1:3])
        return scores[..., 0], layers("failure", summary)[..., 0]

    def loss():
        drawn = [sampler.choice(pool) for pool in members * ([pools[0]] * real + [pools[1]] * copied)]
        twins = np.reshape([sampler.sample(clip, 2) for clip in drawn], (members, -1))
        rows = torch.tensor(np.hstack([twins, rng.choice(made, (members, BATCH - 2 * pairs))]))
        scores, failure = forward(inputs[rows] + noise * torch.randn(BATCH, *inputs.shape[1:]))
        chances = scores.softmax(dim=2)
        missed = -(chances * worth[rows]).sum(dim=2).add(1e-3).log() * (1 - 0.8 * failed[rows])
        spread = -(worth[rows] ** 2 * scores.log_softmax(dim=2)).sum(dim=2) / (worth[rows] ** 2).sum(dim=2)
        differences = (chances[:, : 2 * pairs : 2] - chances[:, 1 : 2 * pairs : 2]) @ kinds
        unsteady = 12 * differences[..., TRAVELLING:].sum(dim=2).square().sum() + 3 * differences.square().sum()
        return (missed + hedge * spread).mean() + unsteady / rows.numel() + 0.3 * cross_entropy(failure, failed[rows])

    def predict(features):
        with torch.no_grad():
            scores, failure = forward(layers.standardised(features).expand(members, *features.shape))
        return scores.mean(dim=0).softmax(dim=1).numpy(), failure.mean(dim=0).sigmoid().numpy()

    layers.descend(loss, steps, 1e-2, decay)
    return layers.arrays(), predict


def out_of_fold(examples, **options):
    """Give each example's chances by networks that were fitted without it, and without any clip of its source."""
    folds = np.array([int(each.clip) % 3 if each.source == "made" else FOLDS.get(each.source, 2) for each in examples])
    chances, failures = np.zeros((len(examples), len(RIVALS))), np.zeros(len(examples))
    for fold in range(3):
        _, predict = rival_model([examples[row] for row in np.flatnonzero(folds != fold)], **options)
        rows = np.flatnonzero(folds == fold)
        chances[rows], failures[rows] = predict(np.array([examples[row].features for row in rows]))
    return chances, failures


def fit_rivals(folder, clips):
    examples = examples_in(folder, clips)
    save(rival_model(examples)[0])
    features, right = [], []
    for example, chances, failure in zip(examples, *out_of_fold(examples, members=3), strict=True):
        best = np.argmax(shares_in_path(chances))
        features.append(confidence_features(example.diagnoses[best], example.diagnoses, chances, failure))
        right.append(example.right[best])
    features, right, is_made = (
        np.array(features),
        np.array(right),
        np.array([each.source == "made" for each in examples]),
    )
    # The real clips count for as much as the made ones, since confidence is read on real clips.
    model = LogisticRegression().fit(features, right, np.where(is_made, (~is_made).sum() / is_made.sum(), 1))
    save({"confidence.weight": model.coef_.T, "confidence.bias": model.intercept_})
    sure = model.predict_proba(features)[:, 1] >= SURE
    for name, rows in (("Made", is_made), ("Real", ~is_made)):
        print(f"{name} clips, out of fold: {right[rows].mean():.1%} of {rows.sum()} right;", end=" ")
        print(f"{sure[rows].mean():.1%} sure, of which {right[rows & sure].mean():.1%} right")


STAGES = {"scenery": fit_scenery, "rivals": fit_rivals}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=f"of {', '.join(STAGES)} (default: both)")
    parser.add_argument("--clips", type=int, default=max(BATCHES), help="how many clips to make")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    for stage in arguments.stages or STAGES:
        torch.manual_seed(0)
        STAGES[stage](arguments.folder, arguments.clips)


if __name__ == "__main__":
    main()
