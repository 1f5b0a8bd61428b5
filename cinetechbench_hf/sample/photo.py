from .raytracer import FAR, FISHEYE_VIEW, SENSOR_WIDTH, Camera, Light, first_hits, photograph  # noqa: F401  # FORWARD
