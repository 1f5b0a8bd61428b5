"""Scoring clips that have no original, against the moves that their prompts ask for."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ...camera.prompts import UnreadablePromptError, asked_moves
from ...camera.reading import PLAIN_SHAKE
from ...errors import InputError, WorkError, shorten, some
from ...formats.poses import signed_format
from ...geometry.path import CameraPath
from ...media.clips import Side
from ...notices import Notice
from ...results import Result
from ...scoring.generation import LOOSE_MATCH_RATE, MATCH_RATE, ClipRow
from ...signature import Signature
from ...workers.pools import Failure
from .comparison import against_target, clip_row
from .measure import Settings, clip_paths, nothing_scored
from .pairs import Asked
from .prompts import Prompt, Prompted, Suite, Targets, pair_prompts
from .result import about_gaps, about_options, about_tracking, estimators_of
from .targets import RULES_VERSION, Target
from .video_index import remember_videos

if TYPE_CHECKING:
    from .prompt_reader import PromptReader

_REASONS_SHOWN = 5
_FIRST_SHOT = Notice("first_shot", "It has a cut, and only its first shot was judged, as in VBench.")
_OTHER_TRACKER = Notice(
    "other_tracker",
    "VBench-2.0's camera motion score is nearest to loose_match_rate. VBench tracks points with CoTracker2, and this "
    "result comes from another tracker, so do not set it beside VBench's published figures.",
)


@dataclass(frozen=True)
class _Reading:
    """What was made of one prompt. Without a target, it is unparsed, or the reader failed on it."""

    target: Target | None = None
    reason: str = ""
    failure: Failure | None = None
    by_model: bool = False


def score_targets(
    made: Side, targets: Targets, settings: Settings, model: str, reader: "PromptReader | None" = None
) -> Result:
    suite = pair_prompts(targets, made)
    readings = {item.prompt: _read_by_rules(item.prompt) for item in suite.items}
    _check_missing(suite, [item for item in suite.items if reader or readings[item.prompt].target], settings)
    unread = [prompt for prompt, reading in readings.items() if not reading.target and prompt.text]
    if reader:
        readings |= _read_by_model(unread, reader)
    wanted = [item for item in suite.items if readings[item.prompt].target]
    if not wanted:
        _refuse_all(readings)

    clips = {item.id: item.clip for item in wanted if item.clip}
    outcomes = dict(zip(clips, clip_paths(list(clips.values()), settings), strict=True))
    paths = {name: path for name, path in outcomes.items() if isinstance(path, CameraPath)}
    if suite.is_vbench:
        paths = {name: _first_shot(path) for name, path in paths.items()}
    if not paths:
        raise nothing_scored([each for each in outcomes.values() if isinstance(each, Failure)], len(wanted))
    rows = [_row(item, readings[item.prompt], paths.get(item.id, outcomes.get(item.id))) for item in suite.items]

    signature = Signature.of(
        "generation",
        settings.protocol,
        f"custom@{_digest(suite.items, readings)}",
        against="targets",
        suite="vbench2" if suite.is_vbench else None,
        reader=RULES_VERSION,
        model_reader=reader and reader.name,
        estimator=estimators_of(list(paths.values())),
        pose_format=signed_format(paths.values()),
        conditioning=settings.conditioning,
    )
    warnings = [
        *_about_suite(suite),
        *_about_unparsed(rows, suggest_reader=reader is None),
        *about_options(list(paths.values()), [], list(clips.values()), settings),
        *about_gaps(rows),
        *about_tracking(paths),
    ]
    read_by_model = sum(reading.by_model for reading in readings.values())
    counts = {"sent_to_reader": len(unread), "read_by_model": read_by_model} if reader else {}
    result = Result.of(rows, signature, model=model, warnings=warnings, counts=counts)
    remember_videos(result, {name: [clip] for name, clip in clips.items()})
    return result


def _read_by_rules(prompt: Prompt) -> _Reading:
    try:
        return _Reading(Target.of(prompt.moves or asked_moves(prompt.text)))
    except UnreadablePromptError as error:
        return _Reading(reason=error.finding)


def _read_by_model(prompts: Sequence[Prompt], reader: "PromptReader") -> dict[Prompt, _Reading]:
    found = {}
    for prompt, opinion in zip(prompts, reader.read([prompt.text for prompt in prompts]), strict=True):
        if opinion.error:
            found[prompt] = _Reading(failure=Failure(f"The reader failed: {opinion.error}"))
        elif opinion.moves:
            reading = _read_by_rules(replace(prompt, moves=opinion.moves))
            found[prompt] = replace(reading, by_model=bool(reading.target))
    return found


def _check_missing(suite: Suite, wanted: Sequence[Prompted], settings: Settings) -> None:
    missing = [item.id for item in wanted if not item.clip]
    has_others = len(missing) < len(wanted)
    if missing and not (has_others and settings.allow_missing):
        finding = f"{len(missing)} of {len(wanted)} targets have no clip (missing): {some(missing)}."
        if suite.unknown:
            finding += f" These clips have no target: {some(suite.unknown)}."
        remedy = "Supply them, or pass {allow_missing=True} for a partial result."
        raise InputError(finding, remedy if has_others else "")


def _refuse_all(readings: Mapping[Prompt, _Reading]) -> None:
    if failure := next((reading.failure for reading in readings.values() if reading.failure), None):
        raise WorkError(f"No prompt could be read. {failure.finding}")
    lines = [f"{prompt.origin}, '{shorten(prompt.text)}': {reading.reason}" for prompt, reading in readings.items()]
    raise InputError(
        "\n".join(["No prompt asks for a camera movement that can be scored.", *lines[:_REASONS_SHOWN]]),
        "Word them like 'the camera slowly dollies in', or have a model read them with {reader=openai:NAME}.",
    )


def _row(item: Prompted, reading: _Reading, outcome: CameraPath | Failure | None) -> ClipRow:
    fields: dict[str, Any] = {"prompt": item.prompt.text, "moves_asked": []}
    if reading.target is None:
        if reading.failure:
            return clip_row(item.id, "", True, fields, [reading.failure])
        return clip_row(item.id, "", True, fields | {"status": "unparsed", "reason": reading.reason}, [])
    fields["moves_asked"] = [move.to_dict() for move in reading.target.moves]
    if reading.by_model:
        fields["read_by"] = "model"
    if isinstance(outcome, CameraPath):
        fields |= _judged(outcome, Asked(item.prompt.text, reading.target))
    failures = [outcome] if isinstance(outcome, Failure) else []
    return clip_row(item.id, reading.target.label, item.clip is not None, fields, failures)


def _first_shot(path: CameraPath) -> CameraPath:
    if not path.cuts:
        return path
    end = path.cuts[0]
    times, focal = (None if series is None else series[:end] for series in (path.times, path.focal))
    return replace(path, poses=path.poses[:end], times=times, focal=focal, cuts=(), notes=(*path.notes, _FIRST_SHOT))


def _judged(path: CameraPath, asked: Asked) -> dict[str, Any]:
    fields = against_target(path, asked)
    fields[LOOSE_MATCH_RATE] = fields[MATCH_RATE] or float(asked.target.is_loosely_met(path))
    fields["frozen"][LOOSE_MATCH_RATE] = fields["frozen"][MATCH_RATE]
    return _with_shake(fields, path, asked.target) if asked.target.shakes else fields


def _with_shake(fields: dict[str, Any], path: CameraPath, target: Target) -> dict[str, Any]:
    """A target that asks for shake is met only by a clip that shakes. If that is all it asks, any move may come too."""
    verdict, loose = (
        ("matched", 1.0) if target.only_shakes else (fields["movement"]["verdict"], fields[LOOSE_MATCH_RATE])
    )
    if path.findings is None or path.poorly_tracked:
        verdict, loose = "untracked" if verdict == "matched" else verdict, 0.0
    elif path.findings.shake < PLAIN_SHAKE:
        unmet = "absent" if target.only_shakes else "other"
        verdict, loose = unmet if verdict == "matched" else verdict, 0.0
    return fields | {
        MATCH_RATE: float(verdict == "matched"),
        LOOSE_MATCH_RATE: loose,
        "movement": fields["movement"] | {"verdict": verdict},
        "frozen": dict.fromkeys(fields["frozen"], 0.0),
    }


def _digest(items: Sequence[Prompted], readings: Mapping[Prompt, _Reading]) -> str:
    """The targets count by what they ask for, not by their wording."""
    asked = sorted(
        (
            item.key,
            [[(move.name, move.start) for move in way.moves] for way in target.readings],
            target.shakes,
            target.only_shakes,
        )
        for item in items
        if (target := readings[item.prompt].target)
    )
    return hashlib.sha256(ascii(asked).encode()).hexdigest()[:8]


def _about_suite(suite: Suite) -> Iterator[Notice]:
    if suite.is_vbench:
        yield _OTHER_TRACKER
    if suite.unknown:
        text = f"{len(suite.unknown)} clips have no target, and were ignored: {some(suite.unknown)}."
        yield Notice("unknown_clips", text)
    yield from suite.warnings


def _about_unparsed(rows: Sequence[ClipRow], suggest_reader: bool) -> Iterator[Notice]:
    if not (unparsed := [row for row in rows if row["status"] == "unparsed"]):
        return
    text = f"{len(unparsed)} of {len(rows)} prompts name no move that can be scored, and are left out of both rates."
    yield Notice("unparsed", f"{text} --reader openai:NAME has a model read them." if suggest_reader else text)
    by_reason: dict[str, list[str]] = {}
    for row in unparsed:
        by_reason.setdefault(row["reason"], []).append(row["id"])
    for reason, names in list(by_reason.items())[:_REASONS_SHOWN]:
        yield Notice("unparsed_prompt", f"{some(names)}: {reason}")
