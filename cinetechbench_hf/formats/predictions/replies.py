"""Reading one reply: from a plain cell, an OpenAI batch output, a harness's log or CameraBench's score file.

An exported lmms-eval task imports this module, so it must need no third-party package to load.
"""

import io
import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from string import ascii_lowercase
from typing import Any

from ... import limits
from ...errors import InputError, gist, shorten
from ...records import CONFIGS, HarnessReading, Prediction
from ..tables import ZIP_MARK, Row, as_text, column_key, is_blank, literal_of
from ..text import check_size
from .columns import IDS, Hints

_HARNESS_FAILURES = ("Failed to obtain answer via API", "[LMMS_EVAL_")  # VLMEvalKit's, and all of lmms-eval's
_WORD = re.compile(r"(?!nan|true|false)\b[^\W\d]{2}", re.I)
_DECIMAL_COMMA = re.compile(r"(?!-?[1-9]\d{0,2},\d{3}$)-?\d+,\d+(?:[eE][+-]?\d+)?")  # 1,234 could be either
# How tables say that nothing went wrong: a zero, a dash, empty brackets, or a word. Excel translates FALSE.
_NO_ERROR = re.compile(
    r"[\W_0]*+(?:(?<=0)e[+-]?\d+|false|falsch|faux|falso|onwaar|f|no|n|none|null|nil|nan|nat|n/?a|n\.a|undefined|ok|okay"
    r"|success|no[ _]errors?|无|否)?[\W_]*",
    re.I,
)
_MOST_LOG_BYTES = 16 * limits.MAX_FILE_BYTES  # once unpacked; each sample holds its pictures
_INSPECT_START = "_journal/start.json"
_VERDICT_COLUMNS = ("hit", "exact_match", "acc")
_VERDICTS: Mapping[object, bool] = {1: True, "C": True, 0: False, "I": False, "N": False}


def reply_of(name: str, value: object, origin: str) -> Prediction:
    """Give the prediction that a cell holds. A cell with no usable text fails its item, and not the whole file."""
    try:
        text = as_text(value, origin)
    except InputError as error:
        return unscorable(Prediction(name, "", origin=origin), error.message())
    if text.lstrip().startswith(_HARNESS_FAILURES):
        return Prediction(name, "", error=text.strip(), origin=origin)
    return Prediction(name, text, origin=origin)


def unscorable(prediction: Prediction, reason: str) -> Prediction:
    return replace(prediction, text="", error=reason, recorded_choice=None, unscorable=True)


def prompt_in(fields: Mapping[str, object]) -> str:
    """Give a row's prompt. A `question` counts as the prompt only if the options have no columns of their own."""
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
    return None if _means_no_error(cell) else as_text(str(cell)[: limits.MAX_TEXT_CHARS], "The error")


def _means_no_error(cell: object) -> bool:
    if isinstance(cell, Mapping | list):
        return all(map(_means_no_error, cell.values() if isinstance(cell, Mapping) else cell))
    return is_blank(cell) or bool(_NO_ERROR.fullmatch(unicodedata.normalize("NFKC", str(cell))))


def is_batch_row(row: Row) -> bool:
    return "customid" in row.values and any(isinstance(row.get(name), dict) for name in ("response", "error"))


def batch_prediction(row: Row) -> Prediction:
    name, response = row.require("custom_id"), row.get("response") or {}
    try:
        body, status = response.get("body") or {}, response.get("status_code", 200)
        if failure := row.get("error") or body.get("error") or (status != 200 and f"HTTP status {status}"):
            reason = (failure.get("message") or failure) if isinstance(failure, dict) else failure
            return Prediction(name, "", error=as_text(str(reason), row.origin), origin=row.origin)
        if "choices" in body:
            replies = [_choice_text(choice) for choice in body["choices"]]
            cut_short = any(choice.get("finish_reason") == "length" for choice in body["choices"])
        else:
            replies = ["".join(_joined(part["content"]) for part in body["output"] if part.get("type") == "message")]
            cut_short = body.get("status") == "incomplete"
        model = as_text(body.get("model"), row.origin)
    except (AttributeError, KeyError, TypeError):
        reason = f"{row.origin}: this batch row's response holds no reply."
        return unscorable(Prediction(name, "", origin=row.origin), reason)
    return replace(reply_of(name, replies, row.origin), model=model or None, cut_short=cut_short)


