"""What turns a video into a camera path. To add an estimator, write its module and give it a line in the table."""

import inspect
from collections.abc import Callable
from functools import partial

from ...errors import InputError, shorten
from .builtin import ESTIMATOR, open_builtin
from .colmap import open_colmap
from .estimator import Estimator, PoseFunction, open_function
from .monst3r import open_monst3r

__all__ = ["ESTIMATORS", "Estimator", "PoseFunction", "open_estimator"]

# Each takes its own options as keywords, and checks them before any work is done.
ESTIMATORS: dict[str, Callable[..., Estimator]] = {
    "builtin": open_builtin,
    "monst3r": open_monst3r,
    "colmap": open_colmap,
}
_OTHER_NAMES = {None: "builtin", ESTIMATOR: "builtin"}


def open_estimator(name: str | PoseFunction | None = None, **options: object) -> Estimator:
    """Give the estimator of this name, or a user's function as one. Options that are None were not given."""
    make = partial(open_function, name) if callable(name) else ESTIMATORS.get(_OTHER_NAMES.get(name) or str(name))
    if make is None:
        raise InputError(f"There is no estimator '{shorten(name)}'. Choose {' or '.join(map(repr, ESTIMATORS))}.")
    given = {option: value for option, value in options.items() if value is not None}
    for option in given.keys() - inspect.signature(make).parameters.keys():
        owner = next(each for each in ESTIMATORS if option in inspect.signature(ESTIMATORS[each]).parameters)
        raise InputError(
            f"That option is for the estimator {owner}.", f"Give {{{option}}} with {{estimator={owner}}}, or neither."
        )
    return make(**given)
