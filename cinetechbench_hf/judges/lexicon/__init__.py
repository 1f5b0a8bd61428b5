"""The offline judge. It finds the field's terms and paraphrases, and keeps those that the text asserts."""

from .judge import LexiconJudge, find_labels
from .move_terms import SOME_MOVE
from .order import moves_in_order
from .sentences import split_sentences
from .words import is_unreadable

__all__ = ["SOME_MOVE", "LexiconJudge", "find_labels", "is_unreadable", "moves_in_order", "split_sentences"]
