"""A small page for each metric module's Space, to try the metric on one item."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import Any

import gradio as gr

from ..benchmark.options import parse_options
from ..errors import CineTechBenchError, InputError
from ..feedback import log
from ..judges.lexicon import LexiconJudge
from ..locations import metric_path
from ..models.clip import load_clip
from ..models.clip_choice import DEFAULT_CLIP_MODEL, choose_clip
from ..results import Result
from ..tasks import answers, descriptions
from ..tasks.generation import score as generation
from ..taxonomy import DIMENSIONS, LABELS
from . import examples, uploads, views
from .scorer import Scored, scored_clips
from .server import serve
from .wiring import (
    blank_on,
    clip_file,
    endpoint,
    markup,
    on,
    or_problem,
    output,
    pose_format_choice,
    protocol_choice,
    reference_pose_format_choice,
)

_ABOUT = {
    "cine_accuracy": "Reads the choice from a model's reply to a multiple-choice question, and marks it.",
    "cap_f1": "Finds the film techniques that a description asserts, and scores them against the true labels.",
    "cam_traj_error": "Measures how far a generated video's camera path is from the original's.",
    "clip_is": "Measures how alike a generated video and its original look to CLIP, from 0 to 1.",
}


def serve_widget(metric_name: str) -> None:
    """Serve one metric's page, with the API endpoint /compute."""
    metric_path(metric_name)  # refuses an unknown name
    pages = {"cine_accuracy": _answer_page, "cap_f1": _description_page, "cam_traj_error": _path_page}
    body = pages.get(metric_name) or partial(_likeness_page, *_clip_model())

    def page() -> None:
        markup(views.widget_header(metric_name, _ABOUT[metric_name]))
        body()

    serve(page, title=metric_name)


def _controls(
    scoring: Callable[..., Scored],
    inputs: Sequence[Any],
    example: Callable[..., Scored] | None = None,
    page_only: Sequence[Any] = (),
) -> None:
    """Add the buttons, the result and the endpoint. `example` takes the inputs after the two files."""
    lane = "camera" if example else "text"
    with gr.Row():
        calls = [(gr.Button("Compute", variant="primary", size="md"), scoring, [*inputs, *page_only])]
        calls += [(gr.Button("Try an example", size="md"), example, [*inputs[2:]])] if example else []
    result = output("result")

    def shown(call: Callable[..., Scored], *values: Any) -> str:
        return or_problem(lambda: views.one_item(call(*values)))

    for button, call, given in calls:
        on(button.click, partial(shown, call), given, result, lane)
    blank_on([each.change for each in (*inputs, *page_only)], result)
    endpoint("compute", wraps(scoring)(lambda *values: scoring(*values).result.to_dict()), inputs, lane)


def _answer_page() -> None:
    def scoring(reply: str, options: str, answer: str, dimension: str, protocol: str) -> Scored:
        lines = [line.strip() for line in uploads.typed(options, "options").splitlines() if line.strip()]
        if len(lines) == 1:  # they may all be on it, each after its letter
            lines = list(parse_options(options).values()) or lines
        reference = {"answer": uploads.typed(answer, "answer"), "options": lines, "dimension": dimension}
        question = answers.check_question(reference, "The question")
        return Scored(answers.score_rows([uploads.typed(reply, "reply")], [question], protocol))

    with gr.Row():
        reply = gr.Textbox("It is not a long shot. I would say it is a **close-up**.", label="Reply", lines=4)
        options = gr.Textbox("Long Shot\nMedium Shot\nClose-Up", label="Options, one a line, from A", lines=4)
    with gr.Row():
        answer = gr.Textbox("C", label="The right letter")
        dimension = gr.Dropdown(DIMENSIONS, label="Dimension", filterable=False)
        protocol = protocol_choice()
    _controls(scoring, [reply, options, answer, dimension, protocol])


def _description_page() -> None:
    def scoring(description: str, labels: str, protocol: str) -> Scored:
        pairs = [line.split(":", 1) for line in uploads.typed(labels, "labels").splitlines() if line.strip()]
        if any(len(pair) != 2 for pair in pairs) or len({pair[0].strip() for pair in pairs}) < len(pairs):
            raise InputError("Write one label a line, as in “Scale: Close-Up”, and name each dimension once.")
        reference = descriptions.check_labels({key.strip(): label for key, label in pairs}, "The labels")
        text = uploads.typed(description, "description")
        return Scored(descriptions.score_rows([text], [reference], protocol, LexiconJudge()))

    with gr.Row():
        description = gr.Textbox(examples.TYPED, label="Description", lines=5, scale=2)
        given = "Scale: Long Shot\nAngle: High Angle Shot\nColors: Blue\nFocal Lengths: Standard Lens"
        labels = gr.Textbox(given, label="True labels, one a line", lines=5)
    with gr.Accordion("All the labels", open=False):
        for dimension, known in LABELS.items():
            markup(views.note(f"{dimension}: {', '.join(known)}"))
    _controls(scoring, [description, labels, protocol_choice()])


def _clip_files(kinds: str) -> list[gr.File]:
    with gr.Row():
        return [clip_file(role, f"{role.capitalize()} {kinds}") for role in ("generated", "original")]


def _clips(files: Mapping[str, Path], box: uploads.Inbox, **options: Any) -> Scored:
    def scoring() -> Result:
        made, original = (
            [generation.check_clip(file, f"The {role} file", needs_video="clip_model" in options)]
            for role, file in files.items()
        )
        return generation.score_rows(made, original, workers=uploads.WORKERS, **options)

    return scored_clips(files, box, scoring, options.get("pose_format"), options.get("reference_pose_format"))


def _path_page() -> None:
    def scoring(
        generated: str | None, original: str | None, protocol: str, form: str = "", original_form: str = ""
    ) -> Scored:
        formats = {"pose_format": form or None, "reference_pose_format": original_form or None}
        with uploads.inbox() as box:
            return _clips(box.take_pair(generated, original), box, protocol=protocol, **formats)

    def example(protocol: str) -> Scored:
        with uploads.inbox() as box:
            return _clips(examples.clip_pair("reversed"), box, protocol=protocol)

    files = _clip_files("video or poses")
    with gr.Row():
        protocol, pose_formats = protocol_choice(), [pose_format_choice(), reference_pose_format_choice()]
    _controls(scoring, [*files, protocol], example, pose_formats)
    markup(views.footer())


def _clip_model() -> tuple[str, str | None]:
    """Load the model before any visitor comes. Give its name, and why it cannot be had, if so."""
    name = os.environ.get("CINETECHBENCH_CLIP_MODEL") or DEFAULT_CLIP_MODEL
    try:
        load_clip(choose_clip(name))
    except CineTechBenchError as error:
        log.warning("%s", error)
        return name, f"Nothing can be scored. {error} The owner can name a model in CINETECHBENCH_CLIP_MODEL."
    return name, None


def _likeness_page(model: str, problem: str | None) -> None:
    def measured(choose: Callable[[uploads.Inbox], Mapping[str, Path]]) -> Scored:
        if problem:
            raise InputError(problem)
        with uploads.inbox() as box:
            return _clips(choose(box), box, trajectories=False, clip_model=model)

    def scoring(generated: str | None, original: str | None) -> Scored:
        return measured(lambda box: box.take_pair(generated, original))

    if problem:
        markup(views.problem(problem))
    _controls(scoring, _clip_files("video"), lambda: measured(lambda _: examples.clip_pair("reversed")))
    markup(views.footer())