def _choice_text(choice: dict[str, Any]) -> str:
    message = choice["message"] if "message" in choice else {"content": choice["text"]}
    return _joined(message.get("content") or message.get("refusal") or "")


def _joined(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part.get("text") or part.get("refusal") or "" for part in content)


def harness_reading(row: Row, choice: object = None) -> HarnessReading | None:
    """Give the letter and the verdict that a harness left in a row, as VLMEvalKit and ShotBench's scorer also do."""
    return _harness_reading(choice or row.get("pred_letter"), row.get(*_VERDICT_COLUMNS))


def _harness_reading(choice: object, verdict: Any) -> HarnessReading | None:
    letter = re.fullmatch(r"\W*([A-Y])\W*", choice) if isinstance(choice, str) else None
    with suppress(TypeError, ValueError, OverflowError):
        verdict = float(verdict)  # a table may spell 1 as 1.0
    correct = _VERDICTS.get(verdict) if isinstance(verdict, str | int | float) else None
    return HarnessReading(letter[1] if letter else None, correct) if letter or correct is not None else None


def is_sample_row(row: Row) -> bool:
    return "docid" in row.values and "filteredresps" in row.values


def sample_prediction(row: Row, hints: Hints) -> Prediction:
    """Read a row of lm-evaluation-harness or lmms-eval. `resps`, the raw reply, is absent if no filter changed it."""
    filtered, raw = row.values["filteredresps"], row.values.get("resps")
    if isinstance(filtered, list) and len(filtered) > 1:
        raise InputError(f"{row.origin} holds a likelihood for each option, and no reply. Run a generate_until task.")
    reply = reply_of(_id_of_sample(row, hints), filtered if raw is None else raw, row.origin)
    choice = filtered[0] if isinstance(filtered, list) and filtered else filtered
    doc = fields if isinstance(fields := row.get("doc"), Mapping) else {}
    return replace(
        reply,
        harness=harness_reading(row, choice),
        prompt=_first_text(row.get("arguments")) or prompt_in(row.values) or prompt_in(doc),
        options=options_in(doc),
        stated_answer=str(row.get("target") or "").strip(),
    )


def _first_text(arguments: object) -> str:
    """The prompt is the first argument of the first request, which releases save as lists or as mappings."""
    while arguments and isinstance(arguments, list | Mapping):
        arguments = next(iter(arguments.values() if isinstance(arguments, Mapping) else arguments))
    # A chat is saved as JSON, in which line breaks are escaped.
    return arguments.replace("\\n", "\n") if isinstance(arguments, str) else ""


def _id_of_sample(row: Row, hints: Hints) -> str:
    """`doc_id` is only a position. The item is named in the document, in a metric's own record, or by its media."""
    records = [value for value in row.values.values() if isinstance(value, Mapping)]
    named = [value for record in records for key, value in record.items() if column_key(key) in IDS]
    cells = [*named, row.get("input_media")]
    values = (value for cell in cells for value in (cell if isinstance(cell, list) else [cell]))
    names = sorted((str(value) for value in values if isinstance(value, str | int)), key=str.isdecimal)
    if not names:
        raise InputError(
            f"{row.origin} names no still or clip, and its doc_id is only a position. Add an 'id' to each row's "
            "'doc', or run the task that `cinetechbench export lmms-eval` writes."
        )
    return next((name for name in names if len(hints.items_named(name)) == 1), names[0])


def is_inspect_log(document: object) -> bool:
    return isinstance(document, Mapping) and isinstance(document.get("eval"), Mapping) and "task" in document["eval"]


