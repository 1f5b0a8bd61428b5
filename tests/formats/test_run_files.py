import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cinetechbench_hf.errors import InputError
from cinetechbench_hf.formats.run_files import open_journal, read_rows
from tests.conftest import ROOT


def row(name, text="A", error=None):
    return {"id": name, "prediction": text, "status": "failed" if error else "ok", "error": error, "settings": {}}


def lines(*rows):
    return "".join(json.dumps(each) + "\n" for each in rows)


def add(path, *rows, order=()):
    with open_journal(path, order) as journal:
        journal.accept(list(journal.rows.values()))
        for each in rows:
            journal.add(each)


@given(st.lists(st.text(max_size=12), min_size=1, max_size=3), st.floats(0, 1), st.sampled_from([b"", b"\0" * 40]))
def test_a_file_cut_anywhere_keeps_its_whole_rows_and_takes_new_ones(tmp_path_factory, texts, share, padding):
    path = tmp_path_factory.mktemp("journal") / "run.jsonl"
    rows = [row(f"é{number}", text) for number, text in enumerate(texts)]
    content = lines(*rows)
    end = round(share * len(content))
    path.write_bytes(content[:end].encode() + padding)
    add(path, row("new"))
    assert path.read_text() == lines(*rows[: content[: end + 1].count("\n")], row("new"))


@given(st.binary(max_size=60))
def test_any_bytes_give_rows_or_a_known_error(tmp_path_factory, junk):
    path = tmp_path_factory.mktemp("journal") / "run.jsonl"
    path.write_bytes(lines(row("a")).encode() + junk)
    with suppress(InputError):
        assert read_rows(path)[0] == {"a": row("a")}


def test_the_end_leaves_one_row_per_id_in_order(tmp_path):
    path = tmp_path / "run.jsonl"
    add(path, row("b", "", "HTTP 500"), row("b"), row("a"), order=["a", "b"])
    assert path.read_text() == lines(row("a"), row("b"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_that_an_editor_saved_again_is_carried_on(tmp_path, encoding):
    path = tmp_path / "run.jsonl"
    path.write_bytes(lines(row("a"), row("b")).replace("\n", "\r\n").encode(encoding))
    add(path, row("c"))
    assert path.read_text() == lines(row("a"), row("b"), row("c"))


@pytest.mark.parametrize(
    "content",
    [
        "my notes",
        '{"id": "a", "prediction": "A"}\n',
        '{\n "format_version": 1\n}',
        lines(row("a")) + "{torn\n" + lines(row("b")),
        lines(row("a"), row("a", "B")),
    ],
)
def test_other_files_are_left_as_they_are(tmp_path, content):
    path = tmp_path / "run.jsonl"
    path.write_text(content)
    with pytest.raises(InputError, match=r"run\.jsonl, line \d"):
        add(path, row("new"))
    assert path.read_text() == content


def test_a_link_to_a_file_in_use_is_locked_too(tmp_path):
    path, link = tmp_path / "run.jsonl", tmp_path / "link.jsonl"
    link.symlink_to(path)
    with open_journal(path, ()), pytest.raises(InputError, match="Another run"):
        add(link)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.skipif(os.name == "nt", reason="Windows cannot limit a file's size")
def test_a_full_disk_loses_no_saved_reply(tmp_path):
    script = (
        "import json, resource, signal, sys; from pathlib import Path;"
        "from tests.formats.test_run_files import add, row;"
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN); resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200));"
        "add(Path(sys.argv[1]), *map(row, 'abcd'))"
    )
    path = tmp_path / "run.jsonl"
    process = subprocess.run([sys.executable, "-B", "-c", script, path], capture_output=True, text=True, cwd=ROOT)
    assert "The replies so far are safe" in process.stderr
    assert path.read_text() == lines(row("a"), row("b"))
