from .function import load_function  # noqa: F401  # FORWARD
