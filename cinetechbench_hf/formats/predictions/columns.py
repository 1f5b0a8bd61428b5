"""Which columns of a predictions file hold the ids and the replies."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeGuard

from ...errors import InputError, shorten, some
from ..files import name_key
from ..tables import Cells, Row, column_key, is_blank, unlisted


@dataclass(frozen=True)
class Hints:
    """What the caller knows about the items, which helps to tell a file's columns apart."""

    column: str | None = None  # the column of replies, as the user names it
    is_known: Callable[[str], bool] = lambda text: not text.isdecimal()  # whether a text is an item's id
    is_reference: Callable[[str, str], bool] = lambda name, text: False  # whether a text is that item's reference
    items_named: Callable[[str], Collection[str]] = lambda text: ()  # the ids of the items that a text could mean
    with_scores: bool = False  # whether a column `score` holds a score for Yes


NO_HINTS = Hints()


def _keys(names: str) -> frozenset[str]:
    return frozenset(map(column_key, names.split()))


IDS = _keys("""
    id ids item item_id sample_id question_id qid uid custom_id doc_id key name file files file_id file_name file_path
    path image image_id image_name image_file image_filename image_path img img_id img_name img_path still video
    video_id video_name video_file video_filename video_path clip clip_id clip_name index
""")
REPLIES = _keys("""
    prediction predictions pred preds predicted predict reply replies response responses output outputs raw raw_output
    raw_response raw_reply completion generation generated generated_text output_text response_text model_output
    model_response model_reply model_prediction model_answer predicted_answer pred_answer generated_answer
    generated_caption generated_description predicted_caption predicted_description model_caption model_description
    hypothesis
""")
# These names are used for references and for questions too, so they count only where no name above does.
MAYBE_REPLIES = _keys("answer answers caption captions description descriptions text choice content result letter")
STATE = _keys("score error status settings repeat rotation config model model_name")
_NOT_REPLIES = _keys("""
    prompt question category dimension task type annotation label url link source_url data_type timestamp time date
    notes note comment comments tokens latency row no number unnamed0 indexlevel0 options choices a b c d e f g h
""")
WANTED = IDS | REPLIES | MAYBE_REPLIES | STATE
_KNOWN_OTHER_COLUMNS = IDS | STATE | _NOT_REPLIES
_NAMES_A_REPLY = re.compile("pred|resp|repl|output|answer|caption|descri|generat|completion|choice|letter|guess")
_NAMES_NO_REPLY = re.compile(
    "^gt|gt$|gold|tru(?:e|th)|correct|right|ref(?:erence|$)|^ref|target|expected|solution|label$"  # references
    "|prompt|question|quer(?:y|ies)|input|instruction|option|reason|think|thought|rationale|explanation"
    "|token|time|seconds|length|len$|count|score|prob|confidence|status|format|config|ms$|id$"
)
_LONE_LETTER = re.compile(r"(?<![\w-])[A-H](?![\w-])(?! [a-z])", re.ASCII)
_WORDS_OF_A_DESCRIPTION = 8
_MOST_OPTIONS = 8


def header_score(cells: Cells) -> int:
    keys = {column_key(cell) for cell in cells if isinstance(cell, str) and len(cell) < 100}
    return bool(keys & IDS) + bool(keys & REPLIES or keys & MAYBE_REPLIES)


def id_column(rows: Sequence[Row], origin: str, hints: Hints) -> str:
    columns = _columns(rows)
    candidates = [name for name in columns if name in IDS]
    if not candidates:
        raise InputError(f"{origin} has no column of ids among: {_listed(rows, columns)}. Name it 'id'.")
    if len(candidates) == 1:
        return candidates[0]
    names = {name: [_name(row.get(name)) for row in rows] for name in candidates}
    # A row number beside a file name is common, and only one of them names items.
    fits = hints.is_known
    fitting = [name for name in candidates if any(text and fits(text) for text in names[name])] or candidates[:1]
    fitting.sort(key=lambda name: sum(len(hints.items_named(text)) > 1 for text in names[name]))
    for other in fitting[1:]:
        for name in (fitting[0], other):
            refuse_numbering_from_zero(names[name], origin, fits)
        for row, first, second in zip(rows, names[fitting[0]], names[other], strict=True):
            if _disagree(first, second, hints):
                raise InputError(
                    f"{row.origin}: the columns '{_listed(rows, fitting[:1])}' and '{_listed(rows, [other])}' "
                    "could both be the id, and they differ. Remove or rename one."
                )
    return fitting[0]


def refuse_numbering_from_zero(ids: Collection[str], origin: str, is_known: Callable[[str], bool]) -> None:
    numbers = {name.removesuffix(".0") for name in ids if name.removesuffix(".0").isdecimal()}
    if "0" in numbers and not is_known("0") and any(map(is_known, numbers)):
        raise InputError(
            f"{origin}: the replies are numbered from 0, but the questions from 1, so each would be scored against "
            "the wrong question. Give each reply its question's own id, or add 1 to every number."
        )


