"""Render the sample again: python -m cinetechbench_hf.sample"""

import argparse
import sys
from pathlib import Path

from ..errors import CineTechBenchError
from ..locations import SAMPLE

PARTS = ("annotations", "stills", "clips")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m cinetechbench_hf.sample", description="Render the sample again.")
    parser.add_argument("--out", type=Path, default=SAMPLE, help="the folder to write (default: the package's own)")
    parser.add_argument("--only", choices=PARTS, help="write one part")
    arguments = parser.parse_args()

    from .contents import write_annotations, write_clips, write_stills

    try:
        for part, write in zip(PARTS, (write_annotations, write_stills, write_clips), strict=True):
            if arguments.only in (None, part):
                write(arguments.out)
    except CineTechBenchError as error:
        print(error.message(), file=sys.stderr)
        return error.exit_status
    print(f"Wrote {arguments.out}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
