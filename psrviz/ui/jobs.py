"""Bounded, shared, cancellable work. Progress, budgets and fairness between users all live here.

A job is a generator of snapshots. Equal jobs run once, however many users want them.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from psrviz.errors import InputError, OverBudget

Work = Callable[[], Iterator[Any]]

WORKERS = min(4, max(2, (os.cpu_count() or 2) - 1))
"""At least two, and a user has one job at a time, so no one user can take them all."""

MAX_SECONDS = 600
ABANDONED_SECONDS = 90
"""A browser tab in the background may poll only once a minute."""

CACHE_BYTES, CACHE_JOBS = 300 << 20, 400


@dataclass(eq=False)
class Job:
    key: Hashable
    work: Work | None
    latest: Any = None
    size: int = 0
    error: InputError | None = None
    started: float | None = None
    cancelled: bool = False
    done: threading.Event = field(default_factory=threading.Event)
    wanted: dict[str, float] = field(default_factory=dict)
    """When each user last asked after it."""
    process: "subprocess.Popen[bytes] | None" = None


class Jobs:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._inline = threading.Lock()
        self._jobs: OrderedDict[Hashable, Job] = OrderedDict()
        self._queue: SimpleQueue[Job] = SimpleQueue()
        for target in (self._watch, *[self._serve] * WORKERS):
            threading.Thread(target=target, daemon=True).start()

    def want(self, user: str, key: Hashable, work: Work, light: bool = False) -> Job:
        """Find the job, or begin it. Light work is done at once, without waiting for a worker."""
        with self._lock:
            job = self._jobs.get(key)
            is_new = job is None
            job = self._jobs[key] = job or Job(key, work)
            self._jobs.move_to_end(key)
            if not light and not job.done.is_set():
                self.release(user, but=job)
                job.wanted[user] = time.monotonic()
                if is_new:
                    self._queue.put(job)
        if light:
            self._do_now(job, work) if is_new else job.done.wait()
        return job

    def result(self, key: Hashable) -> Any:
        job = self._jobs.get(key)
        return job.latest if job and job.done.is_set() else None

    def release(self, user: str, but: Job | None = None) -> None:
        """The user no longer waits for anything else. Work that nobody waits for is stopped."""
        with self._lock:
            for job in list(self._jobs.values()):
                if job is not but and job.wanted.pop(user, 0.0) > 0 and not job.wanted:
                    self._cancel(job)

    def _cancel(self, job: Job) -> None:
        if not job.done.is_set():
            job.cancelled = True
            del self._jobs[job.key]
            if job.process:
                job.process.kill()

    def _do_now(self, job: Job, work: Work) -> None:
        try:
            with self._inline:  # Python would only take turns between them anyway
                *_, job.latest = work()
            job.size = len(pickle.dumps(job.latest))
        except (InputError, OverBudget) as error:
            job.error = error if isinstance(error, InputError) else InputError(str(error))
        except Exception:
            job.error = InputError("That failed unexpectedly. The server's log has the details.")
            raise
        finally:
            self._finish(job)

    def _serve(self) -> None:
        process = _spawn()
        while job := self._queue.get():
            with self._lock:
                if job.cancelled:
                    continue
                job.process, job.started = process, time.monotonic()
            try:
                _converse(process, job)
            except (OSError, EOFError, pickle.UnpicklingError):
                job.error = job.error or InputError(
                    "The work was cut short; memory may have run out."
                )
                process.kill()
            self._finish(job)
            if job.cancelled or process.poll() is not None or job.error:
                process.kill()
                process.communicate()
                process = _spawn()

    def _finish(self, job: Job) -> None:
        with self._lock:
            job.work = job.process = None
            job.wanted.clear()
            job.done.set()
            finished = [other for other in self._jobs.values() if other.done.is_set()]
            excess = sum(other.size for other in finished) - CACHE_BYTES
            for i, old in enumerate(finished):
                if old is not job and (excess > 0 or len(finished) - i > CACHE_JOBS):
                    excess -= self._jobs.pop(old.key).size

    def _watch(self) -> None:
        while True:
            time.sleep(1)
            with self._lock:
                now = time.monotonic()
                for job in [job for job in self._jobs.values() if job.wanted]:
                    if now - max(job.wanted.values()) > ABANDONED_SECONDS:
                        self._cancel(job)
                    elif job.process and job.started and now - job.started > MAX_SECONDS:
                        job.error = InputError(
                            f"Stopped at the budget of {MAX_SECONDS // 60} minutes."
                        )
                        job.process.kill()


def _spawn() -> "subprocess.Popen[bytes]":
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, "-m", "psrviz.ui.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=Path(__file__).parents[2],  # where this same psrviz is found, installed or not
        env=environment,
    )


def _converse(process: "subprocess.Popen[bytes]", job: Job) -> None:
    assert process.stdin
    assert process.stdout
    pickle.dump(job.work, process.stdin)
    process.stdin.flush()
    while (message := pickle.load(process.stdout))[0] == "snapshot":
        job.latest, job.size = pickle.loads(message[1]), len(message[1])
    job.error = message[1]


def once(function: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    """A plain function as a job with one snapshot."""
    yield function(*arguments)
