"""Sharing the cores between short jobs and long ones, with no way to tell them apart beforehand.

Every job starts in the quick lane. One that is still going after a moment moves to the slow lane,
at the lowest priority. If that lane is full, the job is ended, and starts again when there is room.
"""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from typing import Any

from psrviz.explorer.context import Task
from psrviz.ui.workers import Pool, WorkFailed

QUICK_JOBS, SLOW_JOBS = 4, 6
QUICK_SECONDS = 1.2
MAX_SECONDS = 600
TICK = 0.1


class Scheduler:
    def __init__(self) -> None:
        self.pool = Pool()
        self._quick = threading.Semaphore(QUICK_JOBS)
        self._slow = threading.Semaphore(SLOW_JOBS)

    def run(self, task: Task) -> Iterator[Any]:
        """The task's snapshots, with None between them, so that the caller can always leave."""
        if not (yield from self._attempt(task, self._quick)):
            yield from self._attempt(task, self._slow)

    def _attempt(self, task: Task, lane: threading.Semaphore) -> Generator[Any, None, bool]:
        """Whether the task got to its end."""
        while not lane.acquire(timeout=TICK):
            yield None
        with ExitStack() as held:
            held.callback(lambda: lane.release())
            worker = held.enter_context(self.pool.lend())
            began, is_long = time.monotonic(), False
            for snapshot in worker.run(task, TICK):
                yield snapshot
                seconds = time.monotonic() - began
                if seconds > MAX_SECONDS:
                    raise WorkFailed(f"Stopped at the budget of {MAX_SECONDS // 60} minutes.")
                if seconds > QUICK_SECONDS and not is_long:
                    if lane is self._quick:
                        if not self._slow.acquire(blocking=False):
                            return False
                        lane.release()
                    lane, is_long = self._slow, True
                    worker.give_way()
            worker.reusable = not is_long  # its priority cannot be raised again
        return True
