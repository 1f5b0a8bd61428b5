"""How sure a path is, from the other readings that its picture allows, and the warnings for one that may be wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....geometry.path import LEAST_SCALE, SURE, CameraPath, Findings, Uncertainty
from ....geometry.rotations import to_vectors
from ....notices import Notice
from ...diagnosis import Diagnosis
from ...movements import LEAST_STRENGTH, diagnose
from ...reading import probabilities_by_size
from .arrays import Array
from .network import calibrated_confidence
from .solution import Course, Solution

MAIN_SHARE = 0.5  # of the strongest move's strength, from which a move is one of the main ones
LEAST_CHANCE = 0.01  # no chance is taken to be nearer than this to 0 or 1
UNSURE_TURN = np.radians(0.8)  # a mean error
UNSURE_TRAVEL = 0.1  # a mean error, as a share of the path's reach
PLAIN_ROLL, STEEP = np.radians(8), np.radians(24)  # a roll that a viewer sees, and a pitch that few pans have
FAINT_ZOOM = 0.01  # a mean log; so slight a zoom is fitted in one copy of a clip and not in the next
ROUGH_UNIT = 0.05  # the share by which the unit of depth differs between copies of a clip


def with_findings(path: CameraPath, solution: Solution, width: int) -> CameraPath:
    """Add the uncertainty, the findings and the warnings to a solution's path. `width` is in tracked pixels."""
    chances = np.array([chance for chance, _ in solution.alternatives])
    others = [
        replace(path, poses=course.poses, focal=None if path.focal is None else path.focal[0] * np.exp(course.zooms))
        for _, course in solution.alternatives
    ]
    diagnosis, diagnoses = diagnose(path), [diagnose(other) for other in others]
    confidence = calibrated_confidence(confidence_features(diagnosis, diagnoses, chances, solution.failure))
    if _may_roll(path, diagnosis):
        confidence /= 2
    by_size = [probabilities_by_size(other, each) for other, each in zip(others, diagnoses, strict=True)]
    probabilities = {name: float(chances @ [each[name] for each in by_size]) for name in by_size[0]}
    shake, (right, down, turn, log_scale) = solution.jitter / width, solution.motion.tolist()
    findings = Findings(
        confidence=round(confidence, 3) if diagnosis.reliable else 0.0,
        probabilities={name: round(chance, 6) for name, chance in probabilities.items()},
        shake=round(shake, 5),
        right=round(right / width, 4),
        up=round(0 - down / width, 4),
        clockwise=round(float(np.degrees(turn)), 2),
        scale=round(float(np.exp(log_scale)), 4),
    )
    alike = [_names(each) == _names(diagnosis) for each in diagnoses]
    uncertainty = _uncertainty(solution, chances, round(float(chances @ alike), 2))
    doubts = _doubts(uncertainty) if diagnosis.reliable and findings.confidence < SURE else ()
    return replace(path, findings=findings, uncertainty=uncertainty, notes=(*path.notes, *doubts))


def is_right(named: Diagnosis, truth: Diagnosis) -> bool:
    """A label is right if it names all the main moves, and its own strongest one was really made."""
    if not (named.moves and truth.moves):
        return named.moves == truth.moves
    strongest = max(move.strength for move in truth.moves)
    main = {move.name for move in truth.moves if move.strength >= MAIN_SHARE * strongest}
    return main <= _names(named) and max(named.moves, key=lambda move: move.strength).name in _names(truth)


def confidence_features(diagnosis: Diagnosis, others: Sequence[Diagnosis], chances: Array, failure: float) -> Array:
    """Give the odds that the other readings bear a label out and that any is right, and how plain its main move is."""
    agreement = chances @ [is_right(diagnosis, other) for other in others]
    odds = [np.log((chance + LEAST_CHANCE) / (1 - chance + LEAST_CHANCE)) for chance in (agreement, 1 - failure)]
    strongest = max((move.strength for move in diagnosis.moves), default=np.inf)
    return np.array([*odds, LEAST_STRENGTH / strongest])


def _may_roll(path: CameraPath, diagnosis: Diagnosis) -> bool:
    """A pan by a camera that looks steeply up or down is the same turn as a level pan with a roll."""
    channels = {move.channel for move in diagnosis.moves}
    _, pan, roll = np.ptp(to_vectors(path.poses[:, :3, :3]), axis=0)
    return "pan" in channels and "roll" not in channels and bool(roll > max(PLAIN_ROLL, np.tan(STEEP) * pan))


def _names(diagnosis: Diagnosis) -> set[str]:
    return {move.name for move in diagnosis.moves}


def _uncertainty(solution: Solution, chances: Array, same_movements: float) -> Uncertainty:
    """Score the other readings against the path, and give the root mean square of each error."""
    errors = np.array([_errors(course, solution.course) for _, course in solution.alternatives])
    shared = np.array([solution.turn_spread, 0, ROUGH_UNIT, FAINT_ZOOM])  # by all the readings, so no spread shows it
    turn, shift, length, zoom = np.sqrt(chances @ errors**2 + shared**2).round(5).tolist()
    return Uncertainty(turn, shift, length, zoom, same_movements)


def _errors(other: Course, course: Course) -> Array:
    """Give the mean errors of the standard protocol, in the order of `Uncertainty`."""
    chords = np.linalg.norm(other.poses[:, :3, :3] - course.poses[:, :3, :3], axis=(1, 2)) / np.sqrt(2)
    places, own_places = other.poses[:, :3, 3], course.poses[:, :3, 3]
    reach, own_reach = (max(np.linalg.norm(each, axis=1).max(), LEAST_SCALE) for each in (places, own_places))
    shifts = np.linalg.norm(places / reach - own_places / own_reach, axis=1)
    # Over the longer reach, since a travel that may be absent is no thousand times too short.
    distances = np.linalg.norm(places - own_places, axis=1) / max(reach, own_reach)
    angles = 2 * np.arcsin(np.minimum(chords / 2, 1))
    means: Array = np.mean([angles, shifts, distances, abs(other.zooms - course.zooms)], axis=1)
    return means


def _doubts(uncertainty: Uncertainty) -> Iterator[Notice]:
    if uncertainty.rot_err > UNSURE_TURN:
        yield Notice("unsure_angles", "The camera's angles are unsure: they may be off by a degree or more.")
    if uncertainty.trans_err > UNSURE_TRAVEL:
        text = "The camera's travel is unsure: it may be false, missing, or partly a turn or a zoom."
        yield Notice("unsure_travel", text)
    yield Notice("unsure_movements", "The names of the movements are unsure: the picture allows other ones too.")
