from ...camera.trajectory import Trajectory, check_tum_name, recover_trajectory  # noqa: F401  # FORWARD
