"""Reading one reply: from a table's row, an OpenAI batch output, upstream's results or a harness's log.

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
from ...errors import InputError, shorten
from ...records import CONFIGS, HarnessReading, Prediction
from ..tables import ZIP_MARK, Row, as_text, column_key, is_blank, literal_of, unlisted
from ..text import check_limits, unreadable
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
# Upstream's result files: the columns of the id, the reply and the letter that its script read.
_UPSTREAM_LAYOUTS = (("imagename", "rawoutput", "modelanswer"), ("videofilename", "raw", "pred"))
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


def in_columns(row: Row, id_column: str, reply_column: str, hints: Hints) -> Prediction:
    name = unlisted(row.text(id_column))
    if not name:
        raise InputError(f"{row.origin} has no '{id_column}'. Add the item's id, or remove the row.")
    reply = reply_of(name, row.get(reply_column), row.origin)
    if not _means_no_error(error := row.get("error")):
        reply = replace(reply, error=as_text(str(error)[: limits.MAX_TEXT_CHARS], "The error"), unscorable=False)
    elif reply_column and reply_column not in row.values:
        reply = unscorable(reply, f"{row.origin} has no '{reply_column}'. Add the reply, or remove the row.")
    settings = saved if isinstance(saved := row.get("settings"), Mapping) else {}
    model = settings.get("model") if settings else row.get("model", "model_name")
    sent = literal_of(cell) if isinstance(cell := row.get("sha256"), str) else cell  # text, in a run saved as CSV
    repeats_the_question = reply_column != "answer" and "question" in row.values and {"options", "a"} & {*row.values}
    return replace(
        reply,
        config=config if (config := row.get("config")) in CONFIGS else None,
        model=as_text(model, row.origin) if isinstance(model, str) else None,
        settings=settings,
        prompt_digest=str(sent.get("prompt") or "") if isinstance(sent, Mapping) else "",
        repeat=_trial_number(row.get("repeat")) if settings else 0,
        rotation=_trial_number(row.get("rotation")) if settings else 0,
        cut_short=row.get("status") in ("truncated", "cut_short"),
        score=score_of(row.get("score"), row.origin) if hints.with_scores else None,
        harness=_harness_reading(row.get("pred_letter"), row.get(*_VERDICT_COLUMNS)),
        prompt=prompt_in(row.values),
        options=options_in(row.values),
        stated_answer=str(row.get("answer")).strip() if repeats_the_question else "",
    )


def in_known_layout(row: Row, hints: Hints) -> Prediction | None:
    """Read a row of a harness's log, a batch output or upstream's results, unless the user asks for another column."""
    asked, keys = None if hints.column is None else column_key(hints.column), row.values
    if "docid" in keys and "filteredresps" in keys and asked in (None, "resps"):
        return _sample_prediction(row, hints)
    is_batch = "customid" in keys and any(isinstance(row.get(name), dict) for name in ("response", "error"))
    if is_batch and asked in (None, "response"):
        return _batch_prediction(row)
    for id_column, reply_column, letter_column in _UPSTREAM_LAYOUTS:
        if id_column in keys and reply_column in keys and asked in (None, reply_column):
            reply = reply_of(row.require(id_column), row.get(reply_column), row.origin)
            letter = row.text(letter_column).strip().upper()
            recorded = letter if re.fullmatch("[A-Z]", letter) else ""
            if letter == "ERROR" or reply.text.startswith("ERROR:"):
                reply = replace(reply, text="", error=reply.text or "ERROR")
            return replace(reply, recorded_choice=recorded if letter_column in keys else None, prompt=prompt_in(keys))
    return None


def _trial_number(cell: object) -> int:
    """pandas stores whole numbers as floats if their column has empty cells."""
    return int(cell) if isinstance(cell, int | float) and 0 < cell < 1e9 else 0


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
        lettered = {str(key).lower(): text for key, text in cell.items() if len(str(key)) == 1 and not is_blank(text)}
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


def _means_no_error(cell: object) -> bool:
    if isinstance(cell, Mapping | list):
        return all(map(_means_no_error, cell.values() if isinstance(cell, Mapping) else cell))
    return is_blank(cell) or bool(_NO_ERROR.fullmatch(unicodedata.normalize("NFKC", str(cell))))


def _batch_prediction(row: Row) -> Prediction:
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


def _harness_reading(choice: object, verdict: Any) -> HarnessReading | None:
    """Give the letter and the verdict that a harness left, as VLMEvalKit and ShotBench's scorer also do."""
    letter = re.fullmatch(r"\W*([A-Y])\W*", choice) if isinstance(choice, str) else None
    with suppress(TypeError, ValueError, OverflowError):
        verdict = float(verdict)  # a table may spell 1 as 1.0
    correct = _VERDICTS.get(verdict) if isinstance(verdict, str | int | float) else None
    return HarnessReading(letter[1] if letter else None, correct) if letter or correct is not None else None


def _sample_prediction(row: Row, hints: Hints) -> Prediction:
    """Read a row of lm-evaluation-harness or lmms-eval. `resps`, the raw reply, is absent if no filter changed it."""
    filtered, raw = row.values["filteredresps"], row.values.get("resps")
    if isinstance(filtered, list) and len(filtered) > 1:
        raise InputError(f"{row.origin} holds a likelihood for each option, and no reply. Run a generate_until task.")
    reply = reply_of(_id_of_sample(row, hints), filtered if raw is None else raw, row.origin)
    choice = filtered[0] if isinstance(filtered, list) and filtered else filtered
    doc = fields if isinstance(fields := row.get("doc"), Mapping) else {}
    return replace(
        reply,
        harness=_harness_reading(choice or row.get("pred_letter"), row.get(*_VERDICT_COLUMNS)),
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

    with unreadable(f"{origin} is not a readable Inspect log"), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {member.filename: member for member in archive.infolist()}  # the last member of a name wins
        check_limits(f"A sample in {origin}", size=max(member.file_size for member in members.values()))
        if sum(member.file_size for member in members.values()) > _MOST_LOG_BYTES:
            raise InputError(f"{origin} unpacks to more than the limit of {_MOST_LOG_BYTES // 2**30} GiB.")
        header = json.loads(archive.read(members.get("header.json") or members[_INSPECT_START]))
        samples = (json.loads(archive.read(each)) for name, each in members.items() if name.startswith("samples/"))
        return inspect_predictions(header, samples, origin)


def inspect_predictions(header: Mapping[str, Any], samples: Iterable[Any], origin: str) -> list[Prediction]:
    with unreadable(f"{origin} is not a readable Inspect log"):
        read, model = [_inspect_sample(sample, origin) for sample in samples], str(header["eval"]["model"])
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
