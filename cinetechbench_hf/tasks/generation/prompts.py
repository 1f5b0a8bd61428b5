"""The prompts that `targets` gives, and the clips that belong to each.

A table or a mapping names each clip. A text file of prompts and VBench-2.0's JSON do not: their videos are named
PROMPT-N.mp4, as VBench names them.
"""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...camera.prompts import AskedMove
from ...errors import InputError, shorten, some
from ...formats.files import file_key, natural_key
from ...formats.tables import column_key, has_columns, read_table, refuse_rows
from ...formats.text import read_json, read_text
from ...media.clips import Clip, Side, path_key
from ...records import StrPath

Targets = StrPath | Mapping[str, str]

_FILE = ("file_name", "file", "video", "video_name", "clip", "path", "id")
_MOVEMENT = ("movement", "target", "label", "prompt")
_COLUMNS = (_FILE, _MOVEMENT)
_LONGEST_NAME = 180  # characters of a prompt that VBench keeps in a file's name
_NUMBERED = re.compile(r"^(.*)-(\d+)$")
_VBENCH_MOVES = {
    **{name: (name,) for name in ("pan_left", "pan_right", "tilt_up", "tilt_down", "zoom_in", "zoom_out", "static")},
    "orbits": ("arc",),  # its scorer accepts either direction
    "oblique": ("tilt_up", "zoom_in"),
}


@dataclass(frozen=True)
class Prompt:
    text: str
    origin: str  # its place, for messages
    name: str = ""  # its clip's, if that is given
    moves: tuple[AskedMove, ...] = ()  # where a suite states them


@dataclass(frozen=True)
class Prompted:
    """One expected clip."""

    id: str
    key: str  # the same for this clip of any model
    prompt: Prompt
    clip: Clip | None


def pair_prompts(targets: Targets, made: Side) -> list[Prompted]:
    prompts, clips = read_prompts(targets), [clip for clip in made.clips.values() if not clip.stray]
    items = _by_path(prompts, clips) if prompts[0].name else _by_prompt(prompts, clips)
    return sorted(items, key=lambda item: natural_key(item.id))


def read_prompts(targets: Targets) -> list[Prompt]:
    if isinstance(targets, Mapping):
        rows = [(f"targets[{shorten(name)!r}]", str(name), str(text or "")) for name, text in targets.items()]
        prompts = _named(rows)
    elif not isinstance(targets, str | os.PathLike):
        raise InputError(f"targets is a {type(targets).__name__}. Give a file, or a mapping of names to prompts.")
    elif (path := Path(targets).expanduser()).suffix.lower() == ".json":
        prompts = _of_vbench(read_json(path), path)
    else:
        prompts = _of_lines(path) or _of_table(path)
    if not prompts:
        raise InputError("The targets name no clip. Give a row of file_name,movement for each.")
    return prompts


def _named(rows: Sequence[tuple[str, str, str]]) -> list[Prompt]:
    refuse_rows([f"{origin}: the file name is empty." for origin, name, _ in rows if not name.strip()])
    return [Prompt(text.strip(), origin, name.strip()) for origin, name, text in rows]


def _of_table(path: Path) -> list[Prompt]:
    named = []
    for row in read_table(path, _COLUMNS, "A list of prompts alone must be a .txt file."):
        # One column serves every row, so that a blank cell is not filled from another.
        file, movement = (next(key for key in keys if column_key(key) in row.values) for keys in _COLUMNS)
        named.append((row.origin, row.text(file), row.text(movement)))
    return _named(named)


