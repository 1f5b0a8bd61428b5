"""Proposing files to a repository on the Hub."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import CineTechBenchError, InputError, gist
from ..feedback import log
from ..formats.text import read_bytes

if TYPE_CHECKING:
    from huggingface_hub import HfApi


@contextmanager
def opening_on(repo: str, hint: str = "") -> Iterator["HfApi"]:
    """Give the Hub's client, and turn its errors into ours."""
    from huggingface_hub import HfApi

    try:
        yield HfApi()
    except CineTechBenchError:
        raise
    except Exception as error:  # the client's errors share no base class across its releases
        status = getattr(getattr(error, "response", None), "status_code", None)
        remedy = (
            "Check the id, and log in with `hf auth login` or set HF_TOKEN to a token that may write."
            if status in (401, 403, 404)
            else "Check the connection and try again."
        )
        raise InputError(f"Cannot open a pull request on {repo} ({gist(error)}). {remedy}{hint}") from error


def fetch(api: "HfApi", repo: str, kind: str, revision: str | None, file: str) -> bytes:
    from huggingface_hub.errors import RemoteEntryNotFoundError

    # Only the Hub's own "no such file" counts as empty. Taking a lost connection for it would wipe a card.
    with tempfile.TemporaryDirectory() as cache:
        try:
            return read_bytes(Path(api.hf_hub_download(repo, file, repo_type=kind, revision=revision, cache_dir=cache)))
        except RemoteEntryNotFoundError:
            return b""


def propose(
    api: "HfApi", repo: str, kind: str, revision: str | None, files: Mapping[str, bytes], title: str, description: str
) -> str | None:
    """Give the pull request's address: an earlier one's if it is still open, and None if no file would change."""
    from huggingface_hub import CommitOperationAdd

    changed = {file: content for file, content in files.items() if content != fetch(api, repo, kind, revision, file)}
    if not changed:
        return None
    title += f" ({hashlib.sha256(repr(sorted(changed.items())).encode()).hexdigest()[:8]})"
    for request in api.get_repo_discussions(
        repo, repo_type=kind, discussion_type="pull_request", discussion_status="open"
    ):
        if request.title == title:
            log.info("The same pull request is already open.")
            return request.url
    commit = api.create_commit(
        repo,
        [CommitOperationAdd(file, content) for file, content in changed.items()],
        repo_type=kind,
        commit_message=title,
        commit_description=description,
        create_pr=True,
        parent_commit=revision,
    )
    return commit.pr_url or commit.commit_url
