"""How far two CAPability judges agree on the same descriptions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import InputError, shorten
from ..records import StrPath
from ..results import Result
from ..scoring import balanced_recall, capability
from ..scoring.descriptions import DescriptionRow
from ..taxonomy import DIMENSIONS, MOVEMENT

Pair = dict[str, Any]  # both judges' verdicts on one dimension of one description


@dataclass(frozen=True)
class Agreement:
    """How far two judges agree, overall and by dimension.

    `verdicts` counts those that both gave. `same_score` is the share on which they agree on correct, wrong or miss, and
    `kappa` is Cohen's kappa of that, or None where both only ever give one score. `same_labels` is the share with the
    same set of labels, or None for Movement. `failed` counts the verdicts left out because a judge failed.
    """

    judges: dict[str, str]
    overall: dict[str, float | None]
    dimensions: dict[str, dict[str, float | None]]
    metrics: dict[str, dict[str, float]]
    failed: int
    disagreements: list[Pair]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def judge_agreement(a: Result | StrPath, b: Result | StrPath) -> Agreement:
    """Compare two results of `score_description` on the same descriptions, verdict by verdict."""
    first, second = _load(a, "The first result"), _load(b, "The second result")
    for setting in ("protocol", "configs"):
        if first.settings.get(setting) != second.settings.get(setting):
            raise InputError(
                f"The results differ in their {setting}, {shorten(first.settings.get(setting))} and "
                f"{shorten(second.settings.get(setting))}.",
                "Score again, changing only {judge}.",
            )
    asked = _pairs(first, second)
    judged = (*capability.METRICS, balanced_recall.METRIC)
    keys = [first.key(name, config) for config, part in first.parts.items() for name in part.metrics if name in judged]
    pairs = [pair for pair in asked if pair["a"]["score"] is not None and pair["b"]["score"] is not None]
    by_dimension = {name: [pair for pair in pairs if pair["dimension"] == name] for name in DIMENSIONS}
    return Agreement(
        judges={"a": first.settings.get("judge", ""), "b": second.settings.get("judge", "")},
        overall=_figures(pairs),
        dimensions={name: _figures(group) for name, group in by_dimension.items() if group},
        metrics={key: {"a": first.metrics[key], "b": second.metrics[key]} for key in keys if key in second.metrics},
        failed=len(asked) - len(pairs),
        disagreements=[pair for pair in pairs if pair["a"]["score"] != pair["b"]["score"]],
    )


def _load(result: Result | StrPath, place: str) -> Result:
    loaded = result.checked(place) if isinstance(result, Result) else Result.load(result)
    if loaded.task != "description":
        name = place if isinstance(result, Result) else result
        raise InputError(f"{name} scores {loaded.task}, which has no judge. Give results of `score description`.")
    return loaded


def _pairs(first: Result, second: Result) -> list[Pair]:
    """An absent or empty description reaches no judge, so it would only pad the agreement."""
    ours, theirs = ({item["id"]: item for item in result.items} for result in (first, second))
    for name in ours | theirs:
        if name not in ours or name not in theirs or _question(ours[name]) != _question(theirs[name]):
            raise InputError(
                f"The results differ in the description or labels of '{shorten(name)}'.",
                "Score the same file on the same data, changing only {judge}. "
                "To compare two models, use `cinetechbench compare`.",
            )
    return [
        {"id": name, "dimension": dimension, "label": verdict["label"]}
        | {"a": _said(verdict), "b": _said(theirs[name]["verdicts"][dimension])}
        for name, item in ours.items()
        if item["description"].strip()
        for dimension, verdict in item["verdicts"].items()
    ]


def _question(item: DescriptionRow) -> tuple[str, dict[str, str]]:
    return item["description"], {dimension: verdict["label"] for dimension, verdict in item["verdicts"].items()}


def _said(verdict: capability.Mark) -> dict[str, Any]:
    return {"score": verdict["score"], "found": list(verdict["found"])}


def _figures(pairs: Sequence[Pair]) -> dict[str, float | None]:
    scores = [(pair["a"]["score"], pair["b"]["score"]) for pair in pairs]
    # On Movement, a language model only rules, and lists nothing.
    lists = [set(pair["a"]["found"]) == set(pair["b"]["found"]) for pair in pairs if pair["dimension"] != MOVEMENT]
    return {
        "verdicts": len(pairs),
        "same_score": _share([ours == theirs for ours, theirs in scores]),
        "kappa": _kappa(scores),
        "same_labels": _share(lists),
    }


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None


def _kappa(scores: Sequence[tuple[int, int]]) -> float | None:
    """Cohen's kappa. It is undefined where both judges always give one and the same score."""
    ours, theirs, count = Counter(pair[0] for pair in scores), Counter(pair[1] for pair in scores), len(scores)
    by_chance = sum(ours[score] * theirs[score] for score in ours)
    agreeing = sum(one == other for one, other in scores)
    return None if by_chance == count**2 else (count * agreeing - by_chance) / (count**2 - by_chance)
