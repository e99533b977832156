"""Your turn: exercises on any small domain."""

from functools import partial

from psrviz.discovery.analytical import Discovery
from psrviz.pages.base.context import Context, is_light
from psrviz.pages.base.controls import bare_select
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import Download, Place
from psrviz.pages.discovery.page import REPAIRED, discovered
from psrviz.teaching.exercises import UNANSWERED, Exercise, ExerciseOptions, exercise
from psrviz.teaching.sheet import sheet_html
from psrviz.web.text import Node


def _exercise(request: Request[ExerciseOptions], context: Context) -> Exercise:
    run, light = discovered(request.system, REPAIRED, context), is_light(request.system)
    return context.compute("Checking", _with_sheet, run, request.options, light=light)


def _with_sheet(run: Discovery, options: ExerciseOptions) -> Exercise:
    posed, label = exercise(run, options), "A sheet of problems to print, with its answer key"
    download = Download(label, "-problems.html", partial(_sheet, run, options.seed))
    return posed._replace(view=posed.view.offering(download))


def _sheet(run: Discovery, seed: int, _: Place) -> str:
    return sheet_html([run], seed)


def _toolbar(request: Request[ExerciseOptions]) -> list[Node | str]:
    tasks = ExerciseOptions.declared()["task"]
    message = {"set": UNANSWERED}
    return [
        bare_select("task", tasks.label, tasks.offered, request.options.task, message),
        "answer",
    ]


YOUR_TURN = Page(
    "your-turn",
    "Your turn",
    ExerciseOptions,
    lambda request, context: _exercise(request, context).view,
    _toolbar,
    per_domain=("hints",),
    note=lambda request, context: _exercise(request, context).note,
)
ENTRY = MenuEntry(110, "Your turn", (YOUR_TURN,))
