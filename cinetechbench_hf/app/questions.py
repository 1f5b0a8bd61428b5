"""The questions for a visitor to put to their model, and a file to fill in."""

import io
import json
import zipfile

from ..benchmark.sources import Source
from ..records import TASK_CONFIGS, Item
from ..reporting.table import Table, to_csv
from ..reporting.views import VIEWS
from .scorer import TEXT_TASKS


def files_of(source: Source) -> list[tuple[str, str, bytes]]:
    """Give each file's label, name and content. Only the sample's own pictures are ours to hand out."""
    by_task = {task: items for task in TEXT_TASKS if (items := _items(source, task))}
    everything = [item for items in by_task.values() for item in items]
    rows = ({"id": i.id, "config": i.config, "file_name": i.media_name, "prompt": i.prompt} for i in everything)
    files = [
        ("The questions (JSON Lines)", "questions.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode())
    ]
    for task, items in by_task.items():
        title = VIEWS[task].title
        table = to_csv(Table(["id", "prediction"], [(item.id, "") for item in items]))
        files.append((f"{title} to fill in (CSV)", f"{title.lower()}.csv", table.encode()))
    if source.kind_of({item.config for item in everything}) == "sample":
        files.append(("The stills and clips (zip)", "sample-media.zip", _media(source, everything)))
    return files


def _items(source: Source, task: str) -> list[Item]:
    return [item for config in TASK_CONFIGS[task] if config in source.configs for item in source.items(config)]


def _media(source: Source, items: list[Item]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in {item.media_name: source.media(item) for item in items}.items():
            if file:
                archive.writestr(name, file.read_bytes())
    return content.getvalue()
