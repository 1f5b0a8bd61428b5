"""A model's results on every part of a benchmark, and reading results however users give them."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeGuard

from ..errors import InputError, shorten
from ..formats.text import json_values, looks_like_json, read_text
from ..locations import SCORECARD
from ..records import StrPath
from ..results import FORMAT_VERSION, Result

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
ENTRIES = "entries"  # the folder that makes a board of its parent


@dataclass(frozen=True)
class Scorecard:
    """`parts` has a result for each config that was run, and `omitted` says why each other config was not."""

    model: str
    parts: Mapping[str, Result]
    omitted: Mapping[str, str]
    failed: bool = False  # a part is omitted because the model gave no reply to it
    overall: Result | None = None  # a task's parts as one, where the benchmark's headline spans them

    def results(self, *, by_part: bool = False) -> list[Result]:
        if by_part or self.overall is None:
            return list(self.parts.values())
        return [self.overall, *(part for part in self.parts.values() if part.task != self.overall.task)]

    def to_dict(self) -> dict[str, Any]:
        return dict(json.loads(self.to_json()))

    def to_json(self) -> str:
        parts = ",\n".join(f"{json.dumps(config)}: {result.to_json()}" for config, result in self.parts.items())
        head = f'"format_version": {FORMAT_VERSION},\n"model": {json.dumps(self.model)}'
        if self.overall:
            head += f',\n"overall": {self.overall.to_json()}'
        return f'{{\n{head},\n"parts": {{\n{parts}\n}},\n"omitted": {json.dumps(dict(self.omitted), indent=1)}\n}}'


Stored = Result | Scorecard | StrPath
Results = Stored | Iterable[Stored]


def is_on_hub(place: StrPath) -> bool:
    """A folder of the same name wins, and ./ before a name makes it a folder's."""
    return isinstance(place, str) and bool(HUB_ID.fullmatch(place)) and not Path(place).exists()


def is_board(place: object) -> TypeGuard[StrPath]:
    if not isinstance(place, str | PathLike):
        return False
    return Path(place, ENTRIES).is_dir() or (is_on_hub(place) and not str(place).lower().endswith(".json"))


def read_results(results: Results, *, by_part: bool = False) -> list[Result]:
    """Read and check results. A scorecard, or its folder, stands for its parts.

    Unless `by_part`, a scorecard's overall result replaces the parts that it covers.
    """
    given = [results] if isinstance(results, Result | Scorecard | str | PathLike) else results
    read = [result for each in given for result in _read(each, by_part)]
    if empty := [each.model for each in read if not each.metrics]:
        raise InputError(f"The result of '{shorten(empty[0])}' has no metrics. Score the model again.")
    if not read:
        raise InputError("There are no results. Give at least one Result, or the path of a result file.")
    return read


def _read(given: Stored, by_part: bool) -> list[Result]:
    if isinstance(given, Result):
        return [given.checked()]
    if isinstance(given, Scorecard):
        return [result.checked() for result in given.results(by_part=by_part)]
    if isinstance(given, str | PathLike):
        return results_in(Path(given), by_part=by_part)
    raise InputError(f"'{shorten(given)}' is not a result. Give a Result or the path of a result file.")


def results_in(path: Path, *, by_part: bool = False) -> list[Result]:
    """Read a result file, a scorecard, or the folder that holds a scorecard."""
    if path.is_dir():
        if not (path / SCORECARD).is_file():
            raise InputError(
                f"{path} is a folder without {SCORECARD}. Give result files, or the folder of a finished `eval`."
            )
        path /= SCORECARD
    text = read_text(path)
    values = json_values(text, str(path)) if looks_like_json(text) else []
    document = values[0][1] if len(values) == 1 else None
    if not (isinstance(document, Mapping) and "parts" in document and "task" not in document):
        return [Result.from_dict(document, origin=str(path))]
    parts = document["parts"]
    if document.get("format_version") != FORMAT_VERSION or not (isinstance(parts, Mapping) and parts):
        raise InputError(f"{path} is damaged, or from a later release. Run its `cinetechbench eval` again.")
    read = {config: Result.from_dict(part, origin=f"{path}, part {config},") for config, part in parts.items()}
    overall = Result.from_dict(document["overall"], origin=f"{path}, overall,") if "overall" in document else None
    return Scorecard("", read, {}, overall=overall).results(by_part=by_part)
