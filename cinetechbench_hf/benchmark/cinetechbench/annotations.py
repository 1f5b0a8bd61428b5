"""Upstream's annotation files, in any of their layouts, as items."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import InputError, shorten
from ...formats.files import file_key, name_key
from ...formats.tables import Row
from ...formats.text import JsonSyntaxError, Repeated, check_row_count, json_values, read_bytes, read_text
from ...locations import REPLIES
from ...records import Item
from ...taxonomy import LABELS, MOVEMENT, STILL_DIMENSIONS, canonical_dimension, canonical_label
from .. import prompts
from ..odd_rows import Listing, OddRow
from ..options import option_label, parse_options, stray_letters

STILL_ID = ("Image_name", "file_id", "file_name", "id")
CLIP_ID = ("video_name", "VideoFilename", "file_id", "file_name")
_ANY_ID = ("Image_name", *CLIP_ID, "id")

Entry = tuple[str, Any]  # a place in the file, and the JSON value there
IMAGE_QUESTIONS = "image_annotation.json"
VIDEO_QUESTIONS = "video_annotation.json"
IMAGE_DESCRIPTIONS = "image_description_annotation.json"
VIDEO_DESCRIPTIONS = "video_description.json"
FILE_NAMES = (IMAGE_QUESTIONS, VIDEO_QUESTIONS, IMAGE_DESCRIPTIONS, VIDEO_DESCRIPTIONS)
_LETTER = re.compile(
    r"(?:(?i:option|answer)\b\W*)?[(\[]?(?P<letter>[A-Za-z])(?:[.):\]]+(?P<text>.*)|\s+(?:- )?(?P<bare>.+))?", re.DOTALL
)


@dataclass(frozen=True)
class ParsedRow:
    """One row's item, and what is doubtful about it."""

    item: Item
    doubts: Sequence[str] = ()


def _read_listing(path: Path, read_row: Callable[[Row], ParsedRow]) -> Listing:
    entries = [(place, entry) for place, entry in _entries(path) if entry or isinstance(entry, int)]
    check_row_count(len(entries), str(path))
    if not entries:
        raise InputError(f"{path} holds no rows. Fill it or remove it.")
    # Reasons go into results and built datasets, which are shared, so they name the file without its folder.
    found: list[tuple[str, ParsedRow]] = []
    odd = []
    for place, entry in entries:
        try:
            found.append((place, read_row(_row(f"{path.name}, {place}", entry))))
        except InputError as error:
            odd.append(OddRow(_stated_id(entry), error.message()))
    items = []
    for (place, first), *others in _by_item(found):
        conflict = next(
            (other for other, reading in others if _scored_fields(reading.item) != _scored_fields(first.item)), None
        )
        if conflict:
            reason = (
                f"{path.name}, {conflict}: '{shorten(first.item.id)}' is also at {place}, and they differ. Keep one."
            )
            odd += [OddRow(first.item.id, reason)] * (1 + len(others))
        else:
            items.append(first.item)
            odd += [OddRow(first.item.id, f"{path.name}, {place}: {doubt}", left_out=False) for doubt in first.doubts]
    return Listing(tuple(items), tuple(odd))


def _by_item(found: Sequence[tuple[str, ParsedRow]]) -> list[list[tuple[str, ParsedRow]]]:
    """Group the rows about one file. `a`, `a.jpg` and `a.jpg.jpg` are one, but `a.png` is another."""
    keys = [(name_key(reading.item.id), file_key(reading.item.id)) for _, reading in found]
    usual = {name: file.rpartition(".")[2] for name, file in keys if file != name}
    groups: dict[tuple[str, str | None], list[tuple[str, ParsedRow]]] = {}
    for row, (name, file) in zip(found, keys, strict=True):
        groups.setdefault((name, usual.get(name) if file == name else file.rpartition(".")[2]), []).append(row)
    return list(groups.values())


def _scored_fields(item: Item) -> Item:
    """Two rows about one item may differ in the fields that neither a model nor a score uses."""
    return replace(item, id="", source_url="")


def _row(origin: str, entry: object) -> Row:
    if not isinstance(entry, dict):
        raise InputError(f"{origin}: expected a JSON object with keys, but found '{shorten(entry)}'.")
    return Row.of(origin, entry.items())


def _stated_id(entry: object) -> str:
    with suppress(InputError):
        return _row("", entry).text(*_ANY_ID).strip()
    return ""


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
    row = Row.of("", ((key, True) for key in value))
    is_row = row.get("QA", "Image_name", *CLIP_ID) is not None
    return not is_row and (any(map(_lists_rows, value.values())) or all(map(_holds_objects, value.values())))


