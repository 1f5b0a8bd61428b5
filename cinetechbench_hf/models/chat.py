from .dispatch import work_through  # noqa: F401  # FORWARD