def is_inspect_archive(content: bytes) -> bool:
    names = (_INSPECT_START, "samples/", "header.json")
    return content.startswith(ZIP_MARK) and any(name.encode() in content[: 2**10] for name in names)


def inspect_archive(content: bytes, origin: str) -> list[Prediction]:
    """Read a .eval file, which is a zip of JSON files in Zstandard. That of an unfinished run has no header yet."""
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {member.filename: member for member in archive.infolist()}  # the last member of a name wins
            check_size(max(member.file_size for member in members.values()), f"A sample in {origin}")
            if sum(member.file_size for member in members.values()) > _MOST_LOG_BYTES:
                raise InputError(f"{origin} unpacks to more than the limit of {_MOST_LOG_BYTES // 2**30} GiB.")
            header = json.loads(archive.read(members.get("header.json") or members[_INSPECT_START]))
            samples = (json.loads(archive.read(each)) for name, each in members.items() if name.startswith("samples/"))
            return inspect_predictions(header, samples, origin)
    except InputError:
        raise
    except Exception as error:  # a damaged zip raises almost every type
        raise InputError(f"{origin} is not a readable Inspect log ({gist(error)}).") from error


def inspect_predictions(header: Mapping[str, Any], samples: Iterable[Any], origin: str) -> list[Prediction]:
    try:
        read = [_inspect_sample(sample, origin) for sample in samples]
        model = str(header["eval"]["model"])
    except (LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{origin} is not a readable Inspect log: {shorten(repr(error))}.") from error
    if not read:
        raise InputError(f"{origin} holds no samples. Run `inspect eval` without --no-log-samples.")
    epochs = 1 + max(each.repeat for each in read)
    return [replace(each, model=model, settings={"task": "", "repeats": epochs} if epochs > 1 else {}) for each in read]


def _inspect_sample(sample: Mapping[str, Any], origin: str) -> Prediction:
    where = f"{origin}, sample '{shorten(sample['id'])}'"
    first = next(iter(sample.get("output", {}).get("choices", ())), None)
    if first is None:
        reason = (sample.get("error") or {}).get("message") or "Inspect got no reply"
        reply = Prediction(str(sample["id"]), "", error=str(reason), origin=where)
    else:
        reply = reply_of(str(sample["id"]), "\n".join(_texts(first["message"]["content"])), where)
    score: Mapping[str, object] = next(iter((sample.get("scores") or {}).values()), {})
    metadata, target = sample.get("metadata") or {}, sample.get("target")
    contents = [each["content"] for each in sample.get("messages") or () if each["role"] == "user"]
    asked = [text for content in contents for text in _texts(content)]
    return replace(
        reply,
        config=metadata["config"] if metadata.get("config") in CONFIGS else None,
        cut_short=first is not None and first.get("stop_reason") in ("max_tokens", "model_length"),
        repeat=min(max(sample.get("epoch", 1) - 1, 0), limits.MAX_REPEATS),
        harness=_harness_reading(score.get("answer"), score.get("value")),
        prompt="\n".join(asked) or prompt_in(sample),
        options=options_in(sample) or options_in(metadata),
        stated_answer=target if isinstance(target, str) else "",
    )


def _texts(content: str | list[Mapping[str, str]]) -> Iterator[str]:
    """Reasoning comes as a part of another type, and is no answer."""
    yield from [content] if isinstance(content, str) else (part["text"] for part in content if part["type"] == "text")


def camerabench_rows(document: object, origin: str) -> list[Row]:
    """Give such a file's rows under our ids, or none if it is another kind of file."""
    match document:
        case {"metadata": {"split_name": str(question), **about}, "scores": list(scores)}:
            model = about.get("checkpoint") or about.get("model_name")
            return [
                Row.of(
                    f"{origin}, row {number}",
                    [("id", f"{question}/{row.get('video_path')}"), ("model", model)]
                    + [(key, row.get(key)) for key in ("score", "error")],
                )
                for number, row in enumerate(scores, 1)
                if isinstance(row, Mapping)
            ]
    return []
