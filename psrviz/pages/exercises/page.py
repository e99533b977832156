"""Your turn: exercises on any small domain. The browser marks them (web/live/exercise.js)."""

from dataclasses import dataclass
from functools import partial

from psrviz.discovery.analytical import Discovery
from psrviz.options import Options, choice, random_seed, text, whole
from psrviz.pages.base.context import Context, is_light
from psrviz.pages.base.controls import bare_select, control
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import Download, Place, View
from psrviz.pages.discovery.page import REPAIRED, discovered
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.teaching.exercises import TASKS, pose
from psrviz.teaching.sheet import sheet_html
from psrviz.web.scene import Frame, Live, Scene
from psrviz.web.text import Node, block, node, row

UNANSWERED = {"answer": "", "hints": "0"}

QUESTION = node("div", "page-note")
"""Marks the place in a note where the browser puts the question and its verdict."""


@dataclass(frozen=True)
class ExerciseOptions(Options):
    task: str = choice(
        "rank", {name: task.title for name, task in TASKS.items()}, "Exercise", "What is asked."
    )
    seed: int = random_seed("Picks the problem.")
    answer: str = text("Your answer, then Enter", "The answer so far.")
    hints: int = whole(0, 0, 9, "Hints", "How many hints have been given.")


def exercise_view(run: Discovery, task: str, seed: int) -> View:
    """A problem with no answer yet, and all that the browser needs to mark one."""
    problem, system = pose(run, task, seed), run.system
    data = {
        "question": problem.question,
        "hints": problem.hints,
        "key": problem.key,
        "revealed": problem.revealed,
        "shape": problem.shape,
        "nextSeed": str(seed + 1),
    }
    scene = Scene(
        f"turn {system.digest} {task} {seed}",
        '"main" 1fr',
        {},
        [Frame("", problem.panels, "Your turn")],
        footnote=key_of_codes(system),
        source=system.name,
        live=Live("exercise", UNANSWERED, data),
    )
    label = "A sheet of problems to print, with its answer key"
    return View.of(scene).offering(Download(label, "-problems.html", partial(_sheet, run, seed)))


def _view(request: Request[ExerciseOptions], context: Context) -> View:
    run, options = discovered(request.system, REPAIRED, context), request.options
    light = is_light(request.system)
    return context.compute("Posing", exercise_view, run, options.task, options.seed, light=light)


def _sheet(run: Discovery, seed: int, _: Place) -> str:
    return sheet_html([run], seed)


def _toolbar(request: Request[ExerciseOptions]) -> list[Node | str]:
    tasks, message = ExerciseOptions.declared()["task"], {"set": UNANSWERED}
    return [bare_select("task", tasks.label, tasks.offered, request.options.task, message)]


YOUR_TURN = Page(
    "your-turn",
    "Your turn",
    ExerciseOptions,
    _view,
    _toolbar,
    per_domain=("hints",),
    note=lambda request, _: block(QUESTION, row(control(request.options, "answer"))),
    live=tuple(UNANSWERED),
)
ENTRY = MenuEntry(120, "Your turn", (YOUR_TURN,))
