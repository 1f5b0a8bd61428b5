"""The pane, which ties a view to its inputs, and the controls that the tabs and the metric pages share."""

import html
import json
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from functools import partial, wraps
from typing import Any, TypeVar

import gradio as gr

from ..errors import CineTechBenchError, gist
from ..feedback import log
from ..formats.poses import POSE_FORMATS
from ..records import PATH_PROTOCOLS, PROTOCOLS
from . import uploads, views
from .scorer import Scored
from .visits import Job, Outcome, Visits

T = TypeVar("T")

# Each lane has its own threads, so that a long video holds up no table.
LANE_THREADS = {"text": 4, "camera": 24, "draw": 24}
_POLL_SECONDS = 0.5  # the longest that a request for old inputs delays the one for new inputs


def on(triggers: Any, call: Callable[..., Any], inputs: Any, outputs: Any, lane: str = "draw", **options: Any) -> Any:
    return gr.on(triggers, call, inputs, outputs, **(private(lane) | options))


def private(lane: str) -> dict[str, Any]:
    """Give the options of a listener that is for the page's own use, and no part of the API."""
    return {"api_visibility": "private", "trigger_mode": "always_last", "show_progress": "hidden", **_in_lane(lane)}


def in_browser(triggers: Any, script: str, inputs: Any, outputs: Any) -> None:
    """Listen in the browser, where events keep their order and take no time."""
    gr.on(triggers, None, inputs, outputs, js=script, api_visibility="private")


def _in_lane(lane: str) -> dict[str, Any]:
    return {"concurrency_id": lane, "concurrency_limit": LANE_THREADS[lane]}


def endpoint(name: str, call: Callable[..., Any], inputs: Any, lane: str, about: str = "the result JSON") -> None:
    @wraps(call)  # the API takes its parameters' names from the function
    def answer(*values: Any) -> Any:
        try:
            given = call(*values)
        except CineTechBenchError as error:
            raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from None
        document = json.dumps(given.result.to_dict() if isinstance(given, Scored) else given, ensure_ascii=False)
        return json.loads(document.encode(errors="replace"))  # Gradio cannot send half of a surrogate pair

    button, result = gr.Button(visible=False), gr.JSON(label="result", visible=False)
    button.click(answer, inputs, result, api_name=name, api_description=f"Returns {about}.", **_in_lane(lane))


def or_problem(work: Callable[..., T], *arguments: Any) -> T | str:
    try:
        return work(*arguments)
    except CineTechBenchError as error:
        return views.render("problem", uploads.for_visitor(error))
    except CancelledError:
        raise
    except Exception as error:  # in a background job, nothing else would report it
        log.exception("A request failed: %s", gist(error))
        return views.render("problem", "The app failed on this. Its log has the cause.")


class Page:
    """What the panes of one page share."""

    def __init__(self) -> None:
        self.visits = Visits()
        self.token = hidden()
        in_browser(None, "() => visitToken()", None, self.token)


