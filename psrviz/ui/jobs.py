"""Shared work that can be stopped. Equal jobs run once, and only their results are cached."""

import pickle
import threading
import time
from collections.abc import Collection, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache, TTLCache

from psrviz.pages.base.context import Task
from psrviz.ui.scheduler import Scheduler
from psrviz.ui.workers import explained

CACHE_BYTES = 300 << 20
LEAST_BYTES = 100_000
"""What a result counts for at least, since small objects take far more memory than their pickle."""

ABANDONED_SECONDS = 20
"""A browser that is waiting for a job asks after it every second."""


@dataclass(eq=False)
class Job:
    key: Hashable
    latest: Any = None
    finished: bool = False
    error: Exception | None = None
    began: float = field(default_factory=time.monotonic)
    wanted: dict[str, float] = field(default_factory=dict)
    """When each user last asked after it."""
    changed: "Future[None]" = field(default_factory=Future)
    """Done at the next snapshot, or at the end."""


class Jobs:
    def __init__(self) -> None:
        self.scheduler = Scheduler()
        self._lock = threading.Lock()
        self._running: dict[Hashable, Job] = {}
        self._results: LRUCache[Hashable, tuple[Job, int]] = LRUCache(CACHE_BYTES, lambda r: r[1])
        self._undelivered: TTLCache[tuple[str, Hashable], Job] = TTLCache(1000, ABANDONED_SECONDS)
        """Failures, each kept only until a user who was waiting for it has been told."""

    def want(self, user: str, key: Hashable, task: Task, light: bool) -> Job:
        """Find the job, or begin it.

        Light work is done in the server itself, but only while no other job runs: in a crowd, it
        would hold up every reply.
        """
        with self._lock:
            if ended := self._ended(user, key):
                return ended
            job = self._running.get(key)
            if job is None:
                light = light and not self._running
                job = self._running[key] = Job(key)
                threading.Thread(target=self._perform, args=(job, task, light), daemon=True).start()
            job.wanted[user] = time.monotonic()
            return job

    def peek(self, user: str, key: Hashable) -> Job | None:
        """The job, if it has been begun."""
        with self._lock:
            return self._ended(user, key) or self._running.get(key)

    def release(self, user: str, but: Collection[Job] = ()) -> None:
        """The user waits for nothing else. Work that nobody waits for is stopped."""
        with self._lock:
            for job in list(self._running.values()):
                if job not in but and job.wanted.pop(user, None) is not None and not job.wanted:
                    del self._running[job.key]

    def _ended(self, user: str, key: Hashable) -> Job | None:
        if key in self._results:
            return self._results[key][0]
        return self._undelivered.pop((user, key), None)

    def _is_wanted(self, job: Job) -> bool:
        with self._lock:
            asked = max(job.wanted.values(), default=-ABANDONED_SECONDS)
            return bool(job.wanted) and time.monotonic() - asked < ABANDONED_SECONDS

    def _perform(self, job: Job, task: Task, light: bool) -> None:
        size = 0
        try:
            for snapshot in task() if light else self.scheduler.run(task):
                if snapshot is not None:
                    job.latest = snapshot
                    self._announce(job)
                if not (light or self._is_wanted(job)):
                    return
            size = max(len(pickle.dumps(job.latest)), LEAST_BYTES)
        except Exception as error:
            job.error = explained(error)
        finally:
            self._end(job, size)

    def _end(self, job: Job, size: int) -> None:
        with self._lock:
            if self._running.get(job.key) is job:
                del self._running[job.key]
            if size:
                job.finished = True
                # A result too large for the cache still has to reach its user.
                self._results[job.key] = job, min(size, CACHE_BYTES // 2)
            elif job.error:
                self._undelivered.update({(user, job.key): job for user in job.wanted})
        job.changed.set_result(None)

    def _announce(self, job: Job) -> None:
        changed, job.changed = job.changed, Future()
        changed.set_result(None)
