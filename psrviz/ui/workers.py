"""Processes that do long work, so that it can be stopped and cannot harm the server.

No pool from a library does this. Neither Pebble nor loky passes on a task's snapshots, or replaces
a worker whose priority was lowered. Loky cannot stop one task without stopping all, and Pebble's
workers share one locked pipe, so the pool fails for good if the system kills an idle worker.
"""

import multiprocessing
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait

import psutil
from threadpoolctl import threadpool_limits

from psrviz.errors import InputError, OverBudget
from psrviz.pages.base.context import Task

MAX_GIGABYTES = 4
"""The address space of one worker, on Linux."""

LEAST_IDLE, MOST_IDLE = 2, 4
"""Workers that are kept waiting, so that a job need not wait for one to start."""

# Workers run below the server, or a few busy ones would hold up every reply in a full room.
# Windows has classes of priority where other systems have a niceness.
USUAL_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)
LOWEST_PRIORITY = getattr(psutil, "IDLE_PRIORITY_CLASS", 19)

if sys.platform == "linux":
    # Forking a process that has NumPy loaded takes milliseconds, and shares its memory.
    _PROCESSES = multiprocessing.get_context("forkserver")
    _PROCESSES.set_forkserver_preload(["psrviz.ui.preload"])
else:
    _PROCESSES = multiprocessing.get_context("spawn")


class WorkFailed(Exception):
    """The work ended through no fault of its input, so trying again may help."""


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = _PROCESSES.Pipe()
        self.process = _PROCESSES.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self._set_priority(USUAL_PRIORITY)
        self.is_free, self.has_given_way = True, False

    def run(self, task: Task, interval: float) -> Iterator[bytes | None]:
        """Each pickled snapshot as it comes, and None after `interval` seconds without one."""
        self.is_free = False
        try:
            self._connection.send(task)
            while True:
                if not self._connection.poll(interval):
                    yield None
                elif isinstance(message := self._connection.recv(), bytes):
                    yield message
                else:
                    break
        except (OSError, EOFError):
            raise WorkFailed("The work was cut short; memory may have run out.") from None
        self.is_free = not isinstance(message, WorkFailed)
        if message is not None:
            raise message

    def has_died(self) -> bool:
        """For an idle worker. Its connection closes before the process is known to have ended."""
        return bool(wait([self._connection], 0))

    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return float(sum(psutil.Process(self.process.pid).cpu_times()[:2]))
        return 0.0  # it has died, as `run` is about to find

    def give_way(self) -> None:
        """Take the lowest priority. It cannot be raised again, so the worker is not reused."""
        self.has_given_way = True
        self._set_priority(LOWEST_PRIORITY)

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self._connection.close()

    def _set_priority(self, priority: int) -> None:
        with suppress(psutil.Error):
            psutil.Process(self.process.pid).nice(priority)


class Pool:
    """Lends out live workers. One that was stopped, has died or has worked long is replaced."""

    def __init__(self) -> None:
        self._lock, self._filling = threading.Lock(), threading.Lock()
        self._idle: list[Worker] = []
        """The last is lent first. New ones go to the front, since they may still be importing."""

    def fill(self) -> None:
        with self._filling:
            while len(self._idle) < LEAST_IDLE:
                worker = Worker()
                with self._lock:
                    self._idle.insert(0, worker)

    @contextmanager
    def lend(self) -> Iterator[Worker]:
        worker = self._take() or Worker()
        threading.Thread(target=self.fill, daemon=True).start()
        try:
            yield worker
        finally:
            self._take_back(worker)

    def _take(self) -> Worker | None:
        with self._lock:
            while self._idle:
                if not (worker := self._idle.pop()).has_died():
                    return worker
                worker.close()
        return None

    def _take_back(self, worker: Worker) -> None:
        with self._lock:
            if worker.is_free and not worker.has_given_way:
                self._idle.append(worker)
                if len(self._idle) <= MOST_IDLE:
                    return
                worker = self._idle.pop(0)
        worker.close()


def explained(error: Exception) -> InputError | WorkFailed:
    """What to tell the user of an exception from a task."""
    if isinstance(error, InputError | WorkFailed):
        return error
    if isinstance(error, OverBudget):
        return InputError(str(error))
    if isinstance(error, MemoryError):
        return WorkFailed(f"That needs more than the budget of {MAX_GIGABYTES} GB of memory.")
    traceback.print_exception(error)
    return WorkFailed("That failed unexpectedly. The server's log has the details.")


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when the server closes the connection
    import_module("psrviz.ui.preload")  # only the libraries that are loaded can be limited
    threadpool_limits(1)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_AS, (MAX_GIGABYTES << 30,) * 2)
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(_perform(connection.recv(), connection))


def _perform(task: Task, connection: Connection) -> Exception | None:
    """Send each snapshot. What is returned tells the server that the task has ended."""
    try:
        for snapshot in task():
            connection.send(pickle.dumps(snapshot, pickle.HIGHEST_PROTOCOL))
    except ConnectionError:
        raise
    except Exception as error:
        return explained(error)
    return None
