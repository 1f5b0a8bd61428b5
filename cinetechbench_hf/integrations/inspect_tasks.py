"""Tasks for Inspect, which finds them by their entry point: `inspect eval cinetechbench_hf/image_qa -T data=sample`."""

import asyncio
from collections.abc import Callable, Mapping

from inspect_ai import Task, task
from inspect_ai import scorer as marks
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ContentImage, ContentText, GenerateConfig
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, accuracy, grouped, metric, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from ..benchmark.sources import open_source
from ..errors import InputError, WorkError
from ..formats.predictions.replies import reply_of
from ..judges.resolve import resolve_judge
from ..records import CONFIG_SPECS, Item
from ..scoring.answers import mark
from .export import ASKED_CONFIGS, questions
from .lmms_descriptions import description_scores, mark_description

_KEPT = ("config", "dimension", "label", "options", "answer", "labels")


def _item(state: TaskState) -> Item:
    """The labels travel in the sample's metadata, so that `inspect score` can mark a saved log again."""
    return Item(str(state.sample_id), **{name: state.metadata[name] for name in _KEPT})


@scorer(metrics=[accuracy(), stderr(), grouped(accuracy(), "dimension", all=False)])
def reader() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        item = _item(state)
        marked = mark(item, reply_of(item.id, state.output.completion, item.id), "standard")
        value = marks.CORRECT if marked["correct"] else marks.INCORRECT if marked["choice"] else marks.NOANSWER
        return Score(value=value, answer=marked["choice"])

    return score


@metric
def capability() -> Metric:
    def over_samples(scores: list[SampleScore]) -> Mapping[str, float]:
        return description_scores((each.score.metadata or {})["verdicts"] for each in scores)

    return over_samples


@scorer(metrics=[capability()])
def technique_judge(judge: str = "lexicon") -> Scorer:
    chosen = resolve_judge(judge)

    async def score(state: TaskState, target: Target) -> Score:
        verdicts = mark_description(_item(state), state.output.completion, chosen)
        if errors := [each["error"] for each in verdicts.values() if each["score"] is None]:
            raise WorkError(f"The judge failed: {errors[0]}")
        right = sum(each["score"] == 1 for each in verdicts.values())
        return Score(value=right / max(len(verdicts), 1), metadata={"verdicts": verdicts})

    return score


def _register(config: str) -> Callable[..., Task]:
    def build(
        data: str | None = None,
        images: str | None = None,
        clips: str | None = None,
        frames: int = 8,
        frame_size: int = 768,
        image_size: int | None = None,
        judge: str = "lexicon",
    ) -> Task:
        source, has_options = open_source(data, images=images, clips=clips), CONFIG_SPECS[config].truth == "answer"
        if has_options and judge != "lexicon":
            raise InputError("Answers need no judge. Leave out -T judge.")
        asked = {each.item.id: each for each in questions(source, config)}

        @solver(name="with_pictures")
        def with_pictures() -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                question = asked[str(state.sample_id)]
                pictures = await asyncio.to_thread(question.pictures, frames, frame_size, image_size)
                shown = [ContentImage(image=picture.data_url()) for picture in pictures]
                state.user_prompt.content = [*shown, ContentText(text=question.item.prompt)]
                return await generate(state)

            return solve

        samples = [
            Sample(item.prompt, target=item.answer, id=item.id, metadata={name: getattr(item, name) for name in _KEPT})
            for item in (each.item for each in asked.values())
        ]
        return Task(
            MemoryDataset(samples, name=f"{source.benchmark.name} {source.stamp([config])}"),
            solver=with_pictures(),
            scorer=reader() if has_options else technique_judge(judge),
            config=GenerateConfig(temperature=0),
        )

    build.__name__ = config
    return task(name=config)(build)


image_qa, video_qa, image_description, video_description = map(_register, ASKED_CONFIGS)
