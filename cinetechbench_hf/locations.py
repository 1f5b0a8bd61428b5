"""Where the package keeps its files: bundled folders, and the user's cache."""

import os
from pathlib import Path

from .errors import InputError

METRICS = ("cine_accuracy", "cap_f1", "cam_traj_error", "clip_is")
PACKAGE = Path(__file__).resolve().parent
SAMPLE = PACKAGE / "sample" / "data"
REPLIES, SCORECARD = "replies", "scorecard.json"  # in the folder of an evaluation


def bundled(name: str) -> Path:
    """Find `metrics`, `dataset_card` or `space_app`: inside a wheel's package, beside a clone's."""
    installed = PACKAGE / "_bundled" / name
    return installed if installed.is_dir() else PACKAGE.parent / name


def metric_path(name: str) -> str:
    """Give the path that `evaluate.load` takes for one of the four metric modules."""
    if name not in METRICS:
        raise InputError(f"There is no metric {name!r}. Choose from {', '.join(METRICS)}.")
    return str(bundled("metrics") / name)


def cache_dir(name: str) -> Path:
    """Give a folder in the cache, creating it. CINETECHBENCH_CACHE moves the cache."""
    import platformdirs

    folder = Path(os.environ.get("CINETECHBENCH_CACHE") or platformdirs.user_cache_dir("cinetechbench")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot create the cache folder {folder}: {error.strerror}. Set CINETECHBENCH_CACHE to a writable folder."
        ) from error
    return folder
