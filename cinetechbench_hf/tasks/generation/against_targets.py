from .result import score_targets  # noqa: F401  # FORWARD
