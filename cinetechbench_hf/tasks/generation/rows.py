from .comparison import Comparison  # noqa: F401  # FORWARD
from .comparison import MeasuredPair as Row  # noqa: F401  # FORWARD
