"""A real server and a real browser, both on this machine. The browser tests use them too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

MODELS = Path(os.environ.get("PSRVIZ_MODELS") or Path(__file__).parents[2] / "shared" / "pomdp")
"""Public model files, which belong to their authors and are not part of the project."""

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
READY = ".psr-player .area"
SETTLED = ".psr-shell[aria-busy=false] > header:not([data-state=working])"


class Server(NamedTuple):
    url: str
    process: "subprocess.Popen[bytes]"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(command: list[str], port: int, cwd: Path | None = None) -> Iterator[Server]:
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if process.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.1)
        if process.poll() is not None:
            raise RuntimeError(f"{command} ended with {process.returncode}")
        yield Server(f"http://127.0.0.1:{port}", process)
    finally:
        process.terminate()
        process.wait()


@contextmanager
def explorer(*arguments: str, port: int | None = None) -> Iterator[Server]:
    port = port or free_port()
    command = [
        sys.executable,
        "-m",
        "psrviz",
        "app",
        "--no-browser",
        "--port",
        str(port),
        *arguments,
    ]
    with running(command, port) as server:
        yield server


@contextmanager
def streamlit_run(script: Path) -> Iterator[Server]:
    port = free_port()
    options = f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"
    with running([sys.executable, "-m", "streamlit", "run", str(script), *options], port) as server:
        yield server


def chromium_path() -> str | None:
    names = os.environ.get("PSRVIZ_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium_path(), args=QUIET) as browser,
    ):
        yield browser


def opened(browser: Browser, url: str, ready: str = READY) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    page.wait_for_selector(ready)
    return page
