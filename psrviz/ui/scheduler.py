"""Sharing the cores between short jobs and long ones, with no way to tell them apart beforehand.

Every job starts in the quick lane. One that is still going after a moment takes the lowest
priority, and moves to the slow lane. While that lane is full it stays, unless a new job needs its
place: then it is ended, and starts again when the slow lane has room.
"""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from typing import Any

from psrviz.pages.base.context import Task
from psrviz.ui.workers import Pool, WorkFailed

QUICK_JOBS, SLOW_JOBS = 4, 6
QUICK_SECONDS = 1.2
MAX_SECONDS = 600
TICK = 0.1


class Lane:
    """Room for some jobs at once, and the tasks that are waiting for it."""

    def __init__(self, places: int) -> None:
        self.places = threading.Semaphore(places)
        self.waiting: list[Task] = []

    def enter(self, task: Task) -> Iterator[None]:
        self.waiting.append(task)
        try:
            while not self.places.acquire(timeout=TICK):
                yield None
        finally:
            self.waiting.remove(task)


class Scheduler:
    def __init__(self) -> None:
        self.pool = Pool()
        self._quick, self._slow = Lane(QUICK_JOBS), Lane(SLOW_JOBS)

    def run(self, task: Task) -> Iterator[Any]:
        """The task's snapshots, with None between them, so that the caller can always leave."""
        if not (yield from self._attempt(task, self._quick)):
            yield from self._attempt(task, self._slow)

    def _attempt(self, task: Task, lane: Lane) -> Generator[Any, None, bool]:
        """Whether the task got to its end."""
        yield from lane.enter(task)
        with ExitStack() as held:
            held.callback(lambda: lane.places.release())  # the lane that it is in by then
            worker = held.enter_context(self.pool.lend())
            began, is_long = time.monotonic(), False
            for snapshot in worker.run(task, TICK):
                yield snapshot
                seconds = time.monotonic() - began
                if seconds > MAX_SECONDS:
                    raise WorkFailed(f"Stopped at the budget of {MAX_SECONDS // 60} minutes.")
                if seconds > QUICK_SECONDS and not is_long:
                    is_long = True
                    worker.give_way()
                if is_long and lane is self._quick:
                    if self._slow.places.acquire(blocking=False):
                        lane.places.release()
                        lane = self._slow
                    elif lane.waiting:
                        return False
            worker.reusable = not is_long  # its priority cannot be raised again
        return True
