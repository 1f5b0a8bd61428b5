"""The tab for one video: by itself, against its original, or against a movement in words."""

from dataclasses import replace
from functools import partial

import gradio as gr

from .. import examples, footage, views
from ..scorer import Scored
from ..wiring import (
    Page,
    blank_on,
    clip_file,
    markup,
    on,
    or_problem,
    output,
    pose_format_choice,
    protocol_choice,
    reference_pose_format_choice,
)


def camera_tab(page: Page) -> None:
    scorer = page.scorer
    markup(views.camera_help())
    with gr.Row():
        video = clip_file("generated", "Your video")
        original = clip_file("original", "Its original (optional)")
    with gr.Row(elem_classes="controls"):
        target = gr.Textbox(
            label="Or the movement that you wanted, in words",
            placeholder="the camera slowly dollies in",
            scale=4,
            min_width=280,
        )
        check = gr.Button("Check the movement", size="md", min_width=170)
    with gr.Accordion("Protocol and pose format", open=False), gr.Row():
        protocol, forms = protocol_choice(), [pose_format_choice(), reference_pose_format_choice()]
    with gr.Row():
        alone = gr.Button("Example: shots", size="md", min_width=140)
        pairs = {name: gr.Button(f"Example: {name}", size="md", min_width=140) for name in examples.GENERATORS}
    summary = output("generation-result")

    def kept(token: str, scored: Scored) -> str:
        return views.summary(replace(scored, result=page.visits.of(token).keep([scored.result]).results[0]))

    def from_files(token: str, video: str | None, original: str | None, words: str, protocol: str, *chosen: str) -> str:
        formats = [each or None for each in chosen]
        if not video:
            return views.note("Now upload your own video, to hold against this.") if original or words else ""
        if original:
            unused = views.note("The original is used in place of your words.") if words.strip() else ""
            return or_problem(lambda: unused + kept(token, scorer.camera(video, original, protocol, *formats)))
        if words.strip():
            return or_problem(lambda: kept(token, scorer.aimed(video, words, formats[0])))
        return or_problem(lambda: views.timeline(footage.look_at(video)))

    def from_pair(generator: str, token: str, protocol: str) -> list[str | None]:
        return [or_problem(lambda: kept(token, examples.camera(scorer, generator, protocol))), None, None]

    def from_reel() -> list[str | None]:
        return [or_problem(lambda: views.timeline(examples.reel())), None, None]

    changes = [
        video.upload,
        video.clear,
        original.upload,
        original.clear,
        protocol.input,
        *(each.input for each in forms),
    ]
    inputs, outputs = [page.token, video, original, target, protocol, *forms], [summary, video, original]
    blank_on([*changes, target.change], summary)
    on([*changes, target.submit, check.click], from_files, inputs, summary, "camera")
    on(alone.click, from_reel, None, outputs, "camera")
    for generator, button in pairs.items():
        on(button.click, partial(from_pair, generator), [page.token, protocol], outputs, "camera")
