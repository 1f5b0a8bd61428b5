from .measuring import Embed  # noqa: F401  # FORWARD
