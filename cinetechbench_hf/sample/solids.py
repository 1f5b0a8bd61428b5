from .raytracer import Paint, Solid, Vector, ball, block, column, dot, enter_box, linear, rod, unit  # noqa: F401  # FORWARD
