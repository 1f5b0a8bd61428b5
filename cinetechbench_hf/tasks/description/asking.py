from ..descriptions import ask_judge as ask  # noqa: F401  # FORWARD
