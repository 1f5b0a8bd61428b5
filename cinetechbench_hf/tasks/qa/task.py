"""How answers are tallied and shown."""

from ...benchmark import benchmark_named
from ...records import Item, Prediction
from ...results import Result, Scores
from ...scoring import accuracy
from ...scoring.accuracy import Marked
from ...scoring.average_precision import MEAN_AP
from ...scoring.choices import Unread
from ...scoring.statistics import Statistic
from ..task import Asking, Printout, Task
from ..views import ABSENT, BAD, RULINGS, Finding, ItemView, errors_of, marked_spans
from .controls import control_figures
from .headlines import mean_precision, share_of_yes
from .score import score_qa, summarised, tallies
from .unread import ceilings

_NO_REPLY = {"missing": "no reply", "unparsed": "no clear choice", "failed": "failed"}
_REASONS: dict[str, str] = {
    Unread.EMPTY: "the reply is empty",
    Unread.CUT_SHORT: "it stops before it answers",
    Unread.REFUSED: "it declines to answer",
    Unread.SEVERAL: "it gives several options",
    Unread.NOT_OFFERED: "its answer is not on offer",
    Unread.DENIED: "it only rules options out",
    Unread.NO_CHOICE: "it commits to no option",
}


def _is_unreadable(reply: str, item: Item, protocol: str) -> bool:
    return accuracy.mark(item, Prediction(item.id, reply), protocol)["choice"] is None


def _group_tallies(result: Result) -> dict[str, Statistic]:
    members = {name: [each for each in result.items if each["dimension"] == name] for name in result.groups}
    if MEAN_AP in result.metrics:
        return {name: mean_precision(marked) for name, marked in members.items()}
    return {name: accuracy.tally(marked, result.signed.protocol) for name, marked in members.items() if marked}


def _group_baselines(result: Result) -> dict[str, dict[str, Scores]]:
    benchmark = benchmark_named(result.signed.fields.get("benchmark"))
    groups = accuracy.by_group((each for each in result.items if each["options"]), benchmark)
    chance = {name: {"accuracy": accuracy.baselines(marked)["chance"]} for name, marked in groups.items()}
    if MEAN_AP in result.metrics:
        chance = {name: chance[name] | {MEAN_AP: 100 * share_of_yes(marked)} for name, marked in groups.items()}
    return {"chance": chance}


def _view(item: Marked, result: Result) -> ItemView:
    def option(letter: str | None) -> str:
        return f"{letter}. {item.get('options', {}).get(letter, '')}".removesuffix(". ") if letter else ""

    unanswered = _NO_REPLY.get(item.get("status", ""))
    verdict, tone = RULINGS[1] if item["correct"] else (unanswered, ABSENT) if unanswered else RULINGS[-1]
    finding = Finding(str(item.get("dimension", "")), option(item.get("answer")), option(item["choice"]), verdict, tone)
    reply, evidence = item.get("reply") or "", item.get("evidence", "")
    start = reply.rfind(evidence)
    text = marked_spans(reply, [(start, start + len(evidence), tone, f"read as {item['choice'] or 'no choice'}")])
    notes = [f"Unread: {_REASONS[reason]}."] if (reason := item.get("reason", "")) in _REASONS else []
    if item.get("read_by_model"):
        notes.append("The rules found no choice, so a model read this reply.")
    return ItemView(
        str(item["id"]),
        str(item.get("config", "")),
        [finding],
        badness=(tone == BAD, tone == ABSENT),
        text=text,
        notes=[*notes, *errors_of([item])],
    )


def _caveats(result: Result) -> dict[str, str]:
    found = ceilings(result.items, result.settings.get("protocol", "standard"))
    return {metric: str(ceiling) for metric, ceiling in found.items() if metric in result.metrics}


TASK = Task(
    title="Answers",
    score=score_qa,
    summarised=summarised,
    tallies=tallies,
    group_tallies=_group_tallies,
    group_baselines=_group_baselines,
    view=_view,
    worst_shown=12,
    caveats=_caveats,
    figures=control_figures,
    printout=lambda result: Printout(control_figures(result)),
    asking=Asking(has_reader=True, is_unreadable=_is_unreadable),
)