def _disagree(first: str, second: str, hints: Hints) -> bool:
    """An index and a path agree if they name one item. They may also both name none, in a row of another config."""
    if name_key(first) == name_key(second) or {*hints.items_named(first)} & {*hints.items_named(second)}:
        return False
    return hints.is_known(first) or hints.is_known(second)


def reply_column(rows: Sequence[Row], origin: str, ids: str, hints: Hints) -> str:
    """Give the column that the user names, or `prediction`, or the only one that could hold the replies.

    Gives "" for a file that holds only scores.
    """
    columns = _columns(rows)
    if hints.column is not None:
        if column_key(hints.column) not in columns:
            raise InputError(f"{origin} has no column '{shorten(hints.column)}'. It has: {_listed(rows, columns)}.")
        return column_key(hints.column)
    filled = [name for name in columns if any(row.get(name) is not None for row in rows)]
    if "prediction" in filled or {"prediction", "settings"} <= set(columns):  # `run` writes the settings
        return "prediction"
    candidates = [name for name in columns if name in REPLIES] or [name for name in columns if name in MAYBE_REPLIES]
    if not candidates and hints.with_scores and "score" in filled:
        return ""
    if not candidates:
        raise InputError(
            f"{origin} has no column of replies among: {_listed(rows, columns)}.",
            "Choose one with {column}, or name it 'prediction'.",
        )
    chosen = next((name for name in candidates if name in filled), candidates[0])
    holds_references = _holds_references(rows, ids, chosen, hints)
    for other in filled:
        differing = next((row for row in rows if row.get(chosen) != row.get(other)), None)
        if differing and (other in candidates or _could_be_replies(rows, other, chosen, holds_references)):
            first, second = (_listed(rows, [name]) for name in (chosen, other))
            doubt = f" '{first}' may hold references." if holds_references or chosen in MAYBE_REPLIES else ""
            raise InputError(
                f"{differing.origin}: the columns '{first}' and '{second}' could both be the reply, and they differ."
                + doubt,
                "Choose the model's with {column}, or name it 'prediction'.",
            )
    return chosen


def _holds_references(rows: Sequence[Row], ids: str, column: str, hints: Hints) -> bool:
    cells = [(_name(row.get(ids)), row.get(column)) for row in rows]
    known = [(name, text) for name, text in cells if isinstance(text, str) and hints.is_known(name)]
    return bool(known) and all(hints.is_reference(name, text) for name, text in known)


def _could_be_replies(rows: Sequence[Row], name: str, chosen: str, holds_references: bool) -> bool:
    """Tell whether another column could hold the replies. Less evidence is needed if `chosen` may hold references."""
    if not holds_references and (name in _KNOWN_OTHER_COLUMNS or name in MAYBE_REPLIES):
        return False
    values = [value for row in rows for value in _leaves(row.get(name))]
    texts = [value for value in values if _is_words(value)]
    if name in _KNOWN_OTHER_COLUMNS:  # a column called `model` or `label` may hold letters too
        return bool(texts) and all(map(_LONE_LETTER.fullmatch, texts))
    is_numbered = bool(values) and all(map(_is_option_number, values))
    is_named_otherwise = bool(_NAMES_NO_REPLY.search(name))
    if _NAMES_A_REPLY.search(name) and not is_named_otherwise and (texts or is_numbered):
        return True
    if holds_references and is_numbered and not is_named_otherwise:
        return True
    if holds_references or chosen in MAYBE_REPLIES:
        return any(map(_is_prose, texts)) if chosen.startswith(("caption", "description")) else bool(texts)
    if is_named_otherwise or len(set(texts)) <= (len(rows) > 1):  # the same in every row, it is a setting
        return False
    return 2 * sum(_is_prose(text) or bool(_LONE_LETTER.search(text)) for text in texts) > len(values)


def _leaves(value: object) -> list[object]:
    if isinstance(value, list | Mapping):
        return [leaf for each in (value.values() if isinstance(value, Mapping) else value) for leaf in _leaves(each)]
    return [] if is_blank(value) else [value]


def _is_words(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and value.lower() not in ("true", "false") and any(map(str.isalpha, value))


def _is_prose(text: str) -> bool:
    return len(text.split(maxsplit=_WORDS_OF_A_DESCRIPTION)) >= _WORDS_OF_A_DESCRIPTION


def _is_option_number(value: object) -> bool:
    return bool(re.fullmatch(rf"(?:-1|[0-{_MOST_OPTIONS}])(?:\.0)?", str(value).strip()))


def _columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.values))


def _listed(rows: Sequence[Row], columns: Sequence[str]) -> str:
    """List columns as the file spells them."""
    spellings = {column_key(name): name for names in {row.names for row in rows} for name in names}
    return some((spellings.get(name, name) for name in columns), 12)


def _name(value: object) -> str:
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return unlisted(str(value)) if isinstance(value, str | int | float) and not is_blank(value) else ""
