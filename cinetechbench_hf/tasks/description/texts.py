from ..descriptions import without_reasoning as answers  # noqa: F401  # FORWARD
