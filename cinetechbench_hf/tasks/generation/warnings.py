"""What a reader of generation scores must know before trusting them."""

from collections.abc import Iterator, Mapping, Sequence

from ...errors import some
from ...formats.poses import formats_of
from ...geometry.path import LEAST_TRACKED, CameraPath
from ...geometry.resampling import clocks_disagree
from ...notices import Notice, code_of
from ...scoring.trajectories import LEAST_SCALE, reach
from .clips import Clip
from .rows import Comparison, Row
from .scoring import Scoring, Settings, needs_estimate

_FAILURES_SHOWN, _NOTES_SHOWN = 5, 10
_FAR_STILLER = 10
_SUMMED_UP = ("cuts", "poorly_tracked", "tracking_lost")  # these notes of single paths are told once, for all


def about_options(
    made: Sequence[CameraPath], originals: Sequence[CameraPath], clips: Sequence[Clip], settings: Settings
) -> Iterator[Notice]:
    """Name each option that the user meant to change the scores, and that had nothing to act on."""
    if not made:
        return
    formats = [("--pose-format", settings.pose_format, [*made, *originals])]
    if settings.reference_pose_format != settings.pose_format:
        formats = [
            ("--pose-format", settings.pose_format, [*made]),
            ("--reference-pose-format", settings.reference_pose_format, [*originals]),
        ]
    for flag, chosen, paths in formats:
        if chosen and paths and not any(chosen in formats_of(path) for path in paths):
            sources = some(sorted({path.source for path in paths}))
            yield Notice(
                "unused_option",
                f"{flag} {chosen} was not applied: each path was read by its own convention "
                f"({sources}). The option is for bare matrices, and for 8 columns without a header.",
            )
    if settings.prefers_videos and not any(needs_estimate(clip, settings) for clip in clips):
        yield Notice("unused_option", f"The estimator {settings.estimator.name} was not run: no clip has a video.")
    if settings.protocol == "paper" and settings.least_scale != LEAST_SCALE:
        yield Notice("unused_option", "--least-scale was not applied: the paper protocol has no least scale.")


def about_gaps(missing: Sequence[str], errors: Mapping[str, str], total: int) -> Iterator[Notice]:
    partial = "The result is partial: do not compare it with a complete one."
    if missing:
        yield Notice("missing", f"{len(missing)} of {total} clips are missing and left out: {some(missing)}. {partial}")
    if errors:
        yield Notice(
            "failed",
            f"{len(errors)} of {total} clips failed, and are left out of the scores they lack: {some(errors)}. "
            + partial,
        )
        yield from (Notice("failure", error) for error in list(errors.values())[:_FAILURES_SHOWN])


def about_coverage(scoring: Scoring, metrics: Sequence[str]) -> Iterator[Notice]:
    rows, total = scoring.rows, len(scoring.rows)
    missing = [row.pair.id for row in rows if row.status == "missing"]
    yield from about_gaps(missing, {row.pair.id: row.error for row in rows if row.failures}, total)
    scored = [row for row in rows if row.status == "scored"]
    for metric, need in (("zoom_err", "focal lengths"), ("clip_is", "videos")):
        if metric in metrics and (lacking := [row.pair.id for row in scored if metric not in row.scores]):
            yield Notice("fewer_clips", f"{metric} leaves out the clips without {need} on both sides: {some(lacking)}.")
    if scoring.is_clip_unavailable:
        yield Notice("clip_model_unavailable", f"CLIP-IS is left out. {scoring.why_no_clip}")
    if copies := [row.pair.id for row in rows if row.is_copy]:
        yield Notice(
            "copies", f"{len(copies)} of {total} generated videos are copies of their originals: {some(copies)}."
        )


