from .run_files import locked, open_journal, read_rows  # noqa: F401  # FORWARD
