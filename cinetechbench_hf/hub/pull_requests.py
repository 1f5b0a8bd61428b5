"""Proposing files to a repository on the Hub."""

import hashlib
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from ..errors import CineTechBenchError, InputError, gist
from ..feedback import log
from ..formats.text import read_bytes

Read = Callable[[str], bytes]  # gives a file of the repository, which is empty if there is none


def propose(
    repo: str, kind: str, edit: Callable[[Read], Mapping[str, bytes]], title: str, description: str, hint: str = ""
) -> str | None:
    """Propose the files that `edit` gives, and give the pull request's address.

    That is an earlier one's if it is still open, and None if no file would change.
    """
    from huggingface_hub import CommitOperationAdd, HfApi
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def read(file: str) -> bytes:
        # Only the Hub's own "no such file" counts as empty. Taking a lost connection for it would wipe a card.
        with tempfile.TemporaryDirectory() as cache, suppress(RemoteEntryNotFoundError):
            return read_bytes(Path(api.hf_hub_download(repo, file, repo_type=kind, revision=head, cache_dir=cache)))
        return b""

    api = HfApi()
    try:
        head = api.repo_info(repo, repo_type=kind).sha
        if not (changed := {file: content for file, content in edit(read).items() if content != read(file)}):
            return None
        title += f" ({hashlib.sha256(repr(sorted(changed.items())).encode()).hexdigest()[:8]})"
        for each in api.get_repo_discussions(
            repo, repo_type=kind, discussion_type="pull_request", discussion_status="open"
        ):
            if each.title == title:
                log.info("The same pull request is already open.")
                return each.url
        commit = api.create_commit(
            repo,
            [CommitOperationAdd(file, content) for file, content in changed.items()],
            repo_type=kind,
            commit_message=title,
            commit_description=description,
            create_pr=True,
            parent_commit=head,
        )
    except CineTechBenchError:
        raise
    except Exception as error:  # the client's errors share no base class across its releases
        remedy = "Check the connection and try again."
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
            remedy = "Check the id, and log in with `hf auth login` or set HF_TOKEN to a token that may write."
        raise InputError(f"Cannot open a pull request on {repo} ({gist(error)}). {remedy}{hint}") from error
    return commit.pr_url or commit.commit_url
