"""The files that a run keeps.

A journal is a JSON Lines file of replies: locked while in use, appended to as replies arrive, and tidied at the end.
A record lies beside generated videos, and says how they were made.
"""

import json
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import BinaryIO, NotRequired, TypedDict, TypeGuard

from ..errors import InputError, shorten
from ..feedback import log
from .files import check_outside_hub_cache, write_text
from .text import decode, json_values, read_bytes

RECORD = "run.json"
_ROW_START = '{"id"'


class Extras(TypedDict, total=False):
    refusal: str | None
    repeat: int  # these two tell apart the trials of one item, and are left out where they are 0
    rotation: int
    caveats: list[str]
    earlier_replies: list[str]  # unreadable ones, under --reask
    superseded: list["RunRow"]  # replies to earlier forms of the question, which count again if it changes back
    score: float  # for Yes
    input_tokens: int | None
    output_tokens: int | None


class RunRow(Extras):
    """One line of the file, as it is stored. Keys that a user has added are kept."""

    id: str
    config: NotRequired[str]
    prediction: str
    status: str
    error: NotRequired[str | None]  # why the call failed; then the item is asked again
    settings: Mapping[str, object]
    sha256: NotRequired[Mapping[str, str]]  # of the prompt and the media


def row_key(name: str, repeat: int, rotation: int) -> str:
    return f"{name}\0{repeat}\0{rotation}" if repeat or rotation else name


def key_of_row(row: RunRow) -> str:
    return row_key(row["id"], row.get("repeat", 0), row.get("rotation", 0))


class Journal:
    """The latest row of each key. The file is not touched before the first `add`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows, self._untidy = read_rows(path) if path.exists() else ({}, False)
        self._file: BinaryIO | None = None
        self._lock = threading.Lock()
        self._accepted = self._closed = False

    def accept(self, rows: Sequence[RunRow]) -> None:
        """Take the file as this run's own, with these rows in place of those that it holds."""
        self._untidy |= list(rows) != list(self.rows.values())
        self.rows = {key_of_row(row): row for row in rows}
        self._accepted = True

    def add(self, row: RunRow) -> None:
        with self._lock:
            if self._closed:  # a call that was in flight at Ctrl-C
                return
            try:
                if self._file is None:
                    self._rewrite()  # so that no new row is glued to a torn one
                    self._file = self.path.open("ab", buffering=0)
                self._untidy = True
                line = memoryview(_line(row).encode())
                while line:
                    line = line[self._file.write(line) :]
            except OSError as error:
                self._closed = True
                raise InputError(
                    f"Cannot write {self.path}: {error.strerror}. The replies so far are safe: fix that, and run the "
                    "same command again."
                ) from error
            self.rows[key_of_row(row)] = row

    def close(self, order: Sequence[str]) -> None:
        """Leave one row per key, in the benchmark's order."""
        with self._lock:
            self._closed = True
            if self._file is not None:
                self._file.close()
            if self._accepted and self._untidy:
                self.rows = {name: self.rows[name] for name in order if name in self.rows} | self.rows
                self._rewrite()

    def _rewrite(self) -> None:
        write_text(self.path, "".join(_line(row) for row in self.rows.values()))


@contextmanager
def open_journal(path: Path, order: Sequence[str]) -> Iterator[Journal]:
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file. Give a file name, such as replies.jsonl.")
    with locked(path):
        journal = Journal(path)
        try:
            yield journal
        except BaseException:
            with suppress(InputError):  # the first error says more
                journal.close(order)
            raise
        journal.close(order)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs off a path. The system frees the lock of a killed process."""
    from filelock import FileLock, Timeout

    check_outside_hub_cache(path)
    target = path.resolve()
    with ExitStack() as held:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(target.with_name(f".{target.name}.lock"), timeout=0))
        except Timeout:
            raise InputError(f"Another run is writing {path}.", "Wait for it to end, or give another {out}.") from None
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.", "Give another {out}.") from error
        yield


def read_rows(path: Path) -> tuple[dict[str, RunRow], bool]:
    """Give the latest row of each key, and whether the file holds anything else."""
    text = decode(_without_zeros_at_end(read_bytes(path)), str(path)).rstrip()
    head, _, last = text.rpartition("\n")
    torn = _is_torn(last, alone=not head)
    values = json_values(head if torn else text, str(path))
    rows: dict[str, RunRow] = {}
    for line, row in values:
        if not _is_run_row(row):
            raise InputError(
                f"{path}, line {line}: `cinetechbench run` did not write this, so the file is left as it is.",
                "Give another {out}.",
            )
        earlier = rows.get(key_of_row(row))
        if earlier is not None and not earlier.get("error") and earlier != row:
            raise InputError(f"{path}, line {line}: '{shorten(row['id'])}' has a second reply. Remove one of the two.")
        rows[key_of_row(row)] = row
    if torn:
        log.warning("%s ends in a torn row, which is dropped: %s", path, shorten(last, 60))
    return rows, torn or len(rows) < len(values)


def _without_zeros_at_end(content: bytes) -> bytes:
    """A power cut can leave zeros where the last rows were to go. UTF-16 text ends in a zero of its own."""
    return content if b"\0" in content[:4] and content.strip(b"\0") else content.rstrip(b"\0")


def _is_torn(line: str, *, alone: bool) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        # A file of one unreadable line may be somebody's notes, and a lone bracket closes indented JSON.
        start = line.strip()[: len(_ROW_START)]
        return bool(start) and (_ROW_START.startswith(start) if alone else start[0] == "{")
    return False


def _is_run_row(row: object) -> TypeGuard[RunRow]:
    kinds = {"id": str, "prediction": str, "status": str, "settings": dict}
    return (
        isinstance(row, dict)
        and all(isinstance(row.get(key), kind) for key, kind in kinds.items())
        and all(isinstance(row.get(key, 0), int) for key in ("repeat", "rotation"))
        and isinstance(superseded := row.get("superseded", []), list)
        and all(map(_is_run_row, superseded))
    )


def _line(row: RunRow) -> str:
    return json.dumps(row) + "\n"


@dataclass(frozen=True)
class Record:
    settings: dict[str, object]
    sha256: dict[str, dict[str, str]]  # of each clip's prompt and original, by `clip_key`


def read_record(folder: Path) -> Record | None:
    """Give None unless a run wrote the folder's record."""
    if not os.path.isfile(folder / RECORD):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        return None
    import msgspec

    try:
        return msgspec.json.decode((folder / RECORD).read_bytes(), type=Record)
    except msgspec.DecodeError:
        return None


def write_record(folder: Path, record: Record) -> None:
    write_text(folder / RECORD, json.dumps(asdict(record), indent=1) + "\n")
