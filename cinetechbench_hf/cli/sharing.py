"""The commands that show and share results: compare, report, card, submit, app and publish."""

from argparse import Namespace
from pathlib import Path

from ..errors import InputError, require_extra, shorten
from ..feedback import log
from ..formats import outputs
from ..options import tuning_of, whole_number
from ..records import TASK_CONFIGS
from .arguments import Parser, add_helper, add_json, add_options, judge_from, pick, typed


def add_compare(parser: Parser) -> None:
    parser.add_argument("a", metavar="A.json", type=Path, help="a result saved by score --out, or a folder of eval")
    parser.add_argument("b", metavar="B.json", type=Path, help="a second one, with the same data and options")
    parser.add_argument(
        "--across",
        metavar="FIELD",
        action="append",
        help="allow the two signatures to differ in this field, such as frames; may be repeated",
    )
    add_json(parser)


def do_compare(arguments: Namespace) -> int:
    from ..reporting.compare import compare
    from ..reporting.terminal import print_comparison

    comparison = compare(arguments.a, arguments.b, across=arguments.across or ())
    if arguments.json:
        print(comparison.to_json())
    else:
        print(f"A: {shorten(comparison.a)} ({arguments.a})\nB: {shorten(comparison.b)} ({arguments.b})\n")
        print_comparison(comparison)
    return 0


def add_report(parser: Parser) -> None:
    parser.add_argument(
        "results", metavar="RESULT_OR_BOARD", nargs="+", help="saved results, folders of eval, or boards from submit"
    )
    parser.add_argument(
        "--out",
        metavar="REPORT.html",
        type=Path,
        required=True,
        help="the file to write: .html is one self-contained page; .md, .csv and .tex are the tables; "
        ".pdf, .png and .svg are a figure",
    )
    parser.add_argument(
        "--style",
        choices=("ranking", "paper"),
        help="'ranking' orders the models by score; 'paper' has a row for each model and a column for each dimension "
        "(default: ranking; but paper if --published is given with a result of both stills and clips, which a ranking "
        "could not put in one table with the published results)",
    )
    parser.add_argument("--chart", choices=("radar", "bars"), help="the kind of chart in a figure (default: both)")
    parser.add_argument(
        "--task",
        choices=TASK_CONFIGS,
        help="report only this task (default: all, or for a figure, the task with the most models)",
    )
    parser.add_argument(
        "--published",
        action="store_true",
        help="add the models whose replies the benchmark's authors publish, scored with your protocol and --judge; "
        "for ShotBench and CameraBench, their authors' own table",
    )
    add_options(parser, "data")
    parser.epilog = (
        "--data scores a board's entries on your own data, supplies the items' pictures, and with --published names a "
        "local copy of the benchmark. --judge is only for --published."
    )
    add_helper(parser, "judge")


def do_report(arguments: Namespace) -> int:
    from ..benchmark.sources import open_source
    from ..reporting import figures
    from ..reporting.report import check_request, read_given, write_report

    out = arguments.out
    check_request(out, arguments.style or "ranking", arguments.chart)
    kind = outputs.PLOT if out.suffix.lower() in figures.SUFFIXES else outputs.REPORT
    outputs.check_output(out, kind, map(Path, arguments.results))
    if not arguments.published and (arguments.judge != "lexicon" or tuning_of("judge", vars(arguments))):
        raise InputError("--judge is for --published. A report shows results as they were scored.")
    data = None if arguments.data is None else open_source(arguments.data)
    results, boards = read_given(arguments.results, data)
    published = []
    if arguments.published:
        from ..reporting.published import published_results

        checked = [*results, *(result for board in boards for result in board.results if result.items)]
        published = published_results(checked, data=data, judge=judge_from(arguments))
    # A ranking would put a result of stills and clips in another table than published results of stills alone.
    is_apart = any(own.task == each.task and len(own.signed.configs) > 1 for own in results for each in published)
    write_report(
        [*boards, *results, *published],
        out,
        style=arguments.style or ("paper" if is_apart else "ranking"),
        task=arguments.task,
        chart=arguments.chart,
        authors_table=arguments.published,
        data=data,
    )
    log.info("Wrote %s", out)
    return int(any(board.failures for board in boards) or any(result.counts.get("failed") for result in published))


def add_card(parser: Parser) -> None:
    parser.add_argument(
        "results", metavar="RESULT.json", nargs="+", type=Path, help="one model's results, or its folder from eval"
    )
    parser.add_argument(
        "--readme", metavar="README.md", type=Path, help="the card to edit or create; .eval_results/ goes beside it"
    )
    parser.add_argument(
        "--pull-request", metavar="OWNER/MODEL", help="propose the same edit to this model's card on the Hub"
    )
    add_options(parser, "name")
    parser.epilog = "--name is needed if the results and the card name different models."
    parser.add_argument(
        "--dataset",
        metavar="OWNER/NAME",
        help="the published dataset that .eval_results/ names (default: the benchmark's Hub id, if it has one)",
    )


