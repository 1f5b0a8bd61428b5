"""The one reader of predictions, for the command, Python and the Space."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ...errors import InputError, shorten
from ...records import CONFIGS, Prediction, StrPath
from .. import tables
from ..tables import Row, as_text, column_key, is_blank, literal_of, unlisted
from ..text import check_row_count, decode, json_values, looks_like_json, read_bytes
from . import columns
from .columns import NO_HINTS, Hints
from .replies import (
    batch_prediction,
    camerabench_rows,
    failure_of,
    harness_reading,
    inspect_archive,
    inspect_predictions,
    is_batch_row,
    is_inspect_archive,
    is_inspect_log,
    is_sample_row,
    options_in,
    prompt_in,
    reply_of,
    sample_prediction,
    score_of,
    unscorable,
)

Predictions = StrPath | Mapping[Any, Any] | Iterable[Any]

_IN_MEMORY = "The predictions"
_WRAPPERS = ("results", "predictions", "data", "rows", "items", "records", "outputs", "responses", "annotations")
# Upstream's result files: the columns of the id, the reply and the letter that its script read.
_UPSTREAM_LAYOUTS = (("imagename", "rawoutput", "modelanswer"), ("videofilename", "raw", "pred"))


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
    if is_inspect_archive(content):
        return inspect_archive(content, origin)
    try:
        if (rows := tables.binary_rows(content, origin, columns.header_score, columns.is_wanted)) is not None:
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
    if is_inspect_log(document):
        return inspect_predictions(document, document.get("samples") or (), origin)
    if hints.with_scores and (scores := camerabench_rows(document, origin)):
        return _from_rows(scores, origin, hints)
    predictions = _from_rows(list(_rows(document, origin)), origin, hints)
    about = Row.of(origin, document.items()).get("TestInfo") if isinstance(document, Mapping) else None
    if isinstance(about, Mapping) and (model := Row.of(origin, about.items()).text("ModelUsed")):
        return [replace(each, model=model) for each in predictions]
    return predictions


def _rows(value: Any, origin: str) -> Iterator[Row]:
    """Yield the rows of a JSON value: a list, a wrapped list, a table by columns, one row or a mapping by id."""
    if isinstance(value, list | tuple):
        check_row_count(len(value), origin)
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
    if len(value) > 200 or not any(_is_structural(key) for key in value):
        yield from _rows_by_id(value, origin)
        return
    row = Row.of(origin, value.items())
    ids = [inner for key, inner in row.values.items() if key in columns.IDS]
    is_row = any(key in columns.IDS and key != "name" for key in row.values)  # a wrapper may name the model
    wrapped = [row.values[key] for key in _WRAPPERS if _holds_rows(row.values.get(key), beside_id=is_row)]
    if len(wrapped) == 1 and isinstance(row.get("columns"), list):  # pandas' "split" layout
        yield from _rows_by_position(row.get("columns"), wrapped[0], origin)
    elif len(wrapped) == 1:
        yield from _rows(wrapped[0], origin)
    elif ids and all(isinstance(inner, list | Mapping) for inner in row.values.values()):
        yield from _rows_by_column(row, origin)
    else:
        yield row


def _is_structural(key: object) -> bool:
    return columns.is_wanted(str(key)) or column_key(key) in _WRAPPERS


def _holds_rows(value: object, *, beside_id: bool) -> bool:
    if isinstance(value, list):
        return all(isinstance(entry, Mapping | list) for entry in value) if value else not beside_id
    return isinstance(value, Mapping) and not beside_id


def _rows_by_id(mapping: Mapping[Any, Any], origin: str) -> Iterator[Row]:
    check_row_count(len(mapping), origin)
    for name, value in mapping.items():
        where = f"{origin}, entry '{shorten(name)}'"
        row = Row.of(where, value.items() if isinstance(value, Mapping) else [("prediction", value)])
        yield replace(row, values={**row.values, "key" if "id" in row.values else "id": name})


def _rows_by_position(names: Sequence[Any], table: Any, origin: str) -> Iterator[Row]:
    for number, cells in enumerate(table, 1):
        if not isinstance(cells, list) or len(cells) != len(names):
            raise InputError(f"{origin}, row {number} does not have one value for each of 'columns'.")
        yield Row.of(f"{origin}, row {number}", zip(map(str, names), cells, strict=True))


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
    special = [_in_known_layout(row, hints) for row in rows]
    plain = [row for row, prediction in zip(rows, special, strict=True) if prediction is None]
    ids = columns.id_column(plain, origin, hints) if plain else ""
    replies = columns.reply_column(plain, origin, ids, hints) if plain else ""
    predictions = [known or _prediction(row, ids, replies, hints) for row, known in zip(rows, special, strict=True)]
    if all(each.unscorable for each in predictions):  # then the fault lies in the file, not in an item
        raise InputError(str(predictions[0].error))
    return predictions


def _in_known_layout(row: Row, hints: Hints) -> Prediction | None:
    """Read a row of a harness's log, a batch output or upstream's results, unless the user asks for another column."""
    asked = None if hints.column is None else column_key(hints.column)
    if is_sample_row(row) and asked in (None, "resps"):
        return sample_prediction(row, hints)
    if is_batch_row(row) and asked in (None, "response"):
        return batch_prediction(row)
    for id_column, reply_column, letter_column in _UPSTREAM_LAYOUTS:
        if id_column in row.values and reply_column in row.values and asked in (None, reply_column):
            reply = reply_of(row.require(id_column), row.get(reply_column), row.origin)
            letter = row.text(letter_column).strip().upper()
            recorded = letter if re.fullmatch("[A-Z]", letter) else ""
            if letter == "ERROR" or reply.text.startswith("ERROR:"):
                reply = replace(reply, text="", error=reply.text or "ERROR")
            return replace(
                reply, recorded_choice=recorded if letter_column in row.values else None, prompt=prompt_in(row.values)
            )
    return None


def _stated_answer(row: Row, reply_column: str) -> str:
    repeats_the_question = reply_column != "answer" and "question" in row.values and {"options", "a"} & {*row.values}
    return str(row.get("answer")).strip() if repeats_the_question else ""


def _trial_number(row: Row, column: str) -> int:
    """Read `repeat` or `rotation`. pandas stores whole numbers as floats if their column has empty cells."""
    cell = row.get(column)
    return int(cell) if isinstance(cell, int | float) and 0 < cell < 1e9 else 0


def _prediction(row: Row, id_column: str, reply_column: str, hints: Hints) -> Prediction:
    name = unlisted(row.text(id_column))
    if not name:
        raise InputError(f"{row.origin} has no '{id_column}'. Add the item's id, or remove the row.")
    reply = reply_of(name, row.get(reply_column), row.origin)
    if failure := failure_of(row.get("error")):
        reply = replace(reply, error=failure, unscorable=False)
    elif reply_column and reply_column not in row.values:
        reply = unscorable(reply, f"{row.origin} has no '{reply_column}'. Add the reply, or remove the row.")
    settings = saved if isinstance(saved := row.get("settings"), Mapping) else {}
    model = settings.get("model") if settings else row.get("model", "model_name")
    config = row.get("config")
    sent = literal_of(cell) if isinstance(cell := row.get("sha256"), str) else cell  # text, in a run saved as CSV
    return replace(
        reply,
        config=config if config in CONFIGS else None,
        model=as_text(model, row.origin) if isinstance(model, str) else None,
        settings=settings,
        prompt_digest=str(sent.get("prompt") or "") if isinstance(sent, Mapping) else "",
        repeat=_trial_number(row, "repeat") if settings else 0,
        rotation=_trial_number(row, "rotation") if settings else 0,
        cut_short=row.get("status") in ("truncated", "cut_short"),
        score=score_of(row.get("score"), row.origin) if hints.with_scores else None,
        harness=harness_reading(row),
        prompt=prompt_in(row.values),
        options=options_in(row.values),
        stated_answer=_stated_answer(row, reply_column),
    )
