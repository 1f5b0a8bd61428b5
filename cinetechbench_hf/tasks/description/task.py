"""How descriptions are tallied and shown."""

from ...metric_specs import plain_key, title
from ...results import Result, Scores
from ...scoring import capability
from ...scoring.statistics import Tally
from ..task import Asking, Printout, Task
from ..views import ABSENT, BAD, GOOD, RULINGS, Finding, ItemView, errors_of, marked_spans
from .rows import Row, marks_of
from .score import score_description
from .summary import BASELINE, summarised, tallies


def _group_tallies(result: Result) -> dict[str, Tally]:
    groups = capability.by_group(marks_of(result.items))
    return {name: capability.tally(group) for name, group in groups.items()}


def _group_baselines(result: Result) -> dict[str, dict[str, Scores]]:
    groups = capability.by_group(capability.constant_marks(marks_of(result.items)))
    return {BASELINE: {name: capability.tally(group).values() for name, group in groups.items()}}


def _figures(result: Result) -> dict[str, str]:
    return {title(key): f"{value:.2f}" for key, value in result.details.items() if plain_key(key) == "labels_per_hit"}


def _remark(result: Result) -> str:
    if not result.settings.get("judge", "").startswith("lexicon"):
        return ""
    return (
        "The labels were found by the offline judge, which goes by a list of film terms. It is not the paper's judge "
        "(gpt-4.1-nano), so do not set these scores beside the paper's."
    )


def _view(item: Row, result: Result) -> ItemView:
    findings, evidence = [], []
    for dimension, mark in item["verdicts"].items():
        verdict, tone = RULINGS[mark["score"]]
        findings.append(Finding(dimension, str(mark["label"]), ", ".join(mark["found"]), verdict, tone))
        for each in mark["evidence"]:
            # Beside the right label, another is no mistake; it only earns nothing.
            beside = tone == GOOD and each["label"] not in mark["label"]
            evidence.append((each["start"], each["end"], ABSENT if beside else tone, f"{dimension}: {each['label']}"))
    tones = [finding.tone for finding in findings]
    return ItemView(
        str(item["id"]),
        str(item["config"]),
        findings,
        badness=(2 * tones.count(BAD) + tones.count(ABSENT),),
        text=marked_spans(item["description"], evidence),
        notes=errors_of([item, *item["verdicts"].values()]),
    )


TASK = Task(
    title="Descriptions",
    score=score_description,
    summarised=summarised,
    tallies=tallies,
    group_tallies=_group_tallies,
    group_baselines=_group_baselines,
    view=_view,
    worst_shown=6,
    asking=Asking(usual_tokens=400, has_judge=True, needs_every_item=("paper",)),
    figures=_figures,
    remark=_remark,
    printout=lambda result: Printout(_figures(result)),
)
