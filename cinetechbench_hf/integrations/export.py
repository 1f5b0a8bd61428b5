"""The questions that a harness puts to its model, and writing them as the files that lmms-eval or VLMEvalKit reads."""

import csv
import io
import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..benchmark.sources import Data, Source, open_source
from ..errors import InputError, some
from ..feedback import log, progress
from ..formats.files import write_bytes, write_text
from ..hub.front_matter import to_yaml
from ..hub.publishing import WHEEL_NAME, pack_wheel
from ..media.pictures import Picture, clip_pictures, still_picture
from ..records import CONFIG_SPECS, Item, StrPath

ASKED_CONFIGS = tuple(name for name, spec in CONFIG_SPECS.items() if spec.truth != "video")
_MARK = ".cinetechbench-export"
# A model's thoughts count against this. lmms-eval's own default is 1,024, and many endpoints refuse more than 8,192.
_MAX_TOKENS = 8192
_UTILS = f'''"""The tasks' functions come from the wheel beside this file, unless cinetechbench_hf is installed."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).with_name("{WHEEL_NAME}")))

from cinetechbench_hf.integrations.{{module}} import aggregate, doc_to_visual, process_results
'''
# By the kind of ground truth: the metric, the exported file of functions, and the module that they come from.
_SCORING = {"answer": ("accuracy", "utils", "lmms_answers"), "labels": ("f1", "judge_utils", "lmms_descriptions")}
_FUNCTIONS = """\
doc_to_visual: !function {utils}.doc_to_visual
process_results: !function {utils}.process_results
metric_list:
- metric: {metric}
  aggregation: !function {utils}.aggregate
  higher_is_better: true
"""


@dataclass(frozen=True)
class Question:
    item: Item
    media: Path

    def pictures(self, frames: int = 8, frame_size: int = 768, image_size: int | None = None) -> tuple[Picture, ...]:
        """Give what `run` would send with the same options."""
        if self.item.is_clip:
            return clip_pictures(self.media, frames, frame_size)
        return (still_picture(self.media, image_size),)


def questions(source: Source, config: str) -> list[Question]:
    """Every item needs its media, because a harness would report a score on some items as the score on all."""
    source.gather_media(source.items(config))
    media = [(item, source.media(item)) for item in source.items(config)]
    if absent := [item.id for item, file in media if file is None]:
        raise InputError(
            f"{len(absent)} of the {len(media)} items of {config} have no media: {some(absent)}. Gather it with "
            "`cinetechbench media --out media`, and give its folders as images and clips."
        )
    return [Question(item, file) for item, file in media if file]


Tasks = Mapping[str, Sequence[Question]]  # by the name that the harness will know each by


def export(
    harness: str,
    out: StrPath,
    data: Data = None,
    *,
    config: str | None = None,
    images: StrPath | None = None,
    clips: StrPath | None = None,
) -> str:
    """Write the tasks for "lmms-eval" or "vlmevalkit" into a folder, and give the command that runs them."""
    write, takes_clips = {"lmms-eval": (_write_lmms_eval, True), "vlmevalkit": (_write_vlmevalkit, False)}[harness]
    folder, source = Path(out).absolute(), open_source(data, images=images, clips=clips)
    if folder.exists() and not (folder / _MARK).exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{out} exists and is not an earlier export.", "Give {out} a new or empty folder.")
    offered = [each for each in ASKED_CONFIGS if each in source.configs and config in (None, each)]
    configs = [each for each in offered if takes_clips or not CONFIG_SPECS[each].is_clip]
    if not configs:
        raise InputError(f"{harness} can run nothing of {config or source.name}: it takes no clips, and no generation.")
    if left_out := [each for each in offered if each not in configs]:
        log.warning("%s takes only stills from a table, so it does not get %s.", harness, some(left_out))
    # The harness shows the task's name in its tables, so the name says when the data is not the benchmark itself.
    marks = {each: "" if (kind := source.kind_of([each])) == "benchmark" else f"{kind}_" for each in configs}
    tasks = {f"{source.benchmark.name}_{marks[each]}{each}": questions(source, each) for each in configs}
    write_text(folder / _MARK, "")
    return write(tasks, folder)


def _write_lmms_eval(tasks: Tasks, folder: Path) -> str:
    for name, asked in tasks.items():
        lines = []
        for number, question in enumerate(progress(name, len(asked), iterable=asked)):
            files = []
            for frame, picture in enumerate(question.pictures()):
                files.append(folder / name / f"picture-{number}-{frame}.{picture.media_type.partition('/')[2]}")
                write_bytes(files[-1], picture.content)
            item = question.item
            doc = {"prompt": item.prompt, "target": item.answer, "item": json.dumps(vars(item))}
            lines.append(json.dumps(doc | {"pictures": list(map(str, files))}) + "\n")
        write_text(folder / f"{name}.jsonl", "".join(lines))
        settings = {
            "task": name,
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": str(folder / f"{name}.jsonl")}},
            "test_split": "test",
            "output_type": "generate_until",
            "doc_to_text": "prompt",
            "doc_to_target": "target",
            # Without "until", lmms-eval would end a reply at its first empty line.
            "generation_kwargs": {"max_new_tokens": _MAX_TOKENS, "temperature": 0, "do_sample": False, "until": []},
        }
        metric, utils, module = _SCORING[CONFIG_SPECS[asked[0].item.config].truth]
        write_text(folder / f"{name}.yaml", to_yaml(settings) + _FUNCTIONS.format(metric=metric, utils=utils))
        write_text(folder / f"{utils}.py", _UTILS.format(module=module))
    if (folder / f"{_SCORING['labels'][1]}.py").exists():
        log.info("For descriptions, lmms-eval's environment also needs: pip install rapidfuzz")
    write_bytes(folder / WHEEL_NAME, pack_wheel())
    model = ["--model", "openai", "--model_args", "model_version=MODEL"]
    chosen = ["--include_path", str(folder), "--tasks", ",".join(tasks)]
    return shlex.join(["python", "-m", "lmms_eval", *model, *chosen, "--log_samples", "--output_path", "logs"])


def _write_vlmevalkit(tasks: Tasks, folder: Path) -> str:
    for name, asked in tasks.items():
        letters = sorted({letter for each in asked for letter in each.item.options})
        table = io.StringIO()
        rows = csv.writer(table, delimiter="\t", lineterminator="\n")
        rows.writerow(["index", "id", "question", *letters, "answer", "category", "image"])
        is_numbered = all(each.item.id.isdecimal() for each in asked)  # then another index would name another item
        for number, question in enumerate(progress(name, len(asked), iterable=asked)):
            item, image = question.item, question.pictures()[0].data_url().partition(",")[2]
            options = [item.options.get(letter, "") for letter in letters]
            index = item.id if is_numbered else number
            rows.writerow([index, item.id, _stem(item), *options, item.answer, item.dimension, image])
        write_text(folder / f"{name}.tsv", table.getvalue())
    run = ["python", "run.py", "--data", *tasks, "--model", "MODEL", "--mode", "infer"]
    return f"LMUData={shlex.quote(str(folder))} {shlex.join(run)}"


def _stem(item: Item) -> str:
    """Give a question without its options, since VLMEvalKit lists them in a prompt of its own."""
    if not item.options:
        return item.prompt
    stem = re.split(rf"(?:Options:)?\s+\(?A[.):]\s*{re.escape(item.options['A'])}", item.prompt)[0]
    return stem.removeprefix("Question:").strip()
