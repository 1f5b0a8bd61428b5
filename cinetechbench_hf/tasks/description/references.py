from ..descriptions import check_description, check_labels, score_rows  # noqa: F401  # FORWARD
