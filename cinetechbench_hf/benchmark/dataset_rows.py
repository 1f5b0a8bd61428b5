"""The `datasets` builder: the dataset's columns, and an item as a row of them.

The loading scripts in folders that earlier releases built call `features`, `row` and `content_hash`.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import datasets
from PIL import Image

from ..errors import InputError
from ..formats.files import file_digest
from ..media.pictures import check_still, encode
from ..media.video import sample_frames
from ..records import CONFIG_SPECS, CONFIGS, Item, StrPath
from ..taxonomy import DIMENSIONS
from ..version import __version__
from .sources import ORIGIN, Data, Source, open_source, origins

_WHOLE: set[tuple[bool, bytes]] = set()  # media that has decoded, since questions and configs share their files


@dataclass
class CineTechBenchConfig(datasets.BuilderConfig):  # type: ignore[misc]
    # The cache is keyed by the config, so a hash of the content keeps it from serving stale rows.
    content: str = ""


class CineTechBenchBuilder(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """The `datasets` builder behind `load`, `build` and the dataset's loading script.

    `data` is "sample", a folder or a Hub id, and by default the real benchmark. Media are optional.
    """

    VERSION = datasets.Version("1.0.0")
    BUILDER_CONFIG_CLASS = CineTechBenchConfig
    BUILDER_CONFIGS = [CineTechBenchConfig(name=name, version=datasets.Version("1.0.0")) for name in CONFIGS]  # noqa: RUF012
    DEFAULT_WRITER_BATCH_SIZE = 16  # rows hold whole clips

    def __init__(
        self,
        config_name: str = "image_qa",
        data: Data = None,
        images: StrPath | None = None,
        clips: StrPath | None = None,
        **options: Any,
    ) -> None:
        if options.get("data_dir") is not None:
            if data is not None:
                raise InputError("Give the annotations as `data` or as `data_dir`, not both.")
            data = options.pop("data_dir")
        self.source = open_source(data, images=images, clips=clips)
        self.source.gather_media(self.source.items(config_name))
        content = content_hash(self.source, config_name)
        options.setdefault("dataset_name", self.source.benchmark.name)
        super().__init__(config_name=config_name, content=content, **options)

    def _info(self) -> Any:
        credit = self.source.benchmark.credit
        return datasets.DatasetInfo(
            description=credit.summary if credit else "",
            features=features(self.config.name, self.source.items(self.config.name)),
            homepage=credit.paper if credit else "",
        )

    def _split_generators(self, dl_manager: Any) -> list[Any]:
        return [datasets.SplitGenerator(name=datasets.Split.TEST)]

    def _generate_examples(self) -> Iterator[tuple[int, dict[str, Any]]]:
        items = zip(self.source.items(self.config.name), origins(self.source, self.config.name), strict=True)
        for key, (item, origin) in enumerate(items):
            yield key, row(item, self.source.media(item), origin)


def features(config: str, items: Iterable[Item] = ()) -> Any:
    return datasets.Features(_columns(config, any(item.file_name for item in items)))


@cache
def _columns(config: str, has_file_names: bool) -> dict[str, Any]:
    spec, text = CONFIG_SPECS[config], datasets.Value("string")
    question = {"answer": text, "options": datasets.List(text), "dimension": text, "label": text}
    columns: dict[str, Any] = {"id": text, "prompt": text, "source_url": text}
    if has_file_names:
        columns["file_name"] = text
    if not spec.is_clip:
        columns["image"] = datasets.Image()
    else:
        # Decoding would need torchcodec and a system FFmpeg, even to filter rows.
        columns |= {"video": datasets.Video(decode=False), "start": text, "end": text, "dimension": text, "label": text}
    if spec.truth == "answer":
        columns |= {**question, "reference": question | {ORIGIN: text}}
    elif spec.truth == "labels":
        columns |= {"description": text, "reference": dict.fromkeys((*DIMENSIONS, ORIGIN), text)}
    else:
        columns |= {"first_frame": datasets.Image(), "last_frame": datasets.Image()}
    return columns


def row(item: Item, media: Path | None, origin: str | None = None) -> dict[str, Any]:
    """Fill the columns that `features` names."""
    cells = vars(item) | {"options": list(item.options.values()), ORIGIN: origin} | dict(item.labels)
    if media:
        content, name = media.read_bytes(), Path(item.media_name).stem + media.suffix.lower()
        cells["video" if item.is_clip else "image"] = {"bytes": content, "path": name}
        checked = item.is_clip, hashlib.sha256(content).digest()
        if CONFIG_SPECS[item.config].truth == "video":
            pictures = (encode(Image.fromarray(frame.pixels), "PNG") for frame in sample_frames(media, 2))
            cells["first_frame"], cells["last_frame"] = ({"bytes": each.content, "path": None} for each in pictures)
        elif checked not in _WHOLE and item.is_clip:
            sample_frames(media, 2)  # decoding the first and last frames shows that it is complete
        elif checked not in _WHOLE:
            check_still(media)
        _WHOLE.add(checked)
    return _filled(_columns(item.config, bool(item.file_name)), cells)


def _filled(columns: Mapping[str, Any], cells: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _filled(kind, cells) if name == "reference" else cells.get(name) for name, kind in columns.items()}


def content_hash(source: Source, config: str) -> str:
    """Hash everything that goes into a config's rows."""
    digest = hashlib.sha256(__version__.encode())
    for item, origin in zip(source.items(config), origins(source, config), strict=True):
        media = source.media(item)
        digest.update(json.dumps([vars(item), origin, media and file_digest(media)]).encode())
    return digest.hexdigest()[:12]
