"""A paper's tables as plain data: a row a model, and a column a dimension or a metric."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..errors import shorten
from ..metric_specs import format_value, spec_of
from ..records import ALL_CONFIGS, CONFIG_SPECS, TASK_CONFIGS
from ..results import Result
from ..tasks import task_named
from ..tasks.asked import CONTROLS
from . import names
from .parts import OVERALL, Field, Part, Score, fields_by_config
from .reading import conditions, is_partial, untracked

MEAN = "Mean of categories"  # a column's title


@dataclass(frozen=True)
class Column:
    config: str
    metric: str
    group: str
    title: str

    @property
    def section(self) -> str:
        if self.config == ALL_CONFIGS:
            return "Questions"
        return "Clips" if CONFIG_SPECS[self.config].is_clip else "Stills"


@dataclass(frozen=True)
class Line:
    """A model's row. `name` adds to `model` what sets its scores apart from the others'."""

    model: str
    name: str
    scores: Mapping[Column, Score]
    signatures: Sequence[str] = ()


@dataclass(frozen=True)
class Board:
    task: str
    data: str  # what it was scored on, in words
    title: str
    settings: str  # what the rows share, in words
    columns: Sequence[Column]
    models: Sequence[Line]
    baselines: Sequence[Line]
    by_metric: bool  # otherwise by dimension
    place: int  # among the task's boards, whose results cannot be compared with this one's

    @property
    def lines(self) -> list[Line]:
        return [*self.models, *self.baselines]

    def is_best(self, line: Line, column: Column) -> bool:
        """Scores that print alike share the first place. A model that is alone in a column has beaten none."""
        tracked = [each for each in self.models if column in each.scores and not each.scores[column].is_untracked]
        best = min if spec_of(column.metric).lower_is_better else max
        shown = (float(self.text(each, column)) for each in tracked)
        return line in tracked and len(tracked) > 1 and float(self.text(line, column)) == best(shown)

    @staticmethod
    def text(line: Line, column: Column) -> str:
        return format_value(column.metric, line.scores[column].value) if column in line.scores else ""


def boards(results: Sequence[Result]) -> list[Board]:
    """Give each task a board of its chief metric by dimension and, if it has other metrics, a board of those."""
    by_config = fields_by_config(results)
    found: list[Board] = []
    for task, configs in TASK_CONFIGS.items():
        sets = _side_by_side([each for config in configs for each in by_config.get(config, ())])
        for place, fields in enumerate(sets):
            found += _task_boards(task, fields, _data_name(fields, sets), place)
    return found


def _side_by_side(fields: Sequence[Field]) -> list[list[Field]]:
    """Set clips beside stills of the same data and rules: those of one result, or the only ones of their kind."""
    rivals = Counter((each.config, each.basis) for each in fields)

    def belong_together(first: Field, second: Field) -> bool:
        if first.config == second.config or first.basis != second.basis:
            return False
        are_alone = rivals[first.config, first.basis] == rivals[second.config, second.basis] == 1
        return are_alone or any(one.result is other.result for one in first.parts for other in second.parts)

    sets: list[list[Field]] = []
    for field in fields:
        if home := next((each for each in sets if all(belong_together(other, field) for other in each)), None):
            home.append(field)
        else:
            sets.append([field])
    return sets


def _data_name(fields: Sequence[Field], sets: Sequence[Sequence[Field]]) -> str:
    """Data that would go by one name, as two local folders do, goes by the hash in its signature too."""
    first = fields[0]
    rivals = (each for others in sets for each in others if each.subject == first.subject)
    if any(each.config == own.config and "data" in own.unlike(each.parts[0]) for each in rivals for own in fields):
        return f"{first.subject} {shorten(conditions(first.parts[0].result)['data'])}"
    return first.subject


def _task_boards(task: str, fields: Sequence[Field], data: str, place: int) -> Iterator[Board]:
    about = f"{task_named(task).title} on {data}"
    rows, shared = _rows(fields), _shared_settings(fields)

    def board(title: str, columns: Sequence[Column], by_metric: bool) -> Board:
        models = [_line(model, name, parts, columns) for model, name, parts in rows]
        baselines = _baselines(fields, columns, by_metric)
        return Board(task, data, title, shared, columns, models, baselines, by_metric, place)

    columns = [Column(each.config, each.metric, *shown) for each in fields for shown in each.breakdown.items()]
    spanning = dict.fromkeys(key for part in fields[0].parts for key in _across_configs(part).metrics)
    columns += [Column(ALL_CONFIGS, key, OVERALL, "All") for key in spanning]
    metrics = " and ".join(dict.fromkeys(names.column_title(each.metric) for each in fields))
    yield board(f"{about}: {metrics} by {task_named(task).grouped_by}", columns, by_metric=False)
    if any(len(each.metrics) > 1 for each in fields):
        columns = [
            Column(each.config, key, OVERALL, names.column_title(key)) for each in fields for key in each.metrics
        ]
        yield board(f"{about}: every metric", columns, by_metric=True)


def _rows(fields: Sequence[Field]) -> list[tuple[str, str, list[Part]]]:
    """Join a model's parts. A second run of the same config starts another row, and the same scores again do not."""
    joined: list[dict[str, Part]] = []
    for part in (part for each in fields for part in each.parts):
        own = [row for row in joined if _model(row) == part.result.model]
        if any(part.config in row and _is_repeat(row[part.config], part) for row in own):
            continue
        free = [row for row in own if part.config not in row]
        if not free:
            joined.append({part.config: part})
        else:
            max(free, key=lambda row: _likeness(row, part))[part.config] = part
    varying = {each.config: _varying(each) for each in fields}
    named = [_name(_model(row), list(row.values()), varying) for row in joined]
    totals, seen = Counter(named), Counter[str]()
    rows = []
    for name, row in zip(named, joined, strict=True):
        seen[name] += 1
        number = f" ({seen[name]})" * (totals[name] > 1)
        rows.append((_model(row), name + number, list(row.values())))
    return rows


