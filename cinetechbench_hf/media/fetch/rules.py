from ..download import DownloadError  # noqa: F401  # FORWARD
