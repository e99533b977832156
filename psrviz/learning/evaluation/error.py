"""The paper's error measure (section 4.2), on a walk of uniformly random actions."""

from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np

from psrviz.arrays import Floats
from psrviz.learning.dl import Learning
from psrviz.systems.divergence import Walks
from psrviz.systems.function import FunctionSystem
from psrviz.systems.scoring import squared_error
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

WALK = 10_000
"""L: the steps over which the error is measured."""

FUNCTION_WALKS = 100
"""The short walks that stand in for it on a function."""

WALK_STREAM = 1
"""Keeps the walk's random numbers apart from the sampler's under the same seed."""


def scored(run: Learning, truth: System, walk: int = WALK) -> Learning:
    """The run with the system that it was scored against and, if it has a PSR, its error."""
    error = prediction_error(truth, run.psr, walk, run.options.seed) if run.psr else None
    return replace(run, error=error, truth=truth, name=truth.name)


def prediction_error(system: System, psr: System, length: int, seed: int) -> float:
    if isinstance(system, FunctionSystem):  # one long history would cost it far too much
        walks = Walks.of(system, FUNCTION_WALKS, np.random.default_rng([seed, WALK_STREAM]))
        return float(np.mean([_error_along(system, psr, walk) for walk in walks.sequences]))
    return _error_along(system, psr, error_walk(system, length, seed))


def _error_along(system: System, psr: System, walk: Seq) -> float:
    return squared_error(predictions_along(system, walk), predictions_along(psr, walk))


@lru_cache(maxsize=8)
def error_walk(system: System, length: int, seed: int) -> Seq:
    """Every model of a system is judged on the same walk for one seed."""
    return system.walk(length, np.random.default_rng([seed, WALK_STREAM]))


def predictions_along(model: System, walk: Seq) -> Floats:
    """[time, o], for the action that was taken; in pieces, since a state may be long."""
    states, pieces = model.follow(walk), []
    for start in range(0, len(walk), 1000):
        actions = [a for a, _ in walk[start : start + 1000]]
        chances = model.next_step(np.array(list(islice(states, len(actions)))))
        pieces.append(chances[np.arange(len(actions)), actions])
    return np.concatenate(pieces)
