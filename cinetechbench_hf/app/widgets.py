"""A small page for each metric module's Space, to try the metric on one item."""

import os
from collections.abc import Callable, Sequence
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
from .scorer import Scored, score_clips
from .server import serve
from .visits import Outcome
from .wiring import Page, Pane, endpoint, file_box, markup, output, pose_format_choices, protocol_choice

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

    def page() -> None:
        markup("widget_header", metric_name, _ABOUT[metric_name])
        pages.get(metric_name, _clip_is_page)()

    serve(page, title=metric_name)


def _pane(work: Callable[..., Outcome], inputs: Sequence[Any], example: Callable[..., Scored] | None = None) -> None:
    with gr.Row():
        button = gr.Button("Compute", variant="primary", size="md")
        shown = {gr.Button("Try an example", size="md"): example} if example else None
    Pane(Page(), inputs, work, [output("result")], lambda one: [views.one_item(one)], button=button, examples=shown)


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
    inputs = [reply, options, answer, dimension, protocol]
    _pane(scoring, inputs)
    endpoint("compute", scoring, inputs, "text")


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
            markup("note", f"{dimension}: {', '.join(known)}")
    inputs = [description, labels, protocol_choice()]
    _pane(scoring, inputs)
    endpoint("compute", scoring, inputs, "text")


def _as_rows(generated: Path, original: Path, **options: Any) -> Result:
    made, wanted = (
        [generation.check_clip(file, f"The {role} file", needs_video="clip_model" in options)]
        for role, file in (("generated", generated), ("original", original))
    )
    return generation.score_rows(made, wanted, **options)


def _clips_page(kinds: str, scoring: Callable[..., Result], settings: Callable[[], list[Any]] = list) -> None:
    """`settings` makes the controls of `score_clips`: the protocol, and then the pose formats."""

    def work(generated: str | None, original: str | None, *values: str) -> Outcome:
        if not (generated and original):
            return views.render("note", "Upload both files.")
        return score_clips(scoring, [generated, original], *values)

    def example(_generated: None, _original: None, *values: str) -> Scored:
        return score_clips(scoring, examples.clip_pair("reversed"), *values[:1])  # videos have no pose format

    def compute(generated: str | None, original: str | None, protocol: str = "standard") -> Scored:
        return score_clips(scoring, [generated, original], protocol, with_videos=False)

    labels = {role: f"{role.capitalize()} {kinds}" for role in ("generated", "original")}
    with gr.Row():
        boxes = [file_box(role, label) for role, label in labels.items()]
    with gr.Row():
        chosen = settings()
    _pane(work, [*boxes, *chosen], example)
    markup("footer", uploads)
    files = [gr.File(label=label, visible=False) for label in labels.values()]
    endpoint("compute", compute, [*files, *chosen[:1]], "camera")


def _path_page() -> None:
    _clips_page("video or poses", _as_rows, lambda: [protocol_choice(of_paths=True), *pose_format_choices()])


def _clip_is_page() -> None:
    """The model is loaded before any visitor comes. If it cannot be had, the page says why."""
    model, problem = os.environ.get("CINETECHBENCH_CLIP_MODEL") or DEFAULT_CLIP_MODEL, ""
    try:
        load_clip(choose_clip(model))
    except CineTechBenchError as error:
        log.warning("%s", error)
        problem = f"Nothing can be scored. {error} The owner can name a model in CINETECHBENCH_CLIP_MODEL."
        markup("problem", problem)

    def scoring(*files: Path, **options: Any) -> Result:
        if problem:
            raise InputError(problem)
        return _as_rows(*files, trajectories=False, clip_model=model, **options)

    _clips_page("video", scoring)
