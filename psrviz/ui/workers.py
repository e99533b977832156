"""Processes that do long work, so that it can be stopped and cannot harm the server."""

import multiprocessing
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from psrviz.errors import InputError, OverBudget
from psrviz.pages.base.context import Task

MAX_GIGABYTES = 4
IDLE = 2
"""How many workers wait for work, so that a job need not wait for one to start."""

if sys.platform == "linux":
    # Forking a process that has NumPy loaded takes milliseconds, and shares its memory.
    _PROCESSES = multiprocessing.get_context("forkserver")
    _PROCESSES.set_forkserver_preload(["psrviz.ui.preload"])
else:
    _PROCESSES = multiprocessing.get_context("spawn")


class WorkFailed(Exception):
    """The work ended through no fault of its input, so trying again may help."""


class Done:
    """Follows a task's last snapshot."""


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = _PROCESSES.Pipe()
        self.process = _PROCESSES.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()
        self.reusable = True

    def run(self, task: Task, interval: float) -> Iterator[Any]:
        """Each snapshot as it comes, and None after every `interval` seconds without one."""
        self.reusable = False
        try:
            self._connection.send(task)
            while True:
                message = self._connection.recv() if self._connection.poll(interval) else (None,)
                if not isinstance(message, tuple):
                    break
                yield message[0]
        except (OSError, EOFError):
            raise WorkFailed("The work was cut short; memory may have run out.") from None
        self.reusable = not isinstance(message, WorkFailed)
        if isinstance(message, Exception):
            raise message

    def has_died(self) -> bool:
        """For an idle worker. Its connection closes before the process is known to have ended."""
        return bool(wait([self._connection], 0))

    def give_way(self) -> None:
        """Take the lowest priority, so that pages and short jobs come first."""
        with suppress(psutil.Error):
            lowest = getattr(psutil, "IDLE_PRIORITY_CLASS", 19)  # the class is Windows's
            psutil.Process(self.process.pid).nice(lowest)

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self._connection.close()


class Pool:
    """Lends out live workers. One that was stopped, has died or has worked long is replaced."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = []

    def fill(self) -> None:
        while len(self._idle) < IDLE:
            self._take_back(Worker())

    @contextmanager
    def lend(self) -> Iterator[Worker]:
        worker = self._take() or Worker()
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
            if worker.reusable and len(self._idle) < IDLE:
                self._idle.append(worker)
                return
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
    threadpool_limits(1)
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_AS, (MAX_GIGABYTES << 30,) * 2)
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(_perform(connection.recv(), connection))


def _perform(task: Task, connection: Connection) -> Done | Exception:
    try:
        for snapshot in task():
            connection.send((snapshot,))
    except ConnectionError:
        raise
    except Exception as error:
        return explained(error)
    return Done()
