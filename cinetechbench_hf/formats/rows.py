from .tables import Row, as_text, is_blank, literal_of  # noqa: F401  # FORWARD
