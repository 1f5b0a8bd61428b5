from .measure import Scoring, Settings, clip_paths, needs_estimate, nothing_scored  # noqa: F401  # FORWARD
