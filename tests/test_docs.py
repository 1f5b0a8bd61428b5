"""The manual is current, its examples work, and its links lead somewhere."""

import ast
import json
import re
import shlex
from dataclasses import dataclass

import pytest

from cinetechbench_hf.cli.main import build_parser
from docs.generate import PAGES, ROOT, expanded
from tests.models.chat_server import ChatServer

CARDS = [*ROOT.glob("metrics/*/README.md"), ROOT / "space_app/README.md", ROOT / "dataset_card/card.md.j2"]
BLOCK = re.compile(r"^(<!-- not run: \w.* -->\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)


def named(path):
    return path.relative_to(ROOT).as_posix()


@dataclass
class Example:
    language: str
    text: str
    is_run: bool

    def commands(self):
        """Give each command's words, and the lines of its output that a console block shows."""
        text = self.text.replace("\\\n", "")
        parts = re.split(r"^\$ ", text, flags=re.MULTILINE)[1:] if self.language == "console" else text.splitlines()
        for part in parts:
            line, *shown = part.splitlines()
            for command in line.split(" && "):
                yield shlex.split(command, comments=True), shown


def examples(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [Example(language, text, not excuse) for excuse, language, text in blocks if language != "text"]


def model_and_judge(call):
    sent = json.dumps(call.body)
    if "response_format" in call.body:
        return json.dumps({"ruling": "not mentioned"} if "ruling" in sent else {"labels": ["N/A"]})
    return "B" if re.search(r"\\nB\. ", sent) else "A close-up of a figure in soft light, as the camera pans left."


@pytest.fixture
def newcomer(tmp_path, monkeypatch):
    """An empty folder, and an endpoint in place of OpenAI's."""
    monkeypatch.chdir(tmp_path)
    with ChatServer(model_and_judge) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "made-up")
        yield


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_generated_parts_are_current(page):
    text = page.read_text("utf-8")
    assert text == expanded(text), "Run: python docs/generate.py"


def test_only_the_text_between_markers_is_generated():
    page = expanded("Before.\n<!-- generated: metrics -->\nStale.\n<!-- end -->\nAfter.\n")
    assert page.startswith("Before.\n") and page.endswith("<!-- end -->\nAfter.\n")
    assert "`accuracy`" in page and "Stale." not in page


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=named)
@pytest.mark.slow
def test_examples_work_in_order(page, newcomer, cli):
    names = {}
    for example in examples(page):
        assert example.language in ("python", "bash", "console")
        if not example.is_run:
            check_without_running(example)
        elif example.language == "python":
            exec(compile(example.text, named(page), "exec"), names)
        else:
            for (program, *arguments), shown in example.commands():
                assert program == "cinetechbench"
                outcome = cli(*arguments)
                assert outcome.status == 0, f"{arguments}: {outcome.err}"
                printed = [line.split() for line in outcome.out.splitlines()]
                assert not [line for line in shown if line.split() not in printed], outcome.out


def check_without_running(example):
    if example.language == "python":
        ast.parse(example.text)
        return
    for (program, *arguments), _ in example.commands():
        if program == "cinetechbench":
            build_parser(arguments).parse_args(arguments)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"^#+ (.+)", prose(target), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES + CARDS, ids=named)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert not [link for link in links if not leads_somewhere(link, page)]


def test_pages_named_in_the_source_exist():
    folders = ("cinetechbench_hf", "metrics", "space_app", "dataset_card", "tests")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    mentions = {
        (named(source), link)
        for source in sources + CARDS
        for link in re.findall(r"(?<![\w/])docs/[\w/-]+\.md(?:#[\w-]+)?", source.read_text("utf-8"))
    }
    assert not [mention for mention in mentions if not leads_somewhere(mention[1], ROOT / "README.md")]


def test_files_and_benchmarks_named_in_the_manual_exist():
    text = "\n".join(map(prose, PAGES))
    paths = re.findall(r"`(?:pytest )?((?:tests|\.ci|cinetechbench_hf)/[\w/.]+)", text)
    benchmarks = [f"tests/benchmarks/{name}.py" for name in re.findall(r"[Bb]enchmark `([a-z_]+)", text)]
    assert paths and benchmarks
    assert not [path for path in paths + benchmarks if not (ROOT / path).exists()]


def test_the_readme_links_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [named(page) for page in PAGES[1:] if f"({named(page)})" not in readme]
