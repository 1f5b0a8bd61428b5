"""The logs of Inspect, lmms-eval and lm-evaluation-harness, and what a harness made of each reply."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ... import limits
from ...errors import InputError, gist, shorten
from ...records import CONFIGS, HarnessReading, Prediction
from ..names import column_key
from ..rows import Row
from ..tables import ZIP_MARK
from ..text import check_size
from .columns import IDS, Hints
from .replies import options_in, prompt_in, reply_of

_MOST_LOG_BYTES = 16 * limits.MAX_FILE_BYTES  # once unpacked; each sample holds its pictures
_INSPECT_START = "_journal/start.json"
_VERDICT_COLUMNS = ("hit", "exact_match", "acc")
_VERDICTS: Mapping[object, bool] = {1: True, "C": True, 0: False, "I": False, "N": False}


def reading_in(row: Row, choice: object = None) -> HarnessReading | None:
    """Give the letter and the verdict that a harness left in a row, as VLMEvalKit and ShotBench's scorer also do."""
    return _reading(choice or row.get("pred_letter"), row.get(*_VERDICT_COLUMNS))


def _reading(choice: object, verdict: Any) -> HarnessReading | None:
    letter = re.fullmatch(r"\W*([A-Y])\W*", choice) if isinstance(choice, str) else None
    with suppress(TypeError, ValueError, OverflowError):
        verdict = float(verdict)  # a table may spell 1 as 1.0
    correct = _VERDICTS.get(verdict) if isinstance(verdict, str | int | float) else None
    return HarnessReading(letter[1] if letter else None, correct) if letter or correct is not None else None


def is_sample_row(row: Row) -> bool:
    return "docid" in row.values and "filteredresps" in row.values


def sample_prediction(row: Row, hints: Hints) -> Prediction:
    """Read a row of lm-evaluation-harness or lmms-eval. `resps` is the raw reply, and is left out where no other."""
    filtered, raw = row.values["filteredresps"], row.values.get("resps")
    if isinstance(filtered, list) and len(filtered) > 1:
        raise InputError(f"{row.origin} holds a likelihood for each option, and no reply. Run a generate_until task.")
    reply = reply_of(_id_of_sample(row, hints), filtered if raw is None else raw, row.origin)
    choice = filtered[0] if isinstance(filtered, list) and filtered else filtered
    doc = fields if isinstance(fields := row.get("doc"), Mapping) else {}
    return replace(
        reply,
        harness=reading_in(row, choice),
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
            members = {member.filename: member for member in archive.infolist()}  # a later one replaces its namesake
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
        harness=_reading(score.get("answer"), score.get("value")),
        prompt="\n".join(asked) or prompt_in(sample),
        options=options_in(sample) or options_in(metadata),
        stated_answer=target if isinstance(target, str) else "",
    )


def _texts(content: str | list[Mapping[str, str]]) -> Iterator[str]:
    """Reasoning comes as a part of another type, and is no answer."""
    yield from [content] if isinstance(content, str) else (part["text"] for part in content if part["type"] == "text")
