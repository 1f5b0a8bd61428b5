"""Whatever `data` names, behind one interface: the sample, a benchmark, a folder or a Hub dataset."""

import hashlib
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ..errors import InputError, shorten
from ..feedback import log
from ..formats.files import MEDIA_SUFFIXES, VIDEO_SUFFIXES, file_digest, file_key, name_key, walk
from ..locations import SAMPLE, cache_dir
from ..notices import Notice
from ..records import Item, StrPath
from . import BENCHMARKS, DEFAULT, benchmark_named, fetching, stored_name
from .built import MANIFEST, BuiltFolder, fingerprint
from .cinetechbench.own_labels import ESTIMATOR
from .odd_rows import Listing, OddRow, odd_row_warnings
from .spec import Benchmark

MODEL_LABELLED = "model-labelled"  # a kind of data
MODEL_LABELS_WARNING = Notice(
    "model_labelled",
    "These clips are model-labelled: the built-in estimator named their movements, and some labels will be wrong. "
    "A score on them measures agreement with it, and is no benchmark score.",
)

_ORIGINALS_FOLDERS = ("images", "clips", "original_clips")
_UNCUT_FOLDERS = ("raw", "download_videos")  # upstream keeps whole source videos there, under their clips' names


class MediaFolder:
    """Stills and clips, found by name anywhere under a folder."""

    def __init__(self, files: Iterable[Path], root: Path = Path()) -> None:
        self._root = root
        self._files: dict[tuple[bool, str], list[Path]] = {}
        for file in files:
            if file.suffix.lower() in MEDIA_SUFFIXES:
                self._files.setdefault((file.suffix.lower() in VIDEO_SUFFIXES, name_key(file.name)), []).append(file)

    @classmethod
    def under(cls, folder: Path) -> "MediaFolder":
        def is_uncut(file: Path) -> bool:
            parents = file.relative_to(folder).parts[:-1]
            return file.suffix.lower() in VIDEO_SUFFIXES and any(parent.lower() in _UNCUT_FOLDERS for parent in parents)

        return cls((file for file in walk(folder) if not is_uncut(file)), folder)

    def find(self, item: Item) -> Path | None:
        found = self._files.get((item.is_clip, name_key(item.media_name)), [])
        if item.file_name and (stated := self._root / item.file_name.replace("\\", "/")) in found:
            return stated
        found = [file for file in found if file_key(file.name) == file_key(item.media_name)] or found
        # Generated clips share their originals' names, so prefer the folders where upstream keeps originals.
        found = [file for file in found if file.parent.name.lower() in _ORIGINALS_FOLDERS] or found
        if len(found) > 1 and len(set(map(file_digest, found))) > 1:
            raise InputError(
                f"Both {found[0]} and {found[1]} could be '{shorten(item.media_name)}'.",
                "Remove one, or name the right folder with {images} or {clips}.",
            )
        return found[0] if found else None


