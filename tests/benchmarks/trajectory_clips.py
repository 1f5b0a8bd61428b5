"""The real clips that the estimator is fitted and measured on, and the third of them that is set aside.

Whole sources are set aside. Nothing of them is used to fit the estimator's weights or to choose its constants.
"""

import csv
from pathlib import Path

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
SET_ASIDE = ("motiondirector", "davis", "gamecraft", "hmdb", "camerabench", "archive", "081", "kitti", "cow", "reef")
LABELLED_FOLDERS = ("labelled_clips", "more/clips", "more/fresh_clips")


def source_of(video):
    """Name a clip's source. The generated versions of a film clip count as that clip's number."""
    words = video.stem.removeprefix("gen_720p_").split("_")
    if video.parent.name == "unstable" or video.parent.parent.name == "clips":
        return next(word for word in words if word.isdigit())
    return words[0].removesuffix("ref")


def is_set_aside(video):
    return source_of(video) in SET_ASIDE


def labelled():
    """Give each labelled clip's groups of labels. One label of each group must be named."""
    clips = {}
    for folder in LABELLED_FOLDERS:
        with (DATA / folder / "expected.csv").open(encoding="utf-8") as table:
            for row in csv.DictReader(table):
                groups = [set(group.split("|")) for group in row["movements"].split(" & ")]
                clips[DATA / folder / row["file_name"]] = groups
    return clips


def is_named(movements, groups):
    return all(group & set(movements) for group in groups)


def films():
    return sorted([*DATA.glob("clips/*/*.mp4"), *DATA.glob("more/unstable/*.mp4")])


def fixed_shots():
    patterns = ("fixed_camera/*.mp4", "more/fixed_camera/*.mp4", "more/fresh_clips/*_fixed_*.mp4")
    return [video for pattern in patterns for video in sorted(DATA.glob(pattern))]


def posed():
    """Give the clips whose poses were measured or commanded, each with its pose file."""
    clips = {video: video.with_suffix(".txt") for video in sorted(DATA.glob("posed_clips/*.mp4"))}
    clips |= {video: video.with_suffix(".tum") for video in sorted(DATA.glob("more/posed/*.mp4"))}
    for video in sorted(DATA.glob("**/commanded/videos/*.mp4")):
        clips[video] = video.parents[1] / "poses" / f"{video.stem}.txt"
    return clips
