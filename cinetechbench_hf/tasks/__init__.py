"""The calls that join the other layers, and the table of tasks."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..results import Result
    from .task import Task

# Each module holds a TASK. They load on demand, so that scoring answers imports nothing about video.
TASKS = {"qa": ".qa.task", "description": ".description.task", "generation": ".generation.task"}


def task_named(name: str) -> "Task":
    task: Task = import_module(TASKS[name], __package__).TASK
    return task


def score_function(task: str) -> Callable[..., "Result"]:
    return task_named(task).score