class Source(ABC):
    """A benchmark's items by config, with their media where there is any."""

    name: str
    configs: tuple[str, ...]

    def __init__(self, name: str, configs: Iterable[str], benchmark: Benchmark = DEFAULT) -> None:
        self.name = name
        self.benchmark = benchmark
        self.configs = tuple(configs)
        self._listings: dict[str, Listing] = {}

    @abstractmethod
    def _read(self, config: str) -> Listing: ...

    def items(self, config: str) -> tuple[Item, ...]:
        return self._listing(config).items

    def odd_rows(self, configs: Iterable[str]) -> list[OddRow]:
        """Give the annotation rows of these configs that are left out or doubtful."""
        return [row for config in configs for row in self._listing(config).odd_rows]

    def _listing(self, config: str) -> Listing:
        if config not in self.configs:
            raise InputError(f"The data '{self.name}' has no config '{config}'. It has: {', '.join(self.configs)}.")
        if config not in self._listings:
            self._listings[config] = self._read(config)
            # Logged where they are read, so that every command tells of them, and only once.
            for warning in odd_row_warnings(self._listings[config].odd_rows):
                log.warning("%s", warning)
        return self._listings[config]

    def media(self, item: Item) -> Path | None:
        return None

    @property
    def can_gather_media(self) -> bool:
        return bool(self.benchmark.fetch_media or self.benchmark.archives)

    def gather_media(self, items: Sequence[Item]) -> None:
        """Download or unpack these items' missing media. Scoring needs no media, and never calls this."""
        return None

    def _kind(self, config: str) -> str:
        if self._listing(config).is_model_labelled:
            return MODEL_LABELLED
        known = self.benchmark.fingerprints.get(config)
        return "benchmark" if known and known == fingerprint(self.items(config)) else "custom"

    def kind_of(self, configs: Iterable[str]) -> str:
        """Give "benchmark" if all these configs are that, whole. Else give "sample", MODEL_LABELLED or "custom"."""
        kinds = {self._kind(config) for config in configs}
        if marked := [kind for kind in ("sample", MODEL_LABELLED) if kind in kinds]:
            return marked[0]
        return kinds.pop() if len(kinds) == 1 else "custom"

    def refuse_own_labels(self, model: object, configs: Iterable[str]) -> None:
        if model == ESTIMATOR and self.kind_of(each for each in configs if each in self.configs) == MODEL_LABELLED:
            raise InputError(
                f"The labels of '{self.name}' are the {ESTIMATOR} model's own, so it cannot be scored on them.",
                "Score another {model}, or give {data} with labels from elsewhere.",
            )

    @property
    def kind(self) -> str:
        return self.kind_of(self.configs)

    @property
    def from_upstream(self) -> bool:
        """Whether any of this data is under a licence that forbids sharing a converted copy."""
        is_restricted = self.benchmark.is_restricted
        return is_restricted is not None and any(
            self._kind(each) == "benchmark" or is_restricted(self.items(each)) for each in self.configs
        )

    def stamp(self, configs: Iterable[str]) -> str:
        """Name these configs' content for a signature, as KIND@HASH."""
        chosen = sorted(configs)
        content = " ".join(f"{config}={fingerprint(self.items(config))}" for config in chosen)
        return f"{self.kind_of(chosen)}@{hashlib.sha256(content.encode()).hexdigest()[:8]}"


class _Files(Source):
    """A folder of annotation files, and any media among them.

    If it holds files of the default benchmark, those of other benchmarks are ignored.
    """

    def __init__(self, name: str, folder: Path) -> None:
        self._folder, self._files = folder, list(walk(folder))
        found = [DEFAULT] if DEFAULT.configs_in(self._files) else [b for b in BENCHMARKS if b.configs_in(self._files)]
        if len(found) > 1:
            raise InputError(f"{name} holds files of {found[0].title} and of {found[1].title}. Give one's folder.")
        if not found:
            expected = "; ".join(each.file_names for each in BENCHMARKS)
            raise InputError(
                f"{name} holds no annotation files. Expected {expected}, or a folder made by `cinetechbench build`."
            )
        self._is_sample = folder.resolve() == SAMPLE
        self._unpacked: dict[str, MediaFolder] = {}
        super().__init__(name, found[0].configs_in(self._files), found[0])

    def _read(self, config: str) -> Listing:
        return self.benchmark.read(self._files, config)

    @cached_property
    def _media(self) -> MediaFolder:
        return MediaFolder.under(self._folder)

    def media(self, item: Item) -> Path | None:
        unpacked = self._unpacked.get(item.config)
        return self._media.find(item) or (unpacked.find(item) if unpacked else None)

    def gather_media(self, items: Sequence[Item]) -> None:
        for config, name in self.benchmark.archives.items():
            archive = next((file for file in self._files if file.name == name), None)
            if archive and any(item.config == config and not self.media(item) for item in items):
                folder = cache_dir("archives") / file_digest(archive)
                if not folder.is_dir():
                    fetching.unpack(archive, folder)
                self._unpacked[config] = MediaFolder.under(folder)

    def _kind(self, config: str) -> str:
        return "sample" if self._is_sample else super()._kind(config)


class Built(Source):
    """A folder that `build` wrote."""

    def __init__(self, name: str, folder: Path) -> None:
        self.folder = folder
        self._built = BuiltFolder(folder)
        super().__init__(name, self._built.manifest.configs, benchmark_named(self._built.manifest.benchmark))

    def _read(self, config: str) -> Listing:
        return Listing(self._built.items(config), self._built.manifest.configs[config].odd_rows)

    def media(self, item: Item) -> Path | None:
        return self._built.media(item)

    def _kind(self, config: str) -> str:
        items, recorded = self.items(config), self._built.manifest.configs[config]
        return (
            recorded.kind if recorded.kind == MODEL_LABELLED or recorded.fingerprint == fingerprint(items) else "custom"
        )

    @property
    def from_upstream(self) -> bool:
        return self._built.manifest.upstream or super().from_upstream