def _holds_objects(value: object) -> bool:
    return isinstance(value, dict | Repeated)


def _lists_rows(value: object) -> bool:
    if isinstance(value, Repeated):
        return any(map(_lists_rows, value))
    return isinstance(value, list) and any(isinstance(entry, dict) for entry in value)


def _names_a_file(key: str) -> bool:
    return "." in key and name_key(key) != file_key(key)


def role_of(path: Path) -> str | None:
    """Give the annotation file that a path is, by its name: one of FILE_NAMES, or a dimension for its labels."""
    name = path.name.lower()
    if path.parent.name == REPLIES and path.suffix == ".jsonl":  # `eval` names a file video_description.jsonl
        return None
    if name.removesuffix("l") in FILE_NAMES:
        return name.removesuffix("l")
    dimension = canonical_dimension(path.stem) if name.endswith(".jsonl") else None
    return dimension if dimension in STILL_DIMENSIONS and path.parent.name.lower() == "anno" else None


@dataclass(frozen=True)
class AnnotationFiles:
    """The annotation files of one source, by role. Each is read only when a config needs it."""

    paths: Mapping[str, list[Path]]

    @classmethod
    def among(cls, files: Iterable[Path]) -> "AnnotationFiles":
        paths: dict[str, list[Path]] = {}
        for file in files:
            if role := role_of(file):
                paths.setdefault(role, []).append(file)
        return cls(paths)

    @property
    def configs(self) -> tuple[str, ...]:
        needs = {
            "image_qa": [IMAGE_QUESTIONS],
            "video_qa": [VIDEO_QUESTIONS],
            "image_description": [IMAGE_DESCRIPTIONS, *STILL_DIMENSIONS],
            "video_description": [VIDEO_QUESTIONS, VIDEO_DESCRIPTIONS],
            "generation": [VIDEO_QUESTIONS],
        }
        return tuple(config for config, roles in needs.items() if any(role in self.paths for role in roles))

    def listing(self, config: str) -> Listing:
        """Give a config's items and its odd rows. Only a config without one usable row is refused."""
        readers: dict[str, Callable[[], Listing]] = {
            "image_qa": partial(self._read, IMAGE_QUESTIONS, _still_question),
            "video_qa": partial(self._read, VIDEO_QUESTIONS, _clip_question),
            "image_description": self._still_descriptions,
            "video_description": self._clip_descriptions,
            "generation": partial(self._read, VIDEO_QUESTIONS, _clip_to_generate),
        }
        listing = readers[config]()
        if not listing.items:
            raise InputError(f"{listing.odd_rows[0].reason} No other row can be used for {config} either.")
        return listing

    def _still_descriptions(self) -> Listing:
        described = self._read(IMAGE_DESCRIPTIONS, _still_description)
        stills = {file_key(still.id): still for still in described.items}
        ids = {key(still.id): still.id for key in (name_key, file_key) for still in described.items}
        odd_rows = described.odd_rows
        for dimension in STILL_DIMENSIONS:
            labels = self._read(dimension, partial(_still_label, dimension=dimension, ids=ids))
            odd_rows += labels.odd_rows
            for labelled in labels.items:
                still = stills.get(file_key(labelled.id), labelled)
                stills[file_key(labelled.id)] = replace(still, labels={**still.labels, **labelled.labels})
        return Listing(tuple(stills.values()), odd_rows)

    def _clip_descriptions(self) -> Listing:
        if VIDEO_QUESTIONS not in self.paths:
            return self._read(VIDEO_DESCRIPTIONS, partial(_clip_description, clips=None))
        labelled = self._read(VIDEO_QUESTIONS, _clip_to_describe)
        clips = {key(clip.id): clip for key in (name_key, file_key) for clip in labelled.items}
        described = self._read(VIDEO_DESCRIPTIONS, partial(_clip_description, clips=clips))
        texts = {clip.id: clip.description for clip in described.items}
        items = tuple(replace(clip, description=texts.get(clip.id)) for clip in labelled.items)
        return Listing(items, labelled.odd_rows + described.odd_rows)

    def _read(self, role: str, read_row: Callable[[Row], ParsedRow]) -> Listing:
        if role not in self.paths:
            return Listing()
        path, *copies = self.paths[role]
        for copy in copies:
            if read_bytes(copy) != read_bytes(path):
                raise InputError(f"{path} and {copy} differ.", "Remove one, or point {data} at a folder with only one.")
        return _read_listing(path, read_row)


