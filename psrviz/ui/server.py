"""Starting the server, for the `psrviz` command."""

import socket
import threading
import webbrowser

import psutil
import streamlit as st

from psrviz.errors import InputError
from psrviz.pages.base.context import Launch
from psrviz.ui.streamlit_app import OPTIONS, app_arguments


def serve(launch: Launch, path: str, host: str, port: int | None, browser: bool) -> None:
    """Run until Ctrl-C. `path` is the page to open on."""
    _check_address(host, port or 0)

    def announce() -> None:
        everywhere = host in ("0.0.0.0", "::")
        base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
        opening = f":{st.get_option('server.port')}{base}/{path}"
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
    app = st.App(**app_arguments(launch, announce))
    app.run(config=OPTIONS | options | ({"server.port": port} if port else {}))


def _check_address(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, UnicodeError) as error:
        address = f"{host}:{port}" if port else host
        raise InputError(f"Cannot listen on {address}: {error}") from None


def _own_addresses() -> list[str]:
    found = (each for interface in psutil.net_if_addrs().values() for each in interface)
    addresses = [each.address for each in found if each.family == socket.AF_INET]
    return [each for each in addresses if not each.startswith("127.")] or [socket.gethostname()]
