"""The shot log as a page: the cutting rhythm, the share of each move, and a card for each shot."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from statistics import median

from ..footage.shot_log import MODEL_COLUMNS, LoggedShot, ShotRow, is_sure
from ..taxonomy import MOVEMENT, axis_of, movement_steps
from .html import data_url

_FAMILIES = {"static": "Fixed", "rotation": "Turning", "translation": "Travelling", "zoom": "Zooming", "": "Unknown"}
_GRID_SECONDS = (1, 2, 5, 10, 20, 60, 120, 300, 600, 1200, 3600)
_LEAST_GRID_GAP = 14  # percent of the chart's height


@dataclass(frozen=True)
class Card:
    row: ShotRow
    strip: str  # a data URL, or empty
    left: float  # its place in the rhythm chart, in percent
    width: float
    height: float

    @property
    def family(self) -> str:
        """The kind of its label's first move."""
        steps = movement_steps(self.row["label"])
        return (steps and axis_of(MOVEMENT, steps[0][1])) or ""

    @property
    def is_sure(self) -> bool:
        return is_sure(self.row)

    @property
    def model_labels(self) -> dict[str, object]:
        return {column: label for column in MODEL_COLUMNS if (label := self.row.get(column))}


class ShotView:
    """What the macro `log` of templates/shots.html shows."""

    families = _FAMILIES

    def __init__(self, shots: Sequence[LoggedShot], strips: Mapping[str, bytes]) -> None:
        self._shots, self._strips = shots, strips
        self._lengths = [max(shot.row["duration_s"], 0.001) for shot in shots]
        self.seconds, self.median, self.longest = sum(self._lengths), median(self._lengths), max(self._lengths)
        self.files = list(dict.fromkeys(shot.row["file_name"] for shot in shots))
        self.title = self.files[0] if len(self.files) == 1 else f"{len(self.files):,} videos"
        self.model = shots[0].row.get("model")

    @cached_property
    def cards(self) -> list[Card]:
        cards = []
        for shot, length, end in zip(self._shots, self._lengths, accumulate(self._lengths), strict=True):
            strip = data_url(self._strips[shot.name], "image/webp") if shot.name in self._strips else ""
            left, width = 100 * (end - length) / self.seconds, 100 * length / self.seconds
            cards.append(Card(shot.row, strip, left, width, self._height(length)))
        return cards

    def _height(self, seconds: float) -> float:
        """The scale is a square root, so that one long take does not flatten all the other shots."""
        return 100 * math.sqrt(seconds / self.longest)

    @property
    def grid(self) -> dict[int, float]:
        """The heights of round lengths that are far enough apart to be labelled."""
        lines: dict[int, float] = {}
        for seconds in _GRID_SECONDS:
            if max(lines.values(), default=0) + _LEAST_GRID_GAP <= self._height(seconds) <= 100:
                lines[seconds] = self._height(seconds)
        return lines

    @property
    def moves(self) -> list[tuple[str, int]]:
        """How many shots have each move, the commonest first."""
        named = ([move["move"] for move in shot.row["moves"]] or ["unknown"] for shot in self._shots)
        counts = Counter(move for moves in named for move in dict.fromkeys(moves))
        return [(_in_words(move), count) for move, count in counts.most_common()]

    @staticmethod
    def length(seconds: float) -> str:
        if seconds < 60:
            return f"{seconds:.1f}\u00a0s"
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def _in_words(move: str) -> str:
    return move.replace("_ccw", "_counterclockwise").replace("_cw", "_clockwise").replace("_", " ").capitalize()
