"""The models whose replies a benchmark's authors publish, scored as the user's own model was."""

from collections.abc import Sequence

from ..benchmark.sources import Data, open_source
from ..errors import InputError, shorten
from ..feedback import log
from ..judges.resolve import JudgeFunction, resolve_judge
from ..judges.verdicts import Judge
from ..results import Result
from ..tasks import score_function
from .paper import has_authors_table
from .scorecard import Results, read_results


def published_results(
    results: Results, *, data: Data = None, judge: str | Judge | JudgeFunction = "lexicon"
) -> list[Result]:
    """Fetch the replies that the benchmark's authors publish, and score them as `results` were scored.

    `judge` must be the one that scored `results`. `data` may name a local copy of the benchmark.
    """
    scored: list[Result] = []
    for own, config in _to_match(read_results(results)):
        benchmark, score = own.benchmark, score_function(own.task)
        judging = {"judge": _same_judge(own, judge)} if own.task == "description" else {}
        source = open_source(benchmark.hub_id if data is None else data)
        if source.benchmark is not benchmark or source.kind_of([config]) != "benchmark":
            raise InputError(f"'{source.name}' is not {benchmark.title}'s own {config}.", "Leave out {data}.")
        for model, file in benchmark.published[config]().items():
            log.info("Scoring the published replies of %s.", model)
            name = f"{model} (published)"
            scored.append(score(file, source, config=config, protocol=own.signed.protocol, name=name, **judging))
    if scored:
        log.warning("The published models were asked by the benchmark's authors, whose prompts may differ from ours.")
    return scored


def _to_match(results: Sequence[Result]) -> list[tuple[Result, str]]:
    """Give one of the user's results for each config and protocol that has published replies."""
    found = {
        (result.benchmark.name, config, result.signed.protocol): (result, config)
        for result in results
        for config in result.configs
        if config in result.benchmark.published and result.agreed_data_kind == "benchmark"
    }
    if not found and not any(map(has_authors_table, results)):
        benchmark = results[0].benchmark
        if benchmark.leaderboard:
            raise InputError(f"These results are not on {benchmark.title}'s own data.", "Leave out {published}.")
        raise InputError(
            f"{benchmark.title}'s authors publish replies for {' and '.join(benchmark.published) or 'nothing'} on the "
            "real benchmark, and none of these results is of that.",
            "Leave out {published}.",
        )
    return list(found.values())


def _same_judge(own: Result, judge: str | Judge | JudgeFunction) -> Judge:
    """A result never chooses the judge by itself, since a judge's calls may cost money."""
    given, used = resolve_judge(judge), own.settings.get("judge")
    if given.name != used:
        raise InputError(
            f"'{shorten(own.model)}' was scored by the judge {shorten(used)}, and the published replies would be "
            f"scored by {shorten(given.name)}.",
            "Give the same {judge} and its options, or score your own replies again.",
        )
    return given
