"""Render the sample again."""

import argparse
from pathlib import Path

from cinetechbench_hf.locations import SAMPLE

from .contents import write_annotations, write_clips, write_stills

PARTS = {"annotations": write_annotations, "stills": write_stills, "clips": write_clips}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.sample", description=__doc__)
    parser.add_argument("--out", type=Path, default=SAMPLE, help="the folder to write (default: the package's own)")
    parser.add_argument("--only", choices=PARTS, help="write one part")
    arguments = parser.parse_args()
    for part in [arguments.only] if arguments.only else PARTS:
        PARTS[part](arguments.out)
    print(f"Wrote {arguments.out}")
