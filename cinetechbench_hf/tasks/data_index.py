"""A data folder's name, and where the folder was when it was scored, so that a report can show its pictures.

The place is kept in the cache, because results are shared and must not hold a user's paths.
"""

import os
from contextlib import suppress
from pathlib import Path

from ..benchmark.sources import Source, open_source
from ..cache import Store
from ..errors import InputError
from ..results import Result
from ..signature import Signature

_STORE = Store("data")


def _folder(source: Source) -> Path | None:
    folder = Path(source.name).expanduser()
    return folder.resolve() if source.name != "sample" and folder.is_dir() else None


def folder_name(source: Source) -> str:
    """Give the folder's own name, without its path, or else the Hub id."""
    return folder.name if (folder := _folder(source)) else source.name


def remember_data(source: Source, stamp: str) -> None:
    if stamp.startswith("custom@") and (folder := _folder(source)):
        _STORE.keep(stamp, os.fsencode(folder))


def is_data_of(signature: Signature, source: Source) -> bool:
    """Tell whether a source has exactly the items that a signature names."""
    configs = signature.configs or [signature.fields["task"]]
    if not set(configs) <= set(source.configs):
        return False
    return source.stamp(configs).rpartition("@")[2] == signature.conditions["data"]


def data_at_hand(result: Result, given: Source | None) -> Source | None:
    """Give the data of a result if it is `given`, is the sample, or is still in its folder. Nothing is downloaded."""
    if given and is_data_of(result.signed, given):
        return given
    if result.agreed_data_kind == "sample":
        return open_source("sample")
    folder = _STORE.find(result.settings.get("data", ""))
    with suppress(InputError):
        if folder and is_data_of(result.signed, source := open_source(Path(os.fsdecode(folder)))):
            return source
    return None
