"""Results for pages: from the cache, or from a job, with progress and a way to stop it."""

import time
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import product
from typing import Any, TypeVar

import streamlit as st

from psrviz.discovery.analytical import Discovery, DiscoveryOptions
from psrviz.learning.run import Learning, LearningOptions
from psrviz.systems.catalogue import EXAMPLES, built_in
from psrviz.systems.system import System
from psrviz.ui.jobs import Job, Work, once
from psrviz.ui.session import current
from psrviz.ui.shared import is_light, jobs
from psrviz.views.discovery import discovery_views
from psrviz.views.learning import learning_views
from psrviz.views.view import View

T = TypeVar("T")

PATIENCE = 0.7
"""Seconds to wait for a job before showing its progress."""


class Pending(Exception):
    """The result is not ready. The page is drawn again when there is more."""


def follow(
    what: str, key: Hashable, work: Callable[[], Iterator[T]], light: bool = False
) -> tuple[T, bool]:
    """The latest snapshot of some work, and whether it is the last."""
    session = current()
    if key in session.stopped:
        with st.container(key="progress", horizontal=True, vertical_alignment="center"):
            st.text(f"{what}: stopped, with what was finished kept")
            st.button("Run again", on_click=session.stopped.clear)
        latest, finished = session.stopped[key], False
    else:
        job = jobs().want(session.user, key, work, light)
        finished, latest = job.done.wait(PATIENCE if job.latest is None else 0), job.latest
        if job.error and latest is None:
            raise job.error
        if job.error:
            session.problems = [str(job.error)]
        elif not finished:
            with st.container(key="progress"):
                _progress(what, job, work, latest)
        finished = finished and not job.error
    if latest is None:
        raise Pending
    return latest, finished


@st.fragment(run_every=0.4)
def _progress(what: str, job: Job, work: Callable[[], Iterator[Any]], shown: object) -> None:
    session = current()
    if job.done.is_set() or job.cancelled or job.key in session.stopped or job.latest is not shown:
        st.rerun()
    jobs().want(session.user, job.key, work)
    state = f"{time.monotonic() - job.started:.0f} s" if job.started else "waiting for a turn"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"{what}: {state}")
        # A callback, or the rerun for a new snapshot could swallow the click.
        st.button("Stop", key="stop", on_click=_stop, args=(job,))


def _stop(job: Job) -> None:
    session = current()
    if not job.done.is_set():
        session.stopped, session.incoming = {job.key: job.latest}, None
        jobs().release(session.user)


def computed(
    what: str, key: Hashable, light: bool, function: Callable[..., T], *arguments: Any
) -> T:
    result: T = follow(what, (function, key), partial(once, function, *arguments), light)[0]
    return result


def _discovery_job(system: System, options: DiscoveryOptions) -> tuple[Hashable, Work]:
    return ("AD", system.digest, options), partial(discovery_views, system, options)


def warm_up() -> None:
    """Have the built-ins ready before a whole class asks for them at once."""
    for options, name in product((DiscoveryOptions(), DiscoveryOptions(repair=True)), EXAMPLES):
        jobs().want("", *_discovery_job(built_in(name), options), light=True)


def discovery(system: System, options: DiscoveryOptions) -> tuple[Discovery, View]:
    """The run, as far as it has got."""
    return follow("Discovering", *_discovery_job(system, options), is_light(system))[0]


def finished_discovery(system: System, options: DiscoveryOptions) -> tuple[Discovery, View] | None:
    """The run, if it can be had without waiting."""
    if is_light(system):
        return discovery(system, options)
    key, _ = _discovery_job(system, options)
    return current().stopped.get(key) or jobs().result(key)


def discovered(system: System, options: DiscoveryOptions) -> Discovery:
    """The run, once it has ended."""
    run, _ = discovery(system, options)
    if not run.verdict:
        raise Pending
    return run


def learning(system: System, options: LearningOptions) -> tuple[Learning, View]:
    key, work = ("DL", system.digest, options), partial(learning_views, system, options)
    (run, view), finished = follow("Learning", key, work)
    if finished:
        current().learned = system.digest, view
    return run, view
