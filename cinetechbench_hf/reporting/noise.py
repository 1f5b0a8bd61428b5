from .compare import DEVIATIONS  # noqa: F401  # FORWARD
