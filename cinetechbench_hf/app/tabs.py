"""The app's tabs and API endpoints: widgets and wiring, and no arithmetic."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import gradio as gr

from ..errors import CineTechBenchError
from ..reporting.views import VIEWS
from . import examples, footage, uploads, views
from .remedies import in_a_browser
from .scorer import TEXT_TASKS, Scored, Scorer
from .visits import TOKEN_SCRIPT, Visit, Visits
from .wiring import (
    UPLOAD_HEIGHT,
    Page,
    benchmark_choice,
    blank_on,
    clip_file,
    endpoint,
    markup,
    on,
    on_load,
    or_problem,
    output,
    pose_format_choice,
    protocol_choice,
    reference_pose_format_choice,
)


def page(scorer: Scorer) -> None:
    token = gr.Textbox(visible=False)
    shared = Page(scorer, Visits(), token, on_load(TOKEN_SCRIPT, token))
    markup(views.header(scorer))
    with gr.Tabs() as tabs:
        with gr.Tab("Start", id="start"):
            start_tab(shared, tabs)
        with gr.Tab(VIEWS["qa"].title, id="qa"):
            text_tab(shared, "qa")
        with gr.Tab(VIEWS["description"].title, id="description"):
            text_tab(shared, "description", typed_box)
        with gr.Tab("Camera", id="generation"):
            camera_tab(shared)
        with gr.Tab("Compare", id="compare") as tab:
            compare_tab(shared, tab)
    markup(views.footer())
    _endpoints(scorer)


def _endpoints(scorer: Scorer) -> None:
    """They have their own hidden inputs, so that the tabs can change and they do not."""

    def of_text(task: str) -> Callable[[str | None], dict[str, Any]]:
        return lambda file: scorer.text(task, file).result.to_dict()

    def of_pair(generated: str | None, original: str | None) -> dict[str, Any]:
        return scorer.camera(generated, original, with_videos=False).result.to_dict()

    def of_video(video: str | None) -> dict[str, Any]:
        return {"shots": footage.shots_in(video)}

    with gr.Column(visible=False):
        for task in TEXT_TASKS:
            endpoint(f"score_{task}", of_text(task), [gr.File(label="file")], "text")
        endpoint("score_generation", of_pair, [gr.File(label="generated"), gr.File(label="original")], "camera")
        endpoint("shots", of_video, [gr.File(label="video")], "camera", "Returns a row for each shot.")


_WAYS_IN = {
    "qa": ("Score answers", "Can a model name the technique in a still or a clip, among several options?"),
    "description": ("Score descriptions", "Does it name the right techniques when it describes a shot freely?"),
    "generation": ("Look at a video", "How does the camera move in your video, and is that the movement you wanted?"),
    "compare": ("Compare models", "Which model is better, and is the gap more than noise?"),
}


def start_tab(page: Page, tabs: gr.Tabs) -> None:
    scorer = page.scorer
    markup(views.introduction(scorer))
    example = gr.Button("Show me a result", variant="primary", elem_id="start-example")
    answers, camera = output("start-answers", None), output("start-camera", None)
    on(example.click, lambda: views.taster(examples.text(scorer, "qa")), None, answers, "text")
    on(
        example.click,
        lambda: or_problem(lambda: views.taster(examples.camera(scorer, "reversed"))),
        None,
        camera,
        "camera",
    )

    with gr.Row(equal_height=True):
        for tab, (label, question) in _WAYS_IN.items():
            with gr.Column(min_width=150, elem_classes="way-in"):
                on(gr.Button(label, size="md").click, lambda tab=tab: gr.Tabs(selected=tab), None, tabs, "light")
                markup(views.note(question))

    markup(views.steps())
    with gr.Row(elem_classes="controls"):
        benchmark = benchmark_choice(scorer, "qa")
        get = gr.Button("Get the questions", size="md")
    files = output("questions", None)

    def offer(name: str) -> str:
        return or_problem(lambda: views.questions(scorer.sources[name], scorer))

    on([get.click, benchmark.input], offer, benchmark, files, "text")


def text_tab(page: Page, task: str, more: Callable[[], None] = lambda: None) -> None:
    scorer = page.scorer
    markup(views.file_help(scorer, task))
    with gr.Row():
        label = f"A model's {VIEWS[task].title.lower()}"
        file = gr.File(label=label, height=UPLOAD_HEIGHT, min_width=280, elem_id=f"{task}-file")
        with gr.Column(min_width=280):
            benchmark, protocol = benchmark_choice(scorer, task), protocol_choice()
    example = gr.Button("Try an example", size="md")
    more()
    shown, number = gr.State(), gr.State(0)
    summary = output(f"{task}-result")
    with gr.Column(visible=False) as browser:
        with gr.Row():
            verdict = gr.Radio(list(views.FILTERS), value="All", label="Verdict", scale=2, min_width=280)
            dimension = gr.Dropdown([views.ANY_DIMENSION], label="Dimension", filterable=False)
        items = output(f"{task}-items")
        with gr.Row():
            back, forward = (gr.Button(word, size="md", min_width=100) for word in ("Previous", "Next"))
    outputs = [summary, items, browser, shown, number, verdict, dimension]

    def showing(scored: Scored | None, message: str = "") -> list[Any]:
        choices = gr.Dropdown([views.ANY_DIMENSION, *views.dimensions(scored)], value=views.ANY_DIMENSION)
        pages = [views.summary(scored), views.items(scored)[0]] if scored else [message and views.problem(message), ""]
        return [*pages, gr.Column(visible=bool(scored)), scored, 0, "All", choices]

    def score(token: str, scoring: Callable[[], Scored] | None) -> list[Any]:
        visit = page.visits.of(token)
        visit.latest.pop(task, None)
        if scoring is None:
            return showing(None)
        try:
            scored = scoring()
            visit.latest[task] = scored = replace(scored, result=visit.keep([scored.result]).results[0])
            return showing(scored)
        except CineTechBenchError as error:
            return showing(None, in_a_browser(error))

    def from_file(token: str, upload: str | None, benchmark: str, protocol: str) -> list[Any]:
        return score(token, partial(scorer.text, task, upload, protocol, benchmark) if upload else None)

    def from_example(token: str, protocol: str) -> list[Any]:
        return [*score(token, partial(examples.text, scorer, task, protocol)), None]

    def restore(token: str) -> Any:
        scored = page.visits.of(token).latest.get(task)
        return showing(scored) if scored else gr.skip()

    def turn(step: int, scored: Scored | None, at: int, verdict: str, dimension: str) -> tuple[str, int]:
        return views.items(scored, verdict, dimension, at + step if step else 0) if scored else ("", 0)

    changes = [file.upload, file.clear, benchmark.input, protocol.input]
    on(changes, from_file, [page.token, file, benchmark, protocol], outputs, "text")
    on(example.click, from_example, [page.token, protocol], [*outputs, file], "text")
    on(page.loaded, restore, page.token, outputs, "light")
    for triggers, step in (([verdict.input, dimension.input], 0), (back.click, -1), (forward.click, 1)):
        on(triggers, partial(turn, step), [shown, number, verdict, dimension], [items, number], "light")


def typed_box() -> None:
    with gr.Accordion("Or judge one typed description", open=False):
        typed = gr.Textbox(examples.TYPED, label="Description", lines=3, max_lines=12)
        judge = gr.Button("Judge", size="md")
        verdicts = output("typed-result", None)
    blank_on([typed.change], verdicts)
    on(judge.click, lambda text: or_problem(lambda: views.judged(text)), typed, verdicts, "text")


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


def compare_tab(page: Page, tab: gr.Tab) -> None:
    markup(views.compare_help())
    with gr.Row():
        files = gr.File(
            label="Results or scorecards",
            file_count="multiple",
            height=UPLOAD_HEIGHT,
            min_width=280,
            elem_id="compare-file",
        )
        with gr.Column(min_width=280):
            example = gr.Button("Try an example", size="md")
            clear = gr.Button("Start again", size="md")
    with gr.Row(visible=False, elem_classes="controls") as editor:
        chosen = gr.Dropdown([], label="Result", filterable=False, scale=3, min_width=260)
        name = gr.Textbox(label="New name", scale=2, min_width=160)
        rename, remove = (gr.Button(word, size="md", min_width=90) for word in ("Rename", "Remove"))
    table = output("compare-result")

    def after(change: Callable[..., object], token: str, key: str | None, *entered: Any) -> list[Any]:
        """Make a change, show all that is kept, and empty the boxes that the change read."""
        visit, message = page.visits.of(token), ""
        try:
            change(visit, key, *entered)
        except CineTechBenchError as error:
            message = views.problem(in_a_browser(error))
        kept = visit.kept
        choices = gr.Dropdown([(each.label, each.key) for each in kept], value=kept[-1].key if kept else None)
        listing = message + or_problem(lambda: views.comparison(kept))
        return [listing, gr.Row(visible=bool(kept)), choices, *[None] * len(entered)]

    def add_files(visit: Visit, _: object, uploaded: Sequence[str] | None) -> None:
        uploads.check_room(len(visit.kept) + len(uploaded or ()))
        for results in [page.scorer.results(file) for file in uploaded or ()]:
            visit.keep(results)

    def add_examples(visit: Visit, _: object) -> None:
        for results in examples.rivals(page.scorer):
            visit.keep(results)

    changes: list[tuple[Any, Callable[..., object], list[Any]]] = [
        (tab.select, lambda *_: None, []),
        (files.upload, add_files, [files]),
        (example.click, add_examples, []),
        ([rename.click, name.submit], Visit.rename, [name]),
        (remove.click, Visit.remove, []),
        (clear.click, lambda visit, _: visit.forget(), []),
    ]
    for triggers, change, boxes in changes:
        on(triggers, partial(after, change), [page.token, chosen, *boxes], [table, editor, chosen, *boxes], "text")
