"""Every proxy here is on loopback. The made-up host is never looked up, as its requests end at the proxy."""

import os

import httpx
import pytest

from cinetechbench_hf.errors import InputError
from cinetechbench_hf.network import TryAgain, http_client, proxy_for, retrying, without_proxies
from tests.models.chat_server import ChatServer
from tests.proxies import FAR, SocksProxy, closed_port, set_proxies

BODY = {"messages": []}


@pytest.mark.parametrize(
    "host", ["localhost:8000", "LOCALHOST", "a.localhost", "127.0.0.1", "127.3.2.1:1", "[::1]:8000", "0.0.0.0:8000"]
)
def test_this_machine_needs_no_proxy_however_broken(monkeypatch, host):
    set_proxies(monkeypatch, http_proxy="http://127.0.0.1:1", ALL_PROXY="socks://127.0.0.1:1")
    assert proxy_for(f"http://{host}/v1") is None and proxy_for(f"https://{host}/v1") is None


@pytest.mark.parametrize(
    ("no_proxy", "direct"),
    [(entry, True) for entry in ("*", "a, *", "lab.invalid", ".lab.invalid", "*.lab.invalid", "gpu.lab.invalid:8000")]
    + [(entry, False) for entry in ("", "b.invalid", "gpu.lab.invalid:9", "10.0.0.0/8")],
)
def test_no_proxy_is_read_as_people_write_it(monkeypatch, no_proxy, direct):
    set_proxies(monkeypatch, http_proxy="127.0.0.1:1", NO_PROXY=no_proxy)
    assert (proxy_for("http://gpu.lab.invalid:8000/v1") is None) == direct


def test_no_proxy_takes_a_range(monkeypatch):
    set_proxies(monkeypatch, http_proxy="127.0.0.1:1", no_proxy="192.0.2.0/25")
    assert proxy_for("http://192.0.2.7/") is None and proxy_for("http://192.0.2.200/").url == "http://127.0.0.1:1"


@pytest.mark.parametrize("address", ["socks://me:secret@127.0.0.1:1", "http://me:secret@127.0.0.1:port", "http://"])
def test_an_unusable_proxy_is_named_only_where_it_would_be_used(monkeypatch, address):
    set_proxies(monkeypatch, https_proxy="http://127.0.0.1:1", ALL_PROXY=address)
    assert proxy_for(f"https://{FAR}/").variable == "https_proxy"
    with pytest.raises(InputError, match="set by ALL_PROXY") as raised:
        proxy_for(f"http://{FAR}/")
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_dead_proxy_is_named_and_spares_loopback(monkeypatch, scheme):
    with closed_port() as port, ChatServer() as server, http_client() as client:
        set_proxies(monkeypatch, all_proxy=f"{scheme}://me:secret@127.0.0.1:{port}")
        assert client.post(server.url, json=BODY).is_success
        with pytest.raises(httpx.ProxyError, match=rf"proxy 127.0.0.1:{port} \(set by all_proxy\)"):
            client.get(f"http://{FAR}/")


def test_other_hosts_go_through_the_proxy(monkeypatch):
    with ChatServer(lambda call: call.path) as server, SocksProxy(server) as socks, http_client() as client:
        set_proxies(monkeypatch, http_proxy=f"http://127.0.0.1:{server.server_port}")
        assert f"http://{FAR}/a" in client.post(f"http://{FAR}/a", json=BODY).text
        set_proxies(monkeypatch, all_proxy=socks.url)
        assert client.post(f"http://{FAR}/a", json=BODY).is_success and socks.hosts == [FAR]


def test_a_proxy_that_wants_a_password_is_named(monkeypatch):
    with ChatServer(lambda call: call.error(407)) as proxy, http_client() as client:
        set_proxies(monkeypatch, http_proxy=f"http://127.0.0.1:{proxy.server_port}")
        with pytest.raises(httpx.ProxyError, match=r"set by http_proxy.*password"):
            client.post(f"http://{FAR}/", json=BODY)


@pytest.mark.parametrize("more", [{}, {"no_proxy": "a.invalid"}])
def test_going_direct_leaves_the_variables_as_they_were(monkeypatch, more):
    set_proxies(monkeypatch, all_proxy="socks://127.0.0.1:1", **more)
    before = dict(os.environ)
    with without_proxies():
        httpx.Client().close()
    assert dict(os.environ) == before


def failing(*errors):
    left = list(errors)

    def call():
        if left:
            raise left.pop(0)
        return "done"

    return call


def test_a_retry_waits_as_long_as_the_server_asks_or_else_backs_off():
    waits = []
    policy = retrying(OSError, attempts=4).copy(sleep=waits.append)
    assert policy(failing(OSError(), TryAgain("busy"), TryAgain("limit", asked_wait=7))) == "done"
    assert 0.375 <= waits[0] <= 0.5 and 0.75 <= waits[1] <= 1 and waits[2] == 7


@pytest.mark.parametrize(
    "errors", [[TryAgain("1"), TryAgain("2"), TryAgain("3")], [TryAgain("hours", asked_wait=7200)], [KeyError()]]
)
def test_retries_end_with_the_last_error(errors):
    with pytest.raises(type(errors[-1])) as raised:
        retrying().copy(sleep=lambda seconds: None)(failing(*errors))
    assert raised.value is errors[-1]
