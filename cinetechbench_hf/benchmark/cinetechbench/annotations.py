"""Upstream's annotation files, in any of their layouts, as items."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import InputError, shorten
from ...formats.files import file_key, name_key
from ...formats.tables import Row, column_key
from ...formats.text import JsonSyntaxError, Repeated, check_limits, json_values, read_bytes, read_text
from ...locations import REPLIES
from ...records import Item
from ...taxonomy import LABELS, MOVEMENT, STILL_DIMENSIONS, canonical_dimension, canonical_label
from .. import prompts
from ..odd_rows import Listing, listing_of
from ..options import option_label, parse_options, stray_letters

STILL_ID = ("Image_name", "file_id", "file_name", "id")
CLIP_ID = ("video_name", "VideoFilename", "file_id", "file_name")

Entry = tuple[str, Any]  # a place in the file, and the JSON value there
IMAGE_QUESTIONS = "image_annotation.json"
VIDEO_QUESTIONS = "video_annotation.json"
IMAGE_DESCRIPTIONS = "image_description_annotation.json"
VIDEO_DESCRIPTIONS = "video_description.json"
FILE_NAMES = (IMAGE_QUESTIONS, VIDEO_QUESTIONS, IMAGE_DESCRIPTIONS, VIDEO_DESCRIPTIONS)
_ROLES_OF_CONFIG = {
    "image_qa": [IMAGE_QUESTIONS],
    "video_qa": [VIDEO_QUESTIONS],
    "image_description": [IMAGE_DESCRIPTIONS, *STILL_DIMENSIONS],
    "video_description": [VIDEO_QUESTIONS, VIDEO_DESCRIPTIONS],
    "generation": [VIDEO_QUESTIONS],
}
_LETTER = re.compile(
    r"(?:(?i:option|answer)\b\W*)?[(\[]?(?P<letter>[A-Za-z])(?:[.):\]]+(?P<text>.*)|\s+(?:- )?(?P<bare>.+))?", re.DOTALL
)


def configs_in(files: Iterable[Path]) -> list[str]:
    roles = set(map(_role, files))
    return [config for config, needed in _ROLES_OF_CONFIG.items() if roles.intersection(needed)]


def read(files: Iterable[Path], config: str) -> Listing:
    """Give a config's items and its odd rows. Only a config without one usable row is refused."""
    paths: dict[str | None, list[Path]] = defaultdict(list)
    for file in files:
        paths[_role(file)].append(file)
    match config:
        case "image_qa":
            listing = _read(paths[IMAGE_QUESTIONS], _still_question, _question_doubts)
        case "video_qa":
            listing = _read(paths[VIDEO_QUESTIONS], _clip_question, _question_doubts)
        case "image_description":
            listing = _still_descriptions(paths)
        case "video_description":
            listing = _clip_descriptions(paths[VIDEO_QUESTIONS], paths[VIDEO_DESCRIPTIONS])
        case _:
            listing = _read(paths[VIDEO_QUESTIONS], _clip_to_generate)
    if not listing.items:
        raise InputError(f"{listing.odd_rows[0].reason} No other row can be used for {config} either.")
    return listing


def _role(path: Path) -> str | None:
    """Give the annotation file that a path is, by its name: one of FILE_NAMES, or a dimension for its labels."""
    name = path.name.lower()
    if name.removesuffix("l") in FILE_NAMES:
        is_replies = path.parent.name == REPLIES and path.suffix == ".jsonl"  # `eval` writes video_description.jsonl
        return None if is_replies else name.removesuffix("l")
    dimension = canonical_dimension(path.stem) if name.endswith(".jsonl") else None
    return dimension if dimension in STILL_DIMENSIONS and path.parent.name.lower() == "anno" else None


def _read(
    copies: Sequence[Path],
    read_row: Callable[[Row], Item],
    doubts: Callable[[Row, Item], Iterable[str]] = lambda row, item: (),
) -> Listing:
    if not copies:
        return Listing()
    path = copies[0]
    for copy in copies[1:]:
        if read_bytes(copy) != read_bytes(path):
            raise InputError(f"{path} and {copy} differ.", "Remove one, or point {data} at a folder with only one.")
    names = "Image_name", *CLIP_ID, "id"
    return listing_of(json_rows(path), read_row, lambda row: _optional(row, *names), doubts, _identities)


def json_rows(path: Path) -> list[Entry]:
    """Give the rows of a file in any layout, each with its origin."""
    entries = [(f"{path.name}, {place}", entry) for place, entry in _entries(path) if entry or isinstance(entry, int)]
    check_limits(str(path), rows=len(entries))
    if not entries:
        raise InputError(f"{path} holds no rows. Fill it or remove it.")
    return entries


def _identities(names: Sequence[str]) -> list[tuple[str, str | None]]:
    """`a`, `a.jpg` and `a.jpg.jpg` are one file, but `a.png` is another."""
    keys = [(name_key(name), file_key(name)) for name in names]
    usual = {name: file.rpartition(".")[2] for name, file in keys if file != name}
    return [(name, usual.get(name) if file == name else file.rpartition(".")[2]) for name, file in keys]