def _of_lines(path: Path) -> list[Prompt]:
    """Read a .txt file as one prompt a line. Give nothing for a table, which may have that extension too."""
    lines = read_text(path).splitlines() if path.suffix.lower() == ".txt" else []
    if any(has_columns(_COLUMNS, re.split("[,;\t|]", line)) for line in lines):
        return []
    return [Prompt(line.strip(), f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]


def _of_vbench(entries: Any, path: Path) -> list[Prompt]:
    """Read VBench's list. Its full file holds every dimension, of which only camera motion is ours."""
    if not isinstance(entries, list) or not all(isinstance(each, dict) and "prompt_en" in each for each in entries):
        raise InputError(
            f"{path} is not VBench's list of prompts, in which each entry has a prompt_en. Otherwise give a table of "
            "file_name,movement, or a .txt file with a prompt on each line."
        )
    prompts = []
    for number, entry in enumerate(entries, 1):
        if "camera_motion" not in str(entry.get("dimension", "camera_motion")).lower():
            continue
        origin, label = f"{path}, entry {number}", entry.get("auxiliary_info")
        if label is not None and str(label) not in _VBENCH_MOVES:
            raise InputError(f"{origin}: '{shorten(label)}' is none of VBench's labels: {', '.join(_VBENCH_MOVES)}.")
        moves = tuple(AskedMove(move, None, label) for move in _VBENCH_MOVES[label]) if label else ()
        prompts.append(Prompt(str(entry["prompt_en"]), origin, moves=moves))
    if entries and not prompts:
        raise InputError(f"{path} holds no prompt of the dimension Camera_Motion.")
    return prompts


def _by_path(prompts: Sequence[Prompt], clips: Sequence[Clip]) -> list[Prompted]:
    """Either path may have further folders in front: a table's may be absolute, or only the file's name."""
    exact: dict[str, list[Clip]] = {}
    by_ending: dict[str, list[Clip]] = {}
    for clip in clips:
        for key in _keys_of(clip):
            exact.setdefault(key, []).append(clip)
            for ending in _endings(key)[1:]:
                by_ending.setdefault(ending, []).append(clip)
    items: dict[object, Prompted] = {}
    faults = []
    for prompt in prompts:
        key = path_key(prompt.name)
        found = exact.get(key) or by_ending.get(key) or next(filter(None, map(exact.get, _endings(key))), [])
        item = Prompted(prompt.name, key, prompt, found[0] if found else None)
        first = items.setdefault(id(item.clip) if found else key, item)
        if len(found) > 1:
            names = some([clip.origin for clip in found], 3)
            faults.append(f"{prompt.origin}: '{shorten(prompt.name)}' could be any of {names}. Give its folder too.")
        elif first.prompt.text != prompt.text:
            faults.append(f"{prompt.origin}: '{shorten(first.id)}' has another movement already. Give each clip one.")
    refuse_rows(faults)
    return list(items.values())


def _keys_of(clip: Clip) -> list[str]:
    """A folder that holds one clip goes by its own name, and by its file's."""
    files = [file for file in (clip.video, clip.poses) if isinstance(file, Path)]
    inside = [f"{clip.name}/{file.name}" for file in files if file.parent.name == clip.name.rpartition("/")[2]]
    return [path_key(name) for name in (clip.name, *inside[:1])]


def _endings(key: str) -> list[str]:
    parts = key.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _by_prompt(prompts: Sequence[Prompt], clips: Sequence[Clip]) -> list[Prompted]:
    by_name: dict[str, Prompt] = {}
    faults = []
    for prompt in prompts:
        for name in (_letters(prompt.text[:_LONGEST_NAME]), _letters(prompt.text)):
            first = by_name.setdefault(name, prompt)
            if (_letters(first.text), first.moves) != (_letters(prompt.text), prompt.moves):
                faults.append(f"{prompt.origin}: its videos would be named like those of {first.origin}. Use a table.")
    items: dict[str, Prompted] = {}
    for clip in clips:
        item = _as_sample(clip, by_name)
        if item and (first_item := items.setdefault(item.key, item)) is not item:
            faults.append(f"Both {first_item.id} and {item.id} are the same sample. Give one model's videos.")
    refuse_rows(faults)
    filmed = {item.prompt for item in items.values()}
    for prompt in (each for each in by_name.values() if each not in filmed):
        key = f"{_letters(prompt.text)}-0"
        items[key] = Prompted(f"{prompt.text[:_LONGEST_NAME]}-0.mp4", key, prompt, None)
    return list(items.values())


def _as_sample(clip: Clip, by_name: Mapping[str, Prompt]) -> Prompted | None:
    for stem in (key.rpartition("/")[2] for key in _keys_of(clip)):
        for name, number in (*_NUMBERED.findall(stem), (stem, 0)):
            if prompt := by_name.get(_letters(name)):
                return Prompted(clip.name, f"{_letters(prompt.text)}-{number}", prompt, clip)
    return None


def _letters(text: str) -> str:
    """Leave out spaces and marks, which file systems and scripts replace in many ways."""
    return re.sub(r"[\W_]+", "", file_key(re.sub(r"[/\\]", "", text)))
