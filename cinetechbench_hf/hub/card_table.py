from .card_entries import END, START, with_table  # noqa: F401  # FORWARD
