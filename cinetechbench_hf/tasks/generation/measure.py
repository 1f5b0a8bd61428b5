"""Measuring pairs of clips, one row each. The command, the metric modules and the Space all come through here."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ...camera.estimators import Estimator
from ...camera.verdicts import undirected_channels
from ...errors import CineTechBenchError, InputError, WorkError, some
from ...formats.poses import PoseFormatError, read_poses
from ...formats.poses.tools import poses_digest
from ...geometry.path import CameraPath
from ...media.clips import Clip
from ...media.video import content_digest
from ...models.clip_choice import ModelUnavailableError, choose_clip
from ...scoring.generation import clip_similarity
from ...scoring.trajectories import LEAST_SCALE
from ...workers.measuring import Measurer
from ...workers.pools import Failure, Video
from .comparison import Comparison, MeasuredPair, shapes_of, with_notes, with_own_notes
from .pairs import Pair

_PoseFiles = dict[Path, CameraPath | Failure]  # what each pose file of one side holds
_Digests = dict[Video, str | Failure]
# Its own rows, and the sources that do not say which tool made a path.
_MAY_BE_MONST3R = ("monst3r", "tum", "array", "c2w", "w2c", "function:")


@dataclass(frozen=True, kw_only=True)
class Settings:
    protocol: str = "standard"
    trajectories: bool = True
    clip_model: str | None = None  # None leaves CLIP-IS out
    estimator: Estimator
    prefers_videos: bool = False  # estimate a video's path even where poses lie beside it
    pose_format: str | None = None  # of the generated clips
    reference_pose_format: str | None = None
    least_scale: float = LEAST_SCALE
    allow_missing: bool = False
    conditioning: str | None = None
    given_poses: bool = False  # the generator was shown the original's camera path
    workers: int | None = None
    ray: str | None = None


@dataclass
class Scoring:
    rows: list[MeasuredPair]
    originals: str  # a digest of every reference
    clip_identity: str | None = None
    why_no_clip: str | None = None
    is_clip_unavailable: bool = False


def score_pairs(pairs: Sequence[Pair], settings: Settings, hints: Sequence[str] = ()) -> Scoring:
    """`hints` say why clips may be missing."""
    _check_missing(pairs, settings, hints)
    complete = [pair.clips for pair in pairs if pair.clips]
    digests = _digests([pair.reference for pair in pairs] + [made for made, _ in complete])
    given = _read_poses([made for made, _ in complete], [original for _, original in complete], settings)
    if settings.trajectories:
        check_paper_protocol(settings, [clip for clips in complete for clip in clips], given)
    scoring = Scoring([MeasuredPair(pair) for pair in pairs], _digest_of_references(pairs, digests))
    with Measurer(settings.workers, settings.ray) as measurer:
        if settings.trajectories:
            _add_trajectories(scoring.rows, given, digests, measurer, settings)
        if settings.clip_model is not None:
            try:
                _add_similarities(scoring, digests, measurer, settings.clip_model)
            except ModelUnavailableError as error:
                if not settings.trajectories:
                    raise
                scoring.why_no_clip, scoring.is_clip_unavailable = error.message(), True
    for row in scoring.rows:
        videos = [side.video for side in row.pair.clips if side.video]
        row.is_copy = len(videos) == 2 and digests[videos[0]] == digests[videos[1]]
    if not any(row.scores for row in scoring.rows):
        raise nothing_scored([failure for row in scoring.rows for failure in row.failures], len(pairs))
    return scoring


def _check_missing(pairs: Sequence[Pair], settings: Settings, hints: Sequence[str]) -> None:
    problems = [
        f"{len(ids)} of {len(pairs)} clips have no {what} (missing): {some(ids)}."
        for what, ids in (
            ("generated version", [pair.id for pair in pairs if not pair.generated]),
            ("original", [pair.id for pair in pairs if not pair.reference]),
        )
        if ids
    ]
    if not any(pair.clips for pair in pairs):
        raise InputError("\n".join([" ".join([*problems, "There is nothing to score."]), *hints]))
    if problems and settings.protocol != "paper" and not settings.allow_missing:
        raise InputError(
            "\n".join([" ".join(problems), *hints]),
            "Leaving clips out can improve a score. Supply them, or pass {allow_missing=True} to score the rest and "
            "mark the result partial.",
        )


def check_paper_protocol(settings: Settings, clips: Sequence[Clip], files: Sequence[_PoseFiles] = ()) -> None:
    """Upstream's script misreads MonST3R's rows, so on any other tool's paths its errors mean nothing."""
    if settings.protocol != "paper":
        return
    paths = [*(path for side in files for path in side.values()), *(clip.poses for clip in clips)]
    sources = {path.estimator or path.source for path in paths if isinstance(path, CameraPath)}
    if any(needs_estimate(clip, settings) for clip in clips):
        sources.add(settings.estimator.name)
    if others := sorted(source for source in sources if not source.startswith(_MAY_BE_MONST3R)):
        raise InputError(
            f"The paper protocol is only for MonST3R's paths, and these come from {some(others)}.",
            "Give {protocol=standard}, or {protocol=cami2v} to compare with papers that score against commanded poses.",
        )


