"""A user's own function as the model, and loading the one that py:MODULE:NAME or py:FILE.py:NAME names."""

import hashlib
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from functools import lru_cache, reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import InputError, gist, shorten, some
from .messages import ChatModel, Reply, Request, failure, reply_of
from .tuning import Tuning


def function_name(function: object) -> str:
    named = getattr(function, "func", function)  # functools.partial
    return str(getattr(named, "__name__", type(named).__name__))


def identified(model: str | Callable[..., Any], name: str | None) -> tuple[Callable[..., Any], dict[str, Any]]:
    """Give a function, or the one that follows `py:`, with the settings that tell it from others.

    Unless the user has named it, they hold a hash of its code, so that two lambdas or two versions differ.
    """
    if name and callable(model):
        return model, {"model": name}
    function, name = (model, function_name(model)) if callable(model) else (load_function(model), f"py:{model}")
    plain = getattr(function, "func", function)
    code = getattr(plain, "__code__", None) or getattr(type(plain).__call__, "__code__", None)
    constants = [each for each in code.co_consts if isinstance(each, str | int | float)] if code else []
    body = repr((code.co_code, code.co_names, constants) if code else None)
    return function, {"model": name, "code": hashlib.sha256(body.encode()).hexdigest()[:12]}


def check_takes(function: Callable[..., object], usage: str, count: int = 2, keywords: Iterable[str] = ()) -> None:
    """Fail once on a function that cannot take these arguments, not once per item."""
    try:
        inspect.signature(function).bind(*[None] * count, **dict.fromkeys(keywords))
    except TypeError as error:
        takes = f"two arguments: {usage}" if count == 2 else f"{usage}: {gist(error)}"
        raise InputError(f"{function_name(function)} must take {takes}.") from None
    except ValueError:  # some built-in functions have no signature
        pass
    if inspect.iscoroutinefunction(function):
        raise InputError(f"{function_name(function)} is async. Pass a plain function that calls asyncio.run on it.")


class FunctionModel(ChatModel):
    def __init__(self, model: str | Callable[..., Any], tuning: Tuning) -> None:
        self._function, self.settings = identified(model, tuning.name)
        check_takes(self._function, "the prompt, and a list of PIL images")
        self.concurrency = tuning.concurrency or 1

    def reply(self, requests: Sequence[Request]) -> list[Reply]:
        return [self._call(request) for request in requests]

    def _call(self, request: Request) -> Reply:
        try:
            text: object = self._function(request.prompt, [picture.image() for picture in request.pictures])
        except Exception as error:  # one bad item must not cost the run
            return failure(describe_exception(error))
        if not isinstance(text, str):
            return failure(f"the function returned {type(text).__name__}, not text")
        return reply_of(text)


def describe_exception(error: Exception) -> str:
    """Describe an exception for a saved row, without any key from the environment that it may quote."""
    words = f"{type(error).__name__}: {error}"
    for name, value in os.environ.items():
        if len(value) >= 8 and name.upper().endswith(("KEY", "TOKEN", "SECRET")):
            words = words.replace(value, "[key]")
    return shorten(words, 300)


def load_function(name: str) -> Callable[..., Any]:
    """`name` is what follows `py:`. The code can import the modules beside it, as under `python FILE.py`."""
    where, _, attribute = name.rpartition(":")
    if not (where and attribute):
        raise InputError(f"py:{shorten(name)} names no function. Give py:MODULE:NAME or py:FILE.py:NAME.")
    file = Path(where).expanduser().resolve() if where.endswith(".py") else None
    if (folder := str(file.parent if file else Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        with redirect_stdout(sys.stderr):
            module = _run_file(file, file.read_bytes()) if file else import_module(where)
    except (Exception, SystemExit) as error:  # a script may parse our arguments as its own, and exit
        raise InputError(f"Cannot import {shorten(where)}: {type(error).__name__}: {gist(error)}") from error
    try:
        function: object = reduce(getattr, attribute.split("."), module)
    except AttributeError:
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise InputError(f"{shorten(where)} has no '{shorten(attribute)}'. It has: {some(own) or 'none'}.") from None
    if not callable(function):
        raise InputError(f"py:{shorten(name)} is {type(function).__name__}, not a function.")
    return function


@lru_cache(maxsize=1)  # the file may load weights, so run it again only if its source has changed
def _run_file(file: Path, source: bytes) -> ModuleType:
    # Under a name of its own, so that a file called random.py replaces no module.
    spec = spec_from_file_location(f"_cinetechbench_{file.stem}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