def about_paths(rows: Sequence[Row]) -> Iterator[Notice]:
    """A lone pair's two files need not share a name, so each goes by its own."""
    compared = {row.pair.id: row.comparison for row in rows if row.comparison}
    yield from about_tracking(
        {
            f"{clip.name if len(rows) == 1 and clip.name else row.pair.id} ({side})": path
            for row in rows
            if row.comparison
            for clip, (side, path) in zip(row.pair.clips, row.comparison.paths.items(), strict=True)
        }
    )
    if apart := [name for name, each in compared.items() if clocks_disagree(each.generated, each.reference)]:
        yield Notice(
            "clocks_disagree",
            f"In {len(apart)} of {len(compared)} pairs, the timestamps overlap but start or end apart. Each path is "
            f"compared from its own start to its own end; crop both to the times that they share: {some(apart)}.",
        )


def about_tracking(paths: Mapping[str, CameraPath]) -> Iterator[Notice]:
    if lost := [f"{name} {path.tracked:.0%}" for name, path in paths.items() if path.poorly_tracked]:
        yield Notice(
            "poorly_tracked",
            f"In {len(lost)} of {len(paths)} paths, under {LEAST_TRACKED:.0%} of the frames could be tracked. They "
            f"stay in the means, but their errors say little: {some(lost)}.",
        )
    if cut := [f"{name} at frame {some(path.cuts, 3)}" for name, path in paths.items() if path.cuts]:
        yield Notice("cuts", f"{len(cut)} of {len(paths)} paths have cuts, where the motion is unknown: {some(cut)}.")
    if gaps := [f"{name} {path.tracked:.0%}" for name, path in paths.items() if LEAST_TRACKED <= path.tracked < 1]:
        yield Notice(
            "tracking_lost", f"In {len(gaps)} of {len(paths)} paths, only some frames were tracked: {some(gaps)}."
        )
    notes: dict[str, list[str]] = {}
    for name, path in paths.items():
        for note in path.notes:
            if code_of(note) not in _SUMMED_UP:
                notes.setdefault(note, []).append(name)
    for note, names in list(notes.items())[:_NOTES_SHOWN]:
        yield Notice(code_of(note) or "path_note", f"{some(names)}: {note}")
    if (rest := len(notes) - _NOTES_SHOWN) > 0:
        yield Notice(
            "more_path_notes", f"There are {rest} more remarks on paths, in the `notes` of the result's items."
        )


def about_drift(compared: Mapping[str, Comparison]) -> Iterator[Notice]:
    """Without a scale, travel that keeps no direction is taken for an estimator's drift. It may be a real move."""
    if doubtful := [name for name, each in compared.items() if each.verdict == "matched" and _may_wander(each)]:
        yield Notice(
            "drift_or_move",
            f"{len(doubtful)} of {len(compared)} originals are taken as fixed, and so `matched` by a far stiller "
            f"camera, though their positions change: {some(doubtful)}. Poses of unknown scale cannot tell drift from "
            "a camera that wanders. Look at these clips, or score the videos.",
        )


def _may_wander(each: Comparison) -> bool:
    is_taken_as_fixed = not (each.wanted.moves or each.reference.in_scene_depths)
    return is_taken_as_fixed and reach(each.reference.poses) > _FAR_STILLER * reach(each.generated.poses) + 1e-9


def about_units(compared: Mapping[str, Comparison], protocol: str) -> Iterator[Notice]:
    if mixed := [name for name, each in compared.items() if each.generated.estimator != each.reference.estimator]:
        yield Notice(
            "mixed_sources",
            f"In {len(mixed)} of {len(compared)} pairs the two paths come from different sources, so the _abs errors "
            f"mean something only if their units of length agree: {some(mixed, 3)}.",
        )
    if protocol == "paper" and (
        still := [name for name, each in compared.items() if reach(each.reference.poses) < LEAST_SCALE]
    ):
        yield Notice(
            "originals_stand_still",
            f"{len(still)} of {len(compared)} originals hardly translate. The paper protocol divides by their travel, "
            f"so their translation errors are noise, and the _abs errors can run to millions: {some(still)}.",
        )