def _entries(path: Path) -> Iterator[Entry]:
    text = read_text(path)
    try:
        values = json_values(text, str(path), keep_repeats=True)
    except JsonSyntaxError:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        # In JSON Lines, the other lines can still be read. In other JSON, the next row cannot be found.
        if 2 * sum(line[0] == "{" and line.rstrip()[-1] == "}" for _, line in lines) < max(len(lines), 2):
            raise
        values = [(number, value) for number, line in lines for value in _on_one_line(line, path)]
    if len(values) == 1:
        return _entries_in(values[0][1], "")
    return (entry for line, value in values for entry in _entries_in(value, f"line {line}"))


def _on_one_line(line: str, path: Path) -> list[Any]:
    try:
        return [value for _, value in json_values(line.rstrip().removesuffix(","), str(path), keep_repeats=True)]
    except JsonSyntaxError:
        return [line]


def _entries_in(value: Any, place: str) -> Iterator[Entry]:
    """Yield the rows of a list, of lists under any keys, or of a mapping from file names; or one row itself."""
    prefix = f"{place}, " if place else ""
    if isinstance(value, list):
        for number, entry in enumerate(value, 1):
            yield from _entries_in(entry, f"{prefix}row {number}")
        return
    if not isinstance(value, dict) or not _is_container(value):
        yield place or "line 1", value
        return
    wrapped = [key for key, inner in value.items() if _lists_rows(inner) and not _names_a_file(key)]
    for key, inner in value.items():
        if key in wrapped:
            yield from _entries_in(inner, place if len(wrapped) == 1 else f"{prefix}'{shorten(key)}'")
        elif _names_a_file(key) or not wrapped:
            for each in inner if isinstance(inner, list) and inner else [inner]:
                yield f"{prefix}entry '{shorten(key)}'", {"file_id": key, **(each if isinstance(each, dict) else {})}


def _is_container(value: dict[str, Any]) -> bool:
    """Tell an object that holds rows from a row, whose own object or list is its question."""
    if any(map(_names_a_file, value)):
        return True
    if {column_key(key) for key in value} & {column_key(key) for key in ("QA", "Image_name", *CLIP_ID)}:
        return False
    return any(map(_lists_rows, value.values())) or all(isinstance(each, dict | Repeated) for each in value.values())


def _lists_rows(value: object) -> bool:
    if isinstance(value, Repeated):
        return any(map(_lists_rows, value))
    return isinstance(value, list) and any(isinstance(entry, dict) for entry in value)


def _names_a_file(key: str) -> bool:
    return "." in key and name_key(key) != file_key(key)


def _still_descriptions(paths: Mapping[str | None, Sequence[Path]]) -> Listing:
    described = _read(paths[IMAGE_DESCRIPTIONS], _still_description)
    stills = {file_key(still.id): still for still in described.items}
    odd_rows = described.odd_rows
    for dimension in STILL_DIMENSIONS:
        labels = _read(paths[dimension], partial(_still_label, dimension, _finder(described.items)))
        odd_rows += labels.odd_rows
        for labelled in labels.items:
            still = stills.get(file_key(labelled.id), labelled)
            stills[file_key(labelled.id)] = replace(still, labels={**still.labels, **labelled.labels})
    return Listing(tuple(stills.values()), odd_rows)


def _clip_descriptions(questions: Sequence[Path], descriptions: Sequence[Path]) -> Listing:
    """The clips and labels are those of the question file, if there is one."""
    labelled = _read(questions, _clip_to_describe)
    find = _finder(labelled.items)

    def read_row(row: Row) -> Item:
        clip = find(_clip(row, "video_description", _optional(row, "Type"))) if questions else _clip_to_describe(row)
        return replace(clip, description=row.text("Description") or None)

    def doubts(row: Row, clip: Item) -> Iterator[str]:
        stated = option_label(MOVEMENT, _optional(row, "Type"))
        if stated != clip.label and canonical_label(MOVEMENT, stated):
            yield f"its Type is '{shorten(stated)}', but {VIDEO_QUESTIONS}, which counts, has '{shorten(clip.label)}'."

    described = _read(descriptions, read_row, doubts)
    texts = {clip.id: clip.description for clip in described.items}
    items = tuple(replace(clip, description=texts.get(clip.id)) for clip in labelled.items)
    return Listing(items, labelled.odd_rows + described.odd_rows) if questions else described


def _finder(items: Sequence[Item]) -> Callable[[Item], Item]:
    """Give a function that finds the one of these that has another item's file, or else gives that item back."""
    known = {key(item.id): item for key in (name_key, file_key) for item in items}
    return lambda item: known.get(file_key(item.id)) or known.get(name_key(item.id), item)


def _still_question(row: Row) -> Item:
    category = row.require("Category", "dimension").strip()
    dimension = canonical_dimension(category) or unicodedata.normalize("NFKC", category)
    still = Item(row.require(*STILL_ID).strip(), "image_qa", source_url=_url(row), dimension=dimension)
    return _with_question(still, row)


