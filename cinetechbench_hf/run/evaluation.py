from .running import evaluate_model as evaluate_model
