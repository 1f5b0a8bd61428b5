from .result import result_of_pairs as summarise  # noqa: F401  # FORWARD
