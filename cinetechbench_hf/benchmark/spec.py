"""What a benchmark is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from ..formats.files import name_key
from ..records import Item, check_protocol
from ..taxonomy import Group
from .odd_rows import Listing


@dataclass(frozen=True, kw_only=True)
class Credit:
    summary: str
    paper: str  # its address
    licence: str  # of the annotations, as the Hub names it
    citation: str  # BibTeX


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    name: str  # the value of `data` that chooses it
    title: str
    hub_id: str
    # Its annotation files: how to fetch each config's, which configs a list of files holds, and how to read one.
    fetch: Mapping[str, Callable[[], Iterable[Path]]]
    configs_in: Callable[[Sequence[Path]], Sequence[str]]
    read: Callable[[Sequence[Path], str], Listing]
    file_names: str  # in words, for the error about a folder that has none of them
    fingerprints: Mapping[str, str] = field(default_factory=dict)  # by config, so that a local copy is recognised
    # Its ids: how one is normalised for matching, and a description of them for error messages.
    id_key: Callable[[str], str] = name_key
    id_form: str = "the items' file names"
    # Its stills and clips, if they are published: how to download some items' into a folder, and each config's archive.
    fetch_media: Callable[[Sequence[Item], Path], None] | None = None
    media_revision: str = ""
    archives: Mapping[str, str] = field(default_factory=dict)
    # Its taxonomy: each dimension's labels, the parts of a dimension that a label counts in, and their order.
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    parts_of: Callable[[str, str], Sequence[str]] = lambda dimension, label: ()
    group_order: Sequence[Group] = ()
    # By config: how the replies that its authors publish are fetched. Each is a predictions file, under its model.
    published: Mapping[str, Callable[[], Mapping[str, Path]]] = field(default_factory=dict)
    # Its scores.
    headline: str | None = None  # a metric of `tasks.qa.headlines`
    ranks_by_yes: bool = False  # its prompts list no options, and each reply may carry a score for Yes
    protocols: Sequence[str] = ("standard",)
    own_scorer: str = ""  # a sentence on how its authors' scorer differs from ours
    leaderboard: str = ""  # where the figures in `leaderboard_file` come from
    # Its dataset card.
    credit: Credit | None = None
    card: str = "questions.md.j2"
    # Where its licence forbids sharing a converted copy: whether any of these items is its own.
    is_restricted: Callable[[Iterable[Item]], bool] | None = None

    @property
    def leaderboard_file(self) -> Path:
        """Its authors' own figures: a model, each group's score, and the headline."""
        return Path(__file__).with_name("published") / f"{self.name}.csv"

    def check_protocol(self, protocol: str) -> None:
        check_protocol(protocol)
        if protocol not in self.protocols:
            raise InputError(
                f"The {protocol} protocol follows another benchmark's scripts than {self.title}'s. Leave it out."
            )

    def groups_of(self, dimension: str, label: str) -> list[Group]:
        return [Group(dimension, part) for part in ("", *self.parts_of(dimension, label))] if dimension else []
