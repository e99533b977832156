"""Your turn: small problems made from any domain. Every valid answer is accepted."""

from collections.abc import Callable

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError
from psrviz.teaching.exercises.common import MAX_RANK, MAX_STEPS, Exercise
from psrviz.teaching.exercises.on_matrices import independent_columns, next_rank
from psrviz.teaching.exercises.on_numbers import next_prediction, place_cutoff
from psrviz.views.settings import Settings

TASKS: dict[str, tuple[str, Callable[[Discovery, Settings], Exercise]]] = {
    "rank": ("Predict the next rank", next_rank),
    "columns": ("Pick independent columns", independent_columns),
    "cutoff": ("Place the cutoff", place_cutoff),
    "update": ("Work out the next vector", next_prediction),
}


def exercise(run: Discovery, settings: Settings) -> Exercise:
    """The seed picks the problem; the settings hold the answer so far."""
    if not run.psr or run.psr.size > MAX_RANK or len(run.system.alphabet.steps) > MAX_STEPS:
        raise InputError(
            f"Exercises need a small domain: at most {MAX_RANK} core tests, and {MAX_STEPS} pairs "
            "of action and observation."
        )
    return TASKS[settings.task][1](run, settings)
