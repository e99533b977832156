"""A page for each demonstration of the theory paper."""

from functools import partial

import streamlit as st

from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.systems.system import System
from psrviz.ui import results, widgets
from psrviz.ui.page import Page
from psrviz.ui.session import current
from psrviz.ui.shared import is_light
from psrviz.views.settings import Settings
from psrviz.views.theory import DEMONSTRATIONS, Demonstration
from psrviz.views.view import View

REPAIRED = DiscoveryOptions(repair=True)


def _view(shown: Demonstration, system: System, settings: Settings) -> View:
    run = results.discovered(system, REPAIRED)
    own = Settings(**{name: getattr(settings, name) for name in shown.controls})
    light = is_light(system) and own.length < 3
    return results.computed("Computing", (system.digest, own), light, shown.view, run, own)


def _controls(shown: Demonstration, system: System) -> None:
    session = current()
    found = results.finished_discovery(system, REPAIRED)
    tests = found[0].psr.tests[:50] if found and found[0].psr else ()
    drops = {j: f"Take away {system.alphabet.code(test)}" for j, test in enumerate(tests, 1)}
    actions = {name: f"Always {name}" for name in system.actions}
    action = session.settings.action if session.settings.action in actions else system.actions[0]
    controls = {
        "length": lambda: widgets.whole("length", "Up to length", 12, "Length: what fits"),
        "order": lambda: widgets.whole("order", "Up to order", 12, "Order: what fits"),
        "test": lambda: widgets.text("test", "Type a test: a o a o"),
        "actions": lambda: widgets.text(
            "actions", f"Actions, from: {' '.join(system.actions)[:80]}"
        ),
        "drop": lambda: widgets.select(
            "drop", "Core", {session.settings.drop: "", 0: "The whole core"} | drops
        ),
        "action": lambda: widgets.select("action", "Action", actions, action),
        "seed": widgets.seed,
    }
    for name in shown.controls:
        controls[name]()
    if system.name != shown.example and not shown.only:
        st.button(
            f"Show {shown.example}", on_click=session.change, args=({"domain": shown.example},)
        )


PAGES = [
    Page(
        each.path,
        each.title,
        partial(_view, each),
        partial(_controls, each),
        example=each.example,
        only=each.only,
    )
    for each in DEMONSTRATIONS
]
