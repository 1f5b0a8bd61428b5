from .generation import clip_similarity  # noqa: F401  # FORWARD
