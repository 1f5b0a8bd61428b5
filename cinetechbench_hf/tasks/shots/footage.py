from ...footage.shot_log import ShotRow, find_shots, log_shots, named_videos  # noqa: F401  # FORWARD
