"""The app's tabs and API endpoints."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import gradio as gr

from ..errors import InputError
from ..records import TASK_CONFIGS
from ..reporting.scorecard import read_results
from ..reporting.views import VIEWS
from . import examples, uploads, views, wiring
from .scorer import TEXT_LIMITS_MB, TEXT_TASKS, Scored, Scorer, against_words, footage_of, score_clips, shots_in
from .visits import Outcome, Visit
from .wiring import Page, Pane, endpoint, file_box, hidden, in_browser, markup, nonce, on, or_problem, output

_SHORTCUTS = {
    "qa": ("Score answers", "Can a model name the technique in a still or a clip, among several options?"),
    "description": ("Score descriptions", "Does it name the right techniques when it describes a shot freely?"),
    "generation": ("Look at a video", "How does the camera move in your video, and is that the movement you wanted?"),
    "compare": ("Compare models", "Which model is better, and is the gap more than noise?"),
}


def page(scorer: Scorer) -> None:
    shared = Page()
    markup("header", scorer)
    with gr.Tabs() as tabs:
        if scorer.board:
            with gr.Tab("Leaderboard", id="board"):
                table = markup("working", elem_id="board")
                on(None, lambda: or_problem(views.leaderboard, scorer), None, table, "text")
        with gr.Tab("Start", id="start"):
            _start_tab(shared, scorer, tabs)
        for task in TEXT_TASKS:
            with gr.Tab(VIEWS[task].title, id=task) as tab:
                _text_tab(shared, scorer, tab, task)
        with gr.Tab("Camera", id="generation") as tab:
            _camera_tab(shared, scorer, tab)
        with gr.Tab("Compare", id="compare") as tab:
            _compare_tab(shared, scorer, tab)
    markup("footer", uploads)

    def of_pair(generated: str | None, original: str | None) -> Scored:
        return score_clips(scorer.against_original, [generated, original], with_videos=False)

    # The endpoints have their own hidden inputs, so that a change to the tabs does not change the API.
    with gr.Column(visible=False):
        for task in TEXT_TASKS:
            endpoint(f"score_{task}", partial(scorer.text, task), gr.File(label="file"), "text")
        endpoint("score_generation", of_pair, [gr.File(label="generated"), gr.File(label="original")], "camera")
        endpoint("shots", shots_in, gr.File(label="video"), "camera", "a row for each shot")


def _benchmark_choice(scorer: Scorer, task: str) -> gr.Radio:
    names = [name for name, source in scorer.sources.items() if {*source.configs} & {*TASK_CONFIGS[task]}]
    choices = list(dict.fromkeys([scorer.data_name, *names]))
    return gr.Radio(choices, value=choices[0], label="Benchmark", scale=3, min_width=280, visible=len(choices) > 1)


def _start_tab(page: Page, scorer: Scorer, tabs: gr.Tabs) -> None:
    markup("introduction", scorer)
    example = gr.Button("Show me a result", variant="primary", elem_id="start-example")
    Pane(page, [], lambda: views.preview(examples.text(scorer, "qa")), [output("start-answers")], button=example)
    Pane(page, [], lambda: views.preview(examples.camera(scorer, "reversed")), [output("start-camera")], button=example)

    with gr.Row(equal_height=True):
        for tab, (label, question) in _SHORTCUTS.items():
            with gr.Column(min_width=150, elem_classes="shortcut"):
                on(gr.Button(label, size="md").click, partial(gr.Tabs, selected=tab), None, tabs)
                markup("note", question)

    markup("steps")
    with gr.Row(elem_classes="controls"):
        benchmark, get = _benchmark_choice(scorer, "qa"), gr.Button("Get the questions", size="md")
    Pane(page, [benchmark], partial(views.questions, scorer), [output("questions")], button=get)


def _text_tab(page: Page, scorer: Scorer, tab: gr.Tab, task: str) -> None:
    markup("file_help", views.download("example file", f"sample-{task}.jsonl", examples.replies_file(scorer, task)))
    with gr.Row():
        file = file_box(task, f"A model's {VIEWS[task].title.lower()}", TEXT_LIMITS_MB[task])
        with gr.Column(min_width=280):
            benchmark, protocol = _benchmark_choice(scorer, task), wiring.protocol_choice()
    example = gr.Button("Try an example", size="md")
    if task == "description":
        with gr.Accordion("Or judge one typed description", open=False):
            typed = gr.Textbox(examples.TYPED, label="Description", lines=3, max_lines=12)
            judge = gr.Button("Judge", size="md")
            Pane(page, [typed], views.judged, [output("typed-result")], button=judge)
    summary = output(f"{task}-result")
    with gr.Column(elem_classes="item-browser"):  # the style sheet hides it while it has no items
        with gr.Row():
            verdict = gr.Radio(list(views.FILTERS), value="All", label="Verdict", scale=2, min_width=280)
            dimension = gr.Dropdown(["All"], label="Dimension", filterable=False)
        items, number = output(f"{task}-items"), gr.Number(0, precision=0, visible=False)
        with gr.Row():
            back, forward = (gr.Button(word, size="md", min_width=100) for word in ("Previous", "Next"))

    def work(upload: str | None, data_name: str, protocol: str) -> Outcome:
        return scorer.text(task, upload, data_name, protocol) if upload else ""

    def draw(scored: Scored, verdict: str, dimension: str, number: int) -> list[str]:
        return [views.summary(scored), views.items(scored, verdict, dimension, number)]

    def dimension_choices(token: str, revision: str) -> Any:
        outcome = next((job.outcome for job in page.visits.of(token).jobs if job.revision == revision), None)
        if not isinstance(outcome, Scored):
            return gr.skip()
        return gr.Dropdown(["All", *dict.fromkeys(each.dimension for view in outcome.items for each in view.findings)])

    shown = {example: lambda _file, _data_name, protocol: examples.text(scorer, task, protocol)}
    inputs, options = [file, benchmark, protocol], [verdict, dimension, number]
    pane = Pane(page, inputs, work, [summary, items], draw, examples=shown, options=options, tab=tab)
    on(summary.change, dimension_choices, [page.token, pane.revision], dimension)
    in_browser(pane.revision.change, "() => ['All', 'All', 0]", None, options)
    in_browser([verdict.input, dimension.input], "() => 0", None, number)
    position = f"document.querySelector('#{task}-items .position').dataset"
    in_browser(back.click, f"() => Number({position}.previous)", None, number)
    in_browser(forward.click, f"() => Number({position}.next)", None, number)


def _camera_tab(page: Page, scorer: Scorer, tab: gr.Tab) -> None:
    markup("camera_help")
    with gr.Row():
        files = [file_box("generated", "Your video"), file_box("original", "Its original (optional)")]
    with gr.Row(elem_classes="controls"):
        label = "Or the movement that you wanted, in words"
        target = gr.Textbox(label=label, placeholder="the camera slowly dollies in", scale=4, min_width=280)
        check = gr.Button("Check the movement", size="md", min_width=170)
    with gr.Accordion("Protocol and pose format", open=False), gr.Row():
        settings = [wiring.protocol_choice(of_paths=True), *wiring.pose_format_choices()]

    def work(video: str | None, original: str | None, words: str, protocol: str, *formats: str) -> Outcome:
        if not video:
            return views.render("note", "Now upload your own video, to hold against this.") if original or words else ""
        if original:
            scored = score_clips(scorer.against_original, [video, original], protocol, *formats)
            return replace(scored, note="The original is used in place of your words.") if words.strip() else scored
        if words.strip():
            return score_clips(partial(against_words, words), [video], pose_format=formats[0])
        with uploads.inbox() as box:
            return views.timeline(footage_of(box.take_video(video)))

    def pair(generator: str, _video: None, _original: None, _words: str, protocol: str, *_formats: str) -> Outcome:
        return examples.camera(scorer, generator, protocol)

    works: dict[str, Callable[..., Outcome]] = {"shots": lambda *_: views.timeline(examples.reel())}
    works |= {generator: partial(pair, generator) for generator in examples.GENERATORS}
    with gr.Row():
        shown = {gr.Button(f"Example: {name}", size="md", min_width=140): call for name, call in works.items()}
    Pane(page, [*files, target, *settings], work, [output("generation-result")], button=check, examples=shown, tab=tab)


def _compare_tab(page: Page, scorer: Scorer, tab: gr.Tab) -> None:
    """Its buttons change the store and draw nothing. One listener draws the store, after each change."""
    markup("compare_help", uploads)
    with gr.Row():
        files = file_box("compare", "Results or scorecards", uploads.MAX_FILE_MB, many=True)
        with gr.Column(min_width=280):
            example, clear = gr.Button("Try an example", size="md"), gr.Button("Start again", size="md")
    with gr.Row(visible=False, elem_classes="controls") as editor:
        chosen = gr.Dropdown([], value=None, label="Result", filterable=False, scale=3, min_width=260)
        name = gr.Textbox(label="New name", scale=2, min_width=160)
        rename, remove = (gr.Button(word, size="md", min_width=90) for word in ("Rename", "Remove"))
    with gr.Column(elem_id="compare-result"):
        problems, table = output("compare-problems"), output("compare-table")
    changed, confirmed, drawn_keys = hidden(), hidden(), gr.State([])

    def add_file(visit: Visit, file: Any) -> None:
        if len(visit.kept) >= (most := uploads.MAX_RESULTS):
            raise InputError(f"This app compares at most {most} results or scorecards. Remove some, or add fewer.")
        with uploads.inbox(scorer.hidden) as box:
            visit.keep(read_results(box.take(uploads.path_of(file), uploads.MAX_FILE_MB)))

    def add_examples(visit: Visit) -> None:
        for results in examples.rivals(scorer):
            visit.keep(results)

    def change(action: Callable[..., None], token: str, *values: Any) -> tuple[str, str]:
        return or_problem(action, page.visits.of(token), *values) or "", nonce()

    def add_files(token: str, given: Any) -> tuple[str, str]:
        return "".join(change(add_file, token, file)[0] for file in given or ()), nonce()

    def draw(token: str, key: str | None) -> tuple[Any, ...]:
        kept = page.visits.of(token).kept
        keys, choices = [each.key for each in kept], [(each.label, each.key) for each in kept]
        listed = gr.Dropdown(choices) if key is None or key in keys else gr.Dropdown(choices, value=None)
        return or_problem(views.comparison, kept), gr.Row(visible=bool(kept)), listed, keys

    def await_jobs(token: str, keys: list[str]) -> Any:
        """Draw again when work that was started in another tab is done."""
        visit = page.visits.of(token)
        for job in visit.jobs:
            job.done.wait()
        return gr.skip() if keys == [each.key for each in visit.kept] else nonce()

    question = "Delete all your results, in every tab? This cannot be undone."
    in_browser(clear.click, f"last => confirm('{question}') ? randomId() : last", confirmed, confirmed)
    on(files.upload, add_files, [page.token, files], [problems, changed], "text", trigger_mode="multiple")
    for triggers, action, inputs in (
        (example.click, add_examples, []),
        ([rename.click, name.submit], Visit.rename, [chosen, name]),
        (remove.click, Visit.remove, [chosen]),
        (confirmed.change, Visit.remove_all, []),
    ):
        on(triggers, partial(change, action), [page.token, *inputs], [problems, changed], "text", trigger_mode="once")
    drawing = on([tab.select, changed.change], draw, [page.token, chosen], [table, editor, chosen, drawn_keys], "text")
    drawing.then(await_jobs, [page.token, drawn_keys], changed, **wiring.private("camera"))
