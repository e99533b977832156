"""The context of a request on the server: work becomes jobs, and files come from the store."""

from collections.abc import Hashable
from concurrent.futures import Future
from typing import Any, NamedTuple

from psrviz.errors import InputError
from psrviz.pages.base.context import Context, File, Immediate, Launch, Pending, Task
from psrviz.ui.jobs import Job, Jobs
from psrviz.ui.store import Store


class Unfinished(NamedTuple):
    what: str
    job: Job
    changed: "Future[None]"


class ServerContext(Context):
    """With `stopped`, no work is begun, and work that is under way gives what it has so far."""

    def __init__(self, launch: Launch, jobs: Jobs, store: Store, user: str, stopped: bool) -> None:
        super().__init__(launch)
        self.jobs, self.store, self.user, self.stopped = jobs, store, user, stopped
        self.unfinished: list[Unfinished] = []
        self.failure = ""
        self._failed: dict[Hashable, Job] = {}

    @property
    def is_finished(self) -> bool:
        return not (self.unfinished or self.failure)

    def file(self, reference: str) -> File:
        return self.store.get(self.user, reference)

    def run(self, what: str, key: Hashable, task: Task, light: bool) -> tuple[Any, bool]:
        if key in self._failed:
            job = self._failed[key]
        elif self.stopped:
            job = self.jobs.peek(self.user, key) or Job(key)
        else:
            job = self.jobs.want(self.user, key, task, light)
        # Read in this order, so that no change is missed, and no early snapshot taken for the last.
        changed, finished, error, latest = job.changed, job.finished, job.error, job.latest
        if error:
            self._failed[key] = job
            if isinstance(error, InputError) and latest is None:
                raise InputError(error.reason, error.line)
            self.failure = str(error)
        elif not finished:
            self.unfinished.append(Unfinished(what, job, changed))
        if latest is None and not finished:
            raise Pending
        return latest, finished


class Blocking(Immediate):
    """For an export: it takes what the cache has, and works out the rest at once."""

    def __init__(self, launch: Launch, jobs: Jobs) -> None:
        super().__init__(launch)
        self.jobs = jobs

    def run(self, what: str, key: Hashable, task: Task, light: bool) -> tuple[Any, bool]:
        job = self.jobs.peek("", key)
        return (job.latest, True) if job and job.finished else super().run(what, key, task, light)
