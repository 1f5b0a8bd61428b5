from .path_plot import PathChart, path_chart  # noqa: F401  # FORWARD
