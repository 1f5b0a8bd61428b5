"""Putting results on a model card, and leaving the rest of it as it was."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError, shorten, some
from ..feedback import log
from ..formats.files import check_outside_hub_cache, write_text
from ..formats.text import decode, read_bytes
from ..records import StrPath
from ..reporting.names import benchmark_titles
from ..reporting.reading import Results, marks, read_results
from ..results import Result
from .card_entries import KEY, CardEntry, card_entries, eval_results_files
from .card_table import with_table
from .front_matter import FrontMatter


def update_card(
    results: Results, readme: StrPath, *, name: str | None = None, dataset: str | None = None
) -> list[Path]:
    """Merge results into a README's `model-index` and table, and write `.eval_results/`. Give the files that changed.

    `name` is the model's name in `model-index`. The default is the name that is there, or else the first result's.
    `dataset` is the Hub id that `.eval_results` names. The default is the benchmark's own, and other data has none.
    """
    path = Path(readme)
    check_outside_hub_cache(path)  # before `.eval_results/` is written beside a link
    entries = announced_entries(results)
    old = read_bytes(path) if path.exists() else b""
    files = {path.parent / file: text for file, text in eval_results_files(entries, dataset).items()}
    files[path] = merged_card(card_text(old, str(path)), entries, str(path), name=name)
    changed = [file for file, text in files.items() if not file.is_file() or read_bytes(file) != text.encode()]
    for file in changed:
        write_text(file, files[file])
    return changed


def card_metadata(results: Sequence[Result]) -> str:
    """Give the front matter that a new card would get."""
    return _with_entries("", card_entries(results), "The card", None, None)


def announced_entries(results: Results) -> list[CardEntry]:
    read = read_results(results)
    entries = card_entries(read)
    for labels in dict.fromkeys(" and ".join(marks(result)) for result in read):
        if labels:
            log.warning(
                "Results marked %s go on the card under that label, not as %s scores.", labels, benchmark_titles(read)
            )
    if len(models := dict.fromkeys(result.model for result in read)) > 1:
        log.warning("The results name several models (%s). All go on this one card.", some(models))
    return entries


def card_text(content: bytes, origin: str) -> str:
    """Decode a card, keeping its line endings."""
    if b"\0" not in content and not content.startswith(codecs.BOM_UTF8):
        try:
            return content.decode("utf-8")
        except UnicodeDecodeError:
            pass
    text = decode(content, origin)
    log.warning("%s is saved again as UTF-8 without a byte-order mark, which is all that the Hub reads.", origin)
    return text.replace("\n", "\r\n") if b"\r\n" in content.replace(b"\0", b"") else text


def merged_card(
    card: str, entries: Sequence[CardEntry], origin: str, *, name: str | None = None, default_name: str | None = None
) -> str:
    merged = _with_entries(card, entries, origin, name, default_name)
    models = FrontMatter(merged, origin).data["model-index"]
    ours = [(str(model.get("name")), each) for model in models for each in model.get("results") or () if _key(each)]
    return with_table(merged, ours, origin)


def _with_entries(
    card: str, entries: Sequence[CardEntry], origin: str, name: str | None, default_name: str | None
) -> str:
    if card.lstrip().startswith("{") and '"format_version"' in card[:200]:
        raise InputError(f"{origin} is a result file, not a model card. Give the README.md to put the results on.")
    matter = FrontMatter(card, origin)
    models = matter.data.get("model-index") or []
    if not (isinstance(models, list) and all(map(_is_model, models))):
        raise InputError(f"{origin}: model-index must be a list, each item with a name and a list of results. Mend it.")
    place = _place(models, name, entries[0].result.model, origin)
    model = models[place] if place < len(models) else {}
    named = {"name": shorten(name or default_name or entries[0].result.model, 200)} if "name" not in model else {}
    results = list(model.get("results") or [])
    for entry in entries:
        keys = [_key(each) for each in results]
        if entry.key in keys:
            results[keys.index(entry.key)] = _updated(results[keys.index(entry.key)], entry.model_index())
        else:
            results.append(entry.model_index())
    models = [*models[:place], model | named | {"results": results}, *models[place + 1 :]]
    return matter.edited(matter.data | {"model-index": models})


def _is_model(model: object) -> bool:
    return isinstance(model, dict) and isinstance(model.get("results"), list | None)


def _place(models: Sequence[dict[str, Any]], name: str | None, scored: str, origin: str) -> int:
    """Choose the item of `model-index` that the results belong to; one past the end means a new one."""
    listed = [str(model.get("name")) for model in models]
    if (name or scored) in listed:
        return listed.index(name or scored)
    if name is not None or len(models) < 2:
        return len(models) if name is not None else 0
    raise InputError(f"{origin}: model-index lists several models ({some(listed)}). Choose one with --name.")


def _key(entry: Any) -> object:
    for step in ("dataset", "args", KEY):
        entry = entry.get(step) if isinstance(entry, dict) else None
    return entry


def _updated(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """Renew one of our entries. Keys that the card's owner added to it, such as `source`, stay."""
    return old | {
        key: _updated(old[key], value) if isinstance(value, dict) and isinstance(old.get(key), dict) else value
        for key, value in new.items()
    }
