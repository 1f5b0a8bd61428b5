"""The errors that the command prints without a traceback."""

import re
from collections.abc import Callable, Iterable
from importlib.util import find_spec

# Control characters, bar tabs and line ends; marks that reorder text; and halves of a surrogate pair.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)")
_OPTION = re.compile(r"\{([a-z0-9_]+)(?:=([^{}]+))?\}")


def as_keyword(option: str, value: str | None = None) -> str:
    """Spell an option for Python: `out`, `pose_format="c2w"`, `clip=False`."""
    if value is None:
        return f"`{option}`"
    return f"`{option}={value}`" if value in ("True", "False") or value.isdigit() else f'`{option}="{value}"`'


def as_flag(option: str, value: str | None = None) -> str:
    """Spell an option for the command: --out, --pose-format c2w, --no-clip."""
    # A flag that may be repeated is singular, where Python takes a collection.
    name = re.sub(r"(option|config)s$", r"\1", option).replace("_", "-")
    if value == "False":
        return f"--no-{name}"
    return f"--{name}" if value in (None, "True") else f"--{name} {value}"


class CineTechBenchError(Exception):
    """A failure whose message is written for the user.

    `finding` says what is wrong, and `remedy` what to do about it. The remedy writes each option by its Python
    keyword, as `{out}` or `{pose_format=c2w}`, so that the command, Python and the app can each spell it their way.
    """

    exit_status = 2

    def __init__(self, finding: str, remedy: str = "") -> None:
        super().__init__(finding, remedy)
        self.finding, self.remedy = finding, remedy

    def __str__(self) -> str:
        return self.message(as_keyword)

    @property
    def options(self) -> list[str]:
        """The options that the remedy names."""
        return [found[1] for found in _OPTION.finditer(self.remedy)]

    def message(self, spell: Callable[[str, str | None], str] = as_flag) -> str:
        remedy = _OPTION.sub(lambda found: spell(found[1], found[2]), self.remedy)
        return " ".join(filter(None, (self.finding, remedy)))


class InputError(CineTechBenchError, ValueError):
    """Bad input or usage. The message names the file, the row and the remedy."""


class WrongTaskError(InputError):
    """The file belongs to another task, which `task` names."""

    def __init__(self, finding: str, task: str) -> None:
        super().__init__(finding, f"Use `cinetechbench score {task}`.")
        self.task, self.args = task, (finding, task)  # pickle calls the class with `args`


class TextLimitError(InputError):
    """One text is too long, or repeats itself too much, for the caption metrics."""


class MissingExtraError(CineTechBenchError, ImportError):
    """An optional dependency is not installed."""


class WorkError(CineTechBenchError, RuntimeError):
    """The input was fine, but a model, judge or decoder failed."""

    exit_status = 1


def require_extra(extra: str, *modules: str, purpose: str) -> None:
    """Fail with the install command unless every module is installed. Imports nothing."""
    absent = [module for module in modules if find_spec(module) is None]
    if absent:
        raise MissingExtraError(
            f"{purpose} needs {', '.join(absent)}. Install the '{extra}' extra: "
            f'in a clone of the project, run pip install ".[{extra}]"'
        )


def some(names: Iterable[object], most: int = 5) -> str:
    """List the first few names for a message: "a, b and 7 more"."""
    listed = [shorten(name) for name in names]
    rest = len(listed) - most
    return ", ".join(listed[:most]) + (f" and {rest} more" if rest > 0 else "")


def shorten(value: object, most: int = 100) -> str:
    """Make a user's value fit on one line of a message, without control characters."""
    text = str(value)
    kept = text if len(text) <= most else re.sub(r"\s+\S{0,20}$", "", text[: most + 1])[:most]  # end at a word
    printable = "".join(char if char.isprintable() else repr(char)[1:-1] for char in kept)
    return printable + ("…" if len(text) > most else "")


def escape_controls(text: str) -> str:
    """Spell out the characters that would steer a terminal or damage a page."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def gist(error: BaseException) -> str:
    """Give a library's error as one short line."""
    return shorten(" ".join(str(error).split()) or type(error).__name__, 200)
