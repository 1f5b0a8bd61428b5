"""The table of metrics, and looking one up by its key in a result."""

from collections.abc import Collection
from functools import partial

from .spec import PERCENT, SHARE, MetricSpec

CLIPS = "video_"  # starts the keys of the clips' metrics, in a result that has stills too

_of_answers = partial(MetricSpec, task="qa", decimals=1)
_of_texts = partial(MetricSpec, task="description")
_of_videos = partial(MetricSpec, task="generation")
_path_error = partial(_of_videos, lower_is_better=True)
_OWN_SIZE, _ORIGINAL_SIZE = "units of each path's own reach", "units of the original's reach"

METRICS: list[MetricSpec] = [
    _of_answers("accuracy", "Accuracy", PERCENT, "The share of questions answered correctly.", rank=0),
    _of_answers(
        "overall_accuracy",
        "Overall accuracy",
        PERCENT,
        "The share of all questions answered correctly, stills and clips together.",
        rank=-1,
        spans_configs=True,
        in_groups="accuracy",
    ),
    _of_answers(
        "circular_accuracy",
        "Circular accuracy",
        PERCENT,
        "The share of questions answered correctly in every rotation of their options.",
    ),
    _of_answers(
        "mean_ap",
        "Mean AP",
        PERCENT,
        "How well the score for Yes ranks the clips: average precision, averaged over the questions.",
        rank=-1,
    ),
    _of_texts("bleu4", "BLEU@4", PERCENT, "How many runs of up to four words the reference shares.", decimals=2),
    _of_texts("meteor", "METEOR", PERCENT, "How well words and synonyms align with the reference.", decimals=2, rank=2),
    _of_texts("rouge_l", "ROUGE-L", PERCENT, "How many words match the reference's, in order.", decimals=2),
    _of_texts(
        "hit_rate",
        "Hit rate",
        SHARE,
        "How often a description names any label of the dimension, averaged over dimensions.",
    ),
    _of_texts(
        "precision",
        "Precision",
        SHARE,
        "How often a description that names a label names the true one, averaged over dimensions.",
    ),
    _of_texts("recall", "Recall", SHARE, "How often a description names the true label, averaged over dimensions."),
    _of_texts("f1", "F1", SHARE, "The harmonic mean of precision and recall, averaged over dimensions.", rank=1),
    _of_texts("balanced_recall", "Balanced recall", SHARE, "Recall that no guess or hedge lifts above chance."),
    _path_error("rot_err", "RotErr", "radians", "The angle between the two cameras' orientations."),
    _path_error("trans_err", "TransErr", _OWN_SIZE, "The distance between the two cameras, whatever the moves' sizes."),
    _path_error("cam_mc", "CamMC", _OWN_SIZE, "The errors of orientation and position in one figure.", rank=3),
    _path_error("trans_err_abs", "TransErr (abs)", _ORIGINAL_SIZE, "TransErr, where the move's size counts too."),
    _path_error("cam_mc_abs", "CamMC (abs)", _ORIGINAL_SIZE, "CamMC, where the move's size counts too."),
    _path_error("zoom_err", "ZoomErr", "logs of a ratio", "How far the change of focal length is from the original's."),
    _of_videos("clip_is", "CLIP-IS", SHARE, "How alike the two videos' frames look to CLIP.", rank=4),
    _of_videos("match_rate", "Match rate", SHARE, "How often the camera makes the movement asked for.", rank=5),
    _of_videos(
        "loose_match_rate",
        "Loose match rate",
        SHARE,
        "How often the picture makes every move asked for, where a truck passes for a pan and a dolly for a zoom.",
    ),
]


def plain_key(key: str) -> str:
    return key.removeprefix(CLIPS)


def spec_of(key: str) -> MetricSpec:
    """Give a metric's spec. A key that is not in the table, such as a baseline's name, is just spelt out."""
    plain = plain_key(key)
    known = next((spec for spec in METRICS if spec.key == plain), None)
    return known or MetricSpec(plain, plain.replace("_", " ").capitalize(), "", "", task="")


def chief_metric(keys: Collection[str]) -> str:
    """Give the metric that rankings and charts go by."""
    ranks = {spec.key: spec.rank for spec in METRICS if spec.rank is not None and spec.key in keys}
    return min(ranks, key=ranks.__getitem__, default=next(iter(keys)))


def group_key(key: str) -> str:
    return spec_of(key).in_groups or key


def title(key: str) -> str:
    own = spec_of(key).title
    return f"{own} (clips)" if key.startswith(CLIPS) else own


def format_value(key: str, value: float) -> str:
    return f"{value:.{spec_of(key).decimals}f}"
