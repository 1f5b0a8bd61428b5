"""The vocabulary of moves, and what a camera did as a list of them."""

from dataclasses import dataclass

LEAST_STRENGTH = 0.3  # from which a move is named
TOGETHER = 0.19  # moves that start within this share of the clip start together

# The vocabulary of moves. Each channel is also the word for its two moves with no direction.
STATIC, SHAKE, TRACKING = "static", "shake", "tracking"
DIRECTIONS = {  # negative, then positive
    "pan": ("pan_left", "pan_right"),
    "tilt": ("tilt_down", "tilt_up"),
    "roll": ("roll_ccw", "roll_cw"),
    "dolly": ("dolly_out", "dolly_in"),
    "truck": ("truck_left", "truck_right"),
    "crane": ("crane_down", "crane_up"),
    "zoom": ("zoom_out", "zoom_in"),
}
ARCS = {"arc_cw": ("truck_left", "pan_right"), "arc_ccw": ("truck_right", "pan_left")}  # seen from above
LABELS = {  # CineTechBench's. An arc has the labels of its two parts, and shake has none.
    "pan_left": "Pan Left Shot",
    "pan_right": "Pan Right Shot",
    "tilt_down": "Tilt Down Shot",
    "tilt_up": "Tilt Up Shot",
    "roll_ccw": "Rolling Counterclockwise Shot",
    "roll_cw": "Rolling Clockwise Shot",
    "dolly_out": "Dolly Out Shot",
    "dolly_in": "Dolly In Shot",
    "truck_left": "Trucking Left Shot",
    "truck_right": "Trucking Right Shot",
    "crane_down": "Crane Shot",
    "crane_up": "Crane Shot",
    "zoom_out": "Zoom Out Shot",
    "zoom_in": "Zoom In Shot",
    STATIC: "Fixed Shot",
    TRACKING: "Tracking Shot",
}


@dataclass(frozen=True)
class Move:
    """One movement in one direction."""

    channel: str  # pan, tilt, roll, dolly, truck, crane or zoom
    size: float  # signed: degrees, the path's units of length, or the log of the focal length's ratio
    strength: float  # comparable across channels; 1 is plainly visible
    start: float  # the shares of the clip at which a tenth and nine tenths of it are done
    end: float

    @property
    def name(self) -> str:
        return DIRECTIONS[self.channel][self.size > 0]

    @property
    def label(self) -> str:
        return LABELS[self.name]


@dataclass(frozen=True)
class Diagnosis:
    """What a camera did. A path that shows no movement but was not tracked has no movements and an empty label."""

    movements: tuple[str, ...]  # single labels, strongest first
    label: str  # one taxonomy label, combined if need be
    summary: str  # in words, with sizes
    moves: tuple[Move, ...] = ()  # in the label's order
    reliable: bool = True  # false if the path was mostly not tracked
    sees_zoom: bool = True  # false if the path has no focal lengths
    lesser: tuple[Move, ...] = ()  # too slight to name beside the others, or slight only in the path's own units
    wanders: bool = False  # it does not stay put, though it may only drift or shake
    cuts: int = 0
