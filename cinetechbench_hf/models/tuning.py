"""The options that a provider is opened with."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from ..errors import InputError, shorten
from ..options import ModelOptions, RunOptions, declared, refuse, tuning_of

Role = Literal["model", "judge", "reader", "generator"]
_SECRET = re.compile(r"api[ _-]?key(?!_env|_file)|^token$", re.IGNORECASE)


@dataclass(frozen=True)
class Tuning(ModelOptions):
    """`ModelOptions` declares the user's options, such as `concurrency` and `temperature`."""

    role: Role = "model"
    dry_run: bool = False  # nothing will be sent, so no key is needed
    name: str | None = None  # the user's name for a function

    @classmethod
    def of_run(cls, options: RunOptions, role: Role) -> Self:
        return cls(**{name: getattr(options, name) for name in (*declared(ModelOptions), "dry_run", "name")}, role=role)

    @classmethod
    def of_reader(cls, keywords: Mapping[str, object]) -> Self:
        return cls(**tuning_of("reader", keywords), role="reader")

    def keyword(self, option: str) -> str:
        """Name an option as the user gives it: `base_url` for the model, and `judge_base_url` for the judge."""
        return f"{self.role}_{option}" if self.role in ("judge", "reader") else option

    def given(self) -> list[str]:
        """List the keywords that are not at their defaults."""
        return [self.keyword(option) for option in self.changed(ModelOptions)]

    def checked(self, takes: Collection[str], what: str) -> Self:
        """Refuse an option that would do nothing for `what`, and a value that cannot be saved."""
        unused = [name for name in self.changed(ModelOptions) if name not in takes and getattr(self, name) is not None]
        refuse([self.keyword(name) for name in unused], what)
        try:
            options = json.loads(json.dumps(dict(self.options), allow_nan=False))
        except (TypeError, ValueError) as error:
            raise InputError(f"The options are saved with the replies, so they must be JSON values: {error}.") from None
        if key := next(filter(_SECRET.search, options), None):
            remedy = "Put it in an environment variable, such as OPENAI_API_KEY or HF_TOKEN."
            raise InputError(f"The options are saved with the run, so {shorten(key)} cannot be one of them.", remedy)
        return replace(self, options=options)

    def refuse_options(self, ours: Collection[str]) -> None:
        if taken := [key for key in self.options if key in ours]:
            remedy = f"Take it out of {{{self.keyword('options')}}}. If it has an option of its own, use that."
            raise InputError(f"A further option cannot set {shorten(taken[0])}, which the run sets itself.", remedy)
