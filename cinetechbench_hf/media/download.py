"""Downloading stills and source videos.

Only http and https are followed. A temporary fault gets four tries, and Retry-After is honoured. A site that shows a
bot check, or refuses five requests in a row, is left alone until the next run. What arrives is decoded before it is
kept. For a video that needs a login, run yt-dlp yourself and give its folder as --raw.
"""

import hashlib
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from html.parser import HTMLParser
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import httpx

from .. import limits
from ..errors import InputError, WorkError, require_extra, shorten
from ..feedback import log
from ..formats.files import VIDEO_SUFFIXES
from ..network import LONGEST_RETRY_AFTER, TryAgain, http_client, proxy_for, retry_after, retrying
from ..version import __version__

USER_AGENT = f"cinetechbench_hf/{__version__} (research benchmark)"
ATTEMPTS = 4
TIMEOUT = 30.0
MAX_VIDEO_BYTES = 64 * 2**30
MAX_PAGE_BYTES = 4 * 2**20
MOST_REDIRECTS = 10
MOST_REFUSALS_IN_A_ROW = 5
_BOT_CHECK_HEADERS = ("x-amzn-waf-action", "cf-mitigated")  # of AWS's firewall, which IMDb uses, and of Cloudflare

Check = Callable[[Path], object]  # raises InputError unless the file is what was wanted


class DownloadError(WorkError):
    """A link gave nothing usable."""


class _Page(NamedTuple):
    html: str
    url: str


