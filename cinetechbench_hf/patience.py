# FORWARD: the whole module, as tests patch it. Replace `patience` by `network` in each importer, and delete this file.
import sys

from . import network
from .network import LONGEST_RETRY_AFTER as LONGEST_RETRY_AFTER  # FORWARD
from .network import backoff as backoff  # FORWARD
from .network import retry_after as retry_after  # FORWARD

sys.modules[__name__] = network
