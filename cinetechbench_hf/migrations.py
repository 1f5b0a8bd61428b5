"""Reading what earlier releases stored. Each function turns an old form into the current one.

Every layer that reads files imports this module, so it imports nothing heavy. The former order of a labels.csv's
options is not here: it is rebuilt by the code that makes those questions (`former_questions`).
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from .notices import Notice, code_of

if TYPE_CHECKING:
    from .geometry.path import CameraPath

SavedReply = TypeVar("SavedReply", bound=Mapping[str, Any])

RETIRED_SETTINGS = {"cropping_heeded"}  # once saved with replies; a run that has them must still carry on


def unsigned_run_settings(signed: Mapping[str, str], details: Mapping[str, Any]) -> Mapping[str, object]:
    """The first release kept the settings of `run` in a result's details, and not in its signature."""
    run = details.get("run")
    saved = run.get("settings") if isinstance(run, dict) and "reask" not in signed else None
    return saved if isinstance(saved, dict) else {}


def lacks_frozen_scores(signed: Mapping[str, str], rows: Sequence[Mapping[str, Any]]) -> bool:
    """Results against targets once had the frozen camera's baseline without each item's share of it."""
    return "against" in signed and not any("frozen" in row for row in rows)


def without_false_refusal(row: SavedReply, speaks_of_barred_account: Callable[[str], object]) -> SavedReply:
    """The first release saved a server's message about a barred account as the model's refusal, and as a try."""
    if row["prediction"] or not speaks_of_barred_account(str(row.get("refusal"))):
        return row
    tries = [reply for reply in row.get("earlier_replies", ()) if reply]
    failed = {"status": "failed", "error": row["refusal"], "refusal": None, "earlier_replies": tries}
    return cast(SavedReply, {**row, **failed})


def coded_notes(path: "CameraPath") -> tuple[str, ...]:
    """The first built-in estimator saved its notes without codes. The notes on cuts and on tracking came first."""
    if path.source != "builtin-1" or any(map(code_of, path.notes)):
        return path.notes
    codes = ["cuts"] if path.cuts else []
    if path.tracked < 1:
        codes.append("poorly_tracked" if path.poorly_tracked else "tracking_lost")
    return (*map(Notice, codes, path.notes), *path.notes[len(codes) :])


def first_release_verdict(folder: Path, key: str) -> bytes | None:
    """The first release cached each verdict of a judge as a JSON file of its own. Users paid for those."""
    digest = hashlib.sha256(key.encode()).hexdigest()
    try:
        return (folder / digest[:2] / f"{digest[2:]}.json").read_bytes()
    except OSError:
        return None
