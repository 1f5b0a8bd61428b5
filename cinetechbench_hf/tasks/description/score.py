from ..descriptions import score_description  # noqa: F401  # FORWARD
