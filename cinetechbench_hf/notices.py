"""Warnings that programs can tell apart without reading them."""

from typing import Self


class Notice(str):
    """A warning's text, with a code that stays the same when the wording changes."""

    code: str | None  # None if it was stored with only its text

    def __new__(cls, code: str | None, text: str) -> Self:
        notice = super().__new__(cls, text)
        notice.code = code
        return notice

    def __reduce__(self) -> tuple[type[Self], tuple[str | None, str]]:
        return type(self), (self.code, str(self))


def code_of(warning: str) -> str | None:
    """Give a warning's code, or None if it was stored with only its text."""
    return warning.code if isinstance(warning, Notice) else None
