"""CineTechBench's camera trajectory errors, as an `evaluate` module."""

# `evaluate` takes the first metric class that it finds here, so the base class is not imported by name.
import cinetechbench_hf


class CamTrajError(cinetechbench_hf.CamTrajError):
    pass
