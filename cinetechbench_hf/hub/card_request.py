"""Proposing results to a model on the Hub, as a pull request."""

import hashlib
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import CineTechBenchError, InputError, shorten
from ..feedback import log
from ..formats.text import read_bytes
from ..reporting.names import benchmark_titles
from ..reporting.reading import Results
from .card_entries import CardEntry
from .cards import README, announced_entries, card_files, card_text

if TYPE_CHECKING:
    from huggingface_hub import HfApi


def propose_card(results: Results, repo: str, *, name: str | None = None, dataset: str | None = None) -> str | None:
    """Open a pull request that puts results on a Hub model's card, and give its address.

    Gives None if the card already has them, and the earlier address if the same request is still open.
    """
    from huggingface_hub import HfApi

    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo):
        raise InputError(f"'{shorten(repo)}' is not the id of a model on the Hub. Write it as owner/name.")
    entries = announced_entries(results)
    try:
        return _propose(HfApi(), repo, entries, name, dataset)
    except CineTechBenchError:
        raise
    except Exception as error:  # the client's errors share no base class across its releases
        status = getattr(getattr(error, "response", None), "status_code", None)
        remedy = (
            "Check the id, and log in with `hf auth login` or set HF_TOKEN to a token that may write."
            if status in (401, 403, 404)
            else "Check the connection and try again."
        )
        reason = shorten(" ".join(str(error).split()) or type(error).__name__, 200)
        raise InputError(f"Cannot open a pull request on {repo} ({reason}). {remedy}") from error


def _propose(
    api: "HfApi", repo: str, entries: Sequence[CardEntry], name: str | None, dataset: str | None
) -> str | None:
    from huggingface_hub import CommitOperationAdd

    revision = api.model_info(repo).sha
    origin, old = f"{repo}/{README}", {README: _fetch(api, repo, README, revision)}
    card = card_text(old[README], origin)
    files = card_files(card, entries, origin, name=name, dataset=dataset, repo_name=repo.split("/")[1])
    old |= {file: _fetch(api, repo, file, revision) for file in files if file != README}
    new = {file: text.encode() for file, text in files.items()}
    changed = {file: content for file, content in new.items() if content != old[file]}
    if not changed:
        return None

    labels = ", ".join(dict.fromkeys(mark for entry in entries for mark in entry.marks))
    digest = hashlib.sha256(repr(sorted(changed.items())).encode()).hexdigest()[:8]
    benchmarks = benchmark_titles(entry.result for entry in entries)
    title = f"Add {benchmarks} results {f'marked {labels} ' if labels else ''}({digest})"
    for request in api.get_repo_discussions(repo, discussion_type="pull_request", discussion_status="open"):
        if request.title == title:
            log.info("The same pull request is already open.")
            return request.url
    commit = api.create_commit(
        repo,
        [CommitOperationAdd(file, content) for file, content in changed.items()],
        commit_message=title,
        commit_description="\n".join(f"- {entry.dataset[1]}: {entry.config}" for entry in entries),
        create_pr=True,
        parent_commit=revision,
    )
    return commit.pr_url or commit.commit_url


def _fetch(api: "HfApi", repo: str, file: str, revision: str | None) -> bytes:
    from huggingface_hub.errors import RemoteEntryNotFoundError

    # Only the Hub's own "no such file" counts as empty. Taking a lost connection for it would wipe the card.
    with tempfile.TemporaryDirectory() as cache:
        try:
            return read_bytes(Path(api.hf_hub_download(repo, file, revision=revision, cache_dir=cache)))
        except RemoteEntryNotFoundError:
            return b""
