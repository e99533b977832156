"""Shared work that can be stopped. Equal jobs run once, and only their results are cached."""

import pickle
import threading
import time
from collections.abc import Collection, Generator, Hashable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from cachetools import LRUCache, TTLCache

from psrviz.pages.base.context import Task
from psrviz.ui.scheduler import Scheduler
from psrviz.ui.workers import explained

CACHE_BYTES = 300 << 20
"""The pickled size of all the results that are kept."""

LEAST_BYTES = 100_000
"""What a result counts for at least, since small objects take far more memory than their pickle."""

ABANDONED_SECONDS = 20
"""A job is stopped if nobody has asked for it in so long. A browser asks every second."""


@dataclass(eq=False)
class Job:
    key: Hashable
    latest: Any = None
    size: int = 0
    """The bytes in the pickle of `latest`."""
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
        self._kept: LRUCache[tuple[Hashable, bool], Job] = LRUCache(CACHE_BYTES, _weight)
        """By key, and by whether the job finished. One that was stopped has its last snapshot."""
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
                is_alone, job = not self._running, Job(key)
                self._running[key] = job
                steps = _here(task) if light and is_alone else self.scheduler.run(task, light)
                threading.Thread(target=self._perform, args=(job, steps), daemon=True).start()
            job.wanted[user] = time.monotonic()
            return job

    def peek(self, user: str, key: Hashable) -> Job | None:
        """The job, if it has been begun. If the user has stopped it, it is as it was then."""
        with self._lock:
            running = self._running.get(key)
            stopped = None if running and user in running.wanted else self._kept.get((key, False))
            return self._ended(user, key) or stopped or running

    def release(self, user: str, but: Collection[Job] = ()) -> None:
        """The user waits for nothing else. Work that nobody waits for is stopped."""
        with self._lock:
            for job in list(self._running.values()):
                if job in but or job.wanted.pop(user, None) is None:
                    continue
                if job.latest is not None:
                    self._kept[job.key, False] = replace(job, wanted={})
                if not job.wanted:
                    del self._running[job.key]

    def _ended(self, user: str, key: Hashable) -> Job | None:
        return self._kept.get((key, True)) or self._undelivered.pop((user, key), None)

    def _is_wanted(self, job: Job) -> bool:
        with self._lock:
            asked = max(job.wanted.values(), default=-ABANDONED_SECONDS)
            return bool(job.wanted) and time.monotonic() - asked < ABANDONED_SECONDS

    def _perform(self, job: Job, snapshots: Generator[bytes | None, None, None]) -> None:
        finished = False
        try:
            with closing(snapshots):
                for pickled in snapshots:
                    if pickled is not None:
                        job.latest, job.size = pickle.loads(pickled), len(pickled)
                        self._announce(job)
                    if not self._is_wanted(job):
                        return
            finished = True
        except Exception as error:
            job.error = explained(error)
        finally:
            self._end(job, finished)

    def _end(self, job: Job, finished: bool) -> None:
        with self._lock:
            if self._running.get(job.key) is job:
                del self._running[job.key]
            if finished:
                job.finished = True
                self._kept.pop((job.key, False), None)
                self._kept[job.key, True] = job
            elif job.error:
                self._undelivered.update({(user, job.key): job for user in job.wanted})
        job.changed.set_result(None)

    def _announce(self, job: Job) -> None:
        changed, job.changed = job.changed, Future()
        changed.set_result(None)


def _here(task: Task) -> Generator[bytes | None, None, None]:
    """A task's snapshots as a worker would send them."""
    yield from map(pickle.dumps, task())


def _weight(job: Job) -> int:
    """A result that is too large for the cache still has to reach its user, so it is capped."""
    return min(max(job.size, LEAST_BYTES), CACHE_BYTES // 2)
