"""Sharing the cores between short jobs and long ones, which cannot be told apart beforehand.

Only a few new jobs run at once. One that is still going after a moment counts as long: it drops to
the lowest priority, and makes room for the next new one. If every worker is taken when a new job is
due, the youngest long job is ended, and starts again when a worker is free.
"""

import os
import threading
import time
from collections.abc import Generator
from dataclasses import dataclass, field

from psrviz.pages.base.context import Task
from psrviz.ui.workers import Pool, WorkFailed

NEW_JOBS = min(max(os.cpu_count() or 0, 2), 6)
"""How many new jobs run at once. More than one to a core would only make them all finish later."""

WORKERS = 10
"""How many jobs run at once in all, which bounds the memory that they take."""

NEW_CPU_SECONDS, NEW_SECONDS = 1.0, 6.0
"""A job counts as long once it has used the first of these, or has run for the second. The limit
is mainly on the processor's time, so that a busy machine does not make a small job look long."""

MAX_SECONDS = 600
"""A job is stopped after so long, and its last snapshot is kept."""

TICK = 0.1
"""Seconds between two looks at whether a job is still wanted."""


@dataclass(eq=False)
class _Ticket:
    """A job's claim to a worker."""

    light: bool
    is_long: bool = False
    arrived: float = field(default_factory=time.monotonic)
    admitted: threading.Event = field(default_factory=threading.Event)
    """Set while the job may use a worker."""


class Scheduler:
    def __init__(self) -> None:
        self.pool = Pool()
        self._lock = threading.Lock()
        self._tickets: list[_Ticket] = []

    def run(self, task: Task, light: bool) -> Generator[bytes | None, None, None]:
        """The task's pickled snapshots, with None between them so that the caller can leave."""
        ticket = _Ticket(light)
        try:
            with self._lock:
                self._tickets.append(ticket)
                self._admit()
            while not (ticket.admitted.wait(TICK) and (yield from self._attempt(task, ticket))):
                yield None
        finally:
            with self._lock:
                self._tickets.remove(ticket)
                self._admit()

    def _attempt(self, task: Task, ticket: _Ticket) -> Generator[bytes | None, None, bool]:
        """Run the task from its start. Returns False if it had to give up its worker."""
        with self.pool.lend() as worker:
            began, used_before = time.monotonic(), worker.cpu_seconds()
            for snapshot in worker.run(task, TICK):
                yield snapshot
                seconds = time.monotonic() - began
                if seconds > MAX_SECONDS:
                    raise WorkFailed(f"Stopped at the budget of {MAX_SECONDS // 60} minutes.")
                if not ticket.admitted.is_set():
                    return False
                if not worker.has_given_way and (
                    ticket.is_long
                    or seconds > NEW_SECONDS
                    or worker.cpu_seconds() - used_before > NEW_CPU_SECONDS
                ):
                    worker.give_way()
                    with self._lock:
                        ticket.is_long = True
                        self._admit()
        return True

    def _admit(self) -> None:
        """Hand out the free places: to light jobs, then to other new ones, then to long ones.

        One new job that is not light may always run, or a rush of light ones would starve it.
        The latest new job goes first. When a whole room arrives at once, a few then wait long
        whatever the order, and this way those who come after the rush do not wait behind it.
        """
        running = [ticket for ticket in self._tickets if ticket.admitted.is_set()]
        waiting = [ticket for ticket in self._tickets if not ticket.admitted.is_set()]
        for ticket in sorted(
            waiting, key=lambda each: (each.is_long, not each.light, -each.arrived)
        ):
            long = [each for each in running if each.is_long]
            new = [each for each in running if not each.is_long]
            has_own_place = not ticket.light and all(each.light for each in new)
            if len(new) >= NEW_JOBS and not (ticket.is_long or has_own_place):
                continue
            if len(running) >= WORKERS:
                if ticket.is_long:
                    return
                running.remove(youngest := max(long, key=lambda each: each.arrived))
                youngest.admitted.clear()
            running.append(ticket)
            ticket.admitted.set()
