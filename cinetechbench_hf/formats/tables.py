"""Rows whose keys match in any spelling, and reading them from CSV, TSV, xlsx and Parquet files.

Every cell stays as it was typed: "NA" is a text.
"""

import ast
import csv
import io
import json
import re
import unicodedata
import warnings
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import InputError, shorten, some
from .text import check_limits, decode, read_bytes, unreadable

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in text that was copied from a terminal
Cells = Sequence[Any]
NumberedCells = tuple[int, list[Any]]
Columns = Sequence[Sequence[str]]  # each under any of its names
HeaderScore = Callable[[Cells], int]  # how much a row looks like the header: 0 for not at all
DELIMITERS = ",;\t|"
HEADER_SEARCH_ROWS = 50
_FAULTS_SHOWN = 10
ZIP_MARK = b"PK\x03\x04"
_UNSUPPORTED_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"\x1f\x8b": "compressed with gzip",
    b"\x80\x04\x95": "a pickle, which is never opened",
    b"\x80\x05\x95": "a pickle, which is never opened",
    b"%PDF": "a PDF",
}


@lru_cache(maxsize=4096, typed=True)  # every row repeats the same names
def column_key(name: object) -> str:
    """Normalise a column name or JSON key, so that `Image_name`, `image name` and `ImageName` match."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


@dataclass(frozen=True, slots=True)
class Row:
    origin: str  # file and row, for messages
    values: dict[str, Any]  # by `column_key`
    names: tuple[Any, ...] = ()  # the keys as the file spells them

    @classmethod
    def of(cls, origin: str, pairs: Iterable[tuple[Any, Any]]) -> "Row":
        values: dict[str, Any] = {}
        names = []
        for name, value in pairs:
            key = column_key(name)
            names.append(name)
            if key and key in values and not is_blank(values[key]):
                if not is_blank(value) and value != values[key]:
                    raise InputError(f"{origin}: two columns are named '{shorten(name)}', and they differ. Keep one.")
            elif key:
                values[key] = value
        return cls(origin, values, tuple(names))

    def get(self, *names: str) -> Any:
        """Give the first value that is not blank, or None."""
        for name in names:
            if (value := self.values.get(column_key(name))) is not None and not is_blank(value):
                return value
        return None

    def text(self, *names: str) -> str:
        """Give a value as text, or "" where there is none."""
        return as_text(self.get(*names), f"{self.origin}: '{names[0]}'")

    def require(self, *names: str) -> str:
        text = self.text(*names)
        if not text:
            raise InputError(f"{self.origin}: the key '{names[0]}' is missing or empty. Add it.")
        return text


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and value != value)


def literal_of(text: str) -> Any:
    """Give the list or mapping that a cell spells as JSON or as Python, or None."""
    if text.lstrip().startswith(("[", "{", "(")) and len(text) <= limits.MAX_TEXT_CHARS:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(text.strip())
    return None


def unlisted(name: str) -> str:
    """Give the one path in a list that was saved as text, as ShotBench's are: `['image/a.jpg']`."""
    listed = re.fullmatch(r"""\s*\[\s*(?:'([^']*)'|"([^"]*)")\s*\]\s*""", name)
    return (listed[1] or listed[2] or name) if listed else name


def as_text(value: Any, origin: str) -> str:
    """Give a cell's text. A list of one text is that text, and nothing (null, NaN) is ""."""
    if isinstance(value, list | tuple):
        if any(other != value[0] for other in value[1:]):
            raise InputError(f"{origin} holds {len(value)} different values, where one text is needed. Keep one.")
        return as_text(value[0], origin) if value else ""
    if isinstance(value, bytes):
        try:
            value = value.decode()
        except UnicodeDecodeError:
            raise InputError(f"{origin} holds bytes that are not UTF-8 text.") from None
    if isinstance(value, str):
        if len(value) > limits.MAX_TEXT_CHARS:
            raise InputError(f"{origin} is longer than the limit of {limits.MAX_TEXT_CHARS:,} characters.")
        text = _COLOUR_CODE.sub("", value)
        # A reply that was cut inside an emoji leaves half a surrogate pair, which cannot be encoded. Replace it.
        return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if is_blank(value):
        return ""
    if hasattr(value, "__len__") or callable(value):
        raise InputError(f"{origin} holds a {type(value).__name__}, where a text is needed.")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


