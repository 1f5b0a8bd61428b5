from ..prompts import former_orders, former_questions, questions  # noqa: F401  # FORWARD
