"""Putting the app together and serving it, with the limits that a public server needs."""

import json
import logging
import os
import re
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import InputError
from ..feedback import log
from ..network import without_proxies
from ..reporting.html import asset
from . import tabs, uploads, views
from .scorer import Scorer
from .visits import MAX_VISITS
from .wiring import LANE_THREADS

MAX_QUEUE = 64
# Gradio's routes that hand out files or fetch addresses. The app needs none, so no upload can be read back.
_UNUSED_ROUTES = re.compile(r"/gradio_api/(?:file[=/]|proxy=|deep_link|process_recording)")


def serve_space() -> None:
    """Serve as a Space, set up by its variables. It starts even if its data cannot be reached, and says so."""
    data, clip_model, board = (os.getenv(f"CINETECHBENCH_{name}") or None for name in ("DATA", "CLIP_MODEL", "BOARD"))
    scorer = Scorer(data, clip_model=clip_model, board=board)
    serve(partial(tabs.page, scorer), title=scorer.source.benchmark.title)


def serve(
    page: Callable[[], None], *, title: str = "CineTechBench", host: str | None = None, port: int | None = None
) -> None:
    """Lay out a page and serve it until interrupted. Without a host or a port, Gradio's own settings apply."""
    os.environ.setdefault("MPLBACKEND", "agg")  # or Gradio loads all of pyplot to find one, at the first request
    with _upload_folder() as folder:
        with gr.Blocks(title=title, analytics_enabled=False, delete_cache=(60, 60 * uploads.KEPT_MINUTES)) as app:
            page()
        app.queue(max_size=MAX_QUEUE, api_open=False)
        try:
            with without_proxies():  # Gradio calls its own address to see that it is up
                _, address, _ = app.launch(
                    server_name=host,
                    server_port=port,
                    prevent_thread_lock=True,
                    quiet=True,
                    share=False,
                    max_file_size=uploads.MAX_VIDEO_MB * 2**20,
                    max_threads=sum(LANE_THREADS.values()) + 8,
                    state_session_capacity=MAX_VISITS,
                    enable_monitoring=False,
                    run_history=False,
                    ssr_mode=False,
                    mcp_server=False,
                    pwa=False,
                    footer_links=["api"],
                    app_kwargs={"middleware": [Middleware(_only_uploads, folder)]},
                    theme=gr.themes.Default(primary_hue="blue", neutral_hue="slate", font=["system-ui", "sans-serif"]),
                    head=_head(),
                )
        except OSError as error:
            where = f"{host or 'this machine'}, port {port}" if port else host or "this machine"
            raise InputError(
                f"Cannot listen on {where}: it is taken or unknown.", "Give another {port} or {host}."
            ) from error
        log.setLevel(logging.ERROR)  # a result's warnings are for its visitor, and quote their file
        print(f"The app is at {address} (Ctrl+C stops it)", flush=True)
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(1)
        app.close(verbose=False)


def _head() -> str:
    """Give the style and the scripts. The style goes here, since Gradio drops container queries from its `css`."""
    own_style, script = ((views.TEMPLATES / name).read_text("utf-8") for name in ("app.css", "app.js"))
    style = asset("report.css") + asset("shots.css") + own_style
    return f"<style>{style}</style><script>{asset('sort.js')}{script}</script>"


def _only_uploads(app: ASGIApp, folder: Path) -> ASGIApp:
    """Gradio would download any input that is shaped like a file and holds an address, before a handler sees it."""

    def checked(value: dict[str, Any]) -> dict[str, Any]:
        path = value.get("path")
        if not isinstance(path, str) or (
            "\0" not in path and Path(path).is_absolute() and Path(path).resolve().is_relative_to(folder)
        ):
            return value
        return value | {"path": str(folder / uploads.NO_UPLOAD)}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and _UNUSED_ROUTES.search(scope["path"]):
            return await PlainTextResponse("Not found", 404)(scope, receive, send)
        if scope.get("method") != "POST" or scope["path"].endswith("/gradio_api/upload"):
            return await app(scope, receive, send)
        body = b""  # a body that cannot be checked is not passed on
        with suppress(ValueError, RecursionError, ClientDisconnect):
            body = json.dumps(json.loads(await Request(scope, receive).body(), object_hook=checked)).encode()
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await app(scope, replay, send)

    return guarded


@contextmanager
def _upload_folder() -> Iterator[Path]:
    """Give Gradio a private folder for uploads, which goes when the app stops."""
    outer = os.environ.get("GRADIO_TEMP_DIR") or None
    if outer:
        Path(outer).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="cinetechbench-uploads-", dir=outer, ignore_cleanup_errors=True) as name:
        os.environ["GRADIO_TEMP_DIR"] = str(Path(name).resolve())
        try:
            yield Path(name).resolve()
        finally:
            os.environ.pop("GRADIO_TEMP_DIR")
            os.environ.update({"GRADIO_TEMP_DIR": outer} if outer else {})
