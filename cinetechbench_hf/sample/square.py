from .clips import GROUND, GROUND_TEXELS, Painter, Walker, build_square  # noqa: F401  # FORWARD
from .raster import turn  # noqa: F401  # FORWARD
