"""How results, metrics and their values are written for people."""

from collections.abc import Iterable, Sequence

from ..benchmark import DEFAULT, benchmark_named
from ..benchmark.spec import Benchmark
from ..metric_specs import format_value as format_value
from ..metric_specs import spec_of
from ..metric_specs import title as title
from ..metric_specs.spec import PERCENT, SHARE
from ..results import Result
from ..tasks import task_named

SAMPLE_TITLE = "the rendered SAMPLE (not the benchmark)"


def benchmark_of(result: Result) -> Benchmark:
    return benchmark_named(result.signed.fields.get("benchmark"))


def benchmark_titles(results: Iterable[Result]) -> str:
    return " and ".join(dict.fromkeys(benchmark_of(result).title for result in results))


def subject(result: Result, data_kind: str) -> str:
    """Say what a result was scored on."""
    benchmark = benchmark_of(result)
    local = "local data" if benchmark is DEFAULT else f"local data in {benchmark.title}'s format"
    titles = {"benchmark": benchmark.title, "sample": SAMPLE_TITLE, "custom": local}
    return titles.get(data_kind, data_kind)


def group_title(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


def is_percent(metric: str) -> bool:
    return spec_of(metric).unit == PERCENT


def column_title(metric: str) -> str:
    return title(metric) + (" %" if is_percent(metric) else " ↓" * spec_of(metric).lower_is_better)


def scale_in_words(metric: str) -> str:
    """Give a metric's unit and direction."""
    spec = spec_of(metric)
    unit = spec.unit if spec.unit == SHARE else f"in {spec.unit}"
    return f"{unit}, {'lower' if spec.lower_is_better else 'higher'} is better" if spec.unit else ""


def format_interval(metric: str, interval: Sequence[float] | None) -> str:
    return " to ".join(format_value(metric, bound) for bound in interval or ())


def headline(result: Result) -> str:
    """Say in one line what was scored on what, with the marks that a sample or partial result must carry."""
    data = subject(result, result.data_kind)
    return (
        f"{task_named(result.task).title}: {result.model} on {data}"
        + ", PARTIAL" * result.partial
        + ", BLIND" * ("blind" in result.settings)
        + "".join(f", {note}" for note in task_named(result.task).untracked(result, "").notes)
    )


def counts_in_words(result: Result) -> str:
    return ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in result.counts.items())


def omissions(result: Result) -> dict[str, str]:
    """Give the reasons why metrics are absent, each under a heading such as "No METEOR, ROUGE-L"."""
    return {
        "No " + ", ".join(title(key) for key, why in result.omitted.items() if why == reason): reason
        for reason in result.omitted.values()
    }
