from . import Brief, Frames, Generator, HopelessError, Order, OrderFailedError, Video  # noqa: F401  # FORWARD
