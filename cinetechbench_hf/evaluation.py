from .run.evaluation import evaluate_model  # noqa: F401  # FORWARD
