from ...run.warp import WarpGenerator  # noqa: F401  # FORWARD
