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
from contextlib import suppress
from html.parser import HTMLParser
from importlib.util import find_spec
from pathlib import Path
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

Check = Callable[[Path], object]  # raises InputError unless the file is what was wanted


class DownloadError(WorkError):
    """A link gave nothing usable."""


class _Page(Exception):
    def __init__(self, url: str, html: str) -> None:
        self.url, self.html = url, html


class Downloader:
    """One request at a time, `delay` seconds apart for each site. Unfinished files wait in `scratch`."""

    def __init__(self, scratch: Path, delay: float) -> None:
        self._scratch, self._delay = scratch, delay
        self._client: httpx.Client | None = None
        self._next_turn: dict[str, float] = {}
        self._warned: set[str] = set()
        self._refusals: Counter[str] = Counter()
        self._bot_checked: set[str] = set()  # the sites that have answered with a bot check

    def close(self) -> None:
        if self._client:
            self._client.close()
        with suppress(OSError):
            self._scratch.rmdir()

    def still(self, url: str, target: Path, check: Check) -> None:
        """Fetch an image, or the image that a page names as its og:image."""
        try:
            self._fetch(url, target, check, limits.MAX_FILE_BYTES)
        except _Page as page:
            image = og_image(page.html, page.url)
            if image is None:
                raise DownloadError("the page names no og:image") from None
            try:
                self._fetch(image, target, check, limits.MAX_FILE_BYTES)
            except _Page:
                raise DownloadError("the page's og:image is a page, not an image") from None

    def video(self, url: str, target: Path, check: Check) -> None:
        """Fetch a video file, or have yt-dlp find the video on a page."""
        site = _site(url)
        if not _is_video_site(url):
            with suppress(_Page):
                self._fetch(url, target, check, MAX_VIDEO_BYTES)
                return
        self._check_not_blocked(site)
        self._take_turn(url)
        arrived = _fetch_from_page(url, self._partial(url).with_suffix(".site"), self._warned)
        self._deliver(arrived, target, check)

    def _check_not_blocked(self, site: str) -> None:
        if site in self._bot_checked:
            raise DownloadError(f"not tried, as {site} answers scripts with a bot check")
        if self._refusals[site] >= MOST_REFUSALS_IN_A_ROW:
            raise DownloadError(f"not tried, as {site} keeps refusing or failing")

    def _partial(self, url: str) -> Path:
        return self._scratch / f"{hashlib.sha256(url.encode('utf-8', 'replace')).hexdigest()[:24]}.part"

    def _fetch(self, url: str, target: Path, check: Check, most_bytes: int) -> None:
        site, partial = _site(url), self._partial(url)
        self._scratch.mkdir(parents=True, exist_ok=True)
        try:
            retrying(httpx.RequestError, attempts=ATTEMPTS)(self._transfer, url, partial, most_bytes)
        except (TryAgain, httpx.RequestError) as error:
            self._refusals[site] += 1
            raise DownloadError(f"{shorten(error, 400) or 'no answer'} (tried {ATTEMPTS} times)") from None
        except (httpx.InvalidURL, UnicodeError) as error:
            raise DownloadError(f"the link is not valid: {shorten(error)}") from None
        _validator_file(partial).unlink(missing_ok=True)
        self._deliver(partial, target, check)

    def _deliver(self, arrived: Path, target: Path, check: Check) -> None:
        try:
            check(arrived)
        except InputError as error:
            arrived.unlink()
            raise DownloadError(
                error.finding.replace(str(arrived), "what arrived").split(". ")[0].rstrip(".")
            ) from None
        target.parent.mkdir(parents=True, exist_ok=True)
        arrived.replace(target)

    def _transfer(self, url: str, partial: Path, most_bytes: int) -> None:
        validator = _validator_file(partial)
        # Without a validator there is no telling that the rest belongs to the same file.
        have = partial.stat().st_size if partial.exists() and validator.exists() else 0
        resume = {"Range": f"bytes={have}-", "If-Range": validator.read_text("ascii", "ignore")} if have else {}
        response = self._get(url, resume)
        try:
            resumed = response.status_code == 206
            if response.status_code == 416 or (resumed and _range_start(response) != have):
                validator.unlink(missing_ok=True)
                raise TryAgain("the site cannot resume the file")
            self._check_status(url, response)
            if int(_digits(response.headers.get("content-length", ""))) > most_bytes:
                raise _too_large(most_bytes)
            self._save(response, partial, have if resumed else 0, most_bytes)
        finally:
            response.close()

    def _save(self, response: httpx.Response, partial: Path, size: int, most_bytes: int) -> None:
        chunks, validator = response.iter_bytes(), _validator_file(partial)
        head = bytearray(next(chunks, b""))
        if not size and _is_page(response, head):
            while len(head) < MAX_PAGE_BYTES and (chunk := next(chunks, b"")):
                head += chunk
            raise _Page(str(response.url), head.decode("utf-8", "replace"))
        with partial.open("ab" if size else "wb") as file:
            if not size:
                validator.unlink(missing_ok=True)
                tag = response.headers.get("etag", "W/")
                if mark := response.headers.get("last-modified") if tag.startswith("W/") else tag:
                    validator.write_text(mark, "ascii", "ignore")
            size += file.write(head)
            while size <= most_bytes and (chunk := next(chunks, b"")):
                size += file.write(chunk)
        if size > most_bytes:
            partial.unlink()
            raise _too_large(most_bytes)

    def _get(self, url: str, headers: dict[str, str]) -> httpx.Response:
        """Follow redirects ourselves, so that each one is checked and waits its turn."""
        if self._client is None:
            self._client = http_client(
                headers={"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}, timeout=TIMEOUT
            )
        for _ in range(MOST_REDIRECTS + 1):
            self._check_not_blocked(_site(url))
            self._take_turn(url)
            response = self._client.send(self._client.build_request("GET", url, headers=headers), stream=True)
            if not response.has_redirect_location:
                return response
            response.close()
            url = _joined(url, response.headers["location"])
        raise DownloadError(f"more than {MOST_REDIRECTS} redirects")

    def _take_turn(self, url: str) -> None:
        site = _site(url)
        time.sleep(max(0.0, self._next_turn.get(site, 0.0) - time.monotonic()))
        self._next_turn[site] = time.monotonic() + self._delay

    def _check_status(self, url: str, response: httpx.Response) -> None:
        status, site = response.status_code, _site(url)
        if _is_bot_check(response):
            guard = _site(str(response.url))
            self._bot_checked.add(guard)
            log.warning("%s answers scripts with a bot check, so it is not asked again. Use a browser instead.", guard)
            raise DownloadError(f"{guard} answers scripts with a bot check")
        if status in (200, 206):
            self._refusals[site] = 0
            return
        if status in (408, 429) or status >= 500:
            wait = retry_after(response.headers) or 0.0
            if wait > LONGEST_RETRY_AFTER:
                self._refusals[site] = MOST_REFUSALS_IN_A_ROW
                raise DownloadError(f"HTTP {status}, and the site asks for a wait of {wait / 60:.0f} minutes")
            self._next_turn[_site(str(response.url))] = time.monotonic() + max(wait, self._delay)
            raise TryAgain(f"HTTP {status}")
        if status not in (404, 410):  # a dead link says nothing of the next one
            self._refusals[site] += 1
        raise DownloadError(f"HTTP {status}")


def og_image(html: str, page_url: str) -> str | None:
    """Give the address of the first image that a page offers for previews."""
    parser = _MetaTags()
    with suppress(AssertionError, ValueError):  # html.parser's way with some malformed markup
        parser.feed(html)
    return _joined(page_url, parser.images[0]) if parser.images else None


class _MetaTags(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.images: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = {name: (value or "").strip() for name, value in attrs}
        kind = (found.get("property") or found.get("name", "")).lower()
        if tag == "meta" and kind in ("og:image", "og:image:url", "og:image:secure_url") and found.get("content"):
            self.images.append(found["content"])


def _site(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    raise DownloadError(f"only http and https links are followed, not '{shorten(url)}'")


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        raise DownloadError(f"the link '{shorten(link)}' is not valid") from None


def _is_bot_check(response: httpx.Response) -> bool:
    """AWS's firewall, which IMDb uses, and Cloudflare each mark theirs with a header. It is the site's refusal."""
    return any(response.headers.get(name) in ("challenge", "captcha") for name in ("x-amzn-waf-action", "cf-mitigated"))


def _is_page(response: httpx.Response, head: bytearray) -> bool:
    """Go by the content, as servers mislabel files. Text has no control bytes, and media soon has some."""
    markup = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    labelled = "html" in response.headers.get("content-type", "").lower()
    return markup or (labelled and not re.search(rb"[\0-\x08]", head[:512]))


def _validator_file(partial: Path) -> Path:
    return partial.with_suffix(".validator")


def _range_start(response: httpx.Response) -> int:
    start = re.match(r"bytes (\d{1,20})-", response.headers.get("content-range", ""))
    return int(start[1]) if start else -1


def _digits(text: str) -> str:
    return text if text.isdecimal() and len(text) < 20 else "0"


def _too_large(most_bytes: int) -> DownloadError:
    return DownloadError(f"the file is larger than the limit of {most_bytes // 2**20:,} MiB")


# Videos on pages, such as YouTube's, which yt-dlp fetches.

# One stream needs no FFmpeg to merge it, and the benchmark has no use for sound. Streams over
# other protocols (rtmp, ftp) are passed over.
_OVER_HTTP = "[protocol~='^(https?|http_dash_segments|m3u8_native)$']"
_FORMAT = "/".join(choice + _OVER_HTTP for choice in ("bv[ext=mp4]", "b[ext=mp4]", "bv*", "b"))
_PREFIX = r"^.{0,8}ERROR:\S* "


class _Log:
    """yt-dlp only warns when it lacks a site's better formats, and then fetches a poorer one."""

    def __init__(self, warned: set[str]) -> None:
        self._warned = warned

    def debug(self, message: str) -> None:
        log.debug("%s", message)

    error = debug  # it is raised as well

    def warning(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning("yt-dlp: %s", shorten(" ".join(message.split()), 600))


def _is_video_site(url: str) -> bool:
    """Say whether yt-dlp knows the site, from the address alone. Such sites often turn plain requests away."""
    if urlsplit(url).path.lower().endswith(VIDEO_SUFFIXES) or find_spec("yt_dlp") is None:
        return False
    from yt_dlp.extractor import gen_extractor_classes

    return any(site.suitable(url) for site in gen_extractor_classes() if site.IE_NAME != "generic")


def _fetch_from_page(url: str, target: Path, warned: set[str]) -> Path:
    """`warned` holds the warnings that the user has seen already."""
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
        "logger": _Log(warned),
    }
    try:
        with yt_dlp.YoutubeDL(options) as fetcher:
            fetcher.download([url])
    except yt_dlp.utils.YoutubeDLError as error:
        route = f", through {proxy}" if proxy else ""
        raise DownloadError(f"yt-dlp{route}: {shorten(re.sub(_PREFIX, '', str(error)), 200)}") from None
    if not target.is_file():
        raise DownloadError("yt-dlp found no video on the page")
    return target
