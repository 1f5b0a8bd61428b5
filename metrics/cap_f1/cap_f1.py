"""CineTechBench's CAPability scores of descriptions, as an `evaluate` module."""

# `evaluate` takes the first metric class that it finds here, so the base class is not imported by name.
import cinetechbench_hf


class CapF1(cinetechbench_hf.CapF1):
    pass
