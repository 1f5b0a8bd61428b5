"""The app's data and models, which its owner chooses, and scoring uploads with them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from ..benchmark import BENCHMARKS
from ..benchmark.sources import Data, Source, open_source
from ..errors import CineTechBenchError, InputError
from ..feedback import log
from ..models.clip import load_clip
from ..models.clip_choice import DEFAULT_CLIP_MODEL, ModelUnavailableError, choose_clip
from ..records import TASK_CONFIGS
from ..reporting.scorecard import read_results
from ..results import Result
from ..tasks.answers import score_qa
from ..tasks.descriptions import score_description
from ..tasks.generation.score import score_generation
from ..tasks.generation.targets import read_target
from . import previews, uploads

_MOST_MB = {"qa": uploads.MAX_FILE_MB, "description": uploads.MAX_DESCRIPTIONS_MB}
TEXT_TASKS: dict[str, Callable[..., Result]] = {"qa": score_qa, "description": score_description}
_DEFAULT_CLIP_WEIGHTS = "timm/vit_base_patch32_clip_224.openai"  # where open_clip keeps the default model
_NO_CLIP = "This app was started without a CLIP model."


@dataclass(frozen=True)
class Scored:
    result: Result
    origin: str = ""  # what was scored, in words
    source: Source | None = None  # where its items' pictures are
    videos: Mapping[str, str] = field(default_factory=dict)  # each role's playable data URL


class Scorer:
    def __init__(
        self, data: Data = None, *, clip_model: str | None = None, images: Path | None = None, clips: Path | None = None
    ) -> None:
        self.sample = open_source("sample")
        self.source = open_source(data, images=images, clips=clips)
        self.sizes: dict[str, int] = {}
        self.problems: dict[str, str] = {}  # why a config cannot be read
        self.hidden: dict[str, str] = {}  # the server's paths, and what messages say in their place
        self.data_name = self.source.name
        if self.source.name != "sample" and (folder := Path(self.source.name).expanduser()).is_dir():
            self.data_name = folder.resolve().name
            self.hidden |= {f"'{self.source.name}'": f"'{self.data_name}'", str(folder.resolve()): self.data_name}
        self._read_configs()
        # By the name that visitors see. Another benchmark's annotations are fetched when it is first chosen.
        self.sources = {self.data_name: self.source} | {
            each.title: open_source(each.name) for each in BENCHMARKS if each is not self.source.benchmark
        }
        self.clip_model = _loaded_clip(clip_model)

    def _read_configs(self) -> None:
        for config in (config for task in TEXT_TASKS for config in TASK_CONFIGS[task] if config in self.source.configs):
            try:
                self.sizes[config] = len(self.source.items(config))
            except InputError as error:
                self.problems[config] = error.message()

    def text(self, task: str, upload: str | None, protocol: str = "standard", data_name: str | None = None) -> Scored:
        source = self.sources[data_name or self.data_name]
        with uploads.inbox(self.hidden) as box:
            file = box.take(upload, _MOST_MB[task])
            return Scored(box.retold(TEXT_TASKS[task](file, source, protocol=protocol)), file.name, source)

    def camera(
        self,
        generated: str | None,
        original: str | None,
        protocol: str = "standard",
        pose_format: str | None = None,
        reference_pose_format: str | None = None,
        *,
        with_videos: bool = True,
    ) -> Scored:
        with uploads.inbox(self.hidden) as box:
            files = box.take_pair(generated, original)
            return self.pair(files, box, protocol, pose_format, reference_pose_format, with_videos=with_videos)

    def pair(
        self,
        files: Mapping[str, Path],
        box: uploads.Inbox,
        protocol: str,
        pose_format: str | None = None,
        reference_pose_format: str | None = None,
        *,
        with_videos: bool = True,
    ) -> Scored:
        """Score the "generated" file against the "original" one."""

        def scoring() -> Result:
            result = score_generation(
                files["generated"],
                files["original"],
                protocol=protocol,
                pose_format=pose_format,
                reference_pose_format=reference_pose_format,
                clip=self.clip_model is not None,
                clip_model=self.clip_model,
                workers=uploads.WORKERS,
            )
            return result if self.clip_model else replace(result, omitted=result.omitted | {"clip_is": _NO_CLIP})

        return scored_clips(files, box, scoring, pose_format, reference_pose_format, with_videos=with_videos)

    def aimed(self, upload: str | None, words: str, pose_format: str | None = None) -> Scored:
        """Score a clip against a movement in words."""
        read_target(uploads.typed(words, "movement"), "The movement")
        with uploads.inbox() as box:
            file = box.take(upload, uploads.MAX_VIDEO_MB)
            scoring = partial(
                score_generation, file, targets={file.name: words}, pose_format=pose_format, workers=uploads.WORKERS
            )
            return scored_clips({"generated": file}, box, scoring, pose_format)

    def results(self, upload: str) -> list[Result]:
        """Read a result, or the parts of a scorecard."""
        with uploads.inbox(self.hidden) as box:
            return read_results(box.take(upload, uploads.MAX_FILE_MB))


def scored_clips(
    files: Mapping[str, Path],
    box: uploads.Inbox,
    scoring: Callable[[], Result],
    pose_format: str | None = None,
    reference_pose_format: str | None = None,
    *,
    with_videos: bool = True,
) -> Scored:
    """Check each role's file against the limits, and score them in their turn."""
    formats = {"generated": pose_format, "original": reference_pose_format or pose_format}
    videos = uploads.checked_videos(files, box.folder, formats)
    with uploads.video_turn(*videos.values()):
        result = box.retold(scoring())
        playable = {role: previews.playable(video) for role, video in videos.items() if with_videos}
    return Scored(result, " against ".join(file.name for file in files.values()), videos=playable)


def _loaded_clip(name: str | None) -> str | None:
    """Load the owner's model now, or else the default if it is already on disk. No visit ever starts a download."""
    if name is None and not _default_clip_is_here():
        return None
    chosen = name or DEFAULT_CLIP_MODEL
    log.info("Loading the CLIP model %s", chosen)
    try:
        load_clip(choose_clip(chosen))
    except ModelUnavailableError as error:
        if name is not None:
            raise CineTechBenchError(error.finding, error.remedy) from error
        log.warning("The Camera tab will have no CLIP-IS. %s", error)
        return None
    return chosen


def _default_clip_is_here() -> bool:
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(_DEFAULT_CLIP_WEIGHTS, "open_clip_model.safetensors")
    return isinstance(cached, str) and find_spec("open_clip") is not None
