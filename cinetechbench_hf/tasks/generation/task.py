"""How generated videos are tallied and shown."""

from collections.abc import Mapping
from typing import Any

from ...metric_specs import chief_metric, format_value, spec_of, title
from ...results import Result
from ...scoring.statistics import Tally
from ..task import Printout, Task
from ..views import ABSENT, BAD, GOOD, Finding, ItemView, errors_of
from .score import score_generation
from .sentences import verdict_sentence
from .tallying import by_movement, summarised, tallies, tallies_of, untracked
from .verdict_table import is_failed_zoom, size_of, verdict_table, zoom_caveats
from .whereabouts import videos_of

_CLIPS_LISTED = 20


def _group_tallies(result: Result) -> dict[str, Tally]:
    metric = chief_metric(result.metrics)
    return {group: tally for group, items in by_movement(result).items() for tally in tallies_of(items, [metric])}


def _figures(result: Result) -> dict[str, str]:
    if len(result.items) < 2:
        return {}
    medians, verdicts = result.details.get("medians", {}), result.details.get("movements", {}).get("counts", {})
    return {
        "Medians": ", ".join(f"{title(key)} {format_value(key, value)}" for key, value in medians.items()),
        "Movements": ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items() if count),
    }


def _noise(result: Result) -> dict[str, dict[str, float]]:
    return {
        metric: {
            item["id"]: float(item.get("uncertainty", {}).get(metric, 0)) for item in result.items if metric in item
        }
        for metric in result.metrics
    }


def _verdict(movement: Mapping[str, Any]) -> str:
    return str(movement["verdict"]) + ", but unsure" * bool(movement.get("unsure"))


def _size(movement: Mapping[str, Any]) -> str:
    share = size_of(movement)
    return f" ({share:.0%} as far)" if share else ""


def _truth(result: Result) -> str:
    return "Asked for" if "match_rate" in result.metrics else "Original"


def _printout(result: Result) -> Printout:
    rows = [
        [item["id"], movement["reference"], movement["generated"], _verdict(movement) + _size(movement)]
        for item in result.items
        if (movement := item.get("movement"))
    ]
    rest = [[f"and {len(rows) - _CLIPS_LISTED} more; see --out", "", "", ""]] * (len(rows) > _CLIPS_LISTED)
    shares = result.details.get("movements", {}).get("shares", {})
    return Printout(
        {"Movements": ", ".join(f"{share:.0%} {verdict}" for verdict, share in shares.items())},
        [["Clip", _truth(result), "Generated", "Movement"], *rows[:_CLIPS_LISTED], *rest] if rows else [],
    )


def _view(item: Mapping[str, Any], result: Result) -> ItemView:
    figures = {metric: float(item[metric]) for metric in result.metrics if item.get(metric) is not None}
    findings = []
    if movement := item.get("movement"):
        verdict = str(movement["verdict"])
        tone = GOOD if verdict == "matched" else ABSENT if verdict == "untracked" else BAD
        made = str(movement["generated"]) + _size(movement)
        findings.append(Finding("Movement", str(movement["reference"]), made, _verdict(movement), tone))
    metric = chief_metric(result.metrics)
    value = figures.get(metric)
    tier = 2 if is_failed_zoom(item) else 1  # the chief metric would rank it among the best
    return ItemView(
        str(item["id"]),
        "generation",
        findings,
        badness=(0,) if value is None else (tier, value if spec_of(metric).lower_is_better else -value),
        notes=errors_of([item]),
        sentence=verdict_sentence(item),
        figures=figures,
        margins={metric: float(noise) for metric, noise in item.get("uncertainty", {}).items()},
        paths=item.get("paths"),
        sides=(_truth(result), "Generated"),
    )


TASK = Task(
    title="Generated videos",
    score=score_generation,
    summarised=summarised,
    tallies=tallies,
    group_tallies=_group_tallies,
    view=_view,
    worst_shown=None,
    videos=videos_of,
    grouped_by="kind of movement",
    figures=_figures,
    noise=_noise,
    caveats=zoom_caveats,
    untracked=untracked,
    lead=verdict_table,
    printout=_printout,
)
