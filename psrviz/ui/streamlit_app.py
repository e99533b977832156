"""The explorer as a Streamlit app. All the Python that leans on Streamlit's internals is here.

Streamlit serves the page, its theme and its menu. Its script only mounts the explorer, which then
talks to `routes`, so a session holds nothing that its loss could take from the user.
"""

import json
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
from streamlit import config

from psrviz.figures.theme import BLUE, DARK, NOTHING, PAPER
from psrviz.pages import menu
from psrviz.pages.base.context import Launch
from psrviz.systems.catalogue import MAX_MEGABYTES
from psrviz.ui.routes import Api
from psrviz.web import assets

OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "runner.postScriptGC": False,  # a collection after every run is most of a crowd's waiting
    "theme.light.primaryColor": BLUE,
    "theme.light.backgroundColor": PAPER,
    "theme.light.secondaryBackgroundColor": NOTHING,
    "theme.dark.primaryColor": DARK[BLUE],
    "theme.dark.backgroundColor": DARK[PAPER],
    "theme.dark.secondaryBackgroundColor": DARK[NOTHING],
}

OPEN_FILES = 10_240
"""Each user holds a few connections, and macOS starts a program with room for 256."""

_MOUNT = (Path(__file__).parent / "streamlit.js").read_text(encoding="utf-8")


def app_arguments(
    launch: Launch | None = None, on_start: Callable[[], None] = lambda: None
) -> dict[str, Any]:
    """For `st.App`."""
    api = Api(launch or Launch())

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        for name, value in OPTIONS.items():  # here, since an installed package has no config.toml
            config.set_option(name, value)
        _allow_open_files()
        menu.entries()
        threading.Thread(target=api.jobs.scheduler.pool.fill, daemon=True).start()
        on_start()
        yield

    middleware = [Middleware(_SameOrigin)]
    return {
        "script_path": _script,
        "routes": api.routes(),
        "middleware": middleware,
        "lifespan": lifespan,
    }


def _script() -> None:
    st.set_page_config(page_title="psrviz", page_icon="🔮", layout="wide")
    paths = list(menu.by_path())
    # Streamlit has to know every path, or it would say that there is no such page.
    known = [
        st.Page(_mount, title=path or "psrviz", url_path=path or None, default=not path)
        for path in paths
    ]
    st.navigation(known, position="hidden").run()


def _mount() -> None:
    facts = {
        "paths": list(menu.by_path()),
        "modules": list(assets.modules()),
        "megabytes": MAX_MEGABYTES,
    }
    explorer = st.components.v2.component("psrviz", js=_MOUNT, isolate_styles=False)
    # As text, since Streamlit would load pandas to search a dict for data frames.
    explorer(key="explorer", data=json.dumps(facts))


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
