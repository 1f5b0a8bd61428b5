from ..signature import ASKING_FIELDS as FIELDS  # noqa: F401  # FORWARD
from ..signature import CONTROLS, OF_THE_MODEL, PICTURES  # noqa: F401  # FORWARD
from ..signature import asking_fields as signed  # noqa: F401  # FORWARD
