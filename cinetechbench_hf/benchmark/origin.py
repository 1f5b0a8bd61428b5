"""The `origin` in a dataset's `reference` column, by which a metric module knows the item and the data behind a row."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..formats.text import unreadable
from ..records import Item
from . import benchmark_named
from .built import fingerprint
from .odd_rows import Listing, OddRow
from .sources import Source

ORIGIN = "origin"


@dataclass(frozen=True)
class Origin:
    item: Item
    benchmark: str
    configs: tuple[str, ...]  # all that the data has
    # The rest is about the item's config.
    kind: str
    fingerprint: str
    left_out: int  # annotation rows

    @classmethod
    def parse(cls, text: str) -> "Origin":
        import msgspec

        with unreadable(f"A reference's '{ORIGIN}' is damaged", "Build the dataset again."):
            return msgspec.convert(json.loads(text), cls)


def origins(source: Source, config: str) -> Iterator[str]:
    """Give each item's origin as JSON."""
    items, left_out = source.items(config), sum(row.left_out for row in source.odd_rows([config]))
    data = (source.benchmark.name, source.configs, source.kind_of([config]), source.fingerprint(config), left_out)
    for item in items:
        # No result holds the prompt for a description.
        yield json.dumps(Origin(item if item.options else replace(item, prompt=""), *data), default=vars)


class Rows(Source):
    """The items of some rows. A config is the benchmark's only if the rows are all of it, and unchanged."""

    def __init__(self, rows: Sequence[Origin]) -> None:
        self._rows, self._claims = rows, {row.item.config: row for row in rows}
        configs = dict.fromkeys([*rows[0].configs, *self._claims])
        super().__init__("the references", configs, benchmark_named(rows[0].benchmark))

    def _read(self, config: str) -> Listing:
        claim, left_out = self._claims[config], OddRow("", "They were left out when the dataset was built.")
        items = tuple(row.item for row in self._rows if row.item.config == config)
        kind = claim.kind if claim.kind == "sample" or claim.fingerprint == fingerprint(items) else "custom"
        return Listing(items, (left_out,) * claim.left_out, kind)

    def is_whole(self, config: str) -> bool:
        return self._claims[config].fingerprint == self.fingerprint(config)
