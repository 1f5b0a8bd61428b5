"""Fetching and caching a benchmark's official files."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ..errors import InputError, gist, shorten
from ..feedback import log, progress
from ..formats.files import MEDIA_SUFFIXES, file_digest, write_bytes

_DOWNLOADS_AT_ONCE = 4
_ALTERNATIVES = (
    "Use {data} with a folder of upstream's annotation files, a folder made by `cinetechbench build`, or a Hub id; "
    "or try the tool on the rendered sample with {data=sample}."
)


def checked_files(base_url: str, checksums: Mapping[str, str], folder: Path, what: str) -> list[Path]:
    """Give these files in `folder`, downloading any that it lacks or holds damaged."""
    for name, checksum in checksums.items():
        if not ((folder / name).is_file() and file_digest(folder / name) == checksum):
            write_bytes(folder / name, _download(f"{base_url.rstrip('/')}/{quote(name)}", checksum, what))
    return [folder / name for name in checksums]


def _download(url: str, checksum: str, what: str) -> bytes:
    import httpx

    from ..network import TryAgain, http_client, retry_after, retrying

    def get() -> httpx.Response:
        response = client.get(url)
        if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise TryAgain(f"status {response.status_code}", asked_wait=retry_after(response.headers))
        return response

    log.info("Fetching %s", url)
    try:
        with http_client(follow_redirects=True, timeout=30) as client:
            response = retrying(httpx.TransportError)(get)
    except (TryAgain, httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"Cannot reach {what} at {url} ({gist(error)}).", _ALTERNATIVES) from error
    if not response.is_success:
        raise InputError(f"Cannot reach {what} at {url} (status {response.status_code}).", _ALTERNATIVES)
    if hashlib.sha256(response.content).hexdigest() != checksum:
        raise InputError(f"{url} does not match its checksum, so it was not used. Try again.", _ALTERNATIVES)
    return response.content


def from_hub(repo: str, patterns: list[str], what: str) -> Path:
    """Give a cached copy of a Hub dataset's files that match. Offline, the last cached copy is used."""
    from huggingface_hub import snapshot_download

    with _hub_errors(repo, what):
        return Path(snapshot_download(repo, repo_type="dataset", allow_patterns=patterns))


def hub_file(repo: str, revision: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    with _hub_errors(repo, f"{name} of {repo}"):
        return Path(hf_hub_download(repo, name, repo_type="dataset", revision=revision))


def hub_files(repo: str, revision: str, names: Sequence[str], folder: Path) -> None:
    """Download files into a folder. One that the dataset lacks stays absent, for the caller to report."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def download(name: str) -> None:
        with suppress(RemoteEntryNotFoundError):
            hf_hub_download(repo, name, repo_type="dataset", revision=revision, local_dir=folder)

    with _hub_errors(repo, f"the media in {repo}"), ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        list(progress("Fetching", len(names), "file", iterable=pool.map(download, names)))


def unpack(archive: Path, folder: Path) -> None:
    """Copy the stills and clips out of an uncompressed tar file. `folder` appears only once it is whole."""
    import tarfile
    import tempfile

    log.info("Unpacking %s", archive.name)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch, tarfile.open(archive, "r:") as tar:
            (staging := Path(scratch, "files")).mkdir()
            for member in tar:
                name = PurePosixPath(member.name.replace("\\", "/"))
                # A sparse file can be far larger than the archive.
                is_plain = member.isdir() or (member.isfile() and not member.issparse())
                if not is_plain or ".." in name.parts or not (staging / name).is_relative_to(staging):
                    raise tarfile.TarError(f"'{shorten(member.name)}' is not a plain file inside it")
                if name.suffix.lower() in MEDIA_SUFFIXES and (content := tar.extractfile(member)):
                    (staging / name).parent.mkdir(parents=True, exist_ok=True)
                    with (staging / name).open("wb") as file:
                        shutil.copyfileobj(content, file)
            if not folder.is_dir():  # another process may have been quicker
                staging.rename(folder)
    except tarfile.TarError as error:
        raise InputError(f"{archive} was not unpacked: {gist(error)}. Delete it, and download it again.") from error
    except OSError as error:
        raise InputError(f"Cannot unpack {archive} into {folder}: {error.strerror or error}.") from error


@contextmanager
def _hub_errors(repo: str, what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client's errors share no base class across its releases
        if isinstance(error, OSError) and error.filename:
            raise InputError(
                f"Cannot keep {repo} on disk ({gist(error)}). Set HF_HOME to a writable folder."
            ) from error
        raise InputError(f"Cannot reach {what} on the Hugging Face Hub ({gist(error)}).", _ALTERNATIVES) from error
