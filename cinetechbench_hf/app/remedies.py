"""What to tell a visitor where the command would name one of its options."""

from dataclasses import replace

from ..errors import CineTechBenchError, WrongTaskError
from ..notices import Notice, code_of
from ..reporting.views import VIEWS
from ..results import Result

_CONTROLS = {"pose_format": "Pose format", "reference_pose_format": "Original's pose format", "protocol": "Protocol"}
# What a visitor can do in place of an option that the app does not offer.
_ALTERNATIVES = {
    "column": "Name the column of the model's replies 'prediction', and upload the file again.",
    "config": "Check them against the file to fill in, which the Start tab offers for each benchmark.",
    "out": "Upload a “Result (JSON)” from another tab, or a scorecard. Files of replies go in their own tabs.",
    "data": "Check which benchmark is chosen, or try again later. The examples, Camera and Compare need none.",
}
# A warning is stored as text, so it is replaced by its code.
_FOR_WARNINGS = {
    "many_unread": "Many replies are unread; the most that they could give stands under the score. Ask the model for "
    "the letter alone, or write each choice into the file.",
    "monst3r_stopped_early": "A path ends where MonST3R stops by default, so it may cover only the start of its clip. "
    "Upload the video itself, or poses of all its frames.",
    "other_answers": "In some rows, the file's own `answer` is not the right answer here. The replies may be to "
    "another version of the questions; if so, this score is wrong.",
    "poses_of_another_video": "Some poses were saved from another video than the one beside them, and were scored in "
    "its place.",
    "read_as_told": "The poses were read as world to camera, as “Pose format” says, though such files are usually not.",
    "unreadable": "Some descriptions are not in English, or hold only reasoning, so the offline judge cannot read "
    "them. Translate them, and upload the file again.",
    "unused_option": "A setting such as “Pose format” was not applied, since these files leave nothing for it to do.",
}


def in_a_browser(error: CineTechBenchError) -> str:
    if isinstance(error, WrongTaskError):
        return f"{error.finding} Score this file in the {VIEWS[error.task].title} tab."
    if all(option in _CONTROLS for option in error.options):
        return error.message(_as_control)
    alternative = next((text for option, text in _ALTERNATIVES.items() if option in error.options), "")
    return f"{error.finding} {alternative}".rstrip()


def _as_control(option: str, value: str | None) -> str:
    return f"“{_CONTROLS[option]}” {value or ''}".rstrip()


def reworded(result: Result) -> Result:
    """For showing only: the result that is downloaded stays the command's own."""
    warnings = (
        Notice(code, _FOR_WARNINGS[code]) if (code := code_of(each) or "") in _FOR_WARNINGS else each
        for each in result.warnings
    )
    return replace(result, warnings=list(dict.fromkeys(warnings)))