def _model(row: Mapping[str, Part]) -> str:
    return next(iter(row.values())).result.model


def _is_repeat(first: Part, second: Part) -> bool:
    same_scores = all(first.score(metric) == second.score(metric) for metric in {*first.metrics, *second.metrics})
    same_notes = first.asking == second.asking and untracked(first.result) == untracked(second.result)
    return same_notes and same_scores and first.result.groups == second.result.groups


def _likeness(row: Mapping[str, Part], part: Part) -> tuple[bool, int]:
    other = next(iter(row.values()))
    return other.result is part.result, -len(other.asking.items() ^ part.asking.items())


def _varying(of: Field) -> set[str]:
    """Give the settings that are known to differ. An absent control is off, but another absent setting is unknown.

    A blind run is always named, as it could otherwise pass for the model's real score.
    """
    values: dict[str, set[str | None]] = {key: {part.asking.get(key) for part in of.parts} for key in CONTROLS}
    for key, value in (pair for part in of.parts for pair in part.asking.items()):
        values.setdefault(key, set()).add(value)
    return {key for key, found in values.items() if len(found) > 1} | {"blind"}


def _name(model: str, parts: Sequence[Part], varying: Mapping[str, set[str]]) -> str:
    own = (_in_words(*pair) for part in parts for pair in part.asking.items() if pair[0] in varying[part.config])
    notes = [*dict.fromkeys(own), *["PARTIAL"] * any(is_partial(part.result) for part in parts)]
    notes += [note for part in parts for note in untracked(part.result).notes]
    return shorten(model, 120) + (f" ({', '.join(notes)})" if notes else "")


def _shared_settings(fields: Sequence[Field]) -> str:
    shared = (
        _in_words(key, value)
        for each in fields
        for key, value in (each.parts[0].scoring | each.parts[0].asking).items()
        if all((part.scoring | part.asking).get(key) == value for part in each.parts)
    )
    return ", ".join(dict.fromkeys(shared))


def _in_words(key: str, value: str) -> str:
    name = key.replace("_", " ")
    return {"yes": name, "no": f"no {name}"}.get(value, f"{name} {value}")


def _across_configs(part: Part) -> Part:
    return Part(part.result, ALL_CONFIGS, "")


def _line(model: str, name: str, parts: Sequence[Part], columns: Sequence[Column]) -> Line:
    scores = {
        column: score
        for part in (*parts, _across_configs(parts[0]))
        for column in columns
        if column.config == part.config and (score := part.score(column.metric, column.group))
    }
    return Line(model, name, scores, list(dict.fromkeys(part.result.signature for part in parts)))


def _baselines(fields: Sequence[Field], columns: Sequence[Column], by_metric: bool) -> list[Line]:
    """By dimension there is one baseline: chance, or what stands for it where the metric has none."""
    found: dict[str, dict[Column, Score]] = {}
    spanning = [whole for part in fields[0].parts if (whole := _across_configs(part)).metrics]
    for parts in filter(None, [*(each.parts for each in fields), spanning]):
        # A partial result's baseline may rest on fewer items.
        part = min(parts, key=lambda part: is_partial(part.result))
        for column in (column for column in columns if column.config == part.config):
            values = part.baselines(column.metric, column.group)
            for name in list(values)[: None if by_metric else 1]:
                found.setdefault(name, {})[column] = Score(values[name])
    titles = {name: "Chance" if name == "chance" else f"Baseline: {names.title(name).lower()}" for name in found}
    return [Line(titles[name], titles[name], scores) for name, scores in found.items()]
