"""Scoring descriptions: CAPability from a judge's verdicts, and BLEU@4, METEOR and ROUGE-L."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from ...benchmark.odd_rows import OddRow
from ...benchmark.sources import Data, open_source
from ...errors import InputError, some
from ...formats.predictions.reading import Predictions
from ...judges.resolve import JudgeFunction, resolve_judge
from ...judges.verdicts import Judge
from ...records import check_protocol
from ...results import Result
from ...workers.forked import started_early
from ..matching import Matched, Pairs, match, reply_warnings
from ..other_task import CHOICES
from .asking import ask
from .texts import answers


def score_description(
    predictions: Predictions,
    data: Data = None,
    *,
    config: str | None = None,
    protocol: str = "standard",
    judge: str | Judge | JudgeFunction = "lexicon",
    judge_base_url: str | None = None,
    name: str | None = None,
    column: str | None = None,
) -> Result:
    """Score descriptions: a file, several files, an id-to-text mapping, or rows with `id` and `prediction`.

    `data` is "sample", a folder or a Hub id; the default is the real benchmark. `judge` is "lexicon", "openai:NAME",
    "hf:NAME", or a function of (description, dimension) that gives the labels which the description asserts.
    `column` names the descriptions' column, where several could be it.
    """
    check_protocol(protocol)
    matched = match_descriptions(predictions, data, config=config, column=column, name=name)
    return score_matched(matched, protocol, resolve_judge(judge, base_url=judge_base_url))


def match_descriptions(
    predictions: Predictions, data: Data, *, config: str | None, column: str | None, name: str | None
) -> Matched:
    return match(predictions, open_source(data), "description", CHOICES, config=config, column=column, name=name)


def score_matched(
    matched: Matched, protocol: str, judge: Judge, meanwhile: Callable[[], object] | None = None
) -> Result:
    """Count the n-grams, then ask the judge, whose calls may cost money.

    With `meanwhile`, a judge that has no other effect starts first, on a second core, and that is called as it works.
    """
    if any(reply.repeat for _, reply in matched.askings.values()):
        raise InputError("The log holds several epochs, but a score takes one description of each item. Run one epoch.")
    if protocol == "paper":
        _require_every_description(matched.pairs)
    answered, of_thoughts = answers(matched.pairs, protocol)
    asking = partial(ask, answered, judge, protocol)
    with started_early(asking) if meanwhile else nullcontext(asking) as asked:
        # These import numpy, which the judge need not wait for, and whose threads would rule out a fork.
        from ..summaries import finished
        from .ngrams import caption_counts
        from .rows import rows_of
        from .summary import summarise
        from .warnings import about_rows

        pairs, ngrams = caption_counts(answered)
        if meanwhile:
            meanwhile()
        verdicts = asked() if pairs == answered else ask(pairs, judge, protocol)  # some were too long, and now failed
    rows = rows_of(pairs, ngrams, verdicts, protocol)
    warnings = [*matched.warnings, *of_thoughts, *about_rows(rows, judge, protocol), *reply_warnings(pairs)]
    signature = matched.signature("description", protocol, judge=judge.name)
    too_long = [
        OddRow(item.id, f"The reference description of '{item.id}' is past the limits of BLEU@4, METEOR and ROUGE-L.")
        for (item, _), counts in zip(pairs, ngrams, strict=True)
        if item.description and counts is None
    ]
    return finished(summarise(rows, matched, signature, warnings), [*matched.odd_rows, *too_long])


def _require_every_description(pairs: Pairs) -> None:
    if absent := [item.id for item, reply in pairs if reply is None or (reply.error and not reply.unscorable)]:
        raise InputError(
            f"The paper protocol needs a description of every item, and {len(absent)} of {len(pairs)} have none: "
            f"{some(absent)}. Add them, or use the standard protocol, which counts them as misses."
        )