def _still_question(row: Row) -> ParsedRow:
    category = row.require("Category", "dimension").strip()
    dimension = canonical_dimension(category) or unicodedata.normalize("NFKC", category)
    label = option_label(dimension, _optional(row, "Annotation", "label"))
    still = Item(row.require(*STILL_ID).strip(), "image_qa", source_url=_url(row), dimension=dimension, label=label)
    return _with_question(still, row)


def _clip(row: Row, config: str, label: str) -> Item:
    return Item(
        row.require(*CLIP_ID).strip(),
        config,
        source_url=_url(row),
        dimension=MOVEMENT,
        label=option_label(MOVEMENT, label.strip()),
        start=_optional(row, "start_frame"),
        end=_optional(row, "end_frame"),
    )


def _clip_question(row: Row) -> ParsedRow:
    return _with_question(_clip(row, "video_qa", _optional(row, "type", "label")), row)


def _clip_to_generate(row: Row) -> ParsedRow:
    clip = _clip(row, "generation", row.require("type", "label"))
    return ParsedRow(replace(clip, prompt=prompts.generation_prompt(clip.label)))


def _clip_to_describe(row: Row) -> ParsedRow:
    clip = _clip(row, "video_description", row.require("type", "label"))
    return ParsedRow(replace(clip, prompt=prompts.VIDEO_DESCRIPTION, labels={MOVEMENT: clip.label}))


def _clip_description(row: Row, clips: Mapping[str, Item] | None) -> ParsedRow:
    """`clips` holds the question file's clips by name, and their labels win. Without it, this row's label is used."""
    text = row.text("Description") or None
    if clips is None:
        return ParsedRow(replace(_clip_to_describe(row).item, description=text))
    stated = _clip(row, "video_description", _optional(row, "Type"))
    clip = clips.get(file_key(stated.id)) or clips.get(name_key(stated.id)) or stated
    doubt = f"its Type is '{shorten(stated.label)}', but {VIDEO_QUESTIONS}, which counts, has '{shorten(clip.label)}'."
    differs = stated.label != clip.label and canonical_label(MOVEMENT, stated.label)
    return ParsedRow(replace(clip, description=text), [doubt] if differs else [])


def _still_description(row: Row) -> ParsedRow:
    name, text = row.require(*STILL_ID).strip(), row.require("description")
    return ParsedRow(Item(name, "image_description", prompts.IMAGE_DESCRIPTION, _url(row), description=text))


def _still_label(row: Row, dimension: str, ids: Mapping[str, str]) -> ParsedRow:
    """`ids` gives the described stills' own spellings."""
    stated = row.require("annotation", "label")
    label = canonical_label(dimension, stated)
    if label is None:
        raise InputError(
            f"{row.origin}: '{shorten(stated)}' is no label of {dimension}. Use one of: {', '.join(LABELS[dimension])}."
        )
    name = row.require("file_id", *STILL_ID).strip()
    name = ids.get(file_key(name)) or ids.get(name_key(name), name)
    return ParsedRow(Item(name, "image_description", prompts.IMAGE_DESCRIPTION, labels={dimension: label}))


def _url(row: Row) -> str:
    return _optional(row, "URL", "link", "source_url")


def _optional(row: Row, *names: str) -> str:
    """Read a key that the item can do without, so that a bad value there does not lose the row."""
    with suppress(InputError):
        return row.text(*names).strip()
    return ""


def _with_question(item: Item, row: Row) -> ParsedRow:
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
    if item.label and (item.is_clip or label not in LABELS.get(item.dimension, ())):
        label = item.label
    asked = replace(item, prompt=prompt, options=options, answer=answer, label=label)
    return ParsedRow(asked, list(_doubts(asked, item.label, labels)))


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


def _doubts(item: Item, annotated: str, labels: Mapping[str, str]) -> Iterator[str]:
    right = labels[item.answer]
    if annotated != right and annotated in labels.values():
        yield f"its label is '{shorten(annotated)}', but its answer, which counts, is {item.answer}: {shorten(right)}."
    texts = {letter: text.casefold() for letter, text in item.options.items()}
    if twins := [letter for letter, text in texts.items() if text == texts[item.answer] and letter != item.answer]:
        yield f"option {twins[0]} reads the same as the answer {item.answer}, but counts as wrong."
    if strays := stray_letters(item.prompt, item.options):
        yield f"its letters are out of order, so {strays[0]} is not among its options {', '.join(item.options)}."
