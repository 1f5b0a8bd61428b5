from .files import STILL_SUFFIXES, VIDEO_SUFFIXES, file_key, name_key, varying_numbers  # noqa: F401  # FORWARD
from .tables import column_key, unlisted  # noqa: F401  # FORWARD
