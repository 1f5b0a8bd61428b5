"""Annotation rows that are unreadable or contradictory. They are named, and the other rows go on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..errors import InputError, shorten, some
from ..formats.tables import Row
from ..notices import Notice
from ..records import Item

_REASONS_SHOWN = 5


@dataclass(frozen=True)
class OddRow:
    id: str  # "" where the row names no item
    reason: str  # with the file and the row
    left_out: bool = True  # otherwise it is doubtful, but the protocol says how to read it


@dataclass(frozen=True)
class Listing:
    """What the annotations give for one config."""

    items: tuple[Item, ...] = ()
    odd_rows: tuple[OddRow, ...] = ()
    is_model_labelled: bool = False  # some labels are the built-in estimator's


def listing_of(rows: Sequence[tuple[str, Row]], read: Callable[[str, Row], Item]) -> Listing:
    """Read rows that come with their ids. Rows that share an id must agree."""
    found: dict[str, list[tuple[str, Item]]] = {}
    odd = []
    for name, row in rows:
        try:
            found.setdefault(name, []).append((row.origin, read(name, row)))
        except InputError as error:
            odd.append(OddRow(name, error.message()))
    items = []
    for name, readings in found.items():
        if conflict := next((origin for origin, item in readings if item != readings[0][1]), None):
            reason = f"{conflict}: '{shorten(name)}' is also at {readings[0][0]}, and they differ. Keep one."
            odd += [OddRow(name, reason)] * len(readings)
        else:
            items += [item for _, item in readings[:1]]
    return Listing(tuple(items), tuple(odd))


def odd_row_warnings(rows: Sequence[OddRow]) -> list[str]:
    kinds = (
        (True, "annotations_left_out", "cannot be used and are left out, so scores on this data are partial"),
        (False, "doubtful_annotations", "are doubtful, but are kept"),
    )
    warnings: list[str] = []
    for left_out, code, effect in kinds:
        if found := [row for row in rows if row.left_out == left_out]:
            ids = some(dict.fromkeys(row.id or "(no id)" for row in found), 10)
            reasons = " ".join([*dict.fromkeys(row.reason for row in found)][:_REASONS_SHOWN])
            warnings.append(Notice(code, f"{len(found)} annotation rows {effect}: {ids}. {reasons}"))
    return warnings
