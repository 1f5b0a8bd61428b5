"""Adding results to a leaderboard: in a folder, or as a pull request on a Hub dataset."""

import json
import math
import re
from pathlib import Path

from ..benchmark.sources import Data, open_source
from ..errors import InputError, shorten, some
from ..feedback import each_message_once, log
from ..formats.files import write_bytes
from ..metric_specs import format_value, title
from ..records import StrPath
from ..reporting.board import Sources, entries_of, listed
from ..reporting.scorecard import Results, is_on_hub, read_results
from ..results import Result
from .pull_requests import propose


def submit(
    results: Results, to: StrPath, *, data: Data = None, name: str | None = None, link: str | None = None
) -> list[str]:
    """Add results to a board: a folder or a Hub dataset. Give the files written, or the pull request's address.

    An entry holds the model's replies and settings, and no labels. It replaces the model's earlier one under the same
    conditions. `name` and `link` are the model's; one run as "hf:OWNER/NAME" links to its page on the Hub.
    `data` is needed for results on neither the sample nor a published benchmark.
    """
    read = read_results(results)
    models = dict.fromkeys(result.model for result in read)
    if (name or link) and len(models) > 1:
        raise InputError(f"The results are of several models: {some(models)}.", "{name} and {link} are for one.")
    if not name and "model" in models:
        raise InputError("A result does not name its model.", "Give {name}.")
    sources = Sources(None if data is None else open_source(data))
    files: dict[str, bytes] = {}
    with each_message_once():
        for result in read:
            for file, content in _files(result, sources, name or result.model, link or _hub_page(result.model)).items():
                if files.setdefault(file, content) != content:
                    raise InputError(
                        f"Two results of '{shorten(result.model)}' differ under the same settings. Give one."
                    )
    if is_on_hub(to):
        words, listing = f"Add {some([name] if name else models, 3)}", "\n".join(f"- {file}" for file in files)
        address = propose(str(to), "dataset", lambda _: files, words, listing, f" For a new folder, write ./{to}.")
        return [address] if address else []
    paths = {Path(to).expanduser() / file: content for file, content in files.items()}
    for path, content in paths.items():
        write_bytes(path, content)
    return [str(path) for path in paths]


def _hub_page(model: str) -> str:
    found = re.fullmatch(r"(?:hf|diffusers):(\w[\w.-]*/\w[\w.-]*)", model, re.ASCII)
    return f"https://huggingface.co/{found[1]}" if found and not Path(found[1]).exists() else ""


def _files(result: Result, sources: Sources, model: str, link: str) -> dict[str, bytes]:
    """Score each entry as the board will, so that a bad one is never sent, and a change of score is known before."""
    if link and not re.fullmatch(r"https?://[^\s\"<>]+", link):
        raise InputError(f"'{shorten(link)}' is not a web address.", "Give {link} one that starts with https://.")
    try:
        files = {entry.file: entry.to_bytes() for entry in entries_of(result, sources, model, link)}
        shown = [listed(json.loads(content), sources) for content in files.values()]
    except InputError as error:
        raise InputError(f"Cannot submit '{shorten(model)}'. {error.finding}", error.remedy) from error
    for each in shown:
        if not each.items:
            log.warning("A board cannot score the %s of %r again, and marks it as self-reported.", each.task, model)
        for config, part in each.parts.items():
            for metric, before in result.parts[config].metrics.items():
                if not math.isclose(now := part.metrics.get(metric, before), before, abs_tol=1e-9):
                    values = (format_value(metric, value) for value in (now, before))
                    log.warning("Scored again, %s is %s, where the result has %s.", title(metric), *values)
    return files
