"""The offline judge. It finds the field's terms and paraphrases, and keeps those that the text asserts.

The terms are data, in `terms/`, whose README gives their notation. `sentences` cuts a text up, `vocabulary` finds the
terms in it, and `subject`, `negation` and `order` decide what they are said of, whether they are meant, and when.
"""

from .judge import LexiconJudge, find_labels
from .moves import SOME_MOVE
from .order import moves_in_order
from .sentences import is_unreadable, split_sentences

__all__ = ["SOME_MOVE", "LexiconJudge", "find_labels", "is_unreadable", "moves_in_order", "split_sentences"]
