"""Annotation rows that are unreadable or contradictory. They are named, and the other rows go on."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from ..errors import InputError, shorten, some
from ..formats.tables import Row
from ..notices import Notice
from ..records import Item

MODEL_LABELLED = "model-labelled"  # a kind of data: some labels are the built-in estimator's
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
    kind: str | None = None  # of data, as in `Source.kind_of`; by default the items' fingerprint tells


def listing_of(
    entries: Iterable[tuple[str, object]],
    read: Callable[[Row], Item],
    id_of: Callable[[Row], str],
    doubts: Callable[[Row, Item], Iterable[str]] = lambda row, item: (),
    identities: Callable[[list[str]], Iterable[Hashable]] = list,
) -> Listing:
    """Read JSON objects, each with its origin as "FILE, PLACE". Rows whose ids have one identity must agree.

    Reasons go into results and built datasets, which are shared, so an origin names its file without the folder.
    """
    found, odd = [], []
    for origin, entry in entries:
        name = ""
        try:
            if not isinstance(entry, dict):
                raise InputError(f"{origin}: expected a JSON object with keys, but found '{shorten(entry)}'.")
            row = Row.of(origin, entry.items())
            name = id_of(row)
            found.append((row, read(row)))
        except InputError as error:
            odd.append(OddRow(name, error.message()))
    groups: dict[Hashable, list[tuple[Row, Item]]] = {}
    for identity, reading in zip(identities([item.id for _, item in found]), found, strict=True):
        groups.setdefault(identity, []).append(reading)
    items = []
    for (row, item), *others in groups.values():
        # They may differ in the fields that neither a model nor a score uses.
        if rivals := [each for each, twin in others if replace(twin, id=item.id, source_url=item.source_url) != item]:
            place = row.origin.partition(", ")[2]
            reason = f"{rivals[0].origin}: '{shorten(item.id)}' is also at {place}, and they differ. Keep one."
            odd += [OddRow(item.id, reason)] * (1 + len(others))
        else:
            items.append(item)
            odd += [OddRow(item.id, f"{row.origin}: {doubt}", left_out=False) for doubt in doubts(row, item)]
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
