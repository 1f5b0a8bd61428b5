from .publishing import WHEEL_NAME, pack_wheel  # noqa: F401  # FORWARD
