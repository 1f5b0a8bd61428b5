"""Results as users bring them: read, checked, and told apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from ..errors import InputError, shorten
from ..metric_specs import CLIPS
from ..records import TASK_CONFIGS, StrPath
from ..results import Result
from ..scoring.statistics import Statistic
from ..tasks import asked, task_named
from ..tasks.checking import checked
from ..tasks.checking import reading_items as reading_items
from ..tasks.summaries import item_tallies
from ..tasks.views import ItemView, Lead, Untracked
from .scorecard import Scorecard, results_in

Stored = Result | Scorecard | StrPath
Results = Stored | Iterable[Stored]


def _read(given: Stored, by_part: bool) -> list[Result]:
    if isinstance(given, Scorecard):
        return list(map(checked, given.results(by_part=by_part)))
    if not isinstance(given, Result | str | PathLike):
        raise InputError(f"'{shorten(given)}' is not a result. Give a Result or the path of a result file.")
    return [checked(given)] if isinstance(given, Result) else results_in(Path(given), by_part=by_part)


def read_results(results: Results, *, by_part: bool = False) -> list[Result]:
    """A scorecard, or its folder, stands for its parts. Unless `by_part`, its overall result replaces those in it."""
    given = [results] if isinstance(results, Result | Scorecard | str | PathLike) else results
    read = [part for each in given for part in _read(each, by_part)]
    if empty := [each.model for each in read if not each.metrics]:
        raise InputError(f"The result of '{shorten(empty[0])}' has no metrics. Score the model again.")
    if not read:
        raise InputError("There are no results. Write one with `cinetechbench score ... --out RESULT.json`.")
    return read


def tallies_by_metric(result: Result) -> dict[str, Statistic]:
    tallies = [*task_named(result.task).tallies(result), *item_tallies(result)]
    return {metric: tally for tally in tallies for metric in tally.values()}


def data_kind(result: Result) -> str:
    """Give "benchmark" only if the result and its signature agree on it, and "sample" if either says so."""
    claims = {result.data_kind, result.signed.data_kind}
    return "benchmark" if claims == {"benchmark"} else "sample" if "sample" in claims else "custom"


def is_partial(result: Result) -> bool:
    return result.partial or bool(result.counts.get("left_out"))


def untracked(result: Result, group: str = "") -> Untracked:
    return task_named(result.task).untracked(result, group)


def marks(result: Result) -> list[str]:
    """Give the labels that keep a result from passing for a whole one on the benchmark."""
    data = {"benchmark": [], "sample": ["SAMPLE"], "custom": ["LOCAL DATA"]}[data_kind(result)]
    return data + ["PARTIAL"] * is_partial(result)


def badges(result: Result) -> list[str]:
    """Give what stands beside a result's name: its marks, and how much of it was untracked."""
    return marks(result) + untracked(result).notes


def caveats(result: Result) -> dict[str, str]:
    with reading_items(result):
        return task_named(result.task).caveats(result)


def lead(result: Result) -> Lead | None:
    with reading_items(result):
        return task_named(result.task).lead(result)


def item_views(result: Result) -> list[ItemView]:
    with reading_items(result):
        return [task_named(result.task).view(item, result) for item in result.items]


def conditions(result: Result) -> dict[str, str]:
    """The first release's `run` kept its settings only in the details."""
    run = result.details.get("run")
    saved = run.get("settings") if isinstance(run, dict) and "reask" not in result.settings else None
    # `pose_format` only says how one model's files were laid out.
    signed = {key: value for key, value in result.signed.conditions.items() if key != "pose_format"}
    return signed | (asked.signed(saved) if isinstance(saved, dict) else {}) | {"task": result.task}


def configs_of(result: Result) -> dict[str, str]:
    """Give each config of a result, with the prefix of its metrics."""
    known = TASK_CONFIGS[result.task]
    configs = [config for config in known if config in result.signed.configs or len(known) == 1]
    if not configs:
        raise InputError(f"The signature of '{shorten(result.model)}' names no config. Score the model again.")
    return dict(zip(configs, ("", CLIPS), strict=False))


def distinct_names(results: Sequence[Result]) -> list[str]:
    """Give the models' names, numbered in the order given where several results share one."""
    names = [shorten(result.model, 120) for result in results]
    totals, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} ({seen[name]})" if totals[name] > 1 else name)
    return numbered
