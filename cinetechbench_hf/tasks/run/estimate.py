from ...reporting.estimate import Estimate  # noqa: F401  # FORWARD
