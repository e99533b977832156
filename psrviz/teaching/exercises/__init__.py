"""Your turn: small problems made from any domain. Every valid answer is accepted."""

from collections.abc import Callable
from typing import NamedTuple

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError
from psrviz.teaching.exercises.on_matrices import independent_columns, next_rank
from psrviz.teaching.exercises.on_numbers import next_prediction, place_cutoff
from psrviz.teaching.exercises.problem import Problem

MAX_RANK, MAX_STEPS = 16, 64
"""The most core tests, and pairs of action and observation, that can be worked by hand."""


class Task(NamedTuple):
    title: str
    pose: Callable[[Discovery, int], Problem]


TASKS = {
    "rank": Task("Predict the next rank", next_rank),
    "columns": Task("Pick independent columns", independent_columns),
    "cutoff": Task("Place the cutoff", place_cutoff),
    "update": Task("Work out the next vector", next_prediction),
}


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
