"""What the app hands out: the questions to answer, and examples, which always use the sample and are marked so."""

import io
import json
import random
import re
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..benchmark.sources import Source
from ..locations import SAMPLE
from ..media.video import probe, read_frames, write_video
from ..records import TASK_CONFIGS, Item
from ..reporting.table import Table, to_csv
from ..reporting.views import VIEWS
from ..results import Result
from . import uploads
from .scorer import TEXT_TASKS, Footage, Scored, Scorer, footage_of, score_clips

GENERATORS = ("faithful", "reversed", "frozen")
TYPED = (
    "This is not a close-up but a long shot, seen from a low angle. The figure stands in the centre of the frame, "
    "backlit by a hard sun, in a palette dominated by blue. The camera slowly dollies in, then pans to the left."
)
_REEL = ("clip_07.mp4", "clip_02.mp4", "clip_12.mp4")
_SKILLS = {
    "simulated strong model": 0.75,
    "simulated good model": 0.7,
    "simulated middling model": 0.55,
    "simulated weak model": 0.3,
}
_STYLES = ("{letter}", "{letter}. {text}", "The answer is **{letter}**.", "I would call it {text}.")


def predictions(sample: Source, task: str, model: str = next(iter(_SKILLS))) -> dict[str, str]:
    """Make up the replies of a model that is right only part of the time."""
    chance, replies = random.Random(model), {}
    for config in TASK_CONFIGS[task]:
        items = sample.items(config)
        for item in items:
            if item.options:
                replies[item.id] = _answer(item, chance, _SKILLS[model])
            else:
                replies[item.id] = _description(item, chance.choice(items), chance, _SKILLS[model])
    return replies


def replies_file(scorer: Scorer, task: str) -> str:
    return json_lines({"id": name, "prediction": text} for name, text in predictions(scorer.sample, task).items())


def json_lines(rows: Iterable[object]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def text(scorer: Scorer, task: str, protocol: str = "standard", model: str = next(iter(_SKILLS))) -> Scored:
    result = TEXT_TASKS[task](predictions(scorer.sample, task, model), scorer.sample, protocol=protocol, name=model)
    return Scored(result, "made-up replies to the sample", scorer.sample)


def clip_pair(generator: str) -> list[Path]:
    generated = min((SAMPLE / "generated" / generator).glob("*.mp4"))
    return [generated, SAMPLE / "clips" / generated.name]


def camera(scorer: Scorer, generator: str, protocol: str = "standard") -> Scored:
    model = f"{generator} version"
    scored = score_clips(partial(scorer.against_original, name=model), clip_pair(generator), protocol)
    return replace(scored, origin=f"a sample clip's {model}")


def reel() -> Footage:
    """Cut three of the sample's clips together."""
    clips = [SAMPLE / "clips" / name for name in _REEL]
    with uploads.inbox() as box:
        video = box.folder / "sample reel.mp4"
        write_video(video, (frame.pixels for clip in clips for frame in read_frames(clip)), probe(clips[0]).fps)
        return footage_of(video)


def rivals(scorer: Scorer) -> list[list[Result]]:
    """Give each made-up model a scorecard of its answers and its descriptions."""
    return [[text(scorer, task, model=model).result for task in TEXT_TASKS] for model in list(_SKILLS)[1:]]


def _answer(item: Item, chance: random.Random, skill: float) -> str:
    if chance.random() < 0.03:
        return "I cannot tell from this picture."
    wrong = [letter for letter in item.options if letter != item.answer]
    letter = item.answer if chance.random() < skill else chance.choice(wrong)
    return chance.choice(_STYLES).format(letter=letter, text=item.options[letter])


def _description(item: Item, other: Item, chance: random.Random, skill: float) -> str:
    """Mix an item's reference sentences with another item's."""
    own, foreign = (re.split(r"(?<=\.)\s+", each.description or "") for each in (item, other))
    mixed = [line if chance.random() < skill - 0.15 else "".join(foreign[n : n + 1]) for n, line in enumerate(own)]
    return " ".join(filter(None, mixed))


def question_files(source: Source) -> list[tuple[str, str, str | bytes]]:
    """Give each file's label, name and content. Where the licence forbids copies, they hold nothing but ids."""
    files: list[tuple[str, str, str | bytes]] = []
    everything: list[Item] = []
    for task in TEXT_TASKS:
        items = [item for config in TASK_CONFIGS[task] if config in source.configs for item in source.items(config)]
        everything += items
        if items:
            title, table = VIEWS[task].title, Table(["id", "prediction"], [(item.id, "") for item in items])
            files.append((f"{title} to fill in (CSV)", f"{title.lower()}.csv", to_csv(table)))
    if not source.from_upstream:
        rows = (
            {"id": i.id, "config": i.config, "file_name": i.media_name, "prompt": i.prompt, "prediction": ""}
            for i in everything
        )
        files.insert(0, ("The questions (JSON Lines)", "questions.jsonl", json_lines(rows)))
    if source.kind_of({item.config for item in everything}) == "sample":  # the only media that are ours to share
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, file in {item.media_name: source.media(item) for item in everything}.items():
                if file:
                    archive.writestr(name, file.read_bytes())
        files.append(("The stills and clips (zip)", "sample-media.zip", content.getvalue()))
    return files
