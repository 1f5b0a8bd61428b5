from .pairs import Asked, Targets, read_targets  # noqa: F401  # FORWARD
