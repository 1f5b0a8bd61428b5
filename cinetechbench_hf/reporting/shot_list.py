"""Writing a row for each shot."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError, inert
from ..footage.shot_log import ShotRow
from ..formats.files import replacing, write_text
from .table import Table, to_csv


def check_shots_file(out: Path) -> None:
    if out.suffix.lower() not in (".csv", ".jsonl", ".parquet"):
        raise InputError(f"Shots are written as .csv, .jsonl or .parquet, which {out.name} is not. Rename it.")


def write_shots(rows: Sequence[ShotRow], out: Path) -> None:
    if out.suffix.lower() == ".jsonl":
        write_text(out, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    elif out.suffix.lower() == ".csv":
        cells: list[list[Any]] = [list((row | {"warnings": " ".join(row["warnings"])}).values()) for row in rows]
        write_text(out, to_csv(Table(list(ShotRow.__annotations__), cells)))
    else:
        import pyarrow as pa
        from pyarrow import parquet

        # Stated, so that files with and without warnings can be read together.
        kinds = {str: pa.string(), int: pa.int64(), float: pa.float64(), list[str]: pa.list_(pa.string())}
        schema = pa.schema({name: kinds[kind] for name, kind in ShotRow.__annotations__.items()})
        named = [row | {"file_name": inert(row["file_name"])} for row in rows]  # a name need not be valid UTF-8
        with replacing(out) as scratch:
            parquet.write_table(pa.Table.from_pylist(named, schema), scratch)
