import errno
import os

import pytest

from cinetechbench_hf import InputError
from cinetechbench_hf.formats.files import replacing, write_text
from tests.reporting.made_up_results import answers, saved


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, fault, raised):
    path = tmp_path / "result.json"
    path.write_text("old")
    with pytest.raises(raised), replacing(path) as scratch:
        scratch.write_text("half")
        raise fault
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result.json", "old")]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_link_and_the_mode_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    write_text(link, "new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("out", ["hub/models--me--mine/snapshots/abc/README.md", "revision/new.md", "copy/README.md"])
@pytest.mark.parametrize(("command", "flag"), [("card", "--readme"), ("report", "--out")])
def test_nothing_in_the_hubs_cache_is_altered(cli, tmp_path, command, flag, out, shared):
    def link(path, target):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    def files():
        return {path: (path.is_symlink(), path.is_file() and path.read_bytes()) for path in tmp_path.rglob("*")}

    repo = tmp_path / "hub" / "models--me--mine"
    blob = tmp_path / "hub" / "blobs" / "01" / "0123" if shared else repo / "blobs" / "0123"
    write_text(blob, "")
    if shared:
        (blob.parents[1] / ".huggingface-shared-blobs").write_text("1")
        link(repo / "blobs" / "0123", blob)
    link(repo / "snapshots" / "abc" / "README.md", "../../blobs/0123")
    link(tmp_path / "revision", repo / "snapshots" / "abc")
    link(tmp_path / "copy" / "README.md", repo / "blobs" / "0123")
    (result,) = saved(tmp_path, answers([True]))
    before = files()
    done = cli(command, result, flag, tmp_path / out)
    assert (done.status, "Hub's cache" in done.err) == (2, True)
    with pytest.raises(InputError, match="Hub's cache"):
        answers([True]).save(tmp_path / out)
    assert files() == before
