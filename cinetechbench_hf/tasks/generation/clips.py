from ...media.clips import Clip, Side, clip_key, to_clip  # noqa: F401  # FORWARD
