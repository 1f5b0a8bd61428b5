"""`run_model`: ask for what is not yet answered, then score the file."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, overload

from ..benchmark.sources import Source, open_source
from ..errors import InputError, WorkError, shorten
from ..feedback import log
from ..formats.run_files import RunRow
from ..judges.resolve import resolve_judge
from ..judges.verdicts import Judge
from ..models.messages import caveat_notices
from ..models.tuning import Tuning
from ..notices import Notice
from ..options import RunOptions, refuse, takes_options
from ..records import TASK_CONFIGS, StrPath
from ..reporting.estimate import Estimate
from ..results import Result
from ..tasks import score_function
from ..tasks.answers import resolve_reader
from ..tasks.model_reader import ModelReader
from .asking import TOKEN_FIELDS, Answered, ask_model
from .estimate import estimate
from .plan import is_done, key_of, open_candidate, plan_run

Model = str | Callable[..., Any]

_DOUBTFUL = {"refused": "refusals", "empty": "empty"}  # the scorers warn of truncated replies


@overload
def run_model(task: str, model: Model, out: StrPath, *, dry_run: Literal[True], **keywords: Any) -> Estimate: ...
@overload
def run_model(task: str, model: Model, out: StrPath, *, dry_run: Literal[False] = False, **keywords: Any) -> Result: ...
@takes_options
def run_model(
    task: str, model: Model, out: StrPath, *, config: str | None = None, **keywords: Any
) -> Result | Estimate:
    """Ask a model the questions (`task="qa"`) or for descriptions, save its replies in `out`, and score them.

    `model` is a name such as "openai:NAME", or a function of (prompt, list of PIL images) that returns the reply.
    With `task="generation"`, `out` is a folder for the videos, and a function takes (prompt, first_frame, last_frame)
    and returns frames or a video's path.
    The same call carries on an interrupted run. The keywords are the options of `cinetechbench run`. With `dry_run`,
    nothing is sent, and an estimate comes back in place of the result.
    """
    options = RunOptions.from_keywords(keywords)
    if task not in TASK_CONFIGS:
        raise InputError(f"There is no task '{shorten(task)}' to run. Choose {' or '.join(TASK_CONFIGS)}.")
    _check_helpers(task, options)
    if task == "generation":
        from .videos import estimate_videos, plan_videos, run_videos

        if config not in (None, task):
            refuse(["config"], "a video generator")
        videos = plan_videos(model, Path(out), source_of(options), options)
        return estimate_videos(videos, {}) if options.dry_run else run_videos(videos)
    candidate = open_candidate(model, options)
    plan = plan_run(task, candidate, Path(out), source_of(options), config, options)
    if options.dry_run:
        return estimate([plan], options.price, {})
    judge, reader = open_helpers(options)  # before any request, so that a bad key costs nothing
    [answered] = ask_model(candidate.chat, [plan])
    return score_run(answered, judge, reader)


def _check_helpers(task: str, options: RunOptions) -> None:
    if task != "qa" and (given := options.given_for("reader")):
        raise InputError("", f"{{{given[0]}}} is for answers to questions. Leave it out.")
    if task == "generation":
        refuse(options.given_for("judge"), "a video generator")
    if task == "qa" and (given := options.given_for("judge")):
        raise InputError("Answers need no judge.", f"Leave out {{{given[0]}}}, or run the description task.")


def source_of(options: RunOptions) -> Source:
    return open_source(options.data, images=options.images, clips=options.clips)


def open_helpers(options: RunOptions) -> tuple[Judge, ModelReader | None]:
    judge = resolve_judge(options.judge, **options.judge_tuning)
    return judge, resolve_reader(options.reader, options.protocol, Tuning(**options.reader_tuning, role="reader"))


def score_run(answered: Answered, judge: Judge, reader: ModelReader | None) -> Result:
    plan, notes = answered.plan, list(answered.notes)
    task, options = plan.task, plan.options
    rows = answered.scored_rows
    if not rows:
        raise WorkError(" ".join(["Nothing was asked.", *notes, "The same command carries on."]))
    summary = _summarise(rows, plan.out, notes)
    if unasked := {trial.item.id for trial in plan.whole if key_of(trial) not in answered.rows}:
        remedy = " The same command without --limit carries on." if len(plan.wanted) < len(plan.whole) else ""
        left = f"{len(unasked)} of {len({trial.item.id for trial in plan.whole})} items have not been asked"
        notes.append(Notice("run_partial", f"This run is partial: {left}.{remedy}"))
    for note in notes:
        log.warning("%s", note)

    score = score_function(task)
    helper = {"reader": reader} if task == "qa" else {"judge": judge}
    result = score(rows, plan.source, config=plan.config, protocol=options.protocol, name=options.name, **helper)
    partial = result.partial or bool(unasked)  # the scorer does not know of a config that has no rows
    return replace(result, partial=partial, warnings=notes + result.warnings, details=result.details | {"run": summary})


def _summarise(rows: Sequence[RunRow], out: Path, notes: list[str]) -> dict[str, Any]:
    """Log the totals, and add warnings to `notes`."""
    statuses = Counter(row["status"] if is_done(row) else "failed" for row in rows)
    errors = Counter(str(row["error"]).rstrip(".") for row in rows if not is_done(row))
    if errors:
        failed = f"The commonest error: {errors.most_common(1)[0][0]}. The same command tries again."
        if statuses["failed"] == len(rows):
            raise WorkError(f"There is nothing to score, as all {len(rows)} items tried have failed. {failed}")
        notes.append(Notice("commonest_error", failed))
    for kind, words in _DOUBTFUL.items():
        if statuses[kind]:
            notes.append(Notice(f"{kind}_replies", f"{statuses[kind]} replies are {words}."))
    notes += caveat_notices(caveat for row in rows for caveat in row.get("caveats", ()))
    counted = {field: [n for row in rows if isinstance(n := row.get(field), int)] for field in TOKEN_FIELDS}
    tokens = {field: sum(counts) for field, counts in counted.items() if counts}
    spent = f" Tokens: {tokens.get('input_tokens', 0):,} in, {tokens.get('output_tokens', 0):,} out." if tokens else ""
    log.info("%s holds %d replies.%s", out, len(rows) - statuses["failed"], spent)
    settings = {key: value for row in rows for key, value in row["settings"].items()}
    return {"statuses": dict(statuses), **tokens, "settings": {k: v for k, v in settings.items() if k != "base_url"}}
