"""Scoring: from a model's predictions or clips to a `Result`, with one module or folder for each task."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..results import Result


def score_function(task: str) -> Callable[..., "Result"]:
    """Give `score_qa`, `score_description` or `score_generation`. The package loads each on first use."""
    function: Callable[..., Result] = resolve_name(f"cinetechbench_hf:score_{task}")
    return function