class Downloader:
    """One request at a time, `delay` seconds apart for each site. Unfinished files wait in `scratch`."""

    def __init__(self, scratch: Path, delay: float) -> None:
        self._scratch, self._delay = scratch, delay
        self._client = http_client(headers={"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}, timeout=TIMEOUT)
        self._next_turn: dict[str, float] = {}
        self._refusals: Counter[str] = Counter()
        self._bot_checked: set[str] = set()  # the sites that have answered with a bot check
        self._warn_once = cache(lambda text: log.warning("yt-dlp: %s", shorten(" ".join(text.split()), 600)))

    def close(self) -> None:
        self._client.close()
        with suppress(OSError):
            self._scratch.rmdir()

    def still(self, url: str, target: Path, check: Check) -> None:
        """Fetch an image, or the image that a page names as its og:image."""
        if page := self._fetch(url, target, check, limits.MAX_FILE_BYTES):
            if not (image := og_image(page.html, page.url)):
                raise DownloadError("the page names no og:image")
            if self._fetch(image, target, check, limits.MAX_FILE_BYTES):
                raise DownloadError("the page's og:image is a page, not an image")

    def video(self, url: str, target: Path, check: Check) -> None:
        """Fetch a video file, or have yt-dlp find the video on a page."""
        _site(url)  # refuses any other kind of link
        if _is_video_site(url) or self._fetch(url, target, check, MAX_VIDEO_BYTES):
            self._take_turn(url)
            arrived = self._partial(url).with_suffix(".site")
            _fetch_from_page(url, arrived, self._warn_once)
            _deliver(arrived, target, check)

    def _partial(self, url: str) -> Path:
        return self._scratch / f"{hashlib.sha256(url.encode('utf-8', 'replace')).hexdigest()[:24]}.part"

    def _fetch(self, url: str, target: Path, check: Check, most_bytes: int) -> _Page | None:
        """Save the file at a link. If a page is there instead, give it."""
        site, partial = _site(url), self._partial(url)
        self._scratch.mkdir(parents=True, exist_ok=True)
        try:
            page = retrying(httpx.RequestError, attempts=ATTEMPTS)(self._transfer, url, partial, most_bytes)
        except (TryAgain, httpx.RequestError) as error:
            self._refusals[site] += 1
            raise DownloadError(f"{shorten(error, 400) or 'no answer'} (tried {ATTEMPTS} times)") from None
        except (httpx.InvalidURL, UnicodeError) as error:
            raise DownloadError(f"the link is not valid: {shorten(error)}") from None
        if not page:
            _deliver(partial, target, check)
        return page

    def _transfer(self, url: str, partial: Path, most_bytes: int) -> _Page | None:
        # Without a validator there is no telling that the rest belongs to the same file.
        validator = partial.with_suffix(".validator")
        size = partial.stat().st_size if partial.exists() and validator.exists() else 0
        resume = {"Range": f"bytes={size}-", "If-Range": validator.read_text("ascii", "ignore")} if size else {}
        too_large = DownloadError(f"the file is larger than the limit of {most_bytes // 2**20:,} MiB")
        with closing(self._get(url, resume)) as response:
            status, headers, chunks = response.status_code, response.headers, response.iter_bytes()
            if status == 416 or (status == 206 and not headers.get("content-range", "").startswith(f"bytes {size}-")):
                validator.unlink(missing_ok=True)
                raise TryAgain("the site cannot resume the file")
            self._check_status(url, response)
            if int(headers.get("content-length", 0)) > most_bytes:
                raise too_large
            head = bytearray(next(chunks, b""))
            if status == 200 or not size:
                if _is_page(response, head):
                    while len(head) < MAX_PAGE_BYTES and (chunk := next(chunks, b"")):
                        head += chunk
                    return _Page(head.decode("utf-8", "replace"), str(response.url))
                partial.unlink(missing_ok=True)
                _keep_validator(headers, validator)
            with partial.open("ab") as file:
                file.write(head)
                while file.tell() <= most_bytes and (chunk := next(chunks, b"")):
                    file.write(chunk)
        validator.unlink(missing_ok=True)
        if partial.stat().st_size > most_bytes:
            partial.unlink()
            raise too_large
        return None

    def _get(self, url: str, headers: dict[str, str]) -> httpx.Response:
        """Follow redirects ourselves, so that each one is checked and waits its turn."""
        for _ in range(MOST_REDIRECTS + 1):
            self._take_turn(url)
            response = self._client.send(self._client.build_request("GET", url, headers=headers), stream=True)
            if response.next_request is None:
                return response
            response.close()
            url = str(response.next_request.url)
        raise DownloadError(f"more than {MOST_REDIRECTS} redirects")

    def _take_turn(self, url: str) -> None:
        site = _site(url)
        if site in self._bot_checked:
            raise DownloadError(f"not tried, as {site} answers scripts with a bot check")
        if self._refusals[site] >= MOST_REFUSALS_IN_A_ROW:
            raise DownloadError(f"not tried, as {site} keeps refusing or failing")
        time.sleep(max(0.0, self._next_turn.get(site, 0.0) - time.monotonic()))
        self._next_turn[site] = time.monotonic() + self._delay

    def _check_status(self, url: str, response: httpx.Response) -> None:
        status, site, answering = response.status_code, _site(url), _site(str(response.url))
        if any(response.headers.get(name) in ("challenge", "captcha") for name in _BOT_CHECK_HEADERS):
            self._bot_checked.add(answering)
            finding = f"{answering} answers scripts with a bot check"
            log.warning("%s, so it is not asked again. Use a browser instead.", finding)
            raise DownloadError(finding)
        if status in (200, 206):
            self._refusals[site] = 0
            return
        if status in (408, 429) or status >= 500:
            wait = retry_after(response.headers) or 0.0
            if wait > LONGEST_RETRY_AFTER:
                self._refusals[site] = MOST_REFUSALS_IN_A_ROW
                raise DownloadError(f"HTTP {status}, and the site asks for a wait of {wait / 60:.0f} minutes")
            self._next_turn[answering] = time.monotonic() + max(wait, self._delay)
            raise TryAgain(f"HTTP {status}")
        if status not in (404, 410):  # a dead link says nothing of the next one
            self._refusals[site] += 1
        raise DownloadError(f"HTTP {status}")


def _keep_validator(headers: httpx.Headers, validator: Path) -> None:
    validator.unlink(missing_ok=True)
    tag = headers.get("etag", "W/")
    if mark := headers.get("last-modified") if tag.startswith("W/") else tag:  # If-Range takes no weak tag
        validator.write_text(mark, "ascii", "ignore")


def _deliver(arrived: Path, target: Path, check: Check) -> None:
    try:
        check(arrived)
    except InputError as error:
        arrived.unlink()
        raise DownloadError(error.finding.replace(str(arrived), "what arrived").split(". ")[0].rstrip(".")) from None
    target.parent.mkdir(parents=True, exist_ok=True)
    arrived.replace(target)


def og_image(html: str, page_url: str) -> str | None:
    """Give the address of the first image that a page offers for previews."""
    parser = _MetaTags()
    with suppress(AssertionError, ValueError):  # html.parser's way with some malformed markup
        parser.feed(html)
    try:
        return urljoin(page_url, parser.image) if parser.image else None
    except ValueError:
        raise DownloadError(f"the link '{shorten(parser.image)}' is not valid") from None


class _MetaTags(HTMLParser):
    image = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = {name: (value or "").strip() for name, value in attrs}
        kind = (found.get("property") or found.get("name", "")).lower()
        if tag == "meta" and kind in ("og:image", "og:image:url", "og:image:secure_url"):
            self.image = self.image or found.get("content", "")


def _site(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    raise DownloadError(f"only http and https links are followed, not '{shorten(url)}'")


def _is_page(response: httpx.Response, head: bytearray) -> bool:
    """Go by the content, as servers mislabel files. Text has no control bytes, and media soon has some."""
    markup = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    labelled = "html" in response.headers.get("content-type", "").lower()
    return markup or (labelled and not re.search(rb"[\0-\x08]", head[:512]))


# Videos on pages, such as YouTube's, which yt-dlp fetches.

# One stream needs no FFmpeg to merge it, and the benchmark has no use for sound. Streams over
# other protocols (rtmp, ftp) are passed over.
_OVER_HTTP = "[protocol~='^(https?|http_dash_segments|m3u8_native)$']"
_FORMAT = "/".join(choice + _OVER_HTTP for choice in ("bv[ext=mp4]", "b[ext=mp4]", "bv*", "b"))
_PREFIX = r"^.{0,8}ERROR:\S* "


def _is_video_site(url: str) -> bool:
    """Say whether yt-dlp knows the site, from the address alone. Such sites often turn plain requests away."""
    if urlsplit(url).path.lower().endswith(VIDEO_SUFFIXES) or find_spec("yt_dlp") is None:
        return False
    from yt_dlp.extractor import gen_extractor_classes

    return any(site.suitable(url) for site in gen_extractor_classes() if site.IE_NAME != "generic")


def _fetch_from_page(url: str, target: Path, warn: Callable[[str], None]) -> None:
    """yt-dlp only warns when it lacks a site's better formats, and then fetches a poorer one."""
    require_extra("download", "yt_dlp", purpose="Downloading a video from a page")
    import yt_dlp

    proxy = proxy_for(url)
    options = {
        "format": _FORMAT,
        "outtmpl": target.name,
        "paths": {"home": str(target.parent)},
        "noplaylist": True,
        "playlist_items": "1",
        "max_filesize": MAX_VIDEO_BYTES,
        "retries": ATTEMPTS,
        "skip_unavailable_fragments": False,  # a gap would shift every later timecode
        "socket_timeout": TIMEOUT,
        "fixup": "never",
        "cachedir": False,
        "noprogress": True,
        "proxy": proxy.url if proxy else "",
        "logger": SimpleNamespace(debug=log.debug, warning=warn, error=log.debug),  # errors are raised as well
    }
    try:
        with yt_dlp.YoutubeDL(options) as fetcher:
            fetcher.download([url])
    except yt_dlp.utils.YoutubeDLError as error:
        route = f", through {proxy}" if proxy else ""
        raise DownloadError(f"yt-dlp{route}: {shorten(re.sub(_PREFIX, '', str(error)), 200)}") from None
    if not target.is_file():
        raise DownloadError("yt-dlp found no video on the page")
