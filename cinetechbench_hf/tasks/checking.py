from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError, shorten
from ..results import Result

checked = Result.checked


@contextmanager
def reading_items(result: Result, origin: str = "") -> Iterator[None]:
    """Guard code that looks inside a result's items and details, whose form loading does not check."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(
            f"{origin or result.model} has items that are damaged or incomplete "
            f"({type(error).__name__}: {shorten(error)}). Score the model again to write the file anew."
        ) from error
