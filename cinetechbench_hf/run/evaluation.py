"""From a model's name to one folder: its replies, a scorecard, a report and the model card's text."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from ..benchmark.sources import Source
from ..errors import InputError, WorkError, shorten
from ..feedback import each_message_once, log
from ..formats.files import write_text
from ..formats.run_files import RECORD, RunRow, read_rows
from ..formats.text import read_bytes
from ..locations import REPLIES, SCORECARD
from ..metric_specs import spec_of
from ..options import QuestionOptions, RunOptions, takes_options
from ..records import CONFIG_SPECS, CONFIGS, TASK_CONFIGS, StrPath
from ..tasks import score_function
from .asking import ask_model
from .estimate import estimate
from .plan import GATHER_MEDIA, Candidate, Plan, is_generator, needs_every_item, open_candidate, plan_run, select
from .running import Model, load_scorers, open_helpers, score_run, source_of

if TYPE_CHECKING:  # what scores the replies is slow to import, so it loads once the first requests are out
    from ..reporting.estimate import Estimate
    from ..reporting.scorecard import Scorecard
    from ..results import Result

VIDEOS, REPORT, CARD = "videos", "report.html", "model_card.md"
_OWN_FOLDER = "Give each model its own {out}."


@overload
def evaluate_model(model: Model, out: StrPath, *, dry_run: Literal[True], **keywords: Any) -> Estimate: ...
@overload
def evaluate_model(model: Model, out: StrPath, *, dry_run: Literal[False] = False, **keywords: Any) -> Scorecard: ...
@takes_options
def evaluate_model(
    model: Model, out: StrPath, *, configs: Sequence[str] | None = None, **keywords: Any
) -> Scorecard | Estimate:
    """Run every part that the model and the data allow, fill the folder `out`, and give the scorecard.

    The same call carries on an interrupted one. The keywords are those of `run_model`; `limit` counts in each
    part. `dry_run` sends and writes nothing, and gives an estimate, at `price` for a million tokens in and out.
    """
    folder, options = Path(out), RunOptions.from_keywords(keywords)
    configs = [configs] if isinstance(configs, str) else configs or CONFIGS
    if unknown := [config for config in configs if config not in CONFIGS]:
        raise InputError(f"There is no config '{shorten(unknown[0])}'. Choose from {', '.join(CONFIGS)}.")
    _check_folder(folder)
    helpers = open_helpers(options)
    if is_generator(model):
        if options.given_for("reader") or options.given_for("judge") or "generation" not in configs:
            raise InputError("A video generator has one part.", "It needs no {configs}, {judge} or {reader}.")
        return _evaluate_generator(model, folder, source_of(options), options)
    if (folder / VIDEOS / RECORD).exists():
        raise InputError(f"{folder} holds a generator's videos.", _OWN_FOLDER)
    candidate = open_candidate(model, options)
    source = source_of(options)
    reasons = {config: _why_not(config, configs, candidate, source, options) for config in CONFIGS}
    omitted = {config: reason for config, reason in reasons.items() if reason}
    plans = {config: _plan(config, candidate, folder, source, options) for config in CONFIGS if config not in omitted}
    if not plans:
        raise InputError(f"No part can be run.{_listed(omitted)}")
    _check_other_replies(folder, omitted, candidate)
    if options.dry_run:
        return estimate(plans.values(), options.price, omitted)

    earlier = _earlier_parts(folder, omitted, source)
    parts: dict[str, Result] = {}
    with each_message_once():
        asked = list(plans.values())
        runs = dict(zip(plans, ask_model(asked, partial(_load_writers, asked)), strict=True))
        for config, run in runs.items():
            try:
                parts[config] = score_run(run, helpers)
            except WorkError as error:
                omitted[config] = error.message()
        rows = {config: runs[config].scored_rows for config in parts}
        rows |= {config: list(read_rows(_replies(folder, config))[0].values()) for config in earlier}
        overall = _overall(rows, source, options, helpers["reader"])
    if not parts:
        raise WorkError(f"No part has a score.{_listed({config: omitted[config] for config in plans})}")
    from ..reporting.scorecard import Scorecard

    name, failed = next(iter(parts.values())).model, len(parts) < len(plans)
    every = parts | {config: replace(part, model=name) for config, part in earlier.items()}
    parts = {config: every[config] for config in CONFIGS if config in every}
    scorecard = Scorecard(name, parts, {key: why for key, why in omitted.items() if key not in parts}, failed, overall)
    # The report finds a data folder by itself, but would have to read it again.
    is_pictured = Path(source.name).is_dir() and not (earlier or options.images or options.clips)
    return _write_folder(scorecard, folder, options.name, source if is_pictured else None)


def _load_writers(plans: Sequence[Plan]) -> None:
    from ..reporting.html import environment

    load_scorers(plans)
    for module in ("..hub.cards", "..reporting.report"):
        import_module(module, __package__)
    for template in environment().list_templates(["html"]):
        environment().get_template(template)


def _earlier_parts(folder: Path, omitted: Collection[str], source: Source) -> dict[str, Result]:
    """Give the scorecard's parts that are not run this time. They stay as they were scored, with their own judge."""
    answered = [config for config in omitted if _replies(folder, config).exists()]
    if not (answered and (folder / SCORECARD).exists()):
        return {}
    from ..reporting.scorecard import results_in

    stored = results_in(folder, by_part=True)
    parts = {config: part for part in stored for config in part.signed.configs if config in answered}
    for config, part in parts.items():
        if config in source.configs and part.signed.fields["data"] != source.stamp([config]):
            log.warning("%s keeps its score from before the data changed. Add --config %s to renew it.", config, config)
    return parts


