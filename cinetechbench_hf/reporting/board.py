"""A leaderboard: a folder or a Hub dataset of entries, which whoever shows it scores again."""

import json
import os
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from ..benchmark.sources import Data, open_source
from ..errors import CineTechBenchError, InputError, gist, shorten
from ..feedback import each_message_once, log, progress
from ..formats.text import read_json
from ..records import StrPath
from ..results import Result
from ..scoring.statistics import Difference
from .compare import paired_tests
from .entries import STORE, Listed, Sources, listed
from .paper import PaperTable, summary
from .ranking import Ranking, rankings
from .scorecard import ENTRIES, is_on_hub


@dataclass(frozen=True)
class Board:
    """`failures` says, by file, why an entry is left out."""

    name: str
    results: Sequence[Result]
    failures: dict[str, str] = field(default_factory=dict)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """Those that were scored again come first, and then those with the most entries."""
        found = rankings(self.results, _cached_tests)
        return sorted(found, key=lambda each: (not each.results[0].items, -len(each.entries)))

    @cached_property
    def summary(self) -> PaperTable | None:
        return summary(self.results)


def open_board(board: StrPath, data: Data = None) -> Board:
    """Read a folder or a Hub dataset that `submit` filled, and score its entries' replies. The scores are cached.

    `data` is needed for entries on neither the sample nor a published benchmark. A bad entry is left out and named.
    """
    folder = _folder_of(board)
    files = sorted((folder / ENTRIES).glob("*.json"))
    sources = Sources(None if data is None else open_source(data))
    results, failures = [], {}
    with each_message_once(), progress("Scoring", len(files), "entry") as bar:
        for file in files:
            try:
                results.append(listed(read_json(file), sources))
            except Exception as error:  # anyone may have written the file, and no entry may take the board down
                reason = error.message() if isinstance(error, CineTechBenchError) else f"It is damaged: {gist(error)}"
                failures[shorten(file.name)] = reason.replace(str(file), "The file")
                log.warning("The entry %s is left out. %s", shorten(file.name), reason)
            bar.update()
    return Board(os.fspath(board) if is_on_hub(board) else folder.resolve().name, results, failures)


def _folder_of(board: StrPath) -> Path:
    if not is_on_hub(board):
        if not (folder := Path(board).expanduser()).is_dir():
            raise InputError(f"The board {board} is neither a folder nor a Hub id such as owner/name.")
        return folder
    from ..benchmark.fetching import from_hub

    try:
        return from_hub(os.fspath(board), [f"{ENTRIES}/*.json"], f"the board '{board}', which is not a folder here,")
    except InputError as error:  # its remedy is about data
        raise InputError(error.finding) from error


def _cached_tests(first: Result, second: Result, keys: Collection[str]) -> dict[str, Difference]:
    if not (first.items and second.items):
        return {}
    if not (isinstance(first, Listed) and isinstance(second, Listed)):
        return paired_tests(first, second, keys)
    key = " ".join([first.digest, second.digest, *keys])
    if (content := STORE.find(key)) is None:
        content = json.dumps({name: asdict(each) for name, each in paired_tests(first, second, keys).items()}).encode()
        STORE.keep(key, content)
    return {name: Difference(**each) for name, each in json.loads(content).items()}
