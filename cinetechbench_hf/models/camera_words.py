"""The moves in ShotBench's options and CameraBench's questions, by the names that the camera model gives them."""

from ..camera import grades
from ..camera.diagnosis import DIRECTIONS, LABELS, STATIC
from ..camera.prompts import AskedMove, UnreadablePromptError, asked_moves

# Movements that our taxonomy has no label for.
BOOM_UP, BOOM_DOWN, ROLL, ARC, DOLLY_ZOOM, FOCUS = "boom up", "boom down", "roll", "arc", "dolly zoom", "focus"

_LABELS = LABELS | {"crane_up": BOOM_UP, "crane_down": BOOM_DOWN, "roll": ROLL, "arc": ARC}
_GRADES = {STATIC: grades.STATIC} | {
    name: key
    for channel, both in DIRECTIONS.items()
    for name, key in zip(both, grades.DIRECTIONS[channel], strict=True)
}


def shotbench_steps(option: str) -> list[tuple[str, str]] | None:
    """Split an option as `movement_steps` does, or give None if a part of it is unknown."""
    moves = _moves(option.lower().replace("dolly zoom", ""))
    if any(move.move not in _LABELS for move in moves):
        return None
    steps = [("with", DOLLY_ZOOM)] if DOLLY_ZOOM in option.lower() else []
    steps += [("then" if move.later else "with", _LABELS[move.move]) for move in moves]
    if FOCUS in option.lower():
        steps.append(("with", FOCUS))
    return [("", steps[0][1]), *steps[1:]] if steps else None


def direction_asked(prompt: str) -> str | None:
    """Give the key of `movement_grades` that one of CameraBench's questions asks about."""
    is_yes_or_no = prompt.lower().startswith(("does the camera", "is the camera"))
    moves = _moves(prompt.partition("?")[0]) if is_yes_or_no else []
    return _GRADES.get(moves[0].move) if len(moves) == 1 else None


def _moves(text: str) -> list[AskedMove]:
    try:
        return asked_moves(f"Camera: {text}")
    except UnreadablePromptError:
        return []
