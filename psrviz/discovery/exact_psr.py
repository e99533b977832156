"""A small PSR in exact fractions, for the histories on which doubles fail."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from psrviz.systems.arithmetic import Array
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.sequences import Seq, Step
from psrviz.systems.system import System

MAX_STATES, MAX_TESTS, MAX_STEPS, MAX_BITS = 32, 16, 100, 1000
"""Within these, the weights take about a second at most."""


def psr_in_fractions(
    system: System, tests: tuple[Seq, ...], histories: tuple[Seq, ...]
) -> System | None:
    """ADL with no rounding. None if the system has no exact form, or is too large."""
    small = system.size <= MAX_STATES and len(system.alphabet.steps) <= MAX_STEPS
    square = len(histories) == len(tests) <= MAX_TESTS
    if not (isinstance(system, Pomdp) and system.exact and small and square):
        return None
    exact = system.in_fractions()
    beliefs, outcomes = exact.states_after(histories), exact.outcomes(tests).T
    block = beliefs @ outcomes
    if max(Fraction(p).denominator.bit_length() for p in block.flat) > MAX_BITS:
        return None
    if (to_weights := _solve(block, beliefs)) is None:
        return None
    m = exact.one_step @ to_weights.T
    updates = ExactUpdates(exact, outcomes, to_weights)
    psr = System(system.alphabet, exact.start @ outcomes, updates, m[0].sum(axis=0))
    psr.one_step, psr.floor = m, 0
    return psr


@dataclass
class ExactUpdates:
    """M_ao = to_weights · G_ao · outcomes, worked out when it is first needed."""

    system: System
    outcomes: Array
    to_weights: Array
    solved: dict[Step, Array] = field(default_factory=dict)

    def __getitem__(self, step: Step) -> Array:
        if step not in self.solved:
            self.solved[step] = self.to_weights @ (self.system.operators[step] @ self.outcomes)
        return self.solved[step]


def _solve(square: Any, right: Any) -> Array | None:
    """Gauss–Jordan elimination. None if `square` is singular."""
    rows = np.hstack([square, right])
    for i in range(len(rows)):
        if not (pivots := i + np.flatnonzero(rows[i:, i])).size:
            return None
        rows[[i, pivots[0]]] = rows[[pivots[0], i]]
        pivot_row = rows[i] / Fraction(rows[i, i])
        rows -= np.outer(rows[:, i], pivot_row)
        rows[i] = pivot_row
    return rows[:, len(rows) :]
