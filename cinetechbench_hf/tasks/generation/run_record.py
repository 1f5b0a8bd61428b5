from ...formats.run_files import RECORD, read_record  # noqa: F401  # FORWARD
