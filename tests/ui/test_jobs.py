import multiprocessing
import os
import threading
import time
from concurrent.futures import wait
from functools import partial

import psutil
import pytest
from threadpoolctl import threadpool_info

import psrviz
from psrviz.systems.reader import read_pomdp
from psrviz.ui import jobs as jobs_module
from psrviz.ui import scheduler, workers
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
    worker.wait(PATIENCE)
    stopped = jobs.peek("b", "shared")
    assert (stopped.latest, stopped.finished) == (worker.pid, False)
    assert ended(jobs.want("b", "shared", calling(sum, [1, 2]), False)).latest == 3
    assert jobs.peek("b", "shared").latest == 3


def test_the_latest_job_goes_first(jobs, monkeypatch):
    monkeypatch.setattr(scheduler, "NEW_JOBS", 1)
    monkeypatch.setattr(scheduler, "NEW_SECONDS", PATIENCE)
    monkeypatch.setattr(scheduler, "NEW_CPU_SECONDS", PATIENCE)
    worker_of(jobs.want("a", "in the way", for_ever(), False))
    queued = {}
    for name in "early", "middle", "late":
        queued[name] = jobs.want("b", name, calling(time.time_ns), False)
        while len(jobs.scheduler._tickets) <= len(queued):
            time.sleep(0.01)
    jobs.release("a")
    order = sorted(queued, key=lambda name: ended(queued[name]).latest)
    assert order == ["late", "middle", "early"]


def test_a_light_job_is_admitted_before_later_ones_and_one_other_beside_it(monkeypatch):
    monkeypatch.setattr(scheduler, "NEW_JOBS", 1)
    queue = scheduler.Scheduler()
    queue._tickets = [scheduler._Ticket(light=time == 0, arrived=time) for time in range(3)]
    queue._admit()
    assert [ticket.admitted.is_set() for ticket in queue._tickets] == [True, False, True]


def test_light_jobs_cannot_starve_the_others(jobs, monkeypatch):
    monkeypatch.setattr(scheduler, "NEW_JOBS", 1)
    monkeypatch.setattr(scheduler, "NEW_SECONDS", 2 * PATIENCE)
    monkeypatch.setattr(scheduler, "NEW_CPU_SECONDS", 2 * PATIENCE)
    worker_of(jobs.want("a", "keeps light work out of the server", for_ever(), False))
    light = jobs.want("b", "light", for_ever(), True)
    jobs.release("a")
    worker_of(light)
    assert ended(jobs.want("c", "other", calling(time.time_ns), False)).finished
    jobs.release("b")


def _threads():
    import scipy.linalg  # noqa: F401

    return {library["num_threads"] for library in threadpool_info()}


def test_under_spawn_a_worker_keeps_to_one_thread_and_the_pool_refills(jobs, monkeypatch):
    monkeypatch.setattr(workers, "_PROCESSES", multiprocessing.get_context("spawn"))
    monkeypatch.setattr(workers, "LEAST_IDLE", 1)
    for name in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":
        monkeypatch.setenv(name, "2")
    stopped = worker_of(jobs.want("a", "long", for_ever(), False))
    jobs.release("a")
    stopped.wait(PATIENCE)
    (waiting,) = jobs.scheduler.pool._idle
    assert ended(jobs.want("a", "next", calling(os.getpid), False)).latest == waiting.process.pid
    assert ended(jobs.want("a", "threads", calling(_threads), False)).latest == {1}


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


def test_a_small_job_gets_its_turn_however_many_long_ones_there_are(jobs, monkeypatch):
    monkeypatch.setattr(scheduler, "NEW_SECONDS", 0.1)
    count = scheduler.WORKERS + 2
    long = [jobs.want(str(i), i, for_ever(), False) for i in range(count)]
    while sum(ticket.is_long for ticket in jobs.scheduler._tickets) < count:
        time.sleep(0.05)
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
