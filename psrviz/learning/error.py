"""The paper's error measure (section 4.2)."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from psrviz.arrays import Floats
from psrviz.learning.model import LearnedPsr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

WALK_STREAM = 1
"""Keeps the walk's random numbers apart from the sampler's under the same seed."""

PIECE = 1000


def prediction_error(system: System, psr: LearnedPsr, length: int, seed: int) -> float:
    """(1 / L) Σ_t Σ_o [P(o | h_t, a_t) − P̂(o | h_t, a_t)]² on a walk with uniform actions."""
    walk = error_walk(system, length, seed)
    pieces = zip(_predictions(system, walk), _predictions(psr, walk), strict=True)
    return sum(float(np.sum((true - learned) ** 2)) for true, learned in pieces) / length


@lru_cache(maxsize=8)
def error_walk(system: System, length: int, seed: int) -> Seq:
    """Every model of a system is judged on the same walk for one seed."""
    return system.walk(length, np.random.default_rng([seed, WALK_STREAM]))


def _predictions(model: System, walk: Seq) -> Iterator[Floats]:
    """[time, o], for the action that was taken; in pieces, since a state may be long."""
    states = model.follow(walk)
    for start in range(0, len(walk), PIECE):
        actions = [a for a, _ in walk[start : start + PIECE]]
        chances = model.next_step(np.array(list(islice(states, len(actions)))))
        yield chances[np.arange(len(actions)), actions]