def _files(clips: Iterable[Clip | None]) -> list[Video]:
    parts = [part for clip in clips if clip for part in (clip.video, clip.poses)]
    return [part for part in parts if part is not None and not isinstance(part, CameraPath)]


def _digests(clips: Sequence[Clip | None]) -> _Digests:
    videos = {clip.video for clip in clips if clip}

    def digest(file: Video) -> str | Failure:
        try:
            return content_digest(file) if file in videos else poses_digest(file)
        except (InputError, OSError) as error:
            return Failure.of(error, file)

    distinct = list(dict.fromkeys(_files(clips)))
    with ThreadPoolExecutor(4) as pool:
        return dict(zip(distinct, pool.map(digest, distinct), strict=True))


def _digest_of_references(pairs: Sequence[Pair], digests: _Digests) -> str:
    def content(clip: Clip) -> str:
        parts = [str(digests[file]) for file in _files([clip])]
        if isinstance(clip.poses, CameraPath):
            parts.append(hashlib.sha256((clip.poses.poses.round(9) + 0.0).tobytes()).hexdigest())
        return " ".join(parts)

    lines = sorted(content(pair.reference) for pair in pairs if pair.reference)
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:8]


def needs_estimate(clip: Clip, settings: Settings) -> bool:
    return clip.video is not None and (clip.poses is None or settings.prefers_videos)


def _read_poses(generated: Sequence[Clip], originals: Sequence[Clip], settings: Settings) -> list[_PoseFiles]:
    """Read each side's pose files before any slow work, so that all the bad ones are named at once."""
    sides = [_read_side(generated, "pose_format", settings), _read_side(originals, "reference_pose_format", settings)]
    outcomes = [outcome for side in sides for outcome in side.values()]
    bad = [outcome for outcome in outcomes if isinstance(outcome, Failure)]
    if bad and not settings.allow_missing:
        others = len(generated) > 1 and len(bad) < len(outcomes)
        remedy = "To score the other clips and mark the result partial, pass {allow_missing=True}."
        raise as_one_error(bad, remedy if others else "")
    return sides


def _read_side(clips: Sequence[Clip], option: str, settings: Settings) -> _PoseFiles:
    """`option` is the setting that gives this side's pose format."""
    paths: _PoseFiles = {}
    for clip in clips if settings.trajectories else ():
        if isinstance(clip.poses, Path) and clip.poses not in paths and not needs_estimate(clip, settings):
            try:
                paths[clip.poses] = read_poses(clip.poses, pose_format=getattr(settings, option))
            except PoseFormatError as error:
                paths[clip.poses] = Failure.of(PoseFormatError(error.finding, error.doubt, option), clip.poses)
            except InputError as error:
                paths[clip.poses] = Failure.of(error, clip.poses)
    return paths


def _by_digest(clips: Iterable[Clip], digests: _Digests) -> dict[str, Video]:
    return {digest: clip.video for clip in clips if clip.video and isinstance(digest := digests[clip.video], str)}


