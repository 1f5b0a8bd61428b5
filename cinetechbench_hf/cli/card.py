import argparse
from pathlib import Path

from ..errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", metavar="RESULT.json", nargs="+", type=Path, help="one model's results, or eval folder"
    )
    parser.add_argument(
        "--readme", metavar="README.md", type=Path, help="the card to edit or create; .eval_results/ goes beside it"
    )
    parser.add_argument(
        "--pull-request", metavar="OWNER/MODEL", help="propose the same edit to this model's card on the Hub"
    )
    parser.add_argument(
        "--name",
        metavar="MODEL",
        help="the model in model-index; needed if the results and the card name different ones",
    )
    parser.add_argument(
        "--dataset",
        metavar="OWNER/NAME",
        help="the published dataset that .eval_results/ names (default: the benchmark's own; other data has none)",
    )


def run(arguments: argparse.Namespace) -> int:
    from ..hub.card_request import propose_card
    from ..hub.cards import update_card

    if arguments.readme is None and arguments.pull_request is None:
        raise InputError("Say which card: --readme README.md for a file, or --pull-request OWNER/MODEL for the Hub.")
    if arguments.readme is not None:
        if arguments.readme.is_file() and arguments.readme.suffix.lower() not in ("", ".md", ".markdown"):
            raise InputError(f"{arguments.readme} is not a model card, so it was not changed. Give the README.md.")
        changed = update_card(arguments.results, arguments.readme, name=arguments.name, dataset=arguments.dataset)
        print("\n".join(f"Wrote {file}" for file in changed) or f"{arguments.readme} already has these results.")
    if arguments.pull_request is not None:
        address = propose_card(
            arguments.results, arguments.pull_request, name=arguments.name, dataset=arguments.dataset
        )
        print(address or f"The card of {arguments.pull_request} already has these results.")
    return 0
