"""Checking the user's own work."""

from dataclasses import dataclass

from psrviz.explorer.context import Context, is_light
from psrviz.explorer.page import MenuEntry, Page, Request
from psrviz.options import Options, text
from psrviz.pages.discovery import REPAIRED, discovered
from psrviz.player.text import Node, button
from psrviz.views.own_core import own_core_view
from psrviz.views.view import View

PAPER_TESTS = "; ".join("float 0 " * n + "reset 1" for n in range(5))
"""The core tests that the theory paper gives for float-reset, in section 5."""


@dataclass(frozen=True)
class CoreOptions(Options):
    tests: str = text("Tests: a o; a o a o", "Your core tests, with semicolons between them.")
    histories: str = text("Histories, or else AD's: -; a o", "Your core histories.")


def _view(request: Request[CoreOptions], context: Context) -> View:
    run, options = discovered(request.system, REPAIRED, context), request.options
    light = is_light(request.system)
    return context.compute(
        "Checking", own_core_view, run, options.tests, options.histories, light=light
    )


def _toolbar(request: Request[CoreOptions]) -> list[Node | str]:
    paper = button("The paper's tests", {"set": {"tests": PAPER_TESTS, "histories": ""}})
    return ["tests", "histories", *([paper] if request.domain == "float-reset" else [])]


OWN_CORE = Page("core", "Your own core", CoreOptions, _view, _toolbar, example="float-reset")
ENTRY = MenuEntry(70, "Check your work", (OWN_CORE,))
