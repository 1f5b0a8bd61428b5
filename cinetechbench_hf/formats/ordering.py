from .files import natural_key  # noqa: F401  # FORWARD
