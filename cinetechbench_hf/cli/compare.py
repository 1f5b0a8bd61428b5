import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import shorten

if TYPE_CHECKING:
    from ..reporting.compare import Comparison
    from ..scoring.statistics import Difference


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A.json", type=Path, help="a result saved by score --out, or a folder of eval")
    parser.add_argument("b", metavar="B.json", type=Path, help="another, with the same data and options")
    parser.add_argument(
        "--across", metavar="FIELD", action="append", help="let the two differ in this field, such as frames"
    )
    parser.add_argument("--json", action="store_true", help="print the comparison as JSON in place of tables")


def run(arguments: argparse.Namespace) -> int:
    from ..reporting.compare import compare

    comparison = compare(arguments.a, arguments.b, across=arguments.across or ())
    if arguments.json:
        print(comparison.to_json())
    else:
        print(f"A: {shorten(comparison.a)} ({arguments.a})\nB: {shorten(comparison.b)} ({arguments.b})\n")
        _print(comparison)
    return 0


def _print(comparison: "Comparison") -> None:
    from ..reporting import names
    from ..reporting.compare import format_p, verdict
    from ..reporting.terminal import print_table

    def row(label: str, key: str, metric: str, each: "Difference", p_value: float) -> list[str]:
        values = [names.format_value(metric, value) for value in (each.a, each.b, each.difference)]
        interval = names.format_interval(metric, each.interval)
        noise = comparison.estimator_noise.get(key, 0.0)
        outcome = "untracked" if key in comparison.untracked else verdict(metric, each.difference, p_value, noise)
        return [label, str(each.items), *values, interval, format_p(p_value), outcome]

    columns = ["Items", "A", "B", "A - B", "95% interval"]
    rows = [
        row(names.column_title(metric), metric, metric, each, each.p_value)
        for metric, each in comparison.metrics.items()
    ]
    print_table(["Metric", *columns, "p", "Verdict"], rows)
    if len(comparison.groups) > 1:
        rows = [
            row(group, group, each.metric, each, each.adjusted_p_value) for group, each in comparison.groups.items()
        ]
        print_table(
            [
                " or ".join(dict.fromkeys(names.title(each.metric) for each in comparison.groups.values())) + " in",
                *columns,
                "p*",
                "Verdict",
            ],
            rows,
        )
        print(f"* Adjusted for testing {len(rows)} groups at once (Holm). The intervals are not.")
    print('"Within noise" (p of 0.05 or more) means that these items cannot tell the models apart.')
    if comparison.estimator_noise:
        print('"Undecided" means that the gap is less than the camera estimator can resolve on these clips.')
    if comparison.untracked:
        print('"Untracked" means that most clips of A or B could not be tracked, so that neither is called better.')
    print(f"Signature: {shorten(comparison.signature, 2000)}")
