from .scorecard import Results, read_results  # noqa: F401  # FORWARD
