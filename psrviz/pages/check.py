"""Checking the user's own work: a file of theirs, or a core picked by hand."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from psrviz.checking.examples import EXAMPLES, example_fields
from psrviz.checking.formats import read_fields
from psrviz.checking.run import CheckOptions, check_work
from psrviz.checking.work import work_from
from psrviz.discovery.analytical import Discovery
from psrviz.explorer.context import Context, File, is_light
from psrviz.explorer.page import MenuEntry, Page, Request
from psrviz.options import Options, file, text
from psrviz.pages.discovery import REPAIRED, discovered
from psrviz.player.text import Node, button
from psrviz.systems.psr import to_json
from psrviz.views.checking.own_core import own_core_view
from psrviz.views.checking.report import report_view
from psrviz.views.view import Download, Place, View

PAPER_TESTS = "; ".join("float 0 " * n + "reset 1" for n in range(5))
"""The core tests that the theory paper gives for float-reset, in section 5."""

LIGHT_BYTES = 50_000


@dataclass(frozen=True)
class CoreOptions(Options):
    tests: str = text("Tests: a o; a o a o", "Your core tests, with semicolons between them.")
    histories: str = text("Histories, or else AD's: -; a o", "Your core histories.")


@dataclass(frozen=True)
class CheckPageOptions(CoreOptions, CheckOptions):
    work: str = file(
        "Your work",
        "Your Z, core or PSR, as JSON or .npz, or a labelled Z as CSV.",
        built_in={"": "A core picked by hand", **EXAMPLES},
    )
    history: str = text(
        "A history for your PSR: a o", "What your PSR follows. By default, the witness."
    )

    def applies(self, name: str) -> bool:
        if name == "history" and self.work in EXAMPLES:
            return self.work == "transposed"
        return name == "work" or (name in CoreOptions.declared()) != bool(self.work)


def _view(request: Request[CheckPageOptions], context: Context) -> View:
    options, light = request.options, is_light(request.system)
    given = options.work if options.work in ("", *EXAMPLES) else context.file(options.work)
    run = discovered(request.system, REPAIRED, context)
    if not given:
        picked = options.tests, options.histories
        return context.compute("Checking", own_core_view, run, *picked, light=light)
    light &= isinstance(given, str) or len(given.data) < LIGHT_BYTES
    accuracy = options.part(CheckOptions)
    return context.compute("Checking", _checked, run, given, accuracy, options.history, light=light)


def _checked(run: Discovery, given: File | str, accuracy: CheckOptions, history: str) -> View:
    system = run.system
    fields = example_fields(given, run) if isinstance(given, str) else read_fields(given.data)
    report = check_work(system, work_from(system.alphabet, fields), accuracy)
    view = report_view(report, run, history)
    if isinstance(given, File):
        return view
    return view.offering(
        Download("This example, as JSON", f"-{given}.json", partial(_json, fields))
    )


def _json(fields: dict[str, Any], _: Place) -> bytes:
    return to_json(fields)


def _toolbar(request: Request[CheckPageOptions]) -> list[Node | str]:
    if request.options.work:
        return ["history"] if request.options.applies("history") else []
    paper = button("The paper's tests", {"set": {"tests": PAPER_TESTS, "histories": ""}})
    return ["tests", "histories", *([paper] if request.domain == "float-reset" else [])]


CHECK = Page(
    "check",
    "Check your work",
    CheckPageOptions,
    _view,
    _toolbar,
    example="float-reset",
    former_paths=("core",),
)
ENTRY = MenuEntry(70, "Check your work", (CHECK,))
