"""The one reader of predictions, for the command, Python and the Space."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ...errors import InputError, shorten
from ...records import Prediction, StrPath
from .. import tables
from ..tables import Row, column_key, is_blank
from ..text import check_limits, decode, json_values, looks_like_json, read_bytes
from . import columns, replies
from .columns import NO_HINTS, Hints

Predictions = StrPath | Mapping[Any, Any] | Iterable[Any]

_IN_MEMORY = "The predictions"
_WRAPPERS = ("results", "predictions", "data", "rows", "items", "records", "outputs", "responses", "annotations")
_STRUCTURAL = columns.WANTED.union(_WRAPPERS)


def read_predictions(predictions: Predictions, hints: Hints = NO_HINTS) -> list[Prediction]:
    """Read a file, several files, an id-to-text mapping or rows in memory."""
    if isinstance(predictions, str | PathLike):
        return _read_file(Path(predictions), hints)
    if hasattr(predictions, "to_dict") and hasattr(predictions, "columns"):  # a pandas table
        table: Any = predictions
        named = table.reset_index() if table.index.name and table.index.name not in table.columns else table
        predictions = named.astype(object).where(named.notna(), None).to_dict("records")
    elif hasattr(predictions, "items") and not isinstance(predictions, Mapping):  # a pandas column
        predictions = dict(predictions.items())
    if isinstance(predictions, Mapping):
        return _from_document(predictions, _IN_MEMORY, hints)
    if not isinstance(predictions, Iterable):
        raise InputError("Predictions must be a path, a mapping of ids to texts, or rows with 'id' and 'prediction'.")
    entries: list[Any] = list(predictions)
    if entries and all(isinstance(entry, Prediction) for entry in entries):
        return entries
    if entries and all(isinstance(entry, str | PathLike) for entry in entries):
        if not any(isinstance(entry, PathLike) or os.path.exists(entry) for entry in entries):  # noqa: PTH110
            raise InputError(
                f"'{shorten(entries[0])}' is no file. Replies need their ids: give dict(zip(ids, replies))."
            )
        return [prediction for entry in entries for prediction in _read_file(Path(entry), hints)]
    return _from_document(entries, _IN_MEMORY, hints)


def _read_file(path: Path, hints: Hints) -> list[Prediction]:
    predictions = parse_predictions(read_bytes(path), str(path), hints)
    return [each if each.model else replace(each, model=path.stem) for each in predictions]


def parse_predictions(content: bytes, origin: str, hints: Hints = NO_HINTS) -> list[Prediction]:
    """Read a file's content. Its format is told from the content, since extensions are often wrong."""
    if replies.is_inspect_archive(content):
        return replies.inspect_archive(content, origin)
    try:
        if (rows := tables.binary_rows(content, origin, columns.header_score, columns.WANTED)) is not None:
            return _from_rows(rows, origin, hints)
        text = decode(content, origin)
        if not looks_like_json(text):
            return _from_rows(tables.delimited_rows(text, origin, columns.header_score), origin, hints)
    except tables.NoHeaderError as error:
        raise InputError(
            f"{error} Its first row is: {error.first_row}. Add the header 'id,prediction', or write JSON Lines of "
            '{"id": ..., "prediction": ...}.'
        ) from None
    values = json_values(text, origin)
    if len(values) == 1:
        return _from_document(values[0][1], origin, hints)
    rows = [row for line, value in values for row in _rows(value, f"{origin}, line {line}")]
    return _from_rows(rows, origin, hints)


def _from_document(document: Any, origin: str, hints: Hints) -> list[Prediction]:
    if replies.is_inspect_log(document):
        return replies.inspect_predictions(document, document.get("samples") or (), origin)
    match document:  # CameraBench's score file
        case {"metadata": {"split_name": str(question), **run}, "scores": [_, *_] as scores} if hints.with_scores:
            model = run.get("checkpoint") or run.get("model_name")
            document = [
                {key: row.get(key) for key in ("score", "error")}
                | {"id": f"{question}/{row.get('video_path')}", "model": model}
                for row in scores
                if isinstance(row, Mapping)
            ]
    predictions = _from_rows(list(_rows(document, origin)), origin, hints)
    about = Row.of(origin, document.items()).get("TestInfo") if isinstance(document, Mapping) else None
    if isinstance(about, Mapping) and (model := Row.of(origin, about.items()).text("ModelUsed")):
        return [replace(each, model=model) for each in predictions]
    return predictions


