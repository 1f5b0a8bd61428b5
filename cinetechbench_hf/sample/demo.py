"""The demo: baselines scored on the bundled sample, offline."""

import json
import logging
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ..benchmark.built import MANIFEST, Manifest
from ..benchmark.dataset import build
from ..benchmark.sources import Source, open_source
from ..errors import InputError
from ..feedback import log
from ..formats.files import write_text
from ..locations import SAMPLE
from ..metric_specs import chief_metric
from ..reporting import names
from ..reporting.report import write_report
from ..reporting.table import Table, print_table
from ..results import Result
from ..tasks.answers import score_qa
from ..tasks.descriptions import score_description
from ..tasks.generation.score import score_generation
from . import baselines

_BASELINE = "baseline: "
_RENDERINGS = ("faithful", "reversed", "frozen")
_WRITTEN = {"dataset", "predictions", "results", "report.html"}


def run_demo(out: Path) -> None:

    _check_destination(out)
    log.info("Scoring baselines on the rendered sample, and recovering its cameras' paths.")
    with _quietly():
        build(out / "dataset", "sample")
        results = _text_baselines(open_source(out / "dataset"), out / "predictions") | _renderings()
        write_report(list(results.values()), out / "report.html")
    for name, result in results.items():
        result.save(out / "results" / f"{name}.json")
    _print_scorecard(results.values())
    _print_next_steps(out)


@contextmanager
def _quietly() -> Iterator[None]:
    """The baselines are poor on purpose. Their warnings are in the report."""
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)


def _check_destination(out: Path) -> None:

    if not any((out / name).exists() for name in _WRITTEN):
        return
    built = Manifest.read(out / "dataset").configs if (out / "dataset" / MANIFEST).is_file() else {}
    unfinished = not built and not any((out / name).exists() for name in _WRITTEN - {"dataset"})
    if not unfinished and {config.kind for config in built.values()} != {"sample"}:
        raise InputError(f"{out} holds files that the demo could overwrite.", "Give {out} a new folder.")


def _text_baselines(source: Source, folder: Path) -> dict[str, Result]:

    def saved(name: str, replies: Mapping[str, str]) -> Path:
        rows = (json.dumps({"id": item, "prediction": text}) + "\n" for item, text in replies.items())
        write_text(folder / f"{name}.jsonl", "".join(rows))
        return folder / f"{name}.jsonl"

    questions = source.items("image_qa") + source.items("video_qa")
    stills, clips = (
        baselines.borrowed_descriptions(source.items(f"{each}_description")) for each in ("image", "video")
    )
    runs: dict[str, tuple[Callable[..., Result], str, Mapping[str, str]]] = {
        "qa-random": (score_qa, "random letters", baselines.random_answers(questions)),
        "qa-first": (score_qa, "always the first option", baselines.first_options(questions)),
        "description-borrowed": (score_description, "another item's description", stills | clips),
    }
    return {
        name: score(saved(name, replies), source, name=_BASELINE + about)
        for name, (score, about, replies) in runs.items()
    }


def _renderings() -> dict[str, Result]:

    results = {}
    for name in _RENDERINGS:
        folder = SAMPLE / "generated" / name
        originals = {clip.name: SAMPLE / "clips" / clip.name for clip in sorted(folder.glob("*.mp4"))}
        results[f"generation-{name}"] = score_generation(
            folder, originals, clip=False, name=f"{_BASELINE}{name} rendering"
        )
    return results


def _print_scorecard(results: Iterable[Result]) -> None:

    def row(result: Result) -> list[str]:
        metric = chief_metric(result.metrics)
        score = names.format_value(metric, result.metrics[metric])
        interval = names.format_interval(metric, result.intervals.get(metric))
        return [result.model.removeprefix(_BASELINE), names.column_title(metric), score, interval]

    print(f"Baselines on {names.SAMPLE_TITLE}\n")
    print_table(Table(["Baseline", "Metric", "Score", "95% interval"], list(map(row, results)), align="ll"))


def _print_next_steps(out: Path) -> None:
    print(f"""Open {out / "report.html"} for charts and camera paths.

Next, evaluate a model. This one needs no key; for yours, give openai:NAME,
hf:NAME or py:FILE.py:NAME:

  cinetechbench eval --model camera --data sample --out {shlex.quote(str(out / "camera"))}""")
