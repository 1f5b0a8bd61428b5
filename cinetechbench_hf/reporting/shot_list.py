"""Writing the shot log as a table, a page, or a timeline for an editor."""

import io
import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import quote

from ..errors import InputError, MissingExtraError, escape_controls, require_extra, shorten
from ..footage.shot_log import MODEL_COLUMNS, LoggedShot, ShotRow, is_sure
from ..footage.timecodes import Clock
from ..media.pictures import Picture
from ..taxonomy import MOVEMENT, axis_of, movement_steps
from .table import Table, to_csv

FORMATS = {
    ".csv": "CSV",
    ".jsonl": "JSON Lines",
    ".parquet": "Parquet",
    ".html": "HTML",
    ".otio": "OpenTimelineIO",
    ".edl": "EDL",
}
_EDL_BASES = (24, 25, 30, 48, 50, 60)
_TITLE = "cinetechbench shots"
_FAMILIES = {"static": "Fixed", "rotation": "Turning", "translation": "Travelling", "zoom": "Zooming", "": "Unknown"}
_GRID_SECONDS = (1, 2, 5, 10, 20, 60, 120, 300, 600, 1200, 3600)
_LEAST_GRID_GAP = 14  # percent of the chart's height


def check_format(suffix: str, clocks: Iterable[Clock]) -> None:
    """Refuse a format that is unknown, is not installed, or cannot hold videos with these clocks."""
    if suffix not in FORMATS:
        raise InputError(
            f"Shots are written as {', '.join(FORMATS)}, and not as '{shorten(suffix)}'.", "Give {out} one of these."
        )
    if suffix in (".otio", ".edl"):
        require_extra("editors", "opentimelineio", "otio_cmx3600_adapter", purpose=f"Writing {suffix}")
    if suffix == ".edl":
        rates = {f"{each.fps:.5g}{' drop-frame' if each.is_drop_frame else ''}": each.base for each in clocks}
        if len(rates) > 1 or not set(rates.values()) <= set(_EDL_BASES):
            raise InputError(
                f"An EDL has one standard rate, from 23.976 to 60, but this footage has {' and '.join(rates)}.",
                "Give {out} a name that ends in .otio, which holds any rates.",
            )


def shot_list(shots: Sequence[LoggedShot], suffix: str, strips: Mapping[str, bytes]) -> bytes:
    """Give the content of a file in one of FORMATS. Only the page shows the `strips` of `Extractor`."""
    check_format(suffix, (shot.clock for shot in shots))
    rows = [shot.row for shot in shots]
    if suffix == ".parquet":
        from pyarrow import parquet

        from ..footage.dataset import arrow_table

        parquet.write_table(arrow_table(rows), content := io.BytesIO())
        return content.getvalue()
    if suffix == ".html":
        from .html import page

        view = ShotView(shots, strips)
        text = page("shot_page.html", f"The shots of {view.title}", view=view)
    elif suffix == ".jsonl":
        text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    elif suffix == ".csv":
        flat = [{**row, "warnings": " ".join(row["warnings"]), "moves": json.dumps(row["moves"])} for row in rows]
        cells: list[list[Any]] = [list(row.values()) for row in flat]
        text = to_csv(Table(list(flat[0]), cells))
    else:
        text = _edl(shots) if suffix == ".edl" else _timeline(shots).to_json_string()
    return text.encode("utf-8", "backslashreplace")


def every_format(shots: Sequence[LoggedShot], strips: Mapping[str, bytes]) -> dict[str, bytes]:
    """Give a file in each format that is installed and can hold these shots. They name no folder of this machine."""
    named, files = [replace(shot, video=Path(shot.video.name)) for shot in shots], {}
    for suffix in FORMATS:
        with suppress(InputError, MissingExtraError):
            files[suffix] = shot_list(named, suffix, strips)
    return files


def _timeline(shots: Sequence[LoggedShot], rate: float | None = None) -> Any:
    """Lay the shots end to end, each with a marker. With `rate`, the same frame numbers are counted at that rate."""
    from opentimelineio import schema  # type: ignore[import-untyped]
    from opentimelineio.opentime import RationalTime, TimeRange  # type: ignore[import-untyped]

    def time_range(first: LoggedShot, last: LoggedShot) -> Any:
        start, end = first.clock.frame_at(first.row["start_s"]), last.clock.frame_at(last.row["end_s"])
        return TimeRange(*(RationalTime(frames, rate or first.clock.fps) for frames in (start, end - start)))

    firsts, lasts = ({shot.video: shot for shot in ordered} for ordered in (reversed(shots), shots))
    track = schema.Track("Shots")
    for shot in shots:
        row, video, span = shot.row, shot.video, time_range(shot, shot)
        address = video.as_uri() if video.is_absolute() else quote(video.as_posix(), errors="surrogateescape")
        media = schema.ExternalReference(address, time_range(firsts[video], lasts[video]))
        clip = schema.Clip(shorten(video.name, 255), media, span)  # on one line, as an EDL needs
        clip.metadata["cinetechbench_hf"] = {**row, "file_name": escape_controls(row["file_name"])}
        clip.metadata["cmx_3600"] = {"reel": "AX", "comments": [f"COMMENT: {row['caption']}"]}
        labels = [row["label"] or "Not tracked", *(str(label) for key in MODEL_COLUMNS if (label := row.get(key)))]
        colour = schema.MarkerColor.GREEN if is_sure(row) else schema.MarkerColor.YELLOW
        first_frame = TimeRange(span.start_time, RationalTime(0, span.start_time.rate))
        clip.markers.append(schema.Marker(", ".join(labels), first_frame, colour, comment=row["caption"]))
        track.append(clip)
    return schema.Timeline(_TITLE, [track])


def _edl(shots: Sequence[LoggedShot]) -> str:
    from otio_cmx3600_adapter.cmx_3600 import write_to_string  # type: ignore[import-untyped]

    # The adapter writes drop-frame timecodes whenever the rate is 29.97 or 59.94, and never states which kind they are.
    clock = shots[0].clock
    rate = clock.base * 1000 / 1001 if clock.is_drop_frame else clock.base
    title, events = write_to_string(_timeline(shots, rate), rate, reelname_len=None).split("\n", 1)
    return f"{title}\nFCM: {'DROP' if clock.is_drop_frame else 'NON-DROP'} FRAME\n{events}"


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
            strip = Picture(self._strips[shot.name], "image/webp").data_url() if shot.name in self._strips else ""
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
