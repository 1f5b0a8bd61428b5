"""Scoring clips that have no original, against the movements that were asked for."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...camera.diagnosis import Diagnosis
from ...camera.movements import FIXED, diagnose
from ...camera.verdicts import MovementVerdict, without_orbit
from ...errors import InputError, some
from ...formats.ordering import natural_key
from ...formats.poses import signed_format
from ...formats.poses.stored import to_json
from ...geometry.path import CameraPath
from ...notices import Notice, code_of
from ...records import Status
from ...results import Result
from ...signature import Signature
from ...workers.schedule import Failure
from .clips import Side
from .scoring import Settings, clip_paths, nothing_scored
from .tallying import MATCH_RATE, summarised
from .target_list import Asked, Targets, read_targets
from .warnings import about_gaps, about_options, about_tracking
from .whereabouts import remember_videos

_FROZEN = Diagnosis((FIXED,), FIXED, FIXED)


@dataclass(frozen=True)
class Judged:
    path: CameraPath
    asked: Asked

    @cached_property
    def made(self) -> Diagnosis:
        return diagnose(self.path)

    @cached_property
    def _as_estimated(self) -> MovementVerdict:
        return self.asked.target.verdict(self.made)

    @cached_property
    def verdict(self) -> MovementVerdict:
        """An original would show whether an orbit belongs. Words do not, so one that may be false decides nothing."""
        may_be_false = self.path.in_scene_depths and "unsure_angles" in map(code_of, self.path.notes)
        if self._as_estimated == "other" and may_be_false and (net := without_orbit(self.made)).moves:
            return verdict if (verdict := self.asked.target.verdict(net)) in ("matched", "reversed") else "other"
        return self._as_estimated

    @property
    def is_unsure(self) -> bool:
        spread = self.path.uncertainty
        return self.verdict != self._as_estimated or bool(spread and not spread.is_sure_of_movements)

    def to_item(self) -> dict[str, object]:
        return {
            MATCH_RATE: float(self.verdict == "matched"),
            "frozen": {MATCH_RATE: float(self.asked.target.verdict(_FROZEN) == "matched")},
            "movement": {
                "reference": self.asked.words,
                "generated": self.made.summary,
                "verdict": self.verdict,
                "unsure": self.is_unsure,
                "reference_label": self.asked.target.label,
                "generated_label": self.made.label,
            },
            "tracked": {"generated": float(self.path.tracked)},
            "poorly_tracked": self.path.poorly_tracked,
            "cuts": {"generated": [int(cut) for cut in self.path.cuts]},
            "notes": [f"generated: {note}" for note in self.path.notes],
            "paths": {"generated": to_json(self.path)},
        }


def score_targets(made: Side, given: Targets, settings: Settings, model: str) -> Result:
    targets = read_targets(given)
    wanted = {each.name: each for each in sorted(targets.values(), key=lambda each: natural_key(each.name))}
    clips = {targets[key].name: clip for key, clip in made.clips.items() if key in targets and not clip.stray}
    unknown = [clip.name for key, clip in made.clips.items() if key not in targets and not clip.stray]
    missing = [name for name in wanted if name not in clips]
    if missing and not (clips and settings.allow_missing):
        raise InputError(
            f"{len(missing)} of {len(wanted)} targets have no clip (missing): {some(missing)}. "
            + f"These clips have no target: {some(unknown)}. " * bool(unknown)
            + ("Supply them, or pass --allow-missing (allow_missing=True) for a partial result." if clips else "")
        )
    outcomes = dict(zip(clips, clip_paths(list(clips.values()), settings), strict=True))
    failures = {name: outcome for name in wanted if isinstance(outcome := outcomes.get(name), Failure)}
    judged = {name: Judged(path, wanted[name]) for name in wanted if isinstance(path := outcomes.get(name), CameraPath)}
    if not judged:
        raise nothing_scored(list(failures.values()), len(wanted))
    errors, paths = {name: each.message for name, each in failures.items()}, {n: e.path for n, e in judged.items()}
    warnings = [
        *_about_unknown(unknown),
        *about_options(list(paths.values()), [], list(clips.values()), settings),
        *about_gaps(missing, errors, len(wanted)),
        *about_tracking(paths),
    ]
    result = _result(wanted, judged, errors, model, _signature(targets, paths, settings), warnings)
    remember_videos(result, {name: [clip] for name, clip in clips.items()})
    return result


def _about_unknown(names: Sequence[str]) -> Iterator[Notice]:
    if names:
        yield Notice("unknown_clips", f"{len(names)} clips have no target, and were ignored: {some(names)}.")


def _signature(targets: Mapping[str, Asked], paths: Mapping[str, CameraPath], settings: Settings) -> str:
    """The targets count by what they ask for, not by their wording."""
    asked = sorted(
        (key, [[(move.channel, move.size, move.start) for move in way.moves] for way in each.target.readings])
        for key, each in targets.items()
    )
    return _signed(
        "generation",
        settings.protocol,
        f"custom@{hashlib.sha256(ascii(asked).encode()).hexdigest()[:8]}",
        against="targets",
        estimator="+".join(sorted({path.estimator or "poses" for path in paths.values()})),
        pose_format=signed_format(paths.values()),
        conditioning=settings.conditioning,
    )


def _result(
    wanted: Mapping[str, Asked],
    judged: Mapping[str, Judged],
    errors: Mapping[str, str],
    model: str,
    signature: str,
    warnings: list[Notice],
) -> Result:
    statuses: dict[str, Status] = {
        name: "scored" if name in judged else "failed" if name in errors else "missing" for name in wanted
    }
    result = Result(
        task="generation",
        model=model,
        signature=signature,
        metrics={},
        warnings=[*warnings],
        items=[
            {"id": name, "status": statuses[name], "label": asked.target.label}
            | (judged[name].to_item() if name in judged else {"error": errors[name]} if name in errors else {})
            for name, asked in wanted.items()
        ],
    )
    return summarised(result)


def _signed(task: str, protocol: str, data: str, **settings: object) -> str:
    return str(Signature.of(task, protocol, data, **settings))
