from tests.media.test_download import STILL, jpeg  # noqa: F401  # FORWARD
