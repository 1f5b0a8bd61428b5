from ..prompts import (  # noqa: F401  # FORWARD
    IMAGE_DESCRIPTION,
    PROMPTS_VERSION,
    VIDEO_DESCRIPTION,
    generation_prompt,
    movement_in_words,
    question_prompt,
)
