"""Writing the shot log as a table, a page, or a timeline for an editor."""

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..errors import InputError, MissingExtraError, escape_controls, require_extra, shorten
from ..footage.shot_log import MODEL_COLUMNS, LoggedShot, is_sure
from ..footage.timecodes import Clock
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
        from .shot_page import ShotView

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
