from ..formats.files import walk  # noqa: F401  # FORWARD
from .sources import MediaFolder  # noqa: F401  # FORWARD
