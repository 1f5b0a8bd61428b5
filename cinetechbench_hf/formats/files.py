"""Writing files so that a full disk or an interrupt never damages what was there."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputError


def check_outside_hub_cache(path: Path) -> None:
    """Refuse a path in the Hub's cache, or a link into it. Its files are shared between revisions."""
    if any(map(_is_hub_cache, (*path.parent.resolve().joinpath(path.name).parents, *path.resolve().parents))):
        raise InputError(
            f"Cannot write {path}: it is in the Hub's cache, or is a link into it, and other downloads share those "
            "files. Work on a copy, such as `hf download REPO --local-dir FOLDER` makes."
        )


def _is_hub_cache(folder: Path) -> bool:
    """Go by the layout, since a cache can be anywhere: a repository's own folders, or the blobs that all share."""
    own = ("blobs", "snapshots")
    if folder.name in own and all(folder.with_name(name).is_dir() for name in own):
        return True
    return (folder / ".huggingface-shared-blobs").exists()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which takes the place of `path` once the block succeeds."""
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file. Give a file name.")
    check_outside_hub_cache(path)
    target = path.resolve()  # a link keeps pointing at the new content
    scratch = target.with_name(f".{secrets.token_hex(6)}.partial{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Nothing there was changed.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", "backslashreplace"))


def file_digest(path: Path) -> str:
    """Give the SHA-256 of a file's content, in hex."""
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
