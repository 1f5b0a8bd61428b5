from .score import check_clip, score_rows  # noqa: F401  # FORWARD
