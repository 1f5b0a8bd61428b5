from ..answers import Question, check_question, check_reply, score_rows  # noqa: F401  # FORWARD