class Pane:
    """A view that is drawn from the visitor's store and the present inputs, and from nothing else.

    Each change of an input gives the pane a new revision and clears the view, both in the browser. The server keeps
    one job for that revision, and drops the job of the one before. The browser polls for a drawing, and shows it only
    if its revision is still the present one.

    `work` takes the inputs' values, with a path or None for each file. `draw` takes its result and the values of
    `options`, and gives a value for each of `outputs`. `examples` has a button for each example, and what to do in
    place of `work` while that one is chosen.
    """

    def __init__(
        self,
        page: Page,
        inputs: Sequence[Any],
        work: Callable[..., Outcome],
        outputs: Sequence[gr.HTML],
        draw: Callable[..., Sequence[str]] = lambda scored: [views.summary(scored)],
        *,
        button: gr.Button | None = None,
        examples: Mapping[gr.Button, Callable[..., Outcome]] | None = None,
        options: Sequence[Any] = (),
        tab: gr.Tab | None = None,
    ) -> None:
        self._visits, self._inputs, self._outputs, self._draw = page.visits, inputs, outputs, draw
        self._name = str(outputs[0].elem_id)
        self._works = {"": work} | {str(each.value): call for each, call in (examples or {}).items()}
        self.revision, self._example = hidden(), hidden()

        files = [each for each in inputs if isinstance(each, gr.HTML)]
        texts = [each for each in inputs if isinstance(each, gr.Textbox)]
        for each in inputs:
            if each in texts:  # they wait for the button, so that half a sentence is not scored
                script = f"() => ifTyping({json.dumps([*self._filled([]), '', ''])})"
                in_browser(each.change, script, None, [*outputs, self._example, self.revision])
            else:
                self._revise(each.input, {self._example: ""} if each in files else {})
        if button:
            self._revise([button.click, *(each.submit for each in texts)], {})
        for each in examples or {}:
            self._revise(each.click, {self._example: each.value} | dict.fromkeys(files, ()) | dict.fromkeys(texts, ""))

        drawn, again, previous = gr.JSON(visible=False), hidden(), gr.State("")
        triggers = [self.revision.change, again.change, *(each.change for each in options)]
        if tab:  # the store may have changed meanwhile
            triggers.append(tab.select)
        given = [page.token, previous, self.revision, self._example, *inputs, *options]
        on(triggers, self._poll, given, [drawn, again, previous]).then(
            None, [drawn, self.revision], outputs, js=f"(drawn, revision) => ifCurrent(drawn, revision, {len(outputs)})"
        )
        on(page.token.change, self._restore, page.token, [self._example, *inputs, self.revision])

    def _revise(self, triggers: Any, values: Mapping[Any, Any]) -> None:
        """On these triggers, give these components these values, and start a new revision."""
        known = json.dumps([*values.values(), *self._filled([views.render("working")])])
        # The revision comes last, since its listener reads the others as soon as it changes.
        in_browser(triggers, f"() => [...{known}, randomId()]", None, [*values, *self._outputs, self.revision])

    def _filled(self, first: Sequence[str]) -> list[str]:
        return [*first, *[""] * (len(self._outputs) - len(first))]

    def _poll(self, token: str, previous: str, revision: str, example: str, *values: Any) -> tuple[Any, Any, str]:
        """Give the drawing, a new value that makes the browser ask again if need be, and the revision."""
        visit, inputs, options = self._visits.of(token), values[: len(self._inputs)], values[len(self._inputs) :]
        files = [value or [] for box, value in zip(self._inputs, inputs, strict=True) if isinstance(box, gr.HTML)]
        if previous != revision:
            visit.drop(previous)
        if not revision or any("sending" in file for chosen in files for file in chosen):
            return gr.skip(), gr.skip(), revision

        job = Job(self._name, revision, [example, *inputs], subject=ascii([self._name, example, files]))
        job = visit.start(job, partial(or_problem, self._work, example, inputs))
        if not job.done.wait(_POLL_SECONDS) or job.cancelled.is_set():
            return {"revision": revision, "views": self._filled([views.render("working")])}, nonce(), revision
        outcome = visit.outcome(job)
        if isinstance(outcome, Scored):
            shown = self._draw(outcome, *options)
        else:
            shown = [views.render("note", "This result was removed from Compare.") if outcome is None else outcome]
        return {"revision": revision, "views": self._filled(shown)}, gr.skip(), revision

    def _work(self, example: str, values: Sequence[Any]) -> Outcome:
        given = zip(self._inputs, values, strict=True)
        return self._works[example](*(_path_in(value) if isinstance(box, gr.HTML) else value for box, value in given))

    def _restore(self, token: str) -> Any:
        """After a reload, put the last inputs back. The view follows from them."""
        jobs = [job for job in self._visits.of(token).jobs if job.pane == self._name]
        if not jobs or (jobs[-1].done.is_set() and jobs[-1].outcome is None):
            return gr.skip()
        return [*jobs[-1].inputs, jobs[-1].revision]


def _path_in(files: Any) -> str | None:
    return uploads.path_of(files[0]) if files else None


def file_box(name: str, label: str, limit_mb: int = uploads.MAX_VIDEO_MB, *, many: bool = False) -> gr.HTML:
    """Give an upload whose value is a list of {name, size, limit_mb, path}, for `uploads.path_of`.

    gr.File tells no listener of a file over the limit, has one limit for all, and cannot show a file that has expired.
    """
    return gr.HTML(
        html_template=views.render("file_box", label, limit_mb, many),
        js_on_load="fileBox(element, props, trigger, upload, watch)",
        elem_id=f"{name}-file",
        apply_default_css=False,
        min_width=280,
    )


def protocol_choice(*, of_paths: bool = False) -> gr.Radio:
    info = "The scoring rules. “standard” is this package's; “paper” repeats the authors' scripts, quirks included."
    if of_paths:
        info += " “cami2v” is for comparing with papers that score against commanded poses."
    return gr.Radio(PATH_PROTOCOLS if of_paths else PROTOCOLS, value="standard", label="Protocol", info=info)


def pose_format_choices() -> list[gr.Dropdown]:
    info = "A file of camera poses may stand in for a video. This is needed only where the file leaves its form open."
    known = [(name, name) for name in POSE_FORMATS]
    return [
        gr.Dropdown([("from the file", ""), *known], value="", label="Pose format", info=info, filterable=False),
        gr.Dropdown([("the same", ""), *known], value="", label="Original's pose format", filterable=False),
    ]


def output(name: str) -> gr.HTML:
    return gr.HTML(elem_id=name, apply_default_css=False)


def markup(macro: str, *arguments: Any, elem_id: str | None = None) -> gr.HTML:
    return gr.HTML(views.render(macro, *arguments), elem_id=elem_id, apply_default_css=False)


def hidden() -> gr.Textbox:
    return gr.Textbox("", visible=False)


def nonce() -> str:
    """Give a value that a hidden box has not had, so that its listeners run."""
    return str(time.time_ns())
