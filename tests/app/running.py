"""The app in a process of its own, and browsers to visit it. They can reach this machine only."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import pytest

from cinetechbench_hf.locations import SAMPLE
from cinetechbench_hf.media.video import read_frames, write_video
from tests.proxies import closed_port

CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
PATIENCE = 180  # seconds


@dataclass
class Running:
    url: str
    uploads: Path
    log: Path
    pid: int = 0

    def workers(self):
        """Give the processes that are working on videos."""
        found = []
        for child in psutil.Process(self.pid).children():
            with suppress(psutil.Error):
                if "popen_loky" in " ".join(child.cmdline()):
                    found.append(child)
        return found

    def client(self):
        from gradio_client import Client

        return Client(self.url, verbose=False, analytics_enabled=False, httpx_kwargs={"timeout": PATIENCE})


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(folder, *arguments, **variables):
    """Run `python ARGUMENTS` until it says where it listens."""
    pytest.importorskip("gradio")
    port = free_port()
    app = Running(f"http://127.0.0.1:{port}", folder / "uploads", folder / "app.log")
    variables |= {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(app.uploads), "HF_HUB_OFFLINE": "1"}
    variables.setdefault("HF_HUB_CACHE", str(folder / "hub"))  # so that no CLIP model is found on disk
    with app.log.open("w") as log:
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=log, stderr=log, env=os.environ | variables
        )
    app.pid = process.pid
    try:
        deadline = time.monotonic() + PATIENCE
        while f"The app is at {app.url}" not in app.log.read_text():
            assert process.poll() is None, app.log.read_text()
            assert time.monotonic() < deadline, app.log.read_text()
            time.sleep(0.1)
        yield app
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()
    assert "Traceback" not in app.log.read_text(), app.log.read_text()
    assert not list(app.uploads.glob("cinetechbench-*")), "uploads must go when the app stops"


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("needs Chromium on the PATH")
    playwright.expect.set_options(timeout=1000 * PATIENCE)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser.new_context()  # one for all pages, so that Gradio's scripts are fetched and compiled once
        browser.close()


@contextmanager
def firefox(folder):
    marionette = pytest.importorskip("marionette_driver.marionette")
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        pytest.skip("needs Firefox on the PATH")
    with closed_port() as nowhere:  # the proxy for every host but this one
        settings = {f"network.proxy.{kind}": "127.0.0.1" for kind in ("http", "ssl")}
        settings |= {f"network.proxy.{kind}_port": nowhere for kind in ("http", "ssl")}
        settings |= {"network.proxy.type": 1, "network.proxy.allow_bypass": False, "network.dns.disabled": True}
        settings |= {"network.proxy.failover_direct": False, "media.ffmpeg.enabled": False}  # as with no system FFmpeg
        settings["marionette.port"] = port = free_port()
        folder.mkdir()
        (folder / "user.js").write_text("".join(f"user_pref({k!r}, {json.dumps(v)});\n" for k, v in settings.items()))
        command = [path, "--headless", "--marionette", "--no-remote", "--profile", folder]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            driver = marionette.Marionette("127.0.0.1", port, startup_timeout=PATIENCE)
            driver.start_session({"strictFileInteractability": False}, timeout=PATIENCE)
            driver.timeout.implicit = PATIENCE
            yield driver
            driver.delete_session()
        finally:
            process.terminate()
            process.wait(60)


def upload(page, name, *files):
    page.locator(f"#{name}-file input[type=file]").first.set_input_files(files)


def take_away(page, name):
    page.locator(f"#{name}-file").get_by_role("button", name="Clear").click()


def go_to(page, tab):
    page.get_by_role("tab", name=tab).click()


def choose(page, name):
    """Choose a result in the Compare tab."""
    page.get_by_label("Result", exact=True).click()
    page.get_by_role("option", name=f"{name}:").first.click()


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("link", name=label).click()
    return started.value


def downloaded(page, label):
    return download(page, label).path().read_text("utf-8")


def slow_video(file):
    """Write a video that no cache knows, and that takes many seconds to track."""
    frames = [frame.pixels for frame in read_frames(SAMPLE / "clips" / "clip_07.mp4")]
    noise = np.random.default_rng().integers(0, 256, frames[0].shape, np.uint8)
    write_video(file, [*(frames + frames[::-1]) * 6, noise], 24)
    return file


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def watch_for(page, selector):
    """From now on, note whether such an element is ever on the page, however briefly."""
    page.evaluate(
        """selector => new MutationObserver(() => { window.seen ||= !!document.querySelector(selector); })
        .observe(document.body, {childList: true, subtree: true, attributes: true})""",
        selector,
    )


def was_seen(page):
    return page.evaluate("!!window.seen")


def clipped(page):
    """Give the cells that lie past the window's edge, or that overflow."""
    return page.evaluate(
        """[...document.querySelectorAll(".ctb td, .ctb th")]
        .filter(cell => cell.getBoundingClientRect().right > innerWidth || cell.scrollWidth > cell.clientWidth + 1)
        .map(cell => cell.outerHTML.slice(0, 200))"""
    )


@contextmanager
def visiting(browser, url, width=1280):
    """Open a page that may load nothing from elsewhere, may raise no error, and may name no flag as a remedy."""
    faults = []

    def note(request):
        if not request.url.startswith((url, "data:", "blob:")):
            faults.append(request.url)

    page = browser.new_page()
    # Each page is a new visitor, until it is reloaded.
    page.add_init_script("if (!sessionStorage.opened) { localStorage.clear(); sessionStorage.opened = 1; }")
    page.set_viewport_size({"width": width, "height": 800})
    page.set_default_timeout(1000 * PATIENCE)
    page.on("request", note)
    page.on("pageerror", faults.append)
    try:
        page.goto(url)
        yield page
        assert not faults
        if url.startswith("http"):  # a report is read by the user of the command that wrote it
            assert not re.search(r"(?<![\w-])--[a-z]", " ".join(page.locator(".problem, .warnings").all_inner_texts()))
        assert page.evaluate("window.hit") is None
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    finally:
        page.close()
