"""The rows that a run saves, and the check that a file's old rows belong with the new ones."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import chain, filterfalse
from pathlib import Path
from typing import Final, cast

from ...benchmark.rotation import Trial
from ...benchmark.shown import with_digest
from ...benchmark.sources import Source
from ...errors import InputError, shorten
from ...formats.files import file_digest
from ...formats.journal import Extras, RunRow, key_of_row, row_key
from ...media.pictures import still_picture
from ...models.faults import speaks_of_barred_account
from ...models.messages import Reply
from ...records import TASK_CONFIGS, Item
from ...scoring.thoughts import THOUGHT_END, THOUGHT_START, begins_in_thought, without_thoughts
from ...scoring.yes_score import yes_probability
from ...signature import CROPPING_HEEDED
from .options import Candidate, RunOptions

TOKEN_FIELDS: Final = ("input_tokens", "output_tokens")


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """All that a reply depends on, besides its prompt and its media."""

    task: str
    model: Mapping[str, object]
    image_size: int | None
    frames: int
    frame_size: int
    reask: int
    protocol: str
    scores_yes: bool
    as_video: bool
    of_clips: Mapping[str, object]  # the settings that this model's view of a clip depends on
    blind: bool
    circular: bool
    repeats: int

    @classmethod
    def of_run(cls, task: str, candidate: Candidate, options: RunOptions, *, scores_yes: bool) -> "RunSettings":
        of_clips: dict[str, object] = {"frames": options.frames, "frame_size": options.frame_size}
        if candidate.provider.video == "always":
            of_clips = {}
        elif options.video:
            of_clips["video"] = True
            if not candidate.chat.samples_video:
                del of_clips["frames"]
        return cls(
            task=task,
            model=candidate.chat.settings,
            image_size=options.image_size,
            frames=options.frames,
            frame_size=options.frame_size,
            reask=options.reask,
            protocol=options.protocol,
            scores_yes=scores_yes,
            as_video=options.video or candidate.provider.video == "always",
            of_clips=of_clips,
            blind=options.blind,
            circular=options.circular,
            repeats=options.repeats,
        )

    @property
    def further(self) -> dict[str, object]:
        """The controls that only add askings, so that a file can gain them later."""
        return ({"circular": True} if self.circular else {}) | ({"repeats": self.repeats} if self.repeats > 1 else {})

    def of(self, item: Item) -> dict[str, object]:
        """A still's settings leave out the frames, so that these can change until the first clip is answered."""
        shown = {"blind": True} if self.blind else self.of_clips if item.is_clip else {"image_size": self.image_size}
        reasking = {"reask": self.reask, "reask_protocol": self.protocol} if self.reask else {}
        return {**self.model, "task": self.task, **shown, **reasking, **self.further}


def key_of(trial: Trial) -> str:
    return row_key(trial.item.id, trial.repeat, trial.rotation)


def digests(item: Item, media: Path | None) -> dict[str, str]:
    return {"prompt": item.prompt_digest} | ({"media": file_digest(media)[:16]} if media else {})


def make_row(
    trial: Trial, reply: Reply, settings: RunSettings, sent: Mapping[str, str], before: RunRow | None
) -> RunRow:
    """`before` is the item's last row. Its tokens were paid for, and its unreadable replies count as tries."""
    item, extras, earlier = trial.item, Extras(), before or Extras()
    if trial.repeat or trial.rotation:
        extras["repeat"], extras["rotation"] = trial.repeat, trial.rotation
    if reply.detail and not reply.failed:
        extras["refusal"] = reply.detail
    if reply.caveats:
        extras["caveats"] = list(reply.caveats)
    if settings.scores_yes and (score := _yes_score(reply)) is not None:
        extras["score"] = score
    if earlier.get("earlier_replies"):
        extras["earlier_replies"] = earlier["earlier_replies"]
    if earlier.get("superseded"):
        extras["superseded"] = earlier["superseded"]
    for field in TOKEN_FIELDS:
        counts = [count for count in (getattr(reply, field), earlier.get(field)) if isinstance(count, int)]
        extras[field] = sum(counts) if counts else None
    return {
        "id": item.id,
        "config": item.config,
        "prediction": reply.text,
        "status": reply.status,
        "error": reply.detail if reply.failed else None,
        **extras,
        "settings": settings.of(item),
        "sha256": sent,
    }


