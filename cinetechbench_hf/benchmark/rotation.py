from .options import Trial, reordered, rotated, trials_of  # noqa: F401  # FORWARD
