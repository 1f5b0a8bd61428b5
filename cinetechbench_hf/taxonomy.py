"""The benchmark's dimensions and labels, their spellings, and the groups that they form."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

MOVEMENT = "Movement"

AXES: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "Angle": {
        "height": ("High Angle Shot", "Low Angle Shot", "Bird's Eye View", "Worm's Eye View"),
        "side": ("Diagonal Angle", "Profile Shot", "Back Shot"),
    },
    "Lighting": {
        "intensity": ("High Key", "Low Key"),
        "quality": ("Hard Light", "Soft Light"),
        "direction": ("Back Light", "Side Light", "Top Light"),
    },
    MOVEMENT: {
        "static": ("Fixed Shot",),
        "translation": (
            "Dolly In Shot",
            "Dolly Out Shot",
            "Trucking Left Shot",
            "Trucking Right Shot",
            "Crane Shot",
            "Tracking Shot",
        ),
        "rotation": (
            "Pan Left Shot",
            "Pan Right Shot",
            "Tilt Up Shot",
            "Tilt Down Shot",
            "Rolling Clockwise Shot",
            "Rolling Counterclockwise Shot",
        ),
        "zoom": ("Zoom In Shot", "Zoom Out Shot"),
    },
}


def _across_axes(dimension: str) -> tuple[str, ...]:
    return tuple(label for labels in AXES[dimension].values() for label in labels)


LABELS: Mapping[str, tuple[str, ...]] = {
    "Scale": (
        "Extreme Close-Up",
        "Close-Up",
        "Medium Close-Up",
        "Medium Shot",
        "Medium Long Shot",
        "Long Shot",
        "Extreme Long Shot",
    ),
    "Angle": _across_axes("Angle"),
    "Composition": ("Symmetrical", "Central", "Diagonal", "Rule of Thirds", "Framing", "Curved Line", "Horizontal"),
    "Colors": ("Red", "Yellow", "Blue", "Green", "Purple", "Black and White"),
    "Lighting": _across_axes("Lighting"),
    "Focal Lengths": ("Standard Lens", "Medium Focal Length", "Telephoto Lens", "Fisheye Lens", "Macro Lens"),
    MOVEMENT: _across_axes(MOVEMENT),
}

# Our own words. Judges and zero-shot models are given them, so a change needs new versions of their prompts.
DEFINITIONS: Mapping[str, str] = {
    "Extreme Close-Up": "one detail, such as an eye or a small object, fills the frame",
    "Close-Up": "a face or one object fills the frame",
    "Medium Close-Up": "a person from the chest or shoulders up",
    "Medium Shot": "a person from the waist up",
    "Medium Long Shot": "a person from the knees up",
    "Long Shot": "the whole body, with some of its surroundings; a full shot",
    "Extreme Long Shot": "the setting dominates and people are tiny; includes a wide shot and an establishing shot",
    "High Angle Shot": "the camera looks down on the subject at a slant",
    "Low Angle Shot": "the camera looks up at the subject",
    "Bird's Eye View": "the camera looks straight down from overhead",
    "Worm's Eye View": "the camera looks steeply up from the ground",
    "Diagonal Angle": "the subject is seen obliquely, between front and side; a three-quarter view",
    "Profile Shot": "the subject is seen squarely from the side",
    "Back Shot": "the subject is seen from behind; includes over the shoulder",
    "Symmetrical": "the halves of the frame mirror each other",
    "Central": "the subject is in the middle of the frame",
    "Diagonal": "slanting lines organise the frame; includes a Dutch tilt",
    "Rule of Thirds": "the subject is off centre, on a third of the frame",
    "Framing": "a door, window or the like makes a frame within the frame; not just the word 'framing'",
    "Curved Line": "curves, arcs or spirals organise the frame",
    "Horizontal": "level lines or bands, such as a horizon, organise the frame",
    "Red": "red dominates the palette",
    "Yellow": "yellow, gold or amber dominates the palette",
    "Blue": "blue dominates the palette",
    "Green": "green dominates the palette",
    "Purple": "purple or violet dominates the palette",
    "Black and White": "the picture has no colour, only greys",
    "High Key": "bright and even, with few shadows",
    "Low Key": "mostly dark, with deep shadows",
    "Hard Light": "direct light that casts sharp shadows",
    "Soft Light": "diffuse light with gentle shadows",
    "Back Light": "light from behind the subject, making a rim or a silhouette",
    "Side Light": "light from one side of the subject",
    "Top Light": "light from above the subject",
    "Standard Lens": "35 to 50 mm, with a natural perspective",
    "Medium Focal Length": "50 to 85 mm, with slight compression",
    "Telephoto Lens": "over 85 mm, with strongly compressed depth",
    "Fisheye Lens": "ultra-wide, bending straight lines",
    "Macro Lens": "magnifies tiny things from very near",
    "Fixed Shot": "the camera does not move, turn or zoom",
    "Dolly In Shot": "the camera travels forward; a push in",
    "Dolly Out Shot": "the camera travels backward; a pull back",
    "Trucking Left Shot": "the camera travels sideways to the left",
    "Trucking Right Shot": "the camera travels sideways to the right",
    "Crane Shot": "the camera travels up or down",
    "Tracking Shot": "the camera travels along with a moving subject",
    "Pan Left Shot": "the camera turns left on the spot",
    "Pan Right Shot": "the camera turns right on the spot",
    "Tilt Up Shot": "the camera turns upward on the spot",
    "Tilt Down Shot": "the camera turns downward on the spot",
    "Rolling Clockwise Shot": "the camera turns clockwise about its line of sight",
    "Rolling Counterclockwise Shot": "the camera turns counterclockwise about its line of sight",
    "Zoom In Shot": "the lens narrows the view while the camera stays put",
    "Zoom Out Shot": "the lens widens the view while the camera stays put",
}

DIMENSIONS = tuple(LABELS)
STILL_DIMENSIONS = tuple(dimension for dimension in DIMENSIONS if dimension != MOVEMENT)
MOVEMENT_FAMILIES = ("dolly", "tilt", "pan", "trucking", "crane", "rolling")


class Group(NamedTuple):
    """A set of items that a result scores apart: a dimension, or a part of one. Files key it as "Angle: height"."""

    whole: str
    part: str = ""

    def __str__(self) -> str:
        return f"{self.whole}: {self.part}" if self.part else self.whole


def _fold(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold().replace("&", "and"))


def _stem(label: str) -> str:
    return re.sub(r"(?:shot|lighting|light|composition|lens|lengs|length|view)$", "", _fold(label))


_DIMENSION_SPELLINGS = {_fold(dimension): dimension for dimension in DIMENSIONS} | {
    "compostion": "Composition",
    "color": "Colors",
    "colour": "Colors",
    "colours": "Colors",
    "focallength": "Focal Lengths",
    "shotscale": "Scale",
    "shotangle": "Angle",
    "cameraangle": "Angle",
    "cameramovement": MOVEMENT,
}
_LABEL_SPELLINGS = {dimension: {_stem(label): label for label in labels} for dimension, labels in LABELS.items()}
_JOINER = re.compile(r"\s*,?\s*\b(then\s+adds?|then|with|and)\b\s*", re.IGNORECASE)


def canonical_dimension(text: str) -> str | None:
    """Give a dimension's own spelling, or None if the text names none."""
    return _DIMENSION_SPELLINGS.get(_fold(text))


