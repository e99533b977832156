"""A full room, on loopback: python -m benchmarks.room [SECONDS]

Each user opens a Streamlit session and then makes the calls that the shell makes. A response is
timed from the click until its screen and its scene have arrived. The server starts cold, and with
the soft limit of 256 open files that macOS gives.
"""

import asyncio
import random
import resource
import secrets
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import httpx
import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.harness import MODELS, Server, explorer
from psrviz.systems.catalogue import EXAMPLES

USERS, RESEARCHERS = 300, 3
PAGES = ("", "", "", "track", "track", "learn", "matrix", "factors", "your-turn")
THINKING = 2, 8
"""Seconds between one user's clicks."""

ARRIVING = 5
"""Seconds over which everyone opens the page."""


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: int = 0
    waiting: int = 0
    """Responses that showed a job's progress in place of its result."""


class Tab:
    def __init__(self, server: Server, tally: Tally) -> None:
        headers = {"Psrviz-User": secrets.token_hex(16)}
        self.http = httpx.AsyncClient(
            base_url=f"{server.url}/psrviz",
            headers=headers,
            timeout=120,
            limits=httpx.Limits(keepalive_expiry=1),  # a browser retries on a closed connection
            verify=False,
            trust_env=False,
        )
        self.tally, self.numbers = tally, count(1)

    async def open(self, path: str, query: dict[str, str], began: float | None = None) -> float:
        """The seconds until the view was finished."""
        began = began or time.perf_counter()
        visit: dict[str, Any] = {"path": path, "query": query, "number": next(self.numbers)}
        screen = await self._screen(visit)
        self.tally.seconds.append(time.perf_counter() - began)
        self.tally.waiting += screen["state"] == "working"
        while screen["state"] == "working":
            screen = await self._screen(visit | {"isPolling": True})
        self.tally.errors += screen["state"] != "ready" or bool(screen["problems"])
        return time.perf_counter() - began

    async def _screen(self, visit: dict[str, Any]) -> Any:
        screen = (await self.http.post("/screen", json=visit)).raise_for_status().json()
        async with self.http.stream("GET", f"/views/{screen['token']}") as scene:
            async for _ in scene.aiter_raw():  # unpacking it is the student's machine's work
                pass
        return screen


async def run_script(socket: ClientConnection, page: str) -> None:
    message = BackMsg()
    message.rerun_script.page_name = page
    await socket.send(message.SerializeToString())
    while not ForwardMsg.FromString(await socket.recv(decode=False)).HasField("script_finished"):
        pass


async def student(server: Server, number: int, tally: Tally) -> None:
    """Loads the page, makes twelve choices of page and domain, and reloads."""
    rng, url = random.Random(number), f"{server.url.replace('http', 'ws')}/_stcore/stream"
    await asyncio.sleep(rng.uniform(0, ARRIVING))
    while True:
        tab, began = Tab(server, tally), time.perf_counter()
        try:
            async with (
                connect(url, subprotocols=[Subprotocol("streamlit")], proxy=None) as socket,
                tab.http,
            ):
                await run_script(socket, "")
                for i in range(12):
                    query = {"domain": rng.choice(EXAMPLES)}
                    await tab.open(rng.choice(PAGES), query, None if i else began)
                    await asyncio.sleep(rng.uniform(*THINKING))
        except (OSError, httpx.HTTPError) as error:
            tally.errors += 1
            print(repr(error), file=sys.stderr)


async def researcher(server: Server, number: int) -> None:
    """Runs mit again and again, with a cutoff that is never in the cache."""
    tab = Tab(server, Tally())
    for i in count():
        await tab.open("", {"domain": "yours", "tolerance": f"{5 + number + i / 1000}e-12"})


async def small_jobs(server: Server, seconds: list[float]) -> None:
    """Times a job that needs a worker, and is never in the cache."""
    tab = Tab(server, Tally())
    for seed in count(1):
        await asyncio.sleep(5)
        query = {"domain": "tiger", "estimator": "inverse", "seed": str(seed)}
        seconds.append(await tab.open("learn", query))


def megabytes(server: Server) -> int:
    """Of the server and its workers, with shared pages counted once."""
    total, top = 0, psutil.Process(server.process.pid)
    for process in (top, *top.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total >> 20


async def phase(name: str, server: Server, seconds: float, heavy: int) -> None:
    tally, memory, small = Tally(), [], list[float]()
    users = [student(server, number, tally) for number in range(USERS - heavy)]
    users += [researcher(server, number) for number in range(heavy)]
    tasks = list(map(asyncio.create_task, [*users, small_jobs(server, small)]))
    for _ in range(5):
        await asyncio.sleep(seconds / 5)
        memory.append(megabytes(server))
    for task in tasks:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
    middle, high, worst = np.percentile(tally.seconds, [50, 95, 100])
    times = [middle, high, worst, np.median(small), max(small)]
    figures = [len(tally.seconds), tally.errors, tally.waiting, *(f"{t:.2f}" for t in times)]
    print(
        f"| {name} | {' | '.join(map(str, figures))} | {' '.join(map(str, memory))} |", flush=True
    )


def main() -> None:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 180
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    print(
        "| Room | Responses | Errors | Still working | Median, s | 95th percentile, s "
        "| Worst, s | A small job, s | Its worst, s | MB, by fifths |"
    )
    print("|---" * 10 + "|")
    for name, heavy in (f"{USERS} users", 0), (f"{RESEARCHERS} of them run mit", RESEARCHERS):
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))
        with explorer(str(MODELS / "files" / "mit.POMDP")) as server:
            resource.setrlimit(resource.RLIMIT_NOFILE, (4096, hard))
            asyncio.run(phase(name, server, seconds, heavy))


if __name__ == "__main__":
    main()
