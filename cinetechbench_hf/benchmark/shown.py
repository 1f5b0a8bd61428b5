from .options import as_shown, with_digest  # noqa: F401  # FORWARD
