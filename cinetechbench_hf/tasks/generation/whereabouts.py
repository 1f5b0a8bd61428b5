from .video_index import remember_videos, videos_of  # noqa: F401  # FORWARD
