"""ShotBench (arXiv:2506.21356): multiple-choice questions on film stills and clips."""

import string
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError, shorten
from ..formats.files import VIDEO_SUFFIXES, file_key
from ..formats.tables import Row, literal_of, read_table, unlisted
from ..records import TASK_CONFIGS, Item
from ..taxonomy import Group
from . import fetching
from .odd_rows import Listing, listing_of
from .spec import Benchmark, Credit

HUB_ID = "Vchitect/ShotBench"
REVISION = "1a34a402c4626488572aa1a2b559e2e221e37adc"
CATEGORIES = (
    *("shot size", "shot framing", "camera angle", "lens size"),
    *("lighting type", "lighting", "composition", "camera movement"),
)
_TABLE = "test.tsv"
_COLUMNS = ("index", "path", "question", "options", "answer", "category")
_ARCHIVES = {"image_qa": "images.tar", "video_qa": "videos.tar"}
_PROMPT = "Question: {}\nOptions:\n{}\nPlease select the most likely answer from the options above."


def _tables(files: Sequence[Path]) -> list[Path]:
    return [file for file in files if file.name.lower() in (_TABLE, "shotbench.tsv")]


def _rows(files: Sequence[Path]) -> list[Row]:
    path, *others = _tables(files)
    if others:
        raise InputError(f"There are both {path} and {others[0]}.", "Give {data} the folder of one.")
    if not (rows := read_table(path, [[name] for name in _COLUMNS], origin=path.name)):
        raise InputError(f"{path} holds no rows. Download it again.")
    return rows


def _config(row: Row) -> str:
    is_clip = "video" in row.text("type").lower() or file_key(unlisted(row.text("path"))).endswith(VIDEO_SUFFIXES)
    return "video_qa" if is_clip else "image_qa"


def _configs(files: Sequence[Path]) -> list[str]:
    return sorted(set(map(_config, _rows(files)))) if _tables(files) else []


def _id(row: Row) -> str:
    return row.text("index").strip().removesuffix(".0")


def _item(row: Row) -> Item:
    row.require("index")
    path, options, answer = unlisted(row.require("path")), _options(row), row.require("answer").strip().upper()
    if path.startswith("["):
        raise InputError(f"{row.origin}: 'path' must name one file, but is {shorten(path)}.")
    if answer not in options:
        raise InputError(f"{row.origin}: the answer '{shorten(answer)}' is none of the options {', '.join(options)}.")
    lines = "\n".join(f"{letter}. {text}" for letter, text in options.items())
    return Item(
        _id(row),
        _config(row),
        _PROMPT.format(row.require("question").strip(), lines),
        dimension=" ".join(row.require("category").lower().split()),
        label=options[answer],
        options=options,
        answer=answer,
        file_name=path,
    )


def _options(row: Row) -> dict[str, str]:
    """Its authors' script takes JSON or a Python literal."""
    text = row.require("options").strip()
    options = literal if isinstance(literal := literal_of(text), dict) else {}
    lettered = set(options) == set(string.ascii_uppercase[: len(options)])
    if len(options) > 1 and lettered and all(isinstance(each, str) and each for each in options.values()):
        return dict(sorted(options.items()))
    raise InputError(f'{row.origin}: \'options\' must be like {{"A": "Wide", "B": "Close Up"}}, not {shorten(text)}.')


def _read(files: Sequence[Path], config: str) -> Listing:
    return listing_of([(row.origin, row.values) for row in _rows(files) if _config(row) == config], _item, _id)


def _fetch_media(items: Sequence[Item], folder: Path) -> None:
    for name in sorted({_ARCHIVES[item.config] for item in items}):
        if not (folder / name).is_dir():
            fetching.unpack(fetching.hub_file(HUB_ID, REVISION, name), folder / name)


BENCHMARK = Benchmark(
    name="shotbench",
    title="ShotBench",
    hub_id=HUB_ID,
    fetch=dict.fromkeys(TASK_CONFIGS["qa"], lambda: [fetching.hub_file(HUB_ID, REVISION, _TABLE)]),
    configs_in=_configs,
    read=_read,
    file_names=f"ShotBench's {_TABLE}",
    fingerprints={"image_qa": "26bf5fd63d679e3e", "video_qa": "009b51f3e939eee7"},
    id_key=lambda name: name.strip().removesuffix(".0"),
    id_form="the index column of test.tsv, or paths that have one question",
    fetch_media=_fetch_media,
    media_revision=REVISION,
    archives=_ARCHIVES,
    group_order=[Group(category) for category in CATEGORIES],
    headline="overall_accuracy",
    own_scorer="ShotBench's own scorer gives an unread reply to GPT-4o, and then picks an option at random.",
    leaderboard="the README of github.com/Vchitect/ShotBench at commit efc6748",
    credit=Credit(
        summary="Multiple-choice questions on the shot size, framing, angle, lens, lighting, composition and camera "
        "movement of film stills and clips.",
        paper="https://arxiv.org/abs/2506.21356",
        licence="apache-2.0",
        citation="""@misc{liu2025shotbench,
  title={ShotBench: Expert-Level Cinematic Understanding in Vision-Language Models},
  author={Hongbo Liu and Jingwen He and Yi Jin and Dian Zheng and Yuhao Dong and Fan Zhang and Ziqi Huang and
          Yinan He and Yangguang Li and Weichao Chen and Yu Qiao and Wanli Ouyang and Shengjie Zhao and Ziwei Liu},
  year={2025},
  eprint={2506.21356},
  archivePrefix={arXiv}
}""",
    ),
)
