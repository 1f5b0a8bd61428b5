"""The field's terms, and which of them a text asserts. The offline judge and the reader of prompts both rest on it.

The terms are data, in `terms/`, whose README gives their notation. `sentences` cuts a text up, `vocabulary` finds the
terms in it, and `subject` and `negation` decide what they are said of and whether they are meant. `stills` and `moves`
list what is left.
"""
