"""Results for the tests of comparing, reporting and cards."""

from dataclasses import replace
from functools import cache

import numpy as np

from cinetechbench_hf import score_description, score_generation
from cinetechbench_hf.benchmark.sources import open_source
from cinetechbench_hf.records import Item, Prediction
from cinetechbench_hf.tasks.answers import score_matched
from cinetechbench_hf.tasks.matching import Matched

OPTIONS = {"A": "Close-Up", "B": "Long Shot"}
# Markup, a link, a formula, TeX, and the template languages of Jinja and of Gradio's HTML component.
HOSTILE = '=1+1 <script>window.hit=1</script><img src=x onerror="window.hit=1">'
HOSTILE += " [a](b) **c** | \\input{d} ${6*7} {{6*7}} &%#_^~"


def answers(right, name="model", *, kind="benchmark", dimensions=("Scale",), protocol="standard", wrong="B"):
    """Score one question for each of `right`: True, False, or None for no reply. Dimensions take turns."""
    items, askings = [], {}
    for number, outcome in enumerate(right):
        dimension = dimensions[number % len(dimensions)]
        config = "video_qa" if dimension == "Movement" else "image_qa"
        item = Item(f"q{number:03}", config, dimension=dimension, label="Close-Up", options=OPTIONS, answer="A")
        items.append(item)
        if outcome is not None:
            askings[config, item.id, 0, 0] = (item, Prediction(item.id, "A" if outcome else wrong))
    return score_matched(Matched(items, askings, [], f"{kind}@0123abcd", kind, name), protocol)


@cache
def descriptions(text=None, name="describer"):
    """Score the sample's own reference texts, or one text for every still."""
    items = open_source("sample").items("image_description")
    return score_description({item.id: text or item.description for item in items}, "sample", name=name)


def pan(degrees):
    poses = np.tile(np.eye(4), (8, 1, 1))
    for pose, angle in zip(poses, np.radians(np.linspace(0, degrees, 8)), strict=True):
        pose[:3, :3] = [[np.cos(angle), 0, np.sin(angle)], [0, 1, 0], [-np.sin(angle), 0, np.cos(angle)]]
    return poses


def clips(degrees, name="generator", **options):
    """Score pans by these angles against pans of 30°. None leaves a clip out."""
    made = {f"c{number}": pan(angle) for number, angle in enumerate(degrees) if angle is not None}
    originals = {f"c{number}": pan(30) for number in range(len(degrees))}
    return score_generation(made, originals, clip=False, allow_missing=True, name=name, **options)


def resigned(result, old, new):
    assert old in result.signature
    return replace(result, signature=result.signature.replace(old, new))


def saved(folder, *results):
    paths = [folder / f"result{number}.json" for number in range(len(results))]
    for result, path in zip(results, paths, strict=True):
        result.save(path)
    return paths


def tallied(result):
    """Give each metric as the statistics for paired tests have it, under its stored key."""
    return {
        result.key(metric, config): statistic.values()[metric]
        for config, part in result.parts.items()
        for metric, statistic in part.statistics.items()
    }
