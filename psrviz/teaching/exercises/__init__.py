"""Your turn: small problems made from any domain. Every valid answer is accepted."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError
from psrviz.options import Options, choice, random_seed, text, whole
from psrviz.player.scene import Frame, Scene
from psrviz.teaching.exercises.marking import mark
from psrviz.teaching.exercises.on_matrices import independent_columns, next_rank
from psrviz.teaching.exercises.on_numbers import next_prediction, place_cutoff
from psrviz.teaching.exercises.problem import Problem
from psrviz.views.pictures import key_of_codes
from psrviz.views.view import View

MAX_RANK, MAX_STEPS = 16, 64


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


@dataclass(frozen=True)
class Exercise:
    """A problem, with the mark of the answer so far."""

    question: str
    view: View
    hints: tuple[str, ...]
    correct: bool | None
    feedback: str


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
    correct, feedback = mark(problem.key, options.answer)
    picture = problem.draw(options.answer, bool(correct) or options.hints >= len(problem.hints))
    areas = {f"a{i}": [name] for i, name in enumerate(picture.panels)}
    grid = f'"{" ".join(areas)}" 1fr / {" ".join(["1.8fr", "1fr"][: len(areas)])}'
    frames = [Frame("", picture.panels, "Your turn")]
    scene = Scene("turn", grid, areas, frames, 0, key_of_codes(run.system), source=run.system.name)
    view = View.of(scene, picture.answerer)
    return Exercise(problem.question, view, problem.hints, correct, feedback)
