from .dataset import collate  # noqa: F401  # FORWARD
