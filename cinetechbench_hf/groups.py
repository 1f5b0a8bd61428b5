from .taxonomy import Group  # noqa: F401  # FORWARD
