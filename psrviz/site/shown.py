"""A run that was made in Python, prepared for `show` and `st_show` to open at a chosen place."""

import threading
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from cachetools import LRUCache

from psrviz.checking.report import Report
from psrviz.discovery.analytical import Discovery
from psrviz.discovery.function.run import FunctionDiscovery
from psrviz.discovery.run import discover
from psrviz.errors import InputError, quoted, suggestion
from psrviz.learning.logs.fit import Fit
from psrviz.learning.run import Learning
from psrviz.pages.base.context import Immediate
from psrviz.pages.base.domains import YOURS
from psrviz.pages.base.page import Request
from psrviz.pages.base.reply import Reply
from psrviz.pages.base.view import View
from psrviz.pages.check.page import CHECK
from psrviz.pages.check.report import report_view
from psrviz.pages.data.page import DATA
from psrviz.pages.data.scene import fit_view
from psrviz.pages.discovery.function import function_view
from psrviz.pages.discovery.page import DISCOVERY
from psrviz.pages.discovery.scene import discovery_view
from psrviz.pages.learning.page import LEARNING
from psrviz.pages.learning.scene import learning_view
from psrviz.pages.tracking.models import fits_browser
from psrviz.pages.tracking.page import TRACKING, TrackingOptions
from psrviz.pages.tracking.scene import check_length, tracking_view
from psrviz.site import documents
from psrviz.site.bundle import Bundle
from psrviz.site.downloads import export
from psrviz.systems.sequences import Seq, Written
from psrviz.systems.system import System
from psrviz.systems.tracking import state_to_act_in
from psrviz.teaching.lesson import panel_problems

Run = Discovery | Learning | Fit

KEPT = 16
"""How many prepared runs are kept, since Streamlit asks for the same ones at every rerun."""


class ShownRun(NamedTuple):
    title: str
    bundle: dict[str, Any]
    """The `Bundle` of web/types.d.ts, with all its parts."""
    place: dict[str, Any]
    """Where it opens, as `st_show` reports a place."""


class _Views(NamedTuple):
    run: object
    """Keeping the run alive stops Python from reusing its id, which may be part of the key."""
    title: str
    reply: Reply
    bundle: Bundle


_kept: LRUCache[Hashable, _Views] = LRUCache(KEPT)
_lock = threading.Lock()


def prepare_shown(
    run: Run | Report,
    iteration: int | None,
    step: str | None,
    history: Written,
    panels: Iterable[str] | None,
) -> ShownRun:
    """`show` documents the arguments."""
    if not isinstance(run, Run | Report):
        raise not_a_run(run)
    if history is not None and (iteration, step) != (None, None):
        raise InputError("A history opens Tracking, which has no iteration or step. Give only one.")
    names = (panels,) if isinstance(panels, str) else tuple(map(str, panels or ()))
    steps = None if history is None else _steps(run, history)
    _, title, reply, bundle = _views(run, steps, names)
    assert reply.view
    query, place = reply.query(), _place(run, reply.view, iteration, step)
    if steps is not None and reply.view.live:
        query["history"] = _system_of(run).alphabet.write(steps)
    index = bundle.whole(Immediate(), documents.address(reply.request.page.path, query | place))
    number = place.get("iteration", "")
    viewer = {"iteration": int(number) if number.isdecimal() else None, "step": place.get("step")}
    return ShownRun(title, index | {"hasToolbar": False}, viewer | {"cell": None})


def not_a_run(given: object) -> InputError:
    return InputError(f"Expected a run, such as discover(system), not {type(given).__name__}.")


def _system_of(run: Run | Report) -> System:
    """A PSR that was fitted to a log has no true system, and stands in for one."""
    if isinstance(run, Report):
        return run.system
    if not run.psr:
        raise InputError("This run found no PSR, so there is nothing to follow along a history.")
    if isinstance(run, Discovery):
        return run.system
    return (isinstance(run, Learning) and run.truth) or run.psr


def _steps(run: Run | Report, history: Written) -> Seq:
    system = _system_of(run)
    steps = system.alphabet.parse(history)
    check_length(len(steps))
    state_to_act_in(system, steps)  # this refuses an impossible history, and says why
    return steps


def _views(run: Run | Report, history: Seq | None, panels: tuple[str, ...]) -> _Views:
    if history and not isinstance(run, Report) and fits_browser(_system_of(run)):
        history = ()  # the browser follows any history from this one view
    # A script that discovers afresh at every rerun gets the same result each time.
    identity: Hashable = id(run)
    if isinstance(run, Discovery) and not isinstance(run, FunctionDiscovery):
        identity = run.system.digest, run.options, len(run.iterations)
    with _lock:
        if found := _kept.get((identity, history, panels)):
            return found
    title, reply = _reply(run, history)
    assert reply.view
    for problem in panel_problems(panels, reply.view.places.get("tabs", ())):
        raise InputError(f"This view has {problem}")
    reply, bundle = replace(reply, card={"show": panels}), Bundle()
    if panels:  # nothing that is on show leads to another view
        bundle.add_reply(reply.request.page.path, reply, Immediate())
    else:
        bundle = export(reply, Immediate())
    views = _Views(
        run, title + (f" on {m.name}" if (m := reply.request.model) else ""), reply, bundle
    )
    with _lock:
        _kept[identity, history, panels] = views
    return views


def _reply(run: Run | Report, history: Seq | None) -> tuple[str, Reply]:
    """The title, and the reply that the run's own page would give."""
    if isinstance(run, Report):
        written = run.system.alphabet.write(history or ())
        view = report_view(
            run, None if run.function else discover(run.system, repair=True), written
        )
        return "Your work", Reply(Request(CHECK, CHECK.options(), YOURS, run.system), view)
    if history is not None:
        system = _system_of(run)
        assert run.psr
        view = tracking_view(system, run.psr, history=history)
        return "Tracking", Reply(Request(TRACKING, TrackingOptions(), YOURS, system), view)
    if isinstance(run, Learning):
        request = Request(LEARNING, run.options, YOURS, run.truth)
        return "Learning", Reply(request, learning_view(run))
    if isinstance(run, Fit):
        return "Learning from a log", Reply(Request(DATA, DATA.options()), fit_view(run))
    view = function_view(run) if isinstance(run, FunctionDiscovery) else discovery_view(run)
    return "Discovery", Reply(Request(DISCOVERY, run.options, YOURS, run.system), view)


def _place(
    run: Run | Report, view: View, iteration: int | None, step: str | None
) -> dict[str, str]:
    """The whole place of the frame that is asked for. By default that is the end of the run."""
    places = [place for _, place in view.frames if "iteration" in place]
    if not places or isinstance(run, Report):
        if (iteration, step) != (None, None):
            raise InputError("This view has no iterations or steps to open at.")
        return {}
    count = len(run.iterations)
    if iteration is not None and not (str(iteration).isdecimal() and 1 <= int(iteration) <= count):
        raise InputError(f"There is no iteration {quoted(str(iteration))}: the run has {count}.")
    if iteration is None and step is None and isinstance(run, Fit):
        return dict(view.frames[view.opening][1])
    candidates = [p for p in places if iteration is None or p["iteration"] == str(iteration)]
    if step is None:
        return dict(view.frames[view.frame_at({"iteration": str(iteration or count)}) or 0][1])
    name = str(step).lower().partition(" ")[0]  # "Singular values" is "singular" in a link
    if not (found := [place for place in candidates if place["step"] == name]):
        known = [place["step"] for place in candidates]
        raise InputError(f"There is no step {quoted(str(step))}. {suggestion(name, known)}")
    return dict(found[-1])
