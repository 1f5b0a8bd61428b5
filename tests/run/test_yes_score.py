import math

import pytest

from cinetechbench_hf.models.messages import Token
from cinetechbench_hf.run.asking import yes_probability


def token(text, **shares):
    return Token(text, {word.replace("_", " "): math.log(share) for word, share in shares.items()})


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ([token("Yes", Yes=0.5, _yes=0.1, No=0.3), token(" no", no=1)], 0.6),
        ([token("**"), token("No", No=0.7, ĠYes=0.2)], 0.2),
        ([token("With"), token(" no", no=1), token(" shake:"), token(" yes", yes=0.8)], 0.8),
        ([token("<think>"), token("yes", yes=0.9), token("</"), token("think>"), token("No", No=0.6, Yes=0.3)], 0.3),
        ([token("<think>"), token("Yes", Yes=0.9)], None),
        ([token("No", No=0.9)], 0.1),
        ([token("No", No=0.9, The=0.01)], 0.01),
        ([token("The", The=0.6, Yes=0.2), token(" end")], 0.2),
        ([token("Sorry", Sorry=1)], None),
        ([], None),
    ],
)
def test_it_is_taken_where_the_reply_answers(tokens, expected):
    assert yes_probability(tokens) == pytest.approx(expected)
