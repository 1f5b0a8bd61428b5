from .pools import Failure  # noqa: F401  # FORWARD
