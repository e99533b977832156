"""The explorer as a Streamlit app.

Streamlit serves the page, its theme and its menu. Its script only mounts the component, which then
talks to `routes`, so a session holds nothing that its loss could take from the user.
"""

import gc
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from psrviz.figures.theme import BLUE, DARK, NOTHING, PAPER
from psrviz.pages import menu
from psrviz.pages.base.context import Launch
from psrviz.ui.routes import Api

OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # a collection after every run is most of a crowd's waiting
    "theme.light.primaryColor": BLUE,
    "theme.light.backgroundColor": PAPER,
    "theme.light.secondaryBackgroundColor": NOTHING,
    "theme.dark.primaryColor": DARK[BLUE],
    "theme.dark.backgroundColor": DARK[PAPER],
    "theme.dark.secondaryBackgroundColor": DARK[NOTHING],
}
"""Streamlit's options. .streamlit/config.toml repeats them for `streamlit run app.py`."""

OPEN_FILES = 10_240
"""Each user holds a few connections, and macOS starts a program with room for 256."""

SCRIPT = Path(__file__).with_name("script.py")


def app_arguments(
    launch: Launch | None = None, on_start: Callable[[], None] = lambda: None
) -> dict[str, Any]:
    """For `st.App`."""
    api = Api(launch or Launch())
    # The workers and the server both import every page. Starting the workers first lets the two
    # do that at the same time, instead of during the first requests.
    threading.Thread(target=api.jobs.scheduler.pool.fill, daemon=True).start()
    menu.entries()

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        _allow_open_files()
        gc.freeze()  # each full collection would walk all that is loaded, and hold up every reply
        on_start()
        yield

    middleware = [Middleware(_SameOrigin)]
    return {
        "script_path": SCRIPT,
        "routes": api.routes(),
        "middleware": middleware,
        "lifespan": lifespan,
    }


class _SameOrigin:
    """Judges a WebSocket's origin, since Streamlit would ask outside hosts to help it do so."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not _is_own_origin(Headers(scope=scope)):
            await WebSocketClose()(scope, receive, send)
            return
        if scope["type"] == "websocket":
            scope = {**scope, "headers": [h for h in scope["headers"] if h[0] != b"origin"]}
        await self.app(scope, receive, send)


def _is_own_origin(headers: Headers) -> bool:
    if "origin" not in headers:  # not a browser
        return True
    origin = urlsplit(headers["origin"])
    listed = {urlsplit(each).netloc or each for each in st.get_option("server.corsAllowedOrigins")}
    hosts = {*headers.getlist("host"), *headers.getlist("x-forwarded-host"), *listed}
    return origin.netloc in hosts or origin.hostname in {*hosts, "localhost", "127.0.0.1"}


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        if soft != resource.RLIM_INFINITY and soft < most:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
