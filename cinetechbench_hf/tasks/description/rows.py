from ..descriptions import rows_of  # noqa: F401  # FORWARD
