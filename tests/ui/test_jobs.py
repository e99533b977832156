import os
import threading
from concurrent.futures import wait
from functools import partial

import psutil
import pytest

import psrviz
from psrviz.systems.reader import read_pomdp
from psrviz.ui import jobs as jobs_module
from psrviz.ui import scheduler
from psrviz.ui.jobs import Jobs
from psrviz.ui.workers import WorkFailed

pytestmark = pytest.mark.slow

PATIENCE = 60


def _once(function, *arguments):
    yield function(*arguments)


def _waiting():
    yield os.getpid()
    threading.Event().wait()


def calling(function, *arguments):
    """A task with one snapshot."""
    return partial(_once, function, *arguments)


def for_ever():
    """A task whose only snapshot is its worker's process id."""
    return _waiting


def until(job, condition):
    while True:
        changed = job.changed
        if condition(job):
            return job
        assert wait([changed], PATIENCE).done
        assert condition(job) or job.changed is not changed, f"it ended with {job.error!r}"


def ended(job):
    return until(job, lambda job: job.finished or job.error)


def worker_of(job):
    return psutil.Process(until(job, lambda job: job.latest).latest)


@pytest.fixture
def jobs():
    made = Jobs()
    yield made
    for user in ("a", "b", *map(str, range(20))):
        made.release(user)


def test_equal_work_runs_once_and_errors_come_back_whole(jobs):
    one, other = (jobs.want(user, "load", calling(psrviz.load, "tiger"), False) for user in "ab")
    assert one is other
    assert ended(one).latest.states == ("tiger-left", "tiger-right")
    assert ended(jobs.want("a", "bad", calling(read_pomdp, "\nstates: a a"), False)).error.line == 2


def test_a_job_stops_only_when_nobody_wants_it(jobs):
    job = jobs.want("a", "shared", for_ever(), False)
    jobs.want("b", "shared", for_ever(), False)
    worker = worker_of(job)
    jobs.release("a")
    assert jobs.peek("b", "shared") is job
    jobs.release("b")
    assert jobs.peek("b", "shared") is None
    worker.wait(PATIENCE)


def test_a_failure_reaches_those_who_waited_and_is_never_cached(jobs):
    job = jobs.want("a", "key", for_ever(), False)
    worker_of(job).kill()
    assert isinstance(ended(job).error, WorkFailed)
    assert jobs.want("a", "key", calling(sum, [1, 2]), False) is job
    assert ended(jobs.want("a", "key", calling(sum, [1, 2]), False)).latest == 3


def test_a_worker_that_died_while_idle_is_replaced(jobs):
    worker = psutil.Process(ended(jobs.want("a", 1, calling(os.getpid), False)).latest)
    worker.kill()
    worker.wait(PATIENCE)
    assert ended(jobs.want("a", 2, calling(sum, [1, 2]), False)).latest == 3


def test_a_small_job_gets_its_turn_however_many_long_ones_there_are(jobs):
    count = scheduler.QUICK_JOBS + scheduler.SLOW_JOBS + 2
    long = [jobs.want(str(i), i, for_ever(), False) for i in range(count)]
    assert ended(jobs.want("a", "small", partial(iter, [3]), False)).latest == 3
    assert not any(job.finished or job.error for job in long)


def test_time_is_bounded_and_the_last_snapshot_kept(jobs, monkeypatch):
    job = jobs.want("a", "slow", for_ever(), False)
    worker_of(job)
    monkeypatch.setattr(scheduler, "MAX_SECONDS", 0)
    assert "budget" in str(ended(job).error)
    assert job.latest


def test_work_whose_user_has_gone_is_stopped(jobs, monkeypatch):
    worker = worker_of(jobs.want("a", "left", for_ever(), False))
    monkeypatch.setattr(jobs_module, "ABANDONED_SECONDS", 0)
    worker.wait(PATIENCE)
    assert not worker.is_running()


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(jobs_module, "CACHE_BYTES", 2_500_000)
    jobs = Jobs()
    for i in range(5):
        ended(jobs.want("a", i, calling(bytes, 1_000_000), True))
    assert [bool(jobs.peek("a", i)) for i in range(5)] == [False] * 3 + [True] * 2
