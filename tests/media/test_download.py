import io
import os
import socket
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cinetechbench_hf import limits, network
from cinetechbench_hf.media.download import Downloader, DownloadError, og_image
from cinetechbench_hf.media.pictures import check_still
from cinetechbench_hf.media.video.cutting import check_source
from tests.media.numbered_video import write_numbered
from tests.media.site_server import Site


def jpeg(side=64):
    content = io.BytesIO()
    Image.radial_gradient("L").resize((side, side)).save(content, "JPEG")
    return content.getvalue()


STILL = jpeg()


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(network, "FIRST_DELAY", 0.001)
    with Site() as running:
        yield running


@pytest.fixture
def target(tmp_path):
    return tmp_path / "out" / "file"


@pytest.fixture
def downloader(tmp_path):
    with closing(Downloader(tmp_path / "scratch", delay=0)) as opened:
        yield opened


def redirect(to):
    return lambda visit: visit.send(b"", 302, {"Location": to})


def test_a_direct_link_whatever_type_it_claims(site, downloader, target):
    site.pages["/a"] = lambda visit: visit.send(STILL, headers={"Content-Type": "text/html"})
    downloader.still(f"{site.url}/a", target, check_still)
    assert target.read_bytes() == STILL and site.visits[0][1]["User-Agent"].startswith("cinetechbench_hf/")


def test_a_page_gives_its_og_image(site, downloader, target):
    site.pages["/viewer"] = redirect("/title/1/")
    site.pages["/title/1/"] = "<html><META content='big.jpg?a=1&amp;b=2' Property=og:image><img src=/small.jpg>"
    site.pages["/title/1/big.jpg?a=1&b=2"] = STILL
    downloader.still(f"{site.url}/viewer", target, check_still)
    assert target.read_bytes() == STILL