def _rows(value: Any, origin: str) -> Iterator[Row]:
    """Yield the rows of a JSON value: a list, a wrapped list, a table by columns, one row or a mapping by id."""
    if isinstance(value, list | tuple):
        check_limits(origin, rows=len(value))
        for number, entry in enumerate(value, 1):
            where = f"{origin}, row {number}"
            if isinstance(entry, list | tuple) and len(entry) == 2 and isinstance(entry[0], str):
                yield Row(where, {"id": entry[0], "prediction": entry[1]})
            elif entry is not None:
                yield from _rows(entry, where)
        return
    if not isinstance(value, Mapping):
        raise InputError(
            f'{origin}: \'{shorten(value)}\' has no id. Write each row as {{"id": ..., "prediction": ...}}.'
        )
    if len(value) > 200 or _STRUCTURAL.isdisjoint(map(column_key, value)):
        check_limits(origin, rows=len(value))
        for name, inner in value.items():
            where = f"{origin}, entry '{shorten(name)}'"
            row = Row.of(where, inner.items() if isinstance(inner, Mapping) else [("prediction", inner)])
            yield replace(row, values={**row.values, "key" if "id" in row.values else "id": name})
        return
    row = Row.of(origin, value.items())
    ids = [inner for key, inner in row.values.items() if key in columns.IDS]
    is_row = any(key in columns.IDS and key != "name" for key in row.values)  # a wrapper may name the model
    wrapped = [row.values[key] for key in _WRAPPERS if _holds_rows(row.values.get(key), beside_id=is_row)]
    if len(wrapped) == 1 and isinstance(names := row.get("columns"), list):  # pandas' "split" layout
        for number, cells in enumerate(wrapped[0], 1):
            if not isinstance(cells, list) or len(cells) != len(names):
                raise InputError(f"{origin}, row {number} does not have one value for each of 'columns'.")
            yield Row.of(f"{origin}, row {number}", zip(map(str, names), cells, strict=True))
    elif len(wrapped) == 1:
        yield from _rows(wrapped[0], origin)
    elif ids and all(isinstance(inner, list | Mapping) for inner in row.values.values()):
        yield from _rows_by_column(row, origin)
    else:
        yield row


def _holds_rows(value: object, *, beside_id: bool) -> bool:
    if isinstance(value, list):
        return all(isinstance(entry, Mapping | list) for entry in value) if value else not beside_id
    return isinstance(value, Mapping) and not beside_id


def _rows_by_column(table: Row, origin: str) -> Iterator[Row]:
    cells = {
        key: dict(enumerate(inner, 1)) if isinstance(inner, list) else inner for key, inner in table.values.items()
    }
    first, *others = cells.values()
    if any(other.keys() != first.keys() for other in others):
        raise InputError(f"{origin} holds columns of unequal length. Give every id one reply.")
    for index in first:
        yield Row(f"{origin}, row {index}", {key: column[index] for key, column in cells.items()}, table.names)


def _from_rows(rows: list[Row], origin: str, hints: Hints) -> list[Prediction]:
    rows = [row for row in rows if not all(map(is_blank, row.values.values()))]
    if not rows:
        raise InputError(f'{origin} holds no predictions. Write one {{"id": ..., "prediction": ...}} a line.')
    special = [replies.in_known_layout(row, hints) for row in rows]
    plain = [row for row, known in zip(rows, special, strict=True) if known is None]
    ids = columns.id_column(plain, origin, hints) if plain else ""
    texts = columns.reply_column(plain, origin, ids, hints) if plain else ""
    predictions = [each or replies.in_columns(row, ids, texts, hints) for row, each in zip(rows, special, strict=True)]
    if all(each.unscorable for each in predictions):  # then the fault lies in the file, not in an item
        raise InputError(str(predictions[0].error))
    return predictions
