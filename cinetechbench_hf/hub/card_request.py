from .cards import propose_card  # noqa: F401  # FORWARD
