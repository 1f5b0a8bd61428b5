from ..download import Downloader, og_image  # noqa: F401  # FORWARD
