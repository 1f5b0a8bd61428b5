from ..gathering import STATUSES, TERMS, MediaReport, prepare_media  # noqa: F401  # FORWARD