def do_card(arguments: Namespace) -> int:
    from ..hub.cards import propose_card, update_card

    readme, repo, options = arguments.readme, arguments.pull_request, pick(arguments, "name", "dataset")
    if readme is None and repo is None:
        raise InputError("Say which card: --readme README.md for a file, or --pull-request OWNER/MODEL for the Hub.")
    if readme is not None:
        if readme.is_file() and readme.suffix.lower() not in ("", ".md", ".markdown"):
            raise InputError(f"{readme} is not a model card, so it was not changed. Give the README.md.")
        changed = update_card(arguments.results, readme, **options)
        print("\n".join(f"Wrote {file}" for file in changed) or f"{readme} already has these results.")
    if repo is not None:
        print(propose_card(arguments.results, repo, **options) or f"The card of {repo} already has these results.")
    return 0


def add_submit(parser: Parser) -> None:
    parser.add_argument("results", metavar="RESULT.json", nargs="+", type=Path, help="results, or folders of eval")
    parser.add_argument(
        "--to",
        metavar="BOARD",
        required=True,
        help="a folder, which is created if need be, or a Hub dataset as OWNER/NAME, which gets a pull request",
    )
    add_options(parser, "data", "name")
    parser.add_argument("--link", metavar="URL", help="the model's page (default: its Hub page, for an hf: model)")
    parser.epilog = "--data is needed only for results on your own data, or to name a local copy of the benchmark."


def do_submit(arguments: Namespace) -> int:
    from ..hub.submitting import submit
    from ..reporting.scorecard import is_on_hub

    verb = "Proposed at" if is_on_hub(arguments.to) else "Wrote"
    places = submit(arguments.results, arguments.to, **pick(arguments, "data", "name", "link"))
    print("\n".join(f"{verb} {place}" for place in places) or f"{arguments.to} already has these results.")
    return 0


def add_app(parser: Parser) -> None:
    add_options(parser, "data", "images", "clips")
    parser.add_argument("--board", metavar="BOARD", help="open on this leaderboard: a folder or a Hub dataset")
    parser.add_argument(
        "--port",
        metavar="N",
        type=typed(whole_number(most=65535)),
        help="the port (default: the first free one from 7860)",
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets other machines connect (default: 127.0.0.1)",
    )
    add_options(parser, "clip_model")
    parser.epilog = (
        "A --clip-model is loaded at the start, and downloaded if need be. Without one, the app computes CLIP-IS only "
        "if the default model is already on disk."
    )


def do_app(arguments: Namespace) -> int:
    require_extra("space", "gradio", purpose="The app")
    from ..app.scorer import Scorer
    from ..app.server import serve
    from ..app.tabs import page
    from ..reporting.board import open_board

    scorer = Scorer(arguments.data, **pick(arguments, "clip_model", "images", "clips", "board"))
    problems = list(dict.fromkeys(scorer.problems.values()))
    if problems and (arguments.data is not None or not scorer.sizes):
        raise InputError(problems[0])
    for problem in problems:
        log.warning(problem)
    if arguments.board:
        open_board(arguments.board, scorer.source)  # stops here if the board cannot be read

    serve(lambda: page(scorer), title=scorer.source.benchmark.title, host=arguments.host, port=arguments.port)
    return 0


def add_publish(parser: Parser) -> None:
    parser.add_argument("what", choices=("dataset", "metrics", "space"))
    parser.add_argument(
        "--repo",
        metavar="ID",
        required=True,
        help="OWNER/NAME; for metrics, OWNER for all four or OWNER/METRIC for one",
    )
    add_options(parser, "data", "images", "clips")
    parser.add_argument(
        "--private",
        action="store_true",
        help="make the repository private; required for a dataset made from CineTechBench's annotations",
    )
    parser.add_argument("--board", metavar="OWNER/NAME", help="the Hub dataset whose leaderboard the Space opens on")
    parser.add_argument("--dry-run", metavar="DIR", type=Path, help="write the files to a folder, and upload nothing")


def do_publish(arguments: Namespace) -> int:
    from ..hub.publishing import publish

    options = pick(arguments, "data", "images", "clips", "private", "dry_run", "board")
    for place in publish(arguments.what, arguments.repo, **options):
        print(f"{'Wrote' if arguments.dry_run else 'Published'} {place}")
    return 0
