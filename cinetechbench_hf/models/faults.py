from .completions import NAMES_A_KEY, speaks_of_barred_account  # noqa: F401  # FORWARD
