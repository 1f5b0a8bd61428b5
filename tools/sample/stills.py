"""The stills. A shot is set up from its labels, so that they are true by construction."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from cinetechbench_hf.sample.raster import LEVEL_CAMERA, Array, turn
from cinetechbench_hf.taxonomy import LABELS, STILL_DIMENSIONS

from .raytracer import SENSOR_WIDTH, Camera, Light, Solid, linear, photograph
from .sets import CHEST, COSTUMES, EYES, HEIGHT, LADYBIRD, SETS, Costume, actor

SIZE = (640, 360)
_SENSOR_HEIGHT = SENSOR_WIDTH * SIZE[1] / SIZE[0]

# The heights, in metres, at which the frame's bottom and top edges cross the figure.
CROPS = {
    "Extreme Close-Up": (EYES - 0.048, EYES + 0.052),
    "Close-Up": (1.44, 1.83),
    "Medium Close-Up": (CHEST - 0.06, 1.87),
    "Medium Shot": (0.93, 1.91),
    "Medium Long Shot": (0.44, 1.96),
    "Long Shot": (-0.25, 2.15),
    "Extreme Long Shot": (-4.5, 11.5),
}
ELEVATIONS = {"High Angle Shot": 36, "Low Angle Shot": -26, "Bird's Eye View": 89, "Worm's Eye View": -50}
TURNS = {"Diagonal Angle": 44, "Profile Shot": 90, "Back Shot": 180}
MILLIMETRES = {"Standard Lens": 38, "Medium Focal Length": 70, "Telephoto Lens": 200, "Macro Lens": 100}
TINTS = {  # yellow goes past full brightness, or it would look olive
    "Red": (255, 62, 50),
    "Yellow": (320, 272, 64),
    "Blue": (72, 136, 255),
    "Green": (84, 226, 108),
    "Purple": (184, 88, 255),
}
_NIGHT = ((20, 22, 30), (6, 8, 14))
_WHITE = ((250, 250, 250), (240, 244, 250))
LIGHTS = {
    "High Key": Light(15, 25, strength=0.45, fill=0.95, spread=0.5, colour=(255, 255, 255), sky=_WHITE),
    "Low Key": Light(62, 34, strength=0.75, fill=0.012, spread=0.05, pool=(1.58, 0.5), sky=_NIGHT),
    "Hard Light": Light(27, 14, strength=1.4, fill=0.1, spread=0.003),
    "Soft Light": Light(30, 30, strength=0.55, fill=0.42, spread=0.75),
    "Back Light": Light(176, 7, 1.5, 0.085, 0.02, (255, 204, 140), sky=((255, 196, 128), (104, 112, 168))),
    "Side Light": Light(92, 4, strength=1.9, fill=0.035, spread=0.04, pool=(1.5, 1.0)),
    "Top Light": Light(0, 83, strength=2.3, fill=0.04, spread=0.03, pool=(0, 0.95)),
}
_DAYS = (
    Light(26, 50, 1.15, 0.46),
    Light(-24, 46, 1.15, 0.46, colour=(255, 232, 200), sky=((240, 230, 216), (112, 160, 214))),
)
_DUSK = Light(30, 50, strength=1.05, fill=0.3, sky=((190, 190, 200), (70, 80, 110)), lamps=1.2)


@dataclass(frozen=True)
class Shot:
    """A still that shows `label` plainly. `labels` holds it, and what the set-up fixes of other dimensions."""

    dimension: str
    label: str
    take: int
    labels: Mapping[str, str]
    place: str

    @property
    def costume(self) -> Costume:
        return COSTUMES[self.take % len(COSTUMES)]

    @property
    def seed(self) -> list[int]:
        return [STILL_DIMENSIONS.index(self.dimension), LABELS[self.dimension].index(self.label), self.take]


def plan_shot(dimension: str, label: str, take: int) -> Shot:
    """Choose the set, and the other labels, that show one label best. Odd takes change the actor and the side."""
    odd = take % 2
    place, scale, lens = "street", ("Medium Shot", "Medium Long Shot")[odd], "Standard Lens"
    others = {"Composition": "Central"}
    if dimension == "Scale":
        place, scale = ("street", "meadow")[odd], label
        lens = "Medium Focal Length" if "Close-Up" in label else lens
        if label in ("Extreme Close-Up", "Extreme Long Shot"):
            others = {}
        elif odd:
            others = {"Composition": "Rule of Thirds", "Angle": "Diagonal Angle"}
    elif dimension == "Angle" and label in ELEVATIONS:
        scale = "Medium Long Shot" if label == "Low Angle Shot" else "Long Shot"
    elif dimension == "Angle":
        scale, lens = ("Medium Close-Up", "Medium Shot")[odd], "Medium Focal Length"
    elif dimension == "Composition":
        place, scale = {
            "Symmetrical": ("avenue", "Long Shot"),
            "Central": ("meadow", scale),
            "Diagonal": ("street", scale),
            "Rule of Thirds": ("meadow", scale),
            "Framing": ("doorway", "Long Shot"),
            "Curved Line": ("lane", "Extreme Long Shot"),
            "Horizontal": ("shore", "Extreme Long Shot"),
        }[label]
        others = {"Angle": "High Angle Shot"} if label == "Curved Line" else {}
    elif dimension == "Colors":
        others = {"Composition": "Rule of Thirds", "Angle": "Diagonal Angle"} if odd else others
    elif dimension == "Lighting":
        place = "meadow" if label == "Back Light" else "room"
        scale = {"Side Light": "Medium Close-Up", "Top Light": ("Long Shot", "Medium Shot")[odd]}.get(label, scale)
    elif dimension == "Focal Lengths":
        scale = ("Medium Long Shot", "Medium Shot")[odd]
    labels = {"Scale": scale, "Focal Lengths": lens, **others, dimension: label}
    if label == "Macro Lens":
        place, labels["Scale"] = "leaf", "Extreme Close-Up"
    if label in ("Fisheye Lens", "Bird's Eye View", "Worm's Eye View"):
        del labels["Scale"]  # foreshortening leaves no plain answer
    if label == "Worm's Eye View":
        del labels["Focal Lengths"]  # it takes a wider lens than any label's
    return Shot(dimension, label, take, {name: labels[name] for name in STILL_DIMENSIONS if name in labels}, place)


def set_up(shot: Shot) -> tuple[list[Solid], Camera, Light]:
    side = -1 if shot.take % 2 else 1
    solids = SETS[shot.place](np.random.default_rng(shot.seed))
    if shot.place != "leaf":
        solids += actor(shot.costume, side * TURNS.get(shot.labels.get("Angle", ""), 0))
    if shot.place == "street" and shot.dimension != "Focal Lengths" and shot.label != "Extreme Long Shot":
        # A view straight down the street would be symmetrical too.
        solids = [solid if solid.is_figure else solid.moved(turn(2, -0.2 * side)) for solid in solids]
    light = _DUSK if "Colors" in shot.labels else _DAYS[shot.take % 2]
    if "Lighting" in shot.labels:
        light = LIGHTS[shot.labels["Lighting"]]
        light = replace(light, bearing=side * light.bearing)
    elif shot.place == "avenue":
        light = replace(light, bearing=0)
    elif shot.place == "doorway":
        light = replace(light, bearing=side * 35, elevation=62)
    return solids, _camera(shot, side), light


def _camera(shot: Shot, side: int) -> Camera:
    angle, composition = shot.labels.get("Angle", ""), shot.labels.get("Composition")
    bottom, top = CROPS[shot.labels.get("Scale", "Long Shot")]
    target, span = np.array([0, 0, (bottom + top) / 2]), top - bottom
    millimetres = MILLIMETRES.get(shot.labels.get("Focal Lengths", ""), 18)
    elevation = ELEVATIONS.get(angle, 0)
    if span < 0.2:
        target[1] = -0.1  # the eyes, not the middle of the head
    if angle == "Bird's Eye View":
        span = 3.6
    elif angle == "Worm's Eye View":
        target[2] = 1.25
        span = (target[2] - 0.05) / math.sin(math.radians(-elevation)) * _SENSOR_HEIGHT / millimetres
    elif angle == "Low Angle Shot":
        target[2], span = 1.3, 1.25
    if shot.place == "lane":
        target, span, elevation = np.array([0, 8.0, 0]), 16, 19
    elif shot.place == "shore":
        target, span = np.array([5.6 * side, 0, 2.2]), 9
    elif shot.place == "leaf":
        target, span, elevation = np.add(LADYBIRD, (0, 0, 0.0015)), 0.0125, 36
    elif shot.place == "street" and span > 10:
        target[2], span, elevation = 3.2, 13, -2
    distance = span * millimetres / _SENSOR_HEIGHT
    if shot.label == "Fisheye Lens":
        target[2], distance, elevation = HEIGHT - 0.3, 0.42, 24

    pose = np.eye(4)
    roll = math.radians(27 * side) if composition == "Diagonal" else 0.0
    pose[:3, :3] = LEVEL_CAMERA @ turn(0, -math.radians(elevation)) @ turn(2, roll)
    pose[:3, 3] = target - distance * pose[:3, 2]
    if composition == "Rule of Thirds":
        pose[:3, 3] += side * span * SIZE[0] / SIZE[1] / 6 * pose[:3, 0]
    if shot.label == "Fisheye Lens":
        return Camera(pose, None, distance)
    # At one f-number, the background's blur grows with the focal length and with the magnification.
    blur = min(millimetres / span / 1000 / (3.2 if millimetres > 50 else 14) / 3.2, 0.014)
    return Camera(pose, millimetres, distance - (0.1 if 0.2 < span < 3 else 0), 0.11 if shot.place == "leaf" else blur)


def render_still(shot: Shot, *, width: int = SIZE[0]) -> Array:
    """Give a shot's RGB pixels, in 16:9."""
    height = width * SIZE[1] // SIZE[0]
    picture = photograph(*set_up(shot), (width, height))
    grey = picture @ np.array([[0.3], [0.6], [0.1]], np.float32)
    if shot.label == "Black and White":
        picture = np.repeat(1.5 * grey**1.2, 3, axis=2)
    elif shot.label in TINTS:
        picture = 1.5 * (0.3 * picture + 0.7 * grey) * (linear(TINTS[shot.label]).T + 0.2 * np.minimum(grey, 2) ** 2)
    x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height) * height / width)
    corner = np.hypot(x, y)[..., None]
    if shot.label == "Fisheye Lens":
        picture = picture * np.clip((1.02 - corner) * 14, 0, 1)
    elif shot.label != "High Key":
        picture = picture * (1 - 0.2 * corner**2)
    picture = np.maximum(picture, 0)
    shouldered = np.where(picture < 0.6, picture, 0.6 + 0.4 * np.tanh((picture - 0.6) / 0.4))
    pixels: Array = (255 * shouldered ** (1 / 2.2) + 0.5).astype(np.uint8)
    return pixels
