"""CineTechBench (arXiv:2505.15145). "Upstream" is its authors' repository and Hub dataset."""

from ...records import CONFIGS, PROTOCOLS
from ...taxonomy import AXES, DIMENSIONS, LABELS, MOVEMENT, MOVEMENT_FAMILIES, Group, parts_of
from ..spec import Benchmark, Credit
from . import annotations, own_labels, upstream
from .annotations import FILE_NAMES
from .own_labels import LABELS_FILES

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

BENCHMARK = Benchmark(
    name="cinetechbench",
    title="CineTechBench",
    hub_id=upstream.HUB_ID,
    fetch=dict.fromkeys(CONFIGS, upstream.fetch_questions) | {"image_description": upstream.fetch_descriptions},
    # The user's own labels are read only where there are none of upstream's files.
    configs_in=lambda files: annotations.configs_in(files) or own_labels.configs_in(files),
    read=lambda files, config: (annotations.read if annotations.configs_in(files) else own_labels.read)(files, config),
    file_names=f"{', '.join(LABELS_FILES)}, or any of {', '.join(FILE_NAMES)} and anno/<Dimension>.jsonl",
    fingerprints={"image_description": "a8748814592dcf3a"},
    labels=LABELS,
    parts_of=parts_of,
    group_order=[Group(dimension, part) for dimension in DIMENSIONS for part in ("", *AXES.get(dimension, ()))]
    + [Group(MOVEMENT, part) for part in ("combined", *MOVEMENT_FAMILIES)],
    published={"image_description": upstream.fetch_published},
    protocols=PROTOCOLS,
    credit=CREDIT,
    card="card.md.j2",
    is_restricted=upstream.looks_upstream,
)