class NoHeaderError(InputError):
    def __init__(self, origin: str, first_row: Cells) -> None:
        self.first_row = some(f"'{cell}'" for cell in first_row if not is_blank(cell))
        super().__init__(f"{origin} has no header row that names its columns.")


def has_columns(columns: Columns, cells: Cells) -> bool:
    keys = set(map(column_key, cells))
    return all(keys & set(map(column_key, names)) for names in columns)


def read_table(path: Path, columns: Columns, remedy: str = "", *, origin: str = "") -> list[Row]:
    """Read a table that needs these columns. The content tells its format, since extensions are often wrong."""
    content, origin, score = read_bytes(path), origin or str(path), partial(has_columns, columns)
    try:
        rows = binary_rows(content, origin, score)
        if rows and not score(rows[0].names):  # Parquet has column names, so no header row was searched for
            raise NoHeaderError(origin, rows[0].names)
        return delimited_rows(decode(content, origin), origin, score) if rows is None else rows
    except NoHeaderError as error:
        start = f" It starts with {error.first_row}." if error.first_row else ""
        raise InputError(f"{path} needs the header {','.join(each[0] for each in columns)}.{start}", remedy) from None


def refuse_rows(faults: Iterable[str]) -> None:
    """Name every faulty row at once."""
    shown = list(dict.fromkeys(faults))
    if len(shown) > _FAULTS_SHOWN:
        shown[_FAULTS_SHOWN:] = [f"{len(shown) - _FAULTS_SHOWN} more rows have faults."]
    if shown:
        raise InputError("\n".join(shown))


def binary_rows(content: bytes, origin: str, score: HeaderScore, wanted: Container[str] = ()) -> list[Row] | None:
    """Read xlsx or Parquet. None means that the content may be text."""
    for mark, kind in _UNSUPPORTED_FORMATS.items():
        if content.startswith(mark):
            raise InputError(f"{origin} is {kind}. Save it as plain text, such as CSV, or as xlsx or Parquet.")
    if content.startswith(b"PAR1"):
        return parquet_rows(content, origin, wanted)
    return workbook_rows(content, origin, score) if content.startswith(ZIP_MARK) else None


def delimited_rows(text: str, origin: str, header_score: HeaderScore) -> list[Row]:
    if text.lstrip().startswith("```"):  # copied from a chat; the opening fence is skipped like a title row
        text = text.rstrip().removesuffix("```")
    check_limits(origin, rows=text.count("\n") // 4)  # a quick first bound; a quoted cell may span lines
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))
    head = text[:100_000].split("\n")[:HEADER_SEARCH_ROWS]

    def best_header(delimiter: str) -> int:
        return max(header_score(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))) for line in head)

    delimiter = max(DELIMITERS, key=lambda each: (best_header(each), head[0].count(each)))
    check_limits(origin, values=text.count(delimiter))
    # Scripts write TSV by joining with tabs, so a reply may start with a quote that is plain text.
    may_be_joined = delimiter == "\t" and not re.search(r'^"|\t"[^"\n]*$', text, re.MULTILINE)
    return _rows_below_header(_split(text, origin, delimiter, may_be_joined), origin, "line", header_score)


def _split(text: str, origin: str, delimiter: str, may_be_joined: bool, **dialect: Any) -> list[NumberedCells]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True, **dialect)
    grid, line = [], 1
    try:
        for count, cells in enumerate(reader):
            check_limits(origin, rows=count)
            grid.append((line, cells))
            line = reader.line_num + 1
    except csv.Error:
        if may_be_joined:
            return _split(text, origin, delimiter, False, quoting=csv.QUOTE_NONE)
        raise InputError(
            f"{origin}, line {line}: a quoted cell does not end properly. Close its quote, and double any quote "
            "inside it."
        ) from None
    return grid


def _rows_below_header(grid: Iterable[NumberedCells], origin: str, unit: str, header_score: HeaderScore) -> list[Row]:
    filled = [(number, cells) for number, cells in grid if not all(map(is_blank, cells))]
    scores = [header_score(cells) for _, cells in filled[:HEADER_SEARCH_ROWS]]
    if not any(scores):
        raise NoHeaderError(origin, filled[0][1] if filled else [])
    start = scores.index(max(scores))
    header = list(filled[start][1])
    while is_blank(header[-1]):
        header.pop()
    check_limits(origin, columns=len(header))
    names = ["" if is_blank(name) else name for name in header]
    rows = []
    for number, cells in filled[start + 1 :]:
        where = f"{origin}, {unit} {number}"
        if not all(map(is_blank, cells[len(header) :])):
            raise InputError(
                f"{where} has more cells than the header has names, so a reply may have been split. Put each reply "
                "in quotes, or name every column."
            )
        if list(cells[: len(header)]) != header:  # files that were joined repeat their header
            rows.append(Row.of(where, zip(names, chain(cells, repeat(None)), strict=False)))
    return rows