def _yes_score(reply: Reply) -> float | None:
    if reply.score is not None:
        return reply.score
    return yes_probability(reply.tokens) if without_thoughts(reply.text).strip() else None


def to_be_asked_again(row: RunRow) -> RunRow:
    """Save an unreadable reply as a failed row, so that a run which stops here resumes with the next try."""
    earlier = [*row.get("earlier_replies", []), row["prediction"]]
    error = "the reply named no option, and the run stopped before asking again"
    return row | {"prediction": "", "status": "failed", "error": error, "earlier_replies": earlier}


def is_done(row: RunRow | None) -> bool:
    return row is not None and not row.get("error")


def adopted(rows: Mapping[str, RunRow], path: Path, source: Source, settings: RunSettings) -> dict[str, RunRow]:
    """Give each saved reply to the question that has its prompt and its media, and refuse other settings.

    A reply that fits no question any more is kept under `superseded`. Failed rows hold no reply, and just go.
    """
    latest = [_without_false_refusal(row.copy()) for row in rows.values()]
    superseded = [each for row in latest for each in row.pop("superseded", ())]
    replies, failures = list(filter(is_done, latest)), list(filterfalse(is_done, latest))
    questions = _Questions(source, settings.task, latest)
    if replies and not any(map(questions.on_file_of, latest)):
        raise _another_run(path, _stranger(replies[0], source, settings))

    keep: dict[str, RunRow] = {}
    unplaced = []
    for group in (replies, superseded, failures):
        for saved in group:
            if item := questions.asked_in(saved):
                row = _with_size(_with_further(saved, settings), source.media(item), settings) | {"id": item.id}
                change = changed_settings(row["settings"], settings.of(item))
                if change and group is replies:
                    raise _another_run(path, change)
                if not change and key_of_row(row) not in keep:
                    keep[key_of_row(row)] = row
                    continue
            if is_done(saved):
                unplaced.append(saved)
    for saved in unplaced:
        holder = keep.setdefault(key_of_row(saved), _to_be_replaced(_with_further(saved, settings)))
        holder["superseded"] = [*holder.get("superseded", ()), saved]
    return _unscored_as_failed(keep)


class _Questions:
    """The items of the configs that some rows touch, by id and by file."""

    def __init__(self, source: Source, task: str, rows: Collection[RunRow]) -> None:
        touched = [row.get("config") for row in rows]
        configs = [config for config in TASK_CONFIGS[task] if config in touched and config in source.configs]
        self._source = source
        self._items: dict[str, list[Item]] = {}
        for item in chain.from_iterable(map(source.items, configs)):
            for name in {item.id, item.media_name}:
                self._items.setdefault(name, []).append(item)

    def on_file_of(self, row: RunRow) -> list[Item]:
        """A file's questions get other ids, such as a.jpg#Scale, as it gains or loses labels."""
        found = self._items.get(row["id"].rpartition("#")[0]) or self._items.get(row["id"], [])
        return sorted(found, key=lambda item: item.id != row["id"])

    def asked_in(self, row: RunRow) -> Item | None:
        """Media that is not here cannot be compared, and is taken to be the same."""
        item = next((each for each in self.on_file_of(row) if as_saved(each, row)), None)
        sent = _sent(row).get("media")
        media = self._source.media(item) if item and sent else None
        return None if item and media and digests(item, media)["media"] != sent else item


def as_saved(item: Item, row: RunRow) -> Item | None:
    """Give the item with its options in the order that a row was asked in, or None if its prompt has changed."""
    return with_digest(item, _sent(row).get("prompt"), row.get("rotation", 0))


def _sent(row: RunRow) -> Mapping[str, str]:
    return row["sha256"] if isinstance(row.get("sha256"), dict) else {}


