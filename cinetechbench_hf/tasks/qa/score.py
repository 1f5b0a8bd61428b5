from ..answers import score_qa  # noqa: F401  # FORWARD
