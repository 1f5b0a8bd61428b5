"""Fill the parts of the manual that come from the code: python docs/generate.py

A page asks for a part with `<!-- generated: NAME [ARGUMENT] -->` and `<!-- end -->`. Only what lies between changes.
"""

import argparse
import inspect
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cinetechbench_hf
from cinetechbench_hf.cli.main import COMMANDS, add_arguments
from cinetechbench_hf.metric_specs import METRICS

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_PART = re.compile(r"^(<!-- generated: (.+?) -->\n).*?^(<!-- end -->)$", re.DOTALL | re.MULTILINE)


def commands() -> str:
    """List each command's arguments. A flag that several commands have, all with one meaning, is described once."""
    parsers = {name: parser_of(name) for name in COMMANDS}
    uses = defaultdict(list)
    for parser in parsers.values():
        for action in parser._actions:
            if action.option_strings:
                uses[action.option_strings[0]].append(_entry(action))
    shared = [entries[0] for entries in uses.values() if len(entries) > 1 and len(set(entries)) == 1]
    sections = [_command(name, parser, shared) for name, parser in parsers.items()]
    return "\n\n".join([*sections, "## Shared options", "\n".join(shared)])


def parser_of(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add_arguments(parser, command)
    return parser


def _command(name: str, parser: argparse.ArgumentParser, shared: list[str]) -> str:
    usage = " ".join(["cinetechbench", name, *(_spelling(action) for action in parser._actions if action.required)])
    own = [_entry(action) for action in parser._actions if action.help and _entry(action) not in shared]
    others = [f"`{action.option_strings[0]}`" for action in parser._actions if _entry(action) in shared]
    paragraphs = [
        f"## {name}",
        f"Use `{usage}` to {COMMANDS[name][1]}.",
        "\n".join(own),
        f"It also takes {', '.join(others)}." if others else "",
        parser.epilog,
    ]
    return "\n\n".join(filter(None, paragraphs))


def _spelling(action: argparse.Action) -> str:
    value = action.metavar or (f"{{{','.join(map(str, action.choices))}}}" if action.choices else action.dest.upper())
    values = [] if action.nargs == 0 else [f"{value}..." if action.nargs == "+" else str(value)]
    return " ".join([*action.option_strings[:1], *values])


def _entry(action: argparse.Action) -> str:
    return f"- `{_spelling(action)}`: {(action.help or '') % vars(action)}".replace("$", r"\$")


def python() -> str:
    return "\n\n".join(_call(name) for name in cinetechbench_hf.__all__ if not name.startswith("_"))


def _call(name: str) -> str:
    value = getattr(cinetechbench_hf, name)
    text = re.sub(r"\n\n>>> .*", "", inspect.getdoc(value) or "", flags=re.DOTALL)
    if inspect.isclass(value):
        return f"### {name}\n\n{text}"
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(value).parameters.values()]
    return f"### {name}\n\n`{name}{inspect.Signature(bare)}`\n\n{text}"


def metrics() -> str:
    rows = (
        f"| `{spec.key}` | {spec.unit}{' ↓' if spec.lower_is_better else ''} | **{spec.title}.** {spec.meaning} |"
        for spec in METRICS
    )
    return "\n".join(["| Key | Unit | Meaning |", "|---|---|---|", *rows])


def include(path: str) -> str:
    return f"```python\n{(ROOT / path).read_text('utf-8')}```"


PARTS: dict[str, Callable[..., str]] = {"commands": commands, "python": python, "metrics": metrics, "include": include}


def expanded(page: str) -> str:
    def fill(match: re.Match[str]) -> str:
        name, *arguments = match[2].split()
        return f"{match[1]}{PARTS[name](*arguments)}\n{match[3]}"

    return _PART.sub(fill, page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(expanded(path.read_text("utf-8")), "utf-8", newline="\n")
