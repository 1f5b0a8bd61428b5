"""The inputs and the kinds of listener that the tabs and the metric widgets share."""

import html
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

import gradio as gr

from ..errors import CineTechBenchError
from ..formats.poses import POSE_FORMATS
from ..records import PROTOCOLS, TASK_CONFIGS
from . import views
from .remedies import in_a_browser
from .scorer import Scorer
from .visits import Visits

UPLOAD_HEIGHT = 150
# Each lane has its own workers, so that a long video holds up no table. Videos then wait for `video_turn`.
_LANES: dict[str, dict[str, Any]] = {
    lane: {"concurrency_id": lane, "concurrency_limit": limit}
    for lane, limit in (("text", 4), ("camera", 24), ("light", 4))
}


@dataclass(frozen=True)
class Page:
    """What the tabs share."""

    scorer: Scorer
    visits: Visits
    token: gr.Textbox  # names the visit
    loaded: Any  # the trigger for when the token is there


def on_load(script: str, target: gr.Textbox) -> Any:
    """Fill a hidden box in the browser as the page opens, and give the trigger that follows."""
    gr.on(None, None, None, target, js=script, api_visibility="private")
    return target.change


def blank_on(triggers: Sequence[Any], target: gr.HTML) -> None:
    """Take a result away in the browser itself, as soon as what it was made from changes."""
    gr.on(triggers, None, None, target, js="() => ''", api_visibility="private")


def on(triggers: Any, call: Callable[..., Any], inputs: Any, outputs: Any, lane: str) -> None:
    """Listen for the page's own use, which is no part of the API."""
    gr.on(
        triggers,
        call,
        inputs,
        outputs,
        api_visibility="private",
        trigger_mode="always_last",
        show_progress="hidden" if lane == "light" else "full",
        show_progress_on=outputs[0] if isinstance(outputs, list) else outputs,
        **_LANES[lane],
    )


def endpoint(
    name: str,
    call: Callable[..., Mapping[str, Any]],
    inputs: Sequence[Any],
    lane: str,
    about: str = "Returns the result JSON.",
) -> None:
    @wraps(call)  # the API takes its parameters' names from the function
    def answer(*values: Any) -> Any:
        try:
            document = json.dumps(call(*values), ensure_ascii=False)
        except CineTechBenchError as error:
            raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from None
        return json.loads(document.encode(errors="replace"))  # Gradio cannot send half of a surrogate pair

    result = gr.JSON(label="result", visible=False)
    gr.Button(visible=False).click(answer, inputs, result, api_name=name, api_description=about, **_LANES[lane])


def or_problem(render: Callable[[], str]) -> str:
    try:
        return render()
    except CineTechBenchError as error:
        return views.problem(in_a_browser(error))


def protocol_choice() -> gr.Radio:
    info = "The scoring rules. “standard” is this package's; “paper” repeats the authors' scripts, quirks included."
    return gr.Radio(PROTOCOLS, value="standard", label="Protocol", info=info)


def pose_format_choice() -> gr.Dropdown:
    info = "A file of camera poses may stand in for a video. This is needed only where the file leaves its form open."
    choices = [("from the file", ""), *((name, name) for name in POSE_FORMATS)]
    return gr.Dropdown(choices, value="", label="Pose format", info=info, filterable=False)


def reference_pose_format_choice() -> gr.Dropdown:
    choices = [("the same", ""), *((name, name) for name in POSE_FORMATS)]
    return gr.Dropdown(choices, value="", label="Original's pose format", filterable=False)


def benchmark_choice(scorer: Scorer, task: str) -> gr.Radio:
    names = [name for name, source in scorer.sources.items() if {*source.configs} & {*TASK_CONFIGS[task]}]
    choices = list(dict.fromkeys([scorer.data_name, *names]))
    return gr.Radio(
        choices, value=scorer.data_name, label="Benchmark", scale=3, min_width=280, visible=len(choices) > 1
    )


def clip_file(role: str, label: str) -> gr.File:
    return gr.File(label=label, height=UPLOAD_HEIGHT, min_width=280, elem_id=f"{role}-file")


def output(name: str, least_height: int | None = 70) -> gr.HTML:
    return gr.HTML(elem_id=name, apply_default_css=False, min_height=least_height)


def markup(content: str) -> gr.HTML:
    return gr.HTML(content, apply_default_css=False)
