import itertools
import time
from functools import partial

import pytest

import psrviz
from psrviz.systems.reader import read_pomdp
from psrviz.ui import jobs as module
from psrviz.ui.jobs import Jobs, once

FOR_EVER = partial(map, time.sleep, itertools.repeat(0.05))
PATIENCE = 60


@pytest.fixture(scope="module")
def jobs():
    return Jobs()


def started(job):
    for _ in range(PATIENCE * 20):
        if job.process:
            return job.process
        time.sleep(0.05)
    raise TimeoutError


def test_equal_work_runs_once_and_errors_come_back_whole(jobs):
    one, other = (jobs.want(user, "load", partial(once, psrviz.load, "tiger")) for user in "ab")
    assert one is other
    assert one.done.wait(PATIENCE)
    assert one.latest.states == ("tiger-left", "tiger-right")
    bad = jobs.want("a", "bad", partial(once, read_pomdp, "\nstates: a a"))
    assert bad.done.wait(PATIENCE)
    assert bad.error.line == 2


def test_one_user_holds_one_worker_and_others_go_on(jobs):
    hogs = [jobs.want("hog", i, FOR_EVER) for i in range(10)]
    process = started(hogs[-1])
    assert [job.cancelled for job in hogs] == [True] * 9 + [False]
    small = jobs.want("student", "sum", partial(once, sum, [1, 2]))
    assert small.done.wait(PATIENCE)
    assert small.latest == 3
    jobs.release("hog")
    assert process.wait(PATIENCE) != 0


def test_a_job_stops_only_when_nobody_wants_it(jobs):
    job = jobs.want("a", "shared", FOR_EVER)
    jobs.want("b", "shared", FOR_EVER)
    jobs.release("a")
    assert not job.cancelled
    jobs.release("b")
    assert job.cancelled


def test_time_is_bounded(jobs, monkeypatch):
    monkeypatch.setattr(module, "MAX_SECONDS", 0)
    job = jobs.want("a", "slow", FOR_EVER)
    assert job.done.wait(PATIENCE)
    assert "budget" in str(job.error)


def test_the_cache_is_bounded(jobs, monkeypatch):
    monkeypatch.setattr(module, "CACHE_BYTES", 2500)
    for i in range(5):
        jobs.want("a", ("bytes", i), partial(once, bytes, 1000), light=True)
    assert [jobs.result(("bytes", i)) is not None for i in range(5)] == [False] * 3 + [True] * 2
