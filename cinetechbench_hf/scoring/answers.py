"""Marking answers to multiple-choice questions, and tallying their accuracy, in both protocols."""

import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from ..benchmark import benchmark_named
from ..benchmark.options import option_label
from ..benchmark.spec import Benchmark
from ..records import ALL_CONFIGS, Item, Prediction, Status
from ..signature import Signature
from ..taxonomy import Group
from .average_precision import MEAN_AP, MeanPrecision
from .statistics import Statistic, Tally, ratio, wilson
from .summary import Confusions, Scores, Summary, Tallied, by_config, status_counts, stored_key

if TYPE_CHECKING:
    from .choices import Reading

ACCURACY, OVERALL, CIRCULAR = "accuracy", "overall_accuracy", "circular_accuracy"
ANY_LETTER = dict.fromkeys("ABCDEFG", "")  # stands in where a reference is only a letter
NO_CHOICE = "(no choice)"
UNANSWERED = ("missing", "unparsed", "failed")

_NOTABLE_SHARE = 0.02  # of the replies; if more are unread, the result says what the score could have been
_NO_SCORES = (
    "It ranks the clips by a score for Yes, and no reply has one. Add a column `score`, or run a model that gives "
    "log-probabilities."
)
_NO_REPLIES = "The file has scores, but no Yes or No."


class Outcome(TypedDict):
    """One asking of a question, in a run with rotations or repeats."""

    repeat: int
    rotation: int
    choice: str | None  # the letter as it was shown
    correct: bool
    status: Status


class AnswerRow(TypedDict):
    """One question and its reply, as a result stores them."""

    id: str
    config: str
    dimension: str
    label: str
    options: dict[str, str]
    answer: str
    reply: str | None
    choice: str | None
    correct: bool
    status: Status
    error: NotRequired[str]
    trials: NotRequired[list[Outcome]]  # every asking; the fields above are of the first
    evidence: NotRequired[str]  # the reply's words that its choice, or its reason, rests on
    reason: NotRequired[str]  # why it has no choice: a code of `choices.Unread`
    read_by_model: NotRequired[bool]
    score: NotRequired[float]  # for Yes
    question: NotRequired[str]  # the prompt, as it was asked


Rows = Sequence[AnswerRow]


def mark(item: Item, prediction: Prediction | None, protocol: str) -> AnswerRow:
    reading = _read(item, prediction, protocol)
    choice = reading.choice
    error = prediction and prediction.error
    status: Status = "scored" if choice else "missing" if not prediction else "failed" if error else "unparsed"
    row: AnswerRow = {
        "id": item.id,
        "config": item.config,
        "dimension": item.dimension,
        "label": item.label,
        "options": dict(item.options),
        "answer": item.answer,
        "reply": prediction.text if prediction else None,
        "choice": choice,
        "correct": choice == item.answer,
        "status": status,
    }
    if error and status == "failed":
        row["error"] = error
    if prediction and prediction.score is not None and not error:
        row["score"] = prediction.score
    if reading.evidence:
        row["evidence"] = reading.evidence
    if reading.reason:
        row["reason"] = reading.reason.value
    if item.prompt:
        row["question"] = item.prompt
    return row


def _read(item: Item, prediction: Prediction | None, protocol: str) -> "Reading":
    # The reader compiles many patterns as it loads, which opening a stored result does not need.
    from .choices import Reading, read_reply
    from .choices.paper import read_paper_choice

    if prediction is None:
        return Reading()
    if protocol == "paper" and prediction.recorded_choice is not None:
        return Reading(prediction.recorded_choice or None)
    if prediction.error:
        return Reading()
    if protocol == "paper":
        return Reading(read_paper_choice(prediction.text, item.dimension))
    return read_reply(prediction.text, item.options or ANY_LETTER)


def summarise(rows: Rows, signature: Signature, omitted: Mapping[str, str]) -> Summary:
    protocol, benchmark = signature.protocol, benchmark_named(signature.fields.get("benchmark"))
    configs, further = by_config(rows), further_statuses(rows)
    parts = {config: _tallied_config(part, protocol) for config, part in configs.items()}
    counts = status_counts(rows) | {f"further_{status}": further[status] for status in UNANSWERED if further[status]}
    is_partial = any(counts[status] or further[status] for status in ("missing", "failed"))
    confusions = _confusions(counted(rows, protocol), benchmark.labels)
    reasons = {}
    if "circular" in signature.fields and protocol == "paper":
        reasons[CIRCULAR] = "The paper protocol ties labels to letters."

    headline = None if benchmark.headline in omitted else benchmark.headline
    if headline == MEAN_AP and not any("score" in row for row in rows):
        headline, reasons[MEAN_AP] = None, _NO_SCORES
    has_choices = not (headline == MEAN_AP and has_only_scores(rows))
    if not has_choices:  # an accuracy of 0 would misreport them
        for config, part in parts.items():
            keys = (stored_key(key, config, parts) for each in part.statistics for key in each.values())
            reasons |= dict.fromkeys(keys, _NO_REPLIES)
        parts, confusions = {config: Tallied(part, []) for config, part in configs.items()}, {}
        counts |= {"scored": counts["unparsed"], "unparsed": 0}
    if headline == MEAN_AP:
        parts = {config: _with_mean_ap(part, benchmark) for config, part in parts.items()}
    elif headline == OVERALL:
        parts = {ALL_CONFIGS: Tallied(rows, [accuracy(rows, protocol, OVERALL)], _baselines(rows, OVERALL)), **parts}
    return Summary(
        parts=parts,
        groups={
            group: _tallied_group(members, protocol, is_ranked=headline == MEAN_AP, has_choices=has_choices)
            for group, members in _by_group(rows, benchmark).items()
            if counted(members, protocol)
        },
        counts=counts,
        partial=is_partial or (headline == MEAN_AP and not all("score" in row for row in rows)),
        details=_details(rows, signature),
        confusions=confusions,
        omitted=reasons,
    )


