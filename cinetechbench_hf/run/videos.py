"""From a generator's name to its score: make the videos that are not there yet, then score the folder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from ..benchmark.gathering import file_name
from ..benchmark.sources import Source
from ..camera.trajectory import cached_path
from ..errors import InputError, WorkError, some
from ..feedback import log, progress
from ..formats.run_files import RECORD, Record, locked, write_record
from ..media.clips import Clip, Side, clip_key
from ..media.video import sample_frames
from ..models.clip_choice import DEFAULT_CLIP_MODEL
from ..models.dispatch import work_through
from ..models.function import describe_exception, function_identity
from ..models.generators import Brief, Generator, HopelessError, Order, OrderFailedError, Video
from ..models.generators.function import FunctionGenerator, GeneratorFunction
from ..models.messages import Reply, failure
from ..models.providers import choices, open_generator
from ..models.tuning import Tuning
from ..notices import Notice
from ..options import ChatOptions, QuestionOptions, RunOptions, refuse
from ..records import Item
from ..reporting.estimate import Estimate, Load
from ..results import Result
from ..tasks.generation.measure import Settings, check_paper_protocol
from ..tasks.generation.pairs import Paired, pair_up
from ..tasks.generation.score import checked_settings, score_paired
from .plan import check_media, digests
from .video_folder import (
    check_folder,
    effective_settings,
    order_file,
    read_order,
    save_order,
    save_video,
    unreadable_file,
    videos_in,
)

CONFIG = "generation"


@dataclass(frozen=True)
class WantedClip:
    item: Item
    original: Path
    target: Path


@dataclass(frozen=True)
class VideoPlan:
    """A folder of videos, and the clips that belong in it."""

    folder: Path
    source: Source
    generator: Generator
    options: RunOptions
    scoring: Settings
    record: Record
    wanted: Sequence[WantedClip]  # fewer than the data has, under a limit

    def waiting(self) -> list[WantedClip]:
        check_folder(self.folder, self.record)
        made = videos_in(self.folder)
        left = [clip for clip in self.wanted if clip_key(clip.item.id) not in made]
        # A clip that stopped the last run goes last, so that it cannot hold up the others for good.
        return sorted(left, key=lambda clip: unreadable_file(clip.target).exists())


def _open_generator(model: str | GeneratorFunction, options: RunOptions) -> Generator:
    refuse(options.changed(ChatOptions) + options.changed(QuestionOptions), "a video generator")
    tuning = Tuning.of_run(options)
    if isinstance(model, str):
        return open_generator(model, tuning)
    if not callable(model):
        raise InputError(f"A generator is a function, or {choices('generator')}, not {type(model).__name__}.")
    identity = {"model": options.name} if options.name else function_identity(model)
    return FunctionGenerator(model, identity, tuning.checked(["options"], "a function").options)


def plan_videos(model: str | GeneratorFunction, folder: Path, source: Source, options: RunOptions) -> VideoPlan:
    """Check all that could stop the run or its scoring, before anything is paid for."""
    generator = _open_generator(model, options)
    if options.conditioning == "first-last" and not generator.takes_last_frame:
        raise InputError(f"{generator.settings['model']} cannot take a last frame.", "Give {conditioning=first}.")
    if options.conditioning == "first" and generator.needs_last_frame:
        raise InputError(f"{generator.settings['model']} needs a last frame.", "Give {conditioning=first-last}.")
    scoring = checked_settings(
        protocol=options.protocol,
        clip_model=(options.clip_model or DEFAULT_CLIP_MODEL) if options.clip else None,
        conditioning=options.conditioning,
        given_poses=generator.takes_poses,
        allow_missing=True,
    )
    if options.clip_model and not options.clip:
        raise InputError("", "{clip_model} does not apply with {clip=False}. Leave one out.")
    source.benchmark.check_protocol(options.protocol)
    items = source.items(CONFIG)
    if twins := [key for key, count in Counter(clip_key(item.id) for item in items).items() if count > 1]:
        raise InputError(f"The data has clips whose names differ only in case or extension: {some(twins)}.")
    originals = {item.id: path for item in items if (path := source.media(item))}
    chosen = items[: options.limit]
    check_media([item.id for item in chosen if item.id not in originals], len(chosen), options, "generated")
    check_paper_protocol(scoring, [Clip(name, original) for name, original in originals.items()])
    poses = {"poses": scoring.estimator.name} if generator.takes_poses else {}
    record = Record(
        effective_settings({**generator.settings, **poses, **options.to_save("videos")}),
        {clip_key(item.id): digests(item, originals[item.id]) for item in items if item.id in originals},
    )
    check_folder(folder, record)
    wanted = [
        WantedClip(item, originals[item.id], folder / _video_name(item)) for item in chosen if item.id in originals
    ]
    return VideoPlan(folder, source, generator, options, scoring, record, wanted)


def _video_name(item: Item) -> str:
    return Path(file_name(replace(item, file_name=""))).with_suffix(".mp4").name


def estimate_videos(plan: VideoPlan, omitted: Mapping[str, str]) -> Estimate:
    if plan.options.price:
        raise InputError("", "{price} is of tokens, but videos are paid for by the clip. Leave it out.")
    count = sum(not order_file(clip.target).exists() for clip in plan.waiting())
    each = 2 if plan.options.conditioning == "first-last" else 1
    return Estimate({CONFIG: Load(requests=count, pictures=count * each)}, omitted, len(plan.wanted) - count)


def run_videos(plan: VideoPlan) -> Result:
    errors: dict[str, str] = {}
    with locked(plan.folder / RECORD):
        waiting = plan.waiting()
        write_record(plan.folder, plan.record)  # before any video, so that a stopped run can still carry on
        if done := len(plan.wanted) - len(waiting):
            log.info("%s has %d of the %d videos already, which are kept.", plan.folder, done, len(plan.wanted))
        try:
            gave_up = _generate_all(plan, waiting, errors)
        except (KeyboardInterrupt, InputError):
            if videos_in(plan.folder):
                log.info("The videos so far are in %s. The same command carries on.", plan.folder)
            raise
    return _score(plan, errors, gave_up)


def _generate_all(plan: VideoPlan, waiting: Sequence[WantedClip], errors: dict[str, str]) -> str | None:
    with progress("Generating", len(waiting), unit="clip") as bar:

        def ask(batch: Sequence[WantedClip]) -> list[Reply]:
            [clip] = batch
            outcome = _generate(plan, clip)
            if outcome.failed:
                errors[clip.item.id] = f"{clip.item.id}: {outcome.detail.rstrip('.')}."
            bar.update()
            return [outcome]

        return work_through(plan.generator, waiting, ask)


def _generate(plan: VideoPlan, clip: WantedClip) -> Reply:
    ordered = order_file(clip.target)
    try:
        save_video(_video(plan, clip), clip.target)
    except Exception as error:  # one bad clip must not cost the run
        if isinstance(error, OrderFailedError):
            ordered.unlink()
        hopeless = isinstance(error, HopelessError)
        reason = str(error) if hopeless else describe_exception(error)
        if ordered.exists():
            reason = f"{reason.rstrip('.')}. The next run collects this request, unless you delete {ordered}"
        return failure(reason, hopeless=hopeless)
    ordered.unlink(missing_ok=True)
    return Reply()


def _video(plan: VideoPlan, clip: WantedClip) -> Video:
    if order_file(clip.target).exists():
        return plan.generator.collect(read_order(clip.target))
    first, last = (Image.fromarray(frame.pixels) for frame in sample_frames(clip.original, 2))
    shown = last if plan.options.conditioning == "first-last" else None
    poses = cached_path(clip.original, plan.scoring.estimator).poses if plan.generator.takes_poses else None
    made = plan.generator.generate(Brief(clip.item.prompt, first, shown, plan.options.seed, poses))
    if not isinstance(made, Order):
        return made
    save_order(made, clip.target)
    return plan.generator.collect(made)


def _score(plan: VideoPlan, errors: Mapping[str, str], gave_up: str | None) -> Result:
    videos = videos_in(plan.folder)
    if not videos:
        last = list(errors.values())[-1]
        raise WorkError(f"There is no video to score, after trying {len(errors)} of {len(plan.wanted)} clips. {last}")
    notes: list[str] = [Notice("run_stopped", f"The run stopped early: {gave_up.rstrip('.')}.")] if gave_up else []
    if errors:
        notes.append(Notice("run_failures", "The same command asks again for the clips that have no video."))
    if plan.options.limit and len(videos) + len(errors) < len(plan.record.sha256):
        notes.append(Notice("run_partial", "This run is partial. The same command without --limit carries on."))
    model = plan.options.name or str(plan.generator.settings["model"])
    made = Side({key: Clip(file.name, file) for key, file in videos.items()}, False, model)
    paired = Paired(pair_up(made, None, plan.source).pairs, notes)
    result = score_paired(paired, plan.scoring, plan.source, model, errors)
    return replace(result, details=result.details | {"run": {"settings": plan.record.settings}})
