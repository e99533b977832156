"""Your turn: small problems made from any domain. Every valid answer is accepted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError
from psrviz.options import Options, choice, random_seed, text, whole
from psrviz.pages.base.view import View
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.systems.system import System
from psrviz.teaching.exercises.marking import Mark, mark
from psrviz.teaching.exercises.on_matrices import independent_columns, next_rank
from psrviz.teaching.exercises.on_numbers import next_prediction, place_cutoff
from psrviz.teaching.exercises.problem import Picture, Problem
from psrviz.web.scene import Frame, Scene
from psrviz.web.text import Child, Node, button, node, paragraph, span, strong

MAX_RANK, MAX_STEPS = 16, 64
UNANSWERED = {"answer": "", "hints": 0}
VERDICTS = strong(" ✕ Not yet. ", "warning"), strong(" ✓ Right. ", "good")


class Task(NamedTuple):
    title: str
    pose: Callable[[Discovery, int], Problem]


TASKS = {
    "rank": Task("Predict the next rank", next_rank),
    "columns": Task("Pick independent columns", independent_columns),
    "cutoff": Task("Place the cutoff", place_cutoff),
    "update": Task("Work out the next vector", next_prediction),
}


@dataclass(frozen=True)
class ExerciseOptions(Options):
    task: str = choice(
        "rank", {name: task.title for name, task in TASKS.items()}, "Exercise", "What is asked."
    )
    seed: int = random_seed("Picks the problem.")
    answer: str = text("Your answer, then Enter", "The answer so far.")
    hints: int = whole(0, 0, 9, "Hints", "How many hints have been given.")


class Exercise(NamedTuple):
    """A problem as it stands after the answer so far."""

    view: View
    note: Node
    """The question, the verdict or a hint, and the buttons."""


def pose(run: Discovery, task: str, seed: int) -> Problem:
    """The problem that a seed picks, from a run of AD with repair."""
    system = run.system
    if not run.psr:
        raise InputError(f"Exercises need a PSR of {system.name}. {run.verdict}")
    if run.psr.size > MAX_RANK or len(system.alphabet.steps) > MAX_STEPS:
        raise InputError(
            f"{system.name} is too large to work by hand: it has {run.psr.size} core tests and "
            f"{len(system.alphabet.steps)} pairs of action and observation, and the limits are "
            f"{MAX_RANK} and {MAX_STEPS}."
        )
    return TASKS[task].pose(run, seed)


def exercise(run: Discovery, options: ExerciseOptions) -> Exercise:
    """Pose the problem, mark the answer, and draw both."""
    problem = pose(run, options.task, options.seed)
    marked = mark(problem.key, options.answer)
    revealed = bool(marked.correct) or options.hints >= len(problem.hints)
    picture = problem.draw(options.answer, revealed)
    view = View.of(_scene(run.system, picture), picture.answerer)
    prepared = partial(_prepared, run.system, problem, options.seed)
    return Exercise(replace(view, prepared=prepared), _note(problem, marked, options))


def _scene(system: System, picture: Picture) -> Scene:
    areas = {f"a{i}": [name] for i, name in enumerate(picture.panels)}
    grid = f'"{" ".join(areas)}" 1fr / {" ".join(["1.8fr", "1fr"][: len(areas)])}'
    frames = [Frame("", picture.panels, "Your turn")]
    return Scene("turn", grid, areas, frames, 0, key_of_codes(system), source=system.name)


def _note(problem: Problem, marked: Mark, options: ExerciseOptions) -> Node:
    """player/web/exercises.js makes the same."""
    correct, feedback = marked
    words: list[Child] = [problem.question]
    if correct is not None:
        words += [VERDICTS[correct], feedback]
    elif feedback:
        words.append(span(f" {feedback}", "muted"))
    if options.hints and not correct:
        words.append(span(f" Hint: {problem.hints[: options.hints][-1]}", "psr"))
    more = not correct and options.hints < len(problem.hints)
    another = {"set": {"seed": options.seed + 1, **UNANSWERED}}
    return node(
        "div",
        "row page-note",
        paragraph(*words, style="explained"),
        button("Hint", {"set": {"hints": options.hints + 1}}) if more else None,
        button("Another", another, "primary" if correct else ""),
    )


def _prepared(system: System, problem: Problem, seed: int) -> dict[str, object]:
    """All that exercises.js needs to stand in for Python."""
    return {
        "module": "exercises.js",
        "live": list(UNANSWERED),
        "question": problem.question,
        "hints": problem.hints,
        "key": problem.key,
        "verdicts": VERDICTS,
        "another": {"set": {"seed": seed + 1, **UNANSWERED}},
        "scenes": [_scene(system, problem.draw("", revealed)) for revealed in (False, True)],
        "shape": problem.shape,
    }
