import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from . import common, estimator_options, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "generated", metavar="DIR", type=Path, help="generated videos, pose files or estimators' result folders; or one"
    )
    parser.add_argument("--references", metavar="DIR", type=Path, help="the originals, in any of the same forms")
    common.add_data(parser)
    parser.add_argument(
        "--targets",
        metavar="TARGETS.csv",
        type=Path,
        help="for videos without originals: rows of file_name,movement, the movement as a label or a sentence",
    )
    parser.add_argument(
        "--conditioning", choices=("first", "first-last"), help="record which frames the generator was given"
    )
    parser.add_argument(
        "--allow-missing", action="store_true", help="leave out missing clips and bad pose files; the result is partial"
    )
    common.add_score_options(parser)

    paths = parser.add_argument_group("camera paths")
    estimator_options.add_arguments(paths)
    paths.add_argument(
        "--pose-format",
        choices=("tum", "monst3r", "c2w", "w2c"),
        help="for files that do not say: the order of 8 columns, or which way bare matrices map",
    )
    paths.add_argument(
        "--reference-pose-format",
        choices=("tum", "monst3r", "c2w", "w2c"),
        help="the same for the originals alone (default: as --pose-format)",
    )
    paths.add_argument(
        "--least-scale",
        metavar="X",
        type=float,
        default=0.02,
        help="a path that travels less is not scaled up, so that jitter stays small (default: 0.02)",
    )

    clip = parser.add_argument_group("CLIP-IS").add_mutually_exclusive_group()
    clip.add_argument(
        "--clip-model",
        metavar="NAME",
        help="a transformers model's id or folder, or open_clip's ARCHITECTURE/WEIGHTS, hf-hub:ID or local-dir:PATH "
        "(default: ViT-B-32-quickgelu/openai)",
    )
    clip.add_argument("--no-clip", action="store_true", help="leave CLIP-IS out")

    common.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..tasks.generation.score import score_generation

    outputs.check_output(arguments.out, outputs.RESULT)
    with redirect_stdout(sys.stderr):  # Ray announces a dead worker on standard output
        result = score_generation(
            arguments.generated,
            arguments.references,
            data=arguments.data,
            targets=arguments.targets,
            protocol=arguments.protocol,
            clip=not arguments.no_clip,
            clip_model=arguments.clip_model,
            **estimator_options.given(arguments),
            pose_format=arguments.pose_format,
            reference_pose_format=arguments.reference_pose_format,
            least_scale=arguments.least_scale,
            conditioning=arguments.conditioning,
            allow_missing=arguments.allow_missing,
            workers=arguments.workers,
            ray=arguments.ray,
            name=arguments.name,
        )
    return common.deliver(result, arguments)
