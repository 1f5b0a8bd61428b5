"""From a name or a function to a CAPability judge."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..feedback import progress
from ..models.providers import choices
from ..models.tuning import Tuning
from .verdicts import Judge, Query, Verdict

JudgeFunction = Callable[[str, str], Sequence[str] | str | None]


def resolve_judge(
    judge: str | Judge | JudgeFunction,
    *,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int | None = None,
    temperature: float | None = 0.0,
    options: Mapping[str, Any] | None = None,
) -> Judge:
    """Make a judge of "lexicon", "openai:NAME", "hf:NAME", or a function of (description, dimension).

    The function gives the dimension's labels that the description asserts, in order. The other arguments tune a
    language model: its endpoint, the variable that holds its key, its requests at a time, and further request fields.
    """
    tuning = Tuning(base_url, api_key_env, concurrency, temperature=temperature, options=options or {}, role="judge")
    if isinstance(judge, str) and judge != "lexicon":
        from .model_judge import ModelJudge

        return ModelJudge(judge, tuning)
    if given := tuning.given():
        remedy = f"{{{given[0]}}} is for one. Add {{judge=openai:NAME}}, or leave it out."
        raise InputError("The judge is not a language model.", remedy)
    if isinstance(judge, str):
        from .lexicon import LexiconJudge

        return LexiconJudge()
    if isinstance(judge, Judge):
        return judge
    if callable(judge):
        return _FunctionJudge(judge)
    raise InputError(f"A judge is a function, lexicon, {choices('judge')}, not {type(judge).__name__}.")


class _FunctionJudge:
    def __init__(self, function: JudgeFunction) -> None:
        from ..models.function import check_takes, function_name

        check_takes(function, "the description, and the dimension")
        self._function = function
        self.name = f"function:{function_name(function)}"

    def judge(self, queries: Sequence[Query]) -> list[Verdict]:
        return list(map(self._call, progress("Judging", len(queries), "verdict", iterable=queries)))

    def _call(self, query: Query) -> Verdict:
        from ..models.function import describe_exception
        from .model_judge import verdict_of_labels

        try:
            listed = self._function(query.text, query.dimension)
            return verdict_of_labels([] if listed is None else listed, query.dimension)  # scoring derives any ruling
        except Exception as error:  # counted as a failure, never as a miss
            return Verdict(error=describe_exception(error))
