from .trajectory import cached_path, find_path, keep_path  # noqa: F401  # FORWARD
