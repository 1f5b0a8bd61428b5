from .score import camera_reward  # noqa: F401  # FORWARD
