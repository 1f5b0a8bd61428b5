"""A user's own function as the generator."""

import inspect
import os
import random
import sys
from collections.abc import Callable, Iterator

import numpy as np

from ..function import check_takes, identified
from ..tuning import Tuning
from . import Brief, Frames, Generator, Video


class FunctionGenerator(Generator):
    takes_last_frame = True

    def __init__(self, model: str | Callable[..., object], tuning: Tuning) -> None:
        self._function, identity = identified(model, tuning.name)
        self._options = tuning.options
        tuning.refuse_options(("seed", "poses"))
        self._wanted = [name for name in ("seed", "poses") if name in inspect.signature(self._function).parameters]
        usage = "the prompt, the first frame and the last frame, and each option by its name"
        check_takes(self._function, usage, 3, [*self._options, *self._wanted])
        self.takes_poses = "poses" in self._wanted
        self.settings = {**identity, "options": self._options}

    def generate(self, brief: Brief) -> Video:
        random.seed(brief.seed)
        np.random.seed(brief.seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(brief.seed)
        keywords = {keyword: getattr(brief, keyword) for keyword in self._wanted}
        made = self._function(brief.prompt, brief.first_frame, brief.last_frame, **self._options, **keywords)
        if isinstance(made, str | os.PathLike):
            return os.path.expanduser(os.fsdecode(made))  # noqa: PTH111 (a Path would garble a URL)
        if isinstance(made, Iterator):
            made = list(made)
        return made if isinstance(made, bytes) else Frames(getattr(made, "frames", made))  # a pipeline's output