def _clip(row: Row, config: str, label: str = "") -> Item:
    name, movement = row.require(*CLIP_ID).strip(), option_label(MOVEMENT, label.strip())
    start, end = _optional(row, "start_frame"), _optional(row, "end_frame")
    return Item(name, config, source_url=_url(row), dimension=MOVEMENT, label=movement, start=start, end=end)


def _clip_question(row: Row) -> Item:
    return _with_question(_clip(row, "video_qa"), row)


def _clip_to_generate(row: Row) -> Item:
    clip = _clip(row, "generation", row.require("type", "label"))
    return replace(clip, prompt=prompts.generation_prompt(clip.label))


def _clip_to_describe(row: Row) -> Item:
    clip = _clip(row, "video_description", row.require("type", "label"))
    return replace(clip, prompt=prompts.VIDEO_DESCRIPTION, labels={MOVEMENT: clip.label})


def _still_description(row: Row) -> Item:
    name, text = row.require(*STILL_ID).strip(), row.require("description")
    return Item(name, "image_description", prompts.IMAGE_DESCRIPTION, _url(row), description=text)


def _still_label(dimension: str, find_described: Callable[[Item], Item], row: Row) -> Item:
    stated = row.require("annotation", "label")
    label = canonical_label(dimension, stated)
    if label is None:
        raise InputError(
            f"{row.origin}: '{shorten(stated)}' is no label of {dimension}. Use one of: {', '.join(LABELS[dimension])}."
        )
    still = Item(row.require("file_id", *STILL_ID).strip(), "image_description", prompts.IMAGE_DESCRIPTION)
    return replace(find_described(still), labels={dimension: label})


def _stated_label(row: Row, item: Item) -> str:
    return option_label(item.dimension, _optional(row, "type" if item.is_clip else "Annotation", "label"))


def _url(row: Row) -> str:
    return _optional(row, "URL", "link", "source_url")


def _optional(row: Row, *names: str) -> str:
    """Read a key that the item can do without, so that a bad value there does not lose the row."""
    with suppress(InputError):
        return row.text(*names).strip()
    return ""


def _with_question(item: Item, row: Row) -> Item:
    """Give an item its prompt, options and answer, which the row holds under `QA` or beside its other keys."""
    question = row.get("QA")
    if isinstance(question, list) and all(each == question[0] for each in question):
        question = question[0] if question else None
    if isinstance(question, dict):
        fields = Row.of(f"{row.origin}, QA", question.items())
    elif question is None and row.get("Prompt") is not None:
        fields = row
    else:
        raise InputError(f"{row.origin}: the key 'QA' is missing, or is not one object with 'Prompt' and 'Answer'.")
    prompt, stated = fields.require("Prompt"), fields.require("Answer").strip()
    options = parse_options(prompt)
    if not options:
        raise InputError(f"{fields.origin}: the prompt lists no options. Write them as lines such as 'A. Close-Up'.")
    labels = {letter: option_label(item.dimension, text) for letter, text in options.items()}
    answer = _answer(stated, item.dimension, labels, fields.origin)
    label = labels[answer]
    if item.is_clip or label not in LABELS.get(item.dimension, ()):
        label = _stated_label(row, item) or label
    return replace(item, prompt=prompt, options=options, answer=answer, label=label)


def _answer(stated: str, dimension: str, labels: Mapping[str, str], origin: str) -> str:
    """Read a letter, an option's text, or both if they agree."""

    def named_by(text: str) -> list[str]:
        label = option_label(dimension, text.strip(" *.")).casefold()
        return [letter for letter, each in labels.items() if each.casefold() == label]

    plain = unicodedata.normalize("NFKC", stated).strip("* ")
    parts = _LETTER.fullmatch(plain)
    if parts and (not parts["bare"] or named_by(parts["bare"])):
        letters = [parts["letter"].upper()]
        text = parts["text"] or parts["bare"] or ""
        by_text = named_by(text) or re.findall(r"(?:^|\bor|\band|[,/&])\s*\(?([A-Z])(?:[.):]|$)", text)
        letters += [] if letters[0] in by_text else by_text
    else:
        letters = named_by(stated)
    if len(letters) > 1:
        raise InputError(f"{origin}: the answer '{shorten(stated)}' could be {' or '.join(letters)}. Give one letter.")
    if not letters or letters[0] not in labels:
        raise InputError(f"{origin}: the answer '{shorten(stated)}' is none of the options {', '.join(labels)}.")
    return letters[0]


def _question_doubts(row: Row, item: Item) -> Iterator[str]:
    labels = {letter: option_label(item.dimension, text) for letter, text in item.options.items()}
    annotated, right = _stated_label(row, item), labels[item.answer]
    if annotated != right and annotated in labels.values():
        yield f"its label is '{shorten(annotated)}', but its answer, which counts, is {item.answer}: {shorten(right)}."
    texts = {letter: text.casefold() for letter, text in item.options.items()}
    if twins := [letter for letter, text in texts.items() if text == texts[item.answer] and letter != item.answer]:
        yield f"option {twins[0]} reads the same as the answer {item.answer}, but counts as wrong."
    if strays := stray_letters(item.prompt, item.options):
        yield f"its letters are out of order, so {strays[0]} is not among its options {', '.join(item.options)}."
