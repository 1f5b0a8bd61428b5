from ..gathering import file_name  # noqa: F401  # FORWARD
