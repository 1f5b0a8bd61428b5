"""Putting results on a model card, in a local file or as a pull request on the Hub."""

import codecs
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError, shorten, some
from ..feedback import log
from ..formats.files import check_outside_hub_cache, write_bytes
from ..formats.text import decode, read_bytes
from ..records import StrPath
from ..reporting.names import benchmark_titles
from ..reporting.scorecard import HUB_ID, Results, read_results
from ..results import Result
from .card_entries import EVAL_RESULTS, KEY, CardEntry, card_entries, eval_results_files, with_table
from .front_matter import FrontMatter, Model
from .pull_requests import Read, propose

README = "README.md"


def update_card(
    results: Results, readme: StrPath, *, name: str | None = None, dataset: str | None = None
) -> list[Path]:
    """Merge results into a README's `model-index` and table, and write `.eval_results/`. Give the files that changed.

    `name` is the model's name in `model-index`. It is needed if the results and the card name different models.
    `dataset` is the Hub id that `.eval_results` names. The default is the benchmark's own, and other data has none.
    """
    path = Path(readme)
    check_outside_hub_cache(path)  # before `.eval_results/` is written beside a link
    entries = announced_entries(results)
    old = read_bytes(path) if path.exists() else b""
    contents = _card_files(old, entries, str(path), name, dataset)
    files = {path if file == README else path.parent / file: content for file, content in contents.items()}
    changed = [file for file, content in files.items() if not file.is_file() or read_bytes(file) != content]
    for file in changed:
        write_bytes(file, files[file])
    return changed


def propose_card(results: Results, repo: str, *, name: str | None = None, dataset: str | None = None) -> str | None:
    """Open a pull request that puts results on a Hub model's card, and give its address.

    Gives None if the card already has them, and the earlier address if the same request is still open.
    """
    if not HUB_ID.fullmatch(repo):
        raise InputError(f"'{shorten(repo)}' is not the id of a model on the Hub. Write it as owner/name.")
    entries = announced_entries(results)
    labels = ", ".join(dict.fromkeys(mark for entry in entries for mark in entry.marks))
    title = f"Add {benchmark_titles(entry.result for entry in entries)} results{f' marked {labels}' if labels else ''}"

    def edit(read: Read) -> dict[str, bytes]:
        return _card_files(read(README), entries, f"{repo}/{README}", name, dataset, repo.split("/")[1:])

    return propose(repo, "model", edit, title, "\n".join(f"- {entry.dataset[1]}: {entry.config}" for entry in entries))


def card_metadata(results: Sequence[Result]) -> str:
    """Give the front matter that a new card would get."""
    entries = card_entries(results)
    return FrontMatter("", "The card").with_index(_with_entries([], entries, _model_name([], entries, "The card")))


def announced_entries(results: Results) -> list[CardEntry]:
    """Give the card's entries, with a warning for each label such as SAMPLE or PARTIAL that they carry."""
    read = read_results(results)
    entries = card_entries(read)
    for labels in dict.fromkeys(" and ".join(entry.marks) for entry in entries if entry.marks):
        text = "Results marked %s go on the card under that label, not as %s scores."
        log.warning(text, labels, benchmark_titles(read))
    return entries


def card_text(content: bytes, origin: str) -> str:
    """Decode a card, keeping its line endings."""
    if b"\0" not in content and not content.startswith(codecs.BOM_UTF8):
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8")
    text = decode(content, origin)
    log.warning("%s is saved again as UTF-8 without a byte-order mark, which is all that the Hub reads.", origin)
    return text.replace("\n", "\r\n") if b"\r\n" in content.replace(b"\0", b"") else text


def _card_files(
    old: bytes,
    entries: Sequence[CardEntry],
    origin: str,
    name: str | None,
    dataset: str | None,
    known_as: Sequence[str] = (),
) -> dict[str, bytes]:
    """Give the new README and `.eval_results/`, by their paths. `known_as` serves where the card names no model."""
    card = card_text(old, origin)
    listed = _names(FrontMatter(card, origin).models)
    name = name or _model_name(listed or known_as, entries, origin)
    files = eval_results_files(entries, dataset)
    # These files name no model, so the Hub credits them to the repository's own.
    if files and listed and name != listed[0]:
        log.info("%s is left as it is, since it speaks for '%s'.", EVAL_RESULTS, shorten(listed[0]))
        files = {}
    files[README] = merged_card(card, entries, origin, name=name)
    return {file: text.encode(errors="backslashreplace") for file, text in files.items()}


def merged_card(
    card: str, entries: Sequence[CardEntry], origin: str, *, name: str | None = None, sole: bool = False
) -> str:
    """With `sole`, these entries replace all our earlier ones, and `name` may rename the model that held those."""
    matter = FrontMatter(card, origin)
    models = matter.models
    if sole:
        holders = _names([model for model in models if _ours(model)])
        name = name or next(iter(holders), None) or _model_name([], entries, origin)
        models = [_emptied_for(entries, model, name) for model in models]
    models = _with_entries(models, entries, name or _model_name(_names(models), entries, origin))
    ours = [(str(model.get("name")), each) for model in models for each in _ours(model)]
    return with_table(matter.with_index(models), ours, origin)


def _names(models: Sequence[Model]) -> list[str]:
    return [str(model["name"]) for model in models if "name" in model]


def _model_name(listed: Sequence[str], entries: Sequence[CardEntry], origin: str) -> str:
    """Give the listed name that matches every result's model, whole or as the end of a spec such as hf:OWNER/NAME."""
    scored = list(dict.fromkeys(shorten(entry.result.model, 200) for entry in entries))
    for name in sorted(listed or scored, key=len, reverse=True):
        if all(each == name or each.endswith((f":{name}", f"/{name}")) for each in scored):
            return name
    about = f"{origin} is about {some(listed)}" if listed else "A card is about one model"
    raise InputError(
        f"{about}, but the results are of {some(scored)}. Nothing was changed.",
        "If they do belong on this card, give {name} the model to put them under.",
    )


def _with_entries(models: Sequence[Model], entries: Sequence[CardEntry], name: str) -> list[Model]:
    place = next((place for place, model in enumerate(models) if str(model.get("name", name)) == name), len(models))
    model = models[place] if place < len(models) else {}
    results = list(model.get("results") or [])
    for entry in entries:
        keys = [_key(each) for each in results]
        if entry.key in keys:
            results[keys.index(entry.key)] = _updated(results[keys.index(entry.key)], entry.model_index())
        else:
            results.append(entry.model_index())
    return [*models[:place], model | {"name": model.get("name", name), "results": results}, *models[place + 1 :]]


def _ours(model: Model) -> list[Any]:
    return [each for each in model.get("results") or () if _key(each)]


def _emptied_for(entries: Sequence[CardEntry], model: Model, name: str) -> Model:
    """Rename a model that holds entries of ours, and drop those of them that `entries` will not renew."""
    if not _ours(model):
        return model
    kept = [None, *(entry.key for entry in entries)]
    return model | {"name": name, "results": [each for each in model["results"] if _key(each) in kept]}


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
