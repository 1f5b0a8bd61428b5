"""A folder of clips, with the metadata that `load_dataset` reads and the labels that `data` reads."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import pyarrow as pa
from pyarrow import parquet

from .. import limits
from ..benchmark.cinetechbench.own_labels import ESTIMATOR, LABELLED_BY, LABELS_FILES
from ..errors import InputError, escape_controls, some
from ..feedback import log
from ..formats.files import check_outside_hub_cache, replacing, write_bytes
from ..taxonomy import MOVEMENT
from .extracts import Extractor
from .shot_log import MODEL_COLUMNS, LoggedShot, ShotRow, is_sure

CLIPS, METADATA, LABELS = "clips", "metadata.parquet", LABELS_FILES[0]
_COLUMNS = get_type_hints(ShotRow) | {"source": str, "source_sha256": str}
_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64()}
_ELSEWHERE = "Give {cut} another folder."

Row = Mapping[str, Any]


def arrow_table(rows: Sequence[Row]) -> pa.Table:
    """The types are stated, so that files can be read together even where one has no warnings or no moves."""
    columns = dict.fromkeys(column for row in rows for column in row)
    schema = pa.schema({column: _arrow_type(_COLUMNS[column]) for column in columns})
    # A file's name need not be valid UTF-8.
    valid = [
        {key: escape_controls(value) if isinstance(value, str) else value for key, value in row.items()} for row in rows
    ]
    return pa.Table.from_pylist(valid, schema)


def _arrow_type(kind: Any) -> pa.DataType:
    if get_origin(kind) is UnionType:  # with None, which every column allows
        return _arrow_type(get_args(kind)[0])
    if get_origin(kind) is list:
        return pa.list_(_arrow_type(get_args(kind)[0]))
    return _SCALARS.get(kind) or pa.struct({name: _arrow_type(each) for name, each in get_type_hints(kind).items()})


def check_folder(folder: Path, out: Path) -> None:
    """Refuse a folder that is neither empty nor one of ours. It may hold the list of shots, `out`, and its replies."""
    check_outside_hub_cache(folder / METADATA)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file.", _ELSEWHERE)
    has_out = out.parent.resolve() == folder.resolve()
    if has_out and out.stem.lower() in ("metadata", "labels"):
        raise InputError(f"A folder of clips has a file like {out.name} of its own.", "Give {out} another name.")
    ignored = (".", f"{out.stem}.") if has_out else "."
    others = [each.name for each in folder.glob("*") if each.name != CLIPS and not each.name.startswith(ignored)]
    if not _earlier_rows(folder) and others:
        raise InputError(f"{folder} holds other files: {some(others)}.", "Give {cut} a new or empty folder.")


def _earlier_rows(folder: Path) -> list[Row]:
    """Give the rows that a folder has already. Refuse files that are not ours, or that have been edited."""
    if not (folder / METADATA).exists():
        return []
    try:
        table = parquet.read_table(folder / METADATA)
    except (OSError, pa.ArrowException):
        table = pa.table({})
    rows: list[Row] = table.to_pylist()
    if "source_sha256" not in table.column_names or not set(table.column_names) <= _COLUMNS.keys():
        raise InputError(f"{folder / METADATA} is not as `shots` wrote it, and would be overwritten.", _ELSEWHERE)
    if (folder / LABELS).exists() and (folder / LABELS).read_bytes().splitlines() != _labels(rows).splitlines():
        raise InputError(
            f"{folder / LABELS} has been edited, and would be overwritten.",
            "Move it away, or give {cut} another folder.",
        )
    return rows


def write_dataset(shots: Sequence[LoggedShot], folder: Path, extractor: Extractor) -> None:
    """Add the shots to a folder. Those of other videos stay, and a video's earlier ones are replaced."""
    earlier, digests = _earlier_rows(folder), {shot.digest for shot in shots}
    extractor.save_clips(shots, folder / CLIPS)
    before = {row["file_name"]: row for row in earlier}
    rows = {name: dict(row) for name, row in before.items() if row["source_sha256"] not in digests}
    for shot in shots:
        name = f"{CLIPS}/{shot.name}.mp4"
        origin = {"file_name": name, "source": shot.row["file_name"], "source_sha256": shot.digest}
        rows[name] = {**shot.row, **origin}
        if "model" not in shot.row:  # a model's labels were paid for, so a run without one keeps them
            rows[name] |= {
                key: value for key, value in before.get(name, {}).items() if key in (*MODEL_COLUMNS, "model")
            }
    if not (present := [row for name, row in rows.items() if (folder / name).is_file()]):
        return
    (folder / LABELS).unlink(missing_ok=True)  # or a stop between the two files would look like an edit
    with replacing(folder / METADATA) as scratch:
        parquet.write_table(arrow_table(present), scratch)
    if sure := sum(map(_is_item, present)):
        write_bytes(folder / LABELS, _labels(present))
    replaced = before.keys() - rows.keys()
    for clip in (folder / CLIPS).iterdir():
        if f"{CLIPS}/{clip.name}" in replaced or clip.match(".*.partial.mp4"):  # a stopped worker leaves the latter
            clip.unlink()
    log.info("%s has %d clips. %d are surely labelled, and count as items for --data.", folder, len(present), sure)


def _is_item(row: Row) -> bool:
    return is_sure(row) and row["end_frame"] - row["start_frame"] < limits.MAX_FRAMES


def _labels(rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    labelled = [[row["file_name"], MOVEMENT, row["label"], ESTIMATOR] for row in rows if _is_item(row)]
    csv.writer(text, lineterminator="\n").writerows([["file_name", "dimension", "label", LABELLED_BY], *labelled])
    return text.getvalue().encode()
