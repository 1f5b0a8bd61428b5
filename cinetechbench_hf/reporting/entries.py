"""A leaderboard's entry."""

from .board import Entry, Reply  # noqa: F401
