"""What to tell a visitor where the command would name one of its options."""

from dataclasses import replace

from ..errors import CineTechBenchError, OptionError, WrongTaskError
from ..notices import Notice, code_of
from ..results import Result
from ..tasks import task_named

_FOR_OPTIONS = {
    "column": "Name the column of the model's replies 'prediction', and upload the file again.",
    "config": "Check them against the file to fill in, which the Start tab offers for each benchmark.",
    "data": "Try again later. The examples, Camera and Compare work without it.",
    "out": "Upload a “Result (JSON)” from another tab, or a scorecard. Files of replies go in their own tabs.",
    "pose_format": "Choose the “Pose format”: tum, monst3r, or for matrices c2w (camera to world) or w2c (back). "
    "If the original's differs, choose that too.",
}
_FOR_WARNINGS = {
    "direction_assumed": "An .npy file does not say which way its matrices map, and they were taken as camera to "
    "world. If they are world to camera, as extrinsics usually are, the scores are wrong: choose w2c under “Pose "
    "format”.",
    "many_unread": "Many replies are unread; the most that they could give stands under the score. Ask the model for "
    "the letter alone, or write each choice into the file.",
    "monst3r_stopped_early": "A path ends where MonST3R stops by default, so it may cover only the start of its clip. "
    "Upload the video itself, or poses of all its frames.",
    "option_ignored": "Some replies come from a release that ignored the cropping options, so those had no effect on "
    "them. Ask the model again for a score with them.",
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
        return f"{error.finding} Score this file in the {task_named(error.task).title} tab."
    if isinstance(error, OptionError):
        return f"{error.finding} {_FOR_OPTIONS[error.option]}"
    return str(error)


def reworded(result: Result) -> Result:
    """For showing only: the result that is downloaded stays the command's own."""
    warnings = (
        Notice(code, _FOR_WARNINGS[code]) if (code := code_of(each) or "") in _FOR_WARNINGS else each
        for each in result.warnings
    )
    return replace(result, warnings=list(dict.fromkeys(warnings)))
