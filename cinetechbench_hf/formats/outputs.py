"""What each command writes, so that none replaces an input or a file of another kind."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from .files import check_outside_hub_cache

_END_BYTES = 2**16


@dataclass(frozen=True)
class Kind:
    noun: str
    mark: bytes  # a pattern that the start or the end of every such file holds


RESULT = Kind("a result", rb'\A\s*\{\s*"format_version": ?\d+,\s*"task":')
AGREEMENT = Kind("a report on two judges", rb'\A\{\s*"judges":')
REPORT = Kind(
    "a report",
    rb"<title>CineTechBench report</title>|<meta name=.generator. content=.cinetechbench_hf.>"
    rb"|(?s:\A(## |% Needs ).*\n(% )?Signature: task)"
    rb"|\A(\xef\xbb\xbf)?model,(task,data,partial,rank,|[^\n]*,notes,signatures\n)",
)
CAMERA_PATH = Kind("a path that this command saved", rb"\A# cinetechbench ")
SHOTS = Kind(
    "a list of shots",
    rb'\A(\xef\xbb\xbf)?file_name,shot,start_frame,|\A\{"file_name": .*, "shot": 0, "start_frame":'
    rb"|(?s:\APAR1.*file_name.*start_frame)"
    rb"|<meta name=.generator. content=.cinetechbench_hf shots.>"
    rb'|(?s:\A\{\s*"OTIO_SCHEMA".*"cinetechbench_hf")|\ATITLE: cinetechbench shots',
)
PLOT = Kind("a plot", rb"(?i)matplotlib\.org")


def check_output(out: Path | None, kind: Kind, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, to write over anything but an empty file or an earlier one of the same kind."""
    if out is None:
        return
    check_outside_hub_cache(out)
    if not out.exists():
        return
    if any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is also an input, and would be overwritten. Give the output another name.")
    if not out.is_file():
        raise InputError(f"{out} is {'a folder' if out.is_dir() else 'not a regular file'}. Give a file name.")
    with out.open("rb") as file:
        ends = file.read(_END_BYTES)
        file.seek(max(len(ends), out.stat().st_size - _END_BYTES))
        ends += file.read()
    if ends.strip() and not re.search(kind.mark, ends):
        raise InputError(
            f"{out} exists and is not {kind.noun}, so it was not overwritten. Give the output another name, "
            "or delete that file first."
        )