def _tallied_config(rows: Rows, protocol: str) -> Tallied:
    tallies = [accuracy(rows, protocol)]
    baselines = _baselines(rows, ACCURACY) if all(row["options"] for row in rows) else {}
    if _has_rotations(rows):
        shares = [_circular_share(row) for row in rows]
        tallies.append(_circular(rows, {CIRCULAR: _percent_interval(sum(shares), len(shares))}))
        chance = statistics.fmean(len(row["options"]) ** -len(row["options"]) for row in rows)
        baselines.setdefault("chance", {})[CIRCULAR] = 100 * chance
    return Tallied(rows, tallies, baselines)


def _tallied_group(rows: Rows, protocol: str, *, is_ranked: bool, has_choices: bool) -> Tallied:
    with_options = [row for row in rows if row["options"]]
    chance = _baselines(with_options, ACCURACY)["chance"] if with_options else {}
    tallies: list[Statistic] = []
    if is_ranked:
        tallies.append(MeanPrecision(rows))
        chance[MEAN_AP] = 100 * _share_of_yes(rows)
    if has_choices:
        tallies.append(accuracy(rows, protocol))
    if has_choices and _has_rotations(rows):
        tallies.append(_circular(rows, intervals={}))
    return Tallied(counted(rows, protocol), tallies, {"chance": chance})


def _by_group(rows: Rows, benchmark: Benchmark) -> dict[Group, list[AnswerRow]]:
    groups: dict[Group, list[AnswerRow]] = {group: [] for group in benchmark.group_order}
    for row in rows:
        for group in benchmark.groups_of(row["dimension"], row["label"]):
            groups.setdefault(group, []).append(row)
    return groups


def _details(rows: Rows, signature: Signature) -> dict[str, Any]:
    configs, protocol = by_config(rows), signature.protocol
    details: dict[str, Any] = {"correct": sum(row["correct"] for row in rows)}
    if reasons := Counter(row["reason"] for row in rows if row["status"] == "unparsed" and "reason" in row):
        details["unread"] = dict(reasons.most_common())
    for config, part in configs.items():
        if best := ceiling(part, protocol):
            details.setdefault("at_most", {})[stored_key(ACCURACY, config, configs)] = best.at_most
    for config, part in configs.items():
        if "trials" in part[0]:
            details[stored_key("positions", config, configs)] = _letters_chosen(part)
            if "repeats" in signature.fields:
                details[stored_key("repeats", config, configs)] = _spread_over_repeats(part, protocol)
    return details


# Accuracy


def accuracy(rows: Rows, protocol: str, metric: str = ACCURACY) -> Tally:
    """Questions outside the denominator are left out, so that a paired test runs over those that both sides count."""
    members = counted(rows, protocol)
    shares = [_shares(row, protocol) for row in members]
    # Repeats of a question are not new questions, so they do not narrow the interval.
    right, total = sum(share for share, _ in shares), sum(share for _, share in shares)
    return Tally(
        [row["id"] for row in members],
        np.array(shares, dtype=float).reshape(-1, 2),
        lambda sums: {metric: ratio(100 * sums[..., 0], sums[..., 1])},
        exact_intervals={metric: _percent_interval(right, total)} if members else {},
    )


def counted(rows: Rows, protocol: str) -> list[AnswerRow]:
    """Give the questions in the denominator. The paper protocol leaves out those whose reply it could not read."""
    return [row for row in rows if protocol == "standard" or _shares(row, protocol)[1]]


def _repeats_of(row: AnswerRow) -> Sequence[AnswerRow | Outcome]:
    """Give a question's askings in the original order of its options."""
    return [each for each in row.get("trials", ()) if not each["rotation"]] or [row]


def _shares(row: AnswerRow, protocol: str) -> tuple[float, float]:
    """Give the shares of a question's repeats that are right, and that are in the denominator."""
    repeats = _repeats_of(row)
    counting = sum(protocol == "standard" or each["status"] == "scored" for each in repeats)
    return sum(each["correct"] for each in repeats) / len(repeats), counting / len(repeats)