def clip_paths(clips: Sequence[Clip], settings: Settings) -> list[CameraPath | Failure]:
    """Give the paths of clips that have no originals."""
    digests, given = _digests(clips), _read_poses(clips, [], settings)
    with Measurer(settings.workers, settings.ray) as measurer:
        path_of = _path_finder(clips, digests, measurer, settings)
    outcomes = [path_of(clip, given[0]) for clip in clips]
    return [
        outcome if isinstance(outcome, Failure) else with_own_notes(outcome, clip, settings.prefers_videos, digests)
        for clip, outcome in zip(clips, outcomes, strict=True)
    ]


def _path_finder(
    clips: Iterable[Clip], digests: _Digests, measurer: Measurer, settings: Settings
) -> Callable[[Clip, _PoseFiles], CameraPath | Failure]:
    videos = _by_digest((clip for clip in clips if needs_estimate(clip, settings)), digests)
    estimated = measurer.paths(videos, settings.estimator)

    def path_of(side: Clip, given: _PoseFiles) -> CameraPath | Failure:
        if side.video and needs_estimate(side, settings):
            digest = digests[side.video]
            path = digest if isinstance(digest, Failure) else estimated[digest]
            if isinstance(path, Failure):
                return path.renamed(videos[digest], side.video) if isinstance(digest, str) else path
            return path if len(path) > 1 else Failure(f"{side.video} has only one frame. Give a whole clip.", True)
        assert side.poses is not None
        return given[side.poses] if isinstance(side.poses, Path) else side.poses

    return path_of


def _add_trajectories(
    rows: Sequence[MeasuredPair],
    given: Sequence[_PoseFiles],
    digests: _Digests,
    measurer: Measurer,
    settings: Settings,
) -> None:
    path_of = _path_finder((side for row in rows for side in row.pair.clips), digests, measurer, settings)
    filmed = [row.pair.clips for row in rows if all(needs_estimate(side, settings) for side in row.pair.clips)]
    shapes = shapes_of(side.video for both in filmed for side in both if side.video)
    for row in rows:
        outcomes = [path_of(side, files) for side, files in zip(row.pair.clips, given, strict=False)]
        row.failures += [outcome for outcome in outcomes if isinstance(outcome, Failure)]
        if len(paths := [outcome for outcome in outcomes if isinstance(outcome, CameraPath)]) == 2:
            made, original = with_notes(paths, row.pair.clips, settings.prefers_videos, digests, shapes)
            # A last frame shows the direction that a prompt leaves open.
            either_way = () if settings.conditioning == "first-last" else undirected_channels(row.pair.label)
            row.comparison = Comparison.of(made, original, settings.protocol, settings.least_scale, either_way)


def _add_similarities(scoring: Scoring, digests: _Digests, measurer: Measurer, model: str) -> None:
    filmed = [row for row in scoring.rows if row.pair.clips and all(side.video for side in row.pair.clips)]
    if not filmed:
        scoring.why_no_clip = "It needs videos on both sides, and a side has only poses."
        return
    # A clip that lost its path is out of every mean, so that all the scores are of the same clips.
    filmed = [row for row in filmed if not row.failures]
    if not filmed:
        return
    choice = choose_clip(model)
    embeddings = measurer.embeddings(_by_digest((side for row in filmed for side in row.pair.clips), digests), choice)
    scoring.clip_identity = choice.identity
    for row in filmed:
        keys = [digests[side.video] for side in row.pair.clips if side.video]
        made, original = (key if isinstance(key, Failure) else embeddings[key] for key in keys)
        if isinstance(made, Failure) or isinstance(original, Failure):
            row.failures += [outcome for outcome in (made, original) if isinstance(outcome, Failure)]
        else:
            row.clip_is = clip_similarity(made, original)


def nothing_scored(failures: Sequence[Failure], clips: int) -> CineTechBenchError:
    return as_one_error(failures, "No clip could be scored." if clips > 1 else "")


def as_one_error(failures: Sequence[Failure], last_words: str, most: int = 5) -> CineTechBenchError:
    """Name the first few failures, a line each, and then give each of their remedies once."""
    findings = list(dict.fromkeys(failure.finding for failure in failures))
    if len(findings) > most:
        findings[most:] = [f"{len(findings) - most} more files failed too."]
    remedies = dict.fromkeys([*(failure.remedy for failure in failures), last_words])
    kind = InputError if all(failure.is_bad_input for failure in failures) else WorkError
    return kind("\n".join(findings), "\n".join(filter(None, remedies)))
