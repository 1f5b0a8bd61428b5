"""Each label is measured: on the shipped picture, or on where the camera's rays meet the figure."""

import math

import cv2
import numpy as np
import pytest
from PIL import Image

from cinetechbench_hf.locations import SAMPLE
from tools.sample.__main__ import sample_stills
from tools.sample.raytracer import first_hits
from tools.sample.stills import render_still, set_up

STILLS = sample_stills()
WIDTH, HEIGHT = 160, 90


def shipped(name):
    with Image.open(SAMPLE / "images" / name) as picture:
        return np.array(picture)


def named(label):
    return [name for name, shot in STILLS.items() if shot.label == label]


def brightness(name):
    return cv2.resize(cv2.cvtColor(shipped(name), cv2.COLOR_RGB2GRAY), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def sighted(shot):
    """Give the camera, the figure's parts, its mask, and the height of what each pixel sees."""
    solids, camera, _ = set_up(shot)
    figure = [solid for solid in solids if solid.is_figure]
    rays, distance, owner = first_hits(figure, camera, (WIDTH, HEIGHT))
    return camera, figure, owner >= 0, camera.pose[2, 3] + distance * rays[2].reshape(distance.shape)


LOWEST_SEEN = {
    "Extreme Close-Up": (1.58, 1.65),  # the nose
    "Close-Up": (1.38, 1.52),  # the shoulders
    "Medium Close-Up": (1.15, 1.33),  # the chest
    "Medium Shot": (0.8, 1.1),  # the waist
    "Medium Long Shot": (0.3, 0.7),  # the knees
}
LOOKS_DOWN = {
    "Bird's Eye View": (80, 90),
    "High Angle Shot": (15, 50),
    "Low Angle Shot": (-35, -15),
    "Worm's Eye View": (-90, -45),
}
FACES_AWAY = {"Diagonal Angle": (30, 60), "Profile Shot": (80, 100), "Back Shot": (170, 180)}
MILLIMETRES = {"Standard Lens": (35, 50), "Medium Focal Length": (50, 85), "Telephoto Lens": (86, 600)}


@pytest.mark.parametrize("name", [name for name, shot in STILLS.items() if shot.label != "Macro Lens"])
def test_every_geometric_label_holds(name):
    labels = STILLS[name].labels
    camera, figure, mask, heights = sighted(STILLS[name])
    rows, columns = np.nonzero(mask)
    tall, middle = (np.ptp(rows) + 1) / HEIGHT, (columns.mean() + 0.5) / WIDTH
    scale, angle, lens = labels.get("Scale"), labels.get("Angle"), labels.get("Focal Lengths")

    if scale in LOWEST_SEEN:
        low, high = LOWEST_SEEN[scale]
        assert low < heights[-1, mask[-1]].mean() < high
    elif scale:
        assert 0 < rows.min() <= rows.max() < HEIGHT - 1
        assert tall > 0.55 if scale == "Long Shot" else tall < 0.25
    if angle in LOOKS_DOWN:
        low, high = LOOKS_DOWN[angle]
        assert low <= math.degrees(math.asin(-camera.pose[2, 2])) <= high
    if angle == "Worm's Eye View":
        assert 0 < camera.pose[2, 3] < 0.15
    if angle in FACES_AWAY:
        nose, viewer = figure[1].centre[:2, 0], camera.pose[:2, 3]
        low, high = FACES_AWAY[angle]
        assert low <= abs(np.angle(complex(*nose) / complex(*viewer), deg=True)) <= high
    if lens in MILLIMETRES:
        row = camera.rays(1000, 1)
        low, high = MILLIMETRES[lens]
        assert low <= 18 / math.tan(math.acos(row[:, 0] @ row[:, -1]) / 2) <= high
    if lens == "Fisheye Lens":
        row = camera.rays(1000, 1)
        assert math.degrees(math.acos(row[:, 0] @ row[:, -1])) > 150
    if labels.get("Composition") == "Central":
        assert middle == pytest.approx(1 / 2, abs=0.03)
    if labels.get("Composition") == "Rule of Thirds":
        assert min(middle, 1 - middle) == pytest.approx(1 / 3, abs=0.03)
    assert (abs(camera.pose[2, 0]) > 0.3) == (labels.get("Composition") == "Diagonal")


@pytest.mark.parametrize(("label", "hue"), [("Red", 0), ("Yellow", 55), ("Green", 125), ("Blue", 220), ("Purple", 280)])
def test_one_hue_dominates(label, hue):
    for name in named(label):
        hues, saturations, _ = cv2.split(cv2.cvtColor(shipped(name), cv2.COLOR_RGB2HSV))
        assert np.mean((abs((2.0 * hues - hue + 180) % 360 - 180) < 25) & (saturations > 80)) > 0.85


def test_only_black_and_white_has_no_colour():
    grey = {name for name in STILLS if np.ptp(shipped(name)[::4, ::4], axis=2).max() < 4}
    assert grey == set(named("Black and White"))


def test_compositions_show_in_the_pixels():
    def mirror_error(name):
        return abs(brightness(name).astype(int) - brightness(name)[:, ::-1]).mean()

    def level_share(name):
        down, across = (abs(np.diff(brightness(name).astype(int), axis=axis)).mean() for axis in (0, 1))
        return down / across

    assert max(map(mirror_error, named("Symmetrical"))) < 3
    assert min(map(level_share, named("Horizontal"))) > 4
    for name in named("Framing"):
        picture = brightness(name)
        assert max(picture[:, :20].mean(), picture[:, -20:].mean()) < 0.5 * picture[:, 55:105].mean()


def test_keys_are_bright_and_dark():
    assert min(np.median(brightness(name)) for name in named("High Key")) > 215
    assert max(np.median(brightness(name)) for name in named("Low Key")) < 40


def test_only_hard_light_casts_a_deep_shadow_on_the_wall():
    def shadow(name):
        wall = ~cv2.dilate(sighted(STILLS[name])[2].astype(np.uint8), np.ones((3, 3))).astype(bool)[:, 45:115]
        tones = brightness(name)[:, 45:115][wall]
        return np.mean(tones < 0.6 * np.percentile(tones, 90))

    assert min(map(shadow, named("Hard Light"))) > 0.08
    assert max(map(shadow, named("Soft Light"))) < 0.01


@pytest.mark.parametrize("label", ["Back Light", "Side Light", "Top Light"])
def test_the_light_falls_from_its_side(label):
    for name in named(label):
        _, _, mask, heights = sighted(STILLS[name])
        tones, left = brightness(name), np.arange(WIDTH) < WIDTH / 2
        halves = tones[mask & left].mean(), tones[mask & ~left].mean()
        assert (max(halves) > 1.8 * min(halves)) == (label == "Side Light")
        assert (tones[~mask].mean() > 1.6 * tones[mask].mean()) == (label == "Back Light")
        if label == "Top Light":
            shoulders, chest = (tones[mask & (abs(heights - height) < 0.035)].mean() for height in (1.46, 1.25))
            assert shoulders > 1.4 * chest


@pytest.mark.parametrize("label", ["Long Shot", "Macro Lens"])
def test_the_shipped_stills_are_what_the_renderer_draws(label):
    name = named(label)[0]
    small = cv2.resize(shipped(name), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    assert abs(render_still(STILLS[name], width=WIDTH).astype(int) - small).mean() < 5
