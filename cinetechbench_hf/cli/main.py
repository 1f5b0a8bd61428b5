"""The `cinetechbench` command. Each subcommand's module loads only when it is asked for."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import CineTechBenchError, inert
from ..feedback import log
from ..version import __version__

# The module cli/WORD_WORD.py has `add_arguments(parser)` and `run(arguments) -> exit status`.
COMMANDS = {
    "demo": "score baselines on the bundled sample, offline",
    "eval": "run a model on every part, and write a scorecard, a report and a card",
    "build": "write a Hub-ready dataset folder",
    "media": "check, cut and download the stills and clips",
    "run": "ask a model for answers, descriptions or videos",
    "score qa": "score answers to the multiple-choice questions",
    "score description": "score descriptions: CAPability, BLEU@4, METEOR and ROUGE-L",
    "score generation": "score generated videos: trajectory errors and CLIP-IS",
    "trajectory": "recover a video's camera path and name its movements",
    "shots": "cut footage into shots, and name each one's camera movement",
    "agreement": "report how far two judges agree",
    "compare": "test the differences between two results",
    "report": "write an HTML report, or a Markdown, CSV or LaTeX table",
    "card": "put results on a model card",
    "export": "write the tasks for lmms-eval or VLMEvalKit",
    "app": "run the scoring app on this machine",
    "publish": "upload the dataset, the metrics or the Space to the Hub",
}
INTERRUPTED = 130


def build_parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cinetechbench",
        description="Score multimodal models and video generators on CineTechBench. Start with: cinetechbench demo",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    tasks = None
    for name, summary in COMMANDS.items():
        words = name.split()
        if len(words) > 1 and tasks is None:
            score = commands.add_parser("score", help="score answers, descriptions or generated videos")
            tasks = score.add_subparsers(title="tasks", metavar="TASK", required=True)
        group = tasks if len(words) > 1 and tasks else commands
        command = group.add_parser(words[-1], help=summary, description=summary[0].upper() + summary[1:] + ".")
        if list(argv[: len(words)]) == words:
            module = import_module(f"{__package__}.{'_'.join(words)}")
            module.add_arguments(command)
            command.set_defaults(handler=module.run)
    return parser


class _Prefixed(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("warning: " if record.levelno >= logging.WARNING else "") + inert(record.getMessage())


def main(argv: Sequence[str] | None = None) -> int:
    given = argparse.Namespace(owns_process=argv is None)  # otherwise a program has called, and goes on afterwards
    argv = sys.argv[1:] if argv is None else list(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy console lacks ° and the like
    arguments = build_parser(argv).parse_args(argv, given)
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Prefixed())
    log.addHandler(handler)
    level, propagate = log.level, log.propagate
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        status: int = arguments.handler(arguments)
        sys.stdout.flush()
        return status
    except CineTechBenchError as error:
        print(inert(f"error: {error.message()}"), file=sys.stderr)
        return error.exit_status
    except BrokenPipeError:  # as in `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        print(inert(f"error: {error}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
