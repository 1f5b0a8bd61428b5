from ..answers import resolve_reader  # noqa: F401  # FORWARD
