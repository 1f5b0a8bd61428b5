from .answers import mark  # noqa: F401  # FORWARD