def canonical_label(dimension: str, text: str) -> str | None:
    """Give a label's own spelling, combined movements included, or None if the text names none."""
    if dimension != MOVEMENT:
        return _LABEL_SPELLINGS[dimension].get(_stem(text))
    steps = movement_steps(text)
    return None if steps is None else join_steps(steps)


def join_steps(steps: Iterable[tuple[str, str]]) -> str:
    """Write (joiner, single label) pairs as one movement."""
    return "".join({"": "", "with": " with "}.get(joiner, f", {joiner} ") + label for joiner, label in steps)


def movement_steps(text: str) -> list[tuple[str, str]] | None:
    """Split a movement into (joiner, single label) pairs, or give None if a part is no label.

    The first joiner is "", and the others are "with", "then" or "then adds".
    """
    pieces = _JOINER.split(text.strip())
    labels = [_LABEL_SPELLINGS[MOVEMENT].get(_stem(piece)) for piece in pieces[::2]]
    spelt = {"and": "with", "with": "with", "then": "then"}
    joiners = ["", *(spelt.get(piece.lower(), "then adds") for piece in pieces[1::2])]
    steps = [(joiner, label) for joiner, label in zip(joiners, labels, strict=True) if label]
    return steps if len(steps) == len(labels) else None


def axis_of(dimension: str, label: str) -> str | None:
    """Give a label's axis, such as "direction" for Side Light or "rotation" for a pan."""
    return next((axis for axis, labels in AXES.get(dimension, {}).items() if label in labels), None)


def movement_groups(label: str) -> list[str]:
    """Give a movement's group, then its family if it has one: ["rotation", "pan"], or ["combined"]."""
    group = axis_of(MOVEMENT, label)
    if group is None:
        return ["combined"] if _JOINER.search(label) else []
    family = label.split()[0].lower()
    return [group, family] if family in MOVEMENT_FAMILIES else [group]


def parts_of(dimension: str, label: str) -> list[str]:
    """Give the parts of a dimension that are scored apart and hold this label."""
    if dimension == MOVEMENT:
        return movement_groups(label)
    return [axis] if (axis := axis_of(dimension, label)) else []
