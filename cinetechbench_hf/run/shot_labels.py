"""Labelling shots by asking a model about each one's middle frame. The questions go through the ordinary runner."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase
from typing import cast

from ..benchmark.odd_rows import Listing
from ..benchmark.prompts import with_lettered_options
from ..benchmark.sources import Source
from ..feedback import log
from ..footage.extracts import Extractor
from ..footage.shot_log import MODEL_COLUMNS, LoggedShot, ShotRow
from ..options import RunOptions
from ..records import Item
from ..scoring.choices import read_choice
from ..taxonomy import LABELS
from .asking import ask_model
from .estimate import Estimate, estimate
from .plan import Candidate, Plan, is_done, plan_run, supported_config

_CONFIG = "image_qa"
_NOUNS = {"scale": "shot scale", "angle": "camera angle", "colour": "dominant colour"}


class _MiddleFrames(Source):
    """A question on each dimension of each still in a folder. It offers all the labels, and has no right answer."""

    def __init__(self, folder: Path) -> None:
        super().__init__("this footage", [_CONFIG])
        self._folder = folder

    def _read(self, config: str) -> Listing:
        items = []
        for still in sorted(self._folder.iterdir()):
            for column, dimension in MODEL_COLUMNS.items():
                question = f"Which of these best describes the {_NOUNS.get(column, column)} of this film still?"
                prompt = with_lettered_options(question, LABELS[dimension])
                options = dict(zip(ascii_uppercase, LABELS[dimension], strict=False))
                name = f"{still.name}#{column}"
                items.append(Item(name, config, prompt, dimension=dimension, options=options, file_name=still.name))
        return Listing(tuple(items))

    def media(self, item: Item) -> Path:
        return self._folder / item.file_name


class ShotLabeller:
    """Opening one checks the model and its options, so that a mistake shows before any footage is read."""

    def __init__(self, model: str, replies: Path, options: RunOptions, extractor: Extractor) -> None:
        self._candidate = Candidate(model, options)
        supported_config(self._candidate, "qa", _CONFIG)
        self._replies, self._options, self._extractor = replies, options, extractor

    def estimate(self, shots: Sequence[LoggedShot]) -> Estimate:
        with self._planned(shots) as plan:
            return estimate([plan], self._options.price, {})

    def label(self, shots: Sequence[LoggedShot]) -> tuple[list[LoggedShot], int]:
        """Give the shots with their labels, and the number of questions that got no reply."""
        with self._planned(shots) as plan:
            [answered] = ask_model([plan])
        replies = {row["id"]: row for row in answered.scored_rows if is_done(row)}
        labels = {
            item.id: item.options[choice]
            for item in plan.source.items(_CONFIG)
            if item.id in replies and (choice := read_choice(replies[item.id]["prediction"], item.options))
        }
        if unanswered := len(plan.whole) - len(replies):
            error = next((f" One error: {row['error']}" for row in answered.scored_rows if not is_done(row)), "")
            log.warning("%d questions have no reply. The same command asks them again.%s", unanswered, error)
        if unread := len(replies) - len(labels):
            log.warning("%d replies in %s name no option, so those labels are empty.", unread, self._replies)

        def labelled(shot: LoggedShot) -> LoggedShot:
            own = {column: labels.get(f"{shot.name}.jpg#{column}") for column in MODEL_COLUMNS}
            model = self._candidate.chat.settings["model"]
            return replace(shot, row=cast(ShotRow, {**shot.row, **own, "model": model}))

        return list(map(labelled, shots)), unanswered

    @contextmanager
    def _planned(self, shots: Sequence[LoggedShot]) -> Iterator[Plan]:
        with tempfile.TemporaryDirectory(prefix="cinetechbench-") as scratch:
            self._extractor.save_middle_frames(shots, Path(scratch))
            yield plan_run("qa", self._candidate, self._replies, _MiddleFrames(Path(scratch)), _CONFIG, self._options)
