"""The index's cache, tried on tiny stand-ins for METEOR's word lists."""

import errno
import gzip
import os
import subprocess
import sys
import zipfile

import pytest

from cinetechbench_hf.errors import InputError, MissingExtraError
from cinetechbench_hf.scoring.captions import bleu4, meteor, rouge_l, word_index

PARAPHRASES = [(f"filler {number}", "padding") for number in range(2_000)] + [("zip zap", "zop zup"), ("zip zap", "z")]
ITEM = (["zip zap"], ["zop zup"])
SCORE = pytest.approx(60)  # a complete match by paraphrase


@pytest.fixture
def lists(tmp_path, monkeypatch):
    folder = tmp_path / "site" / "pycocoevalcap" / "meteor"
    (folder / "data").mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    entries = "".join(f"0.5\n{phrase}\n{paraphrase}\n" for phrase, paraphrase in PARAPHRASES)
    (folder / "data" / "paraphrase-en.gz").write_bytes(gzip.compress(entries.encode()))
    with zipfile.ZipFile(folder / "meteor-1.5.jar", "w") as jar:
        jar.writestr("synonym/english.synsets", "goose\n01 02\ngander\n02\n")
        jar.writestr("synonym/english.exceptions", "goose\ngeese\n")
        jar.writestr("function/english.words", "the\n")
    monkeypatch.setattr(word_index, "meteor_folder", lambda: folder)
    return folder


@pytest.fixture
def index_file(empty_cache):
    return empty_cache / "meteor" / word_index.FILE_NAME


def test_the_index_is_built_once(lists, index_file):
    assert meteor(*ITEM) == SCORE
    (lists / "meteor-1.5.jar").unlink()
    assert meteor(["geese"], ["ganders"]) == pytest.approx(80)


@pytest.mark.parametrize("block_bytes", [13, 1_000])
def test_entries_may_straddle_blocks(lists, index_file, monkeypatch, block_bytes):
    meteor(*ITEM)
    whole = index_file.read_bytes()
    index_file.unlink()
    monkeypatch.setattr(word_index, "_BLOCK_BYTES", block_bytes)
    meteor(*ITEM)
    assert index_file.read_bytes() == whole


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 16 * 8],
        lambda content: content[:-3],
        lambda content: content + bytes(8),
        lambda content: bytes(len(content)),
        lambda content: content[:9_000] + bytes([content[9_000] ^ 1]) + content[9_001:],
        lambda content: content[4_096:8_192] + content[:4_096] + content[8_192:],
    ],
    ids=["empty", "half", "torn", "longer", "zeros", "one bit", "pages swapped"],
)
def test_a_damaged_index_is_rebuilt(lists, index_file, damage):
    meteor(*ITEM)
    whole = index_file.read_bytes()
    index_file.write_bytes(damage(whole))
    assert meteor(*ITEM) == SCORE
    assert index_file.read_bytes() == whole


def test_of_processes_that_start_together_one_builds(lists, index_file):
    # Each waits at the lock until all have found the cache empty.
    script = f"""
import filelock, logging, sys
from cinetechbench_hf.scoring.captions import meteor
logging.basicConfig(level=logging.INFO)
make_lock = filelock.FileLock
filelock.FileLock = lambda path: (print("ready", flush=True), sys.stdin.read(), make_lock(path))[-1]
print(meteor(*{ITEM}))
"""
    environment = os.environ | {"PYTHONPATH": str(lists.parent.parent)}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    processes = [subprocess.Popen([sys.executable, "-c", script], env=environment, text=True, **pipes) for _ in "ab"]
    with processes[0], processes[1]:
        assert [process.stdout.readline() for process in processes] == ["ready\n"] * 2
        for process in processes:
            process.stdin.close()
        assert [float(process.stdout.read()) for process in processes] == [SCORE] * 2
        assert sum(process.stderr.read().count("Indexing METEOR") for process in processes) == 1
        assert [process.wait() for process in processes] == [0, 0]


@pytest.mark.parametrize(
    ("failure", "raised"), [(OSError(errno.ENOSPC, "No space"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failed_build_leaves_nothing_behind(lists, index_file, monkeypatch, failure, raised):
    def fail(numbers):
        raise failure

    with monkeypatch.context() as patch, pytest.raises(raised):
        patch.setattr(word_index, "checksum", fail)
        meteor(*ITEM)
    assert {path.suffix for path in index_file.parent.iterdir()} <= {".lock"}
    assert meteor(*ITEM) == SCORE


def test_what_a_killed_build_left_is_removed(lists, index_file):
    index_file.parent.mkdir(parents=True)
    abandoned = index_file.with_name(".0123456789ab.partial.index")
    abandoned.write_bytes(b"half")
    assert meteor(*ITEM) == SCORE
    assert not abandoned.exists()


@pytest.mark.parametrize("name", ["meteor-1.5.jar", "data/paraphrase-en.gz"])
@pytest.mark.parametrize("kept", [0, 100])
def test_damaged_word_lists_are_named(lists, index_file, name, kept):
    (lists / name).write_bytes((lists / name).read_bytes()[:kept])
    with pytest.raises(InputError, match=f"{(lists / name).name}.*force-reinstall"):
        meteor(*ITEM)
    assert not index_file.exists()


def test_only_meteor_needs_the_word_lists(index_file, monkeypatch):
    monkeypatch.setattr(word_index, "find_spec", lambda name: None)
    item = (["a slow pan left"], ["a slow pan left"])
    assert bleu4(*item) == pytest.approx(rouge_l(*item))
    with pytest.raises(MissingExtraError, match="pycocoevalcap"):
        meteor(*item)
