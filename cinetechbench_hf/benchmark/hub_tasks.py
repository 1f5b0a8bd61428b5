from .built import EVAL_YAML, card_key, eval_yaml, tasks  # noqa: F401  # FORWARD
