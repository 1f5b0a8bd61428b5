"""A user's own function as the generator."""

import inspect
import os
import random
import sys
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ...errors import InputError, gist
from ..function import function_identity, function_name, load_function
from ..tuning import Tuning
from . import Brief, Frames, Generator, Video, refuse_options

GeneratorFunction = Callable[..., object]  # (prompt, first_frame, last_frame) -> frames or a video's path


class FunctionGenerator(Generator):
    takes_last_frame = True

    def __init__(
        self, function: GeneratorFunction, identity: Mapping[str, object], options: Mapping[str, object]
    ) -> None:
        refuse_options(options, ("seed", "poses"))
        name, signature = function_name(function), inspect.signature(function)
        self._function, self._options = function, options
        self._wanted = [keyword for keyword in ("seed", "poses") if keyword in signature.parameters]
        self.takes_poses = "poses" in self._wanted
        self.settings = {**identity, "options": options}
        try:
            signature.bind(None, None, None, **options, **dict.fromkeys(self._wanted))
        except TypeError as error:
            raise InputError(
                f"{name} must take the prompt, the first frame and the last frame, and each option by its name: "
                f"{gist(error)}."
            ) from None
        if inspect.iscoroutinefunction(function):
            raise InputError(f"{name} is async. Pass a plain function that calls asyncio.run on it.")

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


def open_function(name: str, tuning: Tuning) -> FunctionGenerator:
    function = load_function(name)
    return FunctionGenerator(function, function_identity(function) | {"model": f"py:{name}"}, tuning.options)
