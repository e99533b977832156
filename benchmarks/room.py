"""A full room, on loopback: python -m benchmarks.room [SECONDS]

Each user speaks Streamlit's own protocol, as a browser would. A response is timed from the click
until the page's script has finished and its scene has been fetched.
"""

import asyncio
import json
import random
import sys
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from benchmarks.harness import MODELS, Server, explorer
from psrviz.systems.catalogue import EXAMPLES

USERS = 60
PAGES = ("", "", "", "track", "track", "learn", "matrix", "factors", "your-turn")
THINKING = 2, 8
"""Seconds between one user's clicks."""


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: int = 0
    waiting: int = 0
    """Responses that showed a job's progress in place of its result."""


async def click(
    server: Server, socket: ClientConnection, page: str, query: str, tally: Tally
) -> bool:
    """Whether the result was ready."""
    message, began, token, ready = BackMsg(), time.perf_counter(), None, True
    message.rerun_script.page_name, message.rerun_script.query_string = page, query
    await socket.send(message.SerializeToString())
    while True:
        data = await socket.recv()
        assert isinstance(data, bytes)
        reply = ForwardMsg.FromString(data)
        element = reply.delta.new_element
        tally.errors += element.HasField("exception") or "problem-" in reply.delta.add_block.id
        ready &= element.button.label != "Stop"
        if element.HasField("bidi_component"):
            token = json.loads(json.loads(element.bidi_component.json))["token"]
        if (
            reply.HasField("script_finished")
            and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN
        ):
            break
    if token:
        url = f"{server.url}/psrviz/scenes/{token}"
        await asyncio.to_thread(lambda: urllib.request.urlopen(url).read())
    tally.seconds.append(time.perf_counter() - began)
    tally.waiting += not ready
    return ready


def joined(server: Server) -> connect:
    url = f"{server.url.replace('http', 'ws')}/_stcore/stream"
    return connect(url, subprotocols=[Subprotocol("streamlit")], max_size=None, proxy=None)


async def student(server: Server, number: int, tally: Tally) -> None:
    """Opens a page, as everyone does in the same second, and changes its domain a few times."""
    rng = random.Random(number)
    while True:
        page = rng.choice(PAGES)
        async with joined(server) as socket:
            for _ in range(4):
                await click(server, socket, page, f"domain={rng.choice(EXAMPLES)}", tally)
                await asyncio.sleep(rng.uniform(*THINKING))


async def researcher(server: Server, runs: Tally) -> None:
    """Runs mit again and again, with a cutoff that is never in the cache."""
    async with joined(server) as socket:
        for i in count():
            while not await click(
                server, socket, "", f"domain=yours&tolerance={5 + i / 1000}e-12", runs
            ):
                await asyncio.sleep(0.4)


async def phase(name: str, server: Server, seconds: float, heavy: bool) -> None:
    tally, memory = Tally(), []
    users = [student(server, number + USERS * heavy, tally) for number in range(USERS - heavy)]
    tasks = [
        asyncio.create_task(user)
        for user in users + ([researcher(server, Tally())] if heavy else [])
    ]
    for _ in range(5):
        await asyncio.sleep(seconds / 5)
        memory.append(round(psutil.Process(server.process.pid).memory_info().rss / 2**20))
    for task in tasks:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
    middle, high = np.percentile(tally.seconds, [50, 95])
    figures = (
        len(tally.seconds),
        tally.errors,
        tally.waiting,
        f"{middle:.2f}",
        f"{high:.2f}",
        " ".join(map(str, memory)),
    )
    print(f"| {name} | {' | '.join(map(str, figures))} |", flush=True)


def main() -> None:
    seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 300
    print(
        "| Room | Responses | Errors | Still working | Median, s | 95th percentile, s | Server's "
        "MB, by fifths |"
    )
    print("|---|---|---|---|---|---|---|")
    for name, heavy in (f"{USERS} users", False), ("One of them runs mit", True):
        with explorer(str(MODELS / "files" / "mit.POMDP")) as server:  # cold caches each time
            asyncio.run(phase(name, server, seconds, heavy))


if __name__ == "__main__":
    main()
