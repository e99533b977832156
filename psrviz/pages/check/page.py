"""Checking the user's own work: a file of theirs, or a core picked by hand."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from psrviz.checking.checker import CheckOptions, check_work
from psrviz.checking.examples import EXAMPLES, example_fields
from psrviz.checking.formats import read_fields
from psrviz.checking.work import Work, work_from
from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError
from psrviz.options import file, text
from psrviz.pages.base.context import Context, File, is_light
from psrviz.pages.base.domains import RefusedFile
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import Download, Place, View
from psrviz.pages.check.own_core import own_core_view
from psrviz.pages.check.report import report_view
from psrviz.pages.discovery.page import REPAIRED, discovered
from psrviz.pages.shared.picked_core import CoreOptions
from psrviz.systems.psr import to_json
from psrviz.systems.system import System
from psrviz.web.text import Node, button

PAPER_TESTS = "; ".join("float 0 " * n + "reset 1" for n in range(5))
"""The core tests that the theory paper gives for float-reset, in section 5."""

LIGHT_BYTES = 50_000
"""A file of up to this size is checked in a moment, so it needs no worker."""


@dataclass(frozen=True)
class CheckPageOptions(CoreOptions, CheckOptions):
    work: str = file(
        "Your work",
        "Your Z, core or PSR, as JSON or .npz, or a labelled Z as CSV or Excel.",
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
    how = options.part(CheckOptions), options.history
    if isinstance(given, str):
        return context.compute("Checking", _example_checked, run, given, *how, light=light)
    try:
        work = context.compute("Reading", _read, request.system, given, light=light)
    except InputError as error:
        raise RefusedFile(options.work, given, error) from None
    return context.compute("Checking", _checked, run, work, *how, light=light)


def _read(system: System, given: File) -> Work:
    try:
        return work_from(system.alphabet, read_fields(given.data))
    except InputError as error:
        where = (
            f"Your work is checked against {system.name}. A model of your own goes under "
            "“Your files”, Model: open it there first."
        )
        raise InputError(f"{error.reason} {where}", error.line) from None


def _checked(run: Discovery, work: Work, accuracy: CheckOptions, history: str) -> View:
    return report_view(check_work(run.system, work, accuracy), run, history)


def _example_checked(run: Discovery, name: str, accuracy: CheckOptions, history: str) -> View:
    fields = example_fields(name, run)
    view = _checked(run, work_from(run.system.alphabet, fields), accuracy, history)
    return view.offering(Download("This example, as JSON", f"-{name}.json", partial(_json, fields)))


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
    per_file={"work": ("counts", "tolerance", "history")},
    judges="work",
    former_paths=("core",),
)
ENTRY = MenuEntry(320, "Check your work", (CHECK,))
