"""Checking a result against its items, by working its figures out again as scoring did."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ..errors import InputError, shorten
from ..results import Result
from . import task_named
from .summaries import with_item_metrics

_FIGURES = ("metrics", "intervals", "groups", "group_intervals", "group_sizes", "baselines", "confusions")

Place = tuple[object, ...]  # the keys that lead to a figure


def checked(result: Result, origin: str = "") -> Result:
    """Refuse a result that states a figure which its items do not give. One from an older release may lack some."""
    origin = origin or _named(result)
    if not result.items:
        raise InputError(f"{origin} has no items, so its figures cannot be checked. Score the model again.")
    with reading_items(result, origin):
        has_repeats = len({(item.get("config"), item["id"]) for item in result.items}) < len(result.items)
        again = with_item_metrics(task_named(result.task).summarised(replace(result, counts={}, details={})))
    if has_repeats:
        raise InputError(f"{origin} holds an item twice: the file was edited or damaged. Score the model again.")
    # Some counts and details are of the run, and not of the items.
    stated = {name: getattr(result, name) for name in _FIGURES} | {
        "counts": {key: result.counts.get(key, 0) for key in again.counts},
        "details": {key: value for key, value in result.details.items() if key in again.details},
        "partial": result.partial and again.partial,
    }
    right = dict(_figures({name: getattr(again, name) for name in stated}))
    for place, value in _figures(stated):
        if not _is_same(value, right.get(place)):
            raise InputError(
                f"{origin} states {shorten(value)} for {shorten('/'.join(map(str, place)))}, but its items give "
                f"{shorten(right.get(place, 'none'))}: the file was edited or damaged. Score the model again."
            )
    return result


def _named(result: Result) -> str:
    return f"The result of '{shorten(result.model)}'"


def _figures(value: object, place: Place = ()) -> Iterator[tuple[Place, object]]:
    if isinstance(value, Mapping | list):
        for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _figures(inner, (*place, key))
    else:
        yield place, value


def _is_same(stated: object, right: object) -> bool:
    if isinstance(stated, float) and isinstance(right, float):
        return math.isclose(stated, right, rel_tol=1e-6, abs_tol=1e-9)
    return stated == right


@contextmanager
def reading_items(result: Result, origin: str = "") -> Iterator[None]:
    """Guard code that looks inside a result's items and details, whose form loading does not check."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(
            f"{origin or _named(result)} has items that are damaged or incomplete "
            f"({type(error).__name__}: {shorten(error)}). Score the model again to write the file anew."
        ) from error
