from .comparison import shapes_of, with_notes, with_own_notes  # noqa: F401  # FORWARD
