"""CineTechBench's multiple-choice accuracy, as an `evaluate` module."""

# `evaluate` takes the first metric class that it finds here, so the base class is not imported by name.
import cinetechbench_hf


class CineAccuracy(cinetechbench_hf.CineAccuracy):
    pass
