import httpx
import pytest

from cinetechbench_hf.locations import bundled
from tests.app.running import PATIENCE, serving
from tests.proxies import closed_port, set_proxies


@pytest.mark.slow
@pytest.mark.parametrize(
    "route",
    [
        ["-m", "cinetechbench_hf", "app", "--data", "sample"],
        [bundled("space_app") / "app.py"],
        [bundled("metrics") / "cine_accuracy" / "app.py"],
    ],
)
def test_the_app_starts_whatever_the_proxy_variables_say(tmp_path, monkeypatch, route):
    set_proxies(monkeypatch)
    with closed_port() as port:
        proxies = {"http_proxy": f"http://127.0.0.1:{port}", "all_proxy": f"socks://127.0.0.1:{port}"}
        with serving(tmp_path, *route, CINETECHBENCH_DATA="sample", **proxies) as app:
            assert httpx.get(f"{app.url}/config", timeout=PATIENCE).is_success