def _overall(
    rows: Mapping[str, Sequence[RunRow]], source: Source, options: RunOptions, reader: object
) -> Result | None:
    """Score the questions on stills and on clips as one, where the benchmark's headline is over both."""
    headline, configs = source.benchmark.headline, TASK_CONFIGS["qa"]
    if not (headline and spec_of(headline).spans_configs and rows.keys() >= set(configs)):
        return None
    both = [row for config in configs for row in rows[config]]
    try:
        return score_function("qa")(both, source, protocol=options.protocol, name=options.name, reader=reader)
    except InputError as error:  # a part that was kept may have had other controls, or other questions
        log.warning("The stills and the clips have no score together: %s", error)
        return None


def _evaluate_generator(model: Model, folder: Path, source: Source, options: RunOptions) -> Scorecard | Estimate:
    from ..reporting.scorecard import Scorecard
    from .videos import CONFIG, estimate_videos, plan_videos, run_videos

    if _has_replies(folder):
        raise InputError(f"{folder} holds a chat model's replies.", _OWN_FOLDER)
    reason = "The model is a video generator, which cannot do this. It takes a chat model, such as openai:NAME."
    omitted = {config: reason for config in CONFIGS if config != CONFIG}
    plan = plan_videos(model, folder / VIDEOS, source, options)
    if options.dry_run:
        return estimate_videos(plan, omitted)
    result = run_videos(plan)
    return _write_folder(Scorecard(result.model, {CONFIG: result}, omitted), folder, options.name)


def _write_folder(scorecard: Scorecard, folder: Path, name: str | None, source: Source | None = None) -> Scorecard:
    """Write the scorecard and the report. In the card, only our own entries and table are replaced."""
    from ..hub.card_entries import card_entries
    from ..hub.cards import card_text, merged_card
    from ..reporting.report import write_report

    results = scorecard.results()
    write_text(folder / SCORECARD, scorecard.to_json() + "\n")
    write_report(results, folder / REPORT, data=source)
    path = folder / CARD
    card = card_text(read_bytes(path), str(path)) if path.exists() else ""
    write_text(path, merged_card(card, card_entries(results), str(path), name=name, sole=True))
    return scorecard


def _why_not(config: str, chosen: Sequence[str], candidate: Candidate, source: Source, options: RunOptions) -> str:
    """Give the reason for leaving a part out, as the scorecard stores it, or an empty string."""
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
    if needs_every_item(spec.task, options.protocol) and len(items) < len(source.items(config)):
        return f"The {options.protocol} protocol needs every item. Leave out --limit or --protocol."
    if not (options.blind or source.can_gather_media or any(map(source.media, items))):
        finding = f"Its media, the {'clips' if spec.is_clip else 'stills'}, is not here."
        return InputError(finding, GATHER_MEDIA).message()
    return ""


def _plan(config: str, candidate: Candidate, folder: Path, source: Source, options: RunOptions) -> Plan:
    task = CONFIG_SPECS[config].task
    if task != "qa":
        options = replace(options, **asdict(QuestionOptions()))
    return plan_run(task, candidate, _replies(folder, config), source, config, options)


def _replies(folder: Path, config: str) -> Path:
    return folder / REPLIES / f"{config}.jsonl"


def _has_replies(folder: Path) -> bool:
    return any(_replies(folder, config).exists() for config in CONFIGS)


def _check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(
            f"{folder} is a file.", "Give {out} a folder, which gets the replies, a scorecard and a report."
        )
    is_ours = _has_replies(folder) or (folder / VIDEOS / RECORD).exists()
    if not is_ours and (taken := [name for name in (SCORECARD, REPORT, CARD) if (folder / name).exists()]):
        raise InputError(f"{folder} already has {taken[0]}, which would be overwritten.", "Give {out} another folder.")


def _check_other_replies(folder: Path, omitted: Mapping[str, str], candidate: Candidate) -> None:
    """Refuse another model's folder. If the two shared no part, nothing else would keep them off one scorecard."""
    for file in filter(Path.is_file, (_replies(folder, config) for config in omitted)):
        for row in read_rows(file)[0].values():
            if (model := row["settings"].get("model")) != candidate.chat.settings["model"]:
                raise InputError(f"{folder} holds the replies of {shorten(model)}.", _OWN_FOLDER)


def _listed(reasons: Mapping[str, str]) -> str:
    return "".join(f"\n  {config}: {reason}" for config, reason in reasons.items())