@given(st.lists(st.sampled_from(["<meta ", "property=og:image ", "content=", "//[", "a", ">", "<![", "&#", '"', "<!"])))
def test_any_markup_gives_a_link_or_none(pieces):
    with suppress(DownloadError):
        assert isinstance(og_image("".join(pieces), "http://127.0.0.1/"), str | None)


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        ("<html>Sign in</html>", "no og:image"),
        ('<meta property="og:image" content="/a">', "is a page"),
        (b"Access denied", "what arrived is not an image"),
        (b"", "what arrived is not an image"),
        (STILL[:-200], "damaged image"),
        (lambda visit: visit.send(b"", 404), "HTTP 404"),
        (lambda visit: visit.send(b"", 500), "tried 4 times"),
        (redirect("/a"), "redirects"),
        (lambda visit: visit.send(b"x", headers={"Content-Length": limits.MAX_FILE_BYTES + 1}), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_whole_image_is_not_kept(site, downloader, target, page, reason):
    site.pages["/a"] = page
    with pytest.raises(DownloadError, match=reason):
        downloader.still(f"{site.url}/a", target, check_still)
    assert not target.exists()


def test_only_http_and_https_are_followed(site, downloader, target, tmp_path):
    (local := tmp_path / "local.jpg").write_bytes(STILL)
    site.pages["/moved"] = redirect(local.as_uri())
    site.pages["/page"] = f'<meta property="og:image" content="{local.as_uri()}">'
    for url in (local.as_uri(), str(local), f"{site.url}/moved", f"{site.url}/page"):
        with pytest.raises(DownloadError, match="only http and https"):
            downloader.still(url, target, check_still)
    with pytest.raises(DownloadError, match="only http and https"):
        downloader.video(local.as_uri(), target, check_source)
    assert not target.exists()


@pytest.mark.parametrize("changed", [False, True])
def test_a_broken_download_resumes_in_a_later_run_unless_the_file_changed(site, tmp_path, target, changed):
    half, newer = len(STILL) // 2, jpeg(80)

    def flaky(visit):
        if visit.earlier == 0:
            visit.send(STILL[:half], headers={"Content-Length": len(STILL), "ETag": '"1"'})
        elif visit.earlier < 4:
            visit.send(b"", 503)
        elif changed:
            visit.send(newer, headers={"ETag": '"2"'})
        else:
            visit.send(STILL[half:], 206, {"Content-Range": f"bytes {half}-{len(STILL) - 1}/{len(STILL)}"})

    site.pages["/a"] = flaky
    with closing(Downloader(tmp_path / "scratch", 0)) as first, pytest.raises(DownloadError):
        first.still(f"{site.url}/a", target, check_still)
    assert not target.exists()
    with closing(Downloader(tmp_path / "scratch", 0)) as second:
        second.still(f"{site.url}/a", target, check_still)
    assert (site.visits[-1][1]["Range"], site.visits[-1][1]["If-Range"]) == (f"bytes={half}-", '"1"')
    assert target.read_bytes() == (newer if changed else STILL) and not (tmp_path / "scratch").exists()


def test_retry_after_and_the_delay_are_kept(site, tmp_path, target):
    site.pages["/a"] = lambda visit: visit.send(STILL) if visit.earlier else visit.send(b"", 429, {"Retry-After": 1})
    with closing(Downloader(tmp_path / "scratch", delay=0.3)) as downloader:
        for _ in range(2):
            downloader.still(f"{site.url}/a", target, check_still)
    first, _, third = (time for time, _ in site.visits)
    assert site.visits[1][0] - first >= 1 and third - first >= 1.3


def test_a_site_that_keeps_refusing_is_left_alone(site, downloader, target):
    site.pages["/a"] = lambda visit: visit.send(b"", 403)
    for _ in range(9):
        with pytest.raises(DownloadError):
            downloader.still(f"{site.url}/a", target, check_still)
    assert len(site.paths) == 5


def test_yt_dlp_finds_the_video_on_a_page(site, tmp_path, target):
    film = write_numbered(tmp_path / "film.mp4", 30).read_bytes()
    site.pages["/watch"] = '<html><title>Film</title><video src="/film.mp4"></video></html>'
    site.pages["/film.mp4"] = film
    site.pages["/empty"] = "<html>Nothing here</html>"
    with closing(Downloader(tmp_path / "100%(id)s scratch", 0)) as downloader:
        downloader.video(f"{site.url}/watch", target, check_source)
        assert target.read_bytes() == film
        with pytest.raises(DownloadError, match="yt-dlp: Unsupported URL"):
            downloader.video(f"{site.url}/empty", target, check_source)


def test_a_still_is_not_a_video(site, downloader, target):
    site.pages["/a.mp4"] = STILL
    with pytest.raises(DownloadError, match="not a video"):
        downloader.video(f"{site.url}/a.mp4", target, check_source)


def test_yt_dlps_warning_reaches_the_user_once(site, downloader, target, tmp_path, monkeypatch, caplog):
    from yt_dlp.extractor.generic import GenericIE

    def extract(self, url):
        self.report_warning("Some formats may be missing.\x1b[2J", only_once=True)
        return {"id": "film", "title": "Film", "url": f"{site.url}/film.mp4"}

    monkeypatch.setattr(GenericIE, "_real_extract", extract)
    site.pages["/film.mp4"] = write_numbered(tmp_path / "film.mp4", 30).read_bytes()
    for page in ("/one", "/two"):
        site.pages[page] = "<html></html>"
        downloader.video(site.url + page, target, check_source)
    assert caplog.text.count("formats may be missing") == 1 and "\x1b" not in caplog.messages[0]


@pytest.fixture
def set_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return monkeypatch.setenv


@pytest.mark.parametrize(("variable", "scheme"), [("http_proxy", "http"), ("all_proxy", "socks5")])
def test_loopback_goes_direct(site, downloader, target, tmp_path, set_proxy, variable, scheme):
    site.pages |= {"/a": STILL, "/watch": '<html><video src="/film.mp4"></video></html>'}
    site.pages["/film.mp4"] = write_numbered(tmp_path / "film.mp4", 30).read_bytes()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        set_proxy(variable, f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
        downloader.still(f"{site.url}/a", target, check_still)
        downloader.video(f"{site.url}/watch", target, check_source)
    assert target.read_bytes() == site.pages["/film.mp4"]


def test_another_host_goes_through_the_proxy_whose_fault_is_named(site, downloader, target, set_proxy):
    set_proxy("http_proxy", site.url)
    site.pages["http://stills.invalid/a"] = STILL
    site.pages["http://stills.invalid/b"] = lambda visit: visit.send(b"", 407)
    downloader.still("http://stills.invalid/a", target, check_still)
    assert target.read_bytes() == STILL
    with pytest.raises(DownloadError, match=r"the proxy .*set by http_proxy.*name the host in no_proxy"):
        downloader.still("http://stills.invalid/b", target, check_still)
