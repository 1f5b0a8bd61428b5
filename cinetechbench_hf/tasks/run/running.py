from ...run.running import run_model  # noqa: F401  # FORWARD
