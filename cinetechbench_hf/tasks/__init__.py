"""Scoring: from a model's predictions or clips to a `Result`, with one module or folder for each task."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..results import Result

# They load on demand, so that scoring answers imports nothing about video.
_MODULES = {"qa": ".answers", "description": ".descriptions", "generation": ".generation.score"}


def score_function(task: str) -> Callable[..., "Result"]:
    """Give `score_qa`, `score_description` or `score_generation`."""
    function: Callable[..., Result] = getattr(import_module(_MODULES[task], __package__), f"score_{task}")
    return function
