import hashlib

import httpx
import pytest

from cinetechbench_hf import InputError, network
from cinetechbench_hf.benchmark.fetching import checked_files

CONTENT = b"labels"


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Fetch one file from a server that answers each request with the next of `statuses`, or drops it for None."""
    monkeypatch.setattr(network, "FIRST_DELAY", 0.001)

    def fetch(statuses):
        def answer(request):
            if (status := statuses.pop(0)) is None:
                raise httpx.ReadError("connection reset")
            return httpx.Response(status, content=CONTENT)

        monkeypatch.setattr(network, "http_client", lambda **_: httpx.Client(transport=httpx.MockTransport(answer)))
        checksums = {"a.json": hashlib.sha256(CONTENT).hexdigest()}
        return checked_files("http://localhost", checksums, tmp_path, "the labels")

    return fetch


@pytest.mark.parametrize("statuses", [[None, 200], [429, 503, 200]])
def test_a_passing_fault_is_retried(fetch, statuses):
    assert [file.read_bytes() for file in fetch(statuses)] == [CONTENT]


@pytest.mark.parametrize(
    ("statuses", "reason"), [([404], "status 404"), ([503] * 3, "status 503"), ([None] * 3, "reset")]
)
def test_a_lasting_fault_is_named(fetch, statuses, reason, tmp_path):
    with pytest.raises(InputError, match=f"Cannot reach the labels.*{reason}"):
        fetch(statuses)
    assert not statuses and not (tmp_path / "a.json").exists()
