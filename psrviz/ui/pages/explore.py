"""Discovery and Tracking, and the researcher's two pages that build on them."""

import streamlit as st

from psrviz.errors import InputError
from psrviz.systems.psr import Psr
from psrviz.systems.system import System
from psrviz.ui import results, widgets
from psrviz.ui.page import Page
from psrviz.ui.session import current
from psrviz.ui.shared import is_light
from psrviz.views.comparison import comparison_view
from psrviz.views.learning import method_of
from psrviz.views.own_core import own_core, own_core_view
from psrviz.views.settings import Settings
from psrviz.views.tracking import history_of, tracking_view
from psrviz.views.view import View

LIGHT_STEPS = 250

PAPER_TESTS = "; ".join("float 0 " * n + "reset 1" for n in range(5))
"""The core tests that the theory paper gives for float-reset, in section 5."""


def _discovery(system: System, settings: Settings) -> View:
    return results.discovery(system, settings.options)[1]


def _psr(system: System, settings: Settings) -> tuple[Psr, object, str]:
    """The PSR to track, what it depends on, and what to call it."""
    if settings.psr == "learned":
        learned, _ = results.learning(system, settings.learning)
        if not learned.finished:
            raise results.Pending
        if not learned.psr:
            raise InputError(f"There is no learned PSR to track. {learned.stopped}")
        return (
            learned.psr,
            settings.learning,
            f"Learned PSR ({method_of(settings.learning).lower()})",
        )
    run = results.discovered(system, settings.options)
    if settings.psr == "own":
        core = own_core(run, settings.tests, settings.histories)
        return core.psr(), (core.tests, core.histories), "Your PSR's predictions"
    if not run.psr:
        raise InputError(f"There is no PSR to track; see the Discovery page. {run.verdict}")
    return run.psr, settings.options, ""


def _tracking(system: System, settings: Settings) -> View:
    history, test = history_of(system, settings), system.alphabet.parse(settings.test)
    psr, source, title = _psr(system, settings)
    light = is_light(system) and len(history) <= LIGHT_STEPS
    key = system.digest, source, history, test
    return results.computed(
        "Tracking", key, light, tracking_view, system, psr, history, test, title
    )


def _tracking_controls(system: System) -> None:
    kinds = {"discovered": "PSR: discovered", "learned": "PSR: learned", "own": "PSR: your core"}
    widgets.select("psr", "Which PSR", kinds)
    widgets.text("history", "Type a history: a o a o", place={}, also={"walk": 0})
    widgets.text("test", "Ask for a test: a o a o")
    widgets.seed()


def _comparison(system: System, settings: Settings) -> View:
    options = settings.options, settings.options_b
    runs = [results.discovered(system, each) for each in options]
    key = system.digest, options, tuple(len(run.iterations) for run in runs)
    return results.computed("Comparing", key, is_light(system), comparison_view, *runs)


def _comparison_controls(_: System) -> None:
    for name, suffix in ("A", ""), ("B", "_b"):
        with st.popover(f"Options of run {name}"):
            widgets.discovery_options(suffix)


def _own_core(system: System, settings: Settings) -> View:
    run, picked = results.discovered(system, settings.options), (settings.tests, settings.histories)
    key = system.digest, settings.options, picked
    return results.computed("Checking", key, is_light(system), own_core_view, run, *picked)


def _own_core_controls(system: System) -> None:
    widgets.text("tests", "Tests: a o; a o a o")
    widgets.text("histories", "Histories, or else AD's: -; a o")
    if system.name == "float-reset":
        paper = {"tests": PAPER_TESTS, "histories": ""}
        st.button("The paper's tests", on_click=current().change, args=(paper,))


DISCOVERY = Page("", "Discovery", _discovery, lambda _: widgets.discovery_options())
TRACKING = Page("track", "Tracking", _tracking, _tracking_controls)
COMPARISON = Page(
    "compare", "Compare two runs", _comparison, _comparison_controls, example="float-reset"
)
OWN_CORE = Page("core", "Your own core", _own_core, _own_core_controls, example="float-reset")
