"""The flags that several commands share. Those of a run are made from their declarations in options.py."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import as_flag
from ..options import KEY_VALUES, OPTIONS, Helper, Option, Values, helper_options, tuning_of, whole_number

if TYPE_CHECKING:
    from ..judges.verdicts import Judge

Parser = argparse.ArgumentParser
Group = argparse._ActionsContainer  # a parser, or a group of its arguments

ESTIMATOR = ("estimator", "monst3r", "monst3r_python", "monst3r_args")


def pick(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Give these arguments as the keywords of a call."""
    return {name: getattr(arguments, name) for name in names}


def typed(values: Values) -> Callable[[str], Any]:
    """Make an argparse `type` that reads a value and checks it."""

    def convert(text: str) -> Any:
        try:
            if values.has(value := values.parse(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not {values.words}")

    return convert


def add_options(group: Group, *names: str) -> None:
    for name in names:
        _add_option(group, name, OPTIONS[name])


def _add_option(group: Group, name: str, option: Option) -> None:
    default, values, text = option.default, option.values, option.help.replace("%", "%%")
    if isinstance(default, bool):
        flag, action = (as_flag(name, "False"), "store_false") if default else (as_flag(name), "store_true")
        group.add_argument(flag, dest=name, action=action, help=text)
        return
    if default not in (None, "") and "(default:" not in text:
        text += f" (default: {default})"
    group.add_argument(
        as_flag(name),
        dest=name,
        metavar=option.metavar,
        type=typed(values),
        choices=values.choices,
        action="append" if values is KEY_VALUES else "store",
        default=default,
        help=text,
    )


def add_path(group: Group, flag: str, metavar: str, text: str, **more: Any) -> None:
    group.add_argument(flag, metavar=metavar, type=Path, help=text, **more)


def add_helper(parser: Parser, helper: Helper) -> None:
    """Add --judge or --reader, and the options of that model."""
    from ..models.providers import choices

    group, option = parser.add_argument_group(f"the {helper}"), OPTIONS[helper]
    _add_option(group, helper, option._replace(help=f"{option.help} {choices(helper)}"))
    add_options(group, *helper_options(helper))


def judge_from(arguments: argparse.Namespace) -> "Judge":
    from ..judges.resolve import resolve_judge

    return resolve_judge(arguments.judge, **tuning_of("judge", vars(arguments)))


def add_json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables or text")


def add_workers(parser: Parser) -> None:
    scale = parser.add_argument_group("many clips").add_mutually_exclusive_group()
    scale.add_argument("--workers", metavar="N", type=typed(whole_number()), help="cores to use (default: all)")
    text = "use a running Ray cluster: ray://HOST:PORT, or, from one of its nodes, HOST:PORT or auto"
    scale.add_argument("--ray", metavar="ADDRESS", help=text)


def add_estimator(group: Group) -> None:
    group.add_argument(
        "--estimator", metavar="NAME", help="what recovers camera paths: builtin (default), monst3r or colmap"
    )
    add_path(group, "--monst3r", "DIR", "your MonST3R checkout (default: $MONST3R_DIR)")
    group.add_argument(
        "--monst3r-python",
        metavar="PATH",
        help="the Python that runs MonST3R (default: $MONST3R_PYTHON, or the checkout's .venv)",
    )
    group.add_argument(
        "--monst3r-args",
        metavar="FLAGS",
        help="flags for MonST3R's demo.py, as in --monst3r-args='--window_wise --window_size 50' for long clips "
        "(default: $MONST3R_ARGS, or --not_batchify, which cuts the memory for 65 frames from 33 GB to 23 GB)",
    )
