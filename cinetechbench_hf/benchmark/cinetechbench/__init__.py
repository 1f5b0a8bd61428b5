"""CineTechBench (arXiv:2505.15145). "Upstream" is its authors' repository and Hub dataset."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...errors import InputError
from ...feedback import log
from ...formats.files import walk
from ...locations import cache_dir
from ...records import CONFIGS, PROTOCOLS, Item
from ...taxonomy import AXES, DIMENSIONS, LABELS, MOVEMENT, MOVEMENT_FAMILIES, Group, parts_of
from .. import fetching
from ..spec import Benchmark, Credit
from . import annotations, own_labels
from .annotations import FILE_NAMES
from .own_labels import LABELS_FILES

HUB_ID = "Xinran0906/CineTechBench"
COMMIT = "86ac87a1fdc7552ceab6b8a0dccccaf83093fb94"
DESCRIPTIONS_URL = f"https://raw.githubusercontent.com/PRIS-CV/CineTechBench/{COMMIT}/eval/CAPability_eval"
CHECKSUMS = {
    "image_description_annotation.json": "387ee893df349d3ed0ca0afb93b6459d07398e73b84889d64a4aaeb326337cfc",
    "anno/Angle.jsonl": "35c61a39c27c13718fc300dec32af619b846289d2346d141377bc2306b574271",
    "anno/Colors.jsonl": "4da02405cda02b80d480222c0a925549acd8cb7da49df95893810908a4062028",
    "anno/Composition.jsonl": "f989d525396bb3408728d1e0c2a76367b7e40929c93ad2f72430edc9d36d6651",
    "anno/Focal Lengths.jsonl": "c35b59331b6fdae00a4210822f76366e744e5858a5daaf0acff35715fb6f8113",
    "anno/Lighting.jsonl": "5c742b5091ab2a74ac5280a99142ce068533f109707e2c67e134e9d326efc9f1",
    "anno/Scale.jsonl": "39b80e56c98bbd5951dcd7cbebcb7209562edc2a4a06103827c221934545c7f0",
}
PUBLISHED_FILE = "inference/models_generated_image_description/{}-CinematicShotStyle-Image-Description.json"
PUBLISHED_CHECKSUMS = {  # by model, as upstream spells it
    "GPT-4o": "9f51463275b6490876669c7fd266572beb0b239b583d6de894f61a93a0eebc9f",
    "Gemini-2.0-Flash": "cca5d95cfc1540c9878b358a960c0809b2406df5530b2f7185cc2cca61b845bb",
    "Doubao-1.5-Vision-Pro": "ef8fc2aec86dc65ab19e73e5229367db9e41ed71aff83dcf86e736277cece590",
    "Qwen-VL-Plus": "cdd7058f1195aa26fe2bc00814762ac207dce3b570b5ded85b7cfd970a5467cc",
    "Qwen2.5-Omini-7B": "ce53f9804a5058ad5300af3f7e785bb1d05917075895a9d08be3266eccbe32c2",
    "LlaVA-OneVision-7B": "6ec2abd88ac51f9db6f34a2e9a5aaf9a59fa1e55b060568392f7b192c29e8168",
}
_UPSTREAM_STILL = re.compile(r"\d{3}-(?:Scale|Angle|Composi?tion|Colou?rs?|Lighting|Focal[\w ]*)-\d{3}\b", re.I)
_UPSTREAM_CLIP = re.compile(r"\d{3}_\S")
CREDIT = Credit(
    summary="Whether multimodal models understand film technique, and whether video generators can reproduce a "
    "camera move.",
    paper="https://arxiv.org/abs/2505.15145",
    licence="cc-by-nc-nd-4.0",
    citation="""@misc{wang2025cinetechbench,
  title={CineTechBench: A Benchmark for Cinematographic Technique Understanding and Generation},
  author={Xinran Wang and Songyu Xu and Xiangxuan Shan and Yuxuan Zhang and Muxi Diao and Xueyan Duan and
          Yanhua Huang and Kongming Liang and Zhanyu Ma},
  year={2025},
  eprint={2505.15145},
  archivePrefix={arXiv}
}""",
)


def _looks_upstream(items: Iterable[Item]) -> bool:
    """Tell whether any item comes from upstream's annotations, by its ids, links and question wording."""
    return any(
        (_UPSTREAM_CLIP.match(item.id) and ("youtu" in item.source_url or "experienced cinematographer" in item.prompt))
        if item.is_clip
        else _UPSTREAM_STILL.match(item.id)
        for item in items
    )


def _from_github(checksums: Mapping[str, str], what: str) -> list[Path]:
    base = os.environ.get("CINETECHBENCH_UPSTREAM_URL", DESCRIPTIONS_URL)
    return fetching.checked_files(base, checksums, cache_dir("upstream") / COMMIT, what)


def fetch_descriptions() -> list[Path]:
    return _from_github(CHECKSUMS, "the benchmark's descriptions")


def fetch_published() -> dict[str, Path]:
    """Fetch the published descriptions, by model. A model whose file cannot be fetched is left out, with a warning."""
    found, errors = {}, {}
    for model, checksum in PUBLISHED_CHECKSUMS.items():
        try:
            [found[model]] = _from_github({PUBLISHED_FILE.format(model): checksum}, f"the descriptions by {model}")
        except InputError as error:
            errors[model] = error
    if not found:
        raise InputError(next(iter(errors.values())).finding, "Check the connection, or leave out {published}.")
    for model, failure in errors.items():
        log.warning("%s is left out. %s", model, failure.finding)
    return found


def _fetch_questions() -> list[Path]:
    return list(walk(fetching.from_hub(HUB_ID, ["*.json", "*.jsonl"], f"the benchmark ({HUB_ID})")))


BENCHMARK = Benchmark(
    name="cinetechbench",
    title="CineTechBench",
    hub_id=HUB_ID,
    fetch=dict.fromkeys(CONFIGS, _fetch_questions) | {"image_description": fetch_descriptions},
    # The user's own labels are read only where there are none of upstream's files.
    configs_in=lambda files: annotations.configs_in(files) or own_labels.configs_in(files),
    read=lambda files, config: (annotations.read if annotations.configs_in(files) else own_labels.read)(files, config),
    file_names=f"{', '.join(LABELS_FILES)}, or any of {', '.join(FILE_NAMES)} and anno/<Dimension>.jsonl",
    fingerprints={"image_description": "a8748814592dcf3a"},
    labels=LABELS,
    parts_of=parts_of,
    group_order=[Group(dimension, part) for dimension in DIMENSIONS for part in ("", *AXES.get(dimension, ()))]
    + [Group(MOVEMENT, part) for part in ("combined", *MOVEMENT_FAMILIES)],
    published={"image_description": fetch_published},
    protocols=PROTOCOLS,
    credit=CREDIT,
    card="card.md.j2",
    is_restricted=_looks_upstream,
)
