"""A row from any kind of file, whose keys match in any spelling."""

import ast
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .. import limits
from ..errors import InputError, shorten
from .names import column_key

_key = lru_cache(maxsize=4096)(column_key)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in text that was copied from a terminal


@dataclass(frozen=True, slots=True)
class Row:
    origin: str  # file and row, for messages
    values: dict[str, Any]  # by `column_key`
    names: tuple[Any, ...] = ()  # the keys as the file spells them

    @classmethod
    def of(cls, origin: str, pairs: Iterable[tuple[Any, Any]]) -> "Row":
        values: dict[str, Any] = {}
        names = []
        for name, value in pairs:
            key = _key(name)
            names.append(name)
            if key and key in values and not is_blank(values[key]):
                if not is_blank(value) and value != values[key]:
                    raise InputError(f"{origin}: two columns are named '{shorten(name)}', and they differ. Keep one.")
            elif key:
                values[key] = value
        return cls(origin, values, tuple(names))

    def get(self, *names: str) -> Any:
        """Give the first value that is not blank, or None."""
        for name in names:
            if (value := self.values.get(_key(name))) is not None and not is_blank(value):
                return value
        return None

    def text(self, *names: str) -> str:
        """Give a value as text, or "" where there is none."""
        return as_text(self.get(*names), f"{self.origin}: '{names[0]}'")

    def require(self, *names: str) -> str:
        text = self.text(*names)
        if not text:
            raise InputError(f"{self.origin}: the key '{names[0]}' is missing or empty. Add it.")
        return text


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and value != value)


def literal_of(text: str) -> Any:
    """Give the list or mapping that a cell spells as JSON or as Python, or None."""
    if text.lstrip().startswith(("[", "{", "(")) and len(text) <= limits.MAX_TEXT_CHARS:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(text.strip())
    return None


def as_text(value: Any, origin: str) -> str:
    """Give a cell's text. A list of one text is that text, and nothing (null, NaN) is ""."""
    if isinstance(value, list | tuple):
        if any(other != value[0] for other in value[1:]):
            raise InputError(f"{origin} holds {len(value)} different values, where one text is needed. Keep one.")
        return as_text(value[0], origin) if value else ""
    if isinstance(value, bytes):
        try:
            value = value.decode()
        except UnicodeDecodeError:
            raise InputError(f"{origin} holds bytes that are not UTF-8 text.") from None
    if isinstance(value, str):
        if len(value) > limits.MAX_TEXT_CHARS:
            raise InputError(f"{origin} is longer than the limit of {limits.MAX_TEXT_CHARS:,} characters.")
        text = _COLOUR_CODE.sub("", value)
        # JSON can spell half a surrogate pair, as where a reply was cut inside an emoji; no encoder takes one.
        return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if is_blank(value):
        return ""
    if hasattr(value, "__len__") or callable(value):
        raise InputError(f"{origin} holds a {type(value).__name__}, where a text is needed.")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
