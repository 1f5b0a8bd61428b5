"""From a model's name to one folder: its replies, a scorecard, a report and the model card's text."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from threading import Timer
from typing import Any, Literal, overload

from .benchmark.sources import Data, Source, open_source
from .errors import InputError, WorkError, shorten
from .feedback import each_message_once, log
from .formats.files import write_text
from .formats.journal import RunRow, read_rows
from .formats.text import read_bytes
from .judges.lexicon import LexiconJudge
from .judges.resolve import JudgeFunction, resolve_judge
from .judges.verdicts import Judge
from .locations import REPLIES
from .metric_specs import spec_of
from .models.tuning import Tuning
from .records import CONFIG_SPECS, CONFIGS, TASK_CONFIGS, StrPath
from .reporting.scorecard import FILE_NAME, Scorecard, results_in
from .results import Result
from .tasks.generation.run_record import RECORD
from .tasks.qa.model_reader import ModelReader
from .tasks.qa.score import score_qa
from .tasks.qa.unread import resolve_reader
from .tasks.run.estimate import Estimate, Price, check_price, estimate
from .tasks.run.generator_choice import is_generator
from .tasks.run.options import Candidate, RunOptions, open_candidate
from .tasks.run.plan import GATHER_MEDIA, Plan, asking_of, plan_run, select
from .tasks.run.running import carry_out, score_run

Model = str | Callable[..., Any]

VIDEOS, REPORT, CARD = "videos", "report.html", "model_card.md"


@overload
def evaluate_model(model: Model, out: StrPath, *, dry_run: Literal[True], **more: Any) -> Estimate: ...
@overload
def evaluate_model(model: Model, out: StrPath, *, dry_run: Literal[False] = False, **more: Any) -> Scorecard: ...
def evaluate_model(
    model: Model,
    out: StrPath,
    *,
    data: Data = None,
    configs: Sequence[str] | None = None,
    images: StrPath | None = None,
    clips: StrPath | None = None,
    judge: str | Judge | JudgeFunction = "lexicon",
    judge_base_url: str | None = None,
    reader: str | ModelReader | None = None,
    reader_base_url: str | None = None,
    dry_run: bool = False,
    price: Price | None = None,
    **more: Any,
) -> Scorecard | Estimate:
    """Run every part that the model and the data allow, fill the folder `out`, and give the scorecard.

    The same call carries on an interrupted one. Further arguments are those of `run_model`; `limit` counts in each
    part. `dry_run` sends and writes nothing, and gives an estimate, at `price` for a million tokens in and out.
    """
    folder, options = Path(out), RunOptions(dry_run=dry_run, **more)
    configs = [configs] if isinstance(configs, str) else configs or CONFIGS
    if unknown := [config for config in configs if config not in CONFIGS]:
        raise InputError(f"There is no config '{shorten(unknown[0])}'. Choose from {', '.join(CONFIGS)}.")
    check_price(price, dry_run)
    _check_folder(folder)
    judging = resolve_judge(judge, base_url=judge_base_url)
    reading = resolve_reader(reader, options.protocol, Tuning(reader_base_url, role="reader"))
    if is_generator(model):
        if reading or not isinstance(judging, LexiconJudge) or "generation" not in configs:
            raise InputError("A video generator has one part, and needs no --config, --judge or --reader.")
        return _evaluate_generator(model, folder, open_source(data, images=images, clips=clips), options, price)
    if (folder / VIDEOS / RECORD).exists():
        raise InputError(f"{folder} holds a generator's videos. Give each model its own --out.")
    candidate = open_candidate(model, options)
    source = open_source(data, images=images, clips=clips)
    reasons = {config: _why_not(config, configs, candidate, source, options) for config in CONFIGS}
    omitted = {config: reason for config, reason in reasons.items() if reason}
    plans = {config: _plan(config, candidate, folder, source, options) for config in CONFIGS if config not in omitted}
    if not plans:
        raise InputError(f"No part can be run.{_listed(omitted)}")
    _check_other_replies(folder, omitted, candidate)
    if dry_run:
        return estimate(plans.values(), price, omitted)

    earlier = _earlier_parts(folder, omitted, source)
    parts: dict[str, Result] = {}
    with each_message_once(), _loading_meanwhile(candidate.chat.is_remote):
        runs = dict(zip(plans, carry_out(candidate.chat, list(plans.values())), strict=True))
        for config, ran in runs.items():
            try:
                parts[config] = score_run(ran, judging, reading)
            except WorkError as error:
                omitted[config] = str(error)
        rows = {config: runs[config].scored_rows for config in parts}
        rows |= {config: list(read_rows(_replies(folder, config))[0].values()) for config in earlier}
        overall = _overall(rows, source, options, reading)
    if not parts:
        raise WorkError(f"No part has a score.{_listed({config: omitted[config] for config in plans})}")
    name = next(iter(parts.values())).model
    every = parts | {config: replace(part, model=name) for config, part in earlier.items()}
    scorecard = Scorecard(
        name,
        {config: every[config] for config in CONFIGS if config in every},
        {config: reason for config, reason in omitted.items() if config not in every},
        len(parts) < len(plans),
        overall,
    )
    write_folder(scorecard, folder, options.name)
    return scorecard


@contextmanager
def _loading_meanwhile(is_waiting: bool) -> Iterator[None]:
    """Import what the folder needs while an endpoint thinks, once the first requests are out."""

    def load() -> None:
        for module in (".hub.cards", ".reporting.report", ".reporting.terminal", "jinja2", "numpy.random"):
            import_module(module, __package__)

    timer = Timer(2, load)
    if is_waiting:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _earlier_parts(folder: Path, omitted: Collection[str], source: Source) -> dict[str, Result]:
    """Give the scorecard's parts that are not run this time. They stay as they were scored, with their own judge."""
    answered = [config for config in omitted if _replies(folder, config).exists()]
    stored = results_in(folder, by_part=True) if answered and (folder / FILE_NAME).exists() else []
    parts = {config: part for part in stored for config in part.signed.configs if config in answered}
    for config, part in parts.items():
        if config in source.configs and part.signed.fields["data"] != source.stamp([config]):
            log.warning("%s keeps its score from before the data changed. Add --config %s to renew it.", config, config)
    return parts


