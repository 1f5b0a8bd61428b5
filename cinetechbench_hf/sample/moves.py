from .clips import MOVES, Take, plan_take  # noqa: F401  # FORWARD
from .raster import LEVEL_CAMERA  # noqa: F401  # FORWARD