def _percent_interval(right: float, total: float) -> list[float]:
    return [100 * bound for bound in wilson(right, total)]


def _baselines(rows: Rows, metric: str) -> dict[str, Scores]:
    """Give the accuracy of guessing at random, and of always giving the commonest right letter."""
    commonest = max(Counter(row["answer"] for row in rows).values())
    chance = sum(1 / len(row["options"]) for row in rows)
    return {"chance": {metric: 100 * chance / len(rows)}, "most_common_answer": {metric: 100 * commonest / len(rows)}}


class Ceiling(NamedTuple):
    unread: int
    replies: int
    at_most: float


def ceiling(rows: Rows, protocol: str) -> Ceiling | None:
    """Give the accuracy if every unread reply had been right, unless only a few are unread."""
    askings = [each for row in rows for each in _repeats_of(row)]
    # A reply that a model reader failed on keeps its reason, and is still unread.
    unread = sum(each["status"] == "unparsed" or "reason" in each for each in askings)
    replies = unread + sum(each["status"] == "scored" for each in askings)
    if unread <= _NOTABLE_SHARE * replies:
        return None
    right = sum(each["correct"] for each in askings) + unread
    return Ceiling(unread, replies, 100 * right / (replies if protocol == "paper" else len(askings)))


def _confusions(rows: Iterable[AnswerRow], labels: Mapping[str, Sequence[str]]) -> Confusions:
    """Count, for each dimension and true label, the labels that were chosen."""
    found: dict[str, dict[str, Counter[str]]] = {}
    for row in (row for row in rows if row["dimension"]):
        text = row["options"].get(row["choice"] or "")
        chosen = row["label"] if row["correct"] else option_label(row["dimension"], text) if text else NO_CHOICE
        found.setdefault(row["dimension"], {}).setdefault(row["label"], Counter())[chosen] += 1
    table = {}
    for dimension, truths in found.items():
        order = labels.get(dimension, ())
        table[dimension] = {truth: _in_order(order, each) for truth, each in _in_order(order, truths).items()}
    return table


def _in_order(order: Sequence[str], by_label: Mapping[str, Any]) -> dict[str, Any]:
    known = [label for label in order if label in by_label]
    return {label: by_label[label] for label in (*known, *sorted(by_label.keys() - set(known)))}


# Rotations and repeats


def further_statuses(rows: Rows) -> Counter[str]:
    """Count the statuses of each question's askings after the first."""
    return Counter(each["status"] for row in rows for each in row.get("trials", ())[1:])


def _has_rotations(rows: Rows) -> bool:
    return any(each["rotation"] for row in rows for each in row.get("trials", ()))


def _circular(rows: Rows, intervals: Mapping[str, list[float]]) -> Tally:
    return Tally.of_means({row["id"]: 100 * _circular_share(row) for row in rows}, CIRCULAR, intervals)


def _circular_share(row: AnswerRow) -> float:
    """Give the share of the repeats in which every rotation was right."""
    repeats = {each["repeat"] for each in row["trials"]}
    spoilt = {each["repeat"] for each in row["trials"] if not each["correct"]}
    return 1 - len(spoilt) / len(repeats)


def _letters_chosen(rows: Rows) -> dict[str, int]:
    chosen = Counter(each["choice"] for row in rows for each in row["trials"])
    return {letter: chosen[letter] for letter in sorted({letter for row in rows for letter in row["options"]})}


def _spread_over_repeats(rows: Rows, protocol: str) -> dict[str, object]:
    values = []
    for repeat in zip(*map(_repeats_of, rows), strict=True):
        counting = [each for each in repeat if protocol == "standard" or each["status"] == "scored"]
        values.append(100 * sum(each["correct"] for each in counting) / max(len(counting), 1))
    return {"accuracy": values, "mean": statistics.fmean(values), "std": statistics.stdev(values)}


# Mean average precision, for a benchmark of yes-or-no questions whose replies carry a score for Yes


def has_only_scores(rows: Rows) -> bool:
    """Tell whether the replies give scores for Yes, but no words to read a choice from."""
    return any("score" in row for row in rows) and not any(row["reply"] for row in rows)


def shares_of_yes(rows: Rows, benchmark: Benchmark) -> dict[str, float]:
    """Give, for each yes-or-no question, the share of the clips whose answer is Yes."""
    return {str(group): _share_of_yes(members) for group, members in _by_group(rows, benchmark).items() if members}


def _share_of_yes(rows: Rows) -> float:
    return sum(row["label"] == "Yes" for row in rows) / len(rows)


def _with_mean_ap(part: Tallied, benchmark: Benchmark) -> Tallied:
    shares = shares_of_yes(part.rows, benchmark)  # what one score for every clip gets
    chance = {MEAN_AP: 100 * sum(shares.values()) / len(shares)} | part.baselines.get("chance", {})
    return Tallied(part.rows, [MeanPrecision(part.rows), *part.statistics], {**part.baselines, "chance": chance})
