"""CLIP-IS, the likeness of a generated clip to its original, as an `evaluate` module."""

# `evaluate` takes the first metric class that it finds here, so the base class is not imported by name.
import cinetechbench_hf


class ClipIs(cinetechbench_hf.ClipIs):
    pass
