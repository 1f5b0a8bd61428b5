"""The commands that work on datasets and footage: build, media, export, trajectory and shots."""

import json
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..feedback import log
from ..formats import outputs
from ..formats.files import write_bytes
from ..options import ModelOptions, RunOptions, declared, refuse
from ..records import CONFIGS
from .arguments import ESTIMATOR, Parser, add_estimator, add_json, add_options, add_workers, pick

if TYPE_CHECKING:
    from ..footage.extracts import Extractor
    from ..run.shot_labels import ShotLabeller

_ASKING = (*declared(ModelOptions), "image_size", "dry_run", "price")  # the options of `shots --model`


def _add_out(parser: Parser, text: str, metavar: str = "DIR") -> None:
    parser.add_argument("--out", metavar=metavar, type=Path, required=True, help=text)


def add_build(parser: Parser) -> None:
    add_options(parser, "data", "images", "clips")
    _add_out(parser, "a new folder, or an earlier build to replace")


def do_build(arguments: Namespace) -> int:
    from ..benchmark.dataset import build
    from ..reporting.table import Table, print_table

    manifest = build(arguments.out, arguments.data, images=arguments.images, clips=arguments.clips)
    rows = [[name, config.kind, str(config.rows), str(config.media)] for name, config in manifest.configs.items()]
    print_table(Table(["Config", "Data", "Rows", "With media"], rows, align="ll"))
    print(
        f'Load it with: datasets.load_dataset({str(arguments.out)!r}, {next(iter(manifest.configs))!r}, split="test")'
    )
    return 0


def add_media(parser: Parser) -> None:
    add_options(parser, "data")
    parser.add_argument("--config", choices=CONFIGS, help="prepare only this config's media (default: all)")
    parser.add_argument("--raw", metavar="DIR", type=Path, help="a folder of whole source videos, to cut clips from")
    add_options(parser, "images", "clips")
    parser.add_argument(
        "--download",
        action="store_true",
        help="fetch what is missing from its source link; you are responsible for following each site's terms of use",
    )
    parser.add_argument(
        "--delay", metavar="SECONDS", type=float, default=1.0, help="the wait between requests to one site (default: 1)"
    )
    _add_out(parser, "the folder for images/, clips/, frames/ and prompts.jsonl")
    add_json(parser)


def do_media(arguments: Namespace) -> int:
    from ..benchmark.gathering import prepare_media
    from ..reporting.printouts import print_media_report

    keywords = pick(arguments, "data", "config", "raw", "images", "clips", "download", "delay")
    report = prepare_media(arguments.out, **keywords)
    if arguments.json:
        print(json.dumps(report.to_dict(), indent=1))
    else:
        print_media_report(report, arguments.download)
    return 1 if report.counts["failed"] else 0


def add_export(parser: Parser) -> None:
    parser.add_argument("harness", choices=("lmms-eval", "vlmevalkit"))
    add_options(parser, "data")
    parser.add_argument(
        "--config", choices=CONFIGS, help="export only this config (default: each that the harness can run)"
    )
    add_options(parser, "images", "clips")
    _add_out(parser, "a new folder, or an earlier export to replace")


def do_export(arguments: Namespace) -> int:
    from ..integrations.export import export

    options = pick(arguments, "config", "images", "clips")
    command = export(arguments.harness, arguments.out, arguments.data, **options)
    log.info("Wrote %s. Run this with your own MODEL, and give the replies it saves to `score`:", arguments.out)
    print(command)
    return 0


def add_trajectory(parser: Parser) -> None:
    parser.add_argument("video", metavar="VIDEO", type=Path, help="a video file, or a folder of frames")
    parser.add_argument("--out", metavar="FILE", type=Path, help="save the pose of every frame")
    parser.add_argument(
        "--format",
        choices=("tum", "realestate10k"),
        help="the rows that --out gets; CameraCtrl and VideoX-Fun read realestate10k (default: tum)",
    )
    parser.add_argument("--plot", metavar="FILE.png", type=Path, help="draw the path, its angles and its zoom")
    parser.epilog = "With --json, the output also has the focal length of every frame."
    add_json(parser)
    add_estimator(parser)


def do_trajectory(arguments: Namespace) -> int:
    from ..camera.trajectory import check_path_name, recover_trajectory
    from ..reporting.printouts import trajectory_in_words

    video, out, plot = arguments.video, arguments.out, arguments.plot
    if arguments.format and not out:
        raise InputError("--format is for the file that --out names. Add that, or leave it out.")
    rows = arguments.format or "tum"
    outputs.check_output(out, outputs.CAMERA_PATH, [video])
    outputs.check_output(plot, outputs.PLOT, [video])
    if out:
        check_path_name(out, rows)
    if plot:
        from ..reporting.path_plot import check_plot_file, save_path_plot

        check_plot_file(plot)
        if plot.resolve().parent == video.resolve():
            raise InputError(f"{plot} would become one of the frames in {video}. Give --plot another folder.")
        if out and out.resolve() == plot.resolve():
            raise InputError(f"--out and --plot both name {out}. Give them different names.")
    trajectory = recover_trajectory(video, **pick(arguments, *ESTIMATOR))
    print(json.dumps(trajectory.to_dict()) if arguments.json else trajectory_in_words(trajectory))
    if out:
        trajectory.save(out, rows)
        log.info("Wrote %s", out)
    if plot:
        save_path_plot({video.name: trajectory.path}, plot)
        log.info("Wrote %s", plot)
    return 0


