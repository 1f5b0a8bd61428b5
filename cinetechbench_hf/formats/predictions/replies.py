"""Which cells of a predictions file stand for a failed call, which replies cannot be scored, and what was asked."""

import math
import re
import sys
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from string import ascii_lowercase

from ... import limits
from ...errors import InputError, shorten
from ...records import Prediction
from ..rows import as_text, is_blank, literal_of

_HARNESS_FAILURES = ("Failed to obtain answer via API", "[LMMS_EVAL_")  # VLMEvalKit's, and all of lmms-eval's
_WORD = re.compile(r"(?!nan|true|false)\b[^\W\d]{2}", re.I)
_DECIMAL_COMMA = re.compile(r"(?!-?[1-9]\d{0,2},\d{3}$)-?\d+,\d+(?:[eE][+-]?\d+)?")  # 1,234 could be either
# How tables say that nothing went wrong: a zero, a dash, empty brackets, or a word. Excel translates FALSE.
_NO_ERROR = re.compile(
    r"[\W_0]*+(?:(?<=0)e[+-]?\d+|false|falsch|faux|falso|onwaar|f|no|n|none|null|nil|nan|nat|n/?a|n\.a|undefined|ok|okay"
    r"|success|no[ _]errors?|无|否)?[\W_]*",
    re.I,
)


def reply_of(name: str, value: object, origin: str) -> Prediction:
    """Give the prediction that a cell holds. One that holds no usable text fails alone."""
    try:
        text = as_text(value, origin)
    except InputError as error:
        return unscorable(Prediction(name, "", origin=origin), str(error))
    if text.lstrip().startswith(_HARNESS_FAILURES):
        return Prediction(name, "", error=text.strip(), origin=origin)
    return Prediction(name, text, origin=origin)


def unscorable(prediction: Prediction, reason: str) -> Prediction:
    return replace(prediction, text="", error=reason, recorded_choice=None, unscorable=True)


def prompt_in(fields: Mapping[str, object]) -> str:
    """A `question` is the whole prompt only where the options do not stand apart."""
    keys = ("input", "prompt") if options_in(fields) else ("input", "prompt", "question")
    return next((text for key in keys if isinstance(text := fields.get(key), str) and text), "")


def options_in(fields: Mapping[str, object]) -> tuple[str, ...]:
    """Give the texts in the columns A, B and so on, or in one cell that holds a list or a mapping by letter."""
    cell = next((fields[key] for key in ("options", "choices") if not is_blank(fields.get(key))), fields)
    if isinstance(cell, str):
        cell = literal_of(cell)
    if hasattr(cell, "tolist"):  # pandas holds a list as an array
        cell = cell.tolist()
    if isinstance(cell, Mapping):
        lettered = {str(key).lower(): text for key, text in cell.items() if not is_blank(text)}
        letters = takewhile(lambda letter: letter in lettered or letter in "abcd", ascii_lowercase)
        cell = [lettered[letter] for letter in letters if letter in lettered]
    if not isinstance(cell, list | tuple) or not all(isinstance(each, str | int | float) for each in cell):
        return ()
    texts = tuple(str(each).strip() for each in cell)
    # Such columns may also hold each option's probability, or only its letter.
    return texts if len(texts) > 1 and any(map(_WORD.search, texts)) else ()


def score_of(cell: object, origin: str) -> float | None:
    """Give a `score` cell's number, or None where it has none. JSON cannot hold an infinity, so that is clamped."""
    text = as_text(cell, origin).strip()
    if text.lower() in ("", "none", "null", "na", "n/a"):
        return None
    try:
        score = float(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        raise InputError(f"{origin}: the score '{shorten(text)}' is no number. Write it as in 0.75.") from None
    return None if math.isnan(score) else max(-sys.float_info.max, min(score, sys.float_info.max))


def failure_of(cell: object) -> str | None:
    """Give what an `error` cell says went wrong, or None if it says that nothing did."""
    return None if _says_nothing(cell) else as_text(str(cell)[: limits.MAX_TEXT_CHARS], "The error")


def _says_nothing(cell: object) -> bool:
    if isinstance(cell, Mapping | list):
        return all(map(_says_nothing, cell.values() if isinstance(cell, Mapping) else cell))
    return is_blank(cell) or bool(_NO_ERROR.fullmatch(unicodedata.normalize("NFKC", str(cell))))
