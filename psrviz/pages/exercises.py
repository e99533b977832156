"""Your turn: exercises on any small domain."""

from dataclasses import replace
from functools import partial

from psrviz.discovery.analytical import Discovery
from psrviz.explorer.context import Context, is_light
from psrviz.explorer.controls import bare_select
from psrviz.explorer.page import MenuEntry, Page, Request
from psrviz.pages.discovery import REPAIRED, discovered
from psrviz.player.text import Child, Node, button, paragraph, row, span, strong
from psrviz.teaching.exercises import Exercise, ExerciseOptions, exercise
from psrviz.teaching.sheet import sheet_html
from psrviz.views.view import Download, Place

UNANSWERED = {"answer": "", "hints": 0}


def _exercise(request: Request[ExerciseOptions], context: Context) -> Exercise:
    run, light = discovered(request.system, REPAIRED, context), is_light(request.system)
    return context.compute("Checking", _with_sheet, run, request.options, light=light)


def _with_sheet(run: Discovery, options: ExerciseOptions) -> Exercise:
    posed, label = exercise(run, options), "A sheet of problems to print, with its answer key"
    download = Download(label, "-problems.html", partial(_sheet, run, options.seed))
    return replace(posed, view=posed.view.offering(download))


def _sheet(run: Discovery, seed: int, _: Place) -> str:
    return sheet_html([run], seed)


def _question(request: Request[ExerciseOptions], context: Context) -> Node:
    posed, options = _exercise(request, context), request.options
    words: list[Child] = [posed.question]
    if posed.correct is not None:
        verdict = (
            strong(" ✓ Right. ", "good") if posed.correct else strong(" ✕ Not yet. ", "warning")
        )
        words += [verdict, posed.feedback]
    elif options.answer:
        words.append(span(f" {posed.feedback}", "muted"))
    if options.hints and not posed.correct:
        words.append(span(f" Hint: {posed.hints[: options.hints][-1]}", "psr"))
    more = not posed.correct and options.hints < len(posed.hints)
    another = {"set": {"seed": options.seed + 1, **UNANSWERED}}
    return row(
        paragraph(*words, style="explained"),
        button("Hint", {"set": {"hints": options.hints + 1}}) if more else None,
        button("Another", another, "primary" if posed.correct else ""),
    )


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
    note=_question,
)
ENTRY = MenuEntry(110, "Your turn", (YOUR_TURN,))
