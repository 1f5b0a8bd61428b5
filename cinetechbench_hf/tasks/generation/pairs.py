"""Pairing generated clips with their originals, by name."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import mode

from ...benchmark.sources import Source
from ...errors import InputError, shorten, some
from ...formats.files import natural_key
from ...media.clips import Clip, Side, clip_key
from ...notices import Notice


@dataclass(frozen=True)
class Pair:
    id: str
    generated: Clip | None
    reference: Clip | None
    label: str = ""  # the annotated movement

    @property
    def clips(self) -> tuple[Clip, ...]:
        """The generated clip and its original, or nothing if either is missing."""
        return (self.generated, self.reference) if self.generated and self.reference else ()


@dataclass(frozen=True)
class Paired:
    pairs: list[Pair]
    warnings: list[str] = field(default_factory=list)


def pair_up(generated: Side, references: Side | None, source: Source | None) -> Paired:
    """The clips that are expected are the source's if there is one, and otherwise the references."""
    if source is None and references and references.is_single and generated.is_single:
        (made,), (original,) = generated.clips.values(), references.clips.values()
        return Paired([Pair(original.name, made, original)])

    expected = _from_source(source, references) if source else _from_references(generated, references)
    found, prefixes = _match(generated.clips, expected)
    used = {id(clip) for clip in found.values()}
    unknown = {key: clip for key, clip in generated.clips.items() if id(clip) not in used and not clip.stray}
    unpaired = {key: pair.id for key, pair in expected.items() if key not in found}
    hints = _passed_over(generated, unpaired)
    if references:
        lacking = {key for key, pair in expected.items() if not pair.reference}
        hints += _passed_over(references, lacking | unknown.keys())
    if not found:
        raise InputError(
            f"No generated clip is named like an original. The generated clips are "
            f"{some((clip.name for clip in generated.clips.values()), 3)}, and the originals are "
            f"{some((pair.id for pair in expected.values()), 3)}. Name each as its original; the extension, and a "
            "prefix such as gen_720p_, do not matter." + "".join(f" {hint}" for hint in hints)
        )
    warnings: list[str] = []
    if unknown:
        named = ", ".join(shorten(unknown[key].name + _nearest(key, unpaired), 200) for key in list(unknown)[:3])
        text = f"{len(unknown)} of {len(generated.clips)} generated clips have no original, and were ignored: {named}"
        warnings.append(Notice("unknown_clips", text + (" and others." if len(unknown) > 3 else ".")))
    warnings += hints
    usual = mode(prefixes.values())
    if odd := [f"{found[key].name} with {expected[key].id}" for key, prefix in prefixes.items() if prefix != usual]:
        text = f"The generated clips' names have different prefixes. Check these pairs: {some(odd, 3)}."
        warnings.append(Notice("mixed_prefixes", text))
    if references and source is None:
        notes = [clip.name for key, clip in references.clips.items() if key not in expected]
        if notes:
            text = f"These files among the originals hold no poses, and were ignored: {some(notes)}."
            warnings.append(Notice("ignored_originals", text))
    pairs = [Pair(pair.id, found.get(key), pair.reference, pair.label) for key, pair in expected.items()]
    return Paired(sorted(pairs, key=lambda pair: natural_key(pair.id)), warnings)


def _from_references(generated: Side, references: Side | None) -> dict[str, Pair]:
    assert references is not None
    everything = {key: Pair(clip.name, None, clip) for key, clip in references.clips.items()}
    clips = {key: clip for key, clip in generated.clips.items() if not clip.stray}
    wanted = _match(clips, everything)[0]
    return {key: everything[key] for key, clip in references.clips.items() if not clip.stray or key in wanted}


def _from_source(source: Source, references: Side | None) -> dict[str, Pair]:
    items = {clip_key(item.id): item for item in source.items("generation")}
    if twins := [item.id for item in source.items("generation") if items[clip_key(item.id)] is not item]:
        raise InputError(f"The data has clips whose names differ only in case or extension: {some(twins)}.")
    if references:
        originals = _match(references.clips, {key: Pair(item.id, None, None) for key, item in items.items()})[0]
    else:
        originals = {key: Clip(item.id, video) for key, item in items.items() if (video := source.media(item))}
    if not originals:
        raise InputError(
            f"None of the original clips of '{source.name}' is there: the studios own them, so they are not "
            "distributed.",
            "Cut them with `cinetechbench media`, and give their folder as {references}. "
            "To try the command, use {data=sample}.",
        )
    return {key: Pair(item.id, None, originals.get(key), item.label) for key, item in items.items()}


def _match(clips: Mapping[str, Clip], expected: Mapping[str, Pair]) -> tuple[dict[str, Clip], dict[str, str]]:
    """Give each expected name's clip, and that clip's prefix. A clip belongs to the longest name that ends its own."""
    found: dict[str, Clip] = {}
    prefixes = {}
    for key, clip in sorted(clips.items(), key=lambda entry: entry[1].stray):
        start = next((len(key) - len(ending) for ending in _endings(key) if ending in expected), None)
        if start is None or (clip.stray and key[start:] in found):
            continue
        if (first := found.setdefault(key[start:], clip)) is not clip:
            raise InputError(
                f"Both {first.origin} and {clip.origin} could be the clip '{shorten(expected[key[start:]].id)}'. "
                "Keep one clip of each name in a folder."
            )
        prefixes[key[start:]] = key[:start]
    return found, prefixes


def _endings(key: str) -> list[str]:
    """Give a name without each of its possible prefixes, longest first."""
    return [key, *(key[separator.end() :] for separator in re.finditer(r"[_\- .]", key))]


def _passed_over(side: Side, lacking: Iterable[str]) -> list[str]:
    """Name what a user may have meant as one of the clips that a side lacks."""
    keys = set(lacking)
    endings = {ending for key in keys for ending in _endings(key)}
    entries = [str(entry) for key, entry in side.passed_over.items() if key in endings or keys & {*_endings(key)}]
    if not entries:
        return []
    text = (
        f"These are named like clips, but were not read: {some(entries, 3)}. A clip is a video or a pose file with "
        "its usual extension, or a folder that holds one of them or the frames."
    )
    return [Notice("unread_clips", text)]


def _nearest(key: str, names: Mapping[str, str]) -> str:
    from rapidfuzz import process

    best = process.extractOne(key, list(names), score_cutoff=70)
    return f" (nearest: {names[best[0]]})" if best else ""