class _Official(Source):
    """A benchmark as its authors publish it. A config's files are fetched only when that config is read."""

    def __init__(self, benchmark: Benchmark) -> None:
        super().__init__(benchmark.title, benchmark.fetch, benchmark)
        self._fetched: dict[Callable[[], Iterable[Path]], list[Path]] = {}

    def _read(self, config: str) -> Listing:
        fetch = self.benchmark.fetch[config]
        if fetch not in self._fetched:
            self._fetched[fetch] = list(fetch())
        if config not in self.benchmark.configs_in(self._fetched[fetch]):
            raise InputError(
                f"The files of {self.name} have no config '{config}'. Expected {self.benchmark.file_names}."
            )
        return self.benchmark.read(self._fetched[fetch], config)

    @property
    def _media_folder(self) -> Path:
        return cache_dir("upstream") / f"{self.benchmark.name}-{self.benchmark.media_revision}"

    @cached_property
    def _media(self) -> MediaFolder:
        return MediaFolder.under(self._media_folder)

    def media(self, item: Item) -> Path | None:
        return self._media.find(item) if self.benchmark.fetch_media else None

    def gather_media(self, items: Sequence[Item]) -> None:
        if self.benchmark.fetch_media and (lacking := [item for item in items if not self.media(item)]):
            self.benchmark.fetch_media(lacking, self._media_folder)
            del self._media

    def _kind(self, config: str) -> str:
        return "benchmark"


class _WithMedia(Source):
    """Another source, whose stills and clips are looked up in the user's folders first."""

    def __init__(self, source: Source, images: StrPath | None, clips: StrPath | None) -> None:
        super().__init__(source.name, source.configs, source.benchmark)
        self._source, self._listings = source, source._listings
        self._folders = {}
        for is_clip, folder in ((False, images), (True, clips)):
            if folder is not None:
                if not Path(folder).is_dir():
                    raise InputError(f"{folder} is not a folder. Give the folder that holds the stills or clips.")
                self._folders[is_clip] = MediaFolder.under(Path(folder))

    def _read(self, config: str) -> Listing:
        return self._source._read(config)

    def media(self, item: Item) -> Path | None:
        folder = self._folders.get(item.is_clip)
        return (folder and folder.find(item)) or self._source.media(item)

    def gather_media(self, items: Sequence[Item]) -> None:
        self._source.gather_media([item for item in items if item.is_clip not in self._folders])

    def _kind(self, config: str) -> str:
        return self._source._kind(config)

    @property
    def from_upstream(self) -> bool:
        return self._source.from_upstream


Data = StrPath | Source | None


def open_source(data: Data = None, *, images: StrPath | None = None, clips: StrPath | None = None) -> Source:
    """Open "sample", a benchmark's name, a folder or a Hub id. None is the default benchmark."""
    source = data if isinstance(data, Source) else _open(data)
    return source if images is None and clips is None else _WithMedia(source, images, clips)


def _open(data: StrPath | None) -> Source:
    if data is None:
        return _Official(DEFAULT)
    name = os.fspath(data)
    if data == "sample":
        return _Files(name, SAMPLE)
    folder = Path(name).expanduser()
    if folder.is_file():
        raise InputError(f"{name} is a file. Give the folder that holds the annotation files: {folder.parent}")
    if not (name and folder.is_dir()):
        for benchmark in BENCHMARKS:
            if name.casefold() in (benchmark.name, benchmark.hub_id.casefold()):
                return _Official(benchmark)
        if not isinstance(data, str) or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
            known = ", ".join(f"'{each}'" for each in ("sample", *filter(None, map(stored_name, BENCHMARKS))))
            raise InputError(f"The data '{name}' is not a folder, {known} or a Hub id such as owner/name.")
        patterns = ["*.json", "*.jsonl", "labels.csv", "labels.xlsx", "test.tsv", "README.md", "data/*.parquet"]
        folder = fetching.from_hub(name, patterns, f"'{name}', which is not a folder here,")
    return Built(name, folder) if (folder / MANIFEST).is_file() else _Files(name, folder)
