"""`run_model`: ask for what is not yet answered, then score the file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from ..benchmark.sources import Source, open_source
from ..errors import InputError, WorkError, shorten
from ..feedback import log
from ..formats.run_files import RunRow
from ..models.messages import caveat_notices
from ..models.tuning import Tuning
from ..notices import Notice
from ..options import RunOptions, refuse, takes_options
from ..records import TASK_CONFIGS, StrPath
from ..tasks import score_function
from .asking import TOKEN_FIELDS, Run, ask_model
from .estimate import estimate
from .plan import Plan, is_done, key_of, open_candidate, plan_run

if TYPE_CHECKING:  # what scores the replies is slow to import, so it loads once the first requests are out
    from ..reporting.estimate import Estimate
    from ..results import Result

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
    plan = plan_run(task, open_candidate(model, options), Path(out), source_of(options), config, options)
    if options.dry_run:
        return estimate([plan], options.price, {})
    helpers = open_helpers(options)  # before any request, so that a bad key costs nothing
    [run] = ask_model([plan], partial(load_scorers, [plan]))
    return score_run(run, helpers)


def _check_helpers(task: str, options: RunOptions) -> None:
    if task != "qa" and (given := options.given_for("reader")):
        raise InputError("", f"{{{given[0]}}} is for answers to questions. Leave it out.")
    if task == "generation":
        refuse(options.given_for("judge"), "a video generator")
    if task == "qa" and (given := options.given_for("judge")):
        raise InputError("Answers need no judge.", f"Leave out {{{given[0]}}}, or run the description task.")


def source_of(options: RunOptions) -> Source:
    return open_source(options.data, images=options.images, clips=options.clips)


def open_helpers(options: RunOptions) -> dict[str, Any]:
    """Give the judge and the reader."""
    helpers = {"judge": options.judge, "reader": None}
    if options.given_for("judge"):
        from ..judges.resolve import resolve_judge

        helpers["judge"] = resolve_judge(options.judge, **options.judge_tuning)
    if options.given_for("reader"):
        from ..tasks.answers import resolve_reader

        tuning = Tuning(**options.reader_tuning, role="reader")
        helpers["reader"] = resolve_reader(options.reader, options.protocol, tuning)
    return helpers


def load_scorers(plans: Sequence[Plan]) -> None:
    modules = ["..tasks.answers", "numpy.random", "..reporting.terminal"]
    if any(plan.task == "description" for plan in plans):
        modules += ["..tasks.descriptions", "..judges.lexicon", "..scoring.captions"]
    for module in modules:
        import_module(module, __package__)


def score_run(run: Run, helpers: Mapping[str, Any]) -> Result:
    plan, options, rows, notes = run.plan, run.plan.options, run.scored_rows, run.notes
    if not rows:
        raise WorkError(" ".join(["Nothing was asked.", *notes, "The same command carries on."]))
    summary = _summarise(rows, plan.out, notes)
    if unasked := {trial.item.id for trial in plan.whole if key_of(trial) not in run.journal.rows}:
        remedy = " The same command without --limit carries on." if len(plan.wanted) < len(plan.whole) else ""
        left = f"{len(unasked)} of {len({trial.item.id for trial in plan.whole})} items have not been asked"
        notes.append(Notice("run_partial", f"This run is partial: {left}.{remedy}"))
    for note in notes:
        log.warning("%s", note)

    score = score_function(plan.task)
    helper = {"reader": helpers["reader"]} if plan.task == "qa" else {"judge": helpers["judge"]}
    result = score(rows, plan.source, config=plan.config, protocol=options.protocol, name=options.name, **helper)
    result = replace(result, warnings=notes + result.warnings, details=result.details | {"run": summary})
    return replace(result, partial=True) if unasked else result  # the scorer does not know of a config without rows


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