def _overall(
    rows: Mapping[str, Sequence[RunRow]], source: Source, options: RunOptions, reader: ModelReader | None
) -> Result | None:
    """Score the questions on stills and on clips as one, where the benchmark's headline is over both."""
    headline, configs = source.benchmark.headline, TASK_CONFIGS["qa"]
    if not (headline and spec_of(headline).spans_configs and rows.keys() >= set(configs)):
        return None
    both = [row for config in configs for row in rows[config]]
    try:
        return score_qa(both, source, protocol=options.protocol, name=options.name, reader=reader)
    except InputError as error:  # a part that was kept may have had other controls, or other questions
        log.warning("The stills and the clips have no score together: %s", error)
        return None


def _evaluate_generator(
    model: Model, folder: Path, source: Source, options: RunOptions, price: Price | None
) -> Scorecard | Estimate:
    from .tasks.run.generating import CONFIG, estimate_videos, plan_videos, run_videos

    if _has_replies(folder):
        raise InputError(f"{folder} holds a chat model's replies. Give each model its own --out.")
    reason = "The model is a video generator, which cannot do this. It takes a chat model, such as openai:NAME."
    omitted = {config: reason for config in CONFIGS if config != CONFIG}
    plan = plan_videos(model, folder / VIDEOS, source, options)
    if options.dry_run:
        return estimate_videos(plan, price, omitted)
    result = run_videos(plan)
    scorecard = Scorecard(result.model, {CONFIG: result}, omitted)
    write_folder(scorecard, folder, options.name)
    return scorecard


def write_folder(scorecard: Scorecard, folder: Path, name: str | None) -> None:
    """Of the card, only our own entries and table are renewed."""
    from .hub.card_entries import card_entries
    from .hub.cards import card_text, merged_card
    from .reporting.report import write_report

    results = scorecard.results()
    write_text(folder / FILE_NAME, scorecard.to_json() + "\n")
    write_report(results, folder / REPORT)
    path = folder / CARD
    card = card_text(read_bytes(path), str(path)) if path.exists() else ""
    write_text(path, merged_card(card, card_entries(results), str(path), name=name, sole=True))


def _why_not(config: str, chosen: Sequence[str], candidate: Candidate, source: Source, options: RunOptions) -> str:
    """Give the reason for leaving a part out, with the remedy; or nothing."""
    spec = CONFIG_SPECS[config]
    if config not in candidate.provider.configs:
        needed = (
            "a video generator, such as diffusers:ID"
            if spec.truth == "video"
            else "a chat model, such as openai:NAME or hf:NAME"
        )
        return f"The model is {candidate.provider.summary}, which cannot do this. It takes {needed}."
    if config not in chosen:
        return f"It was not chosen. Add --config {config}."
    if config not in source.configs:
        return "The data has no such items. Give --data that has them; the default, the real benchmark, does."
    items = select(source, spec.task, config, options.limit)
    if options.protocol in asking_of(spec.task).needs_every_item and len(items) < len(source.items(config)):
        return f"The {options.protocol} protocol needs every item. Leave out --limit or --protocol."
    if not (options.blind or source.can_gather_media or any(map(source.media, items))):
        return f"Its media, the {'clips' if spec.is_clip else 'stills'}, is not here. {GATHER_MEDIA}"
    return ""


def _plan(config: str, candidate: Candidate, folder: Path, source: Source, options: RunOptions) -> Plan:
    task = CONFIG_SPECS[config].task
    if not asking_of(task).is_unreadable:  # these are for questions
        options = replace(options, reask=0, circular=False, repeats=1)
    return plan_run(task, candidate, _replies(folder, config), source, config, options)


def _replies(folder: Path, config: str) -> Path:
    return folder / REPLIES / f"{config}.jsonl"


def _has_replies(folder: Path) -> bool:
    return any(_replies(folder, config).exists() for config in CONFIGS)


def _check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder, which gets the replies, a scorecard and a report.")
    is_ours = _has_replies(folder) or (folder / VIDEOS / RECORD).exists()
    if not is_ours and (taken := [name for name in (FILE_NAME, REPORT, CARD) if (folder / name).exists()]):
        raise InputError(f"{folder} already has {taken[0]}, which would be overwritten. Give --out another folder.")


def _check_other_replies(folder: Path, omitted: Mapping[str, str], candidate: Candidate) -> None:
    """Two models that share no part would otherwise take turns at one scorecard."""
    for file in filter(Path.is_file, (_replies(folder, config) for config in omitted)):
        for row in read_rows(file)[0].values():
            if (model := row["settings"].get("model")) != candidate.chat.settings["model"]:
                raise InputError(f"{folder} holds the replies of {shorten(model)}. Give each model its own --out.")


def _listed(reasons: Mapping[str, str]) -> str:
    return "".join(f"\n  {config}: {reason}" for config, reason in reasons.items())
