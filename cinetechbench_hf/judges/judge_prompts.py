from .model_judge import read_verdict  # noqa: F401  # FORWARD
