"""CineTechBench for the Hugging Face ecosystem. The names in __init__.pyi load on first use."""

import re
from importlib import import_module
from typing import Any

# lazy_loader does this too, but an exported lmms-eval task imports us from a zipped wheel, without our dependencies.
_STUB = __spec__.loader.get_data(f"{__path__[0]}/__init__.pyi").decode()
_MODULES = {name: module for module, name in re.findall(r"^from (\S+) import (\w+)", _STUB, re.MULTILINE)}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