def _another_run(path: Path, change: str) -> InputError:
    smaller = " To send only one still smaller, shrink its file: the other replies then stay."
    return InputError(
        f"{path} holds replies from another run, which must not mix with this one's: {change}. "
        "Go back to that run's settings, give another --out, or delete the file to start again."
        + (smaller if change.startswith("image_size") else "")
    )


def _with_size(row: RunRow, still: Path | None, settings: RunSettings) -> RunRow:
    """Another limit on the size of stills changes nothing for one that is within both."""
    before, now = row["settings"].get("image_size", settings.image_size), settings.image_size
    if before != now and still and is_done(row) and isinstance(before, int | None):
        is_same = still_picture(still, before) == still_picture(still, now)
        return row | {"settings": {**row["settings"], "image_size": now}} if is_same else row
    return row


def _unscored_as_failed(rows: dict[str, RunRow]) -> dict[str, RunRow]:
    """Where some replies have a score for Yes, the model can give one, so a Yes or No without it is asked again."""
    if not any("score" in row for row in rows.values()):
        return rows
    error = "the reply came without log-probabilities"
    return {key: row | {"status": "failed", "error": error} if _lacks_score(row) else row for key, row in rows.items()}


def _lacks_score(row: RunRow) -> bool:
    answers = re.search(r"\b(yes|no)\b", without_thoughts(row["prediction"]), re.IGNORECASE)
    return row["status"] == "ok" and "score" not in row and bool(answers)


def _to_be_replaced(row: RunRow) -> RunRow:
    place = {key: value for key, value in row.items() if key in ("id", "config", "repeat", "rotation", "settings")}
    error = "the question has changed since it was answered"
    return cast("RunRow", place | {"prediction": "", "status": "failed", "error": error})


def _with_further(row: RunRow, settings: RunSettings) -> RunRow:
    repeats = row["settings"].get("repeats", 1)
    is_within = isinstance(repeats, int) and repeats <= settings.repeats
    return row | {"settings": {**row["settings"], **settings.further}} if is_within else row


def _without_false_refusal(row: RunRow) -> RunRow:
    """The first release saved a server's word of a barred account as the model's refusal, and counted it as a try."""
    if row["prediction"] or not speaks_of_barred_account(str(row.get("refusal"))):
        return row
    tries = [reply for reply in row.get("earlier_replies", ()) if reply]
    return row | {"status": "failed", "error": row["refusal"], "refusal": None, "earlier_replies": tries}


def mark_cut_thoughts(rows: Collection[RunRow]) -> list[RunRow]:
    """Where a server's template opens the thought, one that was cut short has no tag. Only the other replies tell."""
    whole = [row["prediction"] for row in rows if row["status"] == "ok"]
    if 2 * sum(map(begins_in_thought, whole)) <= len(whole):
        return list(rows)
    return [row | {"prediction": "<think>" + row["prediction"]} if _is_cut_untagged(row) else row for row in rows]


def _is_cut_untagged(row: RunRow) -> bool:
    text = row["prediction"]
    return row["status"] == "truncated" and not (THOUGHT_START.search(text) or THOUGHT_END.search(text))


def _stranger(row: RunRow, source: Source, settings: RunSettings) -> str:
    if row["settings"].get("task") != settings.task:
        return f"its task was {shorten(row['settings'].get('task'))}, and this one is {settings.task}"
    return f"'{shorten(row['id'])}' is not an item of {source.name}"


def changed_settings(old: Mapping[str, object], new: Mapping[str, object]) -> str:
    changed = [key for key in {**old, **new} if old.get(key) != new.get(key) and key != CROPPING_HEEDED]
    shown = [key for key in changed if key in ("task", "model")] or changed
    return "; ".join(f"{key} was {_spelt(old.get(key))}, and is now {_spelt(new.get(key))}" for key in shown)


def _spelt(value: object) -> str:
    return "not set" if value is None else shorten(json.dumps(value, ensure_ascii=False))