def add_shots(parser: Parser) -> None:
    parser.epilog = "After an interruption or failures, the same command carries on."
    parser.add_argument("videos", metavar="VIDEO_OR_FOLDER", type=Path, nargs="+", help="footage of any length")
    _add_out(
        parser,
        "the list of shots: a table (.csv, .jsonl, .parquet), a page (.html) or a timeline (.otio, .edl)",
        "SHOTS.csv",
    )
    parser.add_argument(
        "--cut", metavar="DIR", type=Path, help="write each shot as a clip, in a folder for load_dataset and --data"
    )
    add_workers(parser)
    asking = parser.add_argument_group("the model")
    asking.add_argument(
        "--model",
        metavar="SPEC",
        help="label the scale, angle, composition, colour, lighting and lens of each shot's middle frame with this "
        "model: openai:NAME, hf:NAME, clip:NAME or py:FILE.py:NAME; its replies are kept in SHOTS.replies.jsonl",
    )
    add_options(asking, *_ASKING)


def do_shots(arguments: Namespace) -> int:
    from ..footage.extracts import Extractor
    from ..footage.shot_log import LoggedShot, log_shots
    from ..reporting.shot_list import shot_list
    from ..workers.pools import Failure

    out, suffix, names = arguments.out, arguments.out.suffix.lower(), _checked_footage(arguments)
    extractor = Extractor(arguments.workers, arguments.ray)
    labeller = _labeller(arguments, extractor)
    finished: dict[Path, list[LoggedShot]] = {}
    failures: list[Failure] = []
    try:
        for video, outcome in log_shots(names, arguments.workers, arguments.ray):
            if isinstance(outcome, Failure):
                log.warning("%s", outcome.message)
                failures.append(outcome)
            else:
                finished[video] = outcome
    finally:  # so that an interrupted run lists the videos that it has finished
        shots = [shot for video in names for shot in finished.get(video, ())]
        if shots and not labeller and suffix != ".html":  # those rows still lack their labels or thumbnails
            write_bytes(out, shot_list(shots, suffix, {}))
    if not shots:
        log.info("No video could be read, so nothing was written.")
        return 2 if all(failure.is_bad_input for failure in failures) else 1
    unanswered = 0
    if labeller and arguments.dry_run:
        from ..run.estimate import print_estimate

        print_estimate(labeller.estimate(shots))
        return int(bool(failures))
    if labeller:
        with redirect_stdout(sys.stderr):  # a user's function may print
            shots, unanswered = labeller.label(shots)
    if labeller or suffix == ".html":
        write_bytes(out, shot_list(shots, suffix, extractor.strips(shots) if suffix == ".html" else {}))
    log.info("Wrote %s. Shots: %d. Videos read: %d of %d.", out, len(shots), len(finished), len(names))
    if arguments.cut:
        from ..footage.dataset import write_dataset

        write_dataset(shots, arguments.cut, extractor)
    return int(bool(failures or extractor.failures or unanswered))


def _checked_footage(arguments: Namespace) -> dict[Path, str]:
    """Name the videos, and refuse before any work what could not be written."""
    from ..footage.shot_log import named_videos
    from ..footage.timecodes import readable_clocks
    from ..reporting.shot_list import check_format

    out, cut = arguments.out, arguments.cut
    names = named_videos(arguments.videos)
    if cut:
        from ..footage.dataset import CLIPS, check_folder

        check_folder(cut, out)
        # The folder may lie within the footage, and its clips must not be cut again.
        names = {video: name for video, name in names.items() if video.parent.resolve() != (cut / CLIPS).resolve()}
        if not names:
            raise InputError(f"The footage is the clips of {cut} itself.", "Give {cut} another folder.")
    check_format(out.suffix.lower(), readable_clocks(names))
    outputs.check_output(out, outputs.SHOTS, names)
    return names


def _labeller(arguments: Namespace, extractor: "Extractor") -> "ShotLabeller | None":
    options = RunOptions.from_keywords(pick(arguments, *_ASKING))
    if arguments.model is None:
        refuse(options.changed(RunOptions), "shots without a model")
        return None
    from ..run.shot_labels import ShotLabeller

    return ShotLabeller(arguments.model, arguments.out.with_suffix(".replies.jsonl"), options, extractor)
