"""CameraBench (arXiv:2504.15376): fifteen yes-or-no questions on how the camera moves in a clip."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..errors import InputError, shorten
from ..formats.files import name_key
from ..formats.tables import Row, column_key
from ..locations import cache_dir
from ..records import Item
from ..taxonomy import Group
from . import fetching
from .cinetechbench.annotations import json_rows
from .odd_rows import Listing, listing_of
from .spec import Benchmark, Credit

COMMIT = "6ecb74f92028f42c7e64546d3a71e98c8c73068f"
LABELS_URL = f"https://raw.githubusercontent.com/linzhiqiu/t2v_metrics/{COMMIT}/camerabench/data/binary_classification"
VIDEOS_ID = "syCen/Videos4CameraBench"
VIDEOS_REVISION = "1ec8d55f8c380abbb6ea7087e64778f0ca76a68f"
# Each question's file, in the order of the authors' table, and its SHA-256.
QUESTIONS = {
    "Move_In": "133d2fb01e5b6471e7b36f44c368f00eda243d626f087ef7e59a827dcfaab99b",
    "Move_Out": "7bf8fd69a14489a2d0f95b2c1253751635af8afa07ea66a6c69b8e7f3f17287d",
    "Move_Up": "117f397d24008ac58f05096040d9749ada34f8c6e59dae4fa91bce71829ec61e",
    "Move_Down": "5d760d9ffb3be7443b220267ddb9c8e0228a2ef42d937c1106d169788fdce55f",
    "Move_Right": "74553028f0491ff57dacd285d4279e90f8fad2b3b73856a6dfe7600202e7d8d0",
    "Move_Left": "d7a667f13ab370abf604a969678b55c37a2b4950c4a55781e610c5df223b5768",
    "Zoom_In": "937437d748b7df6926b94e21a94d91c233d6314b89fc8c0a0abff7a0b41edb57",
    "Zoom_Out": "82978ce930c35d94225cd839d9b0fb6a337770d709655935e599199250fa7bd0",
    "Pan_Right": "8afa60d2ffaab75587f23664436bdc911e97698d94992a55da6ac05519381837",
    "Pan_Left": "0eeb7f38684a5c67e97cf44f718f2e616fb5e074f90d7b923e27a8e0e6217454",
    "Tilt_Up": "b671409b9ad8778b086f59f61a90dbd3e8329916ec2385f6b3921f6f5830cc01",
    "Tilt_Down": "f4f7990ce472df81ddd5f855705f5b6bbac2c2cf7fe5ff995744626ec818890e",
    "Roll_Clockwise": "3799313b75ca114e96a8228e8045c34835bce4ac75740aa932d7d95342dc6799",
    "Roll_Counterclockwise": "232a12fa83f49b1b198522f1c033607fee12660347ee9ff19c6b790dca06b96b",
    "Static": "6111382ff5d7263d01794784bb4961eef5fea374b0ddfd9ecad799215279a845",
}
_CONFIG = "video_qa"
_OPTIONS = {"A": "Yes", "B": "No"}
_PROMPT = "{} Please only answer Yes or No."
_BY_STEM = {column_key(name): name for name in QUESTIONS}


def _question_files(files: Sequence[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for file in files:
        if file.suffix.lower() == ".jsonl" and (question := _BY_STEM.get(column_key(file.stem))):
            if question in found:
                raise InputError(f"There are both {found[question]} and {file}.", "Give {data} the folder of one.")
            found[question] = file
    return found


def _id(question: str, row: Row) -> str:
    return f"{question}/{Path(row.text('image').strip()).name}"


def _item(question: str, row: Row) -> Item:
    video, label = row.require("image").strip(), row.require("label").strip().capitalize()
    answer = next((letter for letter, text in _OPTIONS.items() if text == label), None)
    if answer is None:
        raise InputError(f"{row.origin}: the label '{shorten(label)}' is neither Yes nor No.")
    name, prompt = _id(question, row), _PROMPT.format(row.require("question").strip())
    return Item(
        name, _CONFIG, prompt, dimension=question, label=label, options=_OPTIONS, answer=answer, file_name=video
    )


def _read(files: Sequence[Path], config: str) -> Listing:
    listings = [
        listing_of(json_rows(path), partial(_item, question), partial(_id, question))
        for question, path in _question_files(files).items()
    ]
    # The files list every Yes first. Sorted by clip, a run with a limit gets both answers and needs few videos.
    items = sorted((item for each in listings for item in each.items), key=lambda item: (item.file_name, item.id))
    return Listing(tuple(items), tuple(row for each in listings for row in each.odd_rows))


def _id_key(name: str) -> str:
    folder = name.replace("\\", "/").rpartition("/")[0]
    return f"{column_key(folder.rpartition('/')[2])}/{name_key(name)}"


def _fetch_labels() -> list[Path]:
    base = os.environ.get("CINETECHBENCH_CAMERABENCH_URL", LABELS_URL)
    checksums = {f"{name}.jsonl": checksum for name, checksum in QUESTIONS.items()}
    return fetching.checked_files(base, checksums, cache_dir("upstream") / COMMIT, "CameraBench's labels")


def _fetch_media(items: Sequence[Item], folder: Path) -> None:
    fetching.hub_files(VIDEOS_ID, VIDEOS_REVISION, sorted({item.file_name for item in items}), folder)


BENCHMARK = Benchmark(
    name="camerabench",
    title="CameraBench",
    hub_id="syCen/CameraBench",
    fetch={_CONFIG: _fetch_labels},
    configs_in=lambda files: [_CONFIG] if _question_files(files) else [],
    read=_read,
    file_names="CameraBench's Pan_Left.jsonl and the like",
    fingerprints={_CONFIG: "ede7f5b24ad80aba"},
    id_key=_id_key,
    id_form="FILE_STEM/VIDEO, such as Pan_Left/187.6.15.mp4",
    fetch_media=_fetch_media,
    media_revision=VIDEOS_REVISION,
    labels=dict.fromkeys(QUESTIONS, tuple(_OPTIONS.values())),
    group_order=[Group(question) for question in QUESTIONS],
    headline="mean_ap",
    ranks_by_yes=True,
    own_scorer="CameraBench's own scorer takes only scores, and drops the rows that failed.",
    leaderboard="its leaderboard at commit fc496be (arXiv 2504.15376)",
    credit=Credit(
        summary="Fifteen yes-or-no questions on how the camera moves, turns and zooms in clips from the internet.",
        paper="https://arxiv.org/abs/2504.15376",
        licence="cc-by-4.0",
        citation="""@article{lin2025towards,
  title={Towards Understanding Camera Motions in Any Video},
  author={Lin, Zhiqiu and Cen, Siyuan and Jiang, Daniel and Karhade, Jay and Wang, Hewei and Mitra, Chancharik and
          Ling, Tiffany and Huang, Yuhan and Liu, Sifan and Chen, Mingyu and Zawar, Rushikesh and Bai, Xue and
          Du, Yilun and Gan, Chuang and Ramanan, Deva},
  journal={arXiv preprint arXiv:2504.15376},
  year={2025}
}""",
    ),
)
