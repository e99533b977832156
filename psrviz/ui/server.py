"""Starting the server."""

import socket
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import psutil
import streamlit as st
from streamlit import config, net_util

from psrviz.errors import InputError
from psrviz.figures.theme import BLUE, DARK, NOTHING, PAPER
from psrviz.systems.catalogue import is_built_in
from psrviz.systems.system import System
from psrviz.teaching.lesson import read_lesson
from psrviz.ui.app import main
from psrviz.ui.results import warm_up
from psrviz.ui.routes import ROUTES
from psrviz.ui.shared import LAUNCH, jobs
from psrviz.views.settings import YOURS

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


def app_arguments(on_start: Callable[[], None] = lambda: None) -> dict[str, Any]:
    """For `st.App`."""

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        for name, value in OPTIONS.items():  # here, since an installed package has no config.toml
            config.set_option(name, value)
        # Streamlit would ask outside hosts for this machine's addresses, to judge a foreign origin.
        for lookup in "get_external_ip", "get_internal_ip":
            setattr(net_util, lookup, lambda: None)
        jobs()  # starts the workers
        threading.Thread(target=warm_up, daemon=True).start()
        on_start()
        yield

    return {"script_path": main, "routes": ROUTES, "lifespan": lifespan}


def serve(
    domain: str,
    system: System | None,
    lessons: Iterable[str],
    host: str,
    port: int | None,
    browser: bool,
) -> None:
    LAUNCH.system, LAUNCH.domain = (
        (None, domain) if is_built_in(domain) else (system, YOURS * bool(system))
    )
    own = {Path(path).stem: read_lesson(path) for path in lessons}
    LAUNCH.lessons = own | {name: each for name, each in LAUNCH.lessons.items() if name not in own}
    _check_address(host, port or 0)

    def announce() -> None:
        everywhere = host in ("0.0.0.0", "::")
        opening = f":{config.get_option('server.port')}/{'lessons' * bool(own)}"
        here = "127.0.0.1" if everywhere else f"[{host}]" if ":" in host else host
        print(f"psrviz is at http://{here}{opening}  (Ctrl-C stops it)", flush=True)
        for address in _own_addresses() if everywhere else ():
            print(f"Students can open http://{address}{opening}", flush=True)
        if browser:
            threading.Timer(0.5, webbrowser.open, [f"http://{here}{opening}"]).start()

    options = {
        "server.address": host,
        "server.headless": True,
        "server.fileWatcherType": "none",
        "logger.hideWelcomeMessage": True,
        "logger.level": "warning",
    }
    st.App(**app_arguments(announce)).run(config=options | ({"server.port": port} if port else {}))


def _check_address(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen on {host}{f':{port}' * bool(port)}: {error}") from None


def _own_addresses() -> list[str]:
    found = (each for interface in psutil.net_if_addrs().values() for each in interface)
    addresses = [each.address for each in found if each.family == socket.AF_INET]
    return [each for each in addresses if not each.startswith("127.")] or [socket.gethostname()]