def workbook_rows(content: bytes, origin: str, header_score: HeaderScore) -> list[Row]:
    """Read the one sheet whose header fits best."""
    import zipfile

    finding, most = f"{origin} is not a readable xlsx file", limits.MAX_WORKBOOK_BYTES
    with unreadable(finding, "Save it again."), warnings.catch_warnings(action="ignore"):
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()) > most:
            limit = f"{most // 2**20} MiB for a workbook"
            raise InputError(f"{origin} unpacks to more than the limit of {limit}. Save it as CSV.")
        sheets = _sheets(content, origin, formulas=True)
        if any(str(cell).startswith("=") for grid in sheets.values() for _, cells in grid for cell in cells):
            # Use a formula's saved value. A "formula" without one is really a reply that began with "=".
            for title, grid in _sheets(content, origin, formulas=False).items():
                for (_, cells), (_, saved) in zip(sheets[title], grid, strict=True):
                    cells[:] = [typed if value is None else value for typed, value in zip(cells, saved, strict=True)]
    scores = {
        title: max((header_score(cells) for _, cells in islice(grid, HEADER_SEARCH_ROWS)), default=0)
        for title, grid in sheets.items()
    }
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and scores[best[0]]:
        raise InputError(f"{origin} has several sheets that fit ({some(best)}). Save the one to read as its own file.")
    return _rows_below_header(sheets[best[0]] if best else [], origin, "row", header_score)


def _sheets(content: bytes, origin: str, *, formulas: bool) -> dict[str, list[NumberedCells]]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    book: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=not formulas, keep_links=False)
    sheets: dict[str, list[NumberedCells]] = {}
    characters = values = 0
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # the declared size may be wrong or huge
        grid = sheets[sheet.title] = []
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            values += len(cells)
            characters += sum(len(cell) for cell in cells if isinstance(cell, str))
            # Excel may list every empty row that it has formatted.
            check_limits(origin, rows=number - 50_000, columns=len(cells), values=values)
            check_limits(f"{origin}, once unpacked,", size=characters)
            if cells:
                grid.append((number, [unescape(cell) if isinstance(cell, str) else cell for cell in cells]))
    return sheets


def parquet_rows(content: bytes, origin: str, wanted: Container[str]) -> list[Row]:
    """Read the wanted columns and those of text or numbers. Others, such as media, are named but left unread."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with unreadable(f"{origin} is not a readable Parquet file", "Save it again."):
        file = pq.ParquetFile(pa.BufferReader(content))
        names = file.schema_arrow.names
        check_limits(origin, rows=file.metadata.num_rows, columns=len(names))
        numbers = (pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.float32(), pa.float64())
        columns = [
            field.name
            for field in file.schema_arrow
            if (column_key(field.name) in wanted or "string" in str(field.type) or field.type in numbers)
            and not any(field.type.field(index).name == "bytes" for index in range(field.type.num_fields))
        ]
        groups = [file.metadata.row_group(index) for index in range(file.metadata.num_row_groups)]
        unpacked = sum(group.total_byte_size for group in groups)
        check_limits(f"{origin}, once unpacked,", size=unpacked)
        # pyarrow aborts the process when asked about a damaged column, but a scan raises, in little memory.
        file.scan_contents()
        values = sum(group.column(index).num_values for group in groups for index in range(group.num_columns))
        check_limits(origin, values=values)
        # With dictionary encoding, one stored text can expand in every row. Small batches bound the memory used.
        batch_rows = max(1, min(4096, limits.MAX_FILE_BYTES // max(unpacked, 1)))
        unread = [(name, None) for name in names if name not in columns]
        rows: list[Row] = []
        size = 0
        for batch in file.iter_batches(batch_size=batch_rows, columns=columns, use_threads=False):
            for record in batch.to_pylist():
                size += sum(len(str(value)) for value in record.values())
                check_limits(f"{origin}, once unpacked,", size=size)
                rows.append(Row.of(f"{origin}, row {len(rows) + 1}", [*record.items(), *unread]))
        return rows
